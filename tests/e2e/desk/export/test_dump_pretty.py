# SPDX-License-Identifier: MIT
"""dump --pretty: wall time, symbols, and fields as the kernel means them."""
import datetime
import ipaddress
import os
import re
import struct

import pytest

import kernel_text
import perf_data
from crafted import save
from crafted_events import FORK, MS, Events, rows
from printed_events import USER, Tracepoint, hit, sample, sideband, tracepoint_file
from product import BUILD, auxtap, run

MMAP, COMM_EXEC = 1, 0x2000
STATE = ('"%s%s", (REC->x & (4 - 1)) ? __print_flags(REC->x & (4 - 1), "|", { 0x01, "S" }, '
         '{ 0x02, "D" }) : "R", REC->x & (1 << 2) ? "+" : ""')
REASON = '"%s", __print_symbolic(REC->x, { 1, "ONE" }, { UNRESOLVED, "TWO" }, { -3, "A_" "B" })'
SEVERITY = '"%s", REC->x == 2 ? "Corrected" : REC->x == 1 ? "Fatal" : "Other"'
ENTER = Tracepoint("raw_syscalls:sys_enter", "long id; u64 args[6]")
EXIT = Tracepoint("raw_syscalls:sys_exit", "long id; long ret")


def pretty(capture):
    return auxtap("dump", "--pretty", capture).stdout.splitlines()


def fields(file):
    return [kernel_text.fields_of(line) for line in pretty(save("made.data", file))]


@pytest.mark.parametrize("field, print_fmt, value, meaning", [
    ("long x", STATE, 0, "R"), ("long x", STATE, 4, "R+"), ("long x", STATE, 3, "S|D"),
    ("long x", STATE, 9, "S|0x8"),
    ("int x", REASON, 1, "ONE"), ("int x", REASON, 2, "2"), ("int x", REASON, 0, "0"),
    ("int x", REASON, -3, "A_B"), ("u32 x", REASON, 2**32 - 3, "A_B"),
    ("u8 x", SEVERITY, 2, "Corrected"), ("u8 x", SEVERITY, 1, "Fatal"),
    ("u8 x", SEVERITY, 0, "Other"),
    ("int x", '"%s", __print_symbolic(REC->x, { TCP_LISTEN, "TCP_LISTEN" })', 10, "TCP_LISTEN"),
    ("int x", '"%s", __print_symbolic(REC->x >> 1, { 1, "WRONG" })', 1, "1"),
    ("int x", '"%s", __print_symbolic(REC->x, { 1, "\x1b[2J" })', 1, r"\x1b[2J"),
    ("u8 x[4]", '"%pI4", REC->x', bytes([127, 0, 0, 1]), "127.0.0.1"),
    ("u32 x", '"%pI4", &REC->x', 0x0100007F, "127.0.0.1"),
    ("void * x", '"%pI4", REC->x', 0x0100007F, "0x100007f"),
    ("u8 x[28]", '"%pISpc", REC->x', b"\2\0\0\x50\x0a\0\0\1", "10.0.0.1:80"),
    ("u8 x[28]", '"%pISpc", REC->x', b"\x0a\0\0\x50" + bytes(19) + b"\1", "[::1]:80"),
    ("u8 x[6]", '"%pM", REC->x', bytes(range(10, 16)), "0a:0b:0c:0d:0e:0f"),
    ("u16 x", '"100%% 0%o", REC->x', 0o644, "0644"),
    ("u32 x", '"%*d %x", 4, 1, REC->x', 255, "0xff"),
    ("u32 x", '"%d", REC->x', 2**32 - 2, "-2"),
    ("u32 x", '"%x %x", REC->x', 255, "255"),
    ("u32 x[2]", '"%s", 1 ? __print_array(REC->x, 2, 4) : ""', b"\xff", "[0xff,0x0]"),
    ("__data_loc cpumask_t x", '"%s", __get_cpumask(x)', b"\x0f\x01\0\0", "0-3,8"),
    ("__rel_loc unsigned long[] x", '"%s", __get_rel_bitmask(x)', b"\x78\x56\x34\x12",
     "0x12345678"),
    ("char x[8]", '"%s", REC->x', b"mark\n", "mark"),
])
def test_a_field_means_what_the_print_fmt_says(field, print_fmt, value, meaning):
    assert fields(hit(field, print_fmt, x=value)) == [{"x": meaning}]


@pytest.mark.parametrize("address", ["::", "::1", "1::", "1:0:0:2:0:0:0:3", "1:0:2:3:4:5:6:7",
                                     "1:0:0:2:3:0:0:4", "fe80::a00:27ff:fe4e:66a1"])
def test_ipv6_addresses_are_as_short_as_pythons(address):
    address = ipaddress.IPv6Address(address)
    assert fields(hit("u8 x[16]", '"%pI6c", REC->x', x=address.packed)) == [{"x": str(address)}]


@pytest.mark.parametrize("kind, name", [(2, "Bad TLP"), (1, "Poisoned")])
def test_one_field_may_choose_the_names_of_another(kind, name):
    print_fmt = ('"%s", REC->kind == 2 ? __print_flags(REC->x, "|", {0x40, "Bad TLP"}) : '
                 '__print_flags(REC->x, "|", {0x40, "Poisoned"})')
    assert fields(hit("u8 kind; u32 x", print_fmt, kind=kind, x=0x40))[0]["x"] == name


