# SPDX-License-Identifier: MIT
"""What a run would refuse is refused before it records, and by --dry-run in the same words."""
import fcntl
import lzma
import os
import select
from pathlib import Path

import pytest

import crafted
from collectors import AGENT, HOST, Keys, hold_port
from product import KEPT, auxtap, has_started

RECORD = "record", "-e", "cpu-clock:u", "--duration", "10ms"
TLS = "-o tls://{address} --linger 10ms --ca {keys}/ca.pem --cert {keys}/"
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can change its user")


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    made = Keys(tmp_path_factory.mktemp("keys"))
    made.sign_with_openssl("expired", "/CN=a", days=-1)
    made.sign_with_openssl("unnamed", "/O=a")
    made.sign_with_openssl("weak", "/CN=a", key="rsa:1024")
    Keys(made.folder / "other")
    return made


@pytest.fixture
def listener():
    """It accepts nothing, but shows whether anyone has tried."""
    with hold_port() as held:
        held.listen()
        yield held


@pytest.fixture
def spell(keys, listener):
    address = f"{HOST}:{listener.getsockname()[1]}"
    return lambda words: words.format(keys=keys.folder, address=address).split()


def assert_no_trace(listener, before):
    assert set(Path().rglob("*")) == before and not select.select([listener], [], [], 0)[0]


@pytest.mark.parametrize("words, said", [
    ("-o tls://{address}", "--ca is missing"),
    (TLS + "absent.pem", "cannot read --cert"),
    (TLS + f"{HOST}.pem", "not an agent's certificate"),
    (TLS + "expired.pem", "has expired"),
    (TLS + "unnamed.pem", "one common name"),
    (TLS + "weak.pem", "weak key"),
    (TLS + f"{AGENT}.pem --key {{keys}}/ca.key", "does not belong"),
    (TLS + f"{AGENT}.pem --ca {{keys}}/{AGENT}.pem", "holds no CA"),
    (TLS + f"{AGENT}.pem --spool plain/spool", "Not a directory"),
    (f"-o tls://{HOST}:99999", "a port from 1 to 65535"),
    ("-o f.axt --spool spool", "apply only to -o tls"),
    ("-o f.axt --parity 20", "apply only to -o console"),
    ("-o f.axt --keep-size 1M", "only to --flight"),
    ("-o console --flight --keep-size 1M", "with -o FILE"),
    ("-o /dev/null --flight --keep-size 1M", "no ordinary file"),
    ("-o plain", "plain exists"),
    ("-o absent/f.axt", "cannot create absent/f.axt"),
    ("-o absent/f.axt --flight", "folder absent"),
    ("-o absent/", "Is a directory"),
    ("-o .", "Is a directory"),
    pytest.param("-o " + "x" * 256, "too long", id="long"),
    pytest.param("--flight -o " + "x" * 239, "too long a name for windows", id="long_window"),
    ("-o serial:plain", "no terminal"),
    ("-o console --budget 1s --pace 100", "the description alone"),
    ("--ring-file plain", "is no ring file"),
    ("--ring-file locked", "another agent has it"),
    ("--ring-file absent/ring", "No such file"),
    ("--ring-file f.axt -o f.axt", "both name"),
    pytest.param("--flight --user nobody", "cannot write in .", marks=needs_root),
    pytest.param(TLS + f"{AGENT}.pem --spool new/spool --user nobody", "cannot write in new/spool",
                 marks=needs_root),
])
def test_a_dry_run_refuses_what_a_run_does(spell, listener, words, said):
    Path("plain").write_text("text")
    with open("locked", "w") as locked:
        fcntl.flock(locked, fcntl.LOCK_EX)
        before = set(Path().rglob("*"))
        dry = auxtap(*RECORD, *spell(words), "--dry-run", "true", status=None)
        assert_no_trace(listener, before)
        real = auxtap(*RECORD, *spell(words), "true", status=None)
    assert said in real.stderr and not has_started(real.stderr) and real.returncode in (1, 2)
    assert (dry.returncode, dry.stdout) == (real.returncode, "") and said in dry.stderr


@pytest.mark.parametrize("words", [
    "", "-o plain --force", "--flight -o plain --keep-size 1", "-o fifo", "-o -",
    "-o console --resend", "--ring-file ring", TLS + f"{AGENT}.pem --spool new/spool --flight"])
def test_a_dry_run_that_passes_leaves_no_trace(spell, listener, words):
    Path("plain").write_text("text")
    os.mkfifo("fifo")
    before = set(Path().rglob("*"))
    done = auxtap(*RECORD, *spell(words), "--dry-run", "true")
    assert "Nothing was enabled" in done.stdout and not done.stderr
    assert_no_trace(listener, before)
    assert Path("plain").read_text() == "text"


def test_a_dry_run_leaves_an_earlier_ring_file_alone():
    kept = lzma.decompress((KEPT / "ring.xz").read_bytes())
    Path("ring").write_bytes(kept)
    auxtap(*RECORD, "--ring-file", "ring", "--dry-run", "true")
    assert os.listdir() == ["ring"] and Path("ring").read_bytes() == kept


def test_a_certificate_that_only_the_collector_can_judge_gets_a_notice(spell):
    words = spell(TLS + f"other/{AGENT}.pem")
    assert "no CA in" in auxtap(*RECORD, *words, "--dry-run", "true").stderr


def test_the_longest_name_that_is_not_refused_gets_its_windows():
    for _ in range(2):
        auxtap(*RECORD, "--flight", "--after", "0s", "--duration", "1h", "-o", "x" * 238, "false")
    assert sorted(os.listdir()) == ["x" * 238, "x" * 238 + "-2"]


@pytest.fixture(params=["record", "send", "recover"])
def writer(request):
    crafted.save("in.axt", crafted.traced()[0].segment())
    Path("log").write_text(auxtap("send", "in.axt", "-o", "console").stdout)
    return {"record": RECORD, "send": ("send", "in.axt"),
            "recover": ("recover", "log")}[request.param]


def test_a_capture_named_perf_data_gets_a_notice(writer):
    assert "not a perf.data file" in auxtap(*writer, "-o", "perf.data").stderr
    assert "perf.data" not in auxtap(*writer, "-o", "a.axt").stderr
    assert not auxtap("export", "perf.data", "--to", "perf", "-o", "real.perf.data").stderr.count(
        "not a perf.data file")


def test_a_second_output_gets_a_notice(writer):
    assert "b counts, and a does not" in auxtap(*writer, "-o", "a", "--output=b").stderr
    assert Path("b").exists() and not Path("a").exists()


def test_so_it_does_in_a_settings_file_but_not_in_place_of_one():
    Path("conf").write_text("output = a\noutput = b\n")
    assert "conf:2: there is only one output" in auxtap(*RECORD, "--config", "conf").stderr
    assert "one output" not in auxtap(*RECORD, "--config", "conf", "-o", "c").stderr
