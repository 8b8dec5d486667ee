# SPDX-License-Identifier: MIT
"""Listing a store, and reading one while it grows, is sealed and is thinned."""
import fcntl
import os
import resource
import signal
import struct
import subprocess
import threading
from pathlib import Path

import pytest

import axt
import collectors
import perf_data
import replays
from crafted import CLOCK_ID, causes, live, raw, save, traced
from product import AUXTAP, TIMEOUT, auxtap, info, wait_until

keys, collector = collectors.keys, collectors.collector
trace, replay = replays.trace, replays.replay


def folder(store="store", agent="node1", name=b"one"):
    return Path(store, agent, name.ljust(16, b"\0").hex())


def sealed(first, end):
    return f"{first:012}-{end - 1:012}.axt"


def growing(first):
    return f"{first:012}-open.axt"


def sampled(count):
    """A capture whose every frame is one line of dump, and those lines."""
    capture = live()
    for index in range(count):
        capture.records(perf_data.sample(CLOCK_ID, axt.START_NS + index * 10**6))
    lines = auxtap("dump", save("whole.axt", capture.end().segment())).stdout.splitlines()
    assert len(lines) == count
    return capture, lines


def append(path, data):
    with open(path, "ab") as file:
        file.write(data)


class Follower:
    def __init__(self, start, *paths):
        with open("followed", "wb") as out:
            self.process = start(AUXTAP, "dump", "--follow", *paths, stdout=out)

    def shows(self, lines):
        def printed():
            return Path("followed").read_text().splitlines()
        wait_until(lambda: len(printed()) >= len(lines) or self.process.popen.poll(), "lines")
        assert printed() == lines, self.process.stderr


def test_a_store_is_listed_by_agent_and_time():
    for agent, name, second in ("b", b"1", 1), ("a-long-name", b"2", 9), ("a-long-name", b"3", 5):
        capture, _ = traced(name=name)
        identity = bytearray(capture.sections[axt.IDENTITY, 0])
        struct.pack_into("<Q", identity, 32, second * 10**9)
        capture.sections[axt.IDENTITY, 0] = bytes(identity)
        save(folder("x", agent, name) / sealed(0, 4), capture.segment(0, 4))
        save(folder("y", agent, name) / sealed(4, 11), capture.segment(4))
    save("loose.axt", traced(host="\x1b[2J")[0].segment(0, 3))
    words = "loose.axt", "x", "y/b", "y/a-long-name"
    assert [(row["agent"], row["id"][:2], row["state"]) for row in info(*words, status=3)] == [
        ("a-long-name", "33", "complete"), ("a-long-name", "32", "complete"),
        ("b", "31", "complete"), (None, "6f", "unfinished")]
    heading, *rows = auxtap("info", *words, status=3).stdout.splitlines()
    for title, cells in (("AGENT", ["a-long-name", "a-long-name", "b ", "(\\x1b[2J)"]),
                         ("EVENTS", ["my-clock +1"] * 4), ("LOSS", ["none"] * 3 + ["1 gap"]),
                         ("STATE", ["complete"] * 3 + ["unfinished"])):
        assert [row[heading.index(title):][:len(cell)] for row, cell in zip(rows, cells)] == cells
    assert "agent     b\n" in auxtap("info", "x/b", "y/b").stdout


def test_many_captures_need_few_descriptors():
    for number in range(200):
        name = b"%d" % number
        save(folder(name=name) / sealed(0, 2), traced(1, name=name)[0].segment())
    done = auxtap("info", "store",
                  preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (8, 8)))
    assert done.stdout.count("complete") == 200


@pytest.mark.parametrize("frames, extra", [(0, 0), (0, 30), (2, 0), (2, 60)])
def test_a_locked_open_segment_is_no_loss(frames, extra):
    capture, chunks = traced()
    save(folder() / sealed(0, 4), capture.segment(0, 4))
    path = save(folder() / growing(4), capture.segment(4, 4 + frames),
                capture.frames[4 + frames][:extra])
    with open(path) as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        assert (info("store")["state"], auxtap("info", "store").stderr) == ("receiving", "")
        assert raw("store") == b"".join(chunks[:4 + frames])
    assert causes(info("store", status=3)) == ["missing tail"]


@pytest.mark.parametrize("bytes_so_far", [0, 20, 300])
def test_a_description_that_is_arriving_is_no_damage(bytes_so_far):
    with open(save(folder() / growing(0), traced()[0].segment()[:bytes_so_far])) as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        assert info("store")["state"] == "receiving"


