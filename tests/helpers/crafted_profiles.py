# SPDX-License-Identifier: MIT
"""Synthetic samples with stacks, at chosen addresses of real ELF files."""
import re
import struct
from pathlib import Path

import axt
import perf_data
from crafted import save
from product import run

MMAP, FORK, KSYMBOL = 1, 7, 17
IN_KERNEL, IN_USER, IS_EXEC, HAS_BUILD_ID = 1, 2, 0x2000, 0x4000
CALLCHAIN, PERIOD, FREQUENCY = 1 << 5, 1 << 8, 1 << 10
KERNEL_CONTEXT, USER_CONTEXT = 2**64 - 128, 2**64 - 512
SOFTWARE, SECTION_KALLSYMS, MS = 1, 8, 10**6
BASE, TEXT, MODULE = 0x7f0000000000, 0xffffffff81000000, 0xffffffffc0000000
KALLSYMS = (f"{TEXT:x} T _text\n{TEXT + 0x100:x} T schedule\n{TEXT + 0x200:x} t do_idle\n"
            f"{TEXT + 0x300:x} T _etext\n{MODULE:x} t ext4_read\t[ext4]\n").encode()

NAMES = ["main", "parse", "hash", "copy<a;b>", "sort"]
MAIN, PARSE, HASH, COPY, SORT = (BASE + 0x1000 * n + 8 for n in range(len(NAMES)))
SCHEDULE, IDLE = TEXT + 0x108, TEXT + 0x208
SYMFS = ("--symfs", ".")

LIBRARY = """
void imported(void), also_imported(void);
static void hidden(void) { imported(); }
void first(void) { hidden(); also_imported(); }
void second(void) { first(); }
void __second(void) __attribute__((alias("second")));
"""


def build_library(path, *flags, prefix="", source=LIBRARY, language="c"):
    run(f"{prefix}gcc", "-O0", "-shared", "-fPIC", "-nostdlib", "-Wl,--build-id", *flags, "-x",
        language, "-o", path, "-", input=source)
    return path


def build_id_of(path):
    found = re.search(r"Build ID: (\w+)", run("readelf", "-n", path).stdout)
    return bytes.fromhex(found[1] if found else "")


def addresses_of(path, prefix=""):
    """Where objdump has each function and PLT entry, once the file is loaded at BASE."""
    listing = run(f"{prefix}objdump", "-d", path).stdout
    return {name: BASE + int(address, 16)
            for address, name in re.findall(r"^(\w+) <([\w@]+)>:", listing, re.M)}


class Samples(axt.Capture):
    """One event, cpu-clock unless it is told otherwise. Each record follows the one before."""

    def __init__(self, kallsyms=b"", cycles=False, **options):
        super().__init__(**options)
        self.now_ns, self.pending = axt.START_NS, b""
        attr = bytearray(perf_data.attr(0 if cycles else SOFTWARE))
        struct.pack_into("<QQQQ", attr, 16, 1000,
                         perf_data.IP_TID_TIME_CPU_IDENTIFIER | CALLCHAIN | PERIOD, 0,
                         perf_data.SAMPLE_ID_ALL | FREQUENCY)
        self.event("cycles" if cycles else "cpu-clock", bytes(attr), [1])
        self.source("cpu0", 0, 1)
        if kallsyms:
            self.describe(SECTION_KALLSYMS, 0, kallsyms)

    def sideband(self, kind, body, misc=0):
        body += bytes(-len(body) % 8)
        self.pending += perf_data.record(kind, body + perf_data.sample_id(1, self.now_ns), misc)

    def comm(self, pid, name, is_exec=False):
        self.sideband(perf_data.COMM, struct.pack("<II16s", pid, pid, name.encode()),
                      IS_EXEC * is_exec)

    def fork(self, pid, parent):
        self.sideband(FORK, struct.pack("<IIIIQ", pid, parent, pid, parent, self.now_ns))

    def map(self, pid, path, start, size, offset=0, build_id=b"", inode=0):
        file = (struct.pack("<B3x20s", len(build_id), build_id) if build_id else
                struct.pack("<8xQ8x", inode))
        self.sideband(perf_data.MMAP2, struct.pack("<IIQQQ", pid, pid, start, size, offset) + file +
                      struct.pack("<II", 5, 2) + f"{path}\0".encode(),
                      IN_USER | HAS_BUILD_ID * bool(build_id))

    def load(self, pid, file, path, **options):
        """Map the file's code as the loader would, under the traced machine's path for it."""
        segment = re.search(r"LOAD +(\w+) (\w+) \w+ \w+ (\w+) R E",
                            run("readelf", "-lW", file).stdout)
        offset, address, size = (int(number, 16) for number in segment.groups())
        lead = address % 4096
        self.map(pid, path, BASE + address - lead, (lead + size + 4095) & ~4095, offset - lead,
                 build_id_of(file), **options)

    def kernel_map(self, name, start, size):
        self.sideband(MMAP, struct.pack("<iIQQQ", -1, 0, start, size, start) + f"{name}\0".encode(),
                      IN_KERNEL)

    def made_code(self, name, start, size, flags=0):
        self.sideband(KSYMBOL, struct.pack("<QIHH", start, size, 1, flags) + f"{name}\0".encode())

    def sample(self, pid, *user, kernel=(), after_ms=1, period=None):
        """The addresses are innermost first. By default the task has run since the last sample."""
        self.now_ns += after_ms * MS
        chain = [KERNEL_CONTEXT, *kernel] * bool(kernel) + [USER_CONTEXT, *user] * bool(user)
        self.pending += perf_data.record(perf_data.SAMPLE, struct.pack(
            f"<QQIIQQQQ{len(chain)}Q", 1, chain[1], pid, pid, self.now_ns, 0,
            period or after_ms * MS, len(chain), *chain), IN_KERNEL if kernel else IN_USER)
        if len(self.pending) > 32768:
            self.flush()

    def flush(self):
        self.records(self.pending)
        self.pending = b""

    def content(self):
        self.flush()
        return self.end().segment()

    def save(self):
        return save("samples.axt", self.content())


def machine(**options):
    """The processes 7 and 8 have the functions of NAMES, which SYMFS finds."""
    made = Samples(kallsyms=KALLSYMS, **options)
    Path("tmp").mkdir()
    for pid, name in (7, "web"), (8, "db"):
        made.comm(pid, name)
        made.map(pid, "//anon", BASE, 1 << 20)
        Path(f"tmp/perf-{pid}.map").write_text(
            "".join(f"{BASE + 0x1000 * n:x} 1000 {name}\n" for n, name in enumerate(NAMES)))
    return made


def ten_samples():
    made = machine()
    for pid, stack in [(7, (HASH, PARSE, MAIN))] * 4 + [(7, (HASH, MAIN)), (7, (COPY, MAIN))] * 2:
        made.sample(pid, *stack)
    made.sample(8, MAIN, kernel=[SCHEDULE], period=11 * MS)
    made.sample(0, kernel=[IDLE])
    return made.save()
