# SPDX-License-Identifier: MIT
"""Finding a capture in a store: filters, prefixes of ids, and the dates of unset clocks."""
import datetime
import json
import os
import re
import struct
import time
from pathlib import Path

import pytest

import axt
from collectors import collector, keys  # noqa: F401
from product import AUXTAP, auxtap, info, report, run
from wire_peer import RECEIPT

S, HOUR, DAY = 10**9, 3600 * 10**9, 86400 * 10**9
NOTE, TRIGGER, CLOCK_STEP, REASON = 6, 1, 8, 10


def at(text):
    return int(datetime.datetime.fromisoformat(text + "+00:00").timestamp()) * S


MARCH_2 = at("2026-03-02 04:00")
BUILT = at("2025-06-01 00:00")


def stored(name, start=MARCH_2, lasts=S, agent="bmc7", notes=(), receipts=None, store="store",
           filler=0, split=False):
    """Writes a capture as a collector would. A receipt is (collector, agent[, uptime])."""
    capture = axt.Capture(bytes.fromhex(name.ljust(32, "0")))
    identity = capture.sections[axt.IDENTITY, 0]
    capture.sections[axt.IDENTITY, 0] = identity[:32] + struct.pack("<Q", start) + identity[40:]
    capture.event("i2c:i2c_read", bytes(128), [1])
    for _ in range(filler):
        capture.aux(bytes(65536))
    for kind, value in notes:
        text = value.encode() if isinstance(value, str) else b""
        capture.add(NOTE, meta=struct.pack("<IQQ", kind, axt.START_NS, 0 if text else value),
                    data=text)
    last = len(capture.frames)
    capture.frames.append(axt.encode(axt.Frame(axt.END, 0, capture.run, 0, last,
                                               axt.START_NS + lasts, b"", b"")))
    description = capture.description()
    for ours, theirs, *uptime in [(start + lasts,) * 2] if receipts is None else receipts:
        meta = struct.pack("<QQ", ours, theirs)
        meta += struct.pack("<qQQ", theirs - ours, 0, *uptime) if uptime else b""
        description.insert(-1, axt.encode(axt.Frame(RECEIPT, 0, capture.run, 0, 0, 0, meta, b"")))
    folder = Path(store, agent, name.ljust(32, "0"))
    folder.mkdir(parents=True)
    for first, end in [(n, n) for n in range(last + 1)] if split else [(0, last)]:
        (folder / f"{first:012}-{end:012}.axt").write_bytes(
            b"".join(description + capture.frames[first:end + 1]))
    return folder


def found(*words, status=0):
    return [capture["id"][:2] for capture in info(*words, status=status)]


@pytest.mark.parametrize("since, until, expected", [
    ("2026-03-02", "2026-03-02", "a1 a2 a3 a4"),
    ("2026-3-2 4:00", "2026-03-02 04:00", "a1 a3"),
    ("2026-03-02T04:00:32Z", "2026-03-02 23:59:58 UTC", "a1"),
    ("2026-03-02 05:00+01:00", "2026-03-01 23:00:30 -0500", "a1 a3"),
    ("2026-03-02 04:00:30*", " 2026-03-02  04:00:29.999999-00:01 ", "a1 a3"),
    ("2026-03-03 00:00:01", "9999-12-31", "a5"),
    ("1969-12-31", "2026-03-01", "a1"),
])
def test_a_range_takes_whatever_overlaps_it_in_utc(since, until, expected, monkeypatch):
    monkeypatch.setenv("TZ", "JST-9")
    stored("a1", MARCH_2 - DAY, lasts=DAY + HOUR)
    stored("a2", at("2026-03-02 00:00"))
    stored("a3", MARCH_2 + 30 * S)
    stored("a4", at("2026-03-02 23:59:59"))
    stored("a5", at("2026-03-03 00:00"))
    assert found("store", "--since", since, "--until", until) == expected.split()


def test_a_time_may_be_an_age():
    for name, age in ("a1", 4 * DAY), ("a2", 2 * HOUR), ("a3", HOUR):
        stored(name, time.time_ns() - age)
    assert found("store", "--since", "3d") == found("store", "--since", "yesterday") == ["a2", "a3"]
    assert found("store", "--until", "90m ago") == ["a1", "a2"]


@pytest.mark.parametrize("text, cause", [
    *((text, "no form of time") for text in ("03/02/2026", "2026", "3M", "04:00", "26-03-02", "",
                                             "2026-03-02 04:00 CET", "2026-03-02-04:00")),
    *((text, "no such day") for text in ("2026-02-30", "2100-02-29", "2026-13-01",
                                         "2026-03-02 24:00"))])
def test_a_time_that_cannot_be_read_is_named_with_the_forms_that_can(text, cause):
    said = auxtap("info", "store", "--since", text, status=2).stderr
    assert f'got "{text}"' in said and cause in said and "'2026-03-02 04:00'" in said


