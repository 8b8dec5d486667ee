# SPDX-License-Identifier: MIT
"""What report says of a PCIe trace. All the traffic is synthetic."""
import itertools
import json
import math
import random
import struct
import subprocess
from pathlib import Path

import pytest

import axt
import perf_data
from product import ROOT, auxtap, report, run
from tlps import (BOTH, CA, CPU_READS, HOST, INBOUND, NIC, NVME, POISON, UR, Entry, Trace,
                  completion, device, found, message, pack, read, write)


def workload(form, mib):
    return json.loads(run(ROOT / "tests/tools/ptt-workload", "workload.data", "--format", form,
                          "--mib", mib).stdout)


def answered(requester, count):
    return [entry for tag in range(count) for entry in (
        read(requester, tag), Entry(completion(requester, tag), 10))]


@pytest.mark.parametrize("form", ["8dw", "4dw"])
def test_totals_are_those_of_the_workload_however_it_comes(form):
    totals = workload(form, 1.5)
    auxtap("record", "--replay", "workload.data", "-o", "workload.axt")
    piped = subprocess.Popen(["cat", "workload.axt"], stdout=subprocess.PIPE)
    for result in report("workload.data"), report("workload.axt"), report("-", stdin=piped.stdout):
        assert {key: result[key] for key in totals} == totals
        assert result["findings"] == [] and not any(result["finding_counts"].values())
        assert result["tracers"][0]["clock"] == "delta"
    piped.wait()
    assert "Findings: none" in auxtap("report", "workload.axt").stdout


def test_a_clean_trace_has_no_finding_wherever_it_ends():
    workload("4dw", 0.05)
    entries = perf_data.PerfData(Path("workload.data").read_bytes()).aux_by_queue()
    for count in [*range(1, 40), *range(40, 3200, 53)]:
        trace = Trace()
        trace.aux(entries[:16 * count])
        assert found(report(trace.saved())) == [], count


@pytest.mark.parametrize("wide", [False, True])
def test_planted_faults_are_found_at_their_entries(wide):
    entries = answered(NVME, 5) + [
        read(NVME, 9, 0xDEAD000), completion(NVME, 9, size=0, status=UR),
        read(NVME, 10), completion(NVME, 10, size=0, status=CA),
        write(NIC, bits=POISON), message(NIC, 0x31), message(NIC, 0x20),
        read(NVME, 0x211, 0xBEEF000), *answered(NVME, 3), read(NVME, 0x211),
        completion(NVME, 0x211)]
    result = report(Trace(wide).device(NVME, "nvme0, nvme0n1").tlps(entries).saved())
    assert found(result) == [("failed_completion", 11), ("failed_completion", 13),
                             *[("poisoned", 14)][:wide], ("error_message", 15),
                             ("unanswered_read", 17)]
    text = auxtap("report", "trace.axt").stdout
    for words in ("MRd of 0xdead000 by 03:00.0 (nvme0), tag 0x009, got UR", "Completer Abort",
                  "ERR_NONFATAL from 05:00.1", "0xbeef000 by 03:00.0 (nvme0), tag 0x211, was never",
                  "one direction" if wide else "poison bit", "Link-layer errors"):
        assert words in text
    assert {check["subject"]: check["checked"] for check in result["checks"]}[
        "poisoned TLPs"] == wide
    assert text.index("Findings") < text.index("could not see") < text.index("Devices")
    reads = device(result, "03:00.0")["reads"]
    assert [reads[key] for key in ("issued", "answered", "failed", "unanswered")] == [12, 9, 2, 1]


