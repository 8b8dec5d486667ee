# SPDX-License-Identifier: MIT
"""--config, seen through the dry run."""
import json
import socket
from pathlib import Path

import pytest

from product import AUXTAP, auxtap, info, run

PLAIN = """event = sched:sched_switch
filter = prev_comm == "a #b"
event = cpu-clock
all-cpus = yes
buffer-size = 64K
"""
MACHINE_ID = "0123456789abcdef0123456789abcdef"
HEAD = "# a comment\n\nevent = cpu-clock\n"


def record(content, *words, **options):
    Path("a.conf").write_bytes(content if isinstance(content, bytes) else content.encode())
    return auxtap("record", "--config", "a.conf", *words, **options)


def plan(content, *words):
    return json.loads(record(content, "--dry-run", "--json", *words).stdout)["events"]


def plan_of(*words):
    return json.loads(auxtap("record", "--dry-run", "--json", *words).stdout)["events"]


@pytest.fixture(scope="module")
def typed():
    return plan_of("-e", "sched:sched_switch", "--filter", 'prev_comm == "a #b"',
                   "-e", "cpu-clock", "-a", "--buffer-size", "64K")


@pytest.mark.parametrize("content", [
    PLAIN, PLAIN.rstrip(), "\ufeff" + PLAIN.replace("\n", "\r\n"), PLAIN.replace("\n", "\r"),
    PLAIN.replace("\n", "  # it's \"so\"\n; more\n\t"), PLAIN.replace(" = ", "="),
    PLAIN.replace(" = ", "\u00a0=\t"), PLAIN.replace(" = ", " = '").replace("\n", "' # why\n"),
    PLAIN.replace('"', '\\"').replace(" = ", ' = "').replace("\n", '"\n'),
    PLAIN.replace("all-cpus = yes", "ALL_Cpus").replace("buffer-", "--Buffer_"),
    PLAIN + "per-thread = True\nper-thread = off\nflight = no\nuser-regs = no\n",
], ids=range(11))
def test_a_file_means_what_the_options_do_however_it_is_written(typed, content):
    assert plan(content) == typed


def test_an_option_takes_the_place_of_its_lines():
    assert plan(PLAIN + "freq = 10\n", "-e", "task-clock", "-F", "99") == plan_of(
        "-e", "task-clock", "-F", "99", "-a", "--buffer-size", "64K")


def test_values_name_the_host_and_keep_their_signs():
    record("event = task-clock\noutput = %H's#1 %%H 5%.axt # don't\n", "--", "true")
    assert info(f"{socket.gethostname()}'s#1 %H 5%.axt")["complete"]


def record_with_machine_id(content, name, status=0):
    """Records with an /etc of its own, which has no machine-id if content is None."""
    Path("etc").mkdir()
    if content is not None:
        Path("etc/machine-id").write_text(content)
    Path("a.conf").write_text(f"event = task-clock\noutput = {name}\n")
    return run("unshare", "--mount", "sh", "-c", 'mount --bind etc /etc && exec "$@"', "sh", AUXTAP,
               "record", "--config", "a.conf", "--", "true", status=status).stderr


@pytest.mark.parametrize("content", [MACHINE_ID + "\n", MACHINE_ID, MACHINE_ID.upper() + "\r\n"])
def test_values_name_the_machine(content):
    record_with_machine_id(content, "%m-%%m.axt")
    assert info(f"{MACHINE_ID}-%m.axt")["complete"]


@pytest.mark.parametrize("content, cause", [
    (None, "No such file"), ("", "it is empty or uninitialized"),
    ("uninitialized\n", "it is empty or uninitialized"), ("0" * 32, "it is empty or uninitialized"),
    (MACHINE_ID[1:], "it is not 32"), ("../" + MACHINE_ID[3:], "it is not 32"),
    (MACHINE_ID * 9, "it is not 32"),
], ids=range(7))
def test_a_machine_with_no_id_is_told_how_to_get_one(content, cause):
    said = record_with_machine_id(content, "%m.axt", status=1)
    assert f"a.conf:2: %m needs the machine id in /etc/machine-id: {cause}" in said
    assert "systemd-machine-id-setup" in said


def test_only_a_file_that_names_the_machine_id_needs_one():
    record_with_machine_id(None, "a.axt")


@pytest.mark.parametrize("line, said", [
    ("rign = 1M", 'there is no key "rign"\n  did you mean ring?'),
    ("ring = 12x", '--ring: got "12x", expected a size'),
    ("ring", "ring needs a value"),
    ("output = # none", "--output: got an empty value"),
    ("force = maybe", 'force: got "maybe", expected yes or no'),
    ("ring 1M", "expected KEY = VALUE"),
    ("[record]", "expected KEY = VALUE"),
    ('output = "a', "the value needs the same plain quote"),
    ("output = \u201ca\u201d", "the value needs the same plain quote"),
    ("output = %h", "unknown % code"),
    ("output = a\0b", "got a NUL byte"),
    ("output = " + "a" * 32768, "the value passes the limit of 32767 bytes"),
    ("config = a.conf", "--config: got a second file"),
], ids=lambda text: ascii(text[:16]))
def test_a_mistake_is_named_with_its_line(line, said):
    content = (HEAD + line + "\nforce\n").replace("\n", "\r\n")
    assert record(content, "--dry-run", status=2).stderr.startswith(f"auxtap: a.conf:4: {said}")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_utf16_is_refused_by_name(encoding):
    assert "a.conf:1: this is UTF-16" in record(HEAD.encode(encoding), status=2).stderr


def test_a_file_that_cannot_be_used_is_refused():
    assert "limit of 1 MiB" in record("#" * 2**20 + "\n", status=2).stderr
    assert "cannot read none: No such" in auxtap("collect", "--config", "none", status=2).stderr


def test_an_empty_file_gets_a_notice():
    assert "a.conf is empty" in record("", "--dry-run").stderr


def test_later_messages_carry_no_line():
    assert record(HEAD + "json\n", status=2).stderr == "auxtap: --json applies only to --dry-run\n"
