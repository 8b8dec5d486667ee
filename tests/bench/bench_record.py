# SPDX-License-Identifier: MIT
"""
A live recording beside perf record's, with the same events, scope and kernel buffers.
It needs the right to trace tracepoints, as root has.
"""
import collections
import json
import os
import re
import subprocess
import time
from pathlib import Path

from measure import Row, cost, cpu_seconds, in_turn, resident_kib
from product import AUXTAP, auxtap, perf

BUFFER = "2M"  # For each CPU: auxtap's default, and four times perf's.
OUTPUT = Path("recording")
STORMS = {
    "system calls": (["raw_syscalls:sys_enter", "raw_syscalls:sys_exit"],
                     "dd if=/dev/zero of=/dev/null bs=1 count=250000"),
    "mixed": (["raw_syscalls:*", "kmem:*", "sched:sched_switch", "sched:sched_waking"],
              "for i in 1 2 3 4; do find /usr/include -type f -exec head -qc 9 {} +; done"),
}
Storm = collections.namedtuple("Storm", "cpu_ns whole_cpu_ns bytes lost_ppm")


def ours(*words):
    OUTPUT.unlink(missing_ok=True)
    return [AUXTAP, "record", "--buffer-size", BUFFER, "-o", OUTPUT, *words]


def theirs(*words):
    OUTPUT.unlink(missing_ok=True)
    return ["perf", "record", "-m", BUFFER, "-o", OUTPUT, *words]


def theirs_compressed(*words):
    return theirs("-z", *words)


def theirs_trimmed(*words):
    """Without the thread for BPF programs, whose end perf awaits for a second, and build ids."""
    return theirs("--no-bpf-event", "--no-buildid", *words)


class Recording:
    """A recorder whose command, a shell, stops before and after its work until told to go on."""

    def __init__(self, recorder, options, work=":"):
        script = f"echo; read go; ({work}) >/dev/null 2>&1; echo; read go; :"
        words = recorder(*options, "--", "sh", "-c", script)
        started = time.perf_counter()
        with open("log", "wb") as log:
            self.process = subprocess.Popen(words, bufsize=0, stdin=subprocess.PIPE,
                                            stdout=subprocess.PIPE, stderr=log)
        self.await_shell()
        self.start_s = time.perf_counter() - started

    def await_shell(self):
        assert self.process.stdout.readline(), Path("log").read_text()

    def work(self):
        """Return the recorder's CPU seconds meanwhile."""
        before = cpu_seconds(self.process)
        self.process.stdin.write(b"\n")
        self.await_shell()
        return cpu_seconds(self.process) - before

    def finish(self):
        """Return the recorder's CPU seconds from start to end."""
        self.process.stdin.close()
        os.waitid(os.P_PID, self.process.pid, os.WEXITED | os.WNOWAIT)
        whole = cpu_seconds(self.process)
        self.process.stdout.close()
        assert self.process.wait() in (0, 3), Path("log").read_text()
        return whole


def our_counts():
    info = json.loads(auxtap("info", "--json", OUTPUT, status=None).stdout)
    return info["samples"], sum(gap["records"] or 0 for gap in info["gaps"])


def their_counts():
    total, *events = perf("report", "--stats", "-i", OUTPUT).stdout.split(" stats:")[1:]
    return (int(re.search(r" SAMPLE events:\s*(\d+)", total)[1]),
            sum(map(int, re.findall(r"LOST_SAMPLES events:\s*(\d+)", "".join(events)))))


def event_options(events):
    return [word for event in events for word in ("-e", event)]


def storm(recorder, counts, events, work):
    recording = Recording(recorder, event_options(events), work)
    during, whole = recording.work(), recording.finish()
    kept, lost = counts()
    return Storm(1e9 * during / kept, 1e9 * whole / kept, OUTPUT.stat().st_size / kept,
                 1e6 * lost / (kept + lost))


def storm_rows(name, events, work):
    mine, peer = (Storm(*zip(*runs)) for runs in in_turn(
        lambda: storm(ours, our_counts, events, work),
        lambda: storm(theirs_compressed, their_counts, events, work), runs=3))
    for field, what, unit, least in (("cpu_ns", "CPU per event, during it", "ns", 2),
                                     ("whole_cpu_ns", "CPU per event, start to end", "ns", 2),
                                     ("bytes", "bytes per event", "B", 1),
                                     ("lost_ppm", "events lost", "ppm", 1)):
        yield Row(f"storm, {name}: {what}", unit, getattr(mine, field), "perf record -z",
                  getattr(peer, field), least=least)


def first_event_ms(recorder):
    """Both enable their events at the command's exec, so this includes the shell's own start."""
    recording = Recording(recorder, ["-e", "cpu-clock"])
    recording.work()
    recording.finish()
    return 1000 * recording.start_s


def whole_ms(recorder):
    return 1000 * cost(*recorder("-e", "cpu-clock", "--", "true")).wall


def start_rows():
    for work, measure in ("start to first event", first_event_ms), ("record -- true", whole_ms):
        mine, stock, trimmed = in_turn(lambda: measure(ours), lambda: measure(theirs),
                                       lambda: measure(theirs_trimmed), runs=3)
        yield Row(work, "ms", mine, "perf record", stock, least=20)
        yield Row(f"{work}, perf with --no-bpf-event -B", "ms", mine, "perf record", trimmed)


def resident_mib(recorder, *options):
    """At the storm's end, and the peak so far. Both leave out perf's search for build ids."""
    events, work = STORMS["system calls"]
    recording = Recording(recorder, [*options, *event_options(events)], work)
    recording.work()
    sizes = [resident_kib(recording.process, peak) / 1024 for peak in (False, True)]
    recording.finish()
    return sizes


def rows():
    for name, (events, work) in STORMS.items():
        yield from storm_rows(name, events, work)
    yield from start_rows()
    for when, mine, peer in zip(("while recording", "at its peak"),
                                resident_mib(ours, "--ring", "1M"), resident_mib(theirs)):
        yield Row(f"resident memory with a 1 MiB ring, {when}", "MiB", [mine], "perf record",
                  [peer], most=2.5)