def test_slips_in_a_filter_are_named():
    stored("a1")
    assert "in quotes" in auxtap("info", "store", "--since", "2026-03-02", "04:00", status=2).stderr
    assert "after --until" in auxtap("info", "store", "--since=1d", "--until=2d", status=2).stderr
    done = auxtap("info", "store", "--agent", "bcm*")
    assert not done.stdout and "no capture matches" in done.stderr and '"bcm*"' in done.stderr
    assert info("store", "--trigger", "x") == []


def test_agents_triggers_and_reasons_are_matched():
    machine_id = "5f" * 16
    stored("a1", notes=[(TRIGGER, "remote"), (REASON, "INC-123 fans")], split=True)
    stored("a2", agent="host1", notes=[(TRIGGER, "aer")])
    stored("a3", agent=machine_id)
    next(stored("a4", store="elsewhere").iterdir()).rename("store/loose.axt")
    assert found("store", "--agent", "*") == ["a3", "a1", "a2", "a4"]
    assert found("store", "--agent", "bmc?", "--agent", "node") == ["a1", "a4"]
    assert found("store", "--trigger", "inc-123", "--trigger", "AER") == ["a1", "a2"]
    assert found("store/bmc7", "--trigger", "remote", "--agent", "bmc7") == ["a1"]
    assert info("store", "a3")["agent"] == info("store", "--agent", machine_id)[0]["agent"]
    auxtap("info", "store", "5f", status=1)
    stored("a5", store="store/bmc7", agent=machine_id)
    assert "a5" in found("store", "--since", "2026-03-02")


def test_a_filtered_row_is_the_verified_row_without_its_claims():
    for store in "store", "other":
        stored("a1", store=store, notes=[(TRIGGER, "aer"), (REASON, "why")], split=True)
    stored("a2", MARCH_2 - DAY)
    whole, brief = info("store", "other"), info("other", "store", "--agent", "*")
    for full, row in zip(whole, brief, strict=True):
        assert full["verified"] and full["complete"] and "lost_bytes" not in row
        assert (row.pop("verified"), row.pop("state"), row.pop("complete")) == (
            False, "unverified", None)
        assert row.pop("events") == [{"name": "i2c:i2c_read"}] and row.pop("stored_bytes")
        assert row == {key: full[key] for key in row}
    done = auxtap("info", "store", "--agent", "*")
    assert "not verified" in done.stderr and "complete" not in done.stdout
    assert len(re.findall(r" \? +unverified ", done.stdout)) == 2


def test_a_filter_reads_little_of_a_large_capture():
    [file] = stored("a1", filler=100, notes=[(TRIGGER, "aer")]).iterdir()
    run("strace", "-f", "-o", "calls", "-epread64,read", AUXTAP, "info", "store", "--trigger=aer")
    read = sum(map(int, re.findall(r"\) += (\d+)$", Path("calls").read_text(), re.M)))
    assert 0 < read < file.stat().st_size / 50


def test_damage_never_hides_a_capture_from_a_filter():
    def spoil(name, change, **options):
        file = sorted(stored(name, notes=[(TRIGGER, "aer")], **options).iterdir())[0]
        file.write_bytes(change(file.read_bytes()))
        return file

    hidden = [spoil("a1", lambda data: data.replace(b"aer", b"xer")),
              spoil("a2", lambda data: data[:-100]), spoil("a3", lambda data: bytes(len(data))),
              spoil("a4", lambda data: data.replace(b"aer", b"xer"), split=True)]
    spoil("a5", lambda data: data.replace(b"i2c_read", b"i2c_reed"))
    done = auxtap("info", "store", "--trigger", "aer", "--json", status=3)
    assert all(str(file) in done.stderr for file in hidden)
    assert [(row["id"][:2], row["state"], row["verified"]) for row in json.loads(done.stdout)] == [
        ("a5", "damaged", True)]
    os.symlink("gone", hidden[0].with_name("000000000009-000000000009.axt"))
    done = auxtap("info", "store", "--since", "2026-03-02", status=1)
    assert "cannot open" in done.stderr and "a50000" in done.stdout


def test_every_reader_takes_a_prefix():
    folder = stored("5f0c")
    stored("5f0d", agent="bmc8")
    stored("5f0c", store="other")
    for words in (("store", "5f0c"), ("store/bmc7/5f0c",), ("store/5F0C/",), ("store/bmc7", "5"),
                  ("store", "other", folder.name)):
        assert info(*words)["id"] == folder.name
    assert info("store", "other", "5f0c")["files"] == 2
    assert found("store", "5f0c", "5f0d") == ["5f", "5f"]
    assert folder.name in auxtap("report", "store", "5f0c").stdout
    auxtap("dump", "store", "5f0c")
    auxtap("dump", "--follow", "store/5f0c")
    auxtap("export", "store", "5f0c", "--to", "perf", "-o", "perf.data")
    auxtap("send", "store", "5f0d", "-o", "5f0c")
    assert info("5f0c")["id"].startswith("5f0d")
    said = auxtap("report", "store", "5f0", status=1).stderr
    assert str(folder) in said and "store/bmc8/5f0d" in said
    assert "starts with 77" in auxtap("report", "store", "77", status=1).stderr


