# SPDX-License-Identifier: MIT
"""Synthetic first inputs. The function NAME serves fuzz_NAME.c; a target may have none."""
import struct
import tempfile
from pathlib import Path

import armour
import axt
import axt_codec
import crafted
import crafted_events
import crafted_i2c
import crafted_probes
import crafted_profiles
import crafted_schedule
import device_shapes
import i2c_trees
import perf_data as perf
import printed_events
import tlps
import wire_peer as wire
from product import KEPT


def ptt_entries(words):
    return b"".join(struct.pack("<4I", 0x40000000 | n << 4, 0x01000000, 0x1000 + 64 * n, n)
                    .rjust(4 * words, b"\xff") for n in range(32))


def mapping():
    return perf.record(perf.MMAP2, struct.pack("<IIQQQB3x20sII", 1, 1, 0, 4096, 0, 20, b"id", 5, 2)
                       + b"/bin/true\0".ljust(16, b"\0") + perf.sample_id(crafted.CLOCK_ID),
                       misc=0x4002)


def pmbus_and_ipmb():
    made = crafted_i2c.Traffic()
    i2c_trees.describe_tree(made, i2c_trees.client(4, 0x58, "pmbus"))
    return made.play(crafted_i2c.i2c_call(4, 0x58, b"\0\1"), crafted_i2c.read_word(4, 0x58, 0x79),
                     crafted_i2c.target(4, 0x10, b"ab")).end().segment()


def probes_and_counters():
    made = crafted_probes.probes_and_counters()
    made.put(2 * crafted_events.S, axt.END)
    return made.segment()


