# SPDX-License-Identifier: MIT
"""The highest rate of the third workload with no gap, and the cores that real rates would take."""
import math
import os
import signal
import time
from pathlib import Path

from collectors import Collector, Keys
from inputs import ENTRY_BYTES, MIB, WORKLOAD_MIB, devices
from measure import Row, cost, cpu_seconds, start
from product import AUXTAP, auxtap

TLPS_A_SECOND = {"one Gen4 drive": 27e6, "a saturated Gen4 x16 link": 112e6}
AREA = "16M"  # The default of hisi_ptt.
WORKERS = max(2, min(8, len(os.sched_getaffinity(0)) // 2))
TRIAL_S, TRIES, PRECISION = 1, 2, 1.05
SAMPLE_S = 2
EXIT_WITH_LOSS = 3


def keeps_up(words, rate):
    """Whether a second at this rate has no gap. One hiccup of the machine does not decide it."""
    loops = math.ceil(rate * TRIAL_S / (WORKLOAD_MIB * MIB))
    for _ in range(TRIES):
        done = auxtap(*words, "--rate", int(rate), "--aux-size", AREA, "--loop", loops, status=None)
        assert done.returncode in (0, EXIT_WITH_LOSS), done.stderr
        if not done.returncode:
            return True
    return False


def highest_rate(words):
    """In raw bytes a second. The search starts from the speed of a replay that waits."""
    loops = 16
    low = high = loops * WORKLOAD_MIB * MIB / cost(AUXTAP, *words, "--loop", loops).wall
    while not keeps_up(words, low):
        low, high = low / 1.5, low
    if low == high:
        while keeps_up(words, high := low * 1.5):
            low = high
    while high / low > PRECISION:
        middle = math.sqrt(low * high)
        low, high = (middle, high) if keeps_up(words, middle) else (low, middle)
    return low


def thread_costs(words, entry_bytes, collector):
    """CPU nanoseconds for each TLP. The workers are the threads that read the file."""
    collected_s = cpu_seconds(collector.process) if collector else 0
    agent = start(AUXTAP, *words, "--loop", 1_000_000)
    agent.wait_for_start()
    time.sleep(SAMPLE_S)
    with agent.frozen():
        threads = {int(task.name): (int((task / "schedstat").read_text().split()[0]),
                                    int((task / "io").read_text().split()[1]))
                   for task in Path(f"/proc/{agent.pid}/task").iterdir()}
    agent.signal(signal.SIGINT)
    agent.finish()
    tlps = sum(read for _, read in threads.values()) / entry_bytes
    capture_ns, _ = threads.pop(agent.pid)
    link_ns, _ = threads.pop(min(threads, key=lambda task: threads[task][1]))
    spent = {"workers": sum(ns for ns, _ in threads.values()), "capture thread": capture_ns,
             "link thread": link_ns}
    if collector:
        spent["collector"] = (cpu_seconds(collector.process) - collected_s) * 1e9
    return {name: ns / tlps for name, ns in spent.items()}


def destination_rows(form, destination, output, collector=None):
    name, entry_bytes = f"{form.upper()} to {destination}", ENTRY_BYTES[form]
    words = ["record", "--replay", devices(form), *output, "--workers"]
    alone, helped = (highest_rate([*words, count]) / entry_bytes / 1e6 for count in (0, WORKERS))
    yield Row(f"{name}: highest rate with no gap, {WORKERS} workers", "M TLP/s", [helped],
              "no workers", [alone], more_is_better=True)
    costs = thread_costs([*words, WORKERS], entry_bytes, collector)
    for thread, ns in costs.items():
        yield Row(f"  CPU for each TLP: {thread}", "ns", [ns])
    node_ns = sum(costs.values()) - costs.get("collector", 0)
    for source, rate in TLPS_A_SECOND.items():
        yield Row(f"  projected for {source}", "cores", [node_ns * rate / 1e9])


def rows():
    collector = Collector(start, Keys("rate-keys"), store="rate", more=("--keep-size", "256M"))
    try:
        for form in ENTRY_BYTES:
            yield from destination_rows(form, "a file", ["-o", "rate.axt", "--force"])
            yield from destination_rows(form, "TLS", collector.output(), collector)
    finally:
        collector.stop()
