# SPDX-License-Identifier: MIT
"""record --counter, against perf stat and against made-up PMUs."""
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import axt
from counter_readings import Counters
from flights import MARK, arm, mark
from product import AUXTAP, auxtap, info, perf, report, run
from sysfs_tree import write_tree

# 100 calls each in a thread, a child and the main thread.
CALLS = sys.executable, "-Sc", """
import os, threading
def calls():
    for _ in range(100):
        os.getpgid(0)
thread = threading.Thread(target=calls)
thread.start()
thread.join()
child = os.fork()
calls()
if child:
    os.wait()
"""
IMC = {"cpumask": "0,4", "format/event": "config:0-7", "format/umask": "config:8-15",
       "events/reads": "event=0x04,umask=0x03", "events/writes": "event=0x04,umask=0x0c",
       "events/reads.scale": "6.103515625e-5", "events/reads.unit": "MiB",
       "events/some": "event=0x05,umask=?"}
needs_tsc = pytest.mark.skipif(not Path("/sys/bus/event_source/devices/msr/events/tsc").exists(),
                               reason="only x86 has the PMU msr")


@pytest.fixture
def uncore():
    pmus = {f"uncore_imc_{n}": {"type": 20 + n, **IMC} for n in range(2)}
    pmus["uncore_imc_free_running_0"] = {"type": 30, **IMC}
    return {**os.environ, "SYSFS_PATH": write_tree("sys", pmus, "0-7")}


def beside_perf_stat(events, *command):
    """perf counts the recorder and its command, so they see the same run of that command."""
    done = perf("stat", "-x;", "-e", events, "-o", "stat", "--",
                AUXTAP, "record", "--counter", events, "-o", "c.axt", "--", *command)
    assert "recording" in done.stderr
    return Counters("c.axt"), stat_lines()


def stat_lines():
    rows = (line.split(";") for line in Path("stat").read_text().splitlines() if ";" in line)
    return {row[2]: row for row in rows}


def test_exact_events_equal_perf_stat():
    events = f"{{{MARK},syscalls:sys_exit_getpgid}},alignment-faults"
    counters, stat = beside_perf_stat(events, *CALLS)
    totals = {name: counters.total(name) for name in counters.series}
    assert totals == {name: int(row[0]) for name, row in stat.items()}
    assert totals[MARK] == 300 and list(counters.series[MARK]) == [axt.NO_CPU]


def test_page_faults_are_those_of_perf_stat():
    """With its addresses fixed, a static program that is in memory always faults alike."""
    fixed = "setarch", "-R"
    events = "page-faults:u"
    command = "--", AUXTAP, "version"
    environment = {"PATH": os.environ["PATH"]}
    subprocess.run([*fixed, "perf", "stat", "-x;", "-e", events, "-o", "stat", *command],
                   env=environment, check=True)
    subprocess.run([*fixed, AUXTAP, "record", "--counter", events, "-o", "c.axt", *command],
                   env=environment, check=True)
    # perf adds to the environment, and the page cache decides how far a fault maps ahead.
    assert Counters("c.axt").total(events) == pytest.approx(int(stat_lines()[events][0]), abs=3)


@needs_tsc
def test_the_tsc_runs_as_perf_stat_says():
    perf("stat", "-a", "-x;", "-e", "msr/tsc/", "-o", "stat", "--", AUXTAP, "record",
         "--counter", "msr/tsc/", "--interval", "10ms", "--duration", "200ms", "-o", "c.axt")
    counters, row = Counters("c.axt"), stat_lines()["msr/tsc/"]
    assert len(counters.series["msr/tsc/"]) == os.sysconf("SC_NPROCESSORS_ONLN")
    rate = counters.total("msr/tsc/") / counters.total("msr/tsc/", "enabled_ns")
    assert rate == pytest.approx(int(row[0]) / int(row[3]), rel=0.02)


@needs_tsc
def test_a_sample_reads_a_counting_pmu_in_its_group():
    auxtap("record", "-e", "{cpu-clock,msr/tsc/}:S", "-o", "c.axt", "--", *CALLS)
    auxtap("export", "c.axt", "--to", "perf", "-o", "c.data")
    assert "msr/tsc/" in perf("script", "-F", "event,period", "-i", "c.data").stdout


@needs_tsc
@pytest.mark.parametrize("words, cause", [("msr/tsc/u", "the modifiers"),
                                          ("msr/tsc/ --all-user", "--all-user"),
                                          ("msr/tsc/ --all-kernel", "--all-kernel")])
def test_a_pmu_that_counts_every_level_names_what_to_leave_out(words, cause):
    done = auxtap("record", "--counter", *words.split(), "-o", "c.axt", "true", status=1)
    assert done.stderr.endswith(f"leave out {cause}\n")


@pytest.mark.parametrize("error, when, gaps", [("ECHILD", "2..9", []), ("EIO", "2", []),
                                               ("ECHILD", "2+", ["detached"]),
                                               ("EIO", "2+", ["detached"])])
