# SPDX-License-Identifier: MIT
"""An export must serve the perf commands that perf's own recording serves."""
import json
import os
import re
import struct
from pathlib import Path

import pytest

import axt
import perf_data
from crafted import CLOCK_ID, exported, live, save
from crafted_events import MS, NRCPUS, S, Events
from product import AUXTAP, auxtap, info, perf, report, run
from sysfs_tree import write_tree

SCHEDULER = "-a -g -d -W -e sched:sched_switch,sched:sched_waking -e page-faults".split()
SLEEPS = "--", "sh", "-c", "sleep .02; sleep .02"
SAMPLE_TYPE_AT, CALLCHAIN, DATA_SRC = 24, 1 << 5, 1 << 15
ETM, ETM_PMU = 3, 44
TRACING_DATA, PMU_MAPPINGS = 1, 16


def header(*words, **options):
    shown = perf("report", "--header", "-I", "--stdio", *words, text=False, **options).stdout
    return shown.decode(errors="replace").splitlines()


def lines_of(lines, pattern):
    return [re.sub(r", free = \d+ kB", "", line) for line in lines if re.match(pattern, line)]


def piped(capture):
    return auxtap("export", capture, "--to", "perf", "-o", "-", text=False).stdout


def test_the_header_tells_of_the_machine_as_perfs_does():
    words = ["record", "-e", "page-faults", "-d", "-o", "a.axt", "--", "echo", "two words", ""]
    auxtap(*words)
    perf("record", "-e", "page-faults", "-d", "-o", "theirs.data", "--", "true")
    exported("a.axt")
    machine = r"# (nrcpus|cpudesc|cpuid|total memory|sibling|CPU \d|node\d|memory nodes| +\d+ \[)"
    theirs = lines_of(header("-i", "theirs.data"), machine)
    assert len(theirs) > 8
    for ours in header(), header("-i", "-", input=piped("a.axt")):
        assert lines_of(ours, machine) == theirs
        assert f"# perf version : {info('a.axt')['tool']}" in ours
    perf("data", "convert", "--to-json", "a.json")
    assert json.loads(Path("a.json").read_text())["headers"]["cmdline"] == [str(AUXTAP), *words]
    times = perf("script", "-F", "time").stdout.replace(":", "").split()
    assert {f"# time of first sample : {times[0]}",
            f"# time of last sample : {times[-1]}"} <= set(header())


def test_a_long_command_line_is_cut():
    auxtap("record", "-e", "cpu-clock", "--", "true", "x" * 5000, "last")
    exported("auxtap.axt")
    [line] = lines_of(header(), "# cmdline")
    assert line.endswith("xxx... ") and len(line) < 4200


def record_on(files, cpus):
    """Record on a made-up machine, on which only CPU 0 has to exist."""
    root = write_tree("sys", {}, cpus)
    for name, text in files.items():
        Path(root, "devices/system", name).parent.mkdir(parents=True, exist_ok=True)
        Path(root, "devices/system", name).write_text(f"{text}\n")
    auxtap("record", "-e", "page-faults", "-d", "--per-thread", "--", "true",
           env={**os.environ, "SYSFS_PATH": root})
    exported("auxtap.axt")
    perf("c2c", "report", "--stdio")
    return header()


def topology(cpu, package, package_cpus, core, core_cpus):
    files = {"physical_package_id": package, "core_siblings_list": package_cpus, "core_id": core,
             "thread_siblings_list": core_cpus}
    return {f"cpu/cpu{cpu}/topology/{name}": text for name, text in files.items()}


def test_two_sockets_an_offline_cpu_and_a_node_of_memory_alone():
    files = {"cpu/online": "0-2", "node/online": "0-1,4", "memory/block_size_bytes": "8000000",
             **topology(0, 0, "0,2", 5, "0,2"), **topology(1, 1, "1", 6, "1"),
             **topology(2, 0, "0,2", 5, "0,2")}
    for node, cpus, blocks in (0, "0,2", [0, 1]), (1, "1", [64]), (4, "", [200, 201]):
        files |= {f"node/node{node}/cpulist": cpus,
                  f"node/node{node}/meminfo": f"Node {node} MemTotal:   {node + 10} kB",
                  **{f"node/node{node}/memory{block}": "" for block in [*blocks, "_failure"]}}
    assert lines_of(record_on(files, "0-3"), r"# (nrcpus|sibling|CPU \d|node\d| +\d+ \[)") == [
        "# nrcpus online : 3", "# nrcpus avail : 4",
        "# sibling sockets : 0,2", "# sibling sockets : 1",
        "# sibling threads : 0,2", "# sibling threads : 1",
        "# CPU 0: Core ID 5, Socket ID 0", "# CPU 1: Core ID 6, Socket ID 1",
        "# CPU 2: Core ID 5, Socket ID 0", "# CPU 3: Core ID -1, Socket ID -1",
        "# node0 meminfo  : total = 10 kB", "# node0 cpu list : 0,2",
        "# node1 meminfo  : total = 11 kB", "# node1 cpu list : 1",
        "# node4 meminfo  : total = 14 kB", "# node4 cpu list : -1",
        "#    0 [256M]: 0-1", "#    1 [128M]: 64", "#    4 [256M]: 200-201"]


