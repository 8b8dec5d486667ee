# SPDX-License-Identifier: MIT
"""What the AUX rows would open on made-up sysfs trees. tests/vm runs them on stand-in PMUs."""
import json
import os
import platform
import re
from pathlib import Path

import pytest

from product import binary, run
from sysfs_tree import write_tree

PT = {"type": 8, "nr_addr_filters": 2, "caps/mtc": 1, "caps/mtc_periods": 249, "caps/psb_cyc": 1,
      "caps/psb_periods": "3f", "format/pt": "config:0", "format/cyc": "config:1",
      "format/mtc": "config:9", "format/tsc": "config:10", "format/ptw": "config:12",
      "format/branch": "config:13", "format/mtc_period": "config:14-17",
      "format/psb_period": "config:24-27"}
SPE = {"caps/min_interval": 1024, "format/ts_enable": "config:0", "format/pa_enable": "config:1",
       "format/inv_data_src_filter": "config4:0-63"}
ETM = {"type": 12, "sinks/tmc_etr0": "0xa1b2c3d4", "cpu0/trcidr/trcidr0": "0x28000ea1",
       "cpu2/trcidr/trcidr0": "0x28000ea1", "format/contextid": "config:14",
       "format/timestamp": "config:28", "format/sinkid": "config2:0-31"}
PMUS = {"intel_pt": PT, "intel_bts": {"type": 9}, "cs_etm": ETM,
        "arm_spe_0": {**SPE, "type": 10, "cpumask": "0-1"},
        "arm_spe_1": {**SPE, "type": 11, "cpumask": "2-3"}}
PROGRAM = "void first(void) {} void last(void) {} int main(void) { first(); last(); }"


@pytest.fixture(autouse=True)
def sysfs(monkeypatch, in_scratch_folder):
    monkeypatch.setenv("SYSFS_PATH", write_tree("sys", PMUS, "0-3"))


def run_dry(event, *words, status=0):
    board, cpu = ("x86_64", "x86_64") if event.startswith("intel") else ("arm64", "aarch64")
    emulator = [] if platform.machine() == cpu else [f"qemu-{cpu}"]
    return run(*emulator, binary(board), "record", "--dry-run", "--json", "-e", event,
               *words, status=status)


def dry_run(event, *words, status=0):
    done = run_dry(event, *words, status=status)
    return done.stderr if status else json.loads(done.stdout)["events"]


def test_intel_pt_has_perfs_defaults():
    [event] = dry_run("intel_pt//u", "-a")
    assert (event["config"], event["aux_watermark"]) == (0x300e601, 1 << 20)


def test_spe_opens_on_each_type_of_core():
    events = dry_run("arm_spe/pa_enable/", "-a")
    assert [(e["type"], e["cpus"], e["config"], e["sample_period"]) for e in events] == [
        (10, [0, 1], 3, 1024), (11, [2, 3], 3, 1024)]
    [event] = dry_run("arm_spe_0//", "-c", 5000, "--per-thread", "true")
    assert (event["config"], event["sample_period"], event["inherit"]) == (1, 5000, 0)


def test_a_term_may_lie_in_config4():
    [event] = dry_run("arm_spe_0/inv_data_src_filter=0x8000000000000005/", "-a")
    assert (event["config3"], event["config4"], event["size"]) == (0, 0x8000000000000005, 144)


def test_a_period_that_spe_would_raise_gets_a_notice():
    assert "every 1024 operations, and not every 100" in run_dry("arm_spe_0//", "-c", 100).stderr
    assert "operations" not in run_dry("arm_spe_0//", "-c", 1024).stderr


def test_etm_takes_a_sink_and_keeps_to_cpus_that_have_a_unit():
    [event] = dry_run("cs_etm/@tmc_etr0/", "-a")
    assert (event["cpus"], event["config"], event["config2"]) == ([0, 2], 0x10004000, 0xa1b2c3d4)


@pytest.mark.parametrize("link", ["-pie", "-no-pie"])
def test_functions_in_a_filter_become_offsets_in_the_file(link):
    run("cc", link, "-x", "c", "-o", "app", "-", input=PROGRAM)
    listing = run("objdump", "-dF", "app").stdout
    first, last, main = (int(re.search(rf"<{name}> \(File Offset: (\w+)\):", listing)[1], 16)
                         for name in ("first", "last", "main"))
    app = os.path.abspath("app")
    [event] = dry_run("intel_pt//u", "--filter", "filter first / last @ app, start last@app",
                      "true")
    assert event["filter"] == f"filter {first:#x}/{main - first:#x}@{app},start {last:#x}@{app}"


def test_a_kernel_function_in_a_filter_becomes_its_address():
    address = re.search(r"^(\w+) T schedule$", Path("/proc/kallsyms").read_text(), re.M)[1]
    [event] = dry_run("intel_pt//k", "--filter", "filter schedule", "-a")
    assert re.fullmatch(f"filter 0x{address}/0x[0-9a-f]{{2,4}}", event["filter"])


@pytest.mark.parametrize("words, message", [
    (["intel_pt/ptw/", "-a"], "this CPU lacks caps/ptwrite; leave out ptw"),
    (["intel_pt/mtc_period=2/", "-a"], "does not offer mtc_period=2"),
    (["intel_pt/freq=10/", "-a"], "cannot sample at a frequency"),
    (["intel_pt//", "--per-thread", "-a"], "needs threads to follow"),
    (["intel_pt//", "--filter", "filter nowhere @ /bin/sh", "true"], 'no function "nowhere"'),
    (["intel_pt//", "--filter", "filter 0x10", "-a"], "size of 0x10 is not known"),
    (["intel_pt//", "--filter", "start 1 start 2 start 3", "-a"], "has 2 address filters"),
    (["intel_pt//", "--filter", "filter * @ /bin/sh", "-a"], "only in a traced task"),
    (["intel_bts//", "-a"], "only thread by thread"),
    (["arm_spe//", "--filter", "start 1", "-a"], "takes no --filter"),
    (["cs_etm/@etr/", "-a"], "this machine has tmc_etr0"),
])
def test_what_the_hardware_lacks_is_named(words, message):
    assert message in dry_run(*words, status=2)
