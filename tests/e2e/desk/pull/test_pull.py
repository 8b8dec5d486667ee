# SPDX-License-Identifier: MIT
"""pull, against real shells behind a lossy relay."""
import os
import random
import re
import select
import shutil
import signal
import sys
from pathlib import Path

import pytest

from consoles import PROMPT, SHELLS, Console, shell_console
from crafted import raw
from product import AUXTAP, ROOT, auxtap, info, run, wait_until

QUICKLY = ["--pace", "100M"]
CLOCK = [*QUICKLY, "-e", "cpu-clock:u"]
PATIENTLY = ["--timeout", "60s"]
SUMS = ["md5sum", "sha256sum", "cksum"]
UNZIPPERS = ["gunzip", "zcat", "gzip"]


@pytest.fixture
def consoles():
    opened = []
    yield opened
    for console in opened:
        console.close()


@pytest.fixture
def node(consoles, tmp_path):
    def open_one(shell="ash", hidden=(), **programs):
        consoles.append(shell_console(shell, tmp_path / "bin", hidden, programs))
        return consoles[-1]
    return open_one


def pull(console, *words, status=0):
    return auxtap("pull", console.path, *PATIENTLY, "-o", "out.axt", *words, status=status).stderr


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    path = tmp_path_factory.mktemp("trace") / "trace.data"
    run(ROOT / "tests/tools/ptt-workload", path, "--mib", 4, "--format", "4dw")
    return path


@pytest.fixture(scope="module")
def small_agent(tmp_path_factory):
    """A few KiB with every byte value in them, which hand over to the real agent."""
    path = tmp_path_factory.mktemp("agent") / "small"
    source = f'#include <unistd.h>\nint main(int c, char **v) {{ execv("{AUXTAP}", v); }}'
    run("gcc", "-s", "-Wl,-z,noseparate-code,-z,norelro", "-xc", "-", "-o", path, input=source)
    with open(path, "ab") as file:
        file.write(bytes(range(256)) + b"\x000\x001\\c%s-" + random.Random(1).randbytes(3000))
    return path


def push(console, binary, status=0):
    os.makedirs("r a'm", exist_ok=True)
    return pull(console, "--force", "--push", binary, "--push-dir", "r a'm", "--", *CLOCK, "true",
                status=status)


PUSHED = Path("r a'm/auxtap-pull/auxtap")


@pytest.mark.slow
def test_a_fifth_of_the_lines_lost_each_way(node, trace):
    console = node(auxtap=AUXTAP)
    console.damage(1, lines=0.2)
    pull(console, "--", *QUICKLY, "--replay", trace)
    assert console.inward.hits > 10 and console.outward.hits > 2000
    assert raw("out.axt") == raw(trace) and info("out.axt")["complete"]
    console.check_usable()


@pytest.mark.parametrize("shell", SHELLS)
def test_arguments_stay_text_on_a_damaging_line(node, shell):
    words = ["a b", "it's", '"', "", "!!", "x\n~.\n", "$(touch ran)", "`touch ran`;*", "\\c%s",
             "-o", "\x03\x15\x7f\té", "'" * 90]
    console = node(shell, auxtap=AUXTAP)
    console.damage(2, chars=0.001, flips=0.0005, chatter=0.0005)
    pull(console, "--", *CLOCK, "--", "sh", "-c", r'printf "%s\0" "$@" >>words', "sh", *words)
    assert Path("words").read_text().split("\0")[:-1] == words
    assert console.inward.hits and info("out.axt")["complete"] and not os.path.exists("ran")
    assert not re.search(rb"[~!^\x7f-\xff]", console.typed)
    console.check_usable()