def test_a_bmc_with_no_numa_and_a_package_number_above_its_cpus():
    shown = record_on(topology(0, 15, "0-1", 0, "0") | topology(1, 15, "0-1", 1, "1"), "0-1")
    assert {"# sibling sockets : 0-1", "# node0 cpu list : 0-1"} <= set(shown)


@pytest.mark.parametrize("more", [[], ["-e", "kmsg"]])
def test_the_commands_that_need_events_to_agree(more):
    # A busy machine fills the usual buffers while the recorder is held up for under a second.
    auxtap("record", "--buffer-size", "32M", *SCHEDULER, *more, *SLEEPS)
    exported("auxtap.axt")
    timehist = perf("sched", "timehist")
    assert "callchains" not in timehist.stderr and re.search(r"sleep.* <- ", timehist.stdout)
    assert "Shared Data Cache Line Table" in perf("c2c", "report", "--stdio").stdout
    assert "page-faults" in perf("report", "--stdio", "--time", "0%-100%").stdout
    assert perf("script", "-F", "period,addr,weight,data_src").stdout


def test_log_lines_read_alike_with_the_fields_of_other_events():
    capture = Events()
    del capture.sections[axt.FEATURE, TRACING_DATA]
    attr = bytearray(perf_data.attr(1))
    struct.pack_into("<Q", attr, SAMPLE_TYPE_AT, perf_data.IP_TID_TIME_CPU_IDENTIFIER | CALLCHAIN |
                     DATA_SRC | 1 << 3 | 1 << 8 | 1 << 17 | 1 << 24)
    capture.event("rich", bytes(attr), [CLOCK_ID])
    lines = ["x" * length for length in range(1, 10)]
    capture.log(MS, *lines)
    exported(capture.save())
    assert re.findall(r"kmsg: <3> (x+)", perf("script").stdout) == lines
    assert perf("script", "-F", "data_src").stdout.count("5080021 ") == len(lines)
    assert re.findall(r"\bx+\b", auxtap("dump", "perf.data").stdout) == lines


def test_a_capture_with_no_topology_opens_too():
    """As release 0.1.0 wrote them. A BMC's has no CPU id either."""
    capture = live()
    capture.describe(axt.FEATURE, NRCPUS, struct.pack("<II", 4, 4))
    attr = bytearray(perf_data.attr(1, 2))
    struct.pack_into("<Q", attr, SAMPLE_TYPE_AT, perf_data.IP_TID_TIME_CPU_IDENTIFIER | DATA_SRC)
    capture.event("page-faults", bytes(attr), [200])
    capture.records(perf_data.sample(CLOCK_ID, 7 * S) + perf_data.sample(CLOCK_ID, 5 * S))
    done = auxtap("export", save("a.axt", capture.end().segment()), "--to", "perf", "-o",
                  "perf.data")
    assert "every CPU in node 0" in done.stderr
    assert {"# node0 cpu list : 0-3", "# time of first sample : 5.000000",
            "# time of last sample : 7.000000"} <= set(header())
    perf("c2c", "report", "--stdio")
    perf("data", "convert", "--to-json", "a.json")
    assert json.loads(Path("a.json").read_text())["headers"]["perf-version"] == "axt.py"


def test_filters_come_back_from_either_layout_and_from_a_replay():
    Path("conf").write_text("event = sched:sched_switch\nfilter = prev_pid != 1\n"
                            "event = sched:sched_waking\n")
    auxtap("record", "--config", "conf", "--", "true")
    exported("auxtap.axt")
    Path("pipe.data").write_bytes(piped("auxtap.axt"))
    auxtap("record", "--replay", "perf.data", "-o", "replay.axt")
    for path in "auxtap.axt", "perf.data", "pipe.data", "replay.axt":
        assert [event["filter"] for event in info(path)["events"]] == ["prev_pid != 1", None, None]


