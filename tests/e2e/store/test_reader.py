# SPDX-License-Identifier: MIT
"""Damage, segments and merging, as info and export show them."""
import gzip
import json
import lzma
import os
import resource
import struct

import pytest

import axt
import perf_data
from crafted import CLOCK_ID, causes, flipped, live, raw, save, traced
from product import AUXTAP, auxtap, info


def limited(which, most):
    return {"preexec_fn": lambda: resource.setrlimit(which, (most, most))}


def test_info_adds_up_a_capture_and_lists_its_gaps():
    capture = live()
    capture.records(perf_data.sample(CLOCK_ID, 1) * 3)
    capture.aux(bytes(96))
    capture.gap(axt.RING_FULL, aux_bytes=4096, records=2)
    capture.gap(axt.HARDWARE_STOP, source=2)
    path = save("a.axt", capture.end().segment())
    summary = info(path, status=3)
    assert summary["complete"] and summary["stored_bytes"] == path.stat().st_size
    assert [summary[key] for key in ("aux_bytes", "samples", "lost_bytes")] == [96, 3, 4096]
    assert [event["samples"] for event in summary["events"]] == [3, 0]
    keys = "cause", "source", "time_ns", "bytes", "records", "aux_offset"
    assert [[gap[key] for key in keys] for gap in summary["gaps"]] == [
        ["ring full", 1, 1002000000, 4096, 2, 96], ["hardware stop", 2, 1003000000, None, 0, 0]]
    lines = [" ".join(line.split()) for line in auxtap("info", path, status=3).stdout.splitlines()]
    assert "+0.000 s ring full tracer1 4 KiB, 2 records, at AUX offset 96" in lines
    assert "+0.000 s hardware stop tracer2 size unknown, at AUX offset 0" in lines


def test_a_replayed_recordings_own_loss_is_shown_apart():
    capture = live(origin=axt.REPLAY)
    capture.records(perf_data.record(perf_data.LOST, struct.pack("<QQ", CLOCK_ID, 9)) +
                    perf_data.record(perf_data.AUX, struct.pack("<QQQ", 0, 0, 1)))
    summary = info(save("a.axt", capture.end().segment()))
    assert summary["recording_loss"] == {"records": 9, "samples": 0, "aux_truncations": 1}
    assert summary["gaps"] == [] and "had lost 9 records" in auxtap("info", "a.axt").stdout


def test_foreign_text_stays_text():
    host = '\x1b[2J"\\é\udcff'
    save("a.axt", live(host=host).end().segment())
    assert info("a.axt")["host"] == '\x1b[2J"\\éÿ'
    assert '\\x1b[2J"\\é\\xff' in auxtap("info", "a.axt").stdout


@pytest.mark.parametrize("spoil", [flipped, lambda frame: flipped(frame, 0), lambda frame: b"",
                                   lambda frame: frame[:60] + frame[90:],
                                   lambda frame: frame[:70] + b"noise" + frame[70:]])
def test_damage_costs_one_frame(spoil):
    capture, chunks = traced()
    capture.frames[4] = spoil(capture.frames[4])
    summary = info(save("a.axt", capture.segment()), status=3)
    assert causes(summary) == ["damage"] and summary["gaps"][0]["missing_frames"] == 1
    assert not summary["complete"]
    assert raw("-", input=capture.segment(), status=3) == b"".join(chunks[:4] + chunks[5:])


@pytest.mark.parametrize("extra", [0, 1, 60])
def test_a_cut_capture_yields_its_whole_frames(extra):
    capture, chunks = traced()
    save("a.axt", capture.segment(0, 6), capture.frames[6][:extra])
    assert causes(info("a.axt", status=3)) == ["missing tail"]
    assert raw("a.axt", status=3) == b"".join(chunks[:6])


def test_frames_that_the_data_holds_are_not_the_captures():
    capture, inner = live(), traced(run=8)[0]
    capture.aux(b"".join(inner.frames))
    capture.aux(b"after")
    capture.frames[0] = flipped(capture.frames[0], 0)
    assert raw(save("a.axt", capture.end().segment()), status=3) == b"after"


def test_a_second_capture_in_the_file_is_not_passed_over_in_silence():
    save("a.axt", traced()[0].segment(), traced(run=8)[0].segment())
    assert causes(info("a.axt", status=3)) == ["damage"]


def test_unknown_types_are_skipped_and_unknown_codecs_are_named():
    capture = live()
    capture.add(0x3F, data=b"newer")
    capture.aux(b"known")
    note = axt.encode(axt.Frame(0x7F, 0, capture.run, 0, 0, 0, b"", b"newer"))
    assert raw(save("a.axt", capture.segment(), note, capture.end().frames[-1])) == b"known"
    capture = live()
    capture.add(axt.RECORDS, data=b"newer", codec=200)
    assert "codec 200" in auxtap("info", save("b.axt", capture.end().segment()), status=3).stderr


