# SPDX-License-Identifier: MIT
"""report on requests, AER errors, memory samples and traces that perf decodes."""
import collections
import os
import shutil
import struct
from pathlib import Path

import pytest

import axt
import perf_data
from crafted_events import MS, S, US, Events, rows
from product import CORPUS, auxtap, info, needs_corpus, perf, report, run
from profiles import run_commands

DISK = 8 << 20
INHERIT, ENABLE_ON_EXEC = 1 << 1, 1 << 12
HEADER = [0x40000001, 0x0100000F, 0xFEE00000, 0]
WORDS = " ".join(f"{word:08x}" for word in HEADER)
PORT = "pcieport 0000:00:1c.0: "
NIC = "igb 0000:01:00.0: "
FIRMWARE = "{1}[Hardware Error]: "


def texts(summary):
    return [finding["text"] for finding in summary["findings"] if finding["kind"] != "gap"]


def counts(row):
    return {key: value for key, value in row.items()
            if type(value) is int and value and key != "most_in_flight"}


def transfer(capture, time_ns, latency_ns, ret=2):
    capture.hit(time_ns, "i2c_write", adapter_nr=3, addr=0x50)
    capture.hit(time_ns + 1, "i2c_read", adapter_nr=3, addr=0x50, msg_nr=1)
    if latency_ns:
        capture.hit(time_ns + latency_ns, "i2c_result", cpu=1, adapter_nr=3, nr_msgs=2, ret=ret)


def block(capture, time_ns, step, sector, nr_sector=8, rwbs=b"R", **values):
    capture.hit(time_ns, "block_rq_" + step, dev=DISK, sector=sector, nr_sector=nr_sector,
                rwbs=rwbs, **values)


def test_a_clean_bus_has_its_latencies_and_no_finding():
    capture = Events("i2c")
    for n in range(1, 101):
        transfer(capture, n * MS, n * US)
    transfer(capture, 999 * MS, None)
    summary = report(capture.save(S))
    row, = summary["requests"]
    assert (row["kind"], row["device"], summary["findings"]) == ("i2c", "3-0050", [])
    assert counts(row) == {"issued": 101, "completed": 100, "in_flight_at_end": 1}
    assert [row["latency_ns"][key] for key in ("min", "p50", "p90", "p99", "max")] == [
        US, 50 * US, 90 * US, 99 * US, 100 * US]
    assert summary["by_cpu"] == [{"name": "0", "count": 202, "per_second": 202},
                                 {"name": "1", "count": 100, "per_second": 100}]
    assert summary["by_device"] == [
        {"name": "i2c-3", "system": "i2c", "count": 302, "per_second": 302}]
    assert [(row["name"], row["count"]) for row in summary["by_pmu"]] == [("tracepoint", 302)]
    assert report("events.axt", "--event", "i2c_write")["findings"] == []


@pytest.mark.parametrize("command", ["report", "dump", "export --to csv -o -"])
def test_an_event_that_the_capture_lacks_is_refused(command):
    done = auxtap(*command.split(), Events("i2c").save(), "--event", "i2c_*", "--event", "nvme:*",
                  status=2)
    assert '"nvme:*" matches no event of the capture, which has i2c:i2c_write, ' in done.stderr


def test_faults_on_a_bus():
    capture = Events("i2c", "smbus")
    transfer(capture, 1 * S, 35 * MS, ret=-110)
    transfer(capture, 2 * S, 90 * US, ret=-6)
    transfer(capture, 3 * S, 80 * US, ret=1)
    transfer(capture, 4 * S, None)
    capture.hit(5 * S, "smbus_read", tid=43, adapter_nr=1, addr=0x4c)
    capture.hit(5 * S + 25 * MS, "smbus_result", tid=43, adapter_nr=1, addr=0x4c, res=-110)
    assert texts(report(capture.save(9 * S))) == [
        "i2c transfer on 3-0050 timed out after 35 ms: error -110 (Operation timed out)",
        "i2c transfer on 3-0050 failed after 90 us: NAK, error -6 (No such device or address)",
        "i2c transfer on 3-0050 failed after 80 us: only 1 of 2 messages sent",
        "i2c transfer on 3-0050 had no result after 5 s: the capture ended",
        "smbus transfer on 1-004c timed out after 25 ms: error -110 (Operation timed out)"]


