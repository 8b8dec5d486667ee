# SPDX-License-Identifier: MIT
"""Builds TLP headers and hisi_ptt traces from the PCIe layouts, with no help from auxtap."""
import collections
import json
import struct

import axt
import perf_data
from crafted import PTT, PTT_ID, PTT_PMU, save
from product import auxtap

NVME, NIC, HOST = 0x0300, 0x0501, 0x0000
UR, CRS, CA = 1, 2, 4
POISON = 1 << 14
PCI_SECTION, PCI_SETUP_SECTION, NOTE, TRIGGER = 6, 16, 6, 1
FACES_DOWN, LINK_AUTONOMOUS, ASLEEP, VIRTUAL = 1, 2, 4, 8
INBOUND, OUTBOUND, BOTH, CPU_READS = range(4)

Entry = collections.namedtuple("Entry", "words ticks prefix", defaults=(2, 0))


def first_word(code, size=0, tag=0, bits=0):
    return code << 24 | (tag >> 9) << 23 | (tag >> 8 & 1) << 19 | bits | size // 4 % 1024


def memory(code, requester, address, size, tag, bits):
    second = requester << 16 | (tag & 0xFF) << 8 | (0x0F if size == 4 else 0xFF)
    if address >> 32:
        return first_word(code | 0x20, size, tag, bits), second, address >> 32, address % 2**32
    return first_word(code, size, tag, bits), second, address, 0


def read(requester, tag, address=0x20_0000_0000, size=64):
    return memory(0x00, requester, address, size, tag, 0)


def write(requester, address=0x20_0000_0000, size=256, bits=0):
    return memory(0x40, requester, address, size, 0, bits)


def completion(requester, tag, size=64, left=None, status=0, lower=0, completer=HOST, bits=0):
    return (first_word(0x4A if size else 0x0A, size, tag, bits),
            completer << 16 | status << 13 | (left or size or 4) % 4096,
            requester << 16 | (tag & 0xFF) << 8 | lower, 0)


def message(requester, code):
    return first_word(0x30), requester << 16 | code, 0, 0


def pack(entries, wide):
    """An entry is the header's words, or an Entry."""
    out = []
    for entry in entries:
        words, ticks, prefix = entry if isinstance(entry, Entry) else Entry(entry)
        if wide:
            out.append(struct.pack("<8I", 0xFFFFFFFF, prefix, *words, 0, ticks % 2**32))
            continue
        head = words[0]
        out.append(struct.pack("<4I", (head >> 24 & 0x7F) << 25 | (head >> 23 & 1) << 24 |
                               (head >> 19 & 1) << 23 | (head >> 16 & 1) << 22 |
                               (head & 0x3FF) << 11 | ticks % 2048, *words[1:]))
    return b"".join(out)


class Trace(axt.Capture):
    """A live capture with one or more tracers, which are sources 1, 2 and so on."""

    def __init__(self, wide=False, direction=BOTH, types=7, tracers=1):
        super().__init__()
        self.wide = wide
        config = 0x80001 | direction << 20 | types << 24 | wide << 32
        self.event("hisi_ptt", perf_data.attr(PTT_PMU, config),
                   [PTT_ID + index for index in range(tracers)], PTT)
        for index in range(tracers):
            self.source(f"hisi_ptt0_{index}", 1 + index, PTT_ID + index, PTT)

    def device(self, requester, names, driver="nvme", parent=0x0080, domain=0, class_code=0x010802):
        self.describe(PCI_SECTION, 0, struct.pack("<IHIHHHI", domain, requester, domain, parent,
                                                  0x144D, 0xA808, class_code) +
                      axt.text(driver) + axt.text(names))
        return self

    def setup(self, requester, payload=256, read_request=512, link=(3, 4), capable=(3, 4), target=0,
              flags=0, queues=0, bars=(), interrupts=(0, 0), msix=(0, 0), pending=(0, 0), domain=0):
        """For a device(). A link is (generation, lanes), and a window (start, bytes)."""
        windows = [*bars, *[(0, 0)] * (6 - len(bars)), interrupts, msix, pending]
        fields = struct.pack("<I5H5BI", domain, requester, flags, payload, read_request, 512, *link,
                             *capable, target, queues)
        fields += b"".join(struct.pack("<QQ", *window) for window in windows)
        self.describe(PCI_SETUP_SECTION, 0, struct.pack("<I", len(fields)) + fields)
        return self

    def tlps(self, entries, source=1):
        data = pack(entries, self.wide)
        for at in range(0, len(data), 1 << 18):
            self.aux(data[at:at + (1 << 18)], source)
        return self

    def trigger(self, text):
        time_ns = axt.START_NS + len(self.frames) * 10**6
        self.add(NOTE, meta=struct.pack("<IQQ", TRIGGER, time_ns, 0), data=text.encode())

    def saved(self, name="trace.axt"):
        return save(name, self.end().segment())


def rows(*words, **options):
    text = auxtap("export", "--to", "jsonl", "-o", "-", *words, **options).stdout
    return [json.loads(line) for line in text.splitlines()]


def dumped(*words, **options):
    """The lines of dump, less the heading."""
    return [line for line in auxtap("dump", *words, **options).stdout.splitlines()
            if not line.startswith("#")]


def found(result):
    return [(finding["kind"], finding["entry"]) for finding in result["findings"]]


def device(result, requester):
    return next(entry for entry in result["devices"] if entry["requester"] == requester)
