# SPDX-License-Identifier: MIT
"""Records from a stand-in PMU to a file on the share, and reads the trace back."""
import collections
import struct
from pathlib import Path

from perf_data import AUXTRACE, PerfData
from product import auxtap
from stand_in import info_words

AREA = 32 << 10  # Each tape laps it at least three times.
EXIT_WITH_LOSS = 3
KIND_BTS, NULL_BRANCH = 2, bytes(24)


def record(guest, options, area=AREA):
    capture = guest.share / "aux.axt"
    capture.unlink(missing_ok=True)
    size = f"--aux-size {area}" if area else ""
    return guest.start(f"exec auxtap record -o /share/aux.axt {size} {options}"), capture


def finish(job, status=0):
    job.signal("INT")
    assert job.wait() == status, job.stderr
    job.guest.end_jobs()


def raw_trace(capture, status=0):
    return auxtap("export", capture, "--to", "raw", "-o", "-", status=status, text=False).stdout


def export(capture, status=0):
    auxtap("export", capture, "--to", "perf", "-o", "perf.data", status=status)
    return read_export("perf.data")


def read_export(name):
    exported = PerfData(Path(name).read_bytes())
    exported.check_container()
    return exported


def queues(exported):
    """The bytes of each queue. A chunk's padding lies under the start of the next."""
    traces = collections.defaultdict(bytearray)
    is_bts = info_words(exported)["kind"] == KIND_BTS
    for entry in exported.of_type(AUXTRACE):
        offset, _, queue = struct.unpack_from("<QQI", entry.whole, 16)
        assert 0 <= len(traces[queue]) - offset < 8
        traces[queue][offset:] = entry.payload.removesuffix(NULL_BRANCH * is_bts)
    return [traces[queue] for queue in sorted(traces)]
