# SPDX-License-Identifier: MIT
"""report on waits that this machine's kernel has, against perf sched timehist."""
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from crafted_events import MS, US
from product import AUXTAP, auxtap, perf, report, wait_until

HOLDER = """
import fcntl, sys
lock = open("lock", "w")
fcntl.{}(lock, fcntl.LOCK_EX)
print("held", file=sys.stderr, flush=True)
sys.stdin.read()
"""
VICTIM = "import fcntl; fcntl.{}(open('lock', 'w'), fcntl.LOCK_EX)"
PYTHON = "/usr/bin/python3"


def named(name, program):
    Path(name).symlink_to(shutil.which(program))
    return "./" + name


def record(start):
    recorder = start(AUXTAP, "record", "--preset", "stalls", "--buffer-size", "8M",
                     "-o", "waits.axt")
    recorder.wait_for_start()
    return recorder


def stop(recorder):
    recorder.signal(signal.SIGINT)
    recorder.finish()


def findings_of(tid):
    return [each for each in report("waits.axt")["findings"] if each.get("tid") == tid]


def assert_longest_wait_is_perfs(tid):
    """perf prints milliseconds, and cuts them after three decimals."""
    auxtap("export", "waits.axt", "--to", "perf", "-o", "perf.data")
    lines = perf("sched", "timehist", "--no-call-graph").stdout.splitlines()
    longest_ms = max(float(line.split()[-3]) for line in lines if f"[{tid}]" in line)
    ours = max(wait["duration_ns"] for wait in report("waits.axt", "--task", tid)["waits"]
               if wait["ended"])
    assert ours // US == round(longest_ms * 1000)


@pytest.mark.slow
@pytest.mark.parametrize("function, call", [("flock", "flock"), ("lockf", "fcntl")])
def test_a_file_lock(start, function, call):
    holder = start(named("holder", PYTHON), "-c", HOLDER.format(function), stdin=subprocess.PIPE)
    holder.wait_for("held")
    recorder = record(start)
    victim = start(named("victim", PYTHON), "-c", VICTIM.format(function))
    wait_until(lambda: f" {victim.pid} " in Path("/proc/locks").read_text(), "the refusal")
    time.sleep(0.3)  # This is the fault.
    holder.popen.stdin.close()
    victim.finish()
    stop(recorder)
    finding, = (each for each in findings_of(victim.pid) if each["kind"] == "lock_wait")
    assert f"in {call}() for a file lock on inode {os.stat('lock').st_ino} " in finding["text"]
    assert finding["text"].endswith(f"until holder ({holder.pid}) woke it")
    assert "lock_wait" not in [each["kind"] for each in findings_of(holder.pid)]
    assert report("waits.axt", "--task", victim.pid)["waits"][0]["duration_ns"] > 300 * MS
    assert_longest_wait_is_perfs(victim.pid)


@pytest.mark.slow
def test_starvation_by_a_real_time_task(start):
    pinned = "taskset", "-c", max(os.sched_getaffinity(0))
    spin = "import time\nend = time.monotonic() + 0.3\nwhile time.monotonic() < end: pass"
    recorder = record(start)
    victim = start(*pinned, named("victim", "sh"), "-c", "echo busy >&2; while :; do :; done")
    victim.wait_for("busy")
    hog = start(*pinned, "chrt", "--fifo", 7, named("hog", PYTHON), "-c", spin)
    hog.finish()
    victim.kill()
    stop(recorder)
    assert any(f"while real-time task hog ({hog.pid}), of priority 7, had CPU {pinned[2]} for"
               in each["text"] for each in findings_of(victim.pid))
    assert_longest_wait_is_perfs(victim.pid)
