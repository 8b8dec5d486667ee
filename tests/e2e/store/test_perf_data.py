# SPDX-License-Identifier: MIT
"""perf.data in, perf.data out: real recordings and the synthetic PCIe trace."""
import re
import struct
from pathlib import Path

import pytest

import axt
import collectors
from crafted import PTT_ID, causes, exported, live, raw, save
from perf_data import AUX, AUXTRACE, INDEX, LOST, SAMPLE, PerfData, record, sample_id
from product import CORPUS, ROOT, auxtap, info, needs_corpus, perf, run

keys, collector = collectors.keys, collectors.collector
RECORDINGS = sorted(path.name for path in CORPUS.glob("*.data")) or ["absent"]
FIRST_COMMIT, PIECE = 300000, 256 << 10


def workload(path, form="8dw", mib=1):
    run(ROOT / "tests/tools/ptt-workload", path, "--mib", mib, "--format", form)
    return Path(path)


@pytest.fixture
def trace():
    """A perf.data file with two AUXTRACE records, the first of which spans two pieces."""
    capture = live()
    for size in FIRST_COMMIT, 2048:
        offset = capture.offsets[1]
        capture.aux(b"a" * (size // 2), flags=0)
        capture.aux(b"b" * (size // 2))
        capture.records(record(AUX, struct.pack("<3Q", offset, size, 0) + sample_id(PTT_ID)))
    exported(save("crafted.axt", capture.end().segment()))
    return Path("perf.data").read_bytes()


def published_counts(name):
    """The AUX bytes and the samples in the corpus's manifest."""
    row = re.search(rf"`{re.escape(name)}` \|[^|]*\| (\d+) \| (\d+)",
                    (CORPUS / "MANIFEST.md").read_text())
    return int(row[1]), int(row[2])


@needs_corpus
@pytest.mark.parametrize("name", RECORDINGS)
def test_a_recording_survives_replay_tls_the_collector_and_export(name, collector):
    path = save("original.data", (CORPUS / name).read_bytes())
    original = PerfData(path.read_bytes())
    auxtap("record", "--replay", path, *collector.output())
    result = exported(collector.capture())
    assert result.content() == original.content()
    assert result.events() == original.events()
    assert all(result.features[bit] == feature for bit, feature in original.features.items()
               if bit != INDEX)
    assert raw(collector.capture()) == original.aux_by_queue()

    summary, (aux_bytes, samples) = info(collector.capture()), published_counts(name)
    assert summary["complete"] and summary["aux_bytes"] == aux_bytes
    assert summary["samples"] == (0 if summary["compressed_records"] else samples)
    before = perf("script", "-i", path, status=None)
    if before.returncode == 0:
        assert perf("script").stdout == before.stdout


@needs_corpus
@pytest.mark.parametrize("name", RECORDINGS)
def test_a_recording_goes_from_pipe_to_pipe(name):
    data = (CORPUS / name).read_bytes()
    piped = auxtap("export", "-", "--to", "perf", "-o", "-", input=data, text=False).stdout
    assert PerfData(piped).content() == PerfData(data).content()
    exported(CORPUS / name)
    # From a pipe, perf prints stacks whatever the fields.
    fields, stamp = ("-F", "tid,time"), re.compile(rb"\d+ +\d+\.\d{6}:")
    from_file = perf("script", *fields, status=None, text=False)
    if from_file.returncode == 0:
        from_pipe = perf("script", *fields, "-i", "-", input=piped, text=False)
        assert stamp.findall(from_pipe.stdout) == stamp.findall(from_file.stdout)


@needs_corpus
def test_an_unfinished_compressed_recording_still_opens():
    data = (CORPUS / "zstd-dwarf.data").read_bytes()
    data_at, data_bytes = struct.unpack_from("<QQ", data, 40)
    exported(save("cut.data", data[:48], bytes(8), data[56:data_at + data_bytes]), status=3)
    assert len(perf("script", "-F", "tid,time").stdout.splitlines()) == 106


@pytest.mark.parametrize("form, least", [("8dw", 11), ("4dw", 6)])
def test_the_pcie_workload_shrinks_framing_included(form, least):
    original = PerfData(workload("ptt.data", form, mib=2).read_bytes())
    auxtap("record", "--replay", "ptt.data", "-o", "a.axt")
    assert len(original.aux_by_queue()) >= least * Path("a.axt").stat().st_size
    assert exported("a.axt").content() == original.content()


def test_a_reader_that_follows_the_document_reads_a_capture():
    original = PerfData(workload("ptt.data").read_bytes())
    auxtap("record", "--replay", "ptt.data", "-o", "a.axt")
    sections, frames = axt.read(Path("a.axt").read_bytes())
    assert sections[axt.IDENTITY, 0][:16].hex() == info("a.axt")["id"]
    assert [frame.seq for frame in frames] == list(range(len(frames)))
    assert frames[-1].type == axt.END
    traces = [frame for frame in frames if frame.type == axt.AUX]
    assert b"".join(frame.data for frame in traces) == original.aux_by_queue()
    assert [bool(frame.flags & axt.ENDS_COMMIT) for frame in traces] == [False] * 3 + [True]


@pytest.mark.parametrize("finished", [False, True])
@pytest.mark.parametrize("commit, left, kept", [
    (0, PIECE + 40, PIECE + 32), (0, PIECE, PIECE), (1, 1000, 992), (1, 31, 0), (1, -8, 0)])
def test_a_cut_recording_yields_its_whole_records_and_entries(trace, finished, commit, left, kept):
    original = PerfData(trace)
    cut = original.of_type(AUXTRACE)[commit]
    save("cut.data", trace[:48], trace[48:56] if finished else bytes(8),
         trace[56:cut.at + len(cut.whole) + left])
    auxtap("record", "--replay", "cut.data", "-o", "a.axt", status=3)
    for capture in "cut.data", "a.axt":
        assert causes(info(capture, status=3)) == ["missing tail"]
        result = exported(capture, status=3)
        assert result.aux_by_queue() == original.aux_by_queue()[:commit * FIRST_COMMIT + kept]
        before = [entry[2:] for entry in original.records if entry.at < cut.at]
        assert [entry[2:] for entry in result.records[:len(before)]] == before
        assert sorted(entry.type for entry in result.records[len(before):]) == (
            [LOST] + [AUXTRACE] * bool(kept))


def test_a_stream_that_is_cut_in_a_trace_yields_its_whole_entries(trace):
    piped = auxtap("export", "-", "--to", "perf", "-o", "-", input=trace, text=False).stdout
    first = PerfData(piped).of_type(AUXTRACE)[0]
    assert raw("-", input=piped[:first.at + len(first.whole) + 100], status=3) == b"a" * 96


@needs_corpus
def test_perf_decodes_what_is_left_of_a_cut_trace():
    data = (CORPUS / "intel_pt-x86_64.data").read_bytes()
    first = PerfData(data).of_type(AUXTRACE)[0]
    result = exported(save("cut.data", data[:first.at + len(first.whole) + 4001]), status=3)
    assert result.aux_by_queue() == first.payload[:4000]
    assert "Intel Processor Trace data: size 4000 bytes" in perf("report", "-D").stdout


def test_a_recording_cut_in_its_features_keeps_every_record(trace):
    assert raw(save("cut.data", trace[:-1]), status=3) == PerfData(trace).aux_by_queue()


def test_a_listing_gives_a_recording_no_start_and_no_duration(trace):
    row = auxtap("info", "perf.data", "crafted.axt").stdout.splitlines()[1].split()
    assert (row[1:3], row[-1]) == (["-", "-"], "perf.data")


def test_a_record_with_no_size_is_damage(trace):
    at = PerfData(trace).of_type(AUXTRACE)[1].at
    summary = info(save("bad.data", trace[:at + 6], bytes(2), trace[at + 8:]), status=3)
    assert causes(summary) == ["damage"] and summary["aux_bytes"] == FIRST_COMMIT


def test_offsets_keep_rising_as_a_replay_loops(trace):
    auxtap("record", "--replay", save("ptt.data", trace), "--loop", 3, "-o", "a.axt")
    result = exported("a.axt")
    assert result.aux_by_queue() == PerfData(trace).aux_by_queue() * 3
    offsets = [struct.unpack_from("<Q", entry.whole, 16)[0] for entry in result.of_type(AUXTRACE)]
    assert offsets == sorted(set(offsets))
    assert offsets == [struct.unpack_from("<Q", entry.whole, 8)[0] for entry in result.of_type(AUX)]


def test_perf_record_can_be_piped_in_but_its_threads_folder_is_refused():
    event, work = ("-e", "cpu-clock:u", "-c", 100000), ("--", "sh", "-c", "seq 500000 >/dev/null")
    stream = perf("record", *event, "-o", "-", *work, text=False).stdout
    auxtap("record", "--replay", "-", "-o", "a.axt", input=stream, text=False)
    assert exported("a.axt").content() == PerfData(stream).content()
    assert len(perf("script").stdout.splitlines()) == len(PerfData(stream).of_type(SAMPLE)) > 0

    perf("record", "--threads", *event, "-o", "folder", *work)
    for words in ("info", "folder"), ("info", "folder/data"), ("record", "--replay", "folder"):
        assert "perf inject -i" in auxtap(*words, status=1).stderr
    joined = save("joined.data", perf("inject", "-i", "folder", "-o", "-", text=False).stdout)
    assert info(joined)["samples"] == len(perf("script", "-i", "folder").stdout.splitlines()) > 0
