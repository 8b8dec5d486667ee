# SPDX-License-Identifier: MIT
"""report beside perf report, on a real recording whose samples are repeated to a million."""
import itertools
import struct
from pathlib import Path

import perf_data
from measure import Row, cost, in_turn, peak_mib
from product import AUXTAP, perf, run

MILLION = 10**6
FUNCTIONS = 500
TIME_AT = 24  # In a sample, after its header, its address and its task.
ROUND_SAMPLES = 2000

# Each function spins, or calls one of three others. A stack is 8 to 23 of them deep.
PROGRAM = "\n".join([
    "#include <stdlib.h>\n#include <time.h>",
    *(f"void f{n}(int depth);" for n in range(FUNCTIONS)),
    *(f"""void f{n}(int depth) {{
        int way = depth % 4 ? 0 : rand() % 3;
        if (!depth) for (volatile int i = 0; i < 3000; i++);
        else if (way == 0) f{(7 * n + 1) % FUNCTIONS}(depth - 1);
        else if (way == 1) f{(11 * n + 2) % FUNCTIONS}(depth - 1);
        else f{(13 * n + 3) % FUNCTIONS}(depth - 1);
    }}""" for n in range(FUNCTIONS)),
    "int main(void) {",
    "    for (int i = 0; i % 1000 || clock() < 5 * CLOCKS_PER_SEC; i++) f0(8 + rand() % 16);",
    "}",
])


def recording():
    run("cc", "-O0", "-Wl,--build-id", "-x", "c", "-o", "calls", "-", input=PROGRAM)
    perf("record", "-e", "cpu-clock", "-F", 10000, "-g", "-o", "calls.data", "./calls")
    return Path("calls.data").read_bytes()


def repeated(data, count):
    """The same file with this many samples, after all the records that name them."""
    file = perf_data.PerfData(data)
    samples = [entry.whole for entry in file.of_type(perf_data.SAMPLE)]
    first_ns = max(struct.unpack_from("<Q", sample, TIME_AT)[0] for sample in samples)
    path = Path(f"calls-{count}.data")
    data_at, = struct.unpack_from("<Q", data, 40)
    with path.open("wb") as out:
        out.write(data[:data_at])
        out.writelines(entry.whole for entry in file.records
                       if entry.type not in (perf_data.SAMPLE, perf_data.EXIT))
        for number, sample in zip(range(count), itertools.cycle(samples)):
            out.write(sample[:TIME_AT] + struct.pack("<Q", first_ns + 10**5 * number) +
                      sample[TIME_AT + 8:])
            if not number % ROUND_SAMPLES:
                out.write(perf_data.record(perf_data.FINISHED_ROUND, b""))
        data_bytes, at = out.tell() - data_at, out.tell() + 16 * len(file.features)
        for feature in file.features.values():
            out.write(struct.pack("<QQ", at, len(feature)))
            at += len(feature)
        out.writelines(file.features.values())
        out.seek(48)
        out.write(struct.pack("<Q", data_bytes))
    return path


def rows():
    data = recording()
    small, large = repeated(data, MILLION), repeated(data, 10 * MILLION)
    ours, theirs = (AUXTAP, "report"), ("perf", "report", "--stdio", "-i", small)
    once, perfs, tenth = in_turn(lambda: cost(*ours, small).wall, lambda: cost(*theirs).wall,
                                 lambda: cost(*ours, large).wall / 10, runs=3)
    memory = [peak_mib(*ours, small)]
    yield Row("report, a million samples with stacks", "s", once, "perf report", perfs, least=3)
    yield Row("report, a million samples: memory", "MiB", memory, "perf report",
              [peak_mib(*theirs)], least=3)
    yield Row("report: time per million at ten million samples", "s", tenth, "at a million", once,
              least=0.8)
    yield Row("report: memory at ten million samples", "MiB", [peak_mib(*ours, large)],
              "at a million", memory, least=0.9)
    large.unlink()