@pytest.mark.parametrize("event, by_device, unfinished", [
    ("complete", False, False), ("complete", True, True), ("issue", False, True)])
def test_report_judges_an_export_by_each_events_own_filter(event, by_device, unfinished):
    capture = Events("block")
    capture.describe(axt.COMMAND_LINE, 0, b"auxtap\0record\0--filter\0dev == 1\0")
    capture.describe(axt.FILTERS, 0, struct.pack(
        "<II", capture.names.index(f"block:block_rq_{event}"), by_device) +
        axt.counted(b"dev == 1\0"))
    capture.hit(MS, "block_rq_issue", dev=1, sector=8, nr_sector=8, rwbs=b"R")
    capture.hit(60 * S, "block_rq_issue", dev=1, sector=16, nr_sector=8, rwbs=b"R")
    exported(capture.save(60 * S))
    assert len(report("perf.data")["findings"]) == unfinished


@pytest.mark.parametrize("config, exported_config, control_register", [
    (1 << 4, 1 << 4 | 1 << 28, 1 << 28), (1 << 28, 1 << 28, 1 << 28), (1 << 12, 1 << 12, 1 << 12)])
def test_etm_timestamps_are_where_an_older_perf_looks(config, exported_config, control_register):
    """The second event is a member of the tracer's group, whose config means something else."""
    capture = axt.Capture()
    capture.event("cs_etm//", perf_data.attr(ETM_PMU, config), [1], ETM)
    capture.event("r10", perf_data.attr(4, 0x10), [2], ETM)
    capture.describe(axt.FEATURE, PMU_MAPPINGS, struct.pack("<II", 1, ETM_PMU) + axt.text("cs_etm"))
    etm_v3 = 0x3030303030303030, 0, 4, config, 0x10, 0, 0
    capture.describe(axt.PRELUDE, ETM, perf_data.record(
        perf_data.AUXTRACE_INFO, struct.pack("<11Q", ETM, 1, ETM_PMU << 32 | 1, 0, *etm_v3)))
    save("a.axt", capture.end().segment())
    for result in exported("a.axt"), perf_data.PerfData(piped("a.axt")):
        assert [struct.unpack_from("<Q", attr, 8)[0]
                for attr, _ in result.attrs] == [exported_config, 0x10]
        [entry] = result.of_type(perf_data.AUXTRACE_INFO)
        assert struct.unpack_from("<Q", entry.whole, 64) == (control_register,)


CLOCK_READER = """
#include <time.h>
int main(void)
{
    while (clock() < CLOCKS_PER_SEC / 5)
        for (int i = 0; i < 10000; i++)
            clock_getres(CLOCK_MONOTONIC, &(struct timespec){ 0 });
}
"""


def names_in_vdso():
    return set(re.findall(r"(\S+) \(\[vdso\]\)", perf("script", "-F", "ip,sym,dso").stdout))


def test_the_vdso_is_the_traced_machines():
    """The capture is given the vDSO of another kernel, with another build id and other names."""
    run("cc", "-x", "c", "-o", "reader", "-", input=CLOCK_READER)
    auxtap("record", "-e", "cpu-clock:u", "--", "./reader")
    exported("auxtap.axt")
    assert any(name.endswith("clock_getres") for name in names_in_vdso())
    [build_id] = re.findall(r"(\w+) \[vdso\]", perf("buildid-list").stdout)

    sections, frames = axt.read(Path("auxtap.axt").read_bytes())
    other = axt.Capture(run=frames[0].run)
    other.sections, other.frames = sections, list(map(axt.encode, frames))
    sections[axt.VDSO, 0] = (sections[axt.VDSO, 0].replace(bytes.fromhex(build_id), b"\xAB" * 20)
                             .replace(b"getres", b"GETRES"))
    save("other.axt", other.segment())
    done = auxtap("export", "other.axt", "--to", "perf", "-o", "perf.data", "--force",
                  env={"HOME": "/dev/null"})
    assert "cannot add the capture's vDSO" in done.stderr
    assert names_in_vdso() == {"[unknown]"}
    exported("other.axt")
    assert any(name.endswith("clock_GETRES") for name in names_in_vdso())
