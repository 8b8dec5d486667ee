# SPDX-License-Identifier: MIT
"""Synthetic captures of the scheduler, with stacks and the kernel's symbols. Times are in ms."""
import collections
import struct

import axt
import perf_data
from crafted_events import FORK, MS, RAW, TRACEPOINT, Events, raw_data

Task = collections.namedtuple("Task", "tid name prio", defaults=[120])
IDLE = Task(0, "swapper")
STATES = {"R": 0, "S": 1, "D": 2, "T": 4, "Z": 0x20, "I": 0x80, "R+": 0x100, "D|N": 0x402}
CALLCHAIN, KALLSYMS, HARD_INTERRUPT = 1 << 5, 8, 0x08
KERNEL_CONTEXT, USER_CONTEXT = 2**64 - 128, 2**64 - 512
KERNEL_TEXT, FUNCTION_BYTES = 0xffffffff81000000, 0x100
USUAL_EVENTS = ("sched:sched_switch", "sched:sched_waking", "sched:sched_wakeup_new",
                "sched:sched_migrate_task")


class Schedule(Events):
    """Both CPUs start idle. It remembers who runs on each, and fills that into the samples."""

    def __init__(self, *events, **options):
        self.running, self.functions = [IDLE, IDLE], []
        super().__init__(*(events or USUAL_EVENTS), **options)

    def event(self, name, attr, ids, trace_kind=0):
        attr = bytearray(attr)
        assert attr[0] == TRACEPOINT
        struct.pack_into("<Q", attr, 24, perf_data.IP_TID_TIME_CPU_IDENTIFIER | RAW | CALLCHAIN)
        super().event(name, bytes(attr), ids, trace_kind)

    def chain(self, stack):
        """A stack is names of kernel functions, innermost first, and then perhaps "user"."""
        entries = [KERNEL_CONTEXT] if stack else []
        for name in stack.split():
            if name == "user":
                entries += [USER_CONTEXT, 0x401000]
                continue
            if name not in self.functions:
                self.functions.append(name)
            entries.append(KERNEL_TEXT + self.functions.index(name) * FUNCTION_BYTES + 8)
        return struct.pack(f"<Q{len(entries)}Q", len(entries), *entries)

    def fire(self, ms, event, cpu=0, stack="", flags=0, **values):
        tid = self.running[cpu].tid
        raw = struct.pack("<HBBI", 0, flags, 0, tid) + raw_data(event, values)[8:]
        body = struct.pack("<QQIIQQ", self.names.index(event) + 1, 0, tid, tid,
                           axt.START_NS + round(ms * MS), cpu)
        self.put(round(ms * MS), axt.RECORDS, cpu, data=perf_data.record(
            perf_data.SAMPLE, body + self.chain(stack) + axt.counted(raw)))

    def switch(self, ms, task, state="R", cpu=0, stack=""):
        """Give the CPU to the task. The one that had it is left in this state."""
        last = self.running[cpu]
        self.fire(ms, "sched:sched_switch", cpu, stack, prev_comm=last.name.encode(),
                  prev_pid=last.tid, prev_prio=last.prio, prev_state=STATES[state],
                  next_comm=task.name.encode(), next_pid=task.tid, next_prio=task.prio)
        self.running[cpu] = task

    def wake(self, ms, task, cpu=0, target=0, event="sched_waking", **options):
        self.fire(ms, "sched:" + event, cpu, comm=task.name.encode(), pid=task.tid,
                  prio=task.prio, target_cpu=target, **options)

    def migrate(self, ms, task, cpu):
        self.fire(ms, "sched:sched_migrate_task", cpu, pid=task.tid, dest_cpu=cpu)

    def kernel_thread(self, task):
        self.sideband(1, FORK, struct.pack("<IIIIQ", task.tid, 2, task.tid, 2, 0))

    def add_symbols(self):
        self.describe(KALLSYMS, 0, "".join(
            f"{KERNEL_TEXT + number * FUNCTION_BYTES:x} T {name}\n"
            for number, name in enumerate([*self.functions, "_etext"])).encode())

    def stop(self, ms):
        """The recorder wakes up to end the capture, which is then saved."""
        self.switch(ms, Task(999, "auxtap"), cpu=1)
        self.add_symbols()
        return self.save(round(ms * MS))