def test_nvme_commands_pair_by_controller_queue_and_tag():
    capture = Events("nvme")
    commands = [(0, 1, 5, 100 * US, 0), (0, 2, 5, 200 * US, 0x4281), (1, 1, 5, 31 * S, 0x371),
                (1, 1, 6, 30 * S, 0), (0, 1, 7, None, 0)]
    for controller, queue, tag, latency_ns, status in commands:
        same = {"disk": b"nvme%dn1" % controller, "ctrl_id": controller, "qid": queue}
        capture.hit(S, "nvme_setup_cmd", cid=0x3000 | tag, **same)
        if latency_ns:
            capture.hit(S + latency_ns, "nvme_complete_rq", cpu=1, cid=tag, status=status, **same)
    summary = report(capture.save(41 * S))
    assert set(texts(summary)) == {
        "nvme command 6 of queue 1 on nvme1n1 timed out after 30 s: it succeeded in the end",
        "nvme command 5 of queue 1 on nvme1n1 timed out after 31 s: "
        "status 0x371 (aborted by the host)",
        "nvme command 5 of queue 2 on nvme0n1 failed after 200 us: status 0x281",
        "nvme command 7 of queue 1 on nvme0n1 had no result after 40 s: the capture ended"}
    assert summary["requests"][0]["most_in_flight"] == 3


def test_flushes_requeues_and_twins_are_no_findings():
    capture = Events("block")
    block(capture, 10, "issue", 0, 0, b"FF")
    block(capture, 20, "complete", 2**64 - 1, 0, b"FF")
    block(capture, 21, "complete", 0, 0, b"WS")
    for time_ns, step in enumerate(["issue", "requeue", "issue", "issue", "complete", "complete"]):
        block(capture, 100 + time_ns, step, 64)
    summary = report(capture.save(60 * S))
    assert summary["findings"] == []
    assert counts(summary["requests"][0]) == {"issued": 4, "completed": 3, "reissued": 1}


def test_pairing_never_crosses_a_gap():
    capture = Events("block")
    block(capture, 1 * MS, "issue", 8)
    block(capture, 2 * MS, "issue", 16)
    block(capture, 4 * MS, "issue", 24, cpu=1)
    capture.loss(3 * MS, 5 * MS)
    block(capture, 6 * MS, "complete", 8)
    block(capture, 7 * MS, "issue", 32)
    block(capture, 8 * MS, "complete", 32)
    summary = report(capture.save(60 * S), status=3)
    row, = summary["requests"]
    assert counts(row) == {"issued": 4, "completed": 1, "cut_by_gaps": 3, "unmatched_results": 1}
    assert (row["latency_ns"]["max"], texts(summary)) == (MS, [])


@pytest.mark.parametrize("events, scope, outcome", [
    ("block", {}, "unfinished"), ("block:block_rq_issue", {}, "untracked"),
    ("block", {"attr_flags": ENABLE_ON_EXEC}, "untracked"),
    ("block", {"attr_flags": INHERIT}, "untracked"), ("block", {"online_cpus": 3}, "untracked")])
def test_unfinished_only_where_the_result_would_show(events, scope, outcome):
    capture = Events(events, **scope)
    block(capture, MS, "issue", 8)
    block(capture, 60 * S, "issue", 16)
    auxtap("export", capture.save(60 * S), "--to", "perf", "-o", "perf.data")
    for summary in report("events.axt"), report("perf.data"):
        assert counts(summary["requests"][0]) == {"issued": 2, outcome: 1, "in_flight_at_end": 1}
        assert len(summary["findings"]) == (outcome == "unfinished")


@pytest.mark.parametrize("event, by_device, outcome", [
    ("complete", False, "untracked"), ("complete", True, "unfinished"),
    ("issue", False, "unfinished")])
def test_a_result_that_a_filter_may_have_dropped_is_not_missing(event, by_device, outcome):
    capture = Events("block")
    place = capture.names.index(f"block:block_rq_{event}")
    capture.describe(axt.FILTERS, 0, struct.pack("<II", place, by_device) + axt.counted(b"x>1\0"))
    block(capture, MS, "issue", 8)
    block(capture, 60 * S, "issue", 16)
    row, = report(capture.save(60 * S))["requests"]
    assert counts(row) == {"issued": 2, outcome: 1, "in_flight_at_end": 1}


def test_a_capture_holds_its_filters():
    auxtap("record", "-e", "kmsg", "-e", "sched:sched_process_exit",
           "-e", "sched:sched_process_exec", "--filter", 'filename != "\x1b[2J"', "--", "true")
    assert {event["name"]: event["filter"] for event in info("auxtap.axt")["events"]
            if event["filter"]} == {"sched:sched_process_exec": 'filename != "\x1b[2J"'}
    listed = auxtap("info", "auxtap.axt").stdout
    assert "if filename != " in listed and "\x1b" not in listed


