# SPDX-License-Identifier: MIT
"""What export writes for captures shaped like live ones, and what stock perf makes of it."""
import os
import random
import resource
import signal
import stat
import struct
import subprocess
from pathlib import Path

import axt
import perf_data
from crafted import CLOCK_ID, PTT_ID, SPE, exported, flipped, live, raw, save, traced
from perf_data import AUX, AUXTRACE, AUXTRACE_INFO, FINISHED_ROUND, LOST, SAMPLE, TIME_CONV
from product import AUXTAP, auxtap, perf, wait_until

TO_PERF = "--to", "perf", "-o"


def test_perf_reads_both_layouts_with_the_events_names():
    capture = live()
    capture.records(perf_data.sample(CLOCK_ID, 5))
    capture.records(perf_data.sample(CLOCK_ID, 6), flags=axt.STARTS_ROUND)
    result = exported(save("a.axt", capture.end().segment()))
    assert [entry.type for entry in result.records] == [AUXTRACE_INFO, SAMPLE, FINISHED_ROUND,
                                                        SAMPLE]
    script = perf("script").stdout
    assert script.count("my-clock:") == 2
    piped = auxtap("export", "a.axt", *TO_PERF, "-", text=False).stdout
    assert perf_data.PerfData(piped).pipe
    assert perf("script", "-i", "-", input=piped, text=False).stdout.decode() == script
    with open("redirected", "wb") as file:
        auxtap("export", "a.axt", *TO_PERF, "-", stdout=file)
    assert Path("redirected").read_bytes() == Path("perf.data").read_bytes()


def test_aux_frames_are_joined_up_to_a_commit_or_a_break():
    capture = live()
    for source, data, flags in ((1, b"abc", 0), (2, b"XYZ", 0), (1, b"defghi", axt.ENDS_COMMIT),
                                (2, b"W", axt.ENDS_COMMIT), (1, b"jk", 0)):
        capture.aux(data, source, flags)
    capture.offsets[1] += 100
    capture.aux(b"tail", flags=0)
    traces = exported(save("a.axt", capture.end().segment())).of_type(AUXTRACE)
    assert [(struct.unpack_from("<Q", entry.whole, 16)[0], entry.payload) for entry in traces] == [
        (0, b"abcdefghi" + bytes(7)), (0, b"XYZW" + bytes(4)), (9, b"jk" + bytes(6)),
        (111, b"tail" + bytes(4))]
    assert raw("a.axt") == b"abcdefghijktailXYZW"


def test_what_waits_past_memory_goes_through_a_scratch_file():
    capture, generator = live(), random.Random(1)
    chunks = [generator.randbytes(250000) for _ in range(18)]
    for index, chunk in enumerate(chunks):
        capture.aux(chunk, source=2 - index % 2, flags=0)
    save("a.axt", capture.end().segment())
    expected = b"".join(chunks[1::2] + chunks[::2])
    os.mkdir("scratch")
    assert raw("a.axt", env={"TMPDIR": "scratch"}) == expected
    assert exported("a.axt", env={"TMPDIR": "scratch"}).aux_by_queue() == expected
    assert os.listdir("scratch") == []
    done = auxtap("export", "a.axt", *TO_PERF, "out", env={"TMPDIR": "absent"}, status=1)
    assert "TMPDIR" in done.stderr and not os.path.exists("out")


def test_gaps_become_perfs_own_loss_records():
    capture = live()
    capture.records(perf_data.sample(CLOCK_ID, 5))
    capture.aux(bytes(32))
    capture.gap(axt.HARDWARE_STOP)
    capture.gap(axt.RING_FULL, source=0, aux_bytes=0, records=17)
    capture.gap(axt.KERNEL_LOSS, source=0, aux_bytes=0, records=5, flags=axt.IN_RECORDS)
    result = exported(save("a.axt", capture.end().segment()), status=3)
    [truncated], [lost] = result.of_type(AUX), result.of_type(LOST)
    assert struct.unpack("<3Q8x3Q", truncated.whole[8:]) == (32, 0, 1, 1002000000, 1, PTT_ID)
    assert struct.unpack_from("<QQ", lost.whole, 8) == (CLOCK_ID, 17)
    done = perf("script", "--show-lost-events")
    assert "LOST lost 17" in done.stdout and "AUX data lost 1 times" in done.stderr


def test_damage_becomes_a_lost_record():
    capture, _ = traced()
    capture.frames[3] = flipped(capture.frames[3])
    result = exported(save("a.axt", capture.segment()), status=3)
    assert [entry.type for entry in result.records[1:]] == [AUXTRACE] * 3 + [LOST] + [AUXTRACE] * 6
    assert "lost 1 chunks" in perf("script").stderr


