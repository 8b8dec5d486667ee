# SPDX-License-Identifier: MIT
"""The console sink, on real ptys. What it prints is read back with recover."""
import fcntl
import os
import pty
import random
import re
import select
import signal
import subprocess
import termios
import time
from pathlib import Path

import pytest

import crafted
from product import AUXTAP, KEPT, ROOT, TIMEOUT, auxtap, info, perf, run, wait_until

FAST = "--pace", "100M"
WIRE_CHARS = 78
OPENING = re.compile(rb"^auxtap: dump ([0-9a-f]{6}): (\d+) lines, about \d", re.M)
SWITCHES = "-e", "sched:sched_switch"
# Each call is a sample, and it never ends by itself.
FLOOD = "-e", "syscalls:sys_enter_write", "--", "dd", "if=/dev/zero", "of=/dev/null", "bs=1"


class Terminal:
    def __init__(self, start):
        self.start = start
        self.master, self.slave = pty.openpty()
        self.path = os.ttyname(self.slave)
        self.before = self.settings()
        self.log = b""

    def settings(self):
        return termios.tcgetattr(self.slave), fcntl.fcntl(self.slave, fcntl.F_GETFL)

    def run(self, *words):
        """As a shell would: all three streams are the controlling terminal."""
        def take_terminal():
            fcntl.ioctl(0, termios.TIOCSCTTY)
            os.dup2(1, 2)
        return self.start(AUXTAP, *words, stdin=self.slave, stdout=self.slave,
                          start_new_session=True, preexec_fn=take_terminal,
                          env={**os.environ, "TERM": "xterm"})

    def read_until(self, pattern):
        """Return what is new."""
        new = b""
        while not re.search(pattern, new):
            assert select.select([self.master], [], [], TIMEOUT)[0], new[-500:]
            new += os.read(self.master, 1 << 16)
        self.log += new
        return new

    def read_dump(self):
        return self.read_until(rb"end of \d+ lines\r\n")

    def type(self, text):
        os.write(self.master, text.encode())


@pytest.fixture
def terminal(start):
    made = Terminal(start)
    yield made
    os.close(made.master)
    os.close(made.slave)


@pytest.fixture(scope="module")
def pcie(tmp_path_factory):
    """One 4 MiB block of synthetic trace."""
    path = tmp_path_factory.mktemp("pcie") / "ptt.data"
    run(ROOT / "tests/tools/ptt-workload", path, "--mib", 4)
    return path


def stored(size):
    capture = crafted.live()
    data = random.Random(size).randbytes(size)
    for at in range(0, size, 1 << 16):
        capture.aux(data[at:at + (1 << 16)])
    return crafted.save("stored.axt", capture.end().segment())


def printed(command, *words, **options):
    return auxtap(command, "-o", "console", *words, text=False, **options)


def armour(log):
    return [line for line in log.splitlines() if line.startswith(b"@")]


def recovered(log):
    Path("log").write_bytes(log)
    Path("back.axt").unlink(missing_ok=True)
    auxtap("recover", "log", "-o", "back.axt")
    return Path("back.axt")


def whole(log):
    summary = info(recovered(log))
    assert summary["complete"] and not summary["gaps"]
    return summary


def test_a_dump_is_announced_plain_and_mostly_capture(terminal):
    capture = stored(1 << 18)
    sender = terminal.run("send", capture, "-o", "console", *FAST)
    log = terminal.read_dump()
    sender.finish()
    tag, count = OPENING.search(log).groups()
    assert log.startswith(b"\r\nauxtap: dump ") and len(armour(log)) == int(count)
    assert b"\r\nauxtap: dump %s: end of %s lines\r\n" % (tag, count) in log
    assert not re.search(rb"[^ -}]|[&^\"'`$\\]", b"".join(armour(log)))
    assert recovered(log).read_bytes() == capture.read_bytes()
    assert capture.stat().st_size / len(log) >= 0.55
    assert terminal.settings() == terminal.before


def test_parity_is_a_share_of_the_lines_and_changes_the_tag():
    capture, tags = stored(1 << 18), set()
    for percent in 0, 10, 25, 50:
        log = printed("send", capture, "--parity", percent).stdout
        tags.add(OPENING.search(log)[1])
        data_lines = capture.stat().st_size / 49
        assert 1 - data_lines / len(armour(log)) == pytest.approx(percent / 100, abs=0.005)
        assert recovered(log).read_bytes() == capture.read_bytes()
    assert len(tags) == 4
    assert printed("send", capture).stdout == printed("send", capture, "--parity", "10%").stdout


