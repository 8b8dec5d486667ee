# SPDX-License-Identifier: MIT
"""--workers changes which thread compresses, and nothing in the capture."""
import json
import os
import random
import re
import signal
import struct
from pathlib import Path

import pytest

import axt
import perf_data
from crafted import raw, save
from crowd import OPENING
from product import AUXTAP, auxtap, binary, info, run, wait_until
from replays import replay, trace  # noqa: F401


def numbered_frames(capture):
    """As they are stored, but for the run and the time."""
    headers = ((axt.HEADER.unpack_from(frame), frame[axt.HEADER_BYTES:])
               for frame in axt.split(Path(capture).read_bytes()))
    return [(*header[:5], *header[6:9], body)
            for header, body in headers if header[2] < axt.DESCRIPTION]


def recorded_with(workers, *words, **options):
    auxtap(*words, "--workers", workers, "-o", f"{workers}.axt", **options)
    return numbered_frames(f"{workers}.axt")


def uneven_recording():
    """Blocks of many sizes on three queues, with runs of records between them."""
    chance = random.Random(1)
    parts = [OPENING]
    for number in range(30):
        block = (chance.randbytes(4096) * 150)[:32 * chance.choice([1, 100, 8192, 8193, 19000])]
        parts += [perf_data.record(perf_data.AUXTRACE,
                                   struct.pack("<Q16xI12x", len(block), number % 3)), block,
                  perf_data.record(perf_data.AUX, bytes(24)) * chance.choice([1, 1500, 9000])]
    return b"".join(parts)


def threads(agent, name):
    return [path.read_text() for path in Path(f"/proc/{agent.pid}/task").glob(f"*/{name}")]


def field(name, agent):
    return [re.search(rf"^{name}:\s*(\S+)", status, re.M)[1] for status in threads(agent, "status")]


@pytest.mark.parametrize("more", [(), ("--ring", "128K"), ("--rate", "100G")])
def test_the_frames_are_the_same_for_any_number(replay, more):  # noqa: F811
    alone, *others = (recorded_with(workers, *replay, "--loop", 5, *more)
                      for workers in (0, 1, 3, 64))
    assert len(alone) > 40 and others == [alone] * 3


@pytest.mark.parametrize("cut, status", [(0, 0), (1000, 3)])
def test_records_queues_and_a_cut_keep_their_order(cut, status):
    whole = uneven_recording()
    save("uneven.data", whole[:len(whole) - cut])
    alone, shared = ([frame[:-1] if frame[2] == axt.GAP else frame for frame in
                      recorded_with(workers, "record", "--replay", "uneven.data", status=status)]
                     for workers in (0, 4))
    assert shared == alone and (alone[-2][2] == axt.GAP) == bool(cut)


def test_a_pipe_is_replayed_too(replay):  # noqa: F811
    auxtap(*replay, "--workers", 0, "-o", "file.axt")
    piped = auxtap("export", "file.axt", "--to", "perf", "-o", "-", text=False).stdout
    auxtap("record", "--replay", "-", "--workers", 3, "-o", "pipe.axt", text=False, input=piped)
    assert raw("pipe.axt") == raw("file.axt")


def test_a_file_that_shrinks_keeps_what_came_before(start):
    block = random.Random(1).randbytes(32 << 20)
    save("a.data", OPENING, perf_data.record(perf_data.AUXTRACE, struct.pack("<Q32x", len(block))),
         block)
    os.mkfifo("fifo")
    agent = start(AUXTAP, "record", "--replay", "a.data", "--workers", 2, "--ring", "4M",
                  "-o", "fifo")
    with open("fifo", "rb") as fifo:
        agent.wait_for_start()
        os.truncate("a.data", 16 << 20)
        save("a.axt", fifo.read())
    agent.finish(1)
    assert "cannot read a.data: it has become shorter" in agent.stderr
    kept = raw("a.axt", status=3)
    assert len(kept) > 15 << 20 and block.startswith(kept)


def test_a_flight_window_is_the_end_of_the_trace_so_far(start, replay):  # noqa: F811
    auxtap(*replay, "--workers", 0, "-o", "once.axt")
    agent = start(AUXTAP, *replay, "--loop", 10**6, "--rate", "100G", "--workers", 3, "--flight",
                  "--ring", "1M", "--after", "0s", "--dumps", 1, "-o", "window.axt")
    agent.wait_for("armed")
    wait_until(lambda: agent.read_bytes() > 64 << 20, "many times the ring")
    agent.signal(signal.SIGUSR2)
    agent.finish()
    window, once = raw("window.axt"), raw("once.axt")
    assert len(window) > len(once) and window in once * (len(window) // len(once) + 2)


def test_they_exist_from_the_start_confined_and_asleep(start, replay):  # noqa: F811
    agent = start(AUXTAP, *replay, "--rate", "1M", "--loop", 100, "--workers", 3, "-o", "a.axt")
    agent.wait_for_start()
    assert field("Seccomp", agent) == ["2"] * 5
    assert {int(bits, 16) for bits in field("CapPrm", agent)} == {0}
    maps = threads(agent, "maps")[0]
    wait_until(lambda: os.path.getsize("a.axt") > 20_000, "several frames")
    assert threads(agent, "maps")[0] == maps
    wait_until(lambda: set(field("State", agent)) == {"S"}, "every thread asleep")
    agent.signal(signal.SIGINT)
    agent.finish()
    assert info("a.axt")["complete"]


def test_samples_alone_get_none_by_default():
    assert json.loads(auxtap("record", "-e", "cpu-clock", "--dry-run", "--json",
                             "--", "true").stdout)["workers"] == 0
    assert "\nWorkers: 2\n" in auxtap("record", "-e", "cpu-clock", "--dry-run", "--workers", 2,
                                      "--", "true").stdout


def test_too_many_are_refused(replay):  # noqa: F811
    assert "from 0 to 64" in auxtap(*replay, "--workers", 65, status=2).stderr


@pytest.mark.slow
def test_a_bmc_build_has_none(replay):  # noqa: F811
    bmc = "qemu-arm", binary("ast2600"), *replay, "--workers"
    assert "this ast2600 build has at most 0" in run(*bmc, 2, status=2).stderr
    assert "workers_" not in run("nm", f"{binary('ast2600')}.debug").stdout
