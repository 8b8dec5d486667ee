# SPDX-License-Identifier: MIT
"""What launchers, shells and supervisors do to a program."""
import contextlib
import os
import signal
import subprocess
from pathlib import Path

import pytest

from collectors import collector, keys  # noqa: F401
from product import AUXTAP, TIMEOUT, auxtap, info, run, wait_until

EVENT = ["-e", "syscalls:sys_enter_getsid"]


def shell(script, *words, **options):
    """The script's "$@" is auxtap with these words."""
    return run("sh", "-c", script, "sh", AUXTAP, *words, **options)


def is_pending(process, number):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split("ShdPnd:")[1].split()[0], 16) >> (number - 1) & 1


def test_nohup_keeps_the_recording_and_its_command_alive(start):
    agent = start("nohup", AUXTAP, "record", *EVENT, "--flight", "--after", "0s", "--",
                  "sh", "-c", "kill -HUP $PPID $$; exit 7", stdout=subprocess.DEVNULL)
    assert "exited with status 7" in agent.finish()
    assert info("auxtap.axt")["trigger"] == "failure"


def test_a_repeated_signal_is_one_request_and_a_later_one_gives_up(start, collector):  # noqa: F811
    """The command repeats its signal while the agent waits for its end, so the repeat is prompt."""
    collector.stop()
    agent = start(AUXTAP, "record", *EVENT, *collector.output(), "--", "sh", "-c",
                  "trap 'kill $PPID; exit' TERM; kill $PPID; while :; do sleep .01; done")
    agent.wait_for("retrying")
    collector.start()
    agent.finish()
    assert info(collector.capture())["complete"]

    collector.stop()
    agent = start(AUXTAP, "record", *EVENT, "-a", *collector.output(), "--linger", "1h")
    agent.wait_for("retrying")
    wait_until(lambda: agent.signal(signal.SIGTERM) or agent.popen.poll() is not None, "the end")
    assert "not delivered" in agent.finish(1)


def test_closed_descriptors_are_not_reused():
    shell('exec "$@" <&- >&- 2>&-', "record", *EVENT, "--", "true")
    assert info("auxtap.axt")["complete"]
    assert "Bad file descriptor" in shell('exec "$@" >&-', "record", *EVENT, "-o", "-", "--",
                                          "true", status=1).stderr


@pytest.mark.parametrize("kib", [32, 255])
def test_a_small_stack_is_refused(kib):
    said = shell(f'ulimit -s {kib}; exec "$@"', "record", *EVENT, "--", "true", status=1).stderr
    assert f"limited to {kib} KiB" in said and "ulimit -s 256" in said


def test_the_least_stack_is_enough_with_a_large_environment():
    for words in (["record", "-a", "-e", "sched:*", "-g", "--duration", "10ms"],
                  ["report", "auxtap.axt"], ["export", "auxtap.axt", "--to", "perf", "-o", "p"]):
        done = shell('ulimit -s 256; exec "$@"', *words, status=None,
                     env={**os.environ, "PADDING": "x" * 100_000})
        assert done.returncode in (0, 3), done.stderr


def test_sigusr2_during_the_start_is_a_trigger(start):
    os.mkfifo("settings")
    agent = start(AUXTAP, "record", "--config", "settings", *EVENT, "--flight", "--dumps", 1)
    with open("settings", "w") as settings:
        agent.signal(signal.SIGUSR2)
        assert is_pending(agent, signal.SIGUSR2)
        settings.write("after = 0s\n")
    agent.finish()
    assert info("auxtap.axt")["trigger"] == "signal"


def test_a_full_stderr_stalls_no_window_and_the_dropped_lines_are_counted():
    reader, writer = os.pipe()
    agent = subprocess.Popen([AUXTAP, "record", *EVENT, "--flight", "--after", "0s"], stderr=writer)
    try:
        assert b"armed" in os.read(reader, 4096)
        filler = os.open(f"/proc/self/fd/{writer}", os.O_WRONLY | os.O_NONBLOCK)
        with contextlib.suppress(BlockingIOError):
            while True:
                os.write(filler, b"\n")
        os.close(filler)
        os.close(writer)
        for name in "auxtap.axt", "auxtap-2.axt":
            agent.send_signal(signal.SIGUSR2)
            wait_until(Path(name).exists, name)
        os.read(reader, 1 << 20)
        agent.terminate()
        with open(reader) as rest:
            assert "lines were dropped here, as stderr was full" in rest.read()
        assert agent.wait(TIMEOUT) == 0
    finally:
        agent.kill()
    auxtap("info", "auxtap-2.axt")
