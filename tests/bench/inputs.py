# SPDX-License-Identifier: MIT
"""The benchmark's files. Each is made once, in the current folder."""
import functools
import random
import struct
from pathlib import Path

import perf_data
from crowd import OPENING
from product import AUXTAP, BUILD, ROOT, run

MIB = 1 << 20
WORKLOAD_MIB = 16
ENTRY_BYTES = {"8dw": 32, "4dw": 16}
LINK_BYTES_A_SECOND = 3.6e9  # Of 8DW entries, from a saturated Gen4 x16 link.
BLOCK_BYTES = 4 * MIB
PTT_DEVICES = (BUILD / "auxtap").resolve().with_name("ptt-devices")


@functools.cache
def workload(form):
    run(ROOT / "tests/tools/ptt-workload", f"{form}.data", "--format", form, "--mib", WORKLOAD_MIB)
    return Path(f"{form}.data")


@functools.cache
def devices(form):
    """The third workload, which follows what real devices were measured to do."""
    made = run(PTT_DEVICES, "--format", form, "--mib", WORKLOAD_MIB, text=False)
    Path(f"devices-{form}.axt").write_bytes(made.stdout)
    run(AUXTAP, "export", f"devices-{form}.axt", "--to", "perf", "-o", f"devices-{form}.data")
    return Path(f"devices-{form}.data")


@functools.cache
def looped(recording, times):
    path = Path(f"{recording.stem}-{times}.axt")
    run(AUXTAP, "record", "--replay", recording, "--loop", times, "-o", path)
    return path


@functools.cache
def trace_file(recording):
    """The bare bytes of its trace."""
    path = Path(f"{recording.stem}.trace")
    path.write_bytes(perf_data.PerfData(recording.read_bytes()).aux_by_queue())
    return path


def recording_of(name, trace):
    """A PCIe trace as perf.data in the pipe layout, in the driver's blocks."""
    with open(name, "wb") as out:
        out.write(OPENING)
        for at in range(0, len(trace), BLOCK_BYTES):
            block = trace[at:at + BLOCK_BYTES]
            out.write(perf_data.record(perf_data.AUXTRACE,
                                       struct.pack("<3Q4I", len(block), at, 0, 0, 0, 0, 0)) + block)
    return Path(name)


@functools.cache
def mixed():
    run(ROOT / "tests/tools/ptt-mixed", "mixed.raw", "--mib", WORKLOAD_MIB)
    return recording_of("mixed.data", Path("mixed.raw").read_bytes())


@functools.cache
def scattered(times):
    """The 8DW workload that many times over, with a random address in every entry."""
    trace = bytearray(trace_file(workload("8dw")).read_bytes() * times)
    generator = random.Random(1)
    for byte in range(16, 24):
        trace[byte::32] = generator.randbytes(len(trace) // 32)
    return recording_of("scattered.data", trace)


@functools.cache
def incompressible():
    return recording_of("random.data", random.Random(2).randbytes(WORKLOAD_MIB * MIB))