def with_planted_issues(data):
    """In place of the samples in perf's stream, two requests a minute apart with no result."""
    recording = perf_data.PerfData(data)
    attr, ids = recording.attrs[0]
    fields, = struct.unpack_from("<Q", attr, 24)
    data = data[:16] + b"".join(entry.whole + entry.payload for entry in recording.records
                                if entry.type not in (perf_data.SAMPLE, perf_data.LOST))
    for time_ns in 10**18, 10**18 + 60 * S:
        # IDENTIFIER, IP, TID, TIME, ID, CPU and PERIOD. The raw data names a sector.
        values = {16: ids[:8], 0: bytes(8), 1: bytes(8), 2: struct.pack("<Q", time_ns), 6: ids[:8],
                  7: bytes(8), 8: bytes(8)}
        data += perf_data.record(perf_data.SAMPLE, b"".join(
            value for bit, value in values.items() if fields >> bit & 1) +
            axt.counted(struct.pack("<8xI4xQI64x", DISK, time_ns, 8)))
    return data


@pytest.mark.parametrize("scope, outcome", [
    ("-a", "unfinished"), ("-C {all}", "unfinished"), ("-C 0", "untracked"),
    ("-p {pid}", "untracked"), ("-p {pid} --no-inherit", "untracked"),
    ("-a --filter error!=0", "untracked")])
def test_perfs_recording_has_unfinished_requests_only_if_it_saw_the_whole_machine(scope, outcome):
    online = Path("/sys/devices/system/cpu/online").read_text().strip()
    if scope == "-C 0" and online == "0":
        outcome = "unfinished"
    data = perf("record", "-e", "block:block_rq_issue", "-e", "block:block_rq_complete",
                *scope.format(all=online, pid=os.getpid()).split(), "-o", "-", "--", "true",
                text=False).stdout
    Path("pipe.data").write_bytes(with_planted_issues(data))
    auxtap("record", "--replay", "pipe.data", "-o", "replayed.axt")
    for summary in report("pipe.data"), report("replayed.axt"):
        assert len(summary["findings"]) == (outcome == "unfinished")
        assert counts(summary["requests"][0]) == {"issued": 2, outcome: 1, "in_flight_at_end": 1}


def test_a_result_that_may_be_a_later_requests_is_no_timeout():
    capture = Events("block", online_cpus=3)
    block(capture, 1 * S, "issue", 8)
    block(capture, 40 * S, "complete", 8)
    block(capture, 41 * S, "issue", 8)
    block(capture, 80 * S, "issue", 8)
    block(capture, 81 * S, "complete", 8)
    summary = report(capture.save())
    assert summary["findings"] == []
    assert counts(summary["requests"][0]) == {"issued": 3, "completed": 2, "untracked": 1}


@pytest.mark.parametrize("recorded", ["i2c", "i2c:i2c_write"])
def test_a_triggers_hit_is_one_finding_and_shows_no_other_result_missing(recorded):
    capture = Events(recorded, triggers=["i2c:i2c_result"])
    for time_ns, ret in (1 * S, 1), (2 * S, -110):
        capture.hit(time_ns, "i2c_write", adapter_nr=3, addr=0x50)
        if recorded == "i2c":
            capture.hit(time_ns + MS, "i2c_result", adapter_nr=3, nr_msgs=1, ret=ret)
    capture.hit(2 * S + MS, "i2c_result", trigger=True, adapter_nr=3, nr_msgs=1, ret=-110)
    assert texts(report(capture.save())) == [
        "i2c transfer on 3-0050 timed out after 1 ms: error -110 (Operation timed out)"]


def test_a_round_too_large_to_sort_loses_no_sample_and_invents_no_finding():
    capture = Events("block")
    block(capture, 2 * S, "complete", 8)
    block(capture, 1 * S, "issue", 8, cpu=1)
    block(capture, 3 * S, "requeue", 16, cmd=bytes(60000))
    data = auxtap("export", capture.save(), "--to", "perf", "-o", "-", text=False).stdout
    _, issue, large = perf_data.PerfData(data).of_type(perf_data.SAMPLE)
    late = struct.pack("<Q", axt.START_NS + 60 * S).join(
        large.whole.split(struct.pack("<Q", axt.START_NS + 3 * S)))
    Path("pipe.data").write_bytes(data[:issue.at] + late * 300 + issue.whole)
    summary = report("pipe.data")
    assert (summary["samples"], summary["findings"]) == (302, [])
    assert "too late to be put in order" in summary["event_limits"][0]
    assert "came out of order" in auxtap("dump", "pipe.data").stderr