def test_a_counter_that_stays_unreadable_has_a_gap(error, when, gaps):
    status = 3 if gaps else 0
    run("strace", "-o", os.devnull, "-P", "anon_inode:[perf_event]", "-e", "trace=read",
        "-e", f"inject=read:error={error}:when={when}", AUXTAP, "record", "--counter", "cs",
        "--interval", "10ms", "-o", "c.axt", "sleep", "0.1", status=status)
    assert [gap["cause"] for gap in info("c.axt", status=status)["gaps"]] == gaps


def test_no_inherit_counts_the_first_thread_alone():
    auxtap("record", "--counter", MARK, "-i", "-o", "c.axt", "--", *CALLS)
    assert Counters("c.axt").total(MARK) == 100


def test_a_delay_holds_the_counters_back():
    done = auxtap("record", "--counter", MARK, "-D", "100000", "-o", "c.axt", "--", *CALLS)
    assert "nothing was counted" in done.stderr and not Counters("c.axt").series
    auxtap("record", "--counter", "cpu-clock", "-D", "10", "--duration", "300ms", "-o", "d.axt")
    assert Counters("d.axt").total("cpu-clock") > 0


def test_counting_a_process_ends_with_it(start):
    process = start("cat", stdin=subprocess.PIPE)
    agent = start(AUXTAP, "record", "--counter", "task-clock", "--interval", "1h", "-p",
                  process.pid, "-o", "c.axt")
    agent.wait_for_start()
    process.popen.stdin.close()
    agent.finish()
    counters = Counters("c.axt")
    assert counters.entries == [("task-clock", "ns", "", 0, 3600 * 10**9)]
    assert counters.total("task-clock") > 0


def test_a_window_counts_what_happened_in_it(start):
    agent = arm(start, "--counter", MARK, "--interval", "1h", "-p", os.getpid(), "--dumps", "1",
                "-o", "w.axt")
    mark()
    mark()
    agent.signal(signal.SIGUSR2)
    agent.finish()
    assert Counters("w.axt").total(MARK) == 2


@pytest.mark.parametrize("beside", [(), ("-e", MARK)], ids=["alone", "beside a trace"])
def test_perf_reads_the_export(beside):
    auxtap("record", "--counter", "cs", *beside, "-o", "c.axt", "--", *CALLS)
    assert info("c.axt")["complete"]
    auxtap("export", "c.axt", "--to", "perf", "-o", "c.data")
    assert perf("script", "-i", "c.data").stdout.count(MARK) == (300 if beside else 0)


def test_a_family_is_counted_on_its_cpumask_in_a_group_for_each_pmu(uncore):
    plan = json.loads(auxtap("record", "--dry-run", "--json", "--counter",
                             "{uncore_imc/reads/,uncore_imc/umask=1,writes/}", "--", "true",
                             env=uncore).stdout)
    assert plan["events"] == [] and plan["descriptors"] == 8
    assert [(c["type"], c["config"], c["leader"], c["cpus"]) for c in plan["counters"]] == [
        (20, 0x304, None, [0, 4]), (21, 0x304, None, [0, 4]),
        (20, 0x104, 0, [0, 4]), (21, 0x104, 1, [0, 4])]


def test_a_count_is_reported_in_the_scale_and_unit_of_its_pmu():
    """The PMU has the type of the software events, so that the kernel counts page faults for it."""
    meter = {"type": 1, "cpumask": "0", "format/event": "config:0-7", "events/busy": "event=2",
             "events/busy.scale": "2.5e-7", "events/busy.unit": "Joules"}
    cpus = Path("/sys/devices/system/cpu/online").read_text().strip()
    auxtap("record", "--counter", "meter/busy/", "-o", "c.axt", "--", "taskset", "-c", "0", "true",
           env={**os.environ, "SYSFS_PATH": write_tree("sys", {"meter": meter}, cpus)})
    counters = Counters("c.axt")
    raw = counters.total("meter/busy/")
    assert counters.entries == [("meter/busy/", "Joules", "2.5e-7", 0, 10**8)]
    assert raw > 0 and list(counters.series["meter/busy/"]) == [0]
    row, = report("c.axt")["counters"]
    assert (row["total"], row["unit"]) == (pytest.approx(raw * 2.5e-7, rel=1e-4), "Joules")


def test_list_shows_counting_pmus(uncore):
    assert re.search(r"^uncore_imc_1 +for --counter$", auxtap("list", env=uncore).stdout, re.M)
    assert auxtap("list", "imc_0/re", env=uncore).stdout.split() == ["uncore_imc_0/reads/",
                                                                     "counter"]


@pytest.mark.parametrize("words,said", [
    ("-e uncore_imc_0/reads/", "--counter uncore_imc_0/reads/"),
    ("--counter uncore_imc/raeds/", "did you mean reads?"),
    ("--counter uncore_imc/some/", "add the term umask=N"),
    ("--counter uncore_imc", "name one of its events"),
    ("--counter kmsg", "give it to -e"),
    ("--counter cs -G /", "-G does not apply"),
    ("--interval 1s", "only to --counter"),
])
def test_a_mistake_names_its_fix(uncore, words, said):
    assert said in auxtap("record", "--dry-run", *words.split(), env=uncore, status=2).stderr
