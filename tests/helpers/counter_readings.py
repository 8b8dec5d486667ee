# SPDX-License-Identifier: MIT
"""Reads the counters of a capture, by docs/internals/format.md."""
import collections
import struct
from pathlib import Path

import axt

FRAME, SECTION = 8, 14
Entry = collections.namedtuple("Entry", "name unit scale flags interval_ns")
Reading = collections.namedtuple("Reading", "time_ns counter cpu value enabled_ns running_ns")


def entries(section):
    while section:
        texts = []
        for _ in range(3):
            end = 4 + int.from_bytes(section[:4], "little")
            texts.append(section[4:end].rstrip(b"\0").decode())
            section = section[end:]
        yield Entry(*texts, *struct.unpack_from("<IQ", section))
        section = section[12:]


class Counters:
    def __init__(self, path):
        sections, frames = axt.read(Path(path).read_bytes())
        self.entries = list(entries(sections[SECTION, 0]))
        self.series = collections.defaultdict(lambda: collections.defaultdict(list))
        for frame in frames:
            if frame.type == FRAME:
                for reading in map(Reading._make, struct.iter_unpack("<QIIQQQ", frame.data)):
                    self.series[self.entries[reading.counter].name][reading.cpu].append(reading)

    def total(self, name, field="value"):
        """From the first reading to the last, over all CPUs, and not scaled."""
        return sum(getattr(readings[-1], field) - getattr(readings[0], field)
                   for readings in self.series[name].values())