@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize("clock", ["delta", "count"])
def test_known_latencies_come_back_under_either_clock(wide, clock):
    generator = random.Random(5)
    latencies = [generator.randrange(20, 900) for _ in range(1000)]
    entries = []
    for index, latency in enumerate(latencies):
        entries += [Entry(read(NVME, index, size=512), 3), Entry(write(NIC), 4),
                    Entry(completion(NVME, index, 256, left=512), 6),
                    Entry(completion(NVME, index, 256), latency - 10)]
    if clock == "count":
        counts = itertools.accumulate(entry.ticks for entry in entries)
        entries = [entry._replace(ticks=2**32 - 5000 + now) for entry, now in zip(entries, counts)]
    result = report(Trace(wide).tlps(entries).saved(), "--tick-ns", "2.5")
    reads = device(result, "03:00.0")["reads"]
    ranked = sorted(latencies)
    expected = {"min": ranked[0], "max": ranked[-1], **{
        f"p{name}": ranked[math.ceil(share) - 1]
        for name, share in (("50", 500), ("90", 900), ("99", 990), ("999", 999))}}
    assert {key: reads["latency"][key] for key in expected} == expected
    assert {key: reads["latency_ns"][key] / 2.5 for key in expected} == expected
    assert (reads["split"], reads["first_latency"]["max"], reads["max_in_flight"]) == (1000, 10, 1)
    assert sum(bucket["count"] for bucket in reads["latency"]["histogram"]) == 1000
    assert result["tracers"][0]["clock"] == clock and clock in result["clock"]["assumed"]
    assert f" {ranked[-1] * 2}  " in auxtap("report", "trace.axt", "--tick-ns", "2").stdout


def test_the_clock_can_be_named():
    Trace().tlps([Entry(read(NVME, 1), 100), Entry(completion(NVME, 1), 130)]).saved()
    for clock, latency in ("delta", 130), ("count", 30):
        assert report("trace.axt", "--clock", clock)["devices"][0]["reads"]["latency"][
            "max"] == latency


def test_reads_in_flight_and_an_unaligned_last_completion():
    entries = [read(NVME, tag) for tag in range(7)] + [
        completion(NVME, 0, size=64, left=64, lower=2), completion(NVME, 0, size=4, left=2),
        *(completion(NVME, tag) for tag in range(1, 7))]
    reads = report(Trace().tlps(entries).saved())["devices"][0]["reads"]
    assert (reads["max_in_flight"], reads["answered"], reads["split"]) == (7, 7, 1)


@pytest.mark.parametrize("shape, requester, seen", [
    (dict(direction=BOTH), NIC, True), (dict(direction=BOTH), HOST, False),
    (dict(direction=CPU_READS), HOST, True), (dict(direction=CPU_READS), NIC, False),
    (dict(direction=INBOUND), NIC, False), (dict(wide=True), NIC, False)])
def test_a_read_is_unanswered_only_where_its_answer_could_show(shape, requester, seen):
    entries = [read(requester, 1), *answered(NVME, 40)]
    assert found(report(Trace(**shape).tlps(entries).saved())) == [("unanswered_read", 0)][:seen]


def test_pairing_never_crosses_a_gap_or_a_tracer():
    trace = Trace(tracers=2).tlps(answered(NVME, 4) + [read(NVME, 7), read(NVME, 8)])
    trace.tlps([completion(NVME, 8), read(NIC, 1)], source=2)
    trace.gap(axt.RING_FULL, aux_bytes=4096)
    trace.tlps([completion(NVME, 7), read(NVME, 8)]).tlps([completion(NIC, 1)], source=2)
    result = report(trace.saved(), status=3)
    assert found(result) == [("gap", 12)] and "ring full" in result["findings"][0]["text"]
    assert [device(result, name)["reads"]["answered"] for name in ("03:00.0", "05:00.1")] == [4, 1]
    assert device(result, "03:00.0")["reads"]["open"] == 3


def test_pairing_never_crosses_a_truncation_in_a_recording_by_perf():
    trace = axt.Capture(origin=axt.REPLAY)
    trace.records(perf_data.record(perf_data.AUX, struct.pack("<QQQ", 0, 16, 1)))
    for entry in read(NVME, 1), completion(NVME, 1):
        trace.aux(pack([entry], False))
    Path("cut.axt").write_bytes(trace.end().segment())
    result = report("cut.axt")
    assert result["devices"][0]["reads"]["answered"] == 0 and found(result) == [("gap", None)]