def test_only_fields_that_hold_errors_are_named_so():
    assert fields(hit("int error; int ret; int delta", '""', error=-5, ret=-1, delta=-5)) == [
        {"error": "-EIO", "ret": "-1", "delta": "-5"}]


def test_without_pretty_a_field_keeps_its_number():
    file = save("made.data", hit("long x", STATE, x=1))
    assert auxtap("dump", file).stdout.endswith(" x=1\n") and rows(file)[0]["fields"] == {"x": 1}


def enter(number, argument=2**40, **options):
    return sample(1, ENTER.raw(id=number, args=struct.pack("<Q", argument)), **options)


def leave(number, result=0):
    return sample(2, EXIT.raw(id=number, ret=result))


def mapped(start, path):
    return sideband(MMAP, struct.pack("<IIQQQ32s", 42, 42, start, 4096, 0, path), USER)


def calls(arch, *records):
    return [line["id"] for line in fields(tracepoint_file([ENTER, EXIT], records, arch))]


@pytest.mark.parametrize("arch, headers", [
    ("x86_64", "/usr/include/x86_64-linux-gnu"), ("aarch64", "/usr/aarch64-linux-gnu/include"),
    ("armv7l", "/usr/arm-linux-gnueabihf/include")])
def test_every_call_has_the_name_that_the_kernels_headers_give_it(arch, headers):
    def preprocessed(option, text=""):
        return run("cc", "-E", "-nostdinc", "-D__ARM_EABI__", "-I", headers, option, "-",
                   input="#include <asm/unistd.h>\n" + text).stdout

    names = set(re.findall(r"#define __NR_([a-z_][a-z0-9_]*) ", preprocessed("-dM")))
    names -= {"syscalls", "arch_specific_syscall", "arm_sync_file_range"}
    sums = re.findall(r'"(\w+)"(.*)', preprocessed("-P", "".join(f'"{name}" __NR_{name}\n'
                                                                 for name in names)))
    numbers = {sum(map(int, re.findall(r"\d+", text))): name for name, text in sums}
    assert len(numbers) > 300
    assert calls(arch, *map(enter, numbers)) == list(numbers.values())


def test_a_call_is_named_only_once_its_task_is_known_to_be_64_bit():
    run_anew = sideband(perf_data.COMM, struct.pack("<II8s", 42, 42, b"new"), COMM_EXEC)
    fork = sideband(FORK, struct.pack("<IIIIQ", 43, 42, 43, 42, 0))
    assert calls("x86_64", enter(3, 0), enter(3), leave(3), fork, enter(3, 0, tid=43),
                 run_anew, mapped(0xF7000000, b"[vdso]"), enter(3, 0),
                 run_anew, mapped(2**46, b"[vdso]"), leave(59)) == [
        "3", "close", "close", "close", "3", "execve"]


def test_an_arm_program_on_arm64_has_its_own_calls():
    run_anew = sideband(perf_data.COMM, struct.pack("<II8s", 42, 42, b"new"), COMM_EXEC)
    assert calls("aarch64", mapped(0xF7000000, b"[sigpage]"), enter(11, 0),
                 run_anew, mapped(2**46, b"[vdso]"), leave(11), enter(11, 0),
                 run_anew, leave(221)) == ["execve", "11", "listxattr", "execve"]


def test_calls_of_other_architectures_keep_their_numbers():
    assert calls("riscv64", enter(3)) == calls("i686", enter(3)) == ["3"]


def test_a_live_failure_shows_its_call_its_error_and_its_time():
    before = datetime.datetime.now(datetime.timezone.utc)
    auxtap("record", "-e", "raw_syscalls:sys_enter,raw_syscalls:sys_exit", "-o", "calls.axt", "--",
           "sh", "-c", "cd /nonesuch; true")
    line, = (line for line in pretty("calls.axt") if line.endswith(" id=chdir ret=-ENOENT"))
    moment = datetime.datetime.strptime(line[:27], "%Y-%m-%d %H:%M:%S.%f%z")
    assert before < moment < datetime.datetime.now(datetime.timezone.utc)


def test_every_kind_of_line_starts_with_the_wall_time():
    made = Events("i2c")
    made.hit(1 * MS, "i2c_result", ret=-6)
    made.log(2 * MS, "hello")
    made.loss(3 * MS, 4 * MS)
    lines = auxtap("dump", "--pretty", made.save(), status=3).stdout.splitlines()
    assert [line[:27] for line in lines] == [f"2023-11-14 22:13:20.00{n}000Z" for n in (1, 2, 3)]
    assert lines[0].endswith(" ret=-ENXIO")


def test_a_stack_follows_its_sample():
    auxtap("record", "-e", "sched:sched_switch", "-g", "--kallsyms", "-o", "sleep.axt", "--",
           "sleep", "0.01")
    assert re.search(r" prev_state=S .*\n(\t.*\n)*\t\w*nanosleep\+0x\w+ \(\[kernel",
                     "\n".join(pretty("sleep.axt")))


@pytest.mark.slow
def test_live_meanings_are_those_of_the_kernels_own_text():
    script = kernel_text.recording_script(["sched:*", "kmem:*", "timer:*"], ".")
    run("unshare", "-m", "sh", "-c", "mount -t tracefs tracefs /sys/kernel/tracing;" + script,
        env={**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"})
    kernel_text.check(".")
