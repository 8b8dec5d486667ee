# SPDX-License-Identifier: MIT
"""Captures that are delivered later: by `send`, and from a spool."""
import fcntl
import re
import signal
from pathlib import Path

import pytest

import axt
import collectors
import replays
from collectors import AGENT, Keys
from crafted import raw
from product import AUXTAP, auxtap, info, wait_until
from wire_peer import RECEIPT

keys, collector = collectors.keys, collectors.collector
trace, replay = replays.trace, replays.replay
WHOLE, SPOOL = Path("auxtap.axt"), Path("spool")


@pytest.fixture
def frames(replay):
    auxtap(*replay)
    return list(axt.split(WHOLE.read_bytes()))


def numbered(*paths):
    return [frame for path in paths for frame in axt.split(path.read_bytes())
            if frame[5] < axt.DESCRIPTION]


def as_sent(path):
    """Its frames, less the collector's note of its own time."""
    return [frame for frame in axt.split(path.read_bytes()) if frame[5] != RECEIPT]


def stored(collector):
    return numbered(*sorted(collector.capture().iterdir()))


def damage(frames, *places):
    Path("damaged.axt").write_bytes(b"".join(
        frame[:-1] + bytes([frame[-1] ^ 1]) if at in places else frame
        for at, frame in enumerate(frames)))
    return "damaged.axt"


def test_frames_go_as_they_are_and_once(frames, collector):
    auxtap("send", "-", *collector.output(), input=WHOLE.read_bytes(), text=False)
    auxtap("send", WHOLE, *collector.output())
    [segment] = collector.capture().iterdir()
    assert as_sent(segment) == frames


def test_damage_leaves_holes_that_a_good_copy_fills(frames, collector):
    auxtap("send", damage(frames, len(frames) - 3, len(frames) - 6), *collector.output(), status=3)
    assert stored(collector) == [f for f in numbered(WHOLE) if f not in (frames[-3], frames[-6])]
    auxtap("send", WHOLE, *collector.output())
    assert stored(collector) == numbered(WHOLE)
    auxtap("send", collector.capture(), "-o", "joined.axt")
    assert as_sent(Path("joined.axt")) == frames
    for segment in collector.capture().iterdir():
        assert auxtap("send", segment, "-o", "-", text=False).stdout == segment.read_bytes()


@pytest.mark.parametrize("place", [0, 1])
def test_a_damaged_description_stays_damaged_and_its_frames_arrive(frames, collector, place):
    auxtap("send", damage(frames, place), *collector.output(), status=3)
    assert stored(collector) == numbered(WHOLE)
    assert not info(collector.capture(), status=3)["complete"]


def test_a_perf_data_is_stored_once(frames, trace, collector):
    for _ in range(2):
        auxtap("send", trace, *collector.output())
    assert raw(collector.capture()) == raw(WHOLE)
    auxtap("send", "-", "-o", "piped.axt", input=trace.read_bytes(), text=False)
    assert raw("piped.axt") == raw(WHOLE)


def test_several_captures_go_to_a_collector_but_not_to_a_file(frames, replay, collector):
    auxtap(*replay, "-o", "other.axt")
    assert "2 captures" in auxtap("send", ".", "-o", "-", status=2).stderr
    auxtap("send", WHOLE, "other.axt", *collector.output(host="localhost"))
    assert len(collector.captures()) == 2


def test_send_gives_up_on_a_file_larger_than_its_ring(replay, collector):
    auxtap(*replay, "--loop", 200)
    collector.stop()
    said = auxtap("send", WHOLE, *collector.output(), "--linger", "100ms", status=1).stderr
    assert "not sent in full" in said


@pytest.fixture
def spooling(replay, collector):
    return [*replay, *collector.output(), "--spool", SPOOL]


def fill(spooling, collector, *words, times=1):
    collector.stop()
    for _ in range(times):
        said = auxtap(*spooling, "--linger", "10ms", *words, status=1).stderr
    collector.start()
    return said


