# SPDX-License-Identifier: MIT
"""A second reader and writer of captures, which follows docs/internals/format.md."""
import collections
import struct

import axt_codec

from crcmod.predefined import mkPredefinedCrcFun

SYNC = b"\x89AXT"
HEADER = struct.Struct("<4sBBBBIHHQQIII")
HEADER_BYTES = HEADER.size + 4
RECORDS, AUX, GAP, END, LOG, DESCRIPTION, RECEIPT, HOLE = 1, 2, 3, 4, 5, 0x40, 0x41, 0x42
ENDS_COMMIT, STARTS_ROUND, ENDS_DESCRIPTION = 1, 2, 4
IDENTITY, EVENTS, SOURCES, FEATURE, PRELUDE, FILTERS = 1, 2, 3, 4, 5, 9
COMMAND_LINE, VDSO = 10, 11
HARDWARE_STOP, AUX_TRUNCATED, KERNEL_LOSS, RING_FULL = range(4)
IN_RECORDS = 1
LIVE, REPLAY = 0, 1
UNKNOWN, NO_CPU = 2**64 - 1, 2**32 - 1
PLACE, GAP_META, PART = struct.Struct("<QQIIIII"), struct.Struct("<HHIQQQQ"), struct.Struct("<IIII")
START_NS = 10**9

Frame = collections.namedtuple("Frame", "type flags run source seq time_ns meta data")

crc32c = mkPredefinedCrcFun("crc-32c")
CODEC_AT = 6


def encode(frame, codec=0, version=1):
    body = frame.meta + frame.data
    header = HEADER.pack(SYNC, version, frame.type, codec, frame.flags, frame.run, frame.source,
                         len(frame.meta), frame.seq, frame.time_ns, len(frame.data), len(body),
                         crc32c(body))
    return header + struct.pack("<I", crc32c(header)) + body


def split(capture):
    """Yield the bytes of each frame of an undamaged capture."""
    at = 0
    while at < len(capture):
        end = at + HEADER_BYTES + HEADER.unpack_from(capture, at)[-2]
        yield capture[at:end]
        at = end


def decode(stored):
    (sync, version, kind, codec, flags, run, source, meta_bytes, seq, time_ns, raw_bytes, _,
     body_crc) = HEADER.unpack_from(stored)
    body = stored[HEADER_BYTES:]
    assert (sync, version) == (SYNC, 1)
    assert stored[HEADER.size:HEADER_BYTES] == struct.pack("<I", crc32c(stored[:HEADER.size]))
    assert crc32c(body) == body_crc
    data = bytes(axt_codec.decode(codec, body[meta_bytes:], raw_bytes))
    return Frame(kind, flags, run, source, seq, time_ns, body[:meta_bytes], data)


def read(capture):
    """Return the sections, by (kind, key), and the numbered frames of an undamaged capture."""
    sections, frames = collections.defaultdict(bytes), []
    for frame in map(decode, split(capture)):
        if frame.type == DESCRIPTION:
            kind, key, offset, _ = PART.unpack_from(frame.meta)
            assert offset == len(sections[kind, key])
            sections[kind, key] += frame.data
        elif frame.type < DESCRIPTION:
            frames.append(frame)
    return dict(sections), frames


def counted(data):
    return struct.pack("<I", len(data)) + data


def text(string):
    data = string.encode(errors="surrogateescape")
    return counted(data + bytes(4 - len(data) % 4))


class Capture:
    """Builds a capture. `frames` holds the numbered frames, encoded, for tests to cut and mix."""

    def __init__(self, name=b"one", run=7, origin=LIVE, host="node", first_seq=0):
        self.run, self.first_seq, self.frames = run, first_seq, []
        self.offsets = collections.Counter()
        self.sections = {(IDENTITY, 0): name.ljust(16, b"\0") +
                         struct.pack("<QQQI", first_seq, START_NS, 1700000000 * 10**9, origin) +
                         b"".join(map(text, (host, "6.12.0", "aarch64", "axt.py")))}

    def describe(self, kind, key, data):
        self.sections[kind, key] = self.sections.get((kind, key), b"") + data

    def event(self, name, attr, ids, trace_kind=0):
        self.describe(EVENTS, 0, text(name) + struct.pack("<I", trace_kind) + counted(attr) +
                      counted(struct.pack(f"<{len(ids)}Q", *ids)))

    def source(self, name, number, event_id, trace_kind=0, cpu=0):
        self.describe(SOURCES, 0,
                      text(name) + struct.pack("<HIIQ", number, trace_kind, cpu, event_id))

    def add(self, kind, source=0, meta=b"", data=b"", flags=0, codec=0):
        """Frame number n has the time START_NS + n milliseconds."""
        seq = self.first_seq + len(self.frames)
        self.frames.append(encode(Frame(kind, flags, self.run, source, seq, START_NS + seq * 10**6,
                                        meta, data), codec))

    def records(self, data, source=0, flags=0):
        self.add(RECORDS, source, data=data, flags=flags)

    def aux(self, data, source=1, flags=ENDS_COMMIT, trace_kind=6):
        place = PLACE.pack(self.offsets[source], 0, source, NO_CPU, source, trace_kind, 0)
        self.offsets[source] += len(data)
        self.add(AUX, source, place, data, flags)

    def gap(self, cause, source=1, aux_bytes=UNKNOWN, records=0, flags=0):
        offset = self.offsets[source] if aux_bytes else UNKNOWN
        self.offsets[source] += aux_bytes if aux_bytes != UNKNOWN else 0
        self.add(GAP, source, GAP_META.pack(cause, flags, 1, START_NS, offset, aux_bytes, records))

    def end(self):
        self.add(END)
        return self

    def description(self, part_bytes=65536):
        """The description's frames, encoded."""
        parts = [(PART.pack(*key, at, len(data)), data[at:at + part_bytes])
                 for key, data in self.sections.items()
                 for at in range(0, len(data) or 1, part_bytes)]
        return [encode(Frame(DESCRIPTION, ENDS_DESCRIPTION * (seq == len(parts) - 1), self.run, 0,
                             seq, START_NS, *part)) for seq, part in enumerate(parts)]

    def segment(self, start=0, stop=None):
        return b"".join(self.description() + self.frames[start:stop])


def codecs(data):
    return {frame[CODEC_AT] for frame in split(data)}
