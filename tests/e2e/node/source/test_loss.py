# SPDX-License-Identifier: MIT
"""What was made equals what is stored plus what is listed as lost, and triggers fire meanwhile."""
import contextlib
import json
import os
import random
import re
import signal
import struct
import time
import uuid
from pathlib import Path

import pytest

import axt
from collectors import collector, keys  # noqa: F401
from product import AUXTAP, auxtap, info, perf, wait_until

CALL = "syscalls:sys_enter_getpgid"
HIT = "syscalls:sys_enter_getsid"
FIRST_NUMBER = 5_000_000
ON_HIT = f"{HIT} if pid == {FIRST_NUMBER}"
# This process alone, so that no other task's records are among those that are lost.
CALLS = ["-e", CALL, "--filter", f"pid >= {FIRST_NUMBER}", "-p", os.getpid()]
CPUS = sorted(os.sched_getaffinity(0))
LOSS = 3


@contextlib.contextmanager
def on_cpu(cpu):
    os.sched_setaffinity(0, [cpu])
    yield
    os.sched_setaffinity(0, CPUS)


def call(count, cpu=CPUS[0], function=os.getpgid):
    """The arguments are scattered, so that the samples take room. Returns them."""
    numbers = random.Random(count + cpu).sample(range(FIRST_NUMBER + 1, 2**31), count)
    with on_cpu(cpu):
        for number in numbers:
            with contextlib.suppress(ProcessLookupError):
                function(number)
    return numbers


def hit(cpu=CPUS[0]):
    with on_cpu(cpu), pytest.raises(ProcessLookupError):
        os.getsid(FIRST_NUMBER)


def record(start, *words):
    agent = start(AUXTAP, "record", *CALLS, *words)
    agent.wait_for_start()
    return agent


def calls_in(capture):
    lines = auxtap("export", capture, "--to", "jsonl", "-o", "-", status=None).stdout.splitlines()
    return [row for row in map(json.loads, lines) if row["event"] == CALL]


def accounted(capture):
    return len(calls_in(capture)) + info(capture, status=None)["lost_records"]


def has_a_gap(capture):
    """Starts no process. The file may end within a frame."""
    with contextlib.suppress(struct.error):
        return any(frame[5] == axt.GAP for frame in axt.split(Path(capture).read_bytes()))


def lost_for_perf(capture):
    auxtap("export", capture, "--to", "perf", "-o", "perf.data", "--force", status=None)
    lines = perf("script", "-i", "perf.data", "--show-lost-events").stdout
    return sum(map(int, re.findall(r"PERF_RECORD_LOST lost (\d+)", lines)))


def test_each_window_lists_its_own_loss_though_no_record_follows_it(start):
    agent = record(start, "--flight", "--after", "0s", "--buffer-size", "16K", "--dumps", 3)
    made = {"auxtap.axt": 5000, "auxtap-2.axt": 3000, "auxtap-3.axt": 10}
    for name, count in made.items():
        with agent.frozen():
            call(count)
            agent.signal(signal.SIGUSR2)
        wait_until(Path(name).exists, name)
    assert "raise --buffer-size" in agent.finish(LOSS)
    assert {name: accounted(name) for name in made} == made
    assert [lost_for_perf(name) for name in made] == [
        info(name, status=None)["lost_records"] for name in made]
    assert not info("auxtap-3.axt")["gaps"]


def test_a_stream_that_is_killed_has_listed_its_last_loss(start):
    agent = record(start, "--buffer-size", "16K")
    with agent.frozen():
        call(5000)
    # The readers are children of this process. While the buffer is full, their maps are lost too.
    wait_until(lambda: has_a_gap("auxtap.axt"), "the drain")
    wait_until(lambda: accounted("auxtap.axt") == 5000, "the gap")


def test_a_trigger_fires_while_the_samples_overflow(start):
    agent = record(start, "--flight", "--after", "0s", "--buffer-size", "16K", "--dumps", 1,
                   "--trigger", ON_HIT)
    with agent.frozen():
        call(5000)
        hit()
    agent.finish(LOSS)
    window = info("auxtap.axt", status=LOSS)
    assert window["trigger"] == ON_HIT and accounted("auxtap.axt") == 5000
    assert [event["samples"] for event in window["events"] if HIT in event["name"]] == [1]


def test_a_trigger_fires_while_another_one_overflows(start):
    agent = record(start, "--flight", "--after", "0s", "--dumps", 1,
                   "--trigger", f"silence:{HIT},1h", "--trigger", ON_HIT)
    with agent.frozen():
        call(20000, function=os.getsid)
        hit()
    agent.finish(LOSS)
    assert info("auxtap.axt", status=LOSS)["trigger"] == ON_HIT