def test_lines_typed_at_the_shell_do_nothing_when_cut(node):
    console = node(auxtap=AUXTAP)
    pull(console, "--", *CLOCK, "true")
    lines = [line for line in console.typed.split(b"\r") if line]
    launch = next(n for n, line in enumerate(lines) if b"sh -c" in line)
    spy = Path("spy").resolve()
    spy.write_text('#!/bin/sh\necho "${0##*/}" >>../ran\n')
    spy.chmod(0o755)
    for folder in "spies", "empty":
        os.mkdir(folder)
    for name in os.listdir("bin"):
        Path("spies", name).symlink_to(spy)
    for number in 1, launch - 1, launch, launch + 2, -1:
        line = lines[number]
        for at in range(min(len(line), 50)):
            for cut in line[:at], line[at:], line[:at] + line[at + 1:]:
                run(shutil.which("dash"), input=b"\n".join([*lines[:launch], cut]), text=False,
                    status=None, cwd="empty", env={"PATH": os.path.abspath("spies")})
    assert set(Path("ran").read_text().split()) == {"sh"} and not os.listdir("empty")


def test_a_letter_does_not_pass_for_a_zero(node):
    console = node(auxtap=AUXTAP)
    ends = iter([b" q\r"] * 3)
    console.inward.apply = lambda data, _: re.sub(rb" 0\r", lambda end: next(ends, end[0]), data)
    pull(console, "--", *CLOCK, "true")
    assert not list(ends) and info("out.axt")["complete"]


def test_no_variable_stays_if_the_last_enter_turns_into_a_letter(node):
    def garble(data, _):
        if re.search(rb"unset [^\r]*\r$", console.typed):
            return data.replace(b"\r", b"x")
        return data

    console = node(auxtap=AUXTAP)
    console.inward.apply = garble
    pull(console, "--", *CLOCK, "true")
    assert re.search(rb"unset .*x", console.printed)
    console.check_usable()


def push_via(command, agent):
    auxtap("pull", "--via", command, *PATIENTLY, "--push", agent, "--push-dir", Path.cwd(),
           "-o", "out.axt", "--", *CLOCK, "true")
    assert info("out.axt")["complete"]


def test_via_a_command_that_leaves_its_terminal_as_it_is(node, small_agent):
    console = node("bash")
    push_via(f"cat {console.path} & cat >{console.path}", small_agent)
    console.check_usable()


@pytest.mark.parametrize("shell", ["/bin/bash", "/bin/dash"])
def test_via_ssh_which_gives_the_node_its_terminals_modes(start, small_agent, shell):
    os.mkdir(".ssh", 0o700)
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "key")
    shutil.copy("key.pub", ".ssh/authorized_keys")
    run("dropbearkey", "-t", "ed25519", "-f", "host_key")
    Path("passwd").write_text(f"root::0:0::{Path.cwd()}:{shell}\n")
    server = start("unshare", "--mount", "--net", "sh", "-ec",
                   "ip link set lo up; mount --bind passwd /etc/passwd;"
                   "for logins in /run /var/log; do mount -t tmpfs none $logins; done;"
                   "exec dropbear -FEs -r host_key -P pid -p 127.0.0.1:22")
    server.wait_for("Not backgrounding")
    push_via(f"nsenter -t {server.pid} -n ssh -F none -i key -o UserKnownHostsFile=known"
             " -o StrictHostKeyChecking=accept-new root@127.0.0.1", small_agent)


def test_a_via_command_that_ends_is_quoted():
    said = auxtap("pull", "--via", "echo no route; exit 255", "-o", "out.axt", status=1).stderr
    assert "has ended" in said and "no route" in said and not os.listdir()


@pytest.mark.slow
def test_a_refusal_survives_loss(node):
    console = node(auxtap=AUXTAP)
    console.damage(4, lines=0.2)
    said = pull(console, "--", "--durration", "1s", status=2)
    assert "node: record has no option --durration" in said and "did you mean --duration?" in said
    assert not os.path.exists("out.axt")
    console.check_usable()


def test_every_message_arrives_as_text(node):
    console = node(auxtap=AUXTAP)
    console.damage(5, chars=0.002)
    said = pull(console, "--", *CLOCK, "sh", "-c", r"seq 1001 1060; printf 'a\033[2Jb'")
    assert sorted(map(int, re.findall(r"node: (1\d{3})\n", said))) == list(range(1001, 1061))
    assert "\033" not in said


def test_a_missing_agent_suggests_push(node):
    console = node("dash")
    assert "--push" in pull(console, "--", "-a", status=1)
    console.check_usable()


