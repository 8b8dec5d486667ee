# SPDX-License-Identifier: MIT
"""A filtered listing of 100,000 windows, beside the listing that verifies them."""
import os
import random
import shutil
import struct
from pathlib import Path

import axt
from collectors import Collector, Keys
from measure import Row, cost, peak_mib, start
from product import AUXTAP, auxtap

AGENTS, EACH = 100, 1000
APART_NS = 600 * 10**9
ALL = ("--since", "2020-01-01")
FILTERS = {"all match": ALL, "the last day": ("--since", "1d"),
           "a reason that none has": ("--trigger", "no such text")}


def collected_window():
    """The one segment of a small window, which a real collector has stored."""
    collector = Collector(start, Keys("store-keys"), store="template")
    try:
        auxtap("record", "-e", "sched:sched_process_exec", "--flight", "--after", "100ms",
               "--trigger", "sched:sched_process_exit", "--dumps", 1, *collector.output(), "--",
               "sh", "-c", "for i in $(seq 40); do /bin/true; done; sleep 1")
        collector.stop()
    finally:
        collector.process.kill()
    [segment] = collector.capture().iterdir()
    return segment


def earlier(data, at, by_ns):
    [wall_ns] = struct.unpack_from("<Q", data, at)
    return data[:at] + struct.pack("<Q", wall_ns - by_ns) + data[at + 8:]


def fill_store(store, segment):
    """With copies that differ in their ids, and in when they began and were received."""
    head, *rest = axt.split(segment.read_bytes())
    identity = axt.decode(head)
    at, receipt = next((at, frame) for at, frame in enumerate(map(axt.decode, rest))
                       if frame.type == axt.RECEIPT)
    for age_ns in range(0, EACH * APART_NS, APART_NS):
        both_clocks = earlier(earlier(receipt.meta, 0, age_ns), 8, age_ns)
        rest[at] = axt.encode(receipt._replace(meta=both_clocks))
        after_id = earlier(identity.data, 32, age_ns)[16:]
        for agent in range(AGENTS):
            name = random.randbytes(16)
            folder = store / f"bmc{agent}" / name.hex()
            folder.mkdir(parents=True)
            (folder / segment.name).write_bytes(
                b"".join([axt.encode(identity._replace(data=name + after_id)), *rest]))
    os.sync()


def give_all_to_one_agent(store):
    for agent in list(store.iterdir()):
        if agent.name != "bmc0":
            for folder in list(agent.iterdir()):
                folder.rename(store / "bmc0" / folder.name)
            agent.rmdir()


def beside(verifying, store, work, words):
    runs = [cost(AUXTAP, "info", store, *words) for _ in range(3)]
    yield Row(work, "s", [run.wall for run in runs], "unfiltered", [verifying.wall], least=10)
    yield Row("  CPU", "s", [run.cpu for run in runs], "unfiltered", [verifying.cpu])


def rows():
    """The verifying listing takes most of the time, so it runs once, and stands for both shapes."""
    store, segment = Path("windows"), collected_window()
    fill_store(store, segment)
    cost(AUXTAP, "info", store, *ALL)  # A file's first read is slower: it sets the access time.
    verifying = cost(AUXTAP, "info", store)
    size = f"{AGENTS} x {EACH:,} windows of {segment.stat().st_size / 1024:.0f} KiB"
    for name, words in FILTERS.items():
        yield from beside(verifying, store, f"info, {size}: {name}", words)
    give_all_to_one_agent(store)
    yield from beside(verifying, store, f"info, 1 x {AGENTS * EACH:,}: all match", ALL)
    for form in (), ("--json",):
        yield Row(" ".join(("  memory", *form)), "MiB",
                  [peak_mib(AUXTAP, "info", store, *ALL, *form)], most=64)
    prefix = next((store / "bmc0").iterdir()).name[:12]
    yield Row("  one of them by a prefix", "s", [cost(AUXTAP, "info", store, prefix).wall],
              most=0.5)
    shutil.rmtree(store)