def test_hits_that_were_lost_are_no_silence(start):
    agent = record(start, "--flight", "--after", "0s", "--dumps", 1, "--buffer-size", "16K",
                   "--trigger", f"silence:{HIT},1s")
    with agent.frozen():
        until = time.monotonic() + 1
        while time.monotonic() < until:
            call(1000, function=os.getsid)
        call(1)
    agent.finish(LOSS)
    [last_call] = calls_in("auxtap.axt")
    assert info("auxtap.axt", status=LOSS)["trigger_ns"] > last_call["clock_ns"] + 900_000_000


def test_two_triggers_on_one_event_both_see_its_hit(start):
    """Silence fires again only if it saw the hit. A late recorder still has that window open."""
    silence = f"silence:{ON_HIT},200ms"
    agent = record(start, "--flight", "--after", "0s", "--trigger", silence, "--trigger", ON_HIT)
    agent.wait_for("wrote")
    hit()
    again = wait_until(lambda: re.search("window 3 is|1 more trigger was skipped", agent.stderr),
                       "the second silence")
    agent.signal(signal.SIGINT)
    agent.finish()
    windows = sorted(Path().glob("*.axt"), key=lambda path: path.stem)
    assert [info(path)["trigger"] for path in windows] == (
        [silence, ON_HIT] if "skipped" in again[0] else [silence, ON_HIT, silence])


@pytest.mark.parametrize("by_log", [False, True], ids=["tracepoint", "log"])
@pytest.mark.parametrize("cpus", [CPUS, CPUS[::-1]], ids=["forwards", "backwards"])
def test_history_is_what_came_before_the_trigger_in_time(start, cpus, by_log):
    """The calls before it take over half the ring, and those after it more than all of it."""
    word = f"auxtap-test-{uuid.uuid4().hex}"
    agent = record(start, "--flight", "--ring", "1M", "--buffer-size", "16M", "--after", "1h",
                   "--dumps", 1, "--trigger", f"kmsg:{word}" if by_log else ON_HIT)
    with agent.frozen():
        before = call(60_000, cpus[0])
        Path("/dev/kmsg").write_text(f"<7>{word}\n") if by_log else hit(cpus[-1])
        after = call(120_000, cpus[0])
    assert "ends early" in agent.finish()
    window, calls = info("auxtap.axt"), calls_in("auxtap.axt")
    numbers = [row["fields"]["pid"] for row in calls]
    first = before.index(numbers[0])
    assert numbers == (before + after)[first:first + len(numbers)]
    assert len(before) - first > 20_000 and first + len(numbers) > len(before) + 20_000
    assert window["duration_ns"] == calls[-1]["time_ns"]


def test_a_full_window_lists_what_another_cpu_made_before_its_end(start):
    agent = record(start, "--flight", "--ring", "256K", "--buffer-size", "16M", "--after", "1h",
                   "--dumps", 1, "--trigger", ON_HIT)
    with agent.frozen():
        hit()
        call(100, CPUS[-1])
        numbers = call(50_000, CPUS[0])
    assert "ends early" in agent.finish(LOSS if len(CPUS) > 1 else 0)
    last = calls_in("auxtap.axt")[-1]["fields"]["pid"]
    assert accounted("auxtap.axt") == 100 + numbers.index(last) + 1


def test_a_window_that_waits_for_the_link_ends_where_its_data_ends(start, collector):  # noqa: F811
    collector.stop()
    agent = record(start, "--flight", "--after", "0s", "--dumps", 3, "--buffer-size", "16K",
                   "--trigger", ON_HIT, *collector.output())
    agent.signal(signal.SIGUSR2)
    agent.wait_for("retrying")
    call(7)
    hit()
    agent.wait_for(f"triggered by {HIT}")
    # The window is sealed by the time that the agent sleeps again.
    wait_until(lambda: ") S " in Path(f"/proc/{agent.pid}/stat").read_text(), "the seal")
    with agent.frozen():
        sealed_by = time.time_ns()
        call(5000)
    collector.start()
    agent.wait_for("window 2 is")
    agent.signal(signal.SIGINT)
    agent.finish()
    [window] = [window for window in map(info, collector.captures()) if window["samples"]]
    assert (window["samples"], window["gaps"]) == (8, [])
    assert window["start_wall_ns"] + window["duration_ns"] < sealed_by


def test_samples_dropped_with_room_to_spare_do_not_blame_the_buffer():
    done = auxtap("record", "-e", "cpu-clock", "-c", 5000, "--buffer-size", "32M", "--",
                  "sh", "-c", "i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done", status=None)
    assert "--buffer-size" not in done.stderr
    assert ("a larger -c" in done.stderr) == (done.returncode == LOSS)
