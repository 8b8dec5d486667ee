# SPDX-License-Identifier: MIT
"""--task and --cpu, in every command that selects."""
from pathlib import Path

import pytest
from crafted_events import MS, Events, rows
from product import auxtap, report


@pytest.fixture(name="capture")
def three_threads():
    """They all belong to process 42."""
    events = Events("net:")
    for tid, name in (7, b"web"), (8, b"web-helper-thre"), (9, b"[db]"):
        events.comm(MS, tid, name)
    for number, (tid, cpu) in enumerate([(7, 0), (7, 1), (8, 1), (9, 0)], 2):
        events.hit(number * MS, "netif_rx", cpu=cpu, tid=tid)
    events.log(9 * MS, "a line")
    return events.save(10 * MS)


@pytest.mark.parametrize("words, expected", [
    ("--task web", [(7, 0), (7, 1)]),
    ("--task web*", [(7, 0), (7, 1), (8, 1)]),
    ("--task web-helper-thread-2", [(8, 1)]),
    ("--task [db] --task 8", [(8, 1), (9, 0)]),
    ("--task web,9", [(7, 0), (7, 1), (9, 0)]),
    ("--task 42", [(7, 0), (7, 1), (8, 1), (9, 0)]),
    ("--cpu 1-3", [(7, 1), (8, 1)]),
    ("--cpu 0 --task web", [(7, 0)]),
    ("--cpu 1 --task 9", []),
])
def test_every_command_selects_the_same_samples(capture, words, expected):
    assert [(row["tid"], row["cpu"]) for row in rows(capture, *words.split())] == expected
    assert auxtap("dump", capture, *words.split()).stdout.count("netif_rx") == len(expected)
    assert report(capture, *words.split())["samples"] == len(expected)
    folded = auxtap("export", capture, "--to", "folded", "-o", "-", *words.split(), status=None)
    assert sum(int(line.split()[-1]) for line in folded.stdout.splitlines()) == len(expected)


@pytest.mark.parametrize("words, complaint", [
    ("--task web --task wbe", 'no sample of the capture is from "wbe"'),
    ("--task 4294967303", 'no sample of the capture is from "4294967303"'),
    ("--task " + "web," * 256 + "web", "at most 256"),
    ("--cpu 2,3", "no sample of the capture is from CPU 2-3"),
    ("--cpu first", '--cpu: got "first"'),
])
@pytest.mark.parametrize("command", [
    "report", "report --html out", "dump", "export --to csv -o out", "export --to perfetto -o out",
    "export --to pprof -o out", "export --to folded -o out"])
def test_a_choice_that_matches_nothing_is_refused(capture, command, words, complaint):
    result = auxtap(*command.split(), capture, *words.split(), status=2)
    assert complaint in result.stderr
    assert "Findings" not in result.stdout and not Path("out").exists()


@pytest.mark.parametrize("option", ["--task web", "--cpu 0"])
@pytest.mark.parametrize("words, complaint", [
    ("--to raw", "writes the whole capture"),
    ("--to csv --table tlps", "a TLP has no task and no CPU")])
def test_an_export_that_cannot_select_says_so(capture, option, words, complaint):
    result = auxtap("export", capture, "-o", "out", *words.split(), *option.split(), status=2)
    assert complaint in result.stderr and not Path("out").exists()
