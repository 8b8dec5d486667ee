# SPDX-License-Identifier: MIT
"""Synthetic captures of tracepoints, with the fields that Linux 6.12 gives them."""
import json
import re
import struct

import axt
import perf_data
from crafted import save
from product import auxtap

TRACEPOINT, NOTE, TRIGGER, FORK = 2, 6, 1, 7
RAW = 1 << 10
NRCPUS = 7
TRIGGER_IDS, SECOND_CPU_IDS = 100, 1000
LOG_SOURCE, LOG_TRACEPOINT, LOG_ID = 65534, 65535, 2**62
US, MS, S = 10**3, 10**6, 10**9

TYPES = {"int": "i", "__s16": "h", "__u16": "H", "u16": "H", "u8": "B", "__u8": "B", "u32": "I",
         "u64": "Q", "bool": "B", "dev_t": "I", "sector_t": "Q", "unsigned int": "I", "char": "s",
         "void *": "Q"}
I2C_MESSAGE = "int adapter_nr; __u16 msg_nr; __u16 addr; __u16 flags; __u16 len"
SMBUS_DATA = ("int adapter_nr; __u16 addr; __u16 flags; __u8 command; __u8 len; u32 protocol; "
              "__u8 buf[34]")
BLOCK = "dev_t dev; sector_t sector; unsigned int nr_sector; {}char rwbs[8]; __data_loc char[] cmd"
WAKEUP = "char comm[16]; int pid; int prio; int target_cpu"
FORMATS = {
    "sched:sched_wakeup": WAKEUP,
    "sched:sched_wakeup_new": WAKEUP,
    "sched:sched_migrate_task": "char comm[16]; int pid; int prio; int orig_cpu; int dest_cpu",
    "filelock:flock_lock_inode": "u64 i_ino; dev_t s_dev; u8 type; int ret",
    "syscalls:sys_enter_flock": "int __syscall_nr; u64 fd; u64 cmd",
    "syscalls:sys_exit_flock": "int __syscall_nr; u64 ret",
    "i2c:i2c_write": I2C_MESSAGE + "; __data_loc __u8[] buf",
    "i2c:i2c_read": I2C_MESSAGE,
    "i2c:i2c_reply": I2C_MESSAGE + "; __data_loc __u8[] buf",
    "i2c:i2c_result": "int adapter_nr; __u16 nr_msgs; __s16 ret",
    "smbus:smbus_read": "int adapter_nr; __u16 flags; __u16 addr; __u8 command; u32 protocol",
    "smbus:smbus_write": SMBUS_DATA,
    "smbus:smbus_reply": SMBUS_DATA,
    "smbus:smbus_result": "int adapter_nr; __u16 addr; __u16 flags; __u8 read_write; __u8 command; "
                          "__s16 res; u32 protocol",
    "nvme:nvme_setup_cmd": "char disk[32]; int ctrl_id; int qid; u8 opcode; u8 flags; u8 fctype; "
                           "u16 cid; u32 nsid; bool metadata; u8 cdw10[24]",
    "nvme:nvme_complete_rq": "char disk[32]; int ctrl_id; int qid; int cid; u64 result; "
                             "u8 retries; u8 flags; u16 status",
    "block:block_getrq": BLOCK.format(""),
    "block:block_rq_issue": BLOCK.format("unsigned int bytes; "),
    "block:block_rq_requeue": BLOCK.format(""),
    "block:block_rq_complete": BLOCK.format("int error; "),
    "ras:aer_event": "__data_loc char[] dev_name; u32 status; u8 severity; u8 tlp_header_valid; "
                     "u32 tlp_header[4]",
    "sched:sched_switch": "char prev_comm[16]; int prev_pid; int prev_prio; u64 prev_state; "
                          "char next_comm[16]; int next_pid; int next_prio",
    "sched:sched_waking": WAKEUP,
    "irq:irq_handler_entry": "int irq; __data_loc char[] name",
    "irq:irq_handler_exit": "int irq; int ret",
    "irq:softirq_entry": "unsigned int vec",
    "irq:softirq_exit": "unsigned int vec",
    "skb:kfree_skb": "void * skbaddr; void * location; u16 protocol",
    "thermal:thermal_zone_trip": "__data_loc char[] thermal_zone; int id; int trip; u32 trip_type",
    "net:netif_rx": "void * skbaddr; unsigned int len; __data_loc char[] name",
    "i2c_slave:i2c_slave": "int adapter_nr; int ret; __u16 addr; __u16 len; u32 event; __u8 buf[1]",
}
PRINT_FORMATS = {
    "thermal:thermal_zone_trip":
        '"trip_type=%s", __print_symbolic(REC->trip_type, { 1, "PASSIVE"}, { 0, "ACTIVE"})',
}


def fields_of(event):
    """Yield each field's declaration, name, struct code and offset."""
    offset = 8
    for declaration in FORMATS[event].split("; "):
        kind, name = declaration.rsplit(" ", 1)
        name, _, count = name.rstrip("]").partition("[")
        code = TYPES.get(kind, "I")
        offset += -offset % struct.calcsize(code)
        yield declaration, name, count + code, offset
        offset += struct.calcsize(count + code)


def blob(text):
    return struct.pack("<Q", len(text)) + text.encode()