def start_pull(start, console, *words, **options):
    return start(AUXTAP, "pull", console.path, *PATIENTLY, "-o", "out.axt", "--", *words, **options)


@pytest.mark.parametrize("shell", SHELLS)
def test_ctrl_c_ends_the_capture_and_fetches_it(node, start, shell):
    console = node(shell, auxtap=AUXTAP)
    desk = start_pull(start, console, *CLOCK, "sh", "-c", "echo begun; exec sleep 1000")
    desk.wait_for("node: begun")
    desk.signal(signal.SIGINT)
    desk.finish()
    assert info("out.axt")["complete"]
    console.check_usable()


def test_a_second_ctrl_c_keeps_what_has_come(node, start, trace):
    console = node(auxtap=AUXTAP)
    desk = start_pull(start, console, "--replay", trace, "--pace", "100K")
    wait_until(lambda: console.delivered.count(b"\n@") > 2000, "some frames")
    desk.signal(signal.SIGINT)
    desk.wait_for("Ctrl-C again")
    desk.signal(signal.SIGINT)
    assert "missing lines" in desk.finish(3)
    kept = auxtap("export", "out.axt", "--to", "raw", "-o", "-", text=False, status=3).stdout
    assert kept and raw(trace).startswith(kept)
    console.check_usable()


def test_what_a_killed_pull_left_is_cleared(node, start):
    console = node(auxtap=AUXTAP)
    desk = start_pull(start, console, *CLOCK, "echo", "x" * 60000)
    wait_until(lambda: b"#c " in console.typed, "the receiver")
    desk.kill()
    pull(console, "--", *CLOCK, "true")
    console.check_usable()


def test_a_shell_that_is_back_too_soon_ends_the_wait(node, start):
    console = node(auxtap=AUXTAP)
    desk = start_pull(start, console, *CLOCK, "sh", "-c", "echo begun; exec sleep 1000")
    desk.wait_for("node: begun")
    os.killpg(os.tcgetpgrp(console.node), signal.SIGKILL)
    assert "record is gone" in desk.finish(1)
    console.check_usable()


def test_a_terminal_shows_the_time_left(node, trace):
    console, (screen, terminal) = node(auxtap=AUXTAP), os.openpty()
    run("sh", "-c", f'"$@" 2>{os.ttyname(terminal)}', "sh", AUXTAP, "pull", console.path,
        *PATIENTLY, "-o", "out.axt", "--", "--replay", trace, "--pace", "1M",
        env={**os.environ, "TERM": "vt100"})
    shown = b""
    while select.select([screen], [], [], 0)[0]:
        shown += os.read(screen, 4096)
    assert re.search(rb"fetching: \d+%, \d+ s left", shown)


@pytest.mark.parametrize("answer, named", [
    (b"\nbmc7 login: ", "login prompt"),
    (b"\nPassword: ", "password prompt"),
    (b"=> ", "boot loader"),
    (b"ast# ", "boot loader"),
    (b"> ", "not a shell's prompt"),
    (b"bmc7 login: [   12.000001] eth0: link up #\n", "login prompt"),
    (b"\xf8\x80\x00x\xfe\x1e\xe0#", "wrong baud rate"),
    (b"working...\n", "no shell prompt"),
    (b"", "is silent"),
])
def test_what_is_no_shell_is_named_and_gets_only_enter(consoles, answer, named):
    program = ("import os, sys, tty\ntty.setraw(0)\n"
               f"answer = {answer and b'%c' % 10 + answer}\n"
               "os.write(1, answer)\nopen('ready', 'w')\n"
               "while os.read(0, 1): os.write(1, answer)")
    consoles.append(console := Console([sys.executable, "-c", program]))
    wait_until(Path("ready").exists, "the program")
    # Or a busy machine could make any of them seem silent for the short timeout.
    wait_until(lambda: not answer or select.select([console.port], [], [], 0)[0], "its first words")
    timeout = "2s" if named in ("wrong baud rate", "no shell prompt", "is silent") else "60s"
    assert named in pull(console, "--timeout", timeout, status=1)
    wait_until(lambda: console.typed, "the relay")
    assert set(console.typed) == {ord("\r")} and not os.path.exists("out.axt")