DATES = {
    "a set clock": (MARCH_2, [(MARCH_2 + 9 * DAY,) * 2], (), MARCH_2, "node"),
    "1970, late": (50 * S, [(MARCH_2 + HOUR, 50 * S + HOUR, 2 * HOUR)], (), MARCH_2, "collector"),
    "the build's date": (BUILT, [(MARCH_2 + 2 * S, BUILT + 2 * S, HOUR)], (), MARCH_2, "collector"),
    "an old store, at once": (50 * S, [(MARCH_2 + 2 * S, 52 * S)], (), MARCH_2, "collector"),
    "an old store, late": (50 * S, [(MARCH_2, HOUR)], (), MARCH_2, "receipt"),
    "set before delivery": (50 * S, [(MARCH_2, MARCH_2, HOUR)], (), MARCH_2, "receipt"),
    "built, set before delivery": (BUILT, [(MARCH_2, MARCH_2, HOUR)], (), MARCH_2, "receipt"),
    "unset in two boots": (BUILT + HOUR, [(MARCH_2, BUILT + 2 * HOUR, 0)], (), MARCH_2, "receipt"),
    "set, then unset by a boot": (MARCH_2, [(MARCH_2 + 3 * DAY, BUILT, 0)], (), MARCH_2, "node"),
    "set while it ran": (BUILT, [(MARCH_2 + DAY,) * 2], [(CLOCK_STEP, MARCH_2)], MARCH_2, "step"),
    "sent on": (50 * S, [(MARCH_2 + S, 51 * S, 51 * S), (MARCH_2 + DAY,) * 2], (), MARCH_2,
                "collector"),
    "an unset collector": (MARCH_2, [(50 * S, MARCH_2)], (), MARCH_2, "node"),
    "no collector": (50 * S, [], (), None, "nothing"),
}
MARKS = {"node": " ", "collector": "*", "step": "~", "receipt": "?"}


@pytest.mark.parametrize("start, receipts, notes, date, by", DATES.values(), ids=DATES)
def test_an_unset_clock_is_dated_only_as_far_as_is_sure(start, receipts, notes, date, by):
    stored("a1", start, receipts=receipts, notes=notes)
    stored("a2", MARCH_2 - DAY)
    for capture in (info("store", "a1"), info("store", "a1", "--agent", "*")[0],
                    report("store", "a1")["capture"]):
        assert (capture["date_ns"], capture["dated_by"]) == (date, by)
        assert (capture["start_wall_ns"], capture["clock_unset"]) == (start, by != "node")
    assert ("clock was unset" in auxtap("info", "store", "a1").stdout) == (by != "node")
    filtered = auxtap("info", "store", "--since", "2026-03-02", "--until", "2026-03-02")
    if not date:
        assert "1 more may lie in that time" in filtered.stderr
        return
    assert found("store") == ["a2", "a1"]
    for done in filtered, auxtap("info", "store"):
        assert f"2026-03-02 04:00:00{MARKS[by]}" in done.stdout.splitlines()[-1]
        assert ("clock was unset" in done.stderr) == (by != "node")


def test_only_the_recorder_itself_tells_its_uptime_and_a_hit_is_a_reason(collector):  # noqa: F811
    def uptimes():
        return [struct.unpack_from("<Q", axt.decode(frame).meta, 32)[0]
                for file in collector.store.glob("*/*/*.axt")
                for frame in axt.split(file.read_bytes()) if frame[5] == RECEIPT]

    def record(event, *output):
        auxtap("record", "-e", event, "--flight", "--trigger", event, "--after", "1ms",
               "--dumps", 1, *output, "--", "sh", "-c", "/bin/true; sleep 0.2")

    record("sched:sched_process_fork", "-o", "window.axt")
    auxtap("send", "window.axt", *collector.output())
    assert uptimes() == [0]
    before = time.clock_gettime_ns(time.CLOCK_MONOTONIC_RAW)
    record("sched:sched_process_exec", *collector.output())
    assert before < max(uptimes()) < time.clock_gettime_ns(time.CLOCK_MONOTONIC_RAW)
    reasons = [capture["reason"] for capture in info(collector.store)]
    assert [capture["reason"] for capture in info(collector.store, "--since", "1h")] == reasons
    assert len(auxtap("info", collector.store, "--trigger", "child_pid=").stdout.splitlines()) == 2
