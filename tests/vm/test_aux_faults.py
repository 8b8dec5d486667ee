# SPDX-License-Identifier: MIT
"""What AUX drivers tell only by a flag: trace that is left out, and a start that fails."""
import struct

from aux_captures import EXIT_WITH_LOSS, export, finish, raw_trace, record
from perf_data import AUX
from product import info, needs_corpus
from stand_in import ETM, PT, SPE, StandIn, cases

PARTIAL, COLLISION = 4, 8


def gaps(capture):
    return info(capture, status=EXIT_WITH_LOSS)["gaps"]


@cases("pmu,flag,advice", (SPE, str(COLLISION), "raise -c"), (PT, str(PARTIAL), "virtual machine"))
def test_an_omission_is_a_gap_with_advice_and_tracing_goes_on(guest, pmu, flag, advice):
    before, total = 4 << 10, 20 << 10
    stand_in = StandIn(guest, pmu).load()
    job, capture = record(guest, f"-e {pmu}// -C 0")
    stand_in.play(job, before)
    stand_in.set({"next_flags": flag})
    job.until(lambda: stand_in.get("next_flags") == [0], "the flagged commit")
    stand_in.play(job, total)
    finish(job, EXIT_WITH_LOSS)

    assert [(gap["cause"], gap["bytes"], gap["aux_offset"]) for gap in gaps(capture)] == [
        ("AUX omission", None, before)]
    assert advice in job.stderr and "--aux-size" not in job.stderr
    assert raw_trace(capture, EXIT_WITH_LOSS) == stand_in.tapes[0][:total]


@needs_corpus
def test_each_wrap_of_a_trbe_is_a_gap(guest):
    stand_in = StandIn(guest, ETM).load()
    job, capture = record(guest, "-e cs_etm/@trbe1/ -C 1")
    stand_in.play(job, 0, len(stand_in.tapes[1]))
    finish(job, EXIT_WITH_LOSS)

    commits = [struct.unpack_from("<QQQ", entry.whole, 8)
               for entry in export(capture, EXIT_WITH_LOSS).of_type(AUX)]
    wraps = [offset + size for offset, size, flags in commits if flags & COLLISION]
    assert len(wraps) > 4
    assert [(gap["cause"], gap["aux_offset"]) for gap in gaps(capture)] == [
        ("AUX omission", offset) for offset in wraps]
    assert "TRBE" in job.stderr and "stops briefly" not in job.stderr
    assert raw_trace(capture, EXIT_WITH_LOSS) == stand_in.tapes[1]


def test_sinks_are_flushed_unless_every_cpu_has_a_trbe(guest):
    """A copy of the stand-in's folder gives the TRBE to the first CPU, and to that alone."""
    StandIn(guest, ETM)
    guest.run("""set -e; rm -rf /tmp/trbe; pmus=bus/event_source/devices
        mkdir -p /tmp/trbe/$pmus/cs_etm; ln -s /sys/devices /tmp/trbe; cd /tmp/trbe/$pmus/cs_etm
        for name in type format cpu0 cpu1; do ln -s /sys/$pmus/cs_etm/$name .; done
        mkdir sinks; echo 1 >sinks/trbe0""")
    command = "SYSFS_PATH=/tmp/trbe auxtap record -e cs_etm// -o /dev/null {} -- true 2>&1"
    assert "stops briefly" in guest.run(command.format("-a"))
    assert "stops briefly" not in guest.run(command.format("-C 0"))


def test_a_tracer_that_cannot_start_is_refused_and_not_retried_for_ever(guest):
    stand_in = StandIn(guest, ETM)
    stand_in.set({"sink_busy": 1})
    job, _ = record(guest, "-e cs_etm// -a --duration 20s")
    assert job.wait() == 1, job.stderr
    assert "cannot start" in job.stderr and "enable_sink" in job.stderr
    assert "--aux-size" not in job.stderr


@needs_corpus
def test_a_sink_that_is_taken_later_ends_the_capture_and_keeps_its_trace(guest):
    stand_in = StandIn(guest, ETM).load()
    job, capture = record(guest, "-e cs_etm// -C 0 --duration 60s")
    stand_in.play(job, len(stand_in.tapes[0]))
    stand_in.set({"sink_busy": 1})
    assert job.wait() == 1 and "cannot start" in job.stderr, job.stderr

    assert {(gap["cause"], gap["aux_offset"]) for gap in gaps(capture)} == {
        ("failed start", len(stand_in.tapes[0])), ("missing tail", None)}
    assert raw_trace(capture, EXIT_WITH_LOSS) == stand_in.tapes[0]
