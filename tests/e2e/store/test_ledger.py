# SPDX-License-Identifier: MIT
"""Each cause of a gap, as info lists it and as stock perf shows it."""
import struct

import pytest

import axt
import perf_data
from crafted import PTT_PMU, exported, flipped, live, save, traced
from product import auxtap, perf

DETACHED, SEVERAL_SOURCES = 4, 0xffff
TRUNCATED = "AUX data lost 1 times"


def check(content, listed, shown):
    lines = auxtap("info", save("a.axt", content), status=3).stdout.splitlines()
    assert " ".join(lines[-1].split()) == listed
    exported("a.axt", status=3)
    done = perf("script", "--show-lost-events")
    assert shown in done.stdout + done.stderr


@pytest.mark.parametrize("cause, source, aux_bytes, records, listed, shown", [
    (axt.HARDWARE_STOP, 1, axt.UNKNOWN, 0, "hardware stop tracer1 size unknown, at AUX offset 0",
     TRUNCATED),
    (axt.AUX_TRUNCATED, 2, axt.UNKNOWN, 0, "AUX truncation tracer2 size unknown, at AUX offset 0",
     TRUNCATED),
    (axt.KERNEL_LOSS, 0, 0, 5, "kernel loss cpu0 5 records", "LOST lost 5"),
    (axt.RING_FULL, 1, 4096, 0, "ring full tracer1 4 KiB, at AUX offset 0", TRUNCATED),
    (DETACHED, 0, 0, axt.UNKNOWN, "detached cpu0 size unknown", "LOST lost 1")])
def test_a_recorded_gap(cause, source, aux_bytes, records, listed, shown):
    capture = live()
    capture.gap(cause, source, aux_bytes, records)
    check(capture.end().segment(), "+0.000 s " + listed, shown)


def test_a_gap_that_adds_up_several_sources():
    capture = live()
    capture.add(axt.GAP, SEVERAL_SOURCES,
                axt.GAP_META.pack(axt.RING_FULL, 0, 3, axt.START_NS, axt.UNKNOWN, 4096, 0))
    check(capture.end().segment(), "+0.000 s ring full several sources 4 KiB, in 3 losses",
          "LOST lost 1")


def test_gaps_that_a_reader_finds():
    capture, _ = traced()
    check(capture.segment(0, 5), "+0.004 s missing tail - size unknown", "LOST lost 1")
    capture.frames[3] = flipped(capture.frames[3])
    check(capture.segment(), "+0.002 s damage - size unknown, 1 frame", "LOST lost 1")


def test_force_spares_an_input_that_is_in_a_folder_or_on_stdin():
    content = traced()[0].segment()
    path = save("store/a.axt", content)
    for capture in "store", "-":
        with path.open() as stdin:
            done = auxtap("export", capture, "--to", "raw", "-o", path, "--force", stdin=stdin,
                          status=1)
        assert "being read" in done.stderr and path.read_bytes() == content


def test_an_unnamed_event_goes_by_its_pmu():
    capture = axt.Capture(origin=axt.REPLAY)
    capture.event("", perf_data.attr(PTT_PMU, 0x80), [1])
    capture.describe(axt.FEATURE, 16, struct.pack("<II", 2, 1) + axt.text("software") +
                     struct.pack("<I", PTT_PMU) + axt.text("hisi_ptt0_2"))
    shown = auxtap("info", save("a.axt", capture.end().segment())).stdout
    assert "hisi_ptt0_2/config=0x80/" in shown