def test_headers_that_lie_about_their_bodies_take_linear_time():
    capture, chunks = traced()
    liar = axt.encode(axt.Frame(axt.AUX, 0, capture.run, 1, 0, 0, b"", bytes(256 << 10)))
    save("a.axt", *capture.description(), liar[:axt.HEADER_BYTES] * 10**6, bytes(256 << 10),
         *capture.frames)
    assert raw("a.axt", status=3, **limited(resource.RLIMIT_CPU, 20)) == b"".join(chunks)


def test_a_segment_alone_is_partial():
    capture, chunks = traced()
    for name, start, stop in (("000000000000-000000000003.axt", 0, 4), ("middle.axt", 4, 7),
                              ("last.axt", 7, None)):
        summary = info(save(f"store/{name}", capture.segment(start, stop)))
        assert (summary["state"], summary["complete"], summary["gaps"]) == ("partial", False, [])
        assert raw(f"store/{name}") == b"".join(chunks[start:stop])
    assert info("store")["complete"]
    os.remove("store/middle.axt")
    assert info("store", status=3)["gaps"][0]["missing_frames"] == 3


def test_a_segment_short_of_its_name_or_a_folder_with_no_end_lacks_its_tail():
    capture, _ = traced()
    short = save("000000000004-000000000007.axt", capture.segment(4, 7))
    save("store/000000000000-000000000003.axt", capture.segment(0, 4))
    assert causes(info(short, status=3)) == causes(info("store", status=3)) == ["missing tail"]


def test_copies_fill_each_others_damage():
    capture, chunks = traced()
    capture.describe(axt.FEATURE, 200, bytes(range(256)) * 3)
    frames = capture.description(part_bytes=256) + capture.frames
    for copy in 0, 1:
        save(f"{copy}/a.axt", *(flipped(frame) if index % 2 == copy else frame
                                for index, frame in enumerate(frames)))
        assert not info(str(copy), status=3)["complete"]
    summary = info("0", "1")
    assert summary["complete"] and summary["stored_bytes"] == len(b"".join(frames))
    assert raw("1", "0") == raw("0", "-", input=capture.segment()) == b"".join(chunks)


def test_thousands_of_overlapping_segments_need_few_descriptors():
    capture, chunks = traced(3000)
    description = capture.description()
    for start in range(3001):
        save(f"store/{start % 7}/{start}.axt", *description, *capture.frames[start:start + 3])
    save("store/torn.axt")
    os.symlink("..", "store/0/loop")
    assert raw("store", **limited(resource.RLIMIT_NOFILE, 8)) == b"".join(chunks)


def test_several_captures_are_listed_but_not_exported():
    save("store/a/1.axt", traced(name=b"a", host="first")[0].segment())
    save("store/b/1.axt", traced(name=b"b", host="second")[0].segment(0, 3))
    assert [(entry["host"], entry["state"]) for entry in info("store", status=3)] == [
        ("first", "complete"), ("second", "unfinished")]
    assert len(auxtap("info", "store", status=3).stdout.splitlines()) == 3
    assert "2 captures" in auxtap("export", "store", "--to", "raw", "-o", "x", status=1).stderr


def test_more_gaps_than_memory_holds_are_all_listed():
    capture = live()
    for size in range(1, 12001):
        capture.gap(axt.RING_FULL, aux_bytes=size)
    done = auxtap("info", "--json", save("a.axt", capture.end().segment()), status=3)
    assert [gap["bytes"] for gap in json.loads(done.stdout)["gaps"]] == list(range(1, 12001))


@pytest.mark.parametrize("command", [("info",), ("record", "-o", "out.axt", "--replay")])
@pytest.mark.parametrize("content, words", [
    (b"", "is empty"), (gzip.compress(b"x"), "gzip -dc"), (lzma.compress(b"x"), "xz -dc"),
    (b"\x28\xb5\x2f\xfd\0", "zstd -dc"), (b"2ELIFREP" + bytes(96), "big-endian"),
    (b"\x7fELF", "ELF"), (b"hello\n" * 99, "neither a capture nor"),
    (b"PERFILE2h", "cut or damaged in its header"),
    (b"PERFILE2" + struct.pack("<12Q", 104, 144, 104, 144 << 40, 104, 8, *[0] * 6),
     "list of events")], ids=range(9))
def test_a_wrong_input_is_refused_by_name(command, content, words):
    assert words in auxtap(*command, save("input", content), status=1).stderr
    assert not os.path.exists("out.axt")


def test_other_wrong_inputs():
    newer = axt.encode(axt.Frame(axt.END, 0, 1, 0, 0, 0, b"", b""), version=2)
    assert "another version" in auxtap("info", save("new.axt", newer), status=1).stderr
    capture = save("a.axt", traced()[0].segment())
    assert "auxtap export" in auxtap("record", "--replay", capture, status=1).stderr
    os.mkdir("empty")
    assert "no .axt file" in auxtap("info", "empty", status=1).stderr
    assert "No such file" in auxtap("info", "absent", status=1).stderr
    assert "name a capture" in auxtap("info", status=2).stderr
    assert "ELF" in auxtap("info", AUXTAP, status=1).stderr
