# SPDX-License-Identifier: MIT
"""Stacks, registers, kernel symbols and the kernel's log, read back with stock perf."""
import json
import platform
import re
import signal
import stat
import struct
import subprocess
import uuid
from pathlib import Path

import pytest

import axt
from product import AUXTAP, auxtap, info, perf, run
from profiles import WHOLE_STACK, advised_report, build_nested, registers, script

SHALLOW = "one frame deep"
CAPTURE = "auxtap.axt"
on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="names x86 registers")


def record(*words, **options):
    return auxtap("record", "-e", "cpu-clock", "-F", "500", *words, **options)


def test_frame_pointers_give_whole_stacks():
    assert SHALLOW not in record("-g", "--", build_nested("./nested")).stderr
    assert WHOLE_STACK.search(re.sub(r"\b[0-9a-f]+ ", "", script(CAPTURE, "-F", "ip,sym")))


@on_x86
def test_without_frame_pointers_it_warns_and_dwarf_mends_it(start):
    program = build_nested("./nested", "-fomit-frame-pointer", "-DNO_FRAMES")
    said = record("-g", "-o", "fp.axt", "--", program).stderr
    assert said.count(SHALLOW) == 1 and "--call-graph dwarf" in said

    running = start(program, "wait", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    running.popen.stdout.readline()
    agent = start(AUXTAP, "record", "-e", "cpu-clock", "-F", "200", "--call-graph", "dwarf,1001",
                  "-g", "-p", running.pid)
    agent.wait_for_start()
    running.popen.stdin.close()
    assert SHALLOW not in agent.finish()
    assert WHOLE_STACK.search(re.sub(r"\b[0-9a-f]+ ", "", script(CAPTURE, "-F", "ip,sym")))
    assert "sample_stack_user: 1008" in perf("evlist", "-v").stdout


@on_x86
@pytest.mark.parametrize("option, names", [
    ("--user-regs=R15,sp,ax", "ax sp r15"),
    ("--user-regs", "ax bx cx dx si di bp sp ip flags cs ss r8 r9 r10 r11 r12 r13 r14 r15"),
])
def test_user_registers(option, names):
    record(option, "--", build_nested("./nested"))
    assert registers(CAPTURE) == names.split()


@pytest.mark.parametrize("words, message", [
    ("--call-graph lbx", 'got "lbx", expected fp, dwarf'),
    ("--call-graph dwarf,64K", "1 to 65528 bytes"),
    ("--call-graph dwarf,0", "1 to 65528 bytes"),
    ("--call-graph dwarf --buffer-size 8K", "too small for stacks of 8 KiB"),
    ("--user-regs=sp,zz", 'no register "zz"'),
    ("--user-regs=sp,", 'no register ""'),
    ("--user-regs=-", 'no register "-"'),
    ("-e kmsg:u", "leave out its terms"),
    ("-e kmsg --filter x", "leave out its terms"),
    ("-e {kmsg,cs}", "cannot be in a group"),
    ("-e {cs,kmsg}", "cannot be in a group"),
    ("-e kmsg -p 1", "-p does not apply"),
    ("-e kmesg", "did you mean kmsg"),
])
def test_bad_options_are_explained(words, message):
    assert message in auxtap("record", "--duration", "1ms", *words.split(), status=2).stderr
    assert not Path(CAPTURE).exists()


def test_kallsyms_is_written_beside_the_export_and_the_advice_runs():
    in_kernel = "dd if=/dev/urandom of=/dev/null bs=1M count=64"
    record("--kallsyms", "--", "sh", "-c", f"{in_kernel} && {build_nested('./nested')}")
    report = advised_report(CAPTURE, "it's $HOME.data")
    assert "[.] inner" in report and re.search(r"\[k\] [a-z_]+\b", report)
    symbols = Path("it's $HOME.data.kallsyms")
    assert " T _stext\n" in symbols.read_text()
    assert stat.S_IMODE(symbols.stat().st_mode) == 0o600

    Path("p.kallsyms").write_text("mine")
    assert "exists" in auxtap("export", CAPTURE, "--to", "perf", "-o", "p", status=1).stderr
    assert Path("p.kallsyms").read_text() == "mine" and not Path("p").exists()
    assert b"left out" in auxtap("export", CAPTURE, "--to", "perf", "-o", "-", text=False).stderr


def test_info_gives_the_share_of_exact_ips():
    record("--", build_nested("./nested"))
    auxtap("export", CAPTURE, "--to", "perf", "-o", "perf.data")
    assert info(CAPTURE)["exact_ip_samples"] == 0
    data = bytearray(Path("perf.data").read_bytes())
    at, size = struct.unpack_from("<QQ", data, 40)
    end, samples = at + size, []
    while at < end:
        kind, _, size = struct.unpack_from("<IHH", data, at)
        samples += [at] * (kind == 9)
        at += size
    for at in samples[::4]:
        data[at + 5] |= 0x40
    Path("perf.data").write_bytes(data)
    exact = len(samples[::4])
    assert info("perf.data")["exact_ip_samples"] == exact
    assert f" {exact * 100 // len(samples)}% with an exact IP" in auxtap("info", "perf.data").stdout


def test_kmsg_alone_delivers_new_lines_as_text(start):
    old, new = uuid.uuid4().hex, uuid.uuid4().hex
    Path("/dev/kmsg").write_text(f"<7>{old}\n")
    agent = start(AUXTAP, "record", "-e", "kmsg")
    agent.wait_for("recording kmsg")
    Path("/dev/kmsg").write_text(f"<7>{new} %s \x1b[2J\n")
    agent.signal(signal.SIGINT)
    agent.finish()
    summary, shown = info(CAPTURE), script(CAPTURE)
    assert [event["name"] for event in summary["events"]] == ["kmsg"]
    assert summary["log_lines"] == len(shown.splitlines()) and summary["samples"] == 0
    assert f"kmsg: <7> {new} %s \\x1b[2J\n" in shown and old not in shown
    piped = run("sh", "-c", f"{AUXTAP} export {CAPTURE} --to perf -o - | perf script -i -")
    assert new in piped.stdout
    frames = [frame for frame in axt.read(Path(CAPTURE).read_bytes())[1] if frame.type == axt.LOG]
    time_ns, = struct.unpack_from("<Q", frames[-1].data)
    assert 0 < time_ns - summary["start_ns"] < summary["duration_ns"]


def test_kmsg_is_on_the_clock_of_the_tracepoints():
    mark = uuid.uuid4().hex
    auxtap("record", "-e", "sched:sched_process_exec,kmsg", "--",
           "sh", "-c", f"echo '<7>{mark}' >/dev/kmsg; exec /bin/true")
    assert re.search(f"filename=\\S*/sh .*{mark}.*filename=/bin/true", script(CAPTURE), re.S)


def test_kmsg_in_a_dry_run():
    plan = json.loads(auxtap("record", "-e", "kmsg", "--dry-run", "--json").stdout)
    assert plan["kmsg"] and plan["events"] == []
