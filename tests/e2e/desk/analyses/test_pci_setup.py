# SPDX-License-Identifier: MIT
"""What the readers make of the functions' setup: names, rates, slow links and interrupts."""
import pytest

from product import auxtap, report
from tlps import (FACES_DOWN, HOST, LINK_AUTONOMOUS, NIC, NVME, OUTBOUND, Entry, Trace, completion,
                  device, dumped, read, write)

PORT, BAR, ITS = 0x0080, 0xE000_0000, 0x2_0211_0040


def drive(trace=None, **setup):
    return (trace or Trace()).device(NVME, "nvme0").setup(
        NVME, bars=[(BAR, 0x4000)], queues=3, msix=(BAR + 0x2000, 64), **setup)


def names(trace, entries):
    path = trace.tlps(entries).saved()
    return [pretty.removeprefix(plain).strip()
            for plain, pretty in zip(dumped(path), dumped(path, "--pretty"), strict=True)]


def test_a_doorbell_is_named_as_far_as_its_stride_is_proven():
    offsets = 0x14, 0x1000, 0x1008, 0x100C, 0x1008, 0x1018, 0x201C, 0x4000
    assert names(drive(), [write(HOST, BAR + offset, 4) for offset in offsets]) == [
        "nvme0 BAR0+0x14", "nvme0 BAR0+0x1000, SQ0 doorbell",
        "nvme0 BAR0+0x1008, SQ1 doorbell if the stride is 4", "nvme0 BAR0+0x100c, CQ1 doorbell",
        "nvme0 BAR0+0x1008, SQ1 doorbell", "nvme0 BAR0+0x1018",
        "nvme0 BAR0+0x201c, MSI-X vector 1", ""]


def test_only_the_hosts_write_of_a_word_rings_a_doorbell():
    assert names(drive(interrupts=(ITS, 4)), [
        read(HOST, 1, BAR + 0x1000, 4), write(HOST, BAR + 0x1000, 8), write(NIC, BAR + 0x1000, 4),
        write(NVME, ITS, 4), write(NIC, ITS, 4)]) == [
            "nvme0 BAR0+0x1000", "nvme0 BAR0+0x1000", "", "interrupt", ""]


def test_a_nics_tails_are_named():
    trace = Trace().device(NIC, "eth0", "ixgbe").setup(NIC, bars=[(BAR, 0x80000)])
    assert names(trace, [write(HOST, BAR + offset, 4) for offset in (0x6058, 0x1018, 0x1008)]) == [
        "eth0 BAR0+0x6058, TX1 tail", "eth0 BAR0+0x1018, RX0 tail", "eth0 BAR0+0x1008"]


@pytest.mark.parametrize("other, start", [(NIC, BAR + 0x1000), (NVME, 0xF000_0000)])
def test_what_two_domains_share_has_no_name(other, start):
    trace = drive().device(other, "eth0", domain=1).setup(other, bars=[(start, 0x1000)], domain=1)
    assert names(trace, [write(HOST, BAR + 0x1000, 4), write(HOST, start, 4)]) == ["", ""]


@pytest.mark.parametrize("link, port, class_code, text", [
    ((3, 2), {}, 0x010802, "8 GT/s x2"),
    ((1, 4), {}, 0x010802, "2.5 GT/s x4"),
    ((1, 2), dict(target=1), 0x010802, "2.5 GT/s x2"),
    ((3, 4), {}, 0x010802, None),
    ((2, 2), dict(capable=(2, 2)), 0x010802, None),
    ((1, 4), dict(target=1), 0x010802, None),
    ((1, 4), dict(flags=FACES_DOWN | LINK_AUTONOMOUS), 0x010802, None),
    ((1, 4), dict(capable=(0, 0)), 0x010802, None),
    ((1, 4), {}, 0x030000, None),
])
def test_a_slow_link_is_a_finding_unless_something_explains_it(link, port, class_code, text):
    trace = Trace().device(PORT, "", "pcieport")
    trace.setup(PORT, **dict(link=link, capable=(4, 16), flags=FACES_DOWN) | port)
    for function in NVME, NVME + 1:
        trace.device(function, "nvme0", class_code=class_code).setup(function, link=link)
    findings = report(trace.tlps([write(NVME)]).saved())["findings"]
    assert [finding["kind"] for finding in findings] == ["slow_link"] * bool(text)
    assert all(f"00:10.0 to 03:00.0 (nvme0) ran at {text} " in each["text"] for each in findings)


def test_a_link_that_was_not_judged_is_not_passed_as_sound():
    trace = drive().device(NIC & 0xFF00, "card0", parent=PORT + 8, class_code=0x030000)
    trace.setup(NIC & 0xFF00, link=(1, 4))
    for port in PORT, PORT + 8:
        trace.device(port, "", "pcieport", parent=port).setup(port, flags=FACES_DOWN)
    text = auxtap("report", trace.tlps([write(NVME)]).saved()).stdout
    assert "PCIe links whose speed was not judged: 1." in text


def test_rates_need_the_length_of_a_tick():
    """In 4 us, 1,000 bytes are written and 256 read, on a link of 500 MB/s."""
    entries = [read(NVME, 1, size=256), *[Entry(write(NVME, size=100), 100)] * 10,
               Entry(completion(NVME, 1, 256), 1000)]
    path = drive(link=(1, 2)).tlps(entries).saved()
    assert "rates" not in device(report(path), "03:00.0")
    timed = "--tick-ns", 2, "--clock", "delta"
    assert device(report(path, *timed), "03:00.0")["rates"] == pytest.approx(
        dict(tlps_per_s=3e6, written_mb_per_s=250, read_mb_per_s=64, link_share=0.5))
    assert "03:00.0 (nvme0) 3000000 250.0 64.0 50.0% 2.5 GT/s x2" in " ".join(
        auxtap("report", path, *timed).stdout.split())


@pytest.mark.parametrize("trace, count, known", [
    (lambda: drive(interrupts=(ITS, 4)), 1, True),
    (lambda: drive(interrupts=(0xFEE0_1000, 4)), 1, True),
    (drive, 3, False),
    (lambda: Trace(direction=OUTBOUND), 0, True),
])
def test_interrupts_are_known_or_marked_as_a_guess(trace, count, known):
    path = trace().tlps([write(NVME, at, 4) for at in (ITS, 0x4_0000_0040, 0xFEE0_2000)]).saved()
    found = device(report(path), "03:00.0")
    assert (found["interrupts"], found["interrupts_known"]) == (count, known)
    assert ("is a guess" in auxtap("report", path).stdout) != known
