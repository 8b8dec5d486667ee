# SPDX-License-Identifier: MIT
"""Timing a command, and the rows of the table."""
import collections
import dataclasses
import itertools
import os
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from product import CACHE, ROOT, Process, wait_until

RUNS = 5
RELEASE = (ROOT / "tests/compat/releases").read_text().split()[0]
RELEASED = CACHE / "releases" / RELEASE / "auxtap"
Cost = collections.namedtuple("Cost", "wall cpu")


def cost(*words):
    """Seconds of wall time and of CPU, with those of the children that it waited for."""
    with tempfile.TemporaryFile() as stderr:
        started = time.perf_counter()
        process = subprocess.Popen([str(word) for word in words], stdin=subprocess.DEVNULL,
                                   stdout=subprocess.DEVNULL, stderr=stderr)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        stderr.seek(0)
        assert process.returncode == 0, (words, stderr.read())
    return Cost(wall, usage.ru_utime + usage.ru_stime)


def peak_mib(*words):
    """A child of Python would count Python's own memory from before its exec."""
    cost("/usr/bin/time", "-q", "-f", "%M", "-o", "peak", *words)
    with open("peak") as peak:
        return int(peak.read()) / 1024


def start(*words, logs=itertools.count()):
    return Process(Path(f"started{next(logs)}.log"), words)


def cpu_seconds(process):
    """Of all its threads and none of its children, until it is reaped: clock_getcpuclockid(3)."""
    return time.clock_gettime(~process.pid << 3 | 2)


def resident_kib(process, peak=True):
    """At its peak so far, or now."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(rf"{'VmHWM' if peak else 'VmRSS'}:\s*(\d+)", status)[1])


def await_at_least(collector, name, value):
    """Seldom, since a scrape takes CPU from what is measured."""
    wait_until(lambda: time.sleep(0.25) or collector.metrics()[name] >= value, name)


def in_turn(*measures, runs=RUNS):
    """Take turns, so that a change in the machine's load meets all alike. A list for each."""
    return list(zip(*([measure() for measure in measures] for _ in range(runs))))


def figure(values, unit):
    middle = statistics.median(values)
    spread = f" ±{50 * (max(values) - min(values)) / middle:.0f}%" if middle and values[1:] else ""
    return f"{middle:,.0f} {unit}{spread}" if middle >= 1000 else f"{middle:.3g} {unit}{spread}"


@dataclasses.dataclass
class Row:
    """
    The ratio is how many times better auxtap is, and must reach `least`.
    A row with no peer may have a limit `most` on its own figure.
    """
    work: str
    unit: str
    ours: list
    peer: str = ""
    theirs: list = ()
    more_is_better: bool = False
    least: float = None
    most: float = None

    @property
    def ratio(self):
        ours, theirs = statistics.median(self.ours), statistics.median(self.theirs)
        better, worse = (ours, theirs) if self.more_is_better else (theirs, ours)
        return better / worse if worse else float("inf") if better else 1.0

    @property
    def missed(self):
        if self.most is not None:
            return statistics.median(self.ours) > self.most
        return self.least is not None and self.ratio < self.least

    def cells(self):
        target = (f"at most {self.most:g}" if self.most is not None else
                  f"{self.least:.3g}x" if self.least is not None else "")
        return (self.work, figure(self.ours, self.unit), self.peer,
                figure(self.theirs, self.unit) if self.theirs else "",
                f"{self.ratio:.2f}x" if self.theirs else "", target + " MISSED" * self.missed)
