# SPDX-License-Identifier: MIT
"""SPE, CoreSight, PT and BTS on stand-ins: what is played must arrive, and perf must read it."""
import re
from pathlib import Path

import pytest

import axt
from aux_captures import EXIT_WITH_LOSS, export, finish, queues, raw_trace, read_export, record
from perf_data import AUX
from product import auxtap, info, needs_corpus, perf, report
from profiles import run_commands
from ptt_model import MIB
from stand_in import BTS, ETM, PT, SPE, StandIn, branches, cases, info_words, loads, unpadded

# A task that runs for a moment, 50 times a second, and starts no other.
TASK = "sh -c 'mkfifo never.$$; while :; do read -t 0.02 <>never.$$; done'"
TRUNCATED = 1
SINKS = {"tmc_etr0": 0x5CA1AB1E, "tmc_etf0": 0x0DDBA115}


def scope_options(guest, scope):
    """Buffers for whole CPUs, for two tasks on each CPU, or for each of two threads."""
    if scope == "cpus":
        return "-a"
    pids = [guest.start(f"exec taskset {1 << cpu} {TASK}").pid for cpu in range(2)]
    return f"-p {min(pids)},{max(pids)}" + " --per-thread" * (scope == "threads")


def assert_queues_hold(exported, tapes, pmu=None):
    for padded, tape in zip(queues(exported), tapes, strict=True):
        trace = unpadded(pmu, padded)
        assert len(trace) - len(tape) < 8 and trace == tape.ljust(len(trace), b"\0")


def assert_arrived(capture, tapes, pmu=None):
    summary = info(capture)
    assert summary["complete"] and summary["gaps"] == []
    assert unpadded(pmu, raw_trace(capture)) == b"".join(tapes)
    assert_queues_hold(export(capture), tapes, pmu)


def decoded_loads(name="perf.data"):
    lines = perf("script", "-i", name, "--itrace=M", "-F", "ip,addr,weight").stdout.splitlines()
    return sorted((int(ip, 16), int(address, 16), int(weight))
                  for address, weight, ip in map(str.split, lines))


def decoded_branches():
    lines = perf("script", "-i", "perf.data", "--itrace=b", "-F", "ip,addr").stdout.splitlines()
    return sorted((int(source, 16), int(target, 16)) for source, _, target in map(str.split, lines))


def assert_the_reports_commands_decode(capture, played):
    """Each of what was played begins with an IP."""
    trace, = report(capture)["traces"]
    *decoding, dump = trace["commands"]
    Path("perf.data").unlink()
    assert {f"{ip:x}" for ip, *_ in played} <= set(run_commands(decoding).split())
    assert "PERF_RECORD_AUXTRACE size" in run_commands([dump])


def assert_perf_reads_the_export(guest, pmu):
    if pmu == SPE:
        assert decoded_loads() == loads(0) + loads(1)
    elif pmu == BTS:
        assert decoded_branches() == branches(0) + branches(1)
    elif pmu == PT:
        recorded = b"".join(queues(read_export("perf.data")))
        dump = perf("report", "-D", "-i", "perf.data").stdout
        assert dump.count(" PSB\n") == recorded.count(b"\x02\x82" * 8) > 50
    else:
        # Debian 12's own perf has no CoreSight decoder, but the guest's has.
        (guest.share / "etm.data").write_bytes(Path("perf.data").read_bytes())
        assert "I_TRACE_INFO" in guest.run(
            "perf report -f -D -i /share/etm.data | grep -m1 I_TRACE_INFO")


@cases("pmu,scope", (BTS, "threads"),
       *((pmu, scope) for pmu in (SPE, ETM, PT) for scope in ("cpus", "tasks", "threads")))
def test_every_byte_arrives_and_perf_reads_it(guest, pmu, scope):
    stand_in = StandIn(guest, pmu).load()
    job, capture = record(guest, f"-e {pmu}// {scope_options(guest, scope)}")
    stand_in.play(job)
    finish(job)

    assert_arrived(capture, stand_in.tapes, pmu)
    assert_perf_reads_the_export(guest, pmu)
    if pmu in (SPE, BTS) and scope == "threads":
        assert_the_reports_commands_decode(capture, (loads if pmu == SPE else branches)(1))


