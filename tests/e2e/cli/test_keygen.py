# SPDX-License-Identifier: MIT
import shlex
import stat
from pathlib import Path

import pytest

import collectors
from collectors import AGENT, HOST
from product import auxtap, run

keys = collectors.keys


def verifies(keys, name, *checks):
    return not run("openssl", "verify", "-CAfile", keys.ca, *checks, keys.pem(name),
                   status=None).returncode


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_roles_and_names_hold_for_openssl(keys):
    assert verifies(keys, AGENT, "-purpose", "sslclient")
    assert not verifies(keys, AGENT, "-purpose", "sslserver")
    assert not verifies(keys, HOST, "-purpose", "sslclient")
    assert verifies(keys, HOST, "-purpose", "sslserver", "-verify_ip", HOST)
    assert verifies(keys, HOST, "-verify_ip", "::1")
    assert verifies(keys, HOST, "-verify_hostname", "localhost")
    assert not verifies(keys, HOST, "-verify_hostname", "other")
    assert "P-256" in run("openssl", "x509", "-text", "-in", keys.pem(AGENT)).stdout
    assert {stat.S_IMODE(path.stat().st_mode) for path in keys.folder.iterdir()} == {0o600}
    assert "PRIVATE" not in keys.ca.read_text()


def test_keeps_its_ca_and_replaces_nothing(keys):
    before = contents(keys.folder)
    done = auxtap("keygen", "--dir", keys.folder, "--agent", "a", "--agent", AGENT, status=1)
    assert f"{AGENT}.pem exists" in done.stderr
    assert contents(keys.folder) == before
    keys.add("--agent", "a")
    assert contents(keys.folder)["ledger.txt"].startswith(before.pop("ledger.txt"))
    assert before.items() < contents(keys.folder).items()
    assert verifies(keys, "a")


@pytest.mark.parametrize("words", [
    ["--agent", "../a"], ["--agent", "ca"], ["--agent", "a" * 65], ["--collector", "lab:7433"],
    ["--collector", "lab,"], ["--collector", "lab", "--agent", "lab"]])
def test_a_bad_name_writes_nothing(words):
    auxtap("keygen", "--dir", "keys", *words, status=2)
    assert not Path("keys").exists()


def test_the_printed_commands_survive_a_shell():
    said = auxtap("keygen", "--dir", "it's $here", "--collector", "::1", "--agent", "a").stdout
    collect, record = [shlex.split(line) for line in said.splitlines() if "  auxtap " in line]
    assert collect[-1] == "it's $here/::1.pem" and Path(collect[-1]).exists()
    assert "tls://[::1]:7433" in record and Path(record[-1]).exists()
