# SPDX-License-Identifier: MIT
"""What people type to perf record: auxtap opens the same events, or says what to use."""
import json
import os
import re
from pathlib import Path

import pytest

from perf_attrs import attrs_by_perf, bits
from product import auxtap, perf

LINES = (Path(__file__).parent / "perf-lines.txt").read_text().splitlines()

# The lines that auxtap refuses, by a part of each, and what its answer must name.
ALTERNATIVES = {
    "--kcore": "--kallsyms",
    "-s sleep": "--counter",
    "-v sleep": "--dry-run",
    "--switch-output": "--flight",
    "--max-size": "--duration",
    "-r 1": "chrt",
    "--control": "--on-demand",
    "--off-cpu": "--preset stalls",
    "-e cycles": "-e cpu-clock",  # Only where there is no core PMU.
    "-F 200000": "-F max",
}
# docs/internals/recorder.md says why. auxtap's dummy event, the sideband, is not compared.
OF_THE_SIDEBAND = {"mmap", "mmap2", "mmap_data", "comm", "comm_exec", "task", "ksymbol",
                   "bpf_event", "build_id", "context_switch", "namespaces"}
OF_BUFFERS = {"size", "watermark", "wakeup_events", "wakeup_watermark"}
SOFTWARE = 1
NAMING = bits("sample_type", "ID|IDENTIFIER|CPU")


def without_listed_differences(attr, line):
    attr = {name: value for name, value in attr.items()
            if name not in OF_THE_SIDEBAND | OF_BUFFERS and isinstance(value, int)}
    attr["sample_type"] &= ~NAMING
    if "dwarf" in line:
        attr["sample_type"] &= ~bits("sample_type", "ADDR|DATA_SRC")
    if re.search(r"(^| )-(a |ag)", line):
        attr["inherit"] = 0
    if attr.get("type") == SOFTWARE:
        attr["precise_ip"] = 0
        attr["exclude_guest"] = "-e" in line.split() and attr.get("exclude_guest")
    if ":S" in line:
        attr["inherit"] = 0
        if not attr.get("disabled"):
            attr["read_format"] &= ~bits("read_format", "GROUP|LOST")
    return {name: value for name, value in attr.items() if value}


def ours(event):
    return {name: value for name, value in event.items()
            if name not in ("leader", "aux_bytes")}


@pytest.fixture
def words_of(start):
    os.mkfifo("ctl")
    task = str(start("sleep", "600").pid)
    return lambda line: re.sub("[PT]ID", task, line).split()


@pytest.mark.slow
def test_what_perf_records_is_recorded_alike_or_has_an_alternative(words_of):
    accepted, refused, faults = [], [], []
    for line in LINES:
        theirs = attrs_by_perf(*words_of(line))
        if theirs is None:
            continue
        done = auxtap("record", "--force", *words_of(line), status=None)
        if done.returncode not in (0, 3):
            refused.append(line)
            named = [name for part, name in ALTERNATIVES.items() if part in line]
            if not named or named[0] not in done.stderr:
                faults.append((line, done.stderr))
            continue
        accepted.append(line)
        if line.startswith("-q"):  # It silences perf's -vv too.
            continue
        dry_run = auxtap("record", "--force", "--dry-run", "--json", *words_of(line))
        plan = json.loads(dry_run.stdout)
        mine, theirs = ([without_listed_differences(attr, line) for attr in attrs]
                        for attrs in (map(ours, plan["events"]), theirs))
        if mine != theirs:
            faults.append((line, len(mine), len(theirs),
                           [sorted(a.items() ^ b.items()) for a, b in zip(mine, theirs)]))
    print(f"{len(accepted)} of {len(accepted) + len(refused)} accepted; refused:", *refused,
          sep="\n")
    assert not faults, "\n".join(map(str, faults))
    assert len(accepted) >= 3 * len(refused) and len(accepted) > len(LINES) / 2


def test_every_flag_of_perf_is_taken_or_has_an_alternative():
    usage = perf("record", "-h", status=None).stderr
    flags = re.findall(r"^    (?:(-\w),? ?|    )(--[\w-]+)?", usage, re.M)
    flags = {flag for pair in flags for flag in pair if flag}
    assert {"-g", "--kcore", "--user-regs"} <= flags
    listed = set(re.findall(r"(?<= )--?[\w-]+", " ".join(
        re.findall(r"^  (?:-\w,|   ) --[\w-]+", auxtap("record", "--help").stdout, re.M))))
    for flag in flags - listed:
        refusal, advice = auxtap("record", flag, status=2).stderr.splitlines()
        assert "does not take perf's" in refusal and flag in refusal
        assert set(re.findall(r"(?<!chrt )(?<!cache )(?<!report )--[\w-]+", advice)) <= listed


@pytest.mark.parametrize("flag", ["--overwrite", "-S", "-Se", "--snapshot=e"])
def test_snapshots_point_to_the_flight_recorder(flag):
    assert "--flight" in auxtap("record", flag, status=2).stderr


@pytest.mark.parametrize("typed, guess", [
    ("--fligth", "--flight"), ("--rign", "--ring"), ("--callgraph", "--call-graph"),
    ("--kcor", None), ("--score", None), ("--sync", None), ("-x", None),
])
def test_a_guess_is_offered_only_when_it_is_close(typed, guess):
    said = auxtap("record", typed, status=2).stderr
    assert re.findall(r"did you mean (.*)\?", said) == ([guess] if guess else [])