@cases("pmu", (SPE,), (ETM,), (PT,))
def test_workers_keep_each_cpus_trace_in_order(guest, pmu):
    """A small ring has small frames, so that one commit is a backlog of several."""
    stand_in = StandIn(guest, pmu).load()
    job, capture = record(guest, f"-e {pmu}// -a --ring 1M --workers 3", area=2 * MIB)
    stand_in.play(job)
    finish(job)

    assert_arrived(capture, stand_in.tapes, pmu)
    assert any(frame.type == axt.AUX and not frame.flags & axt.ENDS_COMMIT
               for frame in axt.read(capture.read_bytes())[1])


@cases("pmu", (SPE,))
def test_workers_stay_on_the_tracers_numa_node(guest, pmu):
    """The guest has one node, so auxtap is shown a sysfs in which each CPU has its own."""
    StandIn(guest, pmu).load()
    guest.run("(mkdir -p /numa/devices/system && cd /numa && ln -s /sys/bus && cd devices/system &&"
              " ln -s /sys/devices/system/cpu && mkdir -p node/node0 node/node1 && cd node &&"
              " echo 0-1 >online && echo 0 >node0/cpulist && echo 1 >node1/cpulist)")
    job = guest.start(f"exec env SYSFS_PATH=/numa auxtap record -e {pmu}// -C 1 --workers 2"
                      " -o /dev/null")
    job.wait_for_start()
    threads = guest.run(f"cat /proc/{job.pid}/task/*/status")
    assert sorted(re.findall(r"Cpus_allowed_list:\s*(\S+)", threads)) == ["0-1", "0-1", "1", "1"]
    finish(job)


@cases("pmu,scope", (BTS, "threads"),
       *((pmu, scope) for pmu in (SPE, ETM, PT) for scope in ("cpus", "threads")))
def test_a_truncation_is_one_gap_at_the_break_and_tracing_resumes(guest, pmu, scope):
    before, after = 6 << 10, 72 << 10
    stand_in = StandIn(guest, pmu).load()
    job, capture = record(guest, f"-e {pmu}// {scope_options(guest, scope)}")
    stand_in.play(job, before, before)
    stand_in.set({"overrun": 1})
    stand_in.play(job, after, before)
    stand_in.set({"overrun": 0})
    stand_in.play(job)
    finish(job, EXIT_WITH_LOSS)

    [lost] = stand_in.get("lost")
    # A CoreSight sink wraps and keeps the newest bytes. The others stop and keep the oldest.
    break_at = before if pmu == ETM else after - lost
    cut, whole = stand_in.tapes
    tapes = [cut[:break_at] + cut[break_at + lost:], whole]
    [gap] = info(capture, status=EXIT_WITH_LOSS)["gaps"]
    assert (gap["cause"], gap["bytes"], gap["aux_offset"]) == ("AUX truncation", None, break_at)
    assert unpadded(pmu, raw_trace(capture, EXIT_WITH_LOSS)) == b"".join(tapes)
    exported = export(capture, EXIT_WITH_LOSS)
    assert_queues_hold(exported, tapes, pmu)
    assert sum(entry.whole[24] & TRUNCATED for entry in exported.of_type(AUX)) == 1


@cases("pmu", (ETM,), (PT,))
def test_an_address_filter_reaches_the_driver_of_a_command(guest, pmu):
    stand_in = StandIn(guest, pmu).load()
    job, capture = record(guest, f"-e {pmu}//u --filter 'filter 0x1000/0x240 @ /bin/busybox' "
                                 f"--per-thread -- {TASK}")
    stand_in.play(job, len(stand_in.tapes[0]))
    finish(job)

    assert stand_in.get("filter_offset", "filter_bytes") == [0x1000, 0x240]
    assert_arrived(capture, stand_in.tapes[:1])