def test_a_middle_run_of_sealed_segments_is_partial():
    capture, chunks = traced()
    for first in 2, 4, 6:
        save(folder() / sealed(first, first + 2), capture.segment(first, first + 2))
        save(folder() / sealed(first, first + 2).replace("axt", "shipped"))
    assert info("store")["state"] == "partial" and raw("store") == b"".join(chunks[2:8])


@pytest.mark.parametrize("deleted, kept", [(False, range(10)), (True, range(3, 10))])
def test_files_may_change_after_they_are_listed(start, deleted, kept):
    """A FIFO that is named last holds the reader between listing and reading."""
    capture, chunks = traced()
    save(folder() / sealed(0, 3), capture.segment(0, 3))
    last = save(folder() / growing(3), capture.segment(3))
    os.mkfifo("gate")
    reader = start(AUXTAP, "export", "store", "gate", "--to", "raw", "-o", "out")
    with open("gate", "wb") as gate:
        last.rename(folder() / sealed(3, 11))
        if deleted:
            (folder() / sealed(0, 3)).unlink()
        gate.write(capture.segment(0, 0))
    reader.finish()
    assert Path("out").read_bytes() == b"".join(chunks[index] for index in kept)


def test_listing_a_folder_while_it_is_sealed_finds_no_hole():
    capture, _ = traced(1500)
    segments = [capture.segment(first, first + 1) for first in range(1501)]
    save(folder() / sealed(0, 1), segments[0])

    def seal():
        for first in range(1, 1501):
            save(folder() / "next", segments[first]).rename(folder() / growing(first))
            (folder() / growing(first)).rename(folder() / sealed(first, first + 1))
    sealer = threading.Thread(target=seal)
    sealer.start()
    while sealer.is_alive():
        assert causes(info("store", status=None)) in ([], ["missing tail"])
    assert info("store")["complete"]


def test_follow_goes_through_tails_seals_restarts_and_stores(start):
    capture, lines = sampled(12)
    folder("a").parent.mkdir(parents=True)
    follower = Follower(start, "a/node1", folder("b"))
    path = save(folder("a") / growing(0), capture.segment(0, 2), capture.frames[2][:55])
    follower.shows(lines[:2])
    append(path, capture.frames[2][55:] + capture.frames[3] + capture.frames[4][:9])
    follower.shows(lines[:4])
    os.truncate(path, len(capture.segment(0, 4)))
    path.rename(folder("a") / sealed(0, 4))
    path = save(folder("a") / growing(4), capture.segment(4, 7))
    follower.shows(lines[:7])
    (folder("a") / sealed(0, 4)).unlink()
    save(folder("b") / growing(5), capture.segment(5)).rename(folder("b") / sealed(5, 13))
    follower.shows(lines)
    assert "gap" not in follower.process.finish()


def test_follow_shows_a_real_hole():
    capture, _ = sampled(6)
    save(folder() / sealed(0, 2), capture.segment(0, 2))
    save(folder() / sealed(4, 7), capture.segment(4))
    assert auxtap("dump", "--follow", "store", status=3).stdout == \
        auxtap("dump", "store", status=3).stdout


def test_follow_takes_a_growing_file_and_ends_on_sigint(start):
    capture, lines = sampled(4)
    follower = Follower(start, save("a.axt"))
    append("a.axt", capture.segment(0, 1)[:70])
    append("a.axt", capture.segment(0, 1)[70:])
    follower.shows(lines[:1])
    append("a.axt", capture.frames[1])
    follower.shows(lines[:2])
    follower.process.signal(signal.SIGINT)
    assert "has not ended" in follower.process.finish()


def test_follow_ends_when_its_reader_leaves(start):
    path = save("a.axt", sampled(4)[0].segment(0, 1))
    follower = start(AUXTAP, "dump", "--follow", path, stdout=subprocess.PIPE)
    follower.popen.stdout.readline()
    follower.popen.stdout.close()
    assert follower.popen.wait(TIMEOUT) == 0


def test_follow_equals_dump_across_a_collectors_crash(start, collector, replay):
    follower = Follower(start, collector.store)
    agent = start(AUXTAP, *replay, "--bandwidth", "128K", *collector.output())
    wait_until(lambda: Path("followed").stat().st_size, "lines")
    collector.process.kill()
    collector.start()
    agent.finish()
    assert follower.process.finish() == ""
    follower.shows(auxtap("dump", collector.store).stdout.splitlines())


def test_what_cannot_be_followed_is_refused():
    assert "stream" in auxtap("dump", "--follow", "-", status=2).stderr
    assert "No such file" in auxtap("dump", "--follow", "absent", status=1).stderr
    assert "neither" in auxtap("dump", "--follow", save("x", b"hello\n" * 99), status=1).stderr
