# SPDX-License-Identifier: MIT
"""--ring-file reserved:NAME, on a mock machine. tests/vm/test_reset.py has real resets, and pmem.

In a mount namespace, a file stands for /dev/mem and folders for the device tree, pstore and the
watchdogs. A reset is a kill and a new boot id.
"""
import os
import random
import re
import signal
import struct
import time
import uuid
from pathlib import Path

import pytest

from collectors import Collector, Keys
from flights import FIRST_EXCLUSIVE, MARK, mark
from product import AUXTAP, auxtap, info, run, wait_until
from profiles import script

ADDRESS, MIB = 0x10000, 1 << 20
SIZE = 24 * MIB  # Each half has room for the names of all the tasks of a busy machine.
MOUNTS = """
touch machine/dev/null machine/dev/kmsg
for name in null kmsg; do mount --bind /dev/$name machine/dev/$name; done
mount --rbind machine/dev /dev
mount --bind machine/firmware /sys/firmware
mount --bind machine/fs /sys/fs
mount --bind machine/class /sys/class
mount --bind machine/boot_id /proc/sys/kernel/random/boot_id
exec "$@"
"""


class Machine:
    def __init__(self, start):
        self._start, self.root = start, Path("machine")
        self.nodes = self.root / "firmware/devicetree/base/reserved-memory"
        self.memory, self.pstore = self.root / "dev/mem", self.root / "fs/pstore"
        for folder in self.nodes, self.memory.parent, self.pstore, self.root / "class":
            folder.mkdir(parents=True)
        (self.nodes / "#address-cells").write_bytes(struct.pack(">I", 2))
        (self.nodes / "#size-cells").write_bytes(struct.pack(">I", 1))
        self.reserve()
        self.memory.write_bytes(random.Random(1).randbytes(ADDRESS + SIZE + MIB))
        self.boot()

    def reserve(self, name="auxtap@10000", size=SIZE, **properties):
        """A property that is None is absent."""
        node = self.nodes / name
        node.mkdir(exist_ok=True)
        for key, value in {"reg": struct.pack(">QI", ADDRESS, size), "no-map": b"",
                           **properties}.items():
            (node / key).unlink(missing_ok=True)
            if value is not None:
                (node / key).write_bytes(value)

    def boot(self):
        (self.root / "boot_id").write_text(f"{uuid.uuid4()}\n")

    def words(self, *words, path="reserved:auxtap"):
        return ("unshare", "--mount", "sh", "-ec", MOUNTS, "sh", AUXTAP, "record", "--flight",
                *(() if "--after" in words else ("--after", "0s")),
                "-e", MARK, "--filter", f"pid >= {FIRST_EXCLUSIVE}", "-a",
                "--ring-file", path, *words)

    def arm(self, *words):
        agent = self._start(*self.words(*words))
        agent.wait_for("armed")
        return agent

    def record(self, *words, status=0, **options):
        """Deliver what there is, and end."""
        return run(*self.words("--duration", "1ms", *words, **options), status=status).stderr

    def heads(self):
        """Each slot's generation and where its history ends, which two runs may have alike."""
        with open(self.memory, "rb") as memory:
            return [os.pread(memory.fileno(), 4, ADDRESS + slot + at)
                    for slot in (0, SIZE // 2) for at in (12, 216)]

    def mark(self, *numbers):
        """Return once the memory has each."""
        for number in numbers:
            before = self.heads()
            mark(FIRST_EXCLUSIVE + number)
            wait_until(lambda: self.heads() != before, "the mirror")

    def reset(self, agent):
        agent.kill()
        self.boot()

    def overwrite(self, at, data):
        with open(self.memory, "r+b") as memory:
            os.pwrite(memory.fileno(), data, at)

    def dump(self, name, heading, *lines):
        (self.pstore / name).write_text("\n".join([heading, *lines, ""]))


@pytest.fixture
def machine(start):
    return Machine(start)


@pytest.fixture
def collector(start):
    return Collector(start, Keys("keys"))


def marks(capture, status=0):
    found = re.findall(r"getpgid: pid: (\w+)", script(capture, status=status))
    return [int(pid, 16) - FIRST_EXCLUSIVE for pid in found]


def line(text, ahead_s=60):
    return f"<0>[{time.monotonic() + ahead_s:12.6f}] {text}"


def test_a_reset_gives_one_window_and_touches_no_other_memory(machine):
    before = machine.memory.read_bytes()
    agent = machine.arm("-o", "w.axt")
    assert "/dev/mem" not in run("ls", "-l", f"/proc/{agent.pid}/fd").stdout
    machine.mark(1, 2, 3)
    boot_id = (machine.root / "boot_id").read_text().strip()
    machine.reset(agent)
    watchdog = machine.root / "class/watchdog/watchdog1"
    watchdog.mkdir(parents=True)
    (watchdog / "bootstatus").write_text("32\n")
    machine.record("-o", "w.axt", "--dry-run")
    machine.record("-o", "w.axt")

    assert marks("w.axt") == [1, 2, 3]
    assert (info("w.axt")["trigger"], info("w.axt")["boot_id"]) == ("reset", boot_id)
    assert info("w.axt")["reason"] == (
        "no panic is on record, watchdog1 reset the machine and has boot status 0x20")
    assert Path("/proc/self/comm").read_text().strip() in script("w.axt")
    machine.boot()
    assert "nothing was delivered" in machine.record("-o", "w.axt")
    after = machine.memory.read_bytes()
    assert (after[:ADDRESS], after[ADDRESS + SIZE:]) == (
        before[:ADDRESS], before[ADDRESS + SIZE:])


def test_a_clean_end_gives_no_window_and_a_kill_gives_no_reset(machine):
    agent = machine.arm("-o", "w.axt")
    machine.mark(1)
    agent.signal(signal.SIGTERM)
    agent.finish()
    machine.boot()
    agent = machine.arm("-o", "w.axt")
    machine.mark(2)
    agent.kill()
    assert "delivered 1 window" in machine.record("-o", "w.axt")
    assert (info("w.axt")["trigger"], marks("w.axt")) == ("crash", [2])


def test_a_window_that_is_open_at_the_reset_keeps_its_id(machine):
    agent = machine.arm("-o", "w.axt", "--after", "1h", "--socket", "socket")
    told = auxtap("trigger", "--socket", "socket").stdout
    machine.mark(1)
    machine.reset(agent)
    machine.record("-o", "w.axt")
    window = info("w.axt")
    assert window["id"] in told and window["trigger"] == "reset"
    assert "socket" in [note["text"] for note in window["notes"]]


def test_the_window_has_the_log_of_this_panic_and_of_no_earlier_one(machine):
    machine.dump("dmesg-efi-1", "Panic#1 Part1", line("Kernel panic - not syncing: old", 900))
    too_early = line("from before the window", -5)
    agent = machine.arm("-o", "w.axt")
    machine.mark(1)
    machine.reset(agent)
    machine.dump("dmesg-efi-2", "Oops#1 Part1", line("an oops"))
    machine.dump("dmesg-efi-3", "Panic#2 Part2", too_early, line("an oops"),
                 line("Kernel panic - not syncing: new\x1b"))
    machine.dump("dmesg-efi-4", "Panic#2 Part1", line("the last line", 61))
    agent = machine.arm("-o", "w.axt")
    wait_until(Path("w.axt").exists, "the window")
    machine.reset(agent)
    machine.record("-o", "w.axt")

    assert info("w.axt")["reason"] == r"Kernel panic - not syncing: new\x1b"
    assert re.findall(r"<0> (.*)", script("w.axt")) == [
        "an oops", r"Kernel panic - not syncing: new\x1b", "the last line"]
    assert info(max(Path().glob("w-*.axt")))["reason"] == "no panic is on record"


@pytest.mark.parametrize("spool", [[], ["--spool", "spool"]], ids=["no spool", "spool"])
def test_resets_during_an_outage_lose_and_double_nothing(machine, collector, spool):
    output = [*collector.output(), *spool]
    collector.stop()
    agent = machine.arm(*output)
    machine.mark(1)
    agent.signal(signal.SIGUSR2)
    agent.wait_for("window 1 is capture")
    triggered = re.search(r"is capture (\w+)", agent.stderr)[1]
    if not spool:
        machine.reset(agent)
        agent = machine.arm(*output)
    else:
        agent.wait_for("saved")
    machine.mark(2)
    machine.reset(agent)
    machine.record(*output, "--linger", "100ms", status=1)
    collector.start()
    machine.record(*output)

    windows = {info(each)["id"]: (info(each)["trigger"], marks(each))
               for each in collector.captures()}
    assert windows.pop(triggered) == ("signal", [1])
    assert sorted(windows.values()) == [("reset", [])] * (not spool) + [("reset", [2])]


def test_with_room_for_one_ring_it_mirrors_again_after_the_delivery(machine, collector):
    output = [*collector.output(), "--ring", "12M"]
    agent = machine.arm(*output)
    machine.mark(1)
    machine.reset(agent)
    collector.stop()
    agent = machine.arm(*output)
    assert "is full of undelivered windows" in agent.stderr
    mark(FIRST_EXCLUSIVE + 2)
    before = machine.heads()
    collector.start()
    wait_until(lambda: machine.heads() != before, "the mirror")
    machine.reset(agent)
    machine.record(*output)
    assert sorted(map(marks, collector.captures())) == [[1], [2]]


def test_what_a_boot_loader_overwrites_is_a_gap(machine):
    agent = machine.arm("-o", "w.axt")
    machine.mark(1, 2, 3)
    machine.reset(agent)
    memory = machine.memory.read_bytes()
    last = memory.rindex(b"\x89AXT")
    machine.overwrite(memory.rindex(b"\x89AXT", 0, last) + 50, b"boot")
    machine.overwrite(ADDRESS + 20, b"boot")
    assert "some of it was overwritten" in machine.record("-o", "w.axt")
    assert marks("w.axt", status=3) == [1, 3]
    assert [gap["cause"] for gap in info("w.axt", status=3)["gaps"]] == ["damage"]


def test_a_window_reaches_the_console(machine):
    agent = machine.arm("-o", "console")
    machine.mark(1)
    machine.reset(agent)
    Path("log").write_text(run(*machine.words("-o", "console", "--dumps", "1")).stdout)
    auxtap("recover", "log", "-o", "w.axt")
    assert marks("w.axt") == [1]


@pytest.mark.parametrize("dry_run", [[], ["--dry-run"]], ids=["run", "dry run"])
@pytest.mark.parametrize("path, node, status, why", [
    ("reserved:0x10000", {}, 2, "that begins with auxtap"),
    ("reserved:ramoops", {"name": "ramoops@10000"}, 2, "that begins with auxtap"),
    ("reserved:auxtap2", {}, 1, "name one of auxtap@10000"),
    ("reserved:auxtap", {"name": "auxtap@20000"}, 1, "several nodes"),
    ("reserved:auxtap", {"no-map": None}, 1, "needs no-map"),
    ("reserved:auxtap", {"status": b"disabled\0"}, 1, "is disabled"),
    ("reserved:auxtap", {"compatible": b"ramoops\0"}, 1, "a driver may be using it"),
    ("reserved:auxtap", {"reg": None}, 1, "one range of whole pages"),
    ("reserved:auxtap", {"size": MIB + 1}, 1, "one range of whole pages"),
    ("reserved:auxtap", {"size": 4096}, 1, "has 4 KiB, and a ring of 256 KiB needs"),
    ("/dev/pmem0", {}, 1, "no such block device"),
])
def test_it_refuses_memory_that_is_not_its_own(machine, dry_run, path, node, status, why):
    machine.reserve(**node)
    before = machine.memory.read_bytes()
    assert why in machine.record("-o", "w.axt", *dry_run, path=path, status=status)
    assert machine.memory.read_bytes() == before


def test_it_refuses_a_second_agent_and_a_stream(machine):
    machine.arm("-o", "w.axt")
    assert "another agent has it" in machine.record("-o", "other.axt", status=1)
    assert "applies only to --flight" in auxtap(
        "record", "-e", MARK, "--ring-file", "reserved:auxtap", status=2).stderr


def test_idle_it_sleeps_and_busy_it_adds_no_memory(machine):
    agent = machine.arm("-o", "w.axt")

    def number(name):
        return int(re.search(rf"^{name}:\s*(\d+)", Path(f"/proc/{agent.pid}/status").read_text(),
                             re.M)[1])

    machine.mark(1)
    resident, sleeps, began = number("RssAnon"), number("voluntary_ctxt_switches"), time.monotonic()
    wait_until(lambda: number("voluntary_ctxt_switches") >= sleeps + 4, "four wake-ups")
    assert time.monotonic() - began >= 2
    machine.mark(*range(20))
    assert number("RssAnon") == resident and number("Seccomp") == 2