def test_real_block_requests():
    Path("disk").write_bytes(bytes(1 << 20))
    loop = run("losetup", "--find", "--show", "disk").stdout.strip()
    try:
        number = os.stat(loop).st_rdev
        auxtap("record", "-a", "--device", loop, "-e", "block:block_rq_*", "--", "dd",
               "if=/dev/zero", f"of={loop}", "bs=4k", "count=50", "oflag=direct,dsync")
    finally:
        run("losetup", "--detach", loop)
    summary = report("auxtap.axt")
    filters = {event["name"]: event["filter"] for event in info("auxtap.axt")["events"]}
    kernel_number = os.major(number) << 20 | os.minor(number)
    assert filters["block:block_rq_complete"] == f"dev == {kernel_number}"
    row, = summary["requests"]
    assert (row["device"], summary["findings"]) == (f"{os.major(number)}:{os.minor(number)}", [])
    hits = [hit for hit in rows("auxtap.axt") if hit["event"].endswith("issue")]
    assert row["issued"] == len(hits) >= 50 and row["completed"] >= 50
    assert row["issued"] == row["completed"] + row["in_flight_at_end"] + row["reissued"]
    assert 0 < row["latency_ns"]["min"] <= row["latency_ns"]["max"] < summary["span_ns"]


UNSUPPORTED = ("uncorrectable non-fatal error at 0000:01:00.0: Completion Timeout, "
               "Unsupported Request (status 0x00104000)")
NATIVE = [PORT + "AER: Uncorrectable (Non-Fatal) error message received from 0000:01:00.0",
          NIC + "PCIe Bus Error: severity=Uncorrectable (Non-Fatal), "
                "type=Transaction Layer, (Requester ID)",
          NIC + "  device [8086:1521] error status/mask=00504000/00400000",
          NIC + "   [20] UnsupReq               (First)",
          NIC + "AER:   TLP Header: " + WORDS]
FIRMWARE_FIRST = [FIRMWARE + " Error 0, type: recoverable",
                  FIRMWARE + "  section_type: PCIe error",
                  FIRMWARE + "  device_id: 0000:01:00.0",
                  FIRMWARE + "  vendor_id: 0x8086, device_id: 0x1521",
                  FIRMWARE + "  aer_uncor_status: 0x00104000, aer_uncor_mask: 0x00000000",
                  FIRMWARE + "  TLP Header: " + WORDS]
PASSED_ON = [NIC + "AER: aer_status: 0x00104000, aer_mask: 0x00000000",
             NIC + "AER: aer_uncor_severity: 0x00062030",
             NIC + "AER:   TLP Header: " + WORDS]

# In the words of Linux 7.3.
NEW_PASSED_ON = [NIC + "AER: aer_uncor_status: 0x00504000, aer_uncor_mask: 0x00400000",
                 NIC + "   [20] UnsupReq          | Receiver    | Transaction Layer (First)",
                 *PASSED_ON[1:]]
NEW_NATIVE = [PORT + "AER: Uncorrectable (Non-Fatal) Error message received from 0000:01:00.0",
              NIC + "PCIe Bus Error: severity=Uncorrectable (Non-Fatal)", *NATIVE[2:]]


def aer_hit(capture, time_ns):
    capture.hit(time_ns, "aer_event", dev_name=b"0000:01:00.0\0", status=0x104000,
                tlp_header_valid=1, tlp_header=HEADER)


@pytest.mark.parametrize("lines, traced", [
    ([], True), (NATIVE, False), (NATIVE, True), (FIRMWARE_FIRST, False), (PASSED_ON, False),
    (FIRMWARE_FIRST + PASSED_ON, True), (NEW_NATIVE, False), (NEW_PASSED_ON, False),
    (FIRMWARE_FIRST + NEW_PASSED_ON, True)])
def test_each_aer_error_is_one_finding_whoever_tells_of_it(lines, traced):
    capture = Events("ras")
    for n in range(1, 41):
        capture.log(n * MS, "<6>unrelated", *lines)
        if traced:
            aer_hit(capture, n * MS + US)
    summary = report(capture.save())
    assert texts(summary) == [f"{UNSUPPORTED}; it logged the header {WORDS} (MWr32)"]
    assert summary["findings"][0]["count"] == 40


