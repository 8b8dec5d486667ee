# SPDX-License-Identifier: MIT
"""The arm64 binary on the unmodified hisi_ptt driver, streaming over TLS to the host."""
import re

import pytest

from aux_captures import EXIT_WITH_LOSS, raw_trace
from product import auxtap, info
from ptt_captures import (DRIVER_BLOCK, MISSED_ENTRIES, SMALLEST_AREA, assert_perf_reads, interrupt,
                          produce, record, stream)
from ptt_model import MIB


def assert_lossless(capture, aux_bytes):
    summary = info(capture)
    assert summary["complete"]
    assert (summary["gaps"], summary["lost_bytes"], summary["aux_bytes"]) == ([], 0, aux_bytes)


def busy_threads(guest, job):
    """How many of its threads have run for a clock tick or more."""
    stats = guest.run(f"cat /proc/{job.pid}/task/*/stat").splitlines()
    return sum(line.split()[13:15] != ["0", "0"] for line in stats)


def overflow(job, tracer):
    """Freeze the agent until the tracer stops, then let it restart the tracer."""
    starts = tracer.starts()
    job.signal("STOP")
    tracer.set(rate=16 * MIB)
    job.until(lambda: not tracer.enabled(), "the overflow")
    # A real link carries on while the tracer stands still; the model's numbering would not.
    resumes_at = tracer.get("seq") + MISSED_ENTRIES
    tracer.set(seq=resumes_at, limit=DRIVER_BLOCK + MIB)
    job.signal("CONT")
    produce(job, tracer, resumes_at * tracer.entry_bytes + DRIVER_BLOCK + MIB)
    assert tracer.starts() == starts + 1
    return resumes_at


@pytest.mark.parametrize("words, workers", [(8, 0), (4, 0), (8, 4)],
                         ids=["8dw", "4dw", "8dw-four-workers"])
def test_every_entry_arrives_in_order_and_perf_dumps_it(guest, uplink, tracer, words, workers,
                                                        tmp_path):
    total = 257 * MIB
    tracer.words = words
    tracer.set(rate=0)
    job = record(guest, uplink, [tracer], f"--aux-size 64M --workers {workers}")
    stream(job, tracer, uplink, total, lead=32 * MIB)
    assert busy_threads(guest, job) == 2 + workers
    interrupt(job)

    assert (tracer.starts(), tracer.produced()) == (1, total)
    assert_lossless(uplink.capture, total)
    trace = raw_trace(uplink.capture)
    assert len(trace) == total
    tracer.check(trace)

    exported = tmp_path / "perf.data"
    auxtap("export", uplink.capture, "--to", "perf", "-o", exported)
    assert_perf_reads(exported, trace, tracer.entry_bytes)
    exported.unlink()


@pytest.mark.parametrize("workers", [0, 4], ids=["no-workers", "four-workers"])
def test_an_overflow_is_one_gap_at_the_break_and_tracing_resumes(guest, uplink, tracer, workers):
    tracer.set(rate=0)
    job = record(guest, uplink, [tracer], f"--aux-size 16M --workers {workers}")
    resumes_at = overflow(job, tracer)
    interrupt(job, EXIT_WITH_LOSS)

    summary = info(uplink.capture, status=EXIT_WITH_LOSS)
    assert summary["complete"]
    [gap] = summary["gaps"]
    assert (gap["cause"], gap["bytes"], gap["aux_offset"]) == ("hardware stop", None, SMALLEST_AREA)
    trace = raw_trace(uplink.capture, EXIT_WITH_LOSS)
    assert len(trace) == SMALLEST_AREA + DRIVER_BLOCK + MIB
    tracer.check(trace[:SMALLEST_AREA])
    tracer.check(trace[SMALLEST_AREA:], resumes_at)


def anonymous_memory(guest, pid):
    """The address ranges of no file, and how much private memory is resident."""
    maps = [line.split() for line in guest.run(f"cat /proc/{pid}/maps").splitlines()]
    status = guest.run(f"cat /proc/{pid}/status")
    return ([fields[0] for fields in maps if fields[4] == "0"],
            re.findall(r"^(VmData|RssAnon):\s*(\d+)", status, re.MULTILINE))


