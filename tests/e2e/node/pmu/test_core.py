# SPDX-License-Identifier: MIT
"""Core PMUs, IBS and --mem: plans for made-up machines, and captures on a stand-in."""
import json
import os
import platform
import re

import pytest

from core_trees import TREES
from product import auxtap, binary, perf, run
from sysfs_tree import write_tree

ATOM, CORE, A55, A76 = (number << 32 for number in (110, 4, 108, 109))
SAMPLE_BITS = {"IP": 0, "TID": 1, "TIME": 2, "ADDR": 3, "CPU": 7, "PERIOD": 8, "RAW": 10,
               "DATA_SRC": 15, "TRANSACTION": 17, "WEIGHT_STRUCT": 24}
COMPARED = ("type", "config", "config1", "config2", "freq", "precise_ip", "pinned", "exclude_user",
            "exclude_kernel", "exclude_hv")
BUSY = ("sh", "-c", "for cpu in 0 1; do taskset -c $cpu seq 3000000; done >/dev/null")

needs_two_cpus = pytest.mark.skipif(not {0, 1} <= os.sched_getaffinity(0),
                                    reason="needs CPUs 0 and 1")


@pytest.fixture
def machine(monkeypatch):
    """Move sysfs to a tree, and return a function that plans a capture on it."""
    def move(tree):
        monkeypatch.setenv("SYSFS_PATH", write_tree("sys", TREES[tree], "0-1"))
        board, cpu = ("arm64", "aarch64") if tree == "big.LITTLE" else ("x86_64", "x86_64")
        program = ([] if platform.machine() == cpu else [f"qemu-{cpu}"]) + [binary(board)]

        def plan(options, status=0):
            done = run(*program, "record", "--dry-run", "--json", *options.split(), status=status)
            return {**json.loads(done.stdout or "{}"), "said": done.stderr}
        return plan
    return move


def columns(plan, *names):
    return [tuple(event[name] for name in names) for event in plan["events"]]


def has_fields(event, *names):
    return all(event["sample_type"] >> SAMPLE_BITS[name] & 1 for name in names)


def first_open_by_perf(options):
    """The attr and CPU of perf's first event. It gets no further, for lack of the hardware."""
    said = perf("record", "-vv", "--no-bpf-event", "-a", *options.split(), "true", status=None)
    found = re.search(r"perf_event_attr:\n((?:  .*\n)+)-+\nsys_perf_event_open: pid -1 +cpu (\d+)",
                      said.stderr)
    lines = re.findall(r"^  (?:\{.*, )?(\w+)(?: \})? +(\S+)", found[1], re.MULTILINE)
    return dict(lines), int(found[2])


@needs_two_cpus
@pytest.mark.parametrize("tree, options", [
    ("intel", "-e cycles:u"),
    ("intel", "-e ref-cycles:D -F 99"),
    ("intel", "-e dTLB-store-misses -c 1000"),
    ("intel", "-e L1-dcache-prefetches"),
    ("intel", "-e r1a8:k"),
    ("intel", "-e mem-loads:pp -d -W --transaction"),
    ("intel", "-e cpu/event=0xa8,umask=1,cmask=2,inv/ppp"),
    ("hybrid", "-e cycles"),
    ("hybrid", "-e cpu_core/cycles/u"),
    ("hybrid", "-e r1a8"),
    ("hybrid", "-e cpu_atom/r1a8/"),
    ("hybrid", "-e cpu_atom/mem-loads/pp"),
    ("hybrid", "-e cpu_core/mem-stores/P"),
    ("hybrid", "-e {instructions,branches}"),
    ("lopsided", "-e mem-loads"),
    ("big.LITTLE", "-e l1d_cache"),
    ("big.LITTLE", "-e armv8_cortex_a76/sample_pop,long/u"),
    ("amd", "-e cpu/event=0x1c0/"),
    ("amd", "-e cycles:pp"),
    ("amd", "-e ibs_op/cnt_ctl=1/ -c 65536"),
    ("amd", "-e ibs_fetch/rand_en/"),
])
def test_attrs_equal_those_of_perf(machine, tree, options):
    plan = machine(tree)(options)
    theirs, cpu = first_open_by_perf(options)
    ours = next(event for event in plan["events"] if event["cpus"][0] == cpu)
    assert {name: ours[name] for name in COMPARED} == \
        {name: int(theirs.get(name, "0"), 0) for name in COMPARED}
    assert ours.get("sample_freq", ours.get("sample_period")) == int(theirs["sample_freq"])
    assert has_fields(ours, *set(theirs["sample_type"].split("|")) - {"ID", "IDENTIFIER"})


