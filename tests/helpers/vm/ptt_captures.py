# SPDX-License-Identifier: MIT
"""Records from the hisi_ptt driver to a collector, and checks that perf reads the export."""
import os
import re
import subprocess

from perf_data import AUXTRACE, PerfData
from product import perf
from ptt_model import MIB

DRIVER_BLOCK = 4 * MIB
SMALLEST_AREA = 16 * MIB
MISSED_ENTRIES = 1_000_000


def record(guest, uplink, tracers, options=""):
    """Start record, and wait until it has enabled the tracers."""
    events = " ".join(f"-e {tracer.event}" for tracer in tracers)
    job = guest.start(f"exec auxtap record {events} {options} {uplink.options}")
    job.until(lambda: all(tracer.starts() for tracer in tracers), "the start of tracing")
    return job


def produce(job, tracer, total):
    job.until(lambda: tracer.produced() >= total, f"{total} bytes of trace")


def stream(job, tracer, uplink, total, lead=2 * DRIVER_BLOCK):
    """Let a tracer that has just started make total bytes, at most lead ahead of the collector."""
    stored, made = uplink.arrived(), tracer.produced()
    tracer.set(limit=min(lead, total), rate=64 * MIB)
    for reached in range(lead // 2, total - lead // 2, lead // 2):
        job.until(lambda: uplink.arrived() >= stored + reached, f"{reached} more bytes")
        tracer.set(limit=min(reached + lead, total))
    produce(job, tracer, made + total)


def wait_for_rest(job):
    """Until the agent has read all that the driver gave it. It also sleeps for its workers."""
    job.until(lambda: "poll" in job.guest.run(f"cat /proc/{job.pid}/wchan"), "the agent's rest")


def interrupt(job, status=0):
    job.signal("INT")
    assert job.wait() == status, job.stderr


def count_dumped_entries(perf_data, most):
    """The whole dump is gigabytes of text, so grep reads it."""
    with subprocess.Popen(["perf", "report", "-D", "-i", perf_data],
                          stdout=subprocess.PIPE) as dump:
        count = int(subprocess.check_output(["grep", "-c", "-m", str(most), "Header DW3"],
                                            stdin=dump.stdout))
    assert dump.returncode == 0 or count == most
    return count


def assert_perf_reads(exported, trace, entry_bytes):
    """perf walks every record. To dump them all takes it minutes, hence `make test-dump`."""
    recording = PerfData(exported.read_bytes())
    recording.check_container()
    assert recording.aux_by_queue() == trace
    counts = perf("report", "--stats", "-i", exported).stdout
    walked = re.search(r" AUXTRACE events:\s*(\d+)", counts)
    assert int(walked[1]) == len(recording.of_type(AUXTRACE))

    entries = len(trace) // entry_bytes
    most = entries + 1 if os.environ.get("DUMP_WHOLE") else (DRIVER_BLOCK + MIB) // entry_bytes
    assert count_dumped_entries(exported, most) == min(most, entries)
