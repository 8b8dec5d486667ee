# SPDX-License-Identifier: MIT
"""The real hisi_ptt driver, when the kernel stops and starts a tracer behind auxtap's back.

Before Linux 6.12 it does that whenever a pinned event starts on the tracer's CPU, and any kernel
does when that CPU goes offline.
"""
import pytest

from aux_captures import EXIT_WITH_LOSS, export, queues, raw_trace
from product import auxtap, info
from ptt_captures import (DRIVER_BLOCK, MISSED_ENTRIES, SMALLEST_AREA, assert_perf_reads, interrupt,
                          produce, record, stream, wait_for_rest)
from ptt_model import MIB

CPU1 = "/sys/devices/system/cpu/cpu1/online"
on_the_older_core = pytest.mark.parametrize("guest", ["middle_server"], indirect=True)


def start_a_pinned_event(guest):
    guest.run("auxtap record -e dummy:D -a -o /dev/null -- true")


def hold_and_skip(tracer):
    """The model stands still, and its numbers jump, so that a break shows in the trace."""
    tracer.set(rate=0)
    resumes_at = tracer.get("seq") + MISSED_ENTRIES
    tracer.set(seq=resumes_at)
    return resumes_at


def breaks(capture):
    return [(gap["cause"], gap["aux_offset"])
            for gap in info(capture, status=EXIT_WITH_LOSS)["gaps"]]


@pytest.mark.parametrize("guest", ["middle_server", "server"], indirect=True)
def test_two_tracers_stream_while_one_is_stalled_and_reopened(guest, uplink, tracer, second_tracer,
                                                              tmp_path):
    """The agent is frozen until the second tracer stops. The first is then within a block."""
    total, early = 64 * MIB, 5 * MIB
    tracer.set(rate=64 * MIB, limit=early)
    second_tracer.set(rate=0)
    job = record(guest, uplink, [tracer, second_tracer])
    job.wait_for_start()
    produce(job, tracer, early)
    job.signal("STOP")
    second_tracer.set(rate=64 * MIB)
    job.until(lambda: not second_tracer.enabled(), "the overflow")
    resumes_at = hold_and_skip(second_tracer)
    job.signal("CONT")
    job.until(lambda: second_tracer.starts() == 2, "the reopening")

    # Neither is ever more than two blocks ahead of the collector, however busy the host is.
    step = 2 * DRIVER_BLOCK
    for limit in range(step, total + 1, step):
        second_limit = min(limit, total - SMALLEST_AREA)
        tracer.set(limit=limit)
        second_tracer.set(limit=second_limit, rate=64 * MIB)
        job.until(lambda: uplink.arrived() >= limit + SMALLEST_AREA + second_limit,
                  f"{limit} bytes")
    interrupt(job, EXIT_WITH_LOSS)

    assert tracer.starts() == 1
    [gap] = info(uplink.capture, status=EXIT_WITH_LOSS)["gaps"]
    assert (gap["source_name"], gap["cause"], gap["aux_offset"]) == (
        second_tracer.pmu, "hardware stop", SMALLEST_AREA)
    trace = raw_trace(uplink.capture, EXIT_WITH_LOSS)
    assert len(trace) == 2 * total
    tracer.check(trace[:total])
    second_tracer.check(trace[total:total + SMALLEST_AREA])
    second_tracer.check(trace[total + SMALLEST_AREA:], resumes_at)

    exported = tmp_path / "perf.data"
    auxtap("export", uplink.capture, "--to", "perf", "-o", exported, status=EXIT_WITH_LOSS)
    assert_perf_reads(exported, trace, tracer.entry_bytes)
    exported.unlink()


@pytest.mark.parametrize("guest", ["old_server"], indirect=True)
def test_two_tracers_that_each_fill_once_have_a_gap_at_each_break(guest, uplink, tracer,
                                                                  second_tracer):
    """Each is reopened every 16 MiB, the second always while the first is within a block."""
    fills, tracers = 4, [tracer, second_tracer]
    tracer.set(rate=64 * MIB, limit=MIB)
    second_tracer.set(rate=0)
    job = record(guest, uplink, tracers)
    produce(job, tracer, MIB)
    for each in reversed(tracers):
        each.set(rate=64 * MIB, limit=0)
        job.until(lambda: each.starts() > fills, f"{fills} fills")
        each.set(rate=0)
    interrupt(job, EXIT_WITH_LOSS)

    gaps = info(uplink.capture, status=EXIT_WITH_LOSS)["gaps"]
    for each, trace in zip(tracers, queues(export(uplink.capture, EXIT_WITH_LOSS)), strict=True):
        offsets = [gap["aux_offset"] for gap in gaps if gap["source_name"] == each.pmu]
        assert len(offsets) >= fills
        assert offsets == list(range(SMALLEST_AREA, len(trace) + 1, SMALLEST_AREA))
        for start in range(0, len(trace), SMALLEST_AREA):
            each.check(trace[start:start + SMALLEST_AREA], each.number_at(trace, start))


@on_the_older_core
def test_a_second_recorder_leaves_the_first_ones_tracer_alone(guest, uplink, tracer, second_tracer):
    for each in tracer, second_tracer:
        each.set(limit=MIB)
    job = record(guest, uplink, [tracer])
    produce(job, tracer, MIB)
    guest.run(f"auxtap record -e {second_tracer.event} -o /dev/null -- true")
    assert (tracer.starts(), second_tracer.starts()) == (1, 1)
    interrupt(job)


