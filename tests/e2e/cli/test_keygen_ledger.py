# SPDX-License-Identifier: MIT
"""Renewing and revoking by the ledger. OpenSSL is the judge of what is valid."""
import fcntl
import os
import shutil
import signal
import ssl
import stat
import time

import pytest

import collectors
from collectors import AGENT, HOST, Keys
from product import AUXTAP, auxtap, run

keys = collectors.keys
DAY = 24 * 3600


def keygen(keys, *words, status=0):
    return auxtap("keygen", "--dir", keys.folder, *words, status=status).stderr


def listed(keys, name=None, column="STATE"):
    heading, *rows = map(str.split, auxtap("keygen", "--dir", keys.folder, "--list").stdout
                         .splitlines())
    return [row[heading.index(column)] for row in rows if name in (None, row[0])]


def field(pem, name):
    return run("openssl", "x509", "-noout", f"-{name}", "-in", pem).stdout.strip().partition("=")[2]


def days_left(pem):
    return round((ssl.cert_time_to_seconds(field(pem, "enddate")) - time.time()) / DAY)


def ledger(keys):
    return keys.folder / "ledger.txt"


def test_revoking_reaches_certificates_whose_files_are_gone(keys):
    pem = keys.pem(AGENT)
    first = pem.rename("first.pem")
    assert f"--revoke-old {AGENT}" in keygen(keys, "--agent", AGENT)
    second = shutil.copy(pem, "second.pem")
    keygen(keys, "--renew", AGENT)
    assert keys.verdicts(first, second, pem) == ["OK"] * 3
    assert listed(keys, AGENT) == ["old", "old", "valid"]
    assert listed(keys, AGENT, "SERIAL") == [field(path, "serial") for path in (first, second, pem)]
    keygen(keys, "--revoke-old", AGENT)
    assert keys.verdicts(first, second, pem) == ["revoked", "revoked", "OK"]
    assert listed(keys, AGENT) == ["revoked", "revoked", "valid"]
    third = pem.rename("third.pem")
    keygen(keys, "--revoke", AGENT, "--renew", AGENT)
    assert keys.verdicts(first, third, pem, keys.pem(HOST)) == ["revoked", "revoked", "OK", "OK"]


@pytest.mark.parametrize("has_ledger", [True, False])
def test_a_renewed_collector_keeps_its_names_its_life_and_its_owner(keys, has_ledger):
    name = "long-" * 15 + "name"
    keygen(keys, "--collector", f"{name},lab,192.0.2.7,2001:db8::7", "--days", 90)
    pem = keys.pem(name)
    os.chown(pem, 1234, 5678)
    pem.chmod(0o640)
    if not has_ledger:
        ledger(keys).unlink()
    with pem.open() as old:
        keygen(keys, "--renew", name)
        assert old.read().partition("PRIVATE")[2] not in pem.read_text()
    for check in (["-verify_hostname", name], ["-verify_hostname", "lab"],
                  ["-verify_ip", "192.0.2.7"], ["-verify_ip", "2001:db8::7"]):
        assert keys.verdicts(pem, checks=["-purpose", "sslserver", *check]) == ["OK"]
    status = pem.stat()
    assert (status.st_uid, status.st_gid, stat.S_IMODE(status.st_mode)) == (1234, 5678, 0o640)
    assert days_left(pem) == 90
    assert "agents read no revocation list" in keygen(keys, "--revoke-old", name)


def test_a_life_starts_yesterday_and_ends_with_the_ca_at_the_latest(keys):
    assert days_left(keys.pem(AGENT)) == 3653
    assert time.time() - ssl.cert_time_to_seconds(field(keys.pem(AGENT), "startdate")) >= DAY
    keygen(keys, "--agent", "brief", "--days", 30)
    assert "with its CA" in keygen(keys, "--agent", "long", "--days", 9000)
    assert field(keys.pem("long"), "enddate") == field(keys.ca, "enddate")
    keys.sign_with_openssl("past", "/CN=past", "extendedKeyUsage=clientAuth", days=-1)
    assert listed(keys, "brief") + listed(keys, "past") == ["expiring", "expired"]
    auxtap("keygen", "--dir", "new", "--agent", "long", "--days", 9000)
    assert days_left("new/long.pem") == 9000


def test_a_ledger_starts_from_the_files_of_this_ca(keys):
    keys.pem(AGENT).rename(keys.folder / f"{AGENT}.pem.old")
    keygen(keys, "--agent", AGENT, "--agent", "lost")
    lost = keys.pem("lost").rename("lost.pem")
    shutil.copy(Keys("other").pem(AGENT), keys.pem("foreign"))
    keys.pem("cut").write_text(lost.read_text()[:200])
    os.mkfifo(keys.folder / "fifo")
    ledger(keys).unlink()
    assert listed(keys, column="NAME") == ["ca", HOST, AGENT, AGENT]
    assert not ledger(keys).exists()
    said = keygen(keys, "--revoke-old", AGENT)
    assert "found 3 certificates" in said and "is unknown" in said
    assert "cut.pem holds a certificate that is damaged" in said
    assert keys.verdicts(keys.folder / f"{AGENT}.pem.old", keys.pem(AGENT)) == ["revoked", "OK"]
    assert "found" not in keygen(keys, "--revoke", "lost", status=1)
    shutil.copy(lost, keys.folder / "from the node")
    keygen(keys, "--revoke", "lost")
    assert keys.verdicts(lost) == ["revoked"]


