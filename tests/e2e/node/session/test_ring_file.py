# SPDX-License-Identifier: MIT
"""--ring-file: what a killed agent leaves, and what the next one does with it."""
import contextlib
import os
import random
import signal
import struct
import time
from pathlib import Path

import pytest

import axt
from collectors import collector, keys  # noqa: F401
from crafted import raw
from flights import MARK, MARKS_ONLY
from product import AUXTAP, auxtap, info, wait_until
from profiles import script
from replays import trace  # noqa: F401

BOOT_ID = "/proc/sys/kernel/random/boot_id"
RING = Path("ring")
HEADER = struct.Struct("<8s6Q48x")
RING_BYTES = 256 << 10
# This process alone, or the tasks and maps of a busy machine would fill the small ring.
MARKS = *MARKS_ONLY, "--filter", "pid >= 4100000"
LOSS = 3


def positions():
    """The head and the tail."""
    with open(RING, "rb") as file:
        return HEADER.unpack(file.read(HEADER.size))[4:6]


def held():
    """The frames from tail to head, read as docs/internals/format.md says."""
    image = RING.read_bytes()
    _, names_bytes, ring_bytes, description_bytes, head, tail, _ = HEADER.unpack_from(image)
    ring = image[HEADER.size + description_bytes + names_bytes:][:ring_bytes]
    return list(axt.split((ring * 2)[tail % ring_bytes:][:head - tail]))


def causes(*captures):
    return [gap["cause"] for gap in info(*captures, status=LOSS)["gaps"]]


def record(start, *words):
    agent = start(AUXTAP, "record", "--ring", RING_BYTES, "--ring-file", RING, *words)
    agent.wait_for_start()
    return agent


def mark(count=1):
    for number in range(count):
        with contextlib.suppress(ProcessLookupError):
            os.getpgid(4100000 + number)


def mark_and_wait(count):
    before = info(RING, status=None)["samples"]
    mark(count)
    wait_until(lambda: info(RING, status=None)["samples"] == before + count, "the marks")


def crash(start, marks, *words):
    agent = record(start, *MARKS, "--flight", *words)
    mark_and_wait(marks)
    agent.kill()
    return agent


def test_a_kill_at_any_instant_leaves_every_whole_frame(start, trace):  # noqa: F811
    laps, moments = raw(trace) * 4, random.Random(1)
    for _ in range(8):
        agent = record(start, "--replay", trace, "--loop", 1_000_000, "--flight")
        wait_until(lambda: positions()[1] > RING_BYTES, "a lap of the ring")
        time.sleep(moments.random() / 50)
        agent.kill()
        frames = held()
        assert sum(map(len, frames)) > RING_BYTES / 2
        assert causes(RING) == ["missing tail"]
        auxtap("send", RING, "-o", "sent.axt", "--force", status=LOSS)
        sent = [frame for frame in axt.split(Path("sent.axt").read_bytes())
                if frame[5] < axt.DESCRIPTION]
        assert sent[:len(frames)] == frames
        assert raw(RING, status=LOSS) in laps
        RING.unlink()


def test_tasks_are_named_though_their_records_were_overwritten(start):
    agent = record(start, *MARKS, "--flight")
    wait_until(lambda: mark(2000) or positions()[1] > RING_BYTES, "a lap of the ring")
    agent.kill()
    own = Path("/proc/self/comm").read_text().strip()
    assert {line.split()[0] for line in script(RING, status=LOSS).splitlines()
            if MARK in line} == {own}
    assert info(RING, status=LOSS)["boot_id"] == Path(BOOT_ID).read_text().strip()


def test_a_stream_goes_on_in_its_ring_file(start, collector):  # noqa: F811
    agent = record(start, *MARKS, *collector.output())
    mark(5)
    wait_until(lambda: collector.stored_samples() == 5 and positions()[0] == positions()[1],
               "the delivery")
    collector.stop()
    mark_and_wait(7)
    agent.kill()
    collector.start()
    auxtap("send", RING, *collector.output(), status=None)
    assert causes(collector.capture()) == ["missing tail"]
    assert info(collector.capture(), status=LOSS)["samples"] == 12