def test_any_burst_of_a_twentieth_of_the_text_is_repaired():
    capture = stored(100000)
    log = printed("send", capture).stdout
    burst = len(log) // 20
    for at in *range(0, len(log) - burst, burst // 2), len(log) - burst:
        assert recovered(log[:at] + log[at + burst:]).read_bytes() == capture.read_bytes()


def test_so_it_is_in_a_dump_that_streams_through_the_ring(pcie):
    log = printed("record", "--replay", pcie, "--ring", "128K", "--loop", 4).stdout
    burst, capture = len(log) // 20, recovered(log).read_bytes()
    assert b": more than " in log[:80] and 1 << 19 < len(capture) < 1 << 20
    for at in 0, len(log) // 2, len(log) * 7 // 8, len(log) - burst:
        assert recovered(log[:at] + log[at + burst:]).read_bytes() == capture


def test_any_line_of_any_block_is_printed_again_as_it_was():
    words = "send", stored(5 << 18), "--resend"
    log = printed(*words).stdout
    tag, lines = OPENING.search(log)[1], armour(log)
    asked = random.Random(1).sample(range(len(lines)), 200)
    again = printed(*words, input=b"%s %s\n" % (tag, b",".join(b"%d" % n for n in asked))).stdout
    assert armour(again) == lines + [lines[n] for n in asked]


@pytest.mark.parametrize("name, lost", [("console-two-groups.log", slice(230, 270)),
                                        ("console-stride-2.log", slice(150, 240))])
def test_a_kept_log_in_each_version_of_the_lines_is_repaired(name, lost):
    lines = (KEPT / name).read_bytes().splitlines(keepends=True)
    del lines[lost]
    assert recovered(b"".join(lines)).read_bytes() == (KEPT / "codecs-0-to-3.axt").read_bytes()


def test_a_live_capture_prints_after_ctrl_c_and_draws_no_status_line(terminal):
    recorder = terminal.run("record", *SWITCHES, "-o", "console", *FAST, "--",
                            "sh", "-c", "sleep 0.6; echo slept; exec sleep 1000")
    assert not armour(terminal.read_until(rb"slept\r\n"))
    terminal.type("\x03")
    terminal.read_dump()
    recorder.finish()
    assert b"\x1b" not in terminal.log and whole(terminal.log)["samples"]
    crafted.exported("back.axt")
    assert "sched:sched_switch" in perf("script", "-i", "perf.data").stdout


@pytest.mark.parametrize("limit, reason", [
    (("--ring", "128K"), b"the ring is full"),
    (("--budget", "10ms", "--pace", "5M"), b"would pass the budget")])
def test_a_live_capture_ends_whole_at_its_limit(limit, reason):
    done = printed("record", *limit, "--buffer-size", "16M", *FLOOD)
    assert reason in done.stderr and whole(done.stdout)["samples"] > 100


def test_the_budget_holds_within_a_hardware_block(pcie):
    trace = crafted.raw(pcie)
    for budget_ms, pace in (5, 2 << 20), (10, 20 << 20):
        log = printed("record", "--replay", pcie, "--budget", f"{budget_ms}ms", "--pace", pace)
        allowed = pace * budget_ms / 1000
        assert 0.8 * allowed < len(log.stdout.replace(b"\n", b"\r\n")) <= allowed
        kept = whole(log.stdout)["aux_bytes"]
        assert kept and kept % 32 == 0 and crafted.raw("back.axt") == trace[:kept]
        assert crafted.exported("back.axt").aux_by_queue() == trace[:kept]


def test_a_replay_larger_than_the_ring_streams_through(pcie):
    log = printed("record", "--replay", pcie, "--ring", "128K").stdout
    assert b": more than " in log.splitlines()[1] and whole(log)
    assert crafted.raw("back.axt") == crafted.raw(pcie)
    done = printed("record", "--replay", pcie, "--ring", "128K", "--resend", status=1)
    assert b"--resend needs the whole capture" in done.stderr and not done.stdout


def test_a_stored_capture_larger_than_the_ring_streams_through(pcie):
    auxtap("record", "--replay", pcie, "--loop", 100, "-o", "large.axt")
    log = printed("send", "large.axt", "--parity", 0).stdout
    assert b": more than " in log[:80]
    assert recovered(log).read_bytes() == Path("large.axt").read_bytes()


def test_a_serial_port_is_paced_to_its_speed_and_restored(terminal, start):
    capture, began = stored(1 << 14), time.monotonic()
    sender = start(AUXTAP, "send", capture, "-o", f"serial:{terminal.path},460800")
    log = terminal.read_dump()
    assert time.monotonic() - began >= (len(log) - WIRE_CHARS) / 46080 - 0.02
    assert f"printing {len(armour(log))} lines, about 1 s" in sender.finish()
    assert log.count(b"\r\n") == log.count(b"\r") == log.count(b"\n")
    assert recovered(log).read_bytes() == capture.read_bytes()
    assert terminal.settings() == terminal.before


@pytest.mark.parametrize("on_port", [False, True])
@pytest.mark.parametrize("ending", ["{tag} done\r", "\x03"])
def test_resend_answers_requests_and_ignores_the_rest(terminal, start, on_port, ending):
    words = "send", stored(1 << 15), "--resend", *FAST, "-o"
    sender = (start(AUXTAP, *words, f"serial:{terminal.path}") if on_port
              else terminal.run(*words, "console"))
    log = terminal.read_dump()
    tag, lines, end = OPENING.search(log)[1].decode(), armour(log), log.splitlines()[-1]
    for junk in "ls", "ffffff 1", f"{tag} 1,x", f"{tag} ", f"{tag} 1,", f"{tag} " + "1," * 3000:
        terminal.type(junk + "\r")
    terminal.type(f"{tag} ?\n")
    assert terminal.read_dump() == end + b"\r\n"
    terminal.type(f"{tag} 254-257,0,{len(lines) - 1}-99999999999\r")
    assert terminal.read_dump().splitlines() == [*lines[254:258], lines[0], lines[-1], end]
    terminal.type(ending.format(tag=tag))
    sender.finish()
    assert terminal.settings() == terminal.before


@pytest.mark.parametrize("number, status", [(signal.SIGTERM, 0), (signal.SIGHUP, 0),
                                            (signal.SIGQUIT, 131), (signal.SIGUSR1, 138)])
def test_a_confined_recorder_restores_the_terminal_on_a_signal(terminal, number, status):
    recorder = terminal.run("record", *SWITCHES, "-o", "console", "--resend", *FAST, "true")
    terminal.read_dump()
    assert "Seccomp:\t2" in Path(f"/proc/{recorder.pid}/status").read_text()
    assert not terminal.settings()[0][3] & termios.ECHO
    recorder.signal(number)
    recorder.finish(status)
    assert terminal.settings() == terminal.before


def test_a_signal_ends_a_dump_on_a_stopped_terminal(terminal, start):
    termios.tcflow(terminal.slave, termios.TCOOFF)
    sender = start(AUXTAP, "send", stored(1 << 10), "-o", "console", *FAST, stdout=terminal.slave)
    wait_until(lambda: terminal.settings() != terminal.before, "the dump to start")
    sender.signal(signal.SIGTERM)
    assert "cut short" in sender.finish(1)
    assert terminal.settings() == terminal.before


@pytest.mark.parametrize("words, status, said", [
    ("-o console --budget 1s", 2, "give --pace"),
    ("-o console --budget 1s --pace 1K", 2, "the description alone takes"),
    ("-o console --parity 51", 2, 'got "51", expected a whole percentage from 0 to 50'),
    ("-o console.axt --pace 1K", 2, "apply only to -o console"),
    ("-o serial:", 2, "expected TTY[,BAUD]"),
    ("-o serial:{tty},fast", 2, "expected TTY[,BAUD]"),
    ("-o serial:{tty},12345", 2, "cannot run at 12345 baud"),
    ("-o serial:plain", 2, "plain is no terminal"),
    ("-o serial:absent", 1, "cannot open absent")])
def test_refusals(terminal, words, status, said):
    Path("plain").touch()
    done = auxtap("record", *SWITCHES, *words.format(tty=terminal.path).split(), "true",
                  status=status)
    assert said in done.stderr and not done.stdout
    assert terminal.settings() == terminal.before


@pytest.mark.parametrize("event, has_maps", [("sched:sched_switch", False),
                                             ("syscalls:sys_enter_write", True),
                                             ("sched:sched_switch -g", True), ("cpu-clock", True)])
def test_maps_are_kept_only_for_events_with_user_addresses(start, event, has_maps):
    sleeper = start("sleep", 1000, stdout=subprocess.DEVNULL)
    wait_until(lambda: "(sleep) S " in Path(f"/proc/{sleeper.pid}/stat").read_text(), "its exec")
    auxtap("record", "-e", *event.split(), "-p", sleeper.pid, "--duration", "10ms")
    crafted.exported("auxtap.axt")
    records = perf("script", "--show-mmap-events", "--show-task-events").stdout
    assert ("PERF_RECORD_MMAP2" in records) == has_maps
    assert "PERF_RECORD_COMM: sleep" in records and "[kernel.kallsyms]" in records
