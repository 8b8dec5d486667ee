# SPDX-License-Identifier: MIT
"""dump and export of samples, log lines, gaps and notes, against perf script where it can tell."""
import csv
import io
import json
import re

import pytest

import axt
from crafted_events import MS, S, TRIGGER, Events, exported_table, rows
from product import CORPUS, auxtap, info, needs_corpus, perf, report

CLOCK_STEP = 8
WALL_NS = 1700000000 * S
WORK = "--", "sh", "-c", "for i in 1 2 3 4 5 6; do sleep 0.01 & done; wait"
HOSTILE = [b"<script>x", b"=1+cmd|' /C'!A0", b"\x1b[2J\x07\xff", b'a,"b"\nc']


def dump(capture, *words, **options):
    return auxtap("dump", capture, *words, **options).stdout.splitlines()


def script(file, fields, *words):
    return perf("script", "-i", file, "-G", "--ns", "-F", fields, *words).stdout.splitlines()


def csv_rows(capture):
    return list(csv.DictReader(io.StringIO(exported_table(capture, "events", "csv"))))


def nanoseconds(text):
    return int(text.rstrip(":").replace(".", ""))


@pytest.mark.parametrize("recorder", ["auxtap", "perf"])
def test_live_tracepoints_are_those_of_perf_script(recorder):
    words = "record", "-e", "sched:sched_wakeup", "-e", "sched:sched_process_exec", "-o"
    if recorder == "perf":
        perf(*words, capture := "perf.data", *WORK)
    else:
        auxtap(*words, capture := "auxtap.axt", *WORK)
        auxtap("export", capture, "--to", "perf", "-o", "perf.data")
    theirs = script("perf.data", "comm,pid,tid,cpu,time,event,trace")
    ours, table = dump(capture), rows(capture)
    assert len(ours) == len(theirs) == len(table) >= 7
    for line, their_line, row in zip(ours, theirs, table):
        time, cpu, task, ids, event, fields = line.split(None, 5)
        their = their_line.split(None, 5)
        task = task if task != "-" else ":" + ids.split("/")[1]  # perf's word for an unknown task
        assert [task, ids, f"[{int(cpu):03}]", event + ":"] == their[:3] + their[4:5]
        assert (row["clock_ns"], row["time_ns"]) == (nanoseconds(their[3]), nanoseconds(time))
        for name, value in re.findall(r"(\w+)=(\S+)", their[5]):
            value = value.lstrip("0") or "0"
            assert f"{name}={value}" in fields and str(row["fields"][name]).startswith(value)
    assert len({re.search(r" (comm|filename)=", line).start() for line in ours}) == 1


@needs_corpus
def test_memory_samples_are_those_of_perf_script():
    file = CORPUS / "mem-load-latency-weight-struct.data"
    theirs, table = script(file, "ip,addr,data_src,weight"), rows(file)
    assert len(theirs) == len(table) == 14
    for their, row, line in zip(theirs, table, dump(file)):
        address, source, *_, weight, ip = their.split()
        said = dict(part.strip().split(" ", 1) for part in their.split("|")[1:])
        fields = row["fields"]
        assert (row["address"], row["ip"], row["weight"], fields["data_src"]) == (
            "0x" + address, "0x" + ip, int(weight), "0x" + source)
        assert fields["level"] == re.match(r"\w+", said["LVL"])[0] + " hit"
        assert (fields["op"], fields["snoop"]) == (said["OP"].lower(), said["SNP"].lower())
        assert fields["tlb"] == said["TLB"].replace(" or ", "/")
        assert ("lock" in fields) == (said["LCK"] == "Yes")
        assert f"addr=0x{address} weight={weight} " in line and f"level={fields['level']}" in line


@needs_corpus
def test_registers_are_those_of_perf_script():
    file = CORPUS / "dwarf-regs-stack.data"
    theirs = [re.findall(r"(\w+):(0x\w+)", line.lower()) for line in script(file, "tid,uregs")]
    assert [re.findall(r"user\.(\w+)=(\w+)", line) for line in dump(file)] == theirs
    assert len(theirs) == 45 and len(theirs[0]) == 20


@needs_corpus
@pytest.mark.parametrize("name", ["precise-lost-samples", "hybrid-core-atom", "i686-six-events"])
def test_order_tasks_and_exact_marks_are_those_of_perf(name):
    file = CORPUS / f"{name}.data"
    marks = re.findall(r"RECORD_SAMPLE\(IP, (\w+)\)", perf("report", "-D", "-i", file).stdout)
    exact = [int(misc, 16) >> 14 & 1 for misc in marks]
    table = rows(file)
    assert [row["exact_ip"] for row in table] == exact
    assert sum(" exact" in line for line in dump(file)) == sum(exact)
    assert [f"{row.get('task', ':%d' % row['tid'])} {row['ip'][2:]}" for row in table] == [
        " ".join(line.split()) for line in script(file, "comm,ip")]


@needs_corpus
def test_every_recording_is_dumped_reported_and_exported():
    files = sorted(CORPUS.glob("*.data"))
    assert files
    for file in files:
        samples = info(file)["samples"]
        assert sum(" --- " not in line for line in dump(file)) == samples, file
        assert len(rows(file)) == samples
        assert len(csv_rows(file)) == samples
        summary = report(file)
        assert sum(row["count"] for row in summary["by_event"]) == samples
        assert summary["event_limits"] == []
        auxtap("report", file)