def test_a_renamed_file_is_revoked_alone_by_its_new_name(keys):
    keys.pem(AGENT).rename(keys.pem("stolen"))
    keygen(keys, "--renew", AGENT, "--revoke", "stolen")
    assert keys.verdicts(keys.pem("stolen"), keys.pem(AGENT)) == ["revoked", "OK"]


def test_a_new_ca_in_the_folder_passes_over_the_old_one(keys):
    for path in keys.folder.glob("ca.*"):
        path.unlink()
    keygen(keys, "--agent", "fresh")
    assert listed(keys, column="NAME") == ["ca", "fresh"]
    assert AGENT in ledger(keys).read_text()


@pytest.mark.parametrize("words, status, cause", [
    (["--renew", AGENT, "--renew", "nobody"], 1, 'for "nobody"'),
    (["--renew", AGENT, "--revoke-old", AGENT + "x"], 1, f"did you mean {AGENT}"),
    (["--renew", HOST], 1, "move it away first"),
    (["--renew", "both"], 1, "another tool made"),
    (["--agent", AGENT], 1, f"--renew {AGENT} replaces it"),
    (["--renew", AGENT, "--renew", AGENT], 2, "would share"),
    (["--revoke-old", "ca"], 2, "cannot revoke or renew itself"),
    (["--revoke", AGENT, "--days", 3], 2, "--days needs"),
    (["--renew", AGENT, "--days", 0], 2, "--days")])
def test_a_mistake_changes_nothing(keys, words, status, cause):
    keys.pem(HOST).write_text("the only copy of something else")
    keys.sign_with_openssl("both", "/CN=both")
    before = {path: path.read_bytes() for path in keys.folder.iterdir()}
    assert cause in keygen(keys, *words, status=status)
    assert {path: path.read_bytes() for path in keys.folder.iterdir()} == before


@pytest.mark.parametrize("option", ["--renew", "--revoke", "--revoke-old"])
def test_a_file_or_an_alias_in_place_of_a_name_leads_to_the_name(keys, option):
    keys.add("--collector", "lab,traces.example.org,192.0.2.7")
    for given in ("lab.pem", keys.pem("lab"), "lab,192.0.2.7", "traces.example.org", "192.0.2.7"):
        assert "goes by the name lab\n" in keygen(keys, option, given, status=1)
    for given in ("traces", "192.0.2.70", "label.pem"):
        assert "has no certificate" in keygen(keys, option, given, status=1)


def test_an_edited_ledger_reads_the_same_or_names_its_fault(keys):
    keygen(keys, "--renew", AGENT)
    text, serials = ledger(keys).read_text(), listed(keys, column="SERIAL")
    lines = ["", "# a note", *reversed(text.splitlines() * 2)]
    ledger(keys).write_text("\r\n".join(lines).replace(" ", " \t"), "utf-8-sig")
    keygen(keys, "--agent", "zeta")
    assert listed(keys, column="SERIAL")[:-1] == serials and "note" in ledger(keys).read_text()
    for damaged, cause in ((text[:-3].encode(), "ledger.txt:7: expected it to end"),
                           (text.replace("T", " ").encode(), "ledger.txt:5: expected two dates"),
                           (text.replace("\n", "\r").encode(), "CR alone"),
                           (text.encode("utf-16"), "UTF-16"), (b"", "is empty")):
        ledger(keys).write_bytes(damaged)
        assert cause in keygen(keys, "--revoke", AGENT, status=1)


def test_runs_at_once_share_one_ca_and_lose_no_entry(start):
    names = [f"bmc{n}" for n in range(8)]
    for process in [start(AUXTAP, "keygen", "--dir", "keys", "--agent", name) for name in names]:
        process.finish()
    keys = Keys("keys")
    moved = [keys.pem(name).rename(name) for name in names]
    with open(keys.folder / ".lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        waiting = [start(AUXTAP, "keygen", "--dir", "keys", "--revoke", name) for name in names]
        for process in waiting:
            process.wait_for("waiting for another keygen")
    for process in waiting:
        process.finish()
    assert keys.verdicts(*moved) == ["revoked"] * len(names)


def renew_with_fault(keys, fault, status):
    run("strace", "-o", os.devnull, "-e", f"inject={fault}", AUXTAP, "keygen", "--dir",
        keys.folder, "--renew", AGENT, status=status)


# The ledger and then the certificate each sync their file, take their name, and sync the folder.
@pytest.mark.parametrize("sync, certificates, outcome", [
    ("fdatasync:when=1", 3, "as before"), ("fsync:when=1", 3, "cut short"),
    ("fdatasync:when=2", 4, "cut short"), ("fsync:when=3", 3, "renewed")])
def test_a_crash_leaves_no_certificate_that_the_ledger_lacks(keys, sync, certificates, outcome):
    in_use = shutil.copy(keys.pem(AGENT), "in-use.pem")
    renew_with_fault(keys, f"{sync}:signal=KILL", -signal.SIGKILL)
    made = {path for path in keys.folder.iterdir() if "BEGIN CERTIFICATE" in path.read_text()}
    assert len(made) == certificates
    for path in made - {keys.ca}:
        assert field(path, "serial") in ledger(keys).read_text()
    keygen(keys, "--revoke-old", AGENT, status=1 if outcome == "cut short" else 0)
    assert keys.verdicts(keys.pem(AGENT), in_use) == [
        "OK", "revoked" if outcome == "renewed" else "OK"]


def test_a_certificate_that_cannot_be_written_leaves_the_ledger(keys):
    before = ledger(keys).read_text()
    renew_with_fault(keys, "fdatasync:error=ENOSPC:when=2", 1)
    assert ledger(keys).read_text() == before
    assert not list(keys.folder.glob(".*.tmp"))
