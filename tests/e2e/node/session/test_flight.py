# SPDX-License-Identifier: MIT
"""Flight mode on this machine's kernel, and on replayed synthetic PCIe traffic."""
import os
import re
import signal
import uuid
from pathlib import Path

import pytest

from collectors import collector, keys  # noqa: F401
from crafted import raw
from flights import FIRST_EXCLUSIVE, MARK, arm, mark
from product import auxtap, info, perf, wait_until
from replays import trace  # noqa: F401

BUSY = "syscalls:sys_enter_getppid"
PICKED = FIRST_EXCLUSIVE + 1
ON_MARK = f"{MARK} if pid == {PICKED}"


def script(capture, fields):
    auxtap("export", capture, "--to", "perf", "-o", "perf.data", "--force")
    lines = perf("script", "-i", "perf.data", "-F", fields).stdout.splitlines()
    return [line.split() for line in lines]


def notes(capture):
    return {note["kind"]: note for note in info(capture)["notes"]}


def test_nothing_is_written_without_a_trigger():
    done = auxtap("record", "-e", BUSY, "--flight", "--", "true")
    assert "no trigger fired" in done.stderr and not list(Path().glob("*.axt*"))


def test_each_signal_makes_a_complete_capture_with_its_own_id(start):
    agent = arm(start, "-e", MARK, "--dumps", 3, "-o", "w.axt")
    names = ["w.axt", "w-2.axt", "w-3.axt"]
    for count, name in enumerate(names, 1):
        for _ in range(count):
            mark()
        agent.signal(signal.SIGUSR2)
        wait_until(Path(name).exists, name)
    agent.finish()
    windows = [info(name) for name in names]
    assert [(w["complete"], w["trigger"], w["gaps"]) for w in windows] == [(True, "signal", [])] * 3
    assert len({w["id"] for w in windows}) == 3
    own = Path("/proc/self/comm").read_text().strip()
    assert [script(name, "comm,pid").count([own, str(os.getpid())]) for name in names] == [1, 2, 3]


