# SPDX-License-Identifier: MIT
"""Each rule of PCIe on a synthetic trace: a planted breach, and its legal neighbours."""
import csv
import json
import struct

import pytest

import axt
from product import CORPUS, auxtap, needs_corpus, report
from tlps import NIC, NVME, Entry, Trace, completion, dumped, first_word, found, read, write

PAGE = 0x20_0000_0000


def enabling(header, first, last):
    return header[0], header[1] & ~0xFF | last << 4 | first, *header[2:]


@pytest.mark.parametrize("header, rule", [
    (write(NVME, PAGE + 0xF04), "crosses a 4 KiB boundary"),
    (read(NVME, 1, PAGE + 4, 4096), "crosses a 4 KiB boundary"),
    (write(NVME, PAGE + 0xF00), None),
    (read(NVME, 1, PAGE, 4096), None),
    ((first_word(0x60, 4), NVME << 16 | 0xF, 0, 0x1000), "64-bit header"),
    (write(NVME, 0xFFFF_FF00), None),
    (write(NVME, 1 << 32), None),
    (enabling(write(NVME, size=4), 0xF, 0xF), "one word long"),
    (enabling(write(NVME, size=8), 0xF, 0), "no byte enables"),
    (enabling(read(NVME, 1), 0, 0xF), "no byte enables"),
    (enabling(write(NVME, size=12), 0x7, 0xF), "not contiguous"),
    (enabling(write(NVME, size=12), 0xF, 0xE), "not contiguous"),
    (enabling(write(NVME, PAGE + 4, 8), 0x5, 0x1), "not contiguous"),
    (enabling(write(NVME, size=8), 0x5, 0xA), None),
    (enabling(write(NVME, size=12), 0x8, 0x1), None),
    (enabling(write(NVME, size=4), 0x9, 0), None),
    (enabling(read(NVME, 1, size=4), 0, 0), None),
    ((first_word(0x00, 64, bits=1 << 16), NVME << 16, 0x1000, 0), None)])
@pytest.mark.parametrize("wide", [False, True])
def test_a_header_is_judged_alike_in_a_trace_and_by_itself(header, rule, wide):
    result = report(Trace(wide).tlps([write(NIC), header]).saved())
    words = [f"{word:08x}" for word in header]
    alone, = json.loads(auxtap("tlp", "--json", *words).stdout)
    assert found(result) == [("malformed_tlp", 1)] * bool(rule)
    assert ("malformed" in alone) == ("malformed: " in auxtap("tlp", *words).stdout) == bool(rule)
    if rule:
        assert rule in result["findings"][0]["text"] and rule in alone["malformed"]


@needs_corpus
def test_of_the_real_headers_only_the_malformed_one_is_blamed():
    with open(CORPUS / "tlp-vectors.tsv") as file:
        headers = [row["words"] for row in csv.DictReader(file, delimiter="\t")
                   if row["form"] == "aer"]
    assert [words for words in headers if "malformed" in auxtap("tlp", *words.split()).stdout] == [
        "40000001 000000ff 00000000 00000000"]


@pytest.mark.parametrize("entries, words", [
    ([write(NVME, size=260)], "maximum payload, 256 bytes"),
    ([read(NVME, 1, size=516)], "maximum read request, 512 bytes"),
    ([read(NVME, 1, size=512), completion(NVME, 1, 512)], "maximum payload, 256 bytes"),
    ([write(NVME), read(NVME, 1, size=512), write(NIC, size=4096)], None)])
def test_a_device_is_held_to_its_own_limits(entries, words):
    trace = Trace().device(NVME, "nvme0").setup(NVME, payload=256, read_request=512)
    findings = report(trace.tlps(entries).saved())["findings"]
    assert [words in finding["text"] for finding in findings] == [True] * bool(words)


def test_repeats_of_a_breach_are_one_finding_for_each_device():
    result = report(Trace().tlps([write(NVME, PAGE + 0xF04 + n * 4096) for n in range(4)] +
                                 [write(NIC, PAGE + 0xF04)]).saved())
    assert [(each["device"], each["count"]) for each in result["findings"]] == [
        ("03:00.0", 4), ("05:00.1", 1)]


