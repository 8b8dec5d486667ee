# SPDX-License-Identifier: MIT
"""The profile and its hot spots."""
import json
import re
from pathlib import Path

import pytest
from crafted_events import Events
from crafted_profiles import (BASE, COPY, HASH, IDLE, MAIN, MS, PARSE, SORT, SYMFS, Samples,
                              machine, ten_samples)
from product import auxtap, perf, report, run
from profiles import assert_shares_equal_perfs, build_compared, build_nested, run_commands


def counts(rows):
    return [(row["name"], row["samples"]) for row in rows]


def test_samples_are_counted_by_task_binary_and_function():
    capture = ten_samples()
    profile = report(capture, *SYMFS)["profile"]
    assert counts(profile["by_task"]) == [("web", 8), ("db", 1), ("swapper", 1)]
    assert counts(profile["by_binary"]) == [("perf-7.map", 8), ("[kernel.kallsyms]", 2)]
    assert counts(profile["by_symbol"]) == [("hash", 6), ("copy<a;b>", 2), ("do_idle", 1),
                                            ("schedule", 1)]
    assert counts(profile["by_symbol"][0]["callers"]) == [("parse", 4), ("main", 2)]
    assert [row["share"] for row in profile["by_symbol"]] == [0.3, 0.1, 0.05, 0.55]
    assert re.search(r"55.00% +1 +schedule .*\n +1 +from main\n +30.00% +6 +hash",
                     auxtap("report", capture, *SYMFS).stdout)
    assert counts(report(capture, "--task", "db")["profile"]["by_symbol"]) == [("schedule", 1)]


def flame_of(capture):
    page = auxtap("report", capture, *SYMFS, "--html", "-").stdout
    return json.JSONDecoder().raw_decode(page.split('"flame":', 1)[1].lstrip())[0]


def test_the_page_gets_the_call_tree():
    capture = ten_samples()
    flame = flame_of(capture)
    assert [(depth, flame["names"][name], *rest) for depth, name, *rest in flame["nodes"]] == [
        (0, "web", 8, 0), (1, "main", 8, 1), (2, "parse", 4, 1), (3, "hash", 4, 1),
        (2, "hash", 2, 1), (2, "copy<a;b>", 2, 1), (0, "db", 1, 0), (1, "main", 1, 1),
        (2, "schedule", 1, 2), (0, "swapper", 1, 0), (1, "do_idle", 1, 2)]


def test_a_large_call_tree_keeps_its_largest_nodes():
    made = machine()
    for number in range(5**5):
        made.sample(7, *([MAIN, PARSE, HASH, COPY, SORT][number // 5**n % 5] for n in range(5)))
        made.sample(8, *[HASH] * (1 + number % 200))
    nodes = flame_of(made.save())["nodes"]
    assert len(nodes) == 4000 and [node[2] for node in nodes if not node[0]] == [5**5] * 2
    assert all(after[0] <= before[0] + 1 for before, after in zip(nodes, nodes[1:]))


def test_tracepoints_make_a_profile_only_on_request():
    events = Events("net:")
    events.hit(MS, "netif_rx")
    capture = events.save()
    assert report(capture)["profile"] is None
    assert report(capture, "--event", "net:*")["profile"]["samples"] == 1
    assert auxtap("export", capture, "--to", "folded", "-o", "-").stdout == ":42;[unknown] 1\n"


def test_an_empty_profile_is_refused():
    stderr = auxtap("export", Samples().save(), "--to", "pprof", "-o", "out", status=1).stderr
    assert "no samples" in stderr and "--preset cpu" in stderr and not Path("out").exists()


def hot_spots(made, *words):
    return [finding for finding in report(made.save(), *words)["findings"]
            if finding["kind"] == "hot_spot"]


@pytest.mark.parametrize("cycles", [False, True])
def test_a_burst_in_one_function_is_a_hot_spot(cycles):
    made = machine(cycles=cycles)
    made.sample(7, MAIN, period=MS)
    made.now_ns += 60000 * MS
    for number in range(1001):
        made.sample(7, HASH if number % 10 else SORT, PARSE, MAIN)
    finding, = hot_spots(made, *SYMFS)
    assert finding["time_ns"] == 60002 * MS
    assert finding["text"] == ("web (7) used 100% of a CPU for 1 s, 89% of it in hash "
                               "(perf-7.map), called from parse")


def test_a_loop_without_symbols_is_a_hot_spot_too():
    made = machine()
    for number in range(500):
        made.sample(7, HASH + number % 64)
    assert f"in unnamed code near {HASH:#x} (perf-7.map)" in hot_spots(made)[0]["text"]


@pytest.mark.parametrize("words", [SYMFS, ()])
@pytest.mark.parametrize("work", ["idle", "spread", "phases", "light", "brief", "catching up"])
def test_other_work_is_no_hot_spot(work, words):
    made = machine(cycles=work == "catching up")
    for number in range(150 if work == "brief" else 1500):
        if work == "idle":
            made.sample(0, kernel=[IDLE])
        elif work in ("spread", "phases"):
            made.sample(7, (HASH, COPY, SORT)[number % 3 if work == "spread" else number // 500])
        elif work == "catching up":
            made.sample(7, HASH, after_ms=0 if number % 50 else 20, period=1)
        else:
            made.sample(7, HASH, after_ms=5 if work == "light" else 1, period=MS)
    assert not hot_spots(made, *words)


@pytest.mark.slow
@pytest.mark.parametrize("prefix, flags", [
    ("", ""), ("aarch64-linux-gnu-", "-static"), ("arm-linux-gnueabihf-", "-static -mthumb")])
def test_a_sample_at_each_instruction_is_named_as_by_perf(prefix, flags):
    """A real recording may hit any of them, however seldom."""
    program, made = build_compared("nested", *flags.split(), prefix=prefix), Samples()
    made.load(7, program, "/nested")
    for address in re.findall(r"^ *(\w+):\t", run(f"{prefix}objdump", "-d", program).stdout, re.M):
        made.sample(7, BASE + int(address, 16))
    names = {row["name"] for row in assert_shares_equal_perfs(made.save(), *SYMFS)["by_symbol"]}
    assert {"main", "outer", "inner"} <= names


@pytest.mark.slow
def test_a_real_profile_equals_perfs():
    auxtap("record", "-e", "cpu-clock", "-g", "--kallsyms", "-o", "real.axt", "--",
           Path(build_compared("nested")).resolve())
    top = assert_shares_equal_perfs("real.axt")["by_symbol"][0]
    assert (top["name"], top["callers"][0]["name"]) == ("inner", "outer")


@pytest.mark.slow
def test_perfs_own_recording_is_named_from_its_cache_and_the_running_kernel():
    program = Path(build_compared("nested")).resolve()
    perf("record", "-e", "cpu-clock", "-g", "-o", "real.data", program)
    program.unlink()
    profile = assert_shares_equal_perfs("real.data")
    assert profile["by_symbol"][0]["name"] == "inner"
    assert not any(row["name"] == "[kernel.kallsyms]" for row in profile["needed_files"])


@pytest.mark.slow
def test_dwarf_stacks_come_with_the_command_that_unwinds_them():
    auxtap("record", "-e", "cpu-clock", "-F", "99", "--call-graph", "dwarf", "-o", "real.axt", "--",
           Path(build_nested("nested", "-fomit-frame-pointer")).resolve())
    commands = report("real.axt")["unwinding_commands"]
    assert all(command in auxtap("report", "real.axt").stdout for command in commands)
    assert re.search(r"main\s+outer\s+inner", run_commands(commands))