@pytest.mark.parametrize("shell, mode", [("dash", "-echo"), ("bash", "-echo"), ("ash", "-echo"),
                                         ("dash", "raw -echo")])
def test_a_shell_that_does_not_echo_is_named(node, shell, mode):
    console = node(shell)
    wait_until(lambda: PROMPT.encode() in console.printed, "the prompt")
    os.write(console.node, b"stty %s; echo $((6 * 7))\r" % mode.encode())
    wait_until(lambda: re.search(rb"42\r?\n.*# ", console.printed), "the next prompt")
    said = pull(console, "--timeout", "2s", status=1)
    assert 'node:~#") does not echo' in said and "stty sane" in said
    assert "no shell prompt" not in said and "#0" not in said


@pytest.mark.parametrize("shell, hidden, how", [
    ("bash", [], "after gzip, by base64, checked by md5sum"),
    ("ash", ["base64", "md5sum"], "after gzip, by printf, checked by sha256sum"),
    ("dash", ["base64", *SUMS, *UNZIPPERS], "iB, by printf, checked by cksum"),
    ("ash", ["base64", *SUMS, *UNZIPPERS, "df", "uname", "rm"],
     "iB, by printf, checked by the shell"),
])
def test_push_with_what_the_node_has(node, small_agent, shell, hidden, how):
    console = node(shell, hidden, **({"cksum": shutil.which("cksum")} if "cksum" in how else {}))
    console.damage(6, lines=0.02, chars=0.0005, flips=0.0005, chatter=0.0002)
    assert how in push(console, small_agent)
    assert PUSHED.read_bytes() == small_agent.read_bytes() and info("out.axt")["complete"]
    assert max(map(len, console.typed.split(b"\r"))) < 1024
    console.mend()
    console.typed.clear()
    assert "already" in push(console, small_agent) and b"#p" not in console.typed
    console.check_usable()


def test_push_replaces_a_copy_that_has_changed(node, small_agent):
    console = node("dash")
    push(console, small_agent)
    PUSHED.write_bytes(b"#!/bin/sh\n")
    push(console, small_agent)
    assert PUSHED.read_bytes() == small_agent.read_bytes()


def test_an_interrupted_push_gives_the_echo_back(node, start):
    console = node("dash")
    desk = start(AUXTAP, "pull", console.path, *PATIENTLY, "-o", "out.axt", "--push", AUXTAP,
                 "--push-dir", ".")
    wait_until(lambda: b"#+" in console.typed, "the upload")
    desk.signal(signal.SIGINT)
    assert "interrupted" in desk.finish(1)
    console.check_usable()


def test_push_refuses_another_cpu(node, small_agent):
    arm = bytearray(small_agent.read_bytes())
    arm[18] = 40
    Path("arm").write_bytes(arm)
    console = node()
    assert "is for 32-bit ARM, but the node is" in push(console, "arm", status=1)
    assert b"#p" not in console.typed
    console.check_usable()


def test_push_shuns_a_folder_that_another_could_have_planted(node, small_agent):
    os.makedirs("r a'm/elsewhere")
    PUSHED.parent.symlink_to("elsewhere")
    assert "--push-dir names no folder" in push(node(), small_agent, status=1)
    assert not os.listdir(PUSHED.parent)


@pytest.mark.parametrize("words, status, named", [
    (["-o", "x"], 2, "needs one console"),
    (["tty", "--via", "true", "-o", "x"], 2, "needs one console"),
    (["tty"], 2, "-o FILE"),
    (["tty,fast", "-o", "x"], 2, "TTY[,BAUD]"),
    (["tty", "-o", "x", "--", "-o", "y"], 2, "chooses record's output"),
    (["tty", "-o", "x", "--", "x" * 70000], 2, "the limit is 64 KiB"),
    (["tty", "-o", "x", "--push", __file__], 1, "not an x86-64 or ARM executable"),
    (["/dev/null", "-o", "x"], 2, "terminal"),
])
def test_bad_command_lines(words, status, named):
    assert named in auxtap("pull", *words, status=status).stderr
    assert not os.listdir()
