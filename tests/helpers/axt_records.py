# SPDX-License-Identifier: MIT
"""A second decoder for the filter of perf records. It follows docs/internals/codec-records.md."""
import collections

U32, U64 = (1 << 32) - 1, (1 << 64) - 1


def opening(changes, mask):
    header = changes.take(8)
    size, time_at = int.from_bytes(header[6:], "little"), mask >> 8
    if mask & 0xFF != 2 or size % 8 or time_at % 8 or time_at >= min(size, 128):
        raise ValueError(f"a kind opens with mask {mask:#x} and size {size}")
    return bytearray(header + changes.take(size - 8)), time_at


def repeat(changes, mask, last):
    record = bytearray(last)
    for chunk in range(0, len(record), 128):
        mask = changes.number(4) if chunk else mask
        while mask:
            at = chunk + 4 * ((mask & -mask).bit_length() - 1)
            if at >= len(record):
                raise ValueError("a lane lies past its record's end")
            record[at:at + 4] = (changes.number(4) ^ mask).to_bytes(4, "little")
            mask &= mask - 1
    return record


def error_of_pace(times):
    first = times.number()
    count = (first & -first).bit_length()
    folded = (first | times.number(count - 1) << 8) >> count if first else times.number(8)
    return folded >> 1 ^ -(folded & 1)


def unfilter(source):
    """source is an axt_codec.Stream of the filtered bytes."""
    lengths = [source.number(4) for _ in range(3)]
    changes, slots, times = (type(source)(source.take(length)) for length in lengths)
    kinds, paces, raw = {}, collections.Counter(), bytearray()
    clock = before = 0
    for slot in slots.data:
        mask = changes.number(4)
        if mask & 2:
            record, time_at = opening(changes, mask)
        elif slot in kinds:
            record, time_at = repeat(changes, mask, kinds[slot][0]), kinds[slot][1]
            if time_at:
                gap = paces[4 * before ^ slot] + error_of_pace(times)
                paces[4 * before ^ slot] = gap & U32
                record[time_at:time_at + 8] = (clock + gap & U64).to_bytes(8, "little")
        else:
            raise ValueError(f"slot {slot} is not open")
        if time_at:
            clock = int.from_bytes(record[time_at:time_at + 8], "little")
        kinds[slot], before = (record, time_at), slot
        raw += record
    if not raw or changes.left() or times.left():
        raise ValueError("there is no record, or bytes are left over")
    return bytes(raw) + source.take(source.left())