@needs_corpus
def test_what_perf_lost_is_a_gap_in_place():
    file = CORPUS / "precise-lost-samples.data"
    lost = sum(row["records"] for row in rows(file, table="gaps"))
    assert lost == info(file)["recording_loss"]["samples"] > 0
    assert any("gap: kernel loss, perf's recording" in line for line in dump(file))


def test_buffers_are_merged_by_time_with_marks_in_place():
    capture = Events("net")
    capture.comm(0, 42, b"parent")
    capture.hit(1 * MS, "netif_rx", len=1)
    capture.hit(6 * MS, "netif_rx", len=6, tid=43)
    capture.fork(2 * MS, 43, 42)
    capture.hit(3 * MS, "netif_rx", cpu=1, len=3, tid=43, starts_round=True)
    capture.comm(5 * MS, 43, b"child")
    capture.log(4 * MS, "a line")
    capture.note(2 * MS, TRIGGER, b"signal")
    capture.loss(7 * MS, 8 * MS)
    capture.loss(9 * MS, 9 * MS, records=axt.UNKNOWN)
    capture.hit(10 * MS, "netif_rx", tid=44, skbaddr=2**63, name=b"eth0\0", starts_round=True)
    file = capture.save()
    assert [" ".join(line.split()) for line in dump(file, status=3)] == [
        "0.001000000 0 parent 42/42 net:netif_rx skbaddr=0x0 len=1 name=",
        "0.002000000 --- trigger: signal",
        "0.003000000 1 parent 42/43 net:netif_rx skbaddr=0x0 len=3 name=",
        "0.004000000 - - -/- kmsg <3> a line",
        "0.006000000 0 child 42/43 net:netif_rx skbaddr=0x0 len=6 name=",
        "0.007000000 --- gap: ring full, cpu0, 5 records",
        "0.009000000 --- gap: ring full, cpu0, size unknown",
        "0.010000000 0 - 42/44 net:netif_rx skbaddr=0x8000000000000000 len=0 name=eth0"]
    assert rows(file, table="gaps", status=3)[0] == {
        "row": 0, "time_ns": 7 * MS, "clock_ns": S + 7 * MS, "wall_ns": WALL_NS + 7 * MS,
        "until_ns": 8 * MS, "cause": "ring full", "source": "cpu0", "bytes": 0, "records": 5,
        "occurrences": 1, "frame": 8, "place": 0}
    assert [row["row"] for row in rows(file, "--event", "netif_*", status=3)] == [0, 1, 3, 4]
    assert [row["row"] for row in rows(file, "--entries", "1-2", status=3)] == [1, 2]


def test_fields_of_every_shape():
    capture = Events("i2c", "ras", "block")
    capture.hit(1, "i2c_write", adapter_nr=3, addr=0x50, len=2, buf=b"\x00\xfe")
    capture.hit(2, "i2c_result", ret=-6)
    capture.hit(3, "aer_event", dev_name=b"0000:01:00.0\0", tlp_header=[1, 2, 3, 2**32 - 1])
    capture.hit(4, "block_rq_issue", dev=259 << 20 | 70000, sector=2**64 - 1, rwbs=b"12345678")
    file = capture.save()
    write, result, error, issue = rows(file)
    assert (write["fields"]["buf"], write["device"]) == ("00fe", "i2c-3")
    assert result["fields"]["ret"] == -6
    assert error["fields"]["tlp_header"] == [1, 2, 3, 2**32 - 1]
    assert issue["fields"] == {"dev": "259:70000", "sector": 2**64 - 1, "nr_sector": 0, "bytes": 0,
                               "rwbs": "12345678", "cmd": ""}
    for line, text in zip(dump(file), ("buf=00fe", "ret=-6", "=[1,2,3,4294967295]", "=259:70000")):
        assert text in line


def test_wall_time_follows_a_step_of_the_clock():
    capture = Events("net")
    capture.hit(1 * S, "netif_rx")
    capture.note(2 * S, CLOCK_STEP, value=2 * WALL_NS)
    capture.hit(3 * S, "netif_rx")
    assert [row["wall_ns"] for row in rows(capture.save())] == [WALL_NS + S, 2 * WALL_NS + S]


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_names_stay_text(name):
    capture = Events("net", "nvme")
    capture.comm(0, 42, name)
    capture.hit(1, "netif_rx", name=name + b"\0")
    capture.hit(2, "nvme_complete_rq", disk=name, status=2)
    file = capture.save()
    assert len(dump(file)) == 2
    for command in "dump", "report":
        assert re.fullmatch(rb"[ -~\n]+", auxtap(command, file, text=False).stdout)
    assert {row[key] for row in rows(file) for key in ("task", "device")} == {name.decode("latin1")}
    first, _ = csv_rows(file)
    assert json.loads(first["fields"])["name"] == name.decode("latin1")
    assert all(cell.isprintable() and not cell.startswith(tuple("=+-@")) for cell in first.values())