def test_restarting_the_tracer_takes_no_memory_and_few_rights(guest, uplink, tracer):
    tracer.set(rate=0)
    job = record(guest, uplink, [tracer], "--aux-size 16M --user 65534:65534 --workers 2")
    job.wait_for_start()
    threads = guest.run(f"cat /proc/{job.pid}/task/*/status")
    assert re.findall(r"^(?:Uid|Seccomp):\s*(\d+)", threads, re.MULTILINE) == ["65534", "2"] * 4
    capture, *others = (int(bits, 16) for bits in re.findall(r"CapPrm:\s*(\w+)", threads))
    assert (bin(capture).count("1"), others) == (2, [0, 0, 0])
    before = anonymous_memory(guest, job.pid)
    assert before[0] and len(before[1]) == 2
    for _ in range(2):
        job.signal("STOP")
        tracer.set(limit=0)
        overflow(job, tracer)
    assert anonymous_memory(guest, job.pid) == before
    interrupt(job, EXIT_WITH_LOSS)
    assert len(info(uplink.capture, status=EXIT_WITH_LOSS)["gaps"]) == 2


def test_ctrl_c_flushes_what_the_driver_still_holds(guest, uplink, tracer):
    total = 1000 * tracer.entry_bytes
    tracer.set(limit=total)
    job = record(guest, uplink, [tracer])
    produce(job, tracer, total)
    interrupt(job)

    assert not tracer.enabled()
    assert_lossless(uplink.capture, total)
    assert raw_trace(uplink.capture) == tracer.entries(0, 1000)


@pytest.mark.parametrize("workers", [0, 4], ids=["no-workers", "four-workers"])
def test_two_instances_are_traced_at_once(guest, uplink, tracer, second_tracer, workers):
    second_tracer.words = 4
    totals = {tracer: 21 * MIB, second_tracer: 18 * MIB}
    for each, total in totals.items():
        each.set(limit=total)
    job = record(guest, uplink, list(totals), f"--aux-size 32M --workers {workers}")
    for each, total in totals.items():
        produce(job, each, total)
    interrupt(job)

    assert_lossless(uplink.capture, sum(totals.values()))
    trace = raw_trace(uplink.capture)
    assert len(trace) == sum(totals.values())
    tracer.check(trace[:totals[tracer]])
    second_tracer.check(trace[totals[tracer]:])


def refusal(guest, tracer, options):
    job = guest.start(f"auxtap record {options} --duration 1s -o refused.axt")
    assert job.wait() in (1, 2), job.stderr
    assert tracer.starts() == 0
    guest.run("test ! -e refused.axt")
    return job.stderr


def test_two_events_on_one_instance_are_refused(guest, tracer):
    message = refusal(guest, tracer, f"-e {tracer.event} -e {tracer.event}")
    assert tracer.pmu in message and re.search(r"\bone\b", message)


def test_too_small_an_aux_area_is_refused_with_the_minimum(guest, tracer):
    message = refusal(guest, tracer, f"-e {tracer.event} --aux-size 8M")
    assert "--aux-size" in message and re.search(r"16 ?M", message)


@pytest.mark.parametrize("guest", ["old_server"], indirect=True)
def test_a_driver_that_fills_the_area_once_is_named_and_restarted(guest, uplink, tracer):
    job = record(guest, uplink, [tracer], "--aux-size 16M")
    job.until(lambda: tracer.starts() >= 3, "two restarts")
    tracer.set(rate=0)
    interrupt(job, EXIT_WITH_LOSS)
    assert "6.8" in job.stderr and "once" in job.stderr

    summary = info(uplink.capture, status=EXIT_WITH_LOSS)
    assert summary["complete"] and len(summary["gaps"]) >= 2
    assert [(gap["cause"], gap["aux_offset"]) for gap in summary["gaps"]] == [
        ("hardware stop", (1 + fill) * SMALLEST_AREA) for fill in range(len(summary["gaps"]))]
    trace = raw_trace(uplink.capture, EXIT_WITH_LOSS)
    next_number = 0
    for offset in range(0, len(trace), SMALLEST_AREA):
        first = tracer.number_at(trace, offset)
        assert first >= next_number
        tracer.check(trace[offset:offset + SMALLEST_AREA], first)
        next_number = first + SMALLEST_AREA // tracer.entry_bytes