@pytest.mark.parametrize("tree, options, expected", [
    ("none", "", [("cpu-clock", 1, 0, [0, 1])]),
    ("intel", "", [("cycles", 0, 0, [0, 1])]),
    ("hybrid", "", [("cpu_atom/cycles/", 0, ATOM, [1]), ("cpu_core/cycles/", 0, CORE, [0])]),
    ("hybrid", "-e cycles:u -C 0", [("cpu_core/cycles/u", 0, CORE, [0])]),
    ("hybrid", "-e LLC-load-misses/period=9/k",
     [("cpu_atom/LLC-load-misses,period=9/k", 3, ATOM | 0x10002, [1]),
      ("cpu_core/LLC-load-misses,period=9/k", 3, CORE | 0x10002, [0])]),
    ("hybrid", "-e mem-stores",
     [("cpu_atom/mem-stores/", 110, 0x6d0, [1]), ("cpu_core/mem-stores/", 4, 0x2cd, [0])]),
    ("big.LITTLE", "-e instructions", [("armv8_cortex_a55/instructions/", 0, A55 | 1, [0]),
                                       ("armv8_cortex_a76/instructions/", 0, A76 | 1, [1])]),
    ("big.LITTLE", "-e r11", [("armv8_cortex_a55/r11/", 108, 0x11, [0]),
                              ("armv8_cortex_a76/r11/", 109, 0x11, [1])]),
    ("big.LITTLE", "-e sample_pop", [("armv8_cortex_a76/sample_pop/", 109, 0x4000, [1])]),
])
def test_each_event_is_on_every_pmu_that_has_it(machine, tree, options, expected):
    assert columns(machine(tree)(options), "name", "type", "config", "cpus") == expected


def test_a_term_wins_over_the_alias_wherever_it_stands(machine):
    plan = machine("intel")("-e cpu/ldlat=64,mem-loads/,cpu/mem-loads,ldlat=64/")
    assert columns(plan, "config", "config1") == [(0x1cd, 64)] * 2


@pytest.mark.parametrize("group", ["{cycles,cs,branches}", "{cs,cycles,branches}"])
def test_a_group_is_split_by_pmu(machine, group):
    plan = machine("hybrid")(f"-e {group}:u -e faults")
    assert columns(plan, "name", "cpus", "disabled") == [
        (name if name == "cs" else f"{pmu}/{name}/", [cpu], not place)
        for pmu, cpu in (("cpu_atom", 1), ("cpu_core", 0))
        for place, name in enumerate(group[1:-1].split(","))] + [("faults", [0, 1], 1)]
    assert columns(plan, "exclude_kernel") == [(1,)] * 6 + [(0,)]


def test_one_tracer_takes_the_samples_of_both_pmus(machine):
    plan = machine("hybrid")("-e {intel_pt//,branches/aux-output/p}")
    assert columns(plan, "pmu", "aux_output", "disabled", "cpus") == [
        ("intel_pt", 0, 1, [0, 1]), ("cpu_atom", 1, 0, [1]), ("cpu_core", 1, 0, [0])]


CORE_MEMORY = [("cpu_core", 0x8203, 0, 3, 1, [0]), ("cpu_core", 0x1cd, 30, 3, 0, [0]),
               ("cpu_core", 0x2cd, 0, 3, 1, [0])]


@pytest.mark.parametrize("tree, options, expected, said", [
    ("intel", "--ldlat 64", [("cpu", 0x1cd, 64, 3, 1, [0, 1]), ("cpu", 0x82d0, 0, 3, 1, [0, 1])],
     ""),
    ("hybrid", "", [("cpu_atom", 0x5d0, 30, 2, 1, [1]), ("cpu_atom", 0x6d0, 0, 2, 1, [1]),
                    *CORE_MEMORY], ""),
    ("lopsided", "", CORE_MEMORY,
     "cpu_atom has no event mem-loads, so it is not recorded on CPUs 1"),
    ("big.LITTLE", "", [("arm_spe_0", 0x600000003, 0, 0, 1, [1])], "CPUs 0"),
    ("amd", "--ldlat 256", [("ibs_op", 0, 0, 0, 1, [0, 1])], "has no latency filter"),
    ("later amd", "--ldlat 256", [("ibs_op", 0, 256, 0, 1, [0, 1])], ""),
])
def test_mem_takes_each_pmus_own_events(machine, tree, options, expected, said):
    plan = machine(tree)(f"--mem {options}")
    assert columns(plan, "pmu", "config", "config1", "precise_ip", "disabled", "cpus") == expected
    assert all(has_fields(event, "ADDR", "DATA_SRC", "WEIGHT_STRUCT") for event in plan["events"])
    assert plan["sideband"]["mmap_data"]
    assert said in plan["said"] and ("not recorded" in plan["said"]) == ("CPUs" in said)


@pytest.mark.parametrize("tree, event, expected", [
    ("lopsided", "cycles:P", [(0, 1, 0), (3, 1, 0)]),
    ("amd", "cycles:P", [(2, 0, 0)]),
    ("amd", "cycles:uP", [(0, 1, 0)]),
    ("amd", "branches:P", [(0, 1, 0)]),
    ("amd", "ibs_op", [(0, 0, 0)]),
    ("later amd", "ibs_op//u", [(0, 0, 1)]),
])
def test_precision_and_the_rules_of_ibs(machine, tree, event, expected):
    plan = machine(tree)(f"-e {event}")
    assert columns(plan, "precise_ip", "exclude_guest", "config2") == expected