def test_a_waiting_window_and_the_history_behind_it_are_both_kept(start, collector):  # noqa: F811
    collector.stop()
    agent = record(start, *MARKS, "--flight", "--after", "0s", *collector.output())
    mark_and_wait(3)
    agent.signal(signal.SIGUSR2)
    agent.wait_for("cannot deliver")
    mark_and_wait(4)
    agent.kill()
    left = info(RING, status=LOSS)
    assert (left["samples"], left["trigger"], causes(RING)) == (7, "signal", ["missing tail"])
    assert [note["kind"] for note in left["notes"]] == ["trigger", "window ended"]


@pytest.mark.parametrize("user", [[], ["--user", "65534:65534"]], ids=["root", "nobody"])
def test_a_restart_delivers_it_through_the_spool(start, collector, user):  # noqa: F811
    crash(start, 5)
    os.chmod(".", 0o755)
    os.mkdir("spool")
    os.chown("spool", 65534 if user else 0, -1)
    agent = record(start, *MARKS, "--flight", "--spool", "spool", *collector.output(), *user)
    agent.wait_for("and removed it")
    assert info(collector.capture(), status=LOSS)["samples"] == 5
    assert not os.listdir("spool") and not Path("ring-2").exists()


def test_a_full_spool_does_not_cost_it(start, collector):  # noqa: F811
    crash(start, 5)
    collector.stop()
    os.mkdir("spool")
    Path("spool/other.axt").write_bytes(bytes(4000))
    agent = record(start, *MARKS, "--flight", "--spool", "spool", "--spool-size", "4K",
                   *collector.output())
    assert "it is full" in agent.stderr and os.listdir("spool") == ["other.axt"]
    assert info("ring-2", status=LOSS)["samples"] == 5


def test_a_crash_loop_destroys_nothing_and_takes_bounded_room(start):
    said = [crash(start, marks).stderr for marks in range(1, 6)]
    assert "is now" not in said[0] and "ring-5" in said[4]
    agent = record(start, *MARKS, "--flight")
    assert "in memory only" in agent.stderr
    agent.signal(signal.SIGINT)
    agent.finish()
    assert {path.name: info(path, status=LOSS)["samples"] for path in Path().glob("ring*")} == {
        "ring-2": 1, "ring-3": 2, "ring-4": 3, "ring-5": 4, "ring": 5}


@pytest.mark.parametrize("mode", [[], ["--flight"]], ids=["stream", "flight"])
def test_it_is_private_allocated_and_locked_and_a_clean_end_empties_it(start, mode):
    agent = record(start, *MARKS, *mode)
    status = RING.stat()
    assert status.st_mode & 0o777 == 0o600 and status.st_blocks * 512 >= RING_BYTES
    second = auxtap("record", *MARKS, "--ring-file", RING, "-o", "second.axt", status=1)
    assert "another agent has it" in second.stderr and not Path("second.axt").exists()
    mark(3)
    agent.signal(signal.SIGINT)
    agent.finish()
    assert RING.stat().st_size == 0
    again = auxtap("record", *MARKS, "--ring-file", RING, "--force", "--", "true")
    assert "last agent" not in again.stderr


def test_what_could_not_be_delivered_stays(start, collector):  # noqa: F811
    collector.stop()
    agent = record(start, *MARKS, *collector.output(), "--linger", "10ms")
    mark(3)
    agent.signal(signal.SIGINT)
    assert "ring keeps what was not delivered" in agent.finish(1)
    assert (info(RING)["complete"], info(RING)["samples"]) == (True, 3)


@pytest.mark.parametrize("make", [lambda: RING.write_text("precious"), RING.mkdir,
                                  lambda: os.mkfifo(RING)], ids=["text", "folder", "fifo"])
def test_another_file_in_its_place_is_left_alone(make):
    make()
    before = RING.stat()
    done = auxtap("record", *MARKS, "--ring-file", RING, "--", "true", status=1)
    assert "is no ring file" in done.stderr and RING.stat().st_ctime_ns == before.st_ctime_ns


