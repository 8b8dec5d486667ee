# SPDX-License-Identifier: MIT
"""Synthetic captures, shaped like live ones, and the readers' view of them."""
import random
import struct
from pathlib import Path

import axt
import perf_data
from product import auxtap

PTT, SPE, PTT_PMU = 6, 4, 42
CLOCK_ID, PTT_ID = 100, 101


def live(**options):
    """Source 0 has the samples of cpu-clock; sources 1 and 2 are PCIe tracers."""
    capture = axt.Capture(**options)
    capture.event("my-clock", perf_data.attr(1), [CLOCK_ID])
    capture.event("hisi_ptt0_2//", perf_data.attr(PTT_PMU), [PTT_ID, PTT_ID + 1], PTT)
    capture.source("cpu0", 0, CLOCK_ID)
    for number in 1, 2:
        capture.source(f"tracer{number}", number, PTT_ID + number - 1, PTT, cpu=number)
    capture.describe(axt.PRELUDE, PTT,
                     perf_data.record(perf_data.AUXTRACE_INFO, struct.pack("<QQ", PTT, PTT_PMU)))
    return capture


def traced(count=10, **options):
    """Return a whole capture whose frame n holds chunk n, and the chunks."""
    capture, generator = live(**options), random.Random(count)
    chunks = [generator.randbytes(64) for _ in range(count)]
    for chunk in chunks:
        capture.aux(chunk)
    return capture.end(), chunks


def save(name, *parts):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"".join(parts))
    return path


def flipped(data, at=-1):
    changed = bytearray(data)
    changed[at] ^= 0x20
    return bytes(changed)


def raw(*captures, **options):
    return auxtap("export", *captures, "--to", "raw", "-o", "-", text=False, **options).stdout


def exported(*captures, **options):
    """Export to perf.data, check the container, and return it taken apart."""
    auxtap("export", *captures, "--to", "perf", "-o", "perf.data", "--force", **options)
    result = perf_data.PerfData(Path("perf.data").read_bytes())
    result.check_container()
    return result


def causes(summary):
    return [gap["cause"] for gap in summary["gaps"]]