def axt_files():
    yield probes_and_counters()
    yield pmbus_and_ipmb()
    for origin in axt.LIVE, axt.REPLAY:
        built = crafted.live(origin=origin)
        built.describe(axt.FEATURE, perf.HOSTNAME, axt.text("node"))
        built.describe(axt.COMMAND_LINE, 0, b"auxtap\0record\0")
        built.describe(axt.VDSO, 0, Path("/bin/true").read_bytes()[:1024])
        built.records(mapping() + perf.sample(crafted.CLOCK_ID, 5), flags=axt.STARTS_ROUND)
        for cause in range(4):
            built.aux(bytes(32), source=1 + cause % 2, flags=cause // 2)
            built.gap(cause, aux_bytes=16 * cause, records=cause)
        yield built.end().segment()


def window_and_history():
    """The description, and the numbered frames: a window of two, and one that follows it."""
    built = crafted.live()
    built.records(mapping())
    built.end()
    built.records(mapping())
    return b"".join(built.description()), built.frames


def ring_image():
    description, numbered = window_and_history()
    ring = b"".join(numbered)
    names, tail = mapping(), len(ring) + 7
    sizes = struct.pack("<6Q", len(names), len(ring), len(description), tail + len(ring), tail,
                        len(names))
    window = struct.pack("<40xQ", tail + len(ring) - len(numbered[-1]))
    ring = ring[-7:] + ring[:-7]
    yield b"\x89AXRING1" + sizes + names + ring + description
    yield b"\x89AXRING2" + sizes + window + description + names + ring


def mirror():
    """The target puts a header where it belongs, and spreads the rest over the slot's pieces."""
    description, numbered = window_and_history()
    ring, names = b"".join(numbered), mapping()
    end, count = len(ring) - len(numbered[-1]), len(numbered)
    header = struct.pack("<8s8x4s4B8I5Q", b"\x89AXMIRR1", ring[8:12], 1, 1, 0, 0, 0, 0,
                         len(description), 0, len(description), 0, len(names), 0,
                         len(names), len(ring), 0, 0, 0)
    header += struct.pack("<40x4Q40x4Q", 0, end, 0, count - 1, end, len(ring), count - 1, count)
    yield header.ljust(408, b"\0") + 2 * description + names + ring


def pstore_log():
    yield b"Panic#1 Part1\n<0>[   12.345678] Kernel panic - not syncing\n\n[ 1.000000][ T1] \xff"


def describe_slice(made, flags, selection):
    made.describe(19, 0, bytes(16) + struct.pack("<I4Q", flags, axt.START_NS, 0, 900, 40) +
                  axt.text(selection))


def pcie():
    for wide in False, True:
        trace = tlps.Trace(wide, tracers=2).device(tlps.NVME, "nvme0")
        trace.setup(tlps.NVME, bars=[(0xE000_0000, 0x4000)], queues=2, interrupts=(0xFEE0_0000, 4))
        trace.tlps([tlps.write(tlps.HOST, 0xE000_1008, 4), tlps.write(tlps.NVME, 0xFEE0_0000, 4)])
        trace.tlps([tlps.read(tlps.NVME, 1), tlps.completion(tlps.NVME, 1, left=128),
                    tlps.completion(tlps.NVME, 1, status=tlps.UR), tlps.read(tlps.NVME, 2)])
        trace.gap(axt.RING_FULL, aux_bytes=64)
        trace.trigger("aer")
        trace.tlps([tlps.write(tlps.NIC, bits=tlps.POISON), tlps.message(tlps.NIC, 0x33)], source=2)
        yield trace.end().segment()
    part = tlps.Trace()
    describe_slice(part, 0x12, "--tag 1")
    part.add(9, 1, data=bytes([16, 1, 1, 0, 7, 90, 0, 1, 3, 30, 21]))
    yield part.tlps([tlps.read(tlps.NVME, 1), tlps.completion(tlps.NVME, 2)]).end().segment()


def header_log():
    yield b"TLP Header: 0x20000001 0x0501000f 0000000000 0x00000040 E-E Prefixes: 0x91000007"
    yield (b"> [Hardware Error]: device_id: 0000:31:00.1 TLP Header: 40000001 0300\n"
           b"> 040f a0001000\n00000000\n31:00.1 x HeaderLog: 1 "
           b"aer_event: 0000:31:00.0 TLP\nHeader={0x1,0x2,0x3,0x4}")


def frames():
    yield from axt_files()


def perf_files():
    attr, ids = perf.attr(crafted.PTT_PMU), struct.pack("<Q", crafted.CLOCK_ID)
    filters = b"AXFILTER" + axt.counted(bytes(8) + axt.counted(b"ret < 0\0"))
    features = {perf.HOSTNAME: axt.text("node"),
                11: struct.pack("<I", 1) + axt.text("auxtap") + filters,
                12: struct.pack("<II", 1, len(attr)) + attr + b"\1\0\0\0" + axt.text("e") + ids,
                16: struct.pack("<II", 1, crafted.PTT_PMU) + axt.text("hisi_ptt0_2")}
    data = (perf.record(perf.AUXTRACE_INFO, struct.pack("<QQ", crafted.PTT, crafted.PTT_PMU)) +
            mapping() + perf.sample(crafted.CLOCK_ID, 5) + perf.record(perf.LOST, ids * 2) +
            perf.record(perf.AUX, struct.pack("<3Q", 0, 32, 1)) +
            perf.record(perf.AUXTRACE, struct.pack("<3Q4I", 32, 0, 0, 0, 0, 0, 0)) + bytes(32))
    yield (b"PERFILE2" + struct.pack("<Q", 16) + perf.record(perf.ATTR, attr + ids) +
           b"".join(perf.record(perf.FEATURE, struct.pack("<Q", bit) + feature)
                    for bit, feature in features.items()) + data)
    entry = attr + struct.pack("<QQ", 104, len(ids))
    file = (struct.pack("<8s8Q", b"PERFILE2", 104, len(entry), 112, len(entry), 112 + len(entry),
                        len(data), 0, 0) +
            sum(1 << bit for bit in features).to_bytes(32, "little") + ids + entry + data)
    at = len(file) + 16 * len(features)
    for feature in features.values():
        file += struct.pack("<QQ", at, len(feature))
        at += len(feature)
    yield file + b"".join(features.values())


def capture():
    return *axt_files(), *perf_files()


def codec_round_trip():
    return ptt_entries(4), ptt_entries(8), b"".join(perf.sample(1, n * n) for n in range(20))


def codec_decode():
    """lz4 blocks of one run of literals, so that a mutation reaches the filter behind lz4."""
    for codec in range(8):
        for length in 16, 40, 100, 250:
            yield struct.pack("<BIBB", codec, 256, 0xf0, length - 15) + bytes(length)


def tlp_filter():
    """Entries to encode, and what the filter makes of them, from the kept sample."""
    yield device_shapes.trace(128)
    for frame in axt.split((KEPT / "codecs-6-and-7.axt").read_bytes()):
        if frame[axt.CODEC_AT] in (axt_codec.TLPS_4DW, axt_codec.TLPS_8DW):
            decoded = axt.decode(frame)
            stored, raw_bytes = frame[axt.HEADER_BYTES + len(decoded.meta):], len(decoded.data)
            yield struct.pack("<H", raw_bytes) + axt_codec.lz4_block(stored, raw_bytes)


def record_filter():
    first = perf.sample(1, 2)
    changes = struct.pack("<I", 2 | 16 << 8) + first + struct.pack("<II", 4, 7)
    yield struct.pack("<H3I", 2 * len(first), len(changes), 2, 1) + changes + bytes([0, 0, 5])
    yield b"".join(perf.sample(n % 2, n * n) for n in range(20))


def receiver():
    hello = wire.frame(wire.HELLO, 0, struct.pack("<I16sQ", 1, wire.CAPTURE_ID, 0))
    yield (hello + wire.frame(wire.HEARTBEAT) + wire.DESCRIBED + wire.numbered(0, 3) +
           wire.frame(wire.END, 3))
    yield (hello + wire.frame(wire.HEARTBEAT) + wire.frame(wire.CLOCK, meta=bytes(8)) +
           wire.DESCRIBED + wire.numbered(0, 1))
    yield (wire.frame(wire.HELLO, 0, struct.pack("<I16sQIIQQ", 1, bytes(16), 0, 3, 7, 0, 1) +
                      wire.text_field("boot") + wire.text_field("host")) +
           wire.frame(wire.HEARTBEAT) + wire.frame(wire.ANSWER, meta=bytes(20)) * 2 +
           wire.frame(wire.DISARMED))


def sender():
    yield (wire.frame(wire.WELCOME, 1, struct.pack("<I", 1)) + wire.frame(wire.HEARTBEAT) +
           wire.frame(wire.ACK, 3) + wire.frame(wire.ACK, 9) +
           wire.frame(wire.REFUSE, 0, struct.pack("<HH", 4, 1) + axt.text("full")))
    for reason in b"INC-123", b"x" * 511:
        yield (wire.frame(wire.WELCOME, 0, struct.pack("<II", 1, 1)) +
               wire.frame(wire.FIRE, meta=b"more", data=reason) + wire.frame(wire.HEARTBEAT))


def event_syntax():
    return (b"{cycles:u,cpu/event=0x3c,inv/pp}:k,sched:sched_switch", b"event=0xcd,umask=1",
            b"config1:0-7,32-35")


def control():
    yield from (b"mark text\n", b"trigger\r\n", b"copy 4096 a reason\n", b"wait rack[7-9]* a\n")


def config():
    return (b'\xef\xbb\xbf# note\r\nAll_CPUs\r\nring = 1M # why\noutput = "%H-%m \\" #%%.axt"\n',
            b"filter = comm == 'a #b'\n; flight = no\nforce=ON", b"\xff\xfea\0")


def os_release():
    return b'PRETTY_NAME="a \\"b\\""\nVERSION_ID=1 # c\n', b"\xef\xbb\xbfNAME='a'\r\nBUILD_ID = 2"


def values():
    return (b"0-3,8", b"1.5MiB", b"250ms", b"0xffff", b"[::1]:7000", b"s*:[!a-z]?",
            b"2024-02-29", b"2026-03-02T04:00:30.5+01:00", b"3d ago")


def elf():
    """One loaded segment, one note and one function, in both widths."""
    for width, word in (1, "I"), (2, "Q"):
        def segment(kind, at, size):
            fields = (kind, at, at, at, size, size, 5, 4) if width == 1 else (
                kind, 5, at, at, at, size, size, 4)
            return struct.pack("<8I" if width == 1 else "<2I6Q", *fields)

        def section(kind, at, size, link=0, entry=0):
            return struct.pack(f"<2I4{word}2I2{word}", 0, kind, 0, 0, at, size, link, 0, 0, entry)

        symbol = (struct.pack("<3IBBH", 1, 64, 8, 0x12, 0, 1) if width == 1 else
                  struct.pack("<IBBHQQ", 1, 0x12, 0, 1, 64, 8))
        parts = [struct.pack(f"<4s3B9xHHI3{word}I6H", b"\x7fELF", width, 1, 1, 2, 0, 1, 0, 128,
                             256, 0, 0, len(segment(0, 0, 0)), 2, len(section(0, 0, 0)), 2, 0),
                 segment(1, 0, 768) + segment(4, 384, 36),
                 section(3, 640, 6) + section(2, 512, len(symbol), 0, len(symbol)),
                 struct.pack("<3I4s20s", 4, 20, 3, b"GNU", b"id"), symbol, b"\0main"]
        yield b"".join(part.ljust(128, b"\0") for part in parts)
    with tempfile.TemporaryDirectory() as folder:
        yield crafted_profiles.build_library(Path(folder, "library"), "-s",
                                             "-Wl,-z,noseparate-code,-z,norelro").read_bytes()


def symbol_lists():
    yield crafted_profiles.KALLSYMS
    yield b"7f0000001000 40 LazyCompile:~main app.js:1\n0x7f0000002000 0x10 stub\n"


def profile():
    made = crafted_profiles.Samples(kallsyms=crafted_profiles.KALLSYMS)
    made.comm(7, "task", is_exec=True)
    for number, path in enumerate(["/no/such/file", "//anon", "[vdso]"], 1):
        made.map(7, path, 0x1000 * number, 0x1800, build_id=b"id" * (number == 1))
    made.kernel_map("[ext4]", crafted_profiles.MODULE, 0x1000)
    made.made_code("bpf_prog_1", crafted_profiles.MODULE + 0x2000, 64)
    made.fork(8, 7)
    for number in range(12):
        made.sample(8, 0x1010, 0x2020, 0x3030, kernel=[crafted_profiles.MODULE] * (number == 3),
                    after_ms=50)
    yield made.content()


PRINT_FMT = (
    '"%s%s %s %s %pI4 %s", REC->delta & (7 << 1) ? __print_flags(REC->delta & (7 << 1), "|", '
    '{ (u8)2, "A" "B" }) : "R", REC->delta & 16 ? "+" : "", REC->delta == 1 ? "one" : "other", '
    '(REC->delta == 2) ? __print_symbolic(REC->delta, { ~0UL, "x" }) : '
    '__print_symbolic(REC->delta, { TCP_CLOSE, "y" }), REC->comm, __get_rel_cpumask(blob)')


def tracepoint_format():
    fields = "short delta", "char comm[4]", "__data_loc char[] name", "__rel_loc u8[] blob"
    yield ("name: demo\nID: 417\nformat:\n" +
           "".join(f"\tfield:{field};\toffset:{4 * n};\tsize:4;\tsigned:1;\n"
                   for n, field in enumerate(fields)) + f"\nprint fmt: {PRINT_FMT}\n").encode()


def events():
    for system, issue, result in (("i2c", "i2c_write", "i2c_result"),
                                  ("ras", "aer_event", "aer_event"),
                                  ("irq", "irq_handler_entry", "irq_handler_exit"),
                                  ("sched", "sched_waking", "sched_switch"),
                                  ("skb", "kfree_skb", "kfree_skb"),
                                  ("nvme", "nvme_setup_cmd", "nvme_complete_rq"),
                                  ("block", "block_rq_issue", "block_rq_complete")):
        made = crafted_events.Events(system)
        if system == "i2c":
            i2c_trees.describe_tree(made, i2c_trees.mux(4, 0x70, first_bus=0, channels=2))
        if system == "nvme":
            describe_slice(made, 0x0e, "--task 42")
        made.comm(1, 42, b"task")
        made.hit(2, issue, buf=b"ab", dev_name=b"0000:01:00.0\0")
        made.hit(3, result, starts_round=True, ret=-110, status=7, error=-5)
        made.log(4, "a 0000:01:00.0: PCIe Bus Error: severity=Uncorrected (Fatal)",
                 "a 0000:01:00.0: error status/mask=7/0 TLP Header: 1 2 3 4",
                 "INFO: task a:1 blocked for more than 1", " f+0x1/0x2 [m]", "Oops: 0 [#1]",
                 "CPU: 0 PID: 1 Comm: a Not tainted", "pc : f+0x1", "Killed process 1 (a)")
        made.loss(5, 6)
        made.note(7, crafted_events.TRIGGER, b"signal")
        yield made.end().segment()
    yield printed_events.hit("short delta; u8 comm[4]; __rel_loc u8[] blob", PRINT_FMT, delta=2)
    yield schedule()
    yield probes_and_counters()
    yield pmbus_and_ipmb()


def schedule():
    made = crafted_schedule.Schedule("sched", "filelock", "syscalls")
    task, hog = crafted_schedule.Task(7, "task"), crafted_schedule.Task(8, "hog", 49)
    made.switch(1, task)
    made.fire(2, "syscalls:sys_enter_flock")
    made.fire(3, "filelock:flock_lock_inode", i_ino=1, ret=1)
    made.switch(4, hog, "S", stack="schedule sys_flock user")
    made.wake(400, task, flags=crafted_schedule.HARD_INTERRUPT, stack="handler call_timer_fn")
    made.migrate(800, task, 1)
    made.switch(900, task, cpu=1)
    made.switch(901, task, "D")
    made.loss(2 * 10**9, 3 * 10**9)
    made.add_symbols()
    return made.end().segment()


def slice_only():
    """A group that its leader samples, a trace that cannot be cut, and what only perf records."""
    made = crafted_events.Events("irq:softirq_entry")
    leader = bytearray(perf.attr(1))
    struct.pack_into("<QQ", leader, 24, perf.IP_TID_TIME_CPU_IDENTIFIER | 0x18, 0xc)
    made.event("leader", bytes(leader), [500])
    made.event("other", perf.attr(1, 2)[:16] + bytes(8) + leader[24:], [501])
    made.event("arm_spe_0", perf.attr(9), [502], crafted.SPE)
    build_id = perf.record(perf.BUILD_ID, bytes(28) + b"/bin/true\0", misc=2)
    made.describe(axt.FEATURE, perf.BUILD_IDS, build_id)
    made.describe(axt.VDSO, 0, b"\x7fELF")
    made.records(build_id + perf.record(73, struct.pack("<QQ16s", 1, 42, b"task")))
    made.comm(1, 42, b"task")
    for now in 2, 3:
        made.records(perf.record(perf.SAMPLE, struct.pack(
            "<QQII8Q", 500, 0x1000, 42, 42, axt.START_NS + now, 0x1000 * now, 0, 2, now, 500,
            2 * now, 501)))
    made.hit(4, "softirq_entry")
    made.note(4, crafted_events.TRIGGER, b"irq:softirq_entry")
    made.put(4, 7, data=axt.decode(made.frames[-2]).data)
    made.log(5, "a line")
    made.sideband(5, perf.LOST, struct.pack("<QQ", 1, 3))
    made.sideband(6, perf.EXIT, struct.pack("<4IQ", 42, 1, 42, 1, 0))
    made.aux(bytes(32), source=5, trace_kind=crafted.SPE)
    return made.segment()


def slice():
    """Each capture with cuts of fuzz_slice.c that suit it."""
    time, entries, address, task, cpu, event, tag, kind, to_perf = *range(8), 0x80
    narrow, wide, part = pcie()
    half_filled = printed_events.hit("u8 len; u8 buf[8]", '"%*phD", REC->len, REC->buf', len=2)
    for cuts, captures in (((time, address, task, event, cpu | to_perf), [slice_only()]),
                           ((time, event), [probes_and_counters()]),
                           ((task, entries | to_perf), profile()),
                           ((entries, cpu), [schedule()]),
                           ((time, tag, kind), [narrow]),
                           ((address, entries | to_perf), [wide]),
                           ((task,), [half_filled]),
                           ((entries,), [part, *perf_files()])):
        yield from (bytes([cut]) + content for content in captures for cut in cuts)


def sample():
    for sample_type in 0x10087, 0x1ffffff:
        yield struct.pack("<24xQ", sample_type).ljust(512, b"\0")


def log_scanner():
    lines = armour.lines(bytes(200))
    yield b"\r\n".join(lines)
    yield b"".join(b"[12:00:01]\x1b[0m" + line[:30] + b"[ 1.5] a@b\b^M\n" + line[30:] + b"\n"
                   for line in lines)


def ledger():
    yield (KEPT / "keys/ledger.txt").read_bytes()


def csr():
    yield bytes.fromhex("3016 3009 020100 3000 3000 a000 3004 06022a03 0303 000102")
    yield (rb'{"CSRString": "-----BEGIN CERTIFICATE REQUEST-----\r\nMI\/\u002B=\\n'
           rb'-----END CERTIFICATE REQUEST-----\n"}')


def log_line():
    yield b"6,339,5140900,-;NET: Registered protocol family 10\n SUBSYSTEM=net\n"
    yield struct.pack("<QQHH", 1, 2, 6, 3) + b"hi\0"