def test_two_agents_empty_a_spool_between_them(frames, spooling, collector, start):
    fill(spooling, collector, times=3)
    assert [info(path)["complete"] for path in SPOOL.iterdir()] == [True] * 3
    agents = [start(AUXTAP, *spooling) for _ in range(2)]
    assert "".join(agent.finish() for agent in agents).count("and removed it") == 3
    assert [raw(capture) for capture in collector.captures()] == [raw(WHOLE)] * 5
    assert not list(SPOOL.iterdir())


def test_a_signal_spools_the_tail_which_completes_the_store(frames, spooling, collector, start):
    agent = start(AUXTAP, *spooling, "--bandwidth", "8K")
    collector.process.wait_for("receiving")
    wait_until(lambda: collector.stored_bytes() > 20000, "a frame")
    agent.signal(signal.SIGINT)
    assert "saved" in agent.finish(status=1)
    first = collector.capture()
    [tail] = SPOOL.iterdir()
    assert info(tail)["gaps"] == []
    auxtap(*spooling)
    assert raw(first) == raw(WHOLE)


def test_a_final_refusal_spools(spooling):
    auxtap(*spooling, "--cert", Keys("foreign").pem(AGENT), status=1)
    assert info(*SPOOL.iterdir())["complete"]


def test_the_spool_and_a_live_recording_take_turns(spooling, collector, start):
    fill(spooling, collector, "--loop", 12)
    agent = start(AUXTAP, "record", "-e", "cpu-clock", "-a", *collector.output(), "--spool", SPOOL,
                  "--bandwidth", "200K")
    agent.wait_for("and removed it")
    agent.signal(signal.SIGINT)
    agent.finish()
    assert [info(capture)["complete"] for capture in collector.captures()] == [True] * 2
    assert min(len(list(capture.iterdir())) for capture in collector.captures()) > 1


def test_a_full_spool_says_what_it_does_not_save(frames, spooling, collector):
    said = fill(spooling, collector, "--spool-size", "160K", times=2)
    saved, lost = (int(re.search(text, said)[1]) for text in (r"saved (\d+)", r"last (\d+) bytes"))
    assert saved + lost == sum(map(len, numbered(WHOLE)))
    assert sum(path.stat().st_size for path in SPOOL.iterdir()) <= 160 << 10


def test_damaged_and_locked_files_stay(frames, spooling):
    SPOOL.mkdir()
    Path(damage(frames, len(frames) - 3)).rename(SPOOL / "body.axt")
    (SPOOL / "junk.axt").write_text("junk" * 99)
    with WHOLE.rename(SPOOL / "locked.axt").open() as locked:
        fcntl.flock(locked, fcntl.LOCK_EX)
        assert auxtap(*spooling).stderr.count("and stays") == 2
    assert len(list(SPOOL.iterdir())) == 3


def test_a_spool_that_the_user_cannot_write_is_refused_at_the_start(spooling):
    said = auxtap(*spooling, "--user", "nobody", status=1).stderr
    assert "cannot write in spool" in said and "recording" not in said


@pytest.mark.parametrize("words, victim", [
    (["send", "folder/a.axt"], "folder/a.axt"),
    (["send", "folder"], "folder/a.axt"),
    (["send", "-"], "folder/a.axt"),
    (["send", "a.data"], "a.data"),
    (["record", "--replay", "a.data"], "a.data"),
])
def test_force_does_not_replace_the_input(frames, words, victim):
    Path("folder").mkdir()
    auxtap("export", WHOLE, "--to", "perf", "-o", "a.data")
    WHOLE.rename("folder/a.axt")
    content = Path(victim).read_bytes()
    Path("link").symlink_to(victim)
    for output in victim, "link":
        with open(victim, "rb") as stdin:
            done = auxtap(*words, "-o", output, "--force", stdin=stdin, status=1)
        assert "being read" in done.stderr and Path(victim).read_bytes() == content
