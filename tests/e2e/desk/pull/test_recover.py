# SPDX-License-Identifier: MIT
"""recover, on logs as people save them. The dumps have no parity: one misread line fails a test."""
import gzip
import itertools
import os
import random
import re
import resource
import select
from pathlib import Path

import pytest

import armour
import axt
import crafted
from product import AUXTAP, auxtap, info, run, wait_until

CAPTURE = crafted.traced(100)[0].segment()
LINES = armour.lines(CAPTURE)
PROSE = [b"root@bmc:~# auxtap record -o console", b"Last login: today from admin@10.0.0.1"]
MESSAGES = [b"usb 1-1: new high-speed USB device number 2", b"eth0: link up",
            b"OF: /ahb/apb/bus@1e78a000/i2c@80: mail root@localhost", b"@", b"watchdog"]
STAMPS = {
    "bracketed": lambda n: b"[2026-12-25 13:%02d:%02d.%03d] " % (n // 60 % 60, n % 60, n % 997),
    "tight": lambda n: b"[13:%02d:%02d]" % (n // 60 % 60, n % 60),
    "digits": lambda n: b"%d.%03d" % (1700000000 + n, n % 997),
    "growing": lambda n: b"%r: " % (n * n / 8),
    "growing_tight": lambda n: b"[%r]" % (n * n / 8),
    "syslog": lambda n: b"Dec 25 13:00:%02d root@bmc sol[%d]:\t" % (n % 60, 812),
}


def stamped(kind):
    return lambda lines, _: [STAMPS[kind](n) + line for n, line in enumerate(lines)]


def wrapped(width):
    return lambda lines, _: [line[at:at + width] for line in lines
                             for at in range(0, len(line), width)]


def interrupted(places=1, messages=1, timed=True, share=1.0):
    def form(lines, rng):
        def message():
            time = b"[%5d.%06d] " % (rng.randrange(20000), rng.randrange(10**6))
            return time * timed + rng.choice(MESSAGES) + b"\n"

        def cut(line):
            for at in sorted(rng.sample(range(1, len(line) + 1), places), reverse=True):
                line = line[:at] + b"".join(message() for _ in range(messages)) + line[at:]
            return line

        return b"\n".join(cut(line) if rng.random() < share else line
                          for line in lines).split(b"\n")
    return form


def sprinkled(*noises):
    def form(lines, rng):
        for line in lines:
            for at in sorted(rng.choices(range(len(line) + 1), k=3), reverse=True):
                line = line[:at] + rng.choice(noises) + line[at:]
            yield line
    return form


def run_together(lines, _):
    return [b"".join(lines)]


def repeated(lines, rng):
    return rng.sample(lines * 2, 2 * len(lines))


ESCAPES = (b"\x1b[1;32m", b"\x1b[K", b"\x1b(B", b"\x1b]0;root@bmc\x07", b"\x1b7",
           b"\x1b[?2004h", b"\x1b[1@", b"\x1bkvi\x1b\\", b"\0", b"\0\0\0", b"\x11", b"\xff")
FORMS = {
    "plain": [],
    "escapes": [sprinkled(*ESCAPES)],
    "stray_backspaces": [sprinkled(b"\b")],
    "erasing_backspaces": [sprinkled(b"x\b", b"ab\b\b", b" \b", b"x\b \b")],
    "caret_notation": [sprinkled(b"^[[0m", b"^@", b"x^H")],
    "run_together": [run_together],
    "repeated": [repeated],
    "message": [interrupted()],
    "bare_message": [interrupted(timed=False)],
    "oops": [interrupted(messages=60, share=0.1)],
    "three_places": [interrupted(places=3)],
    "two_places_bare": [interrupted(places=2, timed=False)],
    "run_together_wrapped_stamped": [run_together, wrapped(80), stamped("tight")],
    "message_wrapped": [interrupted(messages=2), wrapped(20)],
    "wrapped_message": [wrapped(40), interrupted(share=0.3)],
    "everything": [interrupted(messages=2, share=0.3), wrapped(33), stamped("tight"),
                   sprinkled(*ESCAPES, b"x\b")],
}
for stamp in STAMPS:
    FORMS[f"{stamp}_stamp"] = [stamped(stamp)]
    FORMS[f"wrapped_{stamp}_stamp"] = [wrapped(20), stamped(stamp)]
    FORMS[f"{stamp}_stamp_wrapped"] = [stamped(stamp), wrapped(20)]
    FORMS[f"message_{stamp}_stamp"] = [interrupted(messages=2), stamped(stamp)]
    FORMS[f"message_wrapped_{stamp}_stamp"] = [interrupted(timed=False), wrapped(30),
                                               stamped(stamp)]
    FORMS[f"message_{stamp}_stamp_wrapped"] = [interrupted(), stamped(stamp), wrapped(23)]


def log_of(*forms, lines=LINES, end=b"\r\n", seed=1):
    rng, lines = random.Random(seed), PROSE + lines + PROSE
    for form in forms:
        lines = list(form(lines, rng))
    return end.join(lines)


def recover(*logs, status=0, **options):
    names = [crafted.save(f"{n}.log", log) for n, log in enumerate(logs)]
    return auxtap("recover", *names, "-o", "out.axt", "--force", status=status, **options).stderr


def assert_exact(*logs, **options):
    recover(*logs, **options)
    assert Path("out.axt").read_bytes() == CAPTURE


@pytest.mark.parametrize("form", FORMS)
def test_a_form_of_log_costs_no_line(form):
    for seed in range(3):
        assert_exact(log_of(*FORMS[form], seed=seed))


def test_any_width():
    for width in range(20, 90):
        assert_exact(log_of(wrapped(width), stamped("digits")))
        assert_exact(log_of(stamped("bracketed"), wrapped(width)))


@pytest.mark.parametrize("end", [b"\n", b"\r", b"\r\r\n", b"\n\r", b"^M\n", b"^M", b"  \r\n"])
def test_any_line_end_in_any_encoding(end):
    text = log_of(interrupted(share=0.2), wrapped(50), stamped("tight"), end=end).decode()
    for mark, encoding in itertools.product(("", "\ufeff"), ("utf-8", "utf-16-le", "utf-16-be")):
        assert_exact((mark + text).encode(encoding))


def test_stdin_to_stdout():
    assert auxtap("recover", "-", "-o", "-", input=b"\n".join(LINES), text=False).stdout == CAPTURE


def test_logs_merge():
    assert_exact(log_of(lines=LINES[1::2]), b"", log_of(wrapped(40), lines=LINES[::2]))


def test_each_dump_gets_a_file_and_a_stray_line_none():
    other = crafted.traced(3, run=8)[0].segment()
    stray = armour.line(5, 2**24 - 1, 256, bytes(49))
    said = recover(log_of(lines=[stray, *LINES[:9], *armour.lines(other, tag=2), *LINES[9:]]))
    assert {path.name: path.read_bytes() for path in Path().glob("*.axt")} == {
        "out.axt": CAPTURE, "out-2.axt": other}
    assert re.search(r"2bcdef: .* out\.axt .*\n.*000002: .* out-2\.axt .*\n.*1 stray line,", said)
    assert "takes only one" in auxtap("recover", "0.log", "-o", "/dev/null", status=1).stderr


def frames_outside(lost):
    at = 0
    for frame in axt.split(CAPTURE):
        if not set(range(at // 49, (at + len(frame) - 1) // 49 + 1)) & set(lost):
            yield frame
        at += len(frame)


FIRST_NUMBERED = len(b"".join(crafted.traced(100)[0].description())) // 49 + 1


@pytest.mark.parametrize("lost, named", [
    ([100, 101, 102, 200], "100-102, 200"),
    ([FIRST_NUMBERED], str(FIRST_NUMBERED)),
    (range(250, len(LINES)), "250 to the end"),
    (range(300, len(LINES)), f"300-{len(LINES) - 1}"),
    ([0], "0"),
])
def test_past_repair_whole_frames_are_kept_and_the_damage_shows(lost, named):
    said = recover(log_of(lines=[line for n, line in enumerate(LINES) if n not in lost]), status=3)
    assert f"missing lines: {named}\n" in said
    kept = [frame for frame in axt.split(Path("out.axt").read_bytes())
            if axt.decode(frame).type != axt.HOLE]
    assert kept == list(frames_outside(lost))
    assert info("out.axt", status=3)["gaps"]


def test_lines_that_contradict_each_other_yield_no_wrong_bytes():
    forged = armour.lines(crafted.flipped(CAPTURE, 5000))
    assert "contradict" in recover(log_of(lines=forged + LINES), status=3)
    assert set(axt.split(Path("out.axt").read_bytes())) < set(axt.split(CAPTURE))


@pytest.mark.parametrize("log, words", [
    (b"", "holds no line"), (log_of(lines=[]), "holds no line"), (LINES[9], "1 stray line"),
    (gzip.compress(log_of()), "gzip -dc"), (CAPTURE, "not a console log"),
], ids=["empty", "prose", "stray", "gzip", "capture"])
def test_no_dump(log, words):
    said = recover(log, status=1)
    assert words in said and "looked for lines of @ and 75 more" in said
    assert not Path("out.axt").exists()


def test_no_file_is_replaced_unasked_and_no_log_ever():
    assert_exact(log_of())
    assert "exists" in auxtap("recover", "0.log", "-o", "out.axt", status=1).stderr
    assert "being read" in auxtap("recover", "0.log", "-o", "0.log", "--force", status=1).stderr


def test_memory_follows_the_dump():
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (8 << 20, 8 << 20))

    strays = [armour.line(tag, 2**24 - 1 - tag, 256, bytes(49)) for tag in range(2000)]
    chatter = b"\n".join(PROSE + MESSAGES) * 40000
    assert_exact(log_of(lines=LINES[:200] + strays) + log_of(lines=LINES[:200]) * 600 + chatter +
                 log_of(*FORMS["everything"], lines=LINES[200:]) + chatter, preexec_fn=cap)


def printing():
    crafted.save("stored.axt", CAPTURE)
    return [AUXTAP, "send", "stored.axt", "-o", "console", "--parity", "0", "--pace", "1M"]


def assert_recovers(log):
    auxtap("recover", log, "-o", "out.axt")
    assert crafted.raw("out.axt") == crafted.raw("stored.axt")


def test_a_log_of_script():
    run("script", "-c", " ".join(map(str, printing())), "typescript")
    assert_recovers("typescript")


@pytest.mark.parametrize("program, leave", [
    ("picocom -b 115200 --logfile saved.log {}", b"\x01\x18"),
    ("minicom -o -w -b 115200 -O timestamp=extended -C saved.log -D {}", b"\x01q\r"),
    ("screen -c screenrc -L -Logfile saved.log {} 115200", b"\x01qy"),
], ids=["picocom", "minicom", "screen"])
def test_a_log_of_a_terminal_program(start, program, leave):
    printed = run(*printing(), text=False).stdout.replace(b"\n", b"\r\n") + b"\r\nFINISHED\r\n"
    (node, port), (user, terminal) = os.openpty(), os.openpty()
    Path("screenrc").write_text("autodetach off\nbind q quit\nlogfile flush 0\n")
    Path("sockets").mkdir(0o700)
    os.set_blocking(node, False)
    process = start("setsid", "-c", *program.format(os.ttyname(port)).split(), stdin=terminal,
                    stdout=terminal, env={**os.environ, "TERM": "vt102",
                                          "SCREENDIR": os.path.abspath("sockets")})
    shown, unsent = bytearray(), bytearray()

    def relay():
        readable, writable, _ = select.select([user, node], [node] * bool(unsent), [], 0)
        if writable:
            del unsent[:os.write(node, unsent)]
        for fd in readable:
            shown.extend(os.read(fd, 65536) * (fd == user))

    def connected():
        unsent.extend(b"up?\r\n")
        return relay() or b"up?" in shown

    wait_until(connected, "the program to open the port")
    unsent.extend(printed)
    wait_until(lambda: relay() or b"FINISHED" in shown, "the end of the dump")
    os.write(user, leave)
    wait_until(lambda: relay() or process.popen.poll() is not None, "the program to end")
    for fd in node, port, user, terminal:
        os.close(fd)
    assert_recovers("saved.log")
