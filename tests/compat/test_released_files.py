# SPDX-License-Identifier: MIT
"""What a release wrote opens whole in today's build. The PCIe traffic is synthetic."""
import json
import os
import shutil
import signal
from pathlib import Path

import pytest

import collectors
import replays
from collectors import AGENT, HOST, Collector, Keys
from crafted import causes, raw
from flights import MARK, MARKS_ONLY, arm, mark
from product import auxtap, info, run, wait_until
from profiles import script

keys, collector = collectors.keys, collectors.collector
trace, replay = replays.trace, replays.replay
LOSS = 3
FACTS = "id", "complete", "frames", "samples", "aux_bytes", "lost_bytes", "lost_records", "trigger"


def read_by_both(release, path, status=0):
    """Check that today's build finds what the release itself does, and return its summary."""
    then = json.loads(run(release, "info", "--json", path, status=status).stdout)
    now = info(path, status=status)
    assert then.keys() <= now.keys()
    assert [now[fact] for fact in FACTS] == [then[fact] for fact in FACTS]
    assert causes(now) == causes(then)
    return now


def test_a_capture_of_a_trace(release, replay, trace):
    run(release, *replay, "-o", "old.axt")
    assert read_by_both(release, "old.axt")["complete"]
    assert raw("old.axt") == raw(trace) != b""


def test_a_capture_of_samples(release, start):
    agent = start(release, "record", *MARKS_ONLY, "-o", "old.axt")
    agent.wait_for_start()
    for _ in range(5):
        mark()
    agent.signal(signal.SIGINT)
    agent.finish()
    summary = read_by_both(release, "old.axt")
    assert (summary["complete"], summary["samples"]) == (True, 5)
    assert script("old.axt").count(MARK) == auxtap("dump", "old.axt").stdout.count(MARK) == 5


def test_a_store_is_read_and_taken_over(release, start, keys, replay, trace):
    old = Collector(start, keys, program=release, more=["--segment-size", "64K"])
    run(release, *replay, "--loop", 4, "-o", "old.axt")
    run(release, "send", "old.axt", *old.output())
    old.stop()
    segments = sorted(old.capture().iterdir())
    assert len(segments) > 1 and read_by_both(release, old.capture())["complete"]
    assert raw(old.store) == raw(trace) * 4

    new = Collector(start, keys)
    auxtap("send", "old.axt", *new.output())
    new.stop()
    assert sorted(new.capture().iterdir()) == segments


def test_a_store_that_a_crash_left_open(release, start, keys):
    old = Collector(start, keys, program=release)
    agent = start(release, "record", *MARKS_ONLY, *old.output())
    agent.wait_for_start()
    mark()
    wait_until(lambda: old.stored_samples() == 1, "the sample")
    old.process.kill()
    agent.kill()
    left_open = set(old.capture().iterdir())
    Collector(start, keys).stop()
    assert not left_open & set(old.capture().iterdir())
    assert read_by_both(release, old.capture(), LOSS)["samples"] == 1


def test_a_spool(release, collector, replay, trace):
    spooling = *replay, *collector.output(), "--spool", "spool"
    collector.stop()
    run(release, *spooling, "--linger", "10ms", status=1)
    [spooled] = Path("spool").iterdir()
    summary = read_by_both(release, spooled)
    collector.start()
    auxtap(*spooling)
    assert not os.listdir("spool")
    assert raw(collector.store / AGENT / summary["id"]) == raw(trace)


@pytest.mark.parametrize("mode", [[], ["--flight"]], ids=["stream", "flight"])
def test_a_ring_file_is_read_and_delivered(release, start, collector, mode):
    words = *MARKS_ONLY, "--ring", "256K", "--ring-file", "ring", *collector.output()
    collector.stop()
    agent = start(release, "record", *words, *mode)
    agent.wait_for_start()
    for _ in range(5):
        mark()
    wait_until(lambda: info("ring", status=None)["samples"] == 5, "the samples")
    agent.kill()
    assert causes(read_by_both(release, "ring", LOSS)) == ["missing tail"]
    assert script("ring", status=LOSS).count(MARK) == 5

    collector.start()
    arm(start, *words, "--spool", "spool").wait_for("and removed it")
    assert info(collector.capture(), status=LOSS)["samples"] == 5


@pytest.mark.parametrize("lost_lines", [0, 8])
def test_console_lines(release, replay, lost_lines):
    run(release, *replay, "-o", "old.axt")
    log = run(release, "send", "old.axt", "-o", "console", "--pace", "100M", text=False).stdout
    lines = log.splitlines(keepends=True)
    del lines[20:20 + lost_lines]
    Path("log").write_bytes(b"".join(lines))
    auxtap("recover", "log", "-o", "back.axt")
    assert Path("back.axt").read_bytes() == Path("old.axt").read_bytes()


def test_the_release_and_today_take_turns_on_a_key_folder(release):
    keys = Keys("old-keys", release)
    keys.pem(AGENT).rename("first.pem")
    shutil.copy("first.pem", keys.folder / f"{AGENT}.pem.old")
    keys.add("--agent", AGENT, "--agent", "spare")
    auxtap("keygen", "--dir", keys.folder, "--renew", HOST, "--revoke-old", AGENT)
    assert keys.verdicts("first.pem", keys.pem(AGENT)) == ["revoked", "OK"]
    assert keys.verdicts(keys.pem(HOST), checks=["-verify_ip", "::1"]) == ["OK"]
    keys.pem(AGENT).rename("second.pem")
    keys.add("--agent", AGENT, "--revoke", "spare")
    auxtap("keygen", "--dir", keys.folder, "--revoke", AGENT)
    assert keys.verdicts("first.pem", "second.pem", keys.pem(AGENT), keys.pem("spare"),
                         keys.pem(HOST)) == ["revoked"] * 4 + ["OK"]


def test_a_key_folder_serves_and_grows(release, start, replay):
    keys = Keys("old-keys", release)
    keys.add("--agent", "revoked-then", "--agent", "revoked-now")
    keys.add("--revoke", "revoked-then")
    auxtap("keygen", "--dir", keys.folder, "--agent", "added")
    auxtap("keygen", "--dir", keys.folder, "--revoke", "revoked-now")
    collector = Collector(start, keys, more=["--crl", keys.folder / "ca.crl"])
    for name in AGENT, "added":
        auxtap(*replay, *collector.output(cert=keys.pem(name)))
        assert info(*collector.captures(name))["complete"]
    for name in "revoked-then", "revoked-now":
        refused = auxtap(*replay, *collector.output(cert=keys.pem(name)), status=1)
        assert "is revoked" in refused.stderr
