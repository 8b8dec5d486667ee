# SPDX-License-Identifier: MIT
"""Synthetic perf.data files, with the habits of other recorders and of old kernels."""
import struct
from pathlib import Path

import pytest

import axt
import perf_data
from crafted import save
from crafted_events import RAW, TRACEPOINT, rows
from printed_events import (KERNEL, SAMPLE_TYPE, TRACING_DATA, USER, Tracepoint, attr, perf_file,
                            sample, sideband, tracing_data)
from product import auxtap, info

HARDWARE, SOFTWARE, CACHE = 0, 1, 3
READ, CALLCHAIN = 1 << 4, 1 << 5
TIMES, ID, GROUP, LOST = 3, 4, 8, 16
INHERIT, FREQ = 1 << 1, 1 << 10
CONTEXT_USER = 2**64 - 512


def table(*parts):
    return rows(save("made.data", perf_file(*parts)))


@pytest.mark.parametrize("kind", [66, 32777], ids=["old", "new"])
@pytest.mark.parametrize("is_first", [True, False])
def test_simpleperf_has_its_tracing_data_inside_a_record(kind, is_first):
    tick = Tracepoint("demo:tick", "int n")
    head = [perf_data.record(kind, axt.counted(tracing_data([tick]))),
            sideband(perf_data.COMM, struct.pack("<II8s", 42, 42, b"app"))]
    records = head[::1 if is_first else -1] + [sample(1, tick.raw(n=n)) for n in range(3)]
    found = table([attr(TRACEPOINT, 1, SAMPLE_TYPE | RAW)], records)
    assert [(row["event"], row["task"], row["fields"]) for row in found] == [
        ("demo:tick", "app", {"n": n}) for n in range(3)]
    summary = info("made.data")
    assert (summary["state"], summary["events"][0]["name"], summary["samples"]) == (
        "complete", "demo:tick", 3)
    auxtap("export", "made.data", "--to", "perf", "-o", "perf.data")
    assert not perf_data.PerfData(Path("perf.data").read_bytes()).of_type(kind)
    assert rows("perf.data") == found


@pytest.mark.parametrize("kind, config, name", [
    (SOFTWARE, 0, "cpu-clock"), (SOFTWARE, 2, "page-faults"), (HARDWARE, 1, "instructions"),
    (CACHE, 0x10002, "LLC-load-misses"), (SOFTWARE, 99, "type 1, config 0x63")])
def test_an_event_without_a_name_gets_perfs(kind, config, name):
    assert table([attr(kind, config)], [sample(1)])[0]["event"] == name
    assert name in auxtap("info", "made.data").stdout


def test_a_fixed_period_is_each_samples_and_a_frequency_is_not():
    attrs = [attr(SOFTWARE, 0, period=1000), attr(SOFTWARE, 1, period=99, flags=FREQ)]
    assert [row.get("period") for row in table(attrs, [sample(1), sample(2)])] == [1000, None]


def group(extras, flags, *samples):
    """Each sample is a thread and the totals of page-faults and context-switches."""
    def counts(*totals):
        return struct.pack("<Q", 3) + bytes(16 * bool(extras)) + b"".join(
            struct.pack("<QQ", total, n) + bytes(8 * bool(extras))
            for n, total in enumerate((1, *totals), 1))

    attrs = [attr(SOFTWARE, config, SAMPLE_TYPE | READ, period, ID | GROUP | extras, flags)
             for config, period in ((0, 1000), (2, 0), (3, 0))]
    found = table(attrs, [sample(1, counts(*totals), tid) for tid, *totals in samples])
    return [(row["event"], row["period"]) for row in found]


@pytest.mark.parametrize("extras", [0, TIMES | LOST])
def test_each_member_of_a_sampled_group_has_what_it_counted_since_the_last(extras):
    assert group(extras, 0, (42, 50, 0), (43, 80, 2)) == [
        ("cpu-clock", 1000), ("page-faults", 50),
        ("cpu-clock", 1000), ("page-faults", 30), ("context-switches", 2)]


def test_an_inherited_group_counts_for_each_thread():
    assert group(0, INHERIT, (42, 50, 0), (43, 80, 0), (42, 51, 0))[1::2] == [
        ("page-faults", 50), ("page-faults", 80), ("page-faults", 1)]


def test_an_old_kernels_array_of_no_size_takes_the_rest_of_the_sample():
    marker = Tracepoint("ftrace:print", "char buf")
    formats = tracing_data([marker]).replace(b"size:1;", b"size:0;")
    row, = table([attr(TRACEPOINT, 1, SAMPLE_TYPE | RAW)],
                 [sample(1, marker.raw(buf=b"fan stalled\0"))], {TRACING_DATA: formats})
    assert row["fields"] == {"buf": "fan stalled"}


def test_task_0_is_not_the_idle_task_if_it_has_been_in_user_space():
    no_chain, user_chain = bytes(8), struct.pack("<QQQ", 2, CONTEXT_USER, 0x401000)
    found = table([attr(SOFTWARE, 0, SAMPLE_TYPE | CALLCHAIN)],
                  [sample(1, chain, 0, mode)
                   for chain, mode in ((no_chain, KERNEL), (no_chain, USER), (user_chain, KERNEL))])
    assert [row.get("task") for row in found] == ["swapper", None, None]