def test_it_reads_from_a_pipe_and_damage_is_named(start):
    agent = record(start, *MARKS, "--flight")
    for _ in range(3):
        mark_and_wait(2)
    agent.kill()
    image = RING.read_bytes()
    piped = auxtap("info", "--json", "-", input=image, text=False, status=LOSS)
    assert b'"missing tail"' in piped.stdout and b'"damage"' not in piped.stdout

    second_frame = image.index(held()[1])
    RING.write_bytes(image[:second_frame] + b"x" + image[second_frame + 1:])
    assert causes(RING) == ["damage", "missing tail"]
    absurd = [image[:at] + b"\xff" * 8 + image[at + 8:] for at in (8, 16, 24, 32)]
    for damaged in image[:20], image[:HEADER.size + 20], *absurd:
        RING.write_bytes(damaged)
        assert "cut short, or whose header is damaged" in auxtap("info", RING, status=1).stderr


@pytest.mark.parametrize("wrapped", [False, True], ids=["fresh", "wrapped"])
def test_a_cut_file_yields_every_frame_that_is_whole(start, wrapped):
    agent = record(start, *MARKS, "--flight")
    for _ in range(3):
        mark_and_wait(50)
    wait_until(lambda: not wrapped or mark(500) or positions()[1] > RING_BYTES // 2, "a lap")
    agent.kill()
    image, frames = RING.read_bytes(), held()
    used = min(positions()[0], RING_BYTES)
    ring_at = len(image) - RING_BYTES
    for length in len(image) - 1, *(ring_at + used * share // 5 for share in range(6)):
        Path("cut").write_bytes(image[:length])
        auxtap("send", "cut", "-o", "sent.axt", "--force", status=LOSS)
        sent = Path("sent.axt").read_bytes()
        whole = [frame for frame in frames if frame in image[:length]]
        assert [frame for frame in whole if frame not in sent] == []
        assert info("cut", status=LOSS)["frames"] >= len(whole)


@pytest.mark.parametrize("way", ["spool", "send"])
@pytest.mark.parametrize("behind", [0, 4])
def test_a_window_that_a_kill_cut_off_keeps_its_id(start, collector, way, behind):  # noqa: F811
    agent = record(start, *MARKS, "--flight", "--after", "0s", "--bandwidth", "4K",
                   *collector.output())
    for _ in range(12):
        mark_and_wait(200)
    agent.signal(signal.SIGUSR2)
    wait_until(lambda: collector.captures() and collector.stored_samples(), "a part of the window")
    head = positions()[0]
    mark(behind)
    wait_until(lambda: not behind or positions()[0] > head, "the history")
    agent.kill()
    assert collector.stored_samples() < 2400
    if way == "send":
        auxtap("send", RING, *collector.output(), status=None)
    else:
        record(start, *MARKS, "--flight", "--spool", "spool", *collector.output())
        wait_until(lambda: not os.listdir("spool"), "the delivery")
    window, *history = sorted((info(path, status=None) for path in collector.captures()),
                              key=lambda capture: -capture["samples"])
    assert (window["samples"], window["complete"], window["trigger"]) == (2400, True, "signal")
    assert sum(capture["samples"] for capture in history) <= behind
    assert len(history) == 1 or not behind


def test_a_window_behind_one_that_fills_the_ring_names_its_trigger(start, collector):  # noqa: F811
    def is_full():
        """One small frame at a time, until there is no room for the trigger's long note."""
        head, _ = positions()
        for _ in range(150):
            mark()
            time.sleep(0.002)
        return positions()[0] == head

    numbers = random.Random(2).sample(range(4_200_000, 2**31), 30)
    trigger = f"{MARK} if " + "||".join(f"pid=={number}" for number in numbers)
    collector.stop()
    agent = record(start, *MARKS, "--flight", "--after", "0s", "--dumps", 2,
                   "--trigger", trigger, *collector.output())
    wait_until(lambda: mark(2000) or positions()[1], "a full ring")
    agent.signal(signal.SIGUSR2)
    agent.wait_for("cannot deliver")
    wait_until(lambda: mark(200) or positions()[0] - positions()[1] > RING_BYTES - 12_000,
               "history")
    wait_until(is_full, "the last of the room")
    with pytest.raises(ProcessLookupError):
        os.getpgid(numbers[0])
    agent.wait_for(f"triggered by {MARK}")
    collector.start()
    agent.wait_for("delivered 2 windows")
    assert sorted((info(window, status=None)["trigger"] or "")[:6]
                  for window in collector.captures()) == ["signal", "syscal"]
