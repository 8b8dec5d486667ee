# SPDX-License-Identifier: MIT
"""Events that tracefs lists like any other, but that perf events cannot sample as they are."""
import json
from pathlib import Path

import pytest

from product import auxtap

NEVER_SAMPLED = "irq_vectors:irq_work_exit"


def dry_run(event, needs, status=0):
    auxtap("list", needs)  # This mounts tracefs.
    if not Path("/sys/kernel/tracing/events", *needs.split(":"), "id").exists():
        pytest.skip(f"this kernel has no {needs}")
    return auxtap("record", "--dry-run", "--json", "-e", event, "true", status=status)


def names(done):
    return [event["name"] for event in json.loads(done.stdout)["events"]]


def test_a_glob_leaves_out_what_nobody_may_sample():
    done = dry_run("irq_vectors:irq_work_*", NEVER_SAMPLED)
    assert names(done) == ["irq_vectors:irq_work_entry"]
    assert f"cannot sample: {NEVER_SAMPLED}" in done.stderr


def test_by_name_it_is_refused_for_its_true_cause():
    message = dry_run(NEVER_SAMPLED, NEVER_SAMPLED, status=2).stderr
    assert "lets nobody sample" in message and "lockdown" not in message


def test_a_glob_with_nothing_left_is_refused():
    assert "no tracepoint left" in dry_run("ftrace:pr*", "ftrace:print", status=2).stderr


def test_an_event_that_perf_events_never_see_gets_a_notice():
    done = dry_run("ftrace:print", "ftrace:print")
    assert names(done) == ["ftrace:print"] and "will have no samples" in done.stderr


def test_a_glob_of_systems_does_not_trace_every_function():
    assert "no tracepoint left" in dry_run("ftr*:function", "ftrace:function", status=2).stderr
