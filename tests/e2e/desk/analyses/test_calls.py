# SPDX-License-Identifier: MIT
"""What the desk makes of synthetic hits of probes and watchpoints."""
import pytest
from crafted_events import US, rows
from crafted_probes import REGISTERS, Probes, probed_and_counted
from crafted_profiles import IDLE, SCHEDULE
from product import auxtap, report

ENTRY, RETURN = 0, 1
KERNEL, USER = ("kprobe:f", "kretprobe:f"), ("uprobe:/bin/a:f", "uretprobe:/bin/a:f")


def outcome(capture, *words, **options):
    """Return the durations, longest first, and how many calls are open and unpaired."""
    function, = report(capture.save(), *words, **options)["calls"]
    assert function["calls"] == len(function["slowest"])
    return ([call["duration_ns"] for call in function["slowest"]], function["open"],
            function["unpaired"])


@pytest.mark.parametrize("names", [KERNEL, USER])
@pytest.mark.parametrize("arch", REGISTERS)
def test_arguments_and_results_follow_the_traced_architecture(arch, names):
    capture, values = Probes(*names, arch=arch), range(1, len(REGISTERS[arch][0]) + 1)
    capture.fire(10, ENTRY, *values)
    capture.fire(35, RETURN, 0x77)
    assert outcome(capture) == ([25], 0, 0)
    assert [row["fields"] for row in rows("events.axt")] == [
        {f"arg{value}": hex(value) for value in values}, {"ret": "0x77"}]


def test_a_call_that_outlasts_a_slice_is_not_said_never_to_return():
    capture = Probes(*KERNEL)
    for time_ns, probe in (10, ENTRY), (20, RETURN), (30, ENTRY), (90, RETURN):
        capture.fire(time_ns, probe)
    auxtap("export", capture.save(), "--to", "axt", "--time", "0-50ns", "-o", "slice.axt")
    function, = report("slice.axt")["calls"]
    assert (function["calls"], function["open"], function["unpaired"]) == (1, 0, 1)


def test_a_32_bit_program_is_not_read_by_the_64_bit_convention():
    capture = Probes(*USER)
    capture.fire(10, ENTRY, 1, abi=1)
    capture.fire(20, RETURN, 1, abi=1)
    assert outcome(capture) == ([10], 0, 0)
    assert "arg1" not in auxtap("dump", "events.axt").stdout


def test_pretty_values_are_numbers_addresses_and_errors():
    capture = probed_and_counted()
    assert " arg1=0x3 arg2=0x7ffc1000 arg3=0x200 " in auxtap("dump", capture).stdout
    pretty = auxtap("dump", "--pretty", capture).stdout
    assert " arg1=3 arg2=0x7ffc1000 arg3=512 " in pretty and " ret=-EIO " in pretty
    assert "-EIO      3, 0x7ffc1000, 512," in auxtap("report", capture).stdout


def test_recursion_and_threads_pair_apart():
    capture = Probes(*KERNEL)
    capture.fire(100, ENTRY)
    capture.fire(110, ENTRY, tid=43)
    capture.fire(120, ENTRY, frame=0x7000)
    capture.fire(121, RETURN, frame=0x7000)
    capture.fire(150, RETURN, cpu=1)
    capture.fire(410, RETURN, tid=43)
    assert outcome(capture) == ([300, 50, 1], 0, 0)


def test_the_idle_tasks_of_two_cpus_pair_apart():
    capture = Probes(*KERNEL, arch="armv7l")
    for time_ns, event, cpu in (10, ENTRY, 0), (20, ENTRY, 1), (30, RETURN, 0), (70, RETURN, 1):
        capture.fire(time_ns, event, tid=0, cpu=cpu)
    assert outcome(capture) == ([50, 20], 0, 0)


def test_missed_hits_make_no_false_duration():
    capture = Probes(*USER)
    capture.fire(5, RETURN)
    capture.fire(10, ENTRY)
    capture.fire(100, ENTRY)
    capture.fire(110, ENTRY, frame=0x7000)
    capture.fire(130, RETURN)
    capture.fire(200, ENTRY)
    assert outcome(capture) == ([30], 1, 3)


def test_no_call_is_timed_across_a_loss():
    capture = Probes(*KERNEL)
    capture.fire(10 * US, ENTRY)
    capture.loss(10 * US, 50 * US)
    capture.fire(60 * US, RETURN)
    capture.fire(70 * US, ENTRY)
    capture.fire(71 * US, RETURN)
    assert outcome(capture, status=3) == ([US], 0, 1)


def test_terms_and_a_trigger_on_the_same_probe_change_nothing():
    capture = Probes("kprobe:f/max-stack=2/", "kretprobe:f:k", "trigger/kprobe:f", "kprobe:f+0x10")
    for time_ns, event in (10, ENTRY), (11, 2), (12, 3), (30, RETURN):
        capture.fire(time_ns, event)
    assert outcome(capture) == ([20], 0, 0)
    assert "arg1" not in rows("events.axt")[2]["fields"]


def test_a_watchpoint_names_functions_and_tasks():
    capture = Probes("mem:jiffies:w")
    capture.comm(0, 42, b"usual")
    capture.comm(0, 43, b"stray")
    for time_ns, tid, ip in (1, 42, SCHEDULE), (2, 43, IDLE), (3, 42, SCHEDULE + 4):
        capture.fire(time_ns, 0, tid=tid, ip=ip)
    assert [(row["function"], row["task"], row["hits"], row["last_ns"])
            for row in report(capture.save())["watchpoints"]] == [
        ("schedule", "usual", 2, 3), ("do_idle", "stray", 1, 2)]


def test_hits_are_listed_around_a_finding_with_their_values():
    capture = Probes(*KERNEL)
    capture.fire(10 * US, ENTRY, 7)
    capture.fire(20 * US, RETURN, 2**32 - 110)
    capture.log(30 * US, "the bus is stuck")
    finding, = report(capture.save())["findings"]
    entry, result, _ = (event["line"] for event in finding["events"])
    assert "kprobe:f arg1=7 " in entry and result.endswith("kretprobe:f ret=-ETIMEDOUT")
