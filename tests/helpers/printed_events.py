# SPDX-License-Identifier: MIT
"""Synthetic perf.data files with any attrs and records, and tracepoints with any print fmt."""
import struct

import axt
import perf_data
from crafted_events import RAW, TRACEPOINT, blob

CODES = {"int": "i", "short": "h", "long": "q", "u8": "B", "u16": "H", "u32": "I", "u64": "Q",
         "char": "B", "void *": "Q"}
KERNEL, USER = 1, 2
TRACING_DATA, ARCH = 1, 6
SAMPLE_TYPE = perf_data.IP_TID_TIME_CPU_IDENTIFIER


def attr(kind, config, sample_type=SAMPLE_TYPE, period=1, read_format=0, flags=0):
    return struct.pack("<IIQQQQQ", kind, 128, config, period, sample_type, read_format,
                       perf_data.SAMPLE_ID_ALL | flags).ljust(128, b"\0")


def sample(event_id, rest=b"", tid=42, mode=KERNEL):
    """Records have no time, and so keep their order."""
    return perf_data.record(perf_data.SAMPLE,
                            struct.pack("<QQIIQQ", event_id, 0x1000, tid, tid, 0, 0) + rest, mode)


def sideband(kind, body, misc=0):
    return perf_data.record(kind, body + bytes(-len(body) % 8) + perf_data.sample_id(1), misc)


def perf_file(attrs, records, features=None):
    """The events' ids count from 1."""
    features, data = sorted((features or {}).items()), b"".join(records)
    attrs_at = 104 + 8 * len(attrs)
    data_at = attrs_at + 144 * len(attrs)
    file = struct.pack("<8s6Q16x", b"PERFILE2", 104, 144, attrs_at, 144 * len(attrs), data_at,
                       len(data))
    file += sum(1 << bit for bit, _ in features).to_bytes(32, "little")
    file += b"".join(struct.pack("<Q", n + 1) for n in range(len(attrs)))
    file += b"".join(one + struct.pack("<QQ", 104 + 8 * n, 8) for n, one in enumerate(attrs)) + data
    at = len(file) + 16 * len(features)
    for _, content in features:
        file += struct.pack("<QQ", at, len(content))
        at += len(content)
    return file + b"".join(content for _, content in features)


class Tracepoint:
    """fields is like "int ret; u8 mac[6]; __data_loc u8[] mask". An array's value is bytes."""

    def __init__(self, name, fields, print_fmt='""'):
        self.name, self.print_fmt, self.fields, self.size = name, print_fmt, [], 8
        for declaration in fields.split("; "):
            kind, name = declaration.rsplit(" ", 1)
            name, _, count = name.rstrip("]").partition("[")
            code = CODES.get(kind, "I")
            size = struct.calcsize(code) * int(count or 1)
            self.fields.append((declaration, name, code, self.size, size))
            self.size += size

    def format(self, number):
        return (f"name: {self.name.split(':')[1]}\nID: {number}\nformat:\n" + "".join(
            f"\tfield:{declaration};\toffset:{offset};\tsize:{size};"
            f"\tsigned:{int(code.islower())};\n"
            for declaration, _, code, offset, size in self.fields) +
            f"\nprint fmt: {self.print_fmt}\n")

    def raw(self, **values):
        raw = bytearray(self.size)
        for declaration, name, code, offset, _ in self.fields:
            value = values.get(name, b"" if "[" in declaration else 0)
            if "_loc " in declaration:
                base = offset + 4 if declaration.startswith("__rel") else 0
                value, raw = len(value) << 16 | len(raw) - base, raw + value
            value = struct.pack("<" + code, value) if isinstance(value, int) else value
            raw[offset:offset + len(value)] = value
        return axt.counted(bytes(raw + bytes(-(len(raw) + 4) % 8)))


def tracing_data(tracepoints):
    return (b"\x17\x08Dtracing0.6\0\0\x08\0\x10\0\0header_page\0" + blob("") + b"header_event\0" +
            blob("") + struct.pack("<II", 0, len(tracepoints)) + b"".join(
                one.name.split(":")[0].encode() + struct.pack("<xI", 1) + blob(one.format(number))
                for number, one in enumerate(tracepoints, 1)) + bytes(16))


def tracepoint_file(tracepoints, records, arch="x86_64"):
    return perf_file([attr(TRACEPOINT, n + 1, SAMPLE_TYPE | RAW) for n in range(len(tracepoints))],
                     records, {TRACING_DATA: tracing_data(tracepoints),
                               ARCH: axt.counted(arch.encode().ljust(64, b"\0"))})


def hit(fields, print_fmt, **values):
    """A file with one sample of demo:hit."""
    tracepoint = Tracepoint("demo:hit", fields, print_fmt)
    return tracepoint_file([tracepoint], [sample(1, tracepoint.raw(**values))])
