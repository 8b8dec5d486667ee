# SPDX-License-Identifier: MIT
"""A second decoder for stored bytes. It follows docs/internals/codec.md and shares no code."""
import dataclasses
import struct

import axt_records
import axt_tlps
from axt_tlps import require

NONE, LZ4, PTT_4DW, PTT_8DW, RECORDS = range(5)
CORESIGHT, TLPS_4DW, TLPS_8DW = range(5, 8)
MAX_RAW_BYTES = 256 << 10
U32, U64 = (1 << 32) - 1, (1 << 64) - 1
TAG = 0xFF << 40


class Stream:
    def __init__(self, data):
        self.data, self.at = data, 0

    def left(self):
        return len(self.data) - self.at

    def take(self, count):
        require(count <= self.left(), "a part runs out")
        self.at += count
        return self.data[self.at - count:self.at]

    def number(self, count=1):
        return int.from_bytes(self.take(count), "little")

    def codes(self, count):
        return [byte >> shift & 3 for byte in self.take(count // 4) for shift in (0, 2, 4, 6)]

    def patch(self, extent):
        first, count = extent >> 4, extent & 15
        require(count and first + count <= 8, f"bad extent {extent:#x}")
        return self.number(count) << 8 * first

    def varint(self):
        value = 0
        for shift in range(0, 35, 7):
            byte = self.number()
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                return value & U32
        raise ValueError("a varint is too long")

    def lz4_length(self, length):
        more = length == 15
        while more:
            byte = self.number()
            length, more = length + byte, byte == 255
        return length


def lz4_block(stored, limit):
    source, out = Stream(stored), bytearray()
    while True:
        token = source.number()
        out += source.take(source.lz4_length(token >> 4))
        require(len(out) <= limit, "an LZ4 block is too long")
        if not source.left():
            return bytes(out)
        offset = source.number(2)
        length = source.lz4_length(token & 15) + 4
        require(0 < offset <= len(out), "an LZ4 match starts before the block")
        start = len(out) - offset
        out += (out[start:start + length] * (length // offset + 1))[:length]


def hash10(key):
    return (key * 0x9E3779B97F4A7C15 & U64) >> 54


@dataclasses.dataclass
class Context:
    lanes: list  # head, place, and in 8DW prefix and reserved
    flow: int = 0
    stride: int = 0
    skip: int = 0
    last_skip: int = 0
    tag_step: int = 0
    answering: bool = False
    full_count: int = 0


class Headers:
    def __init__(self, wide, control, patches):
        self.control, self.patches = control, patches
        self.kind_at, self.length_at = (24, 0) if wide else (25, 11)
        self.tags = [0] * 1024
        self.slots = [Context([0] * (4 if wide else 2))]
        self.context = self.slots[0]

    def kind(self, head):
        return (head & U32) >> self.kind_at

    def size(self, head):
        return 4 * (head >> self.length_at & 0x3FF)

    def switch(self):
        slot = self.control.number()
        require(slot <= len(self.slots), f"slot {slot} opens out of turn")
        if slot == len(self.slots):
            self.slots.append(Context(list(self.context.lanes), self.context.flow))
        self.context = self.slots[slot]

    def correct(self, lanes):
        c, extent = self.context, self.control.number()
        if extent:
            x = self.patches.patch(extent)
            lanes[0] ^= (x & 0xFF) << self.length_at | (x >> 48) << 32
            lanes[1] ^= x >> 8 & 0xFF_FFFF_FFFF
            return
        for index in range(len(lanes)):
            extent = self.patches.number()
            lanes[index] ^= self.patches.patch(extent) if extent else 0
        c.flow = hash10((self.kind(lanes[0]) & ~0x20) << 16 | lanes[0] >> 48)
        c.lanes[2:] = lanes[2:]

    def learn(self, head, place):
        c = self.context
        c.tag_step = int(head >> 40 & 0xFF != (self.tags[c.flow] - c.tag_step) & 0xFF)
        skip = (place - c.lanes[1] + c.skip) & U64
        if skip in (0, c.last_skip):
            c.skip = skip
        c.last_skip = skip
        c.stride = self.size(head) + c.skip
        c.lanes[0] = head & ~TAG

    def advance_completion(self, head, place):
        c, size, count = self.context, self.size(head), place & 0xFFF
        if not c.answering:
            c.full_count = count
        c.answering = (count - 1 & 0xFFF) > (size - 1 & 0xFFF)
        c.lanes[1] = place & ~0xFFF | (count - size & 0xFFF if c.answering else c.full_count)
        c.lanes[0] = head & ~TAG & ~(0x7F << 32) | ((head >> 32) + size & 0x7F) << 32
        self.tags[c.flow] = (head >> 40) + (not c.answering) & 0xFF

    def entry(self, code):
        """Return the next entry's words, with a time of zero."""
        if code & 1:
            self.switch()
        c = self.context
        lanes = [c.lanes[0] | self.tags[c.flow] << 40, *c.lanes[1:]]
        if code & 2:
            self.correct(lanes)
            self.learn(*lanes[:2])
        head, place, *rest = lanes
        if self.kind(head) & 0x3E == 0x0A:
            self.advance_completion(head, place)
            header = [head & U32, place & U32, head >> 32, place >> 32]
        else:
            c.lanes[1] = place + c.stride & U64
            self.tags[c.flow] = (head >> 40) + c.tag_step & 0xFF
            address = [place & U32, place >> 32]
            header = [head & U32, head >> 32, *address[::-1 if self.kind(head) & 0x20 else 1]]
        return [rest[0] & U32, rest[0] >> 32, *header, rest[1] & U32, 0] if rest else header


def add_times(source, entries, wide):
    clock = source.number()
    require(clock <= 1, f"unknown clock {clock}")
    gaps, trusted = [0] * 1024, [False] * 1024
    time = before = 0
    for words, code in zip(entries, source.codes(len(entries))):
        shape = words[2] if wide else words[0] >> 11
        pace = hash10(before << 32 | shape)
        gap = gaps[pace] + code if code < 3 else source.varint()
        if code == 3 and (not trusted[pace] or gap < gaps[pace]):
            gaps[pace] = gap & 0xFFFF
        trusted[pace] = code < 3
        time = gap + time * clock & (U32 if wide else 0x7FF)
        words[7 if wide else 0] |= time
        before = shape


def unfilter(filtered, raw_bytes, wide):
    source, layout = Stream(filtered), struct.Struct("<8I" if wide else "<4I")
    count = raw_bytes // layout.size // 4 * 4
    require(count >= 32, "too few entries for the filter")
    control_bytes = source.number(4)
    codes = source.codes(count)
    control = Stream(source.take(control_bytes))
    headers = Headers(wide, control, source)
    entries = [headers.entry(code) for code in codes]
    require(not control.left(), "control bytes are left over")
    add_times(source, entries, wide)
    return b"".join(layout.pack(*words) for words in entries) + source.take(source.left())


def reformat(filtered):
    count = len(filtered) // 16
    out = bytearray()
    for index, marks in enumerate(filtered[15 * count:16 * count]):
        frame = bytearray(filtered[15 * index:15 * index + 15]) + b"\0"
        for bit in range(8):
            frame[15] |= (frame[2 * bit] & 1) << bit
            frame[2 * bit] = frame[2 * bit] & 0xFE | marks >> bit & 1
        out += frame
    return bytes(out) + filtered[16 * count:]


def decode(codec_id, stored, raw_bytes):
    """Return a frame's raw bytes, or raise ValueError."""
    require(codec_id in (NONE, LZ4, PTT_4DW, PTT_8DW, RECORDS, CORESIGHT, TLPS_4DW, TLPS_8DW),
            f"unknown codec {codec_id}")
    require(len(stored) <= raw_bytes <= MAX_RAW_BYTES, "the lengths are out of range")
    raw = bytes(stored) if codec_id == NONE else lz4_block(stored, raw_bytes)
    if codec_id in (PTT_4DW, PTT_8DW):
        raw = unfilter(raw, raw_bytes, codec_id == PTT_8DW)
    if codec_id in (TLPS_4DW, TLPS_8DW):
        raw = axt_tlps.unfilter(Stream(raw), raw_bytes, codec_id == TLPS_8DW)
    if codec_id == CORESIGHT:
        raw = reformat(raw)
    if codec_id == RECORDS:
        raw = axt_records.unfilter(Stream(raw))
    require(len(raw) == raw_bytes, f"got {len(raw)} bytes, expected {raw_bytes}")
    return raw
