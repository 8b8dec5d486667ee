# SPDX-License-Identifier: MIT
"""What the desk makes of synthetic readings of counters."""
import csv

import pytest
from crafted_events import S, exported_table, rows
from crafted_probes import Probes, probed_and_counted
from product import auxtap, info, report


def totals(capture, *words):
    return {row["name"]: row["total"] for row in report(capture, *words)["counters"]}


def test_totals_honour_baselines_scales_multiplexing_and_levels():
    capture = probed_and_counted()
    assert totals(capture) == {"msr/tsc/": 12 * 10**10, "power/energy-pkg/": 2.5, "cycles": 4000,
                               "branches": None, "cqm/occupancy/": 700}
    text = auxtap("report", capture).stdout
    assert "estimated from 25% of the time" in text and "not counted" in text
    assert [(row["name"], row["unit"]) for row in info(capture)["counters"]][1] == (
        "power/energy-pkg/", "Joules")


@pytest.mark.parametrize("words, total", [(["--cpu", "1"], 6), (["--time", "1s-2s"], 6), ([], 12)])
def test_a_selection_narrows_the_totals(words, total):
    assert totals(probed_and_counted(), "--event", "msr/*", *words) == {"msr/tsc/": total * 10**10}


def test_an_interval_that_was_not_counted_is_unknown_and_not_zero():
    capture = probed_and_counted()
    assert [(row.get("value"), row["estimated"], row["raw"])
            for row in rows(capture, "--event", "cycles", table="counters")] == [
        (2000, 1, 1000), (None, 1, 0)]
    lines = auxtap("dump", "--event", "cycles", capture).stdout.splitlines()
    assert [line.split()[-3::2] for line in lines] == [["count=2000", "counted=50%"],
                                                       ["count=?", "counted=0%"]]


def test_odd_counters_stay_text_and_numbers():
    capture = Probes()
    capture.counter("=cmd()", "Joules", "inf")
    for second, value in enumerate([10, 15, 2, 4]):
        capture.read(second * S, 0, value)
        capture.read(second * S, 9, value)
    table = csv.DictReader(exported_table(capture.save(), "counters", "csv").splitlines())
    assert [(row["counter"], row["value"], row["unit"]) for row in table] == [
        ("'=cmd()", value, "(unscaled)") for value in "52"]
    assert "no known counter, or of too many CPUs: 4" in auxtap("report", "events.axt").stdout
