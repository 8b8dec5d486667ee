# SPDX-License-Identifier: MIT
"""What perf record's flags add: branches, stacks, counts, switches and another clock."""
import json
import os
import re
import time
import uuid
from pathlib import Path

import pytest

from core_trees import TREES
from perf_attrs import bits, first_attr_by_perf
from product import AUXTAP, auxtap, info, perf, run
from profiles import script
from sysfs_tree import write_tree

CAPTURE = "auxtap.axt"
BUSY = ("--", "sh", "-c", "seq 2000000 >/dev/null; true")
CONTENT = ("branch_sample_type", "sample_regs_user", "sample_regs_intr", "sample_stack_user",
           "sample_max_stack", "exclude_callchain_user", "use_clockid", "clockid", "sample_freq")
FIELDS = bits("sample_type", "CALLCHAIN|BRANCH_STACK|REGS_USER|REGS_INTR|STACK_USER|PHYS_ADDR|READ")


def planned(words):
    return json.loads(auxtap("record", "--dry-run", "--json", *words.split()).stdout)["events"]


def dumped(event):
    return [line for line in auxtap("dump", CAPTURE).stdout.splitlines() if f" {event} " in line]


@pytest.fixture
def core_pmu(monkeypatch):
    monkeypatch.setenv("SYSFS_PATH", write_tree("sys", TREES["intel"], "0"))


@pytest.mark.parametrize("words", [
    "-e cycles -b", "-e cycles -j any,u", "-e cycles -j any_call,any_ret,k,save_type",
    "-e cycles -j ind_call,abort_tx,in_tx,no_tx,cond,ind_jmp,call,hv,stack",
    "-e cycles --call-graph lbr", "-e cycles/call-graph=lbr/", "-e cycles --call-graph fp,5",
    "-e cycles/max-stack=7/", "-e cycles/call-graph=no/ --call-graph dwarf",
    "-e cycles/stack-size=1024,call-graph=dwarf/ -g", "-e cycles -I", "-e cycles --phys-data",
    "-e cycles -k CLOCK_MONOTONIC_RAW", "-e cycles -k boot", "-e cycles -F max", "-e cycles:S",
])
def test_attrs_are_those_of_perf(core_pmu, words):
    [mine], theirs = planned(words), first_attr_by_perf(*words.split(), "true")
    if "call-graph=no" in words:  # perf leaves the unused sizes in.
        theirs.update(sample_regs_user=0, sample_stack_user=0, exclude_callchain_user=0)
    assert [mine[name] for name in CONTENT] == [theirs.get(name, 0) for name in CONTENT]
    assert mine["sample_type"] & FIELDS == theirs["sample_type"] & FIELDS


def test_only_the_cpus_own_events_take_branches(core_pmu):
    assert [event["branch_sample_type"] for event in planned("-j u -e cycles,cs")] == [
        bits("branch_sample_type", "USER|ANY"), 0]


@pytest.mark.parametrize("words, status, message", [
    ("-e cs -b", 1, "only with an event of the CPU's own PMU"),
    ("-e cs --call-graph lbr", 1, "--call-graph fp or dwarf"),
    ("-e cs --call-graph lbr -b", 2, "give one of them"),
    ("-b -j any", 2, "in one -j"),
    ("-j any,calls", 2, 'no kind of branch "calls"'),
    ("--call-graph fp,0", 2, "1 to 65535 frames"),
    ("-e cs --call-graph fp,65535", 1, "kernel.perf_event_max_stack=65535"),
    ("-e cs/call-graph=yes/", 2, "expected fp, dwarf, lbr or no"),
    ("-e cs/stack-size=64/", 2, "only with call-graph=dwarf"),
    ("-e cs/call-graph=dwarf/ --buffer-size 8K", 2, "too small for stacks of 8 KiB"),
    ("-Izz", 2, '--intr-regs: this machine has no register "zz"'),
    ("-k boot -e sched:sched_switch", 1, "use -k mono"),
    ("-k realtime", 2, "mono, raw or boot"),
    ("-e {" + ",".join(["cs"] * 33) + "}:S", 2, "limit of 32 events"),
])
def test_refusals(words, status, message):
    assert message in auxtap("record", *words.split(), "true", status=status).stderr


