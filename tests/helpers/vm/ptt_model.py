# SPDX-License-Identifier: MIT
"""The controls of modules/ptt_model.c, and the entries that it is known to produce."""
import array
import math

MIB = 1 << 20
TLP_KINDS = (0x60, 0x20, 0x4A)  # MWr64, MRd64, CplD
COMPLETION = 0x4A
TIME_4DW_PERIOD = 1 << 11
CTRL_ENABLED = 1


class Tracer:
    """One hisi_ptt instance, tracing every inbound TLP type under the given root ports."""

    def __init__(self, guest, pmu, ports, requesters):
        self.guest, self.pmu, self.ports, self.requesters = guest, pmu, ports, requesters
        self.controls = f"/sys/kernel/debug/{pmu}"
        self.words = 8
        self.set(rate=16 * MIB, limit=0, seq=0)
        self.earlier_starts = self.get("starts")

    def set(self, **values):
        self.guest.run(" && ".join(f"echo {value} >{self.controls}/{name}"
                                   for name, value in values.items()))

    def get(self, name):
        return int(self.guest.run(f"cat {self.controls}/{name}"), 0)

    def enabled(self):
        return bool(self.get("ctrl") & CTRL_ENABLED)

    def starts(self):
        return self.get("starts") - self.earlier_starts

    def produced(self):
        """Bytes, by the model's numbering."""
        return self.get("seq") * self.entry_bytes

    @property
    def entry_bytes(self):
        return 4 * self.words

    @property
    def event(self):
        layout = "format=1,direction=2" if self.words == 8 else "format=0,direction=0"
        return f"{self.pmu}/filter={self.ports:#x},type=7,{layout}/"

    @property
    def number_word(self):
        return 5 if self.words == 8 else 3

    def number_at(self, trace, offset):
        at = offset + 4 * self.number_word
        return int.from_bytes(trace[at:at + 4], "little") >> 2

    def unnumbered_entry(self, number):
        kind = TLP_KINDS[number % len(TLP_KINDS)]
        requester = self.requesters[number // len(TLP_KINDS) % len(self.requesters)]
        header = [requester << 16 | 4, 0, 0] if kind == COMPLETION else [requester << 16 | 15, 4, 0]
        if self.words == 8:
            return [0xFFFFFFFF, 0, kind << 24 | 1, *header, 0, 0]
        return [kind << 25 | 1 << 11 | number % TIME_4DW_PERIOD, *header]

    def entries(self, first, count):
        period = math.lcm(len(TLP_KINDS) * len(self.requesters), TIME_4DW_PERIOD)
        words = array.array("I", (word for number in range(first, first + period)
                                  for word in self.unnumbered_entry(number)))
        words *= -(-count // period)
        del words[count * self.words:]
        words[self.number_word::self.words] = array.array(
            "I", range(4 * first, 4 * (first + count), 4))
        if self.words == 8:
            words[7::8] = array.array("I", range(first, first + count))
        return words.tobytes()

    def check(self, trace, first=0):
        """Assert that trace is the model's entries from number first on, byte for byte."""
        size = self.entry_bytes
        assert trace and len(trace) % size == 0
        expected = self.entries(first, len(trace) // size)
        if trace != expected:
            at = next(at for at in range(0, len(trace), size)
                      if trace[at:at + size] != expected[at:at + size])
            raise AssertionError(f"at offset {at}, entry {first + at // size} should be "
                                 f"{expected[at:at + size].hex()}, not {trace[at:at + size].hex()}")