def test_build_ids_follow_the_kernels_once_each():
    def mapping(path, byte):
        return perf_data.record(
            perf_data.MMAP2, struct.pack("<IIQQQI20sII16s", 42, 42, 0x1000, 0x1000, 0, 20,
                                         bytes([byte]) * 20, 5, 2, path) +
            perf_data.sample_id(CLOCK_ID), misc=0x4002)

    capture = live()
    capture.describe(axt.FEATURE, perf_data.BUILD_IDS, perf_data.record(
        0, struct.pack("<i20sI24s", -1, b"\x11" * 20, 20, b"[kernel.kallsyms]"), misc=0x8001))
    capture.records(mapping(b"/bin/a", 0xAA) * 2 + mapping(b"/bin/b", 0xBB) +
                    mapping(b"/bin/a", 0xAA))
    table = exported(save("a.axt", capture.end().segment())).features[perf_data.BUILD_IDS]
    assert [entry.whole[12] for entry in perf_data.walk(table, 0, len(table))] == [0x11, 0xAA, 0xBB]
    assert perf("buildid-list").stdout.split() == ["11" * 20, "[kernel.kallsyms]", "aa" * 20,
                                                   "/bin/a", "bb" * 20, "/bin/b"]


def test_each_trace_kind_gets_a_file():
    capture = live()
    capture.event("arm_spe_0//", perf_data.attr(43), [200], SPE)
    capture.source("spe", 3, 200, SPE)
    capture.describe(axt.PRELUDE, SPE, perf_data.record(AUXTRACE_INFO,
                                                        struct.pack("<3Q", SPE, 43, 0)))
    capture.aux(b"p" * 32)
    capture.aux(bytes(8), source=3, trace_kind=SPE)
    done = auxtap("export", save("a.axt", capture.end().segment()), *TO_PERF, "out")
    for name, trace in ("out.hisi_ptt", b"p" * 32), ("out.arm_spe", bytes(8)):
        result = perf_data.PerfData(Path(name).read_bytes())
        result.check_container()
        assert name in done.stderr and result.aux_by_queue() == trace
        assert len(result.of_type(AUXTRACE_INFO)) == len(result.of_type(TIME_CONV)) == 1
        perf("script", "-i", name)


def test_without_its_events_a_capture_still_gives_its_trace():
    capture, chunks = traced()
    description = capture.description()
    description[1] = flipped(description[1])
    save("a.axt", *description, *capture.frames)
    assert "--to raw" in auxtap("export", "a.axt", *TO_PERF, "out", status=1).stderr
    assert raw("a.axt", status=3) == b"".join(chunks)


def test_the_output_is_private_and_replaces_nothing_unasked():
    capture, chunks = traced()
    words = "export", save("a.axt", capture.segment()), "--to", "raw", "-o"
    out = save("out", b"precious")
    assert "--force" in auxtap(*words, out, status=1).stderr and out.read_bytes() == b"precious"
    os.symlink("out", "link")
    auxtap(*words, "link", "--force")
    assert out.read_bytes() == b"".join(chunks) and stat.S_IMODE(out.stat().st_mode) == 0o600
    assert "being read" in auxtap(*words, "a.axt", "--force", status=1).stderr
    assert "No space" in auxtap(*words, "/dev/full", status=1).stderr
    auxtap(*words, "/dev/null")
    assert "too large" in auxtap(*words, "big", status=1, preexec_fn=lambda: resource.setrlimit(
        resource.RLIMIT_FSIZE, (100, 100))).stderr
    assert sorted(os.listdir()) == ["a.axt", "link", "out"]


def test_an_interrupted_export_leaves_nothing(start):
    os.mkdir("to")
    export = start(AUXTAP, "export", "-", *TO_PERF, "to/out", stdin=subprocess.PIPE)
    export.popen.stdin.write(traced()[0].segment(0, 5))
    export.popen.stdin.flush()
    assert wait_until(lambda: os.listdir("to"), "the temporary file") != ["out"]
    export.signal(signal.SIGTERM)
    export.finish(-signal.SIGTERM)
    export.popen.stdin.close()
    assert os.listdir("to") == []


def test_wrong_usage():
    assert "did you mean perf" in auxtap("export", "a", "--to", "perff", "-o", "b", status=2).stderr
    assert "--to axt|perf|raw" in auxtap("export", "a", "-o", "b", status=2).stderr
    assert "-o FILE" in auxtap("export", "a", "--to", "raw", status=2).stderr