def test_entries_that_are_cut_between_frames_are_joined():
    data, trace = pack(answered(NVME, 20), True), Trace(True)
    for start, stop in (0, 100), (100, 104), (104, 500), (500, len(data)):
        trace.aux(data[start:stop])
    assert report(trace.saved())["devices"][0]["reads"]["answered"] == 20


def test_pages_payloads_and_interrupts():
    entries = ([write(NVME, 0x5000 + 256 * index) for index in range(16)] +
               [write(NVME, address, 4) for address in (0xFEE01000, 0x2_0201_0040, 0x800_1040)] +
               [write(NVME, 0xFEE01000, 8), write(NVME, 0x9000, 12), write(HOST, 0xE000_0040, 4)])
    result = report(Trace().tlps(entries).saved())
    drive = device(result, "03:00.0")
    assert (drive["interrupts"], device(result, "00:00.0")["interrupts"]) == (3, 0)
    assert drive["pages"][:2] == [dict(address="0x5000", tlps=16, bytes=4096),
                                  dict(address="0xfee01000", tlps=2, bytes=12)]
    assert {size["up_to"]: size["tlps"] for size in drive["payload_sizes"]} == {
        4: 3, 8: 1, 16: 1, 256: 16}


def test_a_selection_is_counted_alone_but_paired_with_the_rest():
    Trace().tlps(answered(NVME, 4) * 3 + [message(NIC, 0x33)] + answered(NIC, 2)).saved()
    result = report("trace.axt", "--requester", "03:00.0", "--type", "read")
    assert result["by_requester"] == {"03:00.0": {"MRd": 12, "MRd_bytes": 768}}
    assert found(result) == [] and result["devices"][0]["reads"]["answered"] == 12
    assert found(report("trace.axt", "--entries", "24-")) == [("error_message", 24)]


def test_findings_past_the_list_are_still_counted():
    result = report(Trace().tlps([message(NIC, 0x30)] * 500 + answered(NVME, 1) +
                                 [read(NVME, 3)] * 301).saved())
    assert result["finding_counts"]["error_message"] == 500
    assert result["finding_counts"]["unanswered_read"] >= 300
    assert [finding["count"] for finding in result["findings"]] == [500] + [1] * 100
    text = auxtap("report", "trace.axt").stdout
    assert "ERR_COR from 05:00.1 (500 times)" in text and "in all; --json lists 100" in text


@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize("through_pipe", [False, True])
def test_the_header_that_aer_logged_is_found_in_the_trace(wide, through_pipe):
    culprit = write(NVME, 0xDEAD_0000, 4, bits=POISON)
    trace = Trace(wide).tlps([write(NVME)] * 5 + [culprit] + [write(NVME)] * 5)
    lines = []
    for logged in culprit[:3] + (0x1234,), write(NIC):
        lines += ["PCIe Bus Error: severity=Uncorrectable (Non-Fatal), type=Transaction Layer",
                  "  device [144d:a808] error status/mask=00001000/00000000",
                  "AER:   TLP Header: " + " ".join(f"{word:08x}" for word in logged)]
    texts = [f"nvme 0000:03:00.0: {line}".encode() + b"\0" for line in lines]
    trace.add(axt.LOG, 65534, data=b"".join(
        struct.pack("<QQHH", axt.START_NS + 10**9 * (1 + index // 3), index, 3, len(text)) + text
        for index, text in enumerate(texts)))
    path = trace.saved()
    result = json.loads(auxtap("report", "--json", "-" if through_pipe else path, text=False,
                               input=path.read_bytes()).stdout)
    first, second = (finding for finding in result["findings"] if finding["kind"] == "aer")
    assert first["entry"] == 5 and "Poisoned TLP" in first["text"]
    assert second["entry"] is None and "the trace does not have it" in second["text"]


def test_the_share_of_a_device_says_that_it_is_of_bytes():
    trace = Trace().tlps([write(NVME, size=12), write(NIC, size=4)])
    lines = [line.split() for line in auxtap("report", trace.saved()).stdout.splitlines()]
    at = next(index for index, words in enumerate(lines) if words[:1] == ["Devices"])
    assert [words[2] for words in lines[at:at + 3]] == ["%BYTES", "75.0%", "25.0%"]