@on_the_older_core
def test_two_tracers_that_would_share_a_cpu_are_refused(guest, tracer, second_tracer):
    job = guest.start(f"echo 0 >{CPU1}; auxtap record -e {tracer.event} -e {second_tracer.event} "
                      f"-o /dev/null -- true; status=$?; echo 1 >{CPU1}; exit $status")
    assert job.wait() == 1 and "a CPU of its own" in job.stderr, job.stderr
    assert tracer.starts() == 0


@on_the_older_core
def test_a_tracer_whose_cpu_goes_waits_for_one_of_its_own(guest, uplink, tracer, second_tracer):
    for each in tracer, second_tracer:
        each.set(limit=MIB)
    job = record(guest, uplink, [tracer, second_tracer])
    for each in tracer, second_tracer:
        produce(job, each, MIB)
        each.set(rate=0)
    try:
        guest.run(f"echo 0 >{CPU1}")
        job.until(lambda: not second_tracer.enabled() and tracer.enabled(), "one tracer's end")
    finally:
        guest.run(f"echo 1 >{CPU1}")
    job.until(second_tracer.enabled, "its return")
    interrupt(job, EXIT_WITH_LOSS)
    assert set(breaks(uplink.capture)) == {("restart", MIB)}


def take_cpu_0_away(guest):
    guest.run("cd /sys/devices/system/cpu/cpu0; echo 0 >online; echo 1 >online")


@pytest.mark.parametrize("guest,disturb", [("middle_server", start_a_pinned_event),
                                           ("server", take_cpu_0_away)], indirect=["guest"])
def test_a_restart_is_a_gap_and_the_trace_goes_on_past_the_areas_end(guest, uplink, tracer,
                                                                     disturb):
    before, after = 5 * MIB, SMALLEST_AREA + MIB
    tracer.set(limit=before)
    job = record(guest, uplink, [tracer])
    produce(job, tracer, before)
    resumes_at = hold_and_skip(tracer)
    disturb(guest)
    job.until(lambda: uplink.arrived() == before and tracer.enabled(), "the reopening")
    assert tracer.starts() == 3
    stream(job, tracer, uplink, after)
    interrupt(job, EXIT_WITH_LOSS)

    assert breaks(uplink.capture) == [("restart", before)]
    trace = raw_trace(uplink.capture, EXIT_WITH_LOSS)
    assert len(trace) == before + after
    tracer.check(trace[:before])
    tracer.check(trace[before:], resumes_at)


def freeze_in_the_last_block(guest, uplink, tracer, into_block):
    """Return once the agent has read all but the area's last block, and is stopped."""
    last_block = SMALLEST_AREA - DRIVER_BLOCK
    tracer.set(rate=64 * MIB, limit=last_block + into_block)
    job = record(guest, uplink, [tracer])
    produce(job, tracer, last_block + into_block)
    job.until(lambda: uplink.arrived() == last_block, "three blocks")
    wait_for_rest(job)
    job.signal("STOP")
    return job


@on_the_older_core
@pytest.mark.parametrize("into_block", [3 * MIB, 0])
def test_a_restart_in_the_last_block_cannot_write_past_the_area(guest, uplink, tracer, into_block):
    before = SMALLEST_AREA - DRIVER_BLOCK + into_block
    job = freeze_in_the_last_block(guest, uplink, tracer, into_block)
    resumes_at = hold_and_skip(tracer)
    start_a_pinned_event(guest)
    tracer.set(limit=DRIVER_BLOCK, rate=64 * MIB)
    job.until(lambda: not tracer.enabled(), "the tracer's end")
    job.signal("CONT")
    produce(job, tracer, resumes_at * tracer.entry_bytes + DRIVER_BLOCK)
    interrupt(job, EXIT_WITH_LOSS)

    assert breaks(uplink.capture) == [("restart", before)]
    trace = raw_trace(uplink.capture, EXIT_WITH_LOSS)
    tracer.check(trace[:before])
    tracer.check(trace[before:], resumes_at)


def test_what_the_driver_overwrites_unread_is_counted_as_lost(guest, uplink, tracer):
    read, overwritten = SMALLEST_AREA - DRIVER_BLOCK, MIB
    total = read + SMALLEST_AREA + overwritten
    job = freeze_in_the_last_block(guest, uplink, tracer, 0)
    tracer.set(limit=total)
    produce(job, tracer, total)
    tracer.set(rate=0)
    job.signal("CONT")
    job.until(lambda: tracer.starts() == 2, "the reopening")
    interrupt(job, EXIT_WITH_LOSS)

    gaps = info(uplink.capture, status=EXIT_WITH_LOSS)["gaps"]
    assert [(gap["cause"], gap["aux_offset"], gap["bytes"]) for gap in gaps] == [
        ("hardware stop", read, overwritten), ("hardware stop", total, None)]
    trace = raw_trace(uplink.capture, EXIT_WITH_LOSS)
    assert len(trace) == total - overwritten
    tracer.check(trace[:read])
    tracer.check(trace[read:], (read + overwritten) // tracer.entry_bytes)


@on_the_older_core
def test_each_of_several_restarts_is_a_gap_at_its_own_break(guest, uplink, tracer):
    tracer.set(limit=MIB)
    job = record(guest, uplink, [tracer])
    job.wait_for_start()
    job.signal("STOP")
    for count in 1, 2:
        produce(job, tracer, count * MIB)
        start_a_pinned_event(guest)
    produce(job, tracer, 3 * MIB)
    tracer.set(rate=0)
    job.signal("CONT")
    job.until(lambda: tracer.starts() == 4, "the reopening")
    interrupt(job, EXIT_WITH_LOSS)

    assert breaks(uplink.capture) == [("restart", count * MIB) for count in (1, 2, 3)]
    tracer.check(raw_trace(uplink.capture, EXIT_WITH_LOSS))