def test_a_filtered_tracepoint_fires_at_the_time_of_its_hit(start):
    agent = arm(start, "-e", MARK, "--trigger", ON_MARK, "--dumps", 1)
    mark(PICKED - 1)
    mark(PICKED)
    agent.finish()
    window = info("auxtap.axt")
    hits = [(event.rstrip(":"), int(time.rstrip(":").replace(".", "")))
            for time, event in script("auxtap.axt", "time,event")]
    assert window["trigger"] == ON_MARK
    assert [time for event, time in hits if event == f"trigger/{MARK}"] == [
        window["trigger_ns"] // 1000]
    assert [event for event, _ in hits].count(MARK) >= 2


def test_what_follows_the_trigger_is_in_the_window(start):
    agent = arm(start, "-e", MARK, "--filter", f"pid == {PICKED}", "--after", "1h")
    agent.signal(signal.SIGUSR2)
    agent.wait_for("triggered by signal")
    mark(PICKED)
    agent.signal(signal.SIGINT)
    agent.finish()
    assert info("auxtap.axt")["samples"] == 1


def test_silence_fires_once_for_each_time_that_the_event_stops(start):
    agent = arm(start, "-e", BUSY, "--trigger", f"silence:{ON_MARK},200ms", "--dumps", 2)
    agent.wait_for("wrote")
    mark(PICKED)
    agent.finish()
    window = info("auxtap-2.axt")
    [time] = [int(time.rstrip(":").replace(".", ""))
              for time, event in script("auxtap-2.axt", "time,event") if "trigger" in event]
    assert window["trigger_ns"] // 1000 == time + 200_000


def test_a_kernel_log_line_fires(start):
    word = f"auxtap-test-{uuid.uuid4().hex}"
    agent = arm(start, "-e", BUSY, "--trigger", f"kmsg:{word}", "--dumps", 1)
    Path("/dev/kmsg").write_text(f"<7>before {word} after\n")
    agent.finish()
    window = info("auxtap.axt")
    assert window["trigger"] == f"kmsg:{word}" and window["log_lines"]


def test_a_failed_command_is_named_though_its_start_was_overwritten():
    auxtap("record", "-e", "cpu-clock", "-c", 20000, "--call-graph", "dwarf,512", "--flight",
           "--ring", "256K", "--after", "0s", "--buffer-size", "32M", "--",
           "/usr/bin/python3", "-c",
           "import time\nwhile time.process_time() < 0.5: sum(range(999))\nexit(7)", status=None)
    window = info("auxtap.axt", status=None)
    assert window["trigger"] == "failure" and window["first_seq"] > 0
    auxtap("export", "auxtap.axt", "--to", "perf", "-o", "perf.data", status=None)
    report = perf("report", "-i", "perf.data", "--stdio", "-g", "none", "--no-children",
                  "-s", "comm,dso").stdout
    assert re.search(r"% +python3 +python3", report) and not re.search(r"% +:\d", report)


def test_holdoff_counts_the_triggers_that_it_skips(start):
    agent = arm(start, "-e", BUSY, "--trigger", ON_MARK, "--holdoff", "1h", "--after", "1h")
    for _ in range(50):
        mark(PICKED)
    agent.signal(signal.SIGINT)
    assert "49 more triggers were skipped" in agent.finish()
    assert notes("auxtap.axt")["triggers skipped"]["value"] == 49
    assert [path.name for path in Path().glob("*.axt")] == ["auxtap.axt"]


def test_a_window_holds_unbroken_history_and_ends_at_half_the_ring(start, trace):  # noqa: F811
    agent = arm(start, "--replay", trace, "--loop", 100000, "--ring", "1M", "--after", "1h",
                "--dumps", 1)
    wait_until(lambda: agent.read_bytes() > 64 << 20, "several laps of the ring")
    agent.signal(signal.SIGUSR2)
    assert "ends early" in agent.finish()
    window = info("auxtap.axt")
    assert window["complete"] and not window["gaps"] and "ended early" in notes("auxtap.axt")
    assert window["aux_bytes"] > 10 << 20 and window["stored_bytes"] < 1 << 20
    assert raw("auxtap.axt") in raw(trace) * 16


def test_a_window_waits_in_memory_for_a_collector(start, collector):  # noqa: F811
    collector.stop()
    agent = arm(start, "-e", MARK, "--dumps", 1, *collector.output())
    agent.signal(signal.SIGUSR2)
    agent.wait_for("retrying")
    collector.start()
    agent.finish()
    assert info(collector.capture())["trigger"] == "signal"


@pytest.mark.parametrize("killed", [False, True])
def test_windows_that_cannot_go_at_once_are_spooled(start, collector, killed):  # noqa: F811
    words = ("-e", MARK, "--spool", "spool", *collector.output())
    collector.stop()
    agent = arm(start, *words)
    for count in 1, 2:
        agent.signal(signal.SIGUSR2)
        wait_until(lambda: agent.stderr.count("saved") == count, "the spooling")
    assert [info(path)["complete"] for path in Path("spool").iterdir()] == [True, True]
    if killed:
        agent.kill()
        agent = arm(start, *words)
    collector.start()
    wait_until(lambda: not list(Path("spool").iterdir()), "the delivery")
    agent.signal(signal.SIGTERM)
    agent.finish()
    assert [info(path)["complete"] for path in collector.captures()] == [True, True]


def test_each_window_is_a_dump_on_the_console(start):
    with open("log", "wb") as log:
        agent = arm(start, "-e", MARK, "--dumps", 2, "-o", "console", stdout=log)
    for count in 1, 2:
        agent.signal(signal.SIGUSR2)
        wait_until(lambda: Path("log").read_text().count("end of") == count, "the dump")
    agent.finish()
    auxtap("recover", "log", "-o", "w.axt")
    assert [info(name)["trigger"] for name in ("w.axt", "w-2.axt")] == ["signal"] * 2


def test_stdout_takes_one_window():
    done = auxtap("record", "-e", MARK, "--flight", "--after", "0s", "-o", "-", "false", text=False)
    assert b"trigger: failure" in auxtap("info", "-", input=done.stdout, text=False).stdout


@pytest.mark.parametrize("words, message", [
    (["--trigger", "signal"], "--trigger applies only to --flight"),
    (["--flight", "--trigger", "singal"], "did you mean signal?"),
    (["--flight", "--trigger", f"{MARK} when pid"], "[if FILTER]"),
    (["--flight", "--trigger", f"silence:{MARK}"], "end in a time"),
    (["--flight", "--trigger", "sched:sched_swich"], "did you mean sched:sched_switch?"),
    (["--flight", "--trigger", "kmsg:"], "characters to look for"),
    (["--flight", "--ring", "128K"], "needs at least 256 KiB"),
])
def test_a_mistake_is_named(words, message):
    assert message in auxtap("record", *words, status=2).stderr
