# SPDX-License-Identifier: MIT
"""report and dump beside perf's dump of the same file, and every reader at ten times the size."""
from inputs import WORKLOAD_MIB, looped, scattered, workload
from measure import Row, cost, in_turn, peak_mib
from product import AUXTAP

READERS = {
    "info": ("info",),
    "report": ("report", "--json"),
    "report --html": ("report", "--html", "-"),
    "dump": ("dump",),
    "export perf": ("export", "--to", "perf", "-o", "-"),
    "export csv": ("export", "--to", "csv", "-o", "-"),
}


def mean_wall(times, *words):
    """perf's one run spans many changes in the machine's speed, and so should these."""
    return sum(cost(*words).wall for _ in range(times)) / times


def beside_perf(form):
    path = workload(form)
    report, theirs, dump = in_turn(lambda: mean_wall(30, AUXTAP, "report", path),
                                   lambda: cost("perf", "report", "-D", "-i", path).wall,
                                   lambda: mean_wall(8, AUXTAP, "dump", path), runs=3)
    for name, ours, least in ("report", report, 150), ("dump", dump, 20):
        yield Row(f"{name}, {WORKLOAD_MIB} MiB of {form.upper()}", "s", ours, "perf report -D",
                  theirs, least=least)


def at_ten_times(name, words):
    small, large = (looped(workload("4dw"), times) for times in (1, 10))
    once, tenth = in_turn(lambda: cost(AUXTAP, *words, small).cpu,
                          lambda: cost(AUXTAP, *words, large).cpu / 10,
                          runs=1 if name == "export csv" else 3)
    yield Row(f"{name}: CPU per {WORKLOAD_MIB} MiB at ten times the data", "s", tenth, "at once",
              once, least=0.8)
    yield Row(f"{name}: memory at ten times the data", "MiB", [peak_mib(AUXTAP, *words, large)],
              "at once", [peak_mib(AUXTAP, *words, small)], most=64)


def rows():
    for form in "8dw", "4dw":
        yield from beside_perf(form)
    for name, words in READERS.items():
        yield from at_ten_times(name, words)
    for name in "report --html", "dump":
        yield Row(f"{name}: memory at ten times, random addresses", "MiB",
                  [peak_mib(AUXTAP, *READERS[name], scattered(10))], most=64)
