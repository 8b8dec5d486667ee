# SPDX-License-Identifier: MIT
"""record --preset, on this machine's kernel. tests/faults shows that each catches its faults."""
import json
import os
import shutil
import signal
from pathlib import Path

import pytest

from flights import arm
from product import AUXTAP, auxtap, info, run, wait_until

CALLCHAIN = 1 << 5
EVENTS = "/sys/kernel/tracing/events"


def planned(*words):
    plan = json.loads(auxtap("record", "--dry-run", "--json", *words).stdout)
    names = [event["name"] for event in plan["events"]]
    assert len(names) == len(set(names))
    return dict(zip(names, plan["events"]))


def without(systems, *words, status=0):
    """Run record where tracefs lacks the tracepoints of these systems, and return its stderr."""
    auxtap("list", "sched:sched_switch")  # This mounts tracefs.
    hide = "".join(f"mount -t tmpfs none {EVENTS}/{system} && " for system in systems
                   if Path(EVENTS, system).exists())
    return run("unshare", "--mount", "sh", "-c", f'{hide} exec "$@"', "sh", AUXTAP, "record",
               *words, "--", "true", status=status).stderr


def switches(capture):
    return auxtap("dump", capture).stdout.count("sched:sched_switch")


def has_symbols(capture):
    auxtap("export", capture, "--to", "perf", "-o", "perf.data")
    return Path("perf.data.kallsyms").exists()


def test_a_list_takes_each_event_once_and_every_hit_on_all_cpus():
    events = planned("--preset", "stalls, cpu,disk,stalls", "-F", 50, "--", "true")
    assert events.keys() == (planned("--preset", "stalls") | planned("--preset", "cpu") |
                             planned("--preset", "disk")).keys()
    switch = events["sched:sched_switch"]
    assert switch["sample_type"] & CALLCHAIN
    assert (switch["sample_period"], switch["inherit"]) == (1, 0)


def test_an_event_named_with_e_keeps_its_filter_and_gains_stacks():
    switch = planned("--preset", "stalls", "-e", "sched:sched_switch", "--filter",
                     "prev_pid == 1")["sched:sched_switch"]
    assert switch["filter"] == "prev_pid == 1" and switch["sample_type"] & CALLCHAIN


@pytest.mark.parametrize("text, bad", [("stall", "stall"), ("cpu,dsk", "dsk"), ("cpu,", "")])
def test_a_wrong_name_is_refused_with_the_choices(text, bad):
    said = auxtap("record", "--preset", text, status=2).stderr
    assert f'got "{bad}"' in said and "why did a task wait" in said


def test_it_says_what_the_kernel_lacks_and_records_the_rest():
    said = without(["filelock"], "--preset", "stalls", "--no-kallsyms")
    assert "recording without filelock:flock_lock_inode" in said
    assert switches("auxtap.axt")


def test_one_preset_of_a_list_is_enough_but_none_is_refused():
    said = without(["block"], "--preset", "disk", status=1)
    assert "--preset disk cannot be recorded" in said and "block:block_rq_issue" in said
    assert not Path("auxtap.axt").exists()
    said = without(["block"], "--preset", "disk,stalls", "--no-kallsyms")
    assert "--preset disk cannot be recorded" in said and switches("auxtap.axt")


def test_with_p_it_sees_other_tasks_and_ends_with_the_process(start):
    traced = start("sleep", 1000)
    agent = start(AUXTAP, "record", "--preset", "stalls", "--no-kallsyms", "-p", traced.pid)
    agent.wait_for_start()
    run("uname")
    assert agent.popen.poll() is None
    traced.kill()
    agent.finish()
    assert "prev_comm=uname" in auxtap("dump", "auxtap.axt").stdout


def test_a_flight_window_has_the_events_and_the_symbols(start):
    agent = arm(start, "--preset", "stalls", "--dumps", 1, "-o", "w.axt")
    run("true")
    agent.signal(signal.SIGUSR2)
    wait_until(Path("w.axt").exists, "the window")
    agent.finish()
    assert info("w.axt")["complete"] and switches("w.axt") and has_symbols("w.axt")


def test_one_shot_through_a_console():
    done = auxtap("record", "--preset", "stalls", "--no-kallsyms", "-o", "console", "--pace",
                  "100M", "--", "true")
    Path("log").write_text(done.stdout)
    auxtap("recover", "log", "-o", "shot.axt")
    assert switches("shot.axt") and not has_symbols("shot.axt")


@pytest.mark.skipif(int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) != 2,
                    reason="needs a kernel that keeps users to their own code")
def test_any_user_can_profile_a_command_of_their_own():
    os.chmod(".", 0o777)
    shutil.copy(AUXTAP, "auxtap")
    run("setpriv", "--reuid", 54412, "--regid", 54412, "--clear-groups", "./auxtap", "record",
        "--preset", "cpu", "--per-thread", "--", "awk", "BEGIN { while (i++ < 3e6) n += i }")
    assert info("auxtap.axt")["samples"] > 0
