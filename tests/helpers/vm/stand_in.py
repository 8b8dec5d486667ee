# SPDX-License-Identifier: MIT
"""The controls of modules/stand_in_pmu.c, and tapes for it to play."""
import collections
import struct

import pytest

from perf_data import AUXTRACE_INFO, PerfData
from product import CORPUS, needs_corpus

SPE, ETM, PT, BTS = "arm_spe_0", "cs_etm", "intel_pt", "intel_bts"
GUESTS = {SPE: "server", ETM: "server", PT: "pc", BTS: "pc"}
PADDED_RECORD_BYTES = {SPE: 64, BTS: 24}
TIME_WORDS = {2: "time shift", 3: "time mult", 4: "time zero"}
WORD_NAMES = {1: {**TIME_WORDS, 8: "switches"}, 2: TIME_WORDS,
              3: {1: "version", 8: "cpu0 trace id", 19: "cpu1 trace id"}}

Load = collections.namedtuple("Load", "ip address latency")
Branch = collections.namedtuple("Branch", "source target")


def loads(tape):
    return [Load(0x400000 + (tape << 20) + 4 * n, 0x7F0000000000 + 72 * n, 5 + n % 900)
            for n in range(2000)]


def branches(tape):
    return [Branch(0x400000 + (tape << 20) + 16 * n, 0x800000 + 48 * n) for n in range(5000)]


def spe_record(load, time):
    """Packets: the PC at non-secure EL0, total latency, events, a load, its address, the time."""
    return struct.pack("<BQ BH BH BB BQ BQ", 0xB0, 1 << 63 | load.ip, 0x98, load.latency,
                       0x52, 0x16, 0x49, 0, 0xB2, load.address, 0x71, time).rjust(64, b"\0")


def spe_tapes():
    return [b"".join(spe_record(load, 1 + n) for n, load in enumerate(loads(tape)))
            for tape in range(2)]


def bts_tapes():
    return [b"".join(struct.pack("<QQQ", *branch, 0) for branch in branches(tape))
            for tape in range(2)]


def etm_tapes():
    return [(CORPUS / "raw/cs_etm-juno.bin").read_bytes() * 2,
            (CORPUS / "raw/cs_etm-etr-1mib.bin").read_bytes()[:144 << 10]]


def pt_tapes():
    return [PerfData((CORPUS / "intel_pt-x86_64.data").read_bytes()).aux_by_queue(),
            (CORPUS / "raw/intel_pt-hello.bin").read_bytes() * 50]


TAPES = {SPE: spe_tapes, ETM: etm_tapes, PT: pt_tapes, BTS: bts_tapes}


def unpadded(pmu, trace):
    """Without the records of zeros with which SPE and BTS fill the end of an area."""
    size = PADDED_RECORD_BYTES.get(pmu)
    if not size:
        return trace
    return b"".join(filter(any, (trace[at:at + size] for at in range(0, len(trace), size))))


def cases(names, *rows):
    """Parametrize a test with rows that start with a PMU, each in the guest that has it."""
    return pytest.mark.parametrize(f"guest,{names}", [
        pytest.param(GUESTS[row[0]], *row, id="-".join(row),
                     marks=[needs_corpus] * (row[0] in (ETM, PT))) for row in rows
    ], indirect=["guest"])


def info_words(perf_data):
    """The words of a file's AUXTRACE_INFO by their index, or by name where a test needs one."""
    [entry] = perf_data.of_type(AUXTRACE_INFO)
    words = [word for word, in struct.iter_unpack("<Q", entry.whole[8:])]
    names = {0: "kind", **WORD_NAMES.get(words[0], {})}
    return {names.get(index, f"word {index}"): word for index, word in enumerate(words)}


class StandIn:
    """One stand-in PMU, with its tapes rewound and held."""

    def __init__(self, guest, pmu):
        self.guest, self.pmu, self.tapes = guest, pmu, []
        self.controls = f"/sys/kernel/debug/{pmu}"
        guest.run("test -d /sys/module/stand_in || insmod /modules/stand_in.ko")
        self.set({name: 0 for name in (
            "overrun", "lost", "sink", "filter_offset", "filter_bytes",
            "sink_busy", "next_flags",
            *(f"{tape}/{name}" for tape in "01" for name in ("limit", "played", "delivered")))})

    def set(self, values):
        self.guest.run(" && ".join(f"echo {value} >{self.controls}/{name}"
                                   for name, value in values.items()))

    def get(self, *names):
        return list(map(int, self.guest.run(f"cd {self.controls}; cat {' '.join(names)}").split()))

    def load(self):
        self.tapes = TAPES[self.pmu]()
        for number, tape in enumerate(self.tapes):
            (self.guest.share / f"tape{number}").write_bytes(tape)
        self.guest.run(f"cd {self.controls} && dd if=/share/tape0 of=0/bytes bs=1M && "
                       "dd if=/share/tape1 of=1/bytes bs=1M")
        return self

    def play(self, job, *limits):
        """Play each tape up to its limit, or both to their ends, into the AUX areas of a job."""
        limits = list(limits or map(len, self.tapes))
        self.set({f"{tape}/limit": limit for tape, limit in enumerate(limits)})
        names = [f"{tape}/delivered" for tape in range(len(limits))]
        job.until(lambda: self.get(*names) == limits, f"{limits} bytes from {self.pmu}")