@pytest.mark.parametrize("lines, text", [
    ([PORT + "AER: Corrected error received: 0000:00:1c.0",
      PORT + "PCIe Bus Error: severity=Corrected, type=Physical Layer, (Receiver ID)",
      PORT + "  device [8086:9d15] error status/mask=00003045/00002000"],
     "correctable error at 0000:00:1c.0: Receiver Error, bit 2, Bad TLP, Replay Timer Timeout "
     "(status 0x00001045)"),
    ([PORT + "AER: Correctable error message received from 0000:02:00.0",
      PORT + "AER: found no error details for 0000:02:00.0"],
     "correctable error at 0000:02:00.0: its status was not logged"),
    ([PORT + "AER: Uncorrectable (Fatal) Error message received from 0000:02:00.0"],
     "uncorrectable fatal error at 0000:02:00.0: its status was not logged"),
    ([PORT + "AER: Multiple Correctable Error messages received, first one from 0000:02:00.0"],
     "correctable error at 0000:02:00.0: its status was not logged"),
    ([NIC + "AER: aer_cor_status: 0x00002040, aer_cor_mask: 0x00002000"],
     "correctable error at 0000:01:00.0: Bad TLP (status 0x00000040)"),
    ([PORT + "DPC: containment event, status:0x1f01 source:0x0000",
      PORT + "DPC: unmasked uncorrectable error detected",
      PORT + "PCIe Bus Error: severity=Uncorrected (Fatal), type=Transaction Layer, (Receiver ID)",
      PORT + "  device [8086:9d15] error status/mask=00000020/00000000"],
     "uncorrectable fatal error at 0000:00:1c.0: Surprise Down (status 0x00000020); "
     "DPC took the link down"),
    ([PORT + "DPC: containment event, status:0x1f07 source:0x0000",
      PORT + "DPC: rp_pio_status: 0x00040000, rp_pio_mask: 0x00000000"],
     "uncorrectable error at 0000:00:1c.0: memory timeout; DPC took the link down"),
    (["nvme nvme0: I/O tag 12 (100c) QID 3 timeout, aborting"],
     "nvme nvme0: I/O tag 12 (100c) QID 3 timeout, aborting")])
def test_log_lines_give_findings_also_after_an_export_to_perf(lines, text):
    capture = Events()
    capture.log(MS, *lines)
    auxtap("export", capture.save(), "--to", "perf", "-o", "perf.data")
    assert texts(report("events.axt")) == texts(report("perf.data")) == [text]


def test_devices_past_the_limit_are_added_up():
    capture = Events("i2c:i2c_result")
    for bus in range(260):
        capture.hit(bus + 1, "i2c_result", adapter_nr=bus)
    summary = report(capture.save())
    rest = summary["requests"][0]
    assert (rest["device"], rest["unmatched_results"]) == ("other", 4)
    assert len(summary["event_limits"]) == 1


@needs_corpus
def test_memory_latency_by_level():
    file = CORPUS / "mem-load-latency-weight-struct.data"
    weights = collections.defaultdict(list)
    for line in perf("script", "-i", file, "-F", "data_src,weight").stdout.splitlines():
        level = line.split("|LVL ")[1].split()[0].split("/")[0]
        weights[level + " hit"].append(int(line.split()[-1]))
    assert {row["level"]: (row["pmu"], row["samples"], row["latency_cycles"]["min"],
                           row["latency_cycles"]["max"]) for row in report(file)["memory"]} == {
        level: ("cpu", len(values), min(values), max(values)) for level, values in weights.items()}


@needs_corpus
@pytest.mark.parametrize("replayed", [False, True])
def test_the_commands_for_a_trace_decode_it(replayed):
    name = "it's $(a) trace"
    if replayed:
        auxtap("record", "--replay", CORPUS / "intel_pt-x86_64.data", "-o", name)
    else:
        shutil.copy(CORPUS / "intel_pt-x86_64.data", name)
    trace, = report(name)["traces"]
    assert (trace["kind"], trace["bytes"]) == ("intel_pt", 149968)
    assert "Intel Processor Trace data" in run_commands(trace["commands"])


def test_the_command_for_compressed_records_unpacks_them():
    perf("record", "-z", "-e", "sched:sched_process_exec", "-o", "z z.data", "--", "true")
    summary = report("z z.data")
    assert summary["samples"] == 0 and summary["compressed"]["records"] > 0
    assert "compressed could not be read" in auxtap("report", "z z.data").stdout
    assert "filename=" in run_commands(summary["compressed"]["commands"])
    assert "perf record -z" in auxtap("dump", "z z.data").stderr
