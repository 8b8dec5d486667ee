# SPDX-License-Identifier: MIT
"""Synthetic hits of probes and watchpoints, and synthetic readings of counters."""
import struct

import axt
import perf_data
from crafted_events import MS, S, US, Events
from crafted_profiles import IN_KERNEL, KALLSYMS, SECTION_KALLSYMS

PROBE_PMU, BREAKPOINT, REGS_USER, REGS_INTR = 8, 5, 1 << 12, 1 << 18
SECTION_COUNTERS, COUNTERS, COUNTER_SOURCE = 14, 8, 65533
# The numbers of the kernel's asm/perf_regs.h: the arguments, the result and the stack pointer.
REGISTERS = {"x86_64": ([5, 4, 3, 2, 16, 17], 0, 7), "aarch64": (range(8), 0, 31),
             "armv7l": (range(4), 0, 13)}


class Probes(Events):
    """Each event is named as it is typed. Hits name it by its place among them."""

    def __init__(self, *names, arch="x86_64"):
        super().__init__("no tracepoint")
        self.probes, self.arch = names, arch
        identity = self.sections[axt.IDENTITY, 0]
        self.sections[axt.IDENTITY, 0] = identity.replace(axt.text("aarch64"), axt.text(arch))
        self.describe(SECTION_KALLSYMS, 0, KALLSYMS)
        for number, name in enumerate(names):
            attr = bytearray(perf_data.attr(BREAKPOINT if "mem:" in name else PROBE_PMU))
            if "probe:" in name:
                in_user = name.startswith("u")
                struct.pack_into("<Q", attr, 24, perf_data.IP_TID_TIME_CPU_IDENTIFIER |
                                 (REGS_USER if in_user else REGS_INTR))
                struct.pack_into("<Q", attr, 80 if in_user else 96,
                                 sum(1 << bit for bit in self.registers(name, [], 0)))
            self.event(name, bytes(attr), [number + 1])

    def registers(self, name, values, frame):
        arguments, result, stack_pointer = REGISTERS[self.arch]
        if "retprobe:" in name:
            return {result: sum(values), stack_pointer: frame + 8 * (self.arch == "x86_64")}
        return {**dict(zip(arguments, [*values, *[0] * 8])), stack_pointer: frame}

    def fire(self, time_ns, number, *values, tid=42, cpu=0, frame=0x8000, ip=0x1000, abi=2):
        body = struct.pack("<QQIIQQ", number + 1, ip, 42, tid, axt.START_NS + time_ns, cpu)
        if "probe:" in self.probes[number]:
            registers = sorted(self.registers(self.probes[number], values, frame).items())
            body += struct.pack(f"<{len(registers) + 1}Q", abi, *(value for _, value in registers))
        self.put(time_ns, axt.RECORDS, cpu,
                 data=perf_data.record(perf_data.SAMPLE, body, IN_KERNEL))

    def counter(self, name, unit="", scale="", is_level=False):
        self.describe(SECTION_COUNTERS, 0, b"".join(map(axt.text, (name, unit, scale))) +
                      struct.pack("<IQ", is_level, S))

    def read(self, time_ns, counter, value, running_ns=None, cpu=0):
        self.put(time_ns, COUNTERS, COUNTER_SOURCE, data=struct.pack(
            "<QIIQQQ", axt.START_NS + time_ns, counter, cpu, value, time_ns,
            time_ns if running_ns is None else running_ns))


def probes_and_counters():
    """Two calls of vfs_read, a watchpoint's hit, and five kinds of counter over two seconds."""
    capture = Probes("kprobe:vfs_read", "kretprobe:vfs_read", "mem:jiffies:w")
    capture.counter("msr/tsc/")
    capture.counter("power/energy-pkg/", "Joules", "2.5e-1")
    capture.counter("cycles")
    capture.counter("branches")
    capture.counter("cqm/occupancy/", "Bytes", is_level=True)
    capture.comm(0, 42, b"reader")
    for second in range(3):
        now_ns = second * S
        for cpu in 0, 1:
            capture.read(now_ns, 0, 7 + second * 3 * 10**10, cpu=cpu)
        capture.read(now_ns, 1, 100 + second * 5)
        capture.read(now_ns, 2, min(second, 1) * 1000, running_ns=min(now_ns, S) // 2)
        capture.read(now_ns, 3, 0, running_ns=0)
        capture.read(now_ns, 4, 900 - second * 100)
        if second < 2:
            capture.fire(now_ns + MS, 0, 3, 0x7ffc1000, 512)
            capture.fire(now_ns + MS + (second + 1) * 40 * US, 1, [512, 2**64 - 5][second])
    capture.fire(2 * S, 2, ip=0xffffffff81000108)
    return capture


def probed_and_counted():
    return probes_and_counters().save()
