# SPDX-License-Identifier: MIT
"""A PCIe trace line by line: dump, CSV and JSON Lines. All the traffic is synthetic."""
import csv
import io
import os
import pty
import re
import subprocess
from pathlib import Path

import pytest

import axt
from product import AUXTAP, ROOT, auxtap, perf, run
from tlps import NIC, NVME, Entry, Trace, completion, dumped, message, read, rows, write


@pytest.fixture
def workload():
    run(ROOT / "tests/tools/ptt-workload", "workload.data", "--mib", 0.25)
    return "workload.data"


def mixed():
    return Trace().device(NVME, "nvme0, nvme0n1").device(NIC, "", "igb").tlps([
        Entry(entry, 10) for entry in (
            read(NVME, 1, 0x1000), write(NIC, 0x2_0000_0F80), completion(NVME, 1),
            write(NVME, 0x3000), message(NIC, 0x30))]).saved()


def test_the_words_of_8dw_are_those_that_perf_prints(workload):
    printed = re.findall(r"([0-9a-f]{8}): ((?:[0-9a-f]{2} ){4}) +(?:Prefix|Header|Time)",
                         perf("report", "-D", "-i", workload).stdout)
    # perf 6.1 prints the bytes in the order of memory, and leaves out words 0 and 6.
    theirs = [bytes.fromhex(text)[::-1].hex() for _, text in printed]
    ours = [line.split("[")[1].rstrip("]").split() for line in dumped(workload, "--words")]
    assert len(ours) == 8192
    assert [word for words in ours for word in words[1:6] + words[7:]] == theirs
    assert [row["words"].split() for row in rows(workload)] == ours


def test_lines_are_aligned_and_name_the_devices():
    heading, *lines = auxtap("dump", mixed()).stdout.splitlines()
    assert "taken as a delta" in heading
    for title, cells in (("TYPE", "MRd32 MWr64 CplD MWr32 Msg"),
                         ("DEVICE", "nvme0 igb nvme0 nvme0 igb"),
                         ("DETAILS", "first_be=f first_be=f completer=00:00.0 first_be=f "
                                     "message=ERR_COR")):
        assert [line[heading.index(title):].split(" ")[0] for line in lines] == cells.split()
    assert lines[2].endswith("latency=20")
    cells = dumped("trace.axt", "--tick-ns", "0.5")[2].split()
    assert (cells[1], cells[-1]) == ("15", "latency=10")


def test_an_id_that_two_domains_share_gets_no_name():
    trace = Trace().device(NVME, "nvme0").device(NVME, "nvme9", domain=1).tlps([write(NVME)])
    assert "nvme" not in dumped(trace.saved())[0]


def test_gaps_and_triggers_stand_in_their_places():
    trace = Trace().tlps([write(NVME)])
    trace.gap(axt.RING_FULL, aux_bytes=4096)
    trace.tlps([write(NIC)])
    trace.trigger("signal")
    lines = dumped(trace.tlps([write(NVME)]).saved(), status=3)
    for line, words in zip(lines, ["03:00.0", "ring full", "05:00.1", "trigger", "03:00.0"],
                           strict=True):
        assert words in line


@pytest.mark.parametrize("options, entries", [
    ("--requester 03:00.0", [0, 2, 3]), ("--requester nvme0n1", [0, 2, 3]),
    ("--requester 0000:05:00.1,nvme0", [0, 1, 2, 3, 4]), ("--type mwr", [1, 3]),
    ("--type MWr64 --type completion", [1, 2]), ("--type posted --requester 05:00.1", [1, 4]),
    ("--address 0x1000-0x2fff", [0]), ("--address 200001000-", [1]), ("--address 30ff", [3]),
    ("--entries 1-2", [1, 2]), ("--entries -1", [0, 1]), ("--time 20-40", [1, 2, 3]),
    ("--tick-ns 2.5 --time 51ns-0.1us", [2, 3]), ("--type unknown", []),
])
def test_dump_and_export_select_alike(options, entries):
    words = [mixed(), *options.split()]
    assert [int(line.split()[0]) for line in dumped(*words)] == entries
    assert [row["entry"] for row in rows(*words)] == entries


@pytest.mark.parametrize("options, why", [
    ("--requester nvme1", "did you mean nvme0"), ("--type MWrite", "MRd, MRdLk"),
    ("--address 2000-1000", "rising range"), ("--entries x", "0-999"), ("--entries -", "0-999"),
    ("--time 1s-2s", "--tick-ns"), ("--tick-ns 0", "0.000001"), ("--tick-ns 1,5", '"1,5"'),
    ("--clock wall", "delta or count"), ("--type read --event x", "one or the other"),
])
def test_a_bad_selection_is_refused_with_the_fix(options, why):
    for command in "dump", "report":
        done = auxtap(command, mixed(), *options.split(), status=2)
        assert why in done.stderr and not done.stdout


def test_formats_that_cannot_select_say_so():
    done = auxtap("export", mixed(), "--to", "raw", "-o", "x", "--type", "read", status=2)
    assert "takes no --type; cut it with --to axt first" in done.stderr


def test_dump_ends_quietly_under_head(workload):
    done = run("bash", "-o", "pipefail", "-c", f"{AUXTAP} dump {workload} | head -3")
    assert len(done.stdout.splitlines()) == 3 and not done.stderr


def test_csv_has_the_documented_columns_and_the_values_of_jsonl():
    table = csv.DictReader(io.StringIO(auxtap("export", mixed(), "--to", "csv", "-o", "-").stdout))
    assert [{key: value for key, value in row.items() if value} for row in table] == [
        {key: str(value) for key, value in row.items()} for row in rows("trace.axt")]
    manual = (ROOT / "docs/outputs.md").read_text()
    assert [name for name in table.fieldnames if f"`{name}`" not in manual] == []


@pytest.mark.parametrize("name", ['=cmd|" /C x"!A0', "@SUM(1)", " -1", "\x1b]0;x\x07\x9b\n", "a,b"])
def test_a_hostile_name_stays_text(name):
    Trace().device(NVME, name, name).tlps([write(NVME), message(NVME, 0x33)]).saved()
    texts = [auxtap(*words, "trace.axt").stdout
             for words in (["dump"], ["report"], ["export", "--to", "csv", "-o", "-"])]
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f]", "".join(texts))
    cells = [row["device"] for row in csv.DictReader(io.StringIO(texts[2]))]
    assert len(cells) == 2 and cells[0].lstrip()[0] not in "=+-@"
    assert not name.isprintable() or cells[0].lstrip("'") == rows("trace.axt")[0]["device"] == name


def test_a_long_export_shows_progress_on_a_terminal_only():
    trace = Trace().tlps([write(NVME)])
    ours, theirs = pty.openpty()
    export = subprocess.Popen([AUXTAP, "export", "-", "--to", "csv", "-o", "out.csv"],
                              stdin=subprocess.PIPE, stderr=theirs, bufsize=0,
                              env={**os.environ, "TERM": "xterm"})
    os.set_blocking(ours, False)
    export.stdin.write(trace.segment())
    shown = b""
    while b"read " not in shown:
        export.stdin.write(trace.tlps([write(NVME)]).frames[-1])
        assert export.poll() is None
        try:
            shown += os.read(ours, 4096)
        except BlockingIOError:
            pass
    export.communicate(trace.end().frames[-1])
    assert export.returncode == 0
    assert len(Path("out.csv").read_text().splitlines()) == len(trace.frames)
    assert not auxtap("export", mixed(), "--to", "csv", "-o", "quiet.csv").stderr
