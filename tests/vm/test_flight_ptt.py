# SPDX-License-Identifier: MIT
"""The flight recorder on the unmodified hisi_ptt driver, with PCIe errors from aer_inject."""
import pytest

import tlps
from aer_inject import bad_tlp
from aux_captures import EXIT_WITH_LOSS, raw_trace
from product import info, report
from ptt_captures import interrupt, produce, wait_for_rest
from ptt_model import MIB, Tracer
from recipes import Recipe

OWN_PORT, OTHER_PORT = 0x10, 0x11


@pytest.fixture
def inject(guest):
    """Gives a root port a correctable error. Returns the model's entry numbers around it."""
    guest.run("modprobe aer_inject")

    def error_at(slot, tracer):
        number = f"cat {tracer.controls}/seq"
        return [int(n) for n in guest.run(f"{number} && {bad_tlp(0, slot)} && {number}").split()]
    return error_at


def entries_of(window, tracer):
    """Check that they are consecutive, and return their numbers."""
    trace = raw_trace(window)
    first = tracer.number_at(trace, 0)
    tracer.check(trace, first)
    return range(first, first + len(trace) // tracer.entry_bytes)


@pytest.mark.parametrize("after, history, rate, workers", [("4s", 120, 1, 0), ("1h", 40, 3, 2)])
def test_each_pcie_error_delivers_the_entries_around_it(guest, uplink, inject, after, history,
                                                        rate, workers):
    tracer = Tracer(guest, "hisi_ptt0_2", ports=0x80001, requesters=[0x0100])
    # The AUX area holds all of the history, so that a busy host cannot make it overflow.
    tracer.set(rate=64 * MIB, limit=history * MIB)
    job = guest.start(f"exec auxtap record -e {tracer.event} --aux-size 128M --ring 256K --flight"
                      f" --trigger aer --device 01:00.0 --after {after} --dumps 2"
                      f" --workers {workers} {uplink.options}")
    job.wait_for_start()
    inject(OTHER_PORT, tracer)
    produce(job, tracer, history * MIB)
    wait_for_rest(job)
    tracer.set(rate=rate * MIB, limit=0)
    assert "triggered" not in job.stderr

    moments = [inject(OWN_PORT, tracer)]
    job.until(uplink.whole_captures, "the first window")
    moments.append(inject(OWN_PORT, tracer))
    assert job.wait() == 0, job.stderr

    windows = sorted(uplink.collector.captures(), key=lambda window: info(window)["trigger_ns"])
    held = [entries_of(window, tracer) for window in windows]
    print(job.stderr, held, moments)
    assert len(windows) == 2 and 0 < held[0].start and held[0].stop <= held[1].start
    for window, entries, (before, behind) in zip(windows, held, moments):
        summary = info(window)
        assert (summary["complete"], summary["gaps"], summary["trigger"]) == (True, [], "aer")
        assert "status=Bad TLP severity=Corrected" in summary["reason"]
        assert summary["samples"] == 1 and before in entries and behind in entries
        found = report(window)
        assert found["entries"] == len(entries) and found["finding_counts"]["aer"] == 1
        assert "Bad TLP" in found["findings"][0]["text"]
        assert after != "1h" or "ended early" in [note["kind"] for note in summary["notes"]]
    # Once at the start and once after each window: never for a trigger.
    assert tracer.starts() == 3


def test_flush_delivers_a_quiet_link(guest, uplink, tracer):
    tracer.set(limit=4096)
    job = guest.start(f"exec auxtap record -e {tracer.event} --aux-size 16M --flush 300ms"
                      f" {uplink.options}")
    job.until(uplink.arrived, "the entries")
    interrupt(job, EXIT_WITH_LOSS)
    summary = info(uplink.capture, status=EXIT_WITH_LOSS)
    assert {gap["cause"] for gap in summary["gaps"]} == {"flush"}
    assert summary["aux_bytes"] == tracer.produced()
    tracer.check(raw_trace(uplink.capture, EXIT_WITH_LOSS))


def drive_traffic(commands):
    """Synthetic: the drive fetches each command, writes a page and its answer, and interrupts."""
    drive, queue, answers, pages, interrupt = 0x0100, 0x48000000, 0x48010000, 0x50000000, 0x8090040
    for number in range(commands):
        tag, command = number % 32, queue + number % 64 * 64
        yield tlps.Entry(tlps.read(drive, tag, command), 900)
        yield tlps.Entry(tlps.completion(drive, tag, lower=command % 128), 180 + number * 7 % 90)
        for offset in range(0, 4096, 128):
            yield tlps.write(drive, pages + number * 4096 + offset, 128)
        yield tlps.write(drive, answers + number % 64 * 16, 16)
        yield tlps.write(drive, interrupt, 4)


def test_the_pcie_recipe(guest, tracer, drives, inject):
    traffic = tlps.pack(drive_traffic(1000), wide=False)
    (guest.share / "traffic").write_bytes(traffic)
    guest.run(f"cat /share/traffic >{tracer.controls}/replay")
    tracer.set(limit=len(traffic))

    def all_played():
        return tracer.enabled() and tracer.get("written") == len(traffic)

    try:
        with Recipe("pcie", guest, {"nvme0": drives[0]}) as recipe:
            recipe.run("list")
            with recipe.recording(interrupt=True) as job:
                job.until(all_played, "the traffic")
            recipe.run("dump")
            with recipe.recording() as job:
                job.until(all_played, "the traffic")
                inject(OWN_PORT, tracer)
            recipe.run()
    finally:
        guest.run(f"echo >{tracer.controls}/replay")