def test_each_event_has_stacks_of_its_own():
    auxtap("record", "-e", "cpu-clock/max-stack=2,name=cut/,task-clock/call-graph=no,name=none/",
           "-g", *BUSY)
    assert max(line.split("callchain=")[1].count("0x") for line in dumped("cut")) == 2
    assert dumped("none") and not any("callchain" in line for line in dumped("none"))


def test_a_group_is_read_at_each_sample():
    group = ",".join(["cpu-clock", "page-faults"] + ["major-faults"] * 30)
    auxtap("record", "-e", f"{{{group}}}:S", "-e", "minor-faults/period=1/", "--",
           "awk", "BEGIN { for (i = 0; i < 100000; i++) a[i] = i; for (i = 0; i < 1e6; i++); }")
    read = sum(int(re.search(r"period=(\d+)", line)[1]) for line in dumped("page-faults"))
    assert 0.9 < read / len(dumped("minor-faults/period=1/")) < 1.1
    by_perf = re.findall(r"(\d+) +page-faults", script(CAPTURE, "-F", "period,event"))
    assert sum(map(int, by_perf)) == read


@pytest.mark.parametrize("mode", [[], ["--flight", "--after", "0s", "--trigger",
                                       "syscalls:sys_enter_exit_group if comm == 'sleep'"]])
def test_switches_and_namespaces_reach_perf(mode):
    auxtap("record", "-e", "cs", "--switch-events", "--namespaces", *mode, "--",
           "unshare", "--uts", "sleep", "0.01")
    [capture] = Path().glob("*.axt")
    shown = script(capture, "--show-switch-events", "--show-namespace-events")
    assert re.search(r"sleep .*PERF_RECORD_SWITCH OUT", shown)
    assert set(re.findall(r"uts: \d+/(0x\w+)", shown)) - {hex(os.stat("/proc/self/ns/uts").st_ino)}


@pytest.mark.parametrize("name, clock", [("mono", time.CLOCK_MONOTONIC),
                                         ("4", time.CLOCK_MONOTONIC_RAW)])
def test_samples_log_lines_and_triggers_are_on_the_chosen_clock(start, name, clock):
    word = uuid.uuid4().hex
    agent = start(AUXTAP, "record", "-k", name, "-e", "kmsg,syscalls:sys_enter_getpriority",
                  "--flight", "--trigger", f"kmsg:{word}", "--after", "200ms", "--dumps", "1")
    agent.wait_for_start()
    before = time.clock_gettime_ns(clock)
    os.getpriority(os.PRIO_PROCESS, 0)
    Path("/dev/kmsg").write_text(f"<7>{word}\n")
    after = time.clock_gettime_ns(clock)
    agent.finish()

    [capture] = Path().glob("*.axt")
    shown = script(capture, "--ns", "-F", "pid,time,event,trace").splitlines()
    lines = [line for line in shown
             if word in line or re.match(rf" *{os.getpid()} .*getprio", line)]
    times = [int(re.search(r"(\d+\.\d{9}):", line)[1].replace(".", "")) for line in lines]
    slack = 50_000  # A log line has whole microseconds, and the two clocks' offset is measured.
    assert len(times) == 2 and all(before - slack < at < after + slack for at in times)
    window = info(capture)
    assert window["start_ns"] < before and window["trigger_ns"] == times[-1]
    assert window["start_ns"] + window["duration_ns"] >= times[-1] + 200_000_000


def test_perf_tells_the_time_of_day_and_injects_with_k_mono():
    before = time.time()
    auxtap("record", "-k", "1", "-e", "cpu-clock", "-e", "kmsg", *BUSY)
    first = script(CAPTURE, "-F", "tod").splitlines()[0].strip()
    assert int(before) <= int(run("date", "-d", first, "+%s").stdout) <= time.time()
    events = re.findall(".*: type: .*", perf("evlist", "-v").stdout)
    assert len(events) == 3
    assert all(re.search(r"use_clockid: 1.* clockid: 1", line) for line in events)
    perf("inject", "--jit", "-i", "perf.data", "-o", "jit.data")