@pytest.mark.parametrize("entries, wrong", [
    ([read(NVME, 1, size=512), read(NVME, 2, size=512), completion(NVME, 2, 256, 512),
      completion(NVME, 1, 256, 512), completion(NVME, 1, 256), completion(NVME, 2, 256)], None),
    ([enabling(read(NVME, 1, size=4), 0, 0), completion(NVME, 1, 4, 1)], None),
    ([enabling(read(NVME, 1, PAGE + 60, 12), 0xC, 0x1), completion(NVME, 1, 4, 7, lower=62),
      completion(NVME, 1, 8, 5, lower=64)], None),
    ([read(NVME, 1, size=4096), completion(NVME, 1, 4096)], None),
    ([read(NVME, 1, size=512), completion(NVME, 1, 256, 512), completion(NVME, 1, 128)], 2),
    ([read(NVME, 1), completion(NVME, 1, 32)], 1),
    ([read(NVME, 1), completion(NVME, 1, 8, lower=56)], None),
    ([read(NVME, 1), completion(NVME, 1, 128, 64)], 1),
    ([read(NVME, 1), completion(NVME, 1), completion(NVME, 1)], 2),
    ([read(NVME, 1), completion(NVME, 7), completion(NVME, 1)], None),
    ([read(NVME, 1), completion(NVME, 1), Entry(completion(NVME, 7), 2000)], 2),
    ([read(NVME, 1), completion(NVME, 1), Entry(completion(NIC, 7), 2000)], None)])
def test_a_completion_must_fit_its_read(entries, wrong):
    result = report(Trace().tlps(entries).saved(), "--clock", "delta")
    assert found(result) == [("bad_completion", wrong)] * bool(wrong)


def test_a_completion_may_answer_a_read_that_a_gap_took():
    trace = Trace().tlps([read(NVME, 1), completion(NVME, 1), Entry(write(NIC), 2000)])
    trace.gap(axt.RING_FULL, source=1)
    result = report(trace.tlps([completion(NVME, 1)]).saved(), "--clock", "delta", status=3)
    assert [kind for kind, _ in found(result)] == ["gap"]


SMMU = "arm-smmu-v3 arm-smmu-v3.0.auto: "
EVENT = [SMMU + "event 0x10 received:", *(f"{SMMU}\\x090x{word:016x}" for word in (
    NVME << 32 | 0x10, 0x208 << 32, 0xDEAD040, 0))]


@pytest.mark.parametrize("lines, words", [
    (EVENT, "read at 0xdead040 by the stream of 03:00.0 (nvme0): F_TRANSLATION"),
    (EVENT + [SMMU + "event: F_TRANSLATION client: 0000:03:00.0 sid: 0x300 ssid: 0x0 "
              "iova: 0xdead040 ipa: 0x0", SMMU + 'unpriv data read s1 "Input address" stag: 0x0'],
     "read at 0xdead040 by 03:00.0 (nvme0): F_TRANSLATION"),
    (["DMAR: DRHD: handling fault status reg 2",
      "DMAR: [DMA Read NO_PASID] Request device [03:00.0] fault addr 0xdead000 "
      "[fault reason 0x06] PTE Read access is not set"], "by 03:00.0 (nvme0): PTE Read access"),
    (["nvme 0000:03:00.0: AMD-Vi: Event logged [IO_PAGE_FAULT domain=0x000e address=0xdead040 "
      "flags=0x0000]"], "by 03:00.0 (nvme0): IO_PAGE_FAULT")])
def test_an_iommu_fault_is_tied_to_its_tlp(lines, words):
    trace = Trace(wide=True).device(NVME, "nvme0").tlps([
        read(NIC, 1, 0xDEAD040), read(NVME, 1, 0xDEAD040), read(NVME, 2, 0xDEAE040)])
    trace.add(axt.LOG, 65534, data=b"".join(
        struct.pack("<QQHH", axt.START_NS + 10**9, index, 3, len(line) + 1) + line.encode() + b"\0"
        for index, line in enumerate(lines)))
    result = report(trace.saved())
    finding, = result["findings"]
    assert found(result) == [("iommu_fault", 1)] and finding["count"] == 1
    assert words in finding["text"] and finding["text"].endswith("as entry 1")


def test_dump_picks_by_tag_and_latency_and_shows_context():
    entries = [write(NIC)] * 3
    for tag, ticks in (0x12A, 10), (2, 400), (3, 399):
        entries += [read(NVME, tag), Entry(completion(NVME, tag), ticks), *[write(NIC)] * 3]
    path = Trace().tlps(entries).saved()

    def shown(*words):
        return [int(line.split()[0]) for line in dumped(path, "--clock", "delta", *words)]

    assert shown("--tag", "0x12a") == [3, 4] and shown("--tag", "2-3") == [8, 9, 13, 14]
    assert shown("--min-latency", 400) == shown("--min-latency", "1us", "--tick-ns", 2.5) == [9]
    assert shown("--min-latency", 399, "--context", 1) == [8, 9, 10, 13, 14, 15]
    assert shown("--tag", "2-3", "--context", 2) == list(range(6, 17))
    for option, why in (("--tag=1024", "below 1024"), ("--min-latency=1us", "--tick-ns"),
                        ("--min-latency=1.5", "expected ticks"), ("--context=1001", "1000")):
        assert why in auxtap("dump", path, option, status=2).stderr