def tracing_data(events):
    data = (b"\x17\x08Dtracing0.6\0\0\x08\0\x10\0\0header_page\0" + blob("") + b"header_event\0" +
            blob("") + struct.pack("<II", 0, len(events)))
    for number, event in enumerate(events, 1):
        system, name = event.split(":")
        data += system.encode() + struct.pack("<xI", 1) + blob(
            f"name: {name}\nID: {number}\nformat:\n" +
            "".join(f"\tfield:{declaration};\toffset:{offset};\tsize:{struct.calcsize(code)};"
                    f"\tsigned:{int(code in 'ih')};\n"
                    for declaration, _, code, offset in fields_of(event)) +
            "\nprint fmt: %s\n" % PRINT_FORMATS.get(event, '""'))
    return data + bytes(16)


def raw_data(event, values):
    fields = list(fields_of(event))
    raw = bytearray(fields[-1][3] + struct.calcsize(fields[-1][2]))
    for declaration, name, code, offset in fields:
        if name not in values:
            continue
        value = values[name]
        if declaration.startswith("__data_loc"):
            value, raw = len(value) << 16 | len(raw), raw + value
        struct.pack_into("<" + code, raw, offset, *(value if type(value) is list else [value]))
    return bytes(raw + bytes(-(len(raw) + 4) % 8))


class Events(axt.Capture):
    """Times count from the capture's start. Each CPU is the source of its number."""

    def __init__(self, *systems, attr_flags=0, online_cpus=2, triggers=()):
        super().__init__()
        self.names = [name for name in FORMATS if name.startswith(systems) or name in triggers]
        self.now_ns = 0
        events = [(name, number, number) for number, name in enumerate(self.names, 1)
                  if name.startswith(systems)]
        events += [(f"trigger/{name}", number, number + TRIGGER_IDS)
                   for number, name in enumerate(self.names, 1) if name in triggers]
        for name, tracepoint, number in [*events, ("kmsg", LOG_TRACEPOINT, LOG_ID)]:
            attr = bytearray(perf_data.attr(TRACEPOINT, tracepoint))
            struct.pack_into("<QQQ", attr, 24, perf_data.IP_TID_TIME_CPU_IDENTIFIER | RAW, 0,
                             perf_data.SAMPLE_ID_ALL | attr_flags)
            self.event(name, bytes(attr), [number, number + SECOND_CPU_IDS])
        self.describe(axt.FEATURE, 1, tracing_data(self.names))
        self.describe(axt.FEATURE, NRCPUS, struct.pack("<II", online_cpus, online_cpus))
        for cpu in 0, 1:
            self.source(f"cpu{cpu}", cpu, 1, cpu=cpu)
        self.source("kmsg", LOG_SOURCE, LOG_ID, cpu=axt.NO_CPU)

    def put(self, time_ns, kind, source=0, meta=b"", data=b"", flags=0):
        self.now_ns = max(self.now_ns, time_ns)
        self.frames.append(axt.encode(axt.Frame(kind, flags, self.run, source, len(self.frames),
                                                axt.START_NS + self.now_ns, meta, data)))

    def hit(self, time_ns, short_name, cpu=0, tid=42, starts_round=False, trigger=False, **values):
        event, = (name for name in self.names if name.endswith(":" + short_name))
        body = struct.pack("<QQIIQQ", self.names.index(event) + 1 + TRIGGER_IDS * trigger, 0x1000,
                           42, tid, axt.START_NS + time_ns, cpu)
        body += axt.counted(raw_data(event, values))
        self.put(time_ns, axt.RECORDS, cpu, data=perf_data.record(perf_data.SAMPLE, body),
                 flags=axt.STARTS_ROUND * starts_round)

    def sideband(self, time_ns, kind, body):
        self.put(time_ns, axt.RECORDS, data=perf_data.record(
            kind, body + perf_data.sample_id(1, axt.START_NS + time_ns)))

    def comm(self, time_ns, tid, name):
        self.sideband(time_ns, perf_data.COMM, struct.pack("<II16s", 42, tid, name))

    def fork(self, time_ns, tid, parent):
        self.sideband(time_ns, FORK, struct.pack("<IIIIQ", 42, 42, tid, parent, 0))

    def log(self, time_ns, *lines):
        """A line is at error level, unless it starts with a priority such as <4>."""
        parts = (re.fullmatch(r"(?:<(\d+)>)?(.*)", line, re.S).groups("3") for line in lines)
        self.put(time_ns, axt.LOG, LOG_SOURCE, data=b"".join(
            struct.pack("<QQHH", axt.START_NS + time_ns + at, at, int(priority), len(line) + 1) +
            line.encode() + b"\0" for at, (priority, line) in enumerate(parts)))

    def loss(self, since_ns, time_ns, records=5, cause=axt.RING_FULL):
        self.put(time_ns, axt.GAP, meta=axt.GAP_META.pack(cause, 0, 1, axt.START_NS + since_ns,
                                                          axt.UNKNOWN, 0, records))

    def note(self, time_ns, kind, text=b"", value=0):
        self.put(time_ns, NOTE, meta=struct.pack("<IQQ", kind, axt.START_NS + time_ns, value),
                 data=text)

    def save(self, end_ns=0, name="events.axt"):
        self.put(end_ns, axt.END)
        return save(name, self.segment())


def exported_table(capture, table, form, *words, **options):
    return auxtap("export", capture, "--to", form, "--table", table, "-o", "-", *words,
                  **options).stdout


def rows(capture, *words, table="events", **options):
    return [json.loads(line)
            for line in exported_table(capture, table, "jsonl", *words, **options).splitlines()]
