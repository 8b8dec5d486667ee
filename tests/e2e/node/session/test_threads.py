# SPDX-License-Identifier: MIT
"""The recorder, its workers, the link thread, the collector and report, under ThreadSanitizer."""
import random
import struct
from concurrent.futures import ThreadPoolExecutor

import pytest

import collectors
import perf_data
from crafted import raw, save
from crowd import OPENING
from product import BUILD, ROOT, auxtap, info, make, run, wait_until

WATCHED = BUILD / "threads" / "auxtap"
CHUNK = random.Random(1).randbytes(32768)
LOOPS = 200


@pytest.fixture(autouse=True)
def watched(monkeypatch):
    make("threads-program")
    monkeypatch.setenv("TSAN_OPTIONS", "halt_on_error=1")


def replay(*options):
    """The trace goes round the ring fifty times."""
    save("trace.data", OPENING,
         perf_data.record(perf_data.AUXTRACE, struct.pack("<Q32x", len(CHUNK))), CHUNK)
    run(WATCHED, "record", "--replay", "trace.data", "--loop", LOOPS, "--ring", "128k", *options)


def test_no_race_on_the_way_to_a_file():
    replay("-o", "a.axt")
    assert raw("a.axt") == CHUNK * LOOPS


@pytest.mark.parametrize("pace", [(), ("--rate", "100G"), ("--rate", "100G", "--flight")])
def test_no_race_among_workers(pace):
    """They read the large blocks themselves, and are given copies of the small ones."""
    blocks = [CHUNK * 9, CHUNK[:64], CHUNK * 2] * 10
    save("trace.data", OPENING, *(
        perf_data.record(perf_data.AUXTRACE, struct.pack("<Q32x", len(block))) + block
        for block in blocks))
    run(WATCHED, "record", "--replay", "trace.data", "--workers", 3, *pace, "-o", "a.axt")
    assert "--flight" in pace or raw("a.axt") == b"".join(blocks)


def test_no_race_on_the_way_to_a_collector(start):
    collector = collectors.Collector(start, collectors.Keys("keys"), program=WATCHED, more=(
        *collectors.METRICS, "--segment-size", "256K", "--on-seal", "true", "--keep-size", "1G",
        "--quota", "1G"))
    with ThreadPoolExecutor() as pool:
        recording = pool.submit(replay, *collector.output())
        wait_until(lambda: collector.metrics()["shipped_files_total"] > 20, "shipping")
        recording.result()
    collector.stop()
    assert raw(collector.capture()) == CHUNK * LOOPS


def test_no_race_in_a_live_capture():
    run(WATCHED, "record", "-e", "cpu-clock:u", "-o", "a.axt", "--", "ls", "-R", "/usr/include")
    assert info("a.axt")["complete"]


def test_no_race_in_a_report():
    run(ROOT / "tests/tools/ptt-workload", "trace.data", "--format", "4dw", "--mib", 2)
    auxtap("record", "--replay", "trace.data", "--ring", "256k", "-o", "a.axt")
    assert run(WATCHED, "report", "--json", "a.axt").stdout == auxtap("report", "--json",
                                                                      "a.axt").stdout