@pytest.mark.parametrize("tree, options, status, cause, fix", [
    ("none", "-e cycles", 1, "has no core PMU", "-e cpu-clock"),
    ("none", "-e cpu/event=1/", 1, "has no cpu PMU", "pmu=on"),
    ("none", "--mem", 1, "can sample loads and stores", "auxtap list"),
    ("intel", "-e ibs_op", 1, "has no ibs_op PMU", "only AMD"),
    ("intel", "--ldlat 50", 2, "applies only to --mem", "ldlat=N"),
    ("intel", "-e cylces", 2, "no event", "did you mean cycles?"),
    ("intel", "-e cpu/mem-lods/", 2, "no term", "did you mean mem-loads?"),
    ("intel", "-e cycles/aux-output/p", 2, "needs a tracer", "{intel_pt//,"),
    ("hybrid", "-e {intel_pt//,cycles/aux-output/}", 2, "only precise samples", "add :p"),
    ("hybrid", "-e cpu/event=1/", 2, "has no cpu PMU", "cpu_atom, cpu_core"),
    ("hybrid", "-e slots.scale", 2, "no event", "slots.scale"),
    ("hybrid", "-e cycles:ppp", 1, "cpu_atom offers at most 2", ":P"),
    ("lopsided", "-e cpu_atom/mem-loads/", 2, "cpu_atom has no event mem-loads", "only cpu_core"),
    ("lopsided", "-e mem-loads -C 1", 2, "none of the CPUs", "cpu_core"),
    ("amd", "-e branches:p", 1, "offers at most 0", ":P"),
    ("amd", "-e ibs_op//u", 2, "cannot tell apart", "leave them out"),
    ("amd", "-e ibs_op -c 1000", 2, "period of 1000", "multiple of 16"),
    ("later amd", "--mem --ldlat 30", 2, "got 30", "128 to 2048"),
])
def test_refusals(machine, tree, options, status, cause, fix):
    said = machine(tree)(options, status)["said"]
    assert cause in said and fix in said


def exported(*words):
    """Record, export to perf.data, and return the messages. perf then sees the real sysfs."""
    said = auxtap("record", *words).stderr
    os.environ.pop("SYSFS_PATH", None)
    auxtap("export", "auxtap.axt", "--to", "perf", "-o", "perf.data")
    return said


def events_and_cpus():
    return set(re.findall(r"\[0*(\d+)\] +(\S+):", perf("script", "-F", "cpu,event").stdout))


def groups():
    return re.findall(r"# group: (\S+)", perf("report", "--header-only").stdout)


@needs_two_cpus
def test_a_split_group_records_on_each_pmus_cpus(machine):
    machine("stand-in")
    exported("-e", "{ticks,faults}", "--", *BUSY)
    assert events_and_cpus() == {("0", "cpu_core/ticks/"), ("1", "cpu_atom/ticks/"),
                                 ("0", "faults"), ("1", "faults")}
    assert groups() == ["{cpu_atom/ticks/,faults}", "{cpu_core/ticks/,faults}"]


@needs_two_cpus
def test_a_leader_that_one_pmu_refuses_is_left_out_there(machine):
    machine("stand-in")
    said = exported("-e", "{rare,ticks}", "--", *BUSY)
    assert "cpu_atom has no event cpu_atom/rare/, so it is not recorded on CPUs 1" in said
    assert events_and_cpus() == {("0", "cpu_core/rare/"), ("0", "cpu_core/ticks/"),
                                 ("1", "cpu_atom/ticks/")}
    assert groups() == ["{cpu_core/rare/,cpu_core/ticks/}"]


@needs_two_cpus
def test_an_event_that_no_pmu_opens_is_refused(machine):
    machine("stand-in")
    said = auxtap("record", "-e", "cpu_atom/rare/", "--", "true", status=1).stderr
    assert "cpu_atom does not have this event" in said


@needs_two_cpus
def test_perf_names_the_data_that_mem_sampled(machine):
    machine("stand-in")
    exported("--mem", "-c", 1, "--", *BUSY)
    report = perf("report", "--stdio", "--mem-mode", "--sort", "dso_daddr").stdout
    assert "[stack]" in report and "libc.so" in report


@pytest.mark.parametrize("options, listed", [((), False), (("-d",), True)])
def test_a_running_process_has_data_maps_only_when_asked(options, listed):
    exported("-e", "faults", *options, "-p", os.getpid(), "--duration", "10ms")
    maps = perf("script", "--show-mmap-events").stdout
    assert "r-xp" in maps and bool(re.search(r"rw-p \[stack\]", maps)) == listed