@cases("pmu", (ETM,), (PT,))
def test_a_kernel_function_is_filtered_by_name(guest, pmu):
    stand_in = StandIn(guest, pmu).load()
    job, capture = record(guest, f"-e {pmu}//k --filter 'filter vfs_read' -a")
    stand_in.play(job)
    finish(job)

    start, end = (int(line.split()[0], 16) for line in
                  guest.run("grep -m1 -A1 ' vfs_read$' /proc/kallsyms").splitlines())
    assert stand_in.get("filter_offset", "filter_bytes") == [start, end - start]
    assert_arrived(capture, stand_in.tapes)


@pytest.mark.parametrize("guest,pmu,clauses,advice", [
    ("pc", PT, "start vfs_read", "only filter and tracestop"),
    ("pc", PT, "stop vfs_read", "only filter and tracestop"),
    ("server", ETM, "tracestop vfs_read", "either filter ranges, or start and stop points"),
    ("server", ETM, "filter vfs_read, stop vfs_write", "either filter ranges"),
], indirect=["guest"])
def test_a_kind_of_filter_that_the_driver_lacks_is_explained(guest, pmu, clauses, advice):
    StandIn(guest, pmu)
    job, _ = record(guest, f"-e {pmu}//k --filter '{clauses}' -a --dry-run")
    assert job.wait() == 1 and advice in job.stderr, job.stderr


@needs_corpus
def test_a_named_sink_is_used_and_the_export_has_the_announced_trace_ids(guest):
    stand_in = StandIn(guest, ETM).load()
    job, capture = record(guest, "-e cs_etm/@tmc_etf0/ -a")
    stand_in.play(job)
    finish(job)

    assert stand_in.get("sink") == [SINKS["tmc_etf0"]]
    assert_arrived(capture, stand_in.tapes)
    words = info_words(read_export("perf.data"))
    assert (words["cpu0 trace id"], words["cpu1 trace id"]) == (0x11, 0x13)


@needs_corpus
def test_a_shared_sink_delivers_while_the_capture_runs(guest):
    """It delivers only when no CPU is tracing, so stopping them one at a time gets nothing."""
    stand_in = StandIn(guest, ETM).load()
    job, capture = record(guest, "-e cs_etm/@tmc_etr0/ -a")
    stand_in.play(job, len(stand_in.tapes[0]))
    finish(job)

    assert stand_in.get("sink") == [SINKS["tmc_etr0"]]
    assert_arrived(capture, stand_in.tapes[:1])


def test_an_unknown_sink_is_refused_with_those_that_exist(guest):
    StandIn(guest, ETM)
    job, capture = record(guest, "-e cs_etm/@tmc_etr7/ -a")
    assert job.wait() == 2 and not capture.exists()
    assert all(name in job.stderr for name in ("tmc_etr7", *SINKS))


def test_pcie_and_spe_are_captured_together(guest, tracer):
    stand_in = StandIn(guest, SPE).load()
    tracer.set(limit=5 * MIB)
    job, capture = record(guest, f"-e {tracer.event} -e arm_spe// -a", area=None)
    stand_in.play(job)
    job.until(lambda: tracer.produced() == 5 * MIB, "the PCIe trace")
    finish(job)

    summary = info(capture)
    assert (sorted(summary["trace_kinds"]), summary["gaps"]) == (["arm_spe", "hisi_ptt"], [])
    message = auxtap("export", capture, "--to", "perf", "-o", "perf.data").stderr
    assert "perf.data.arm_spe" in message and "perf.data.hisi_ptt" in message
    assert_queues_hold(read_export("perf.data.arm_spe"), stand_in.tapes)
    assert decoded_loads("perf.data.arm_spe") == loads(0) + loads(1)
    entries = 5 * MIB // tracer.entry_bytes
    assert_queues_hold(read_export("perf.data.hisi_ptt"), [tracer.entries(0, entries)])
    assert perf("report", "-D", "-i", "perf.data.hisi_ptt").stdout.count("Header DW3") == entries
