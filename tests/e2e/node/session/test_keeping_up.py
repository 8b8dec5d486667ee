# SPDX-License-Identifier: MIT
"""A replay through an AUX area, and what record says was the limit when it loses data."""
import contextlib
import os
import random
import signal
import struct
import subprocess
import time
from pathlib import Path

import pytest

import perf_data
from collectors import collector, keys  # noqa: F401
from crafted import raw
from crowd import OPENING
from product import AUXTAP, auxtap, info, run, wait_until
from replays import replay, trace  # noqa: F401

MIB = 1 << 20
TRACE_BYTES = 2 * MIB
ENDLESS = ("--loop", 1_000_000)


def save_noise(count):
    block = random.Random(1).randbytes(count)
    Path("noise.data").write_bytes(
        OPENING + perf_data.record(perf_data.AUXTRACE, struct.pack("<Q32x", count)) + block)
    return block


@pytest.fixture
def noise():
    """A replay that does not shrink, and so soon fills the ring."""
    save_noise(TRACE_BYTES)
    return ["record", "--replay", "noise.data", "--ring", "1M", *ENDLESS]


def wait_for_more(process, count):
    goal = process.read_bytes() + count
    wait_until(lambda: process.read_bytes() >= goal, "the replay to go on")


def limits(stderr):
    return [line.partition(", and ")[2].partition(" was the limit")[0]
            for line in stderr.splitlines() if "was the limit" in line]


def interrupt(process):
    process.signal(signal.SIGINT)
    return process.finish(3)


def test_an_area_that_holds_the_whole_trace_loses_nothing_at_any_rate(replay, trace):  # noqa: F811
    auxtap(*replay, "--rate", "1000G", "--aux-size", "4M")
    assert raw("auxtap.axt") == raw(trace)


@pytest.mark.parametrize("workers", [0, 2])
def test_a_rate_beyond_the_cpu_accounts_for_every_byte_and_names_the_cpu(
        replay, workers):  # noqa: F811
    # At this rate, 100 loops pass in one time slice of another task, for which no CPU is blamed.
    loops = 3000
    said = auxtap(*replay, "--loop", loops, "--rate", "20G", "--aux-size", "2M", "--ring", "128M",
                  "--workers", workers, status=3).stderr
    assert limits(said) == ["the CPU"] and "raise --workers" in said
    summary = info("auxtap.axt", status=3)
    assert {gap["cause"] for gap in summary["gaps"]} == {"hardware stop"}
    assert summary["aux_bytes"] >= 2 * MIB
    assert summary["aux_bytes"] + summary["lost_bytes"] == loops * TRACE_BYTES


@pytest.mark.slow
@pytest.mark.parametrize("workers", [0, 2])
def test_a_stall_gives_one_gap_behind_a_full_area_and_blames_no_cpu(start, workers):
    whole = save_noise(8 * MIB)
    agent = start(AUXTAP, "record", "--replay", "noise.data", "--rate", "2M", "--aux-size", "2M",
                  "--workers", workers)
    agent.wait_for_start()
    with agent.frozen():
        time.sleep(1.5)  # The area takes a second to fill.
    said = agent.finish(3)
    assert not limits(said) and "raise --aux-size" in said
    [gap] = info("auxtap.axt", status=3)["gaps"]
    assert gap["aux_offset"] >= 2 * MIB and gap["bytes"] >= MIB // 2
    kept = raw("auxtap.axt", status=3)
    assert kept == whole[:gap["aux_offset"]] + whole[gap["aux_offset"] + gap["bytes"]:]


@pytest.mark.slow
def test_a_pipe_that_is_late_is_no_loss(start, noise):
    agent = start(AUXTAP, "record", "--replay", "-", "--rate", "4M", "--aux-size", "4M",
                  stdin=subprocess.PIPE)
    block = Path("noise.data").read_bytes()[len(OPENING):]
    with agent.popen.stdin as pipe:
        pipe.write(OPENING + block)
        pipe.flush()
        time.sleep(1.5)  # The area takes a second to fill.
        pipe.write(block * 3)
    agent.finish()


@contextlib.contextmanager
def own_file_system(folder):
    run("mkfs.ext4", "-q", "disk.img", "64M")
    Path(folder).mkdir()
    run("mount", "-o", "loop", "disk.img", folder)
    try:
        yield
    finally:
        run("fsfreeze", "--unfreeze", folder, status=None)
        run("umount", "--lazy", folder)


def test_a_disk_that_takes_nothing_is_named(start, noise):
    with own_file_system("disk"):
        agent = start(AUXTAP, *noise, "--rate", "8M", "-o", "disk/a.axt")
        agent.wait_for_start()
        run("fsfreeze", "--freeze", "disk")
        wait_for_more(agent, 4 * MIB)
        run("fsfreeze", "--unfreeze", "disk")
        assert limits(interrupt(agent)) == ["the disk"]


def test_a_collector_that_takes_nothing_is_named_as_the_link(start, noise, collector):  # noqa: F811
    with collector.process.frozen():
        agent = start(AUXTAP, *noise, "--rate", "16M", *collector.output())
        wait_for_more(agent, 8 * MIB)
    assert limits(interrupt(agent)) == ["the link"]


def test_a_cap_on_the_bandwidth_is_named_with_the_link(start, noise, collector):  # noqa: F811
    agent = start(AUXTAP, *noise, "--rate", "32M", "--bandwidth", "4M", *collector.output())
    wait_for_more(agent, 16 * MIB)
    said = interrupt(agent)
    assert limits(said) == ["the link"] and "--bandwidth" in said


def test_a_pipe_that_takes_nothing_is_not_called_a_disk(start, noise):
    agent = start(AUXTAP, *noise, "--rate", "32M", "-o", "-", stdout=subprocess.PIPE)
    wait_for_more(agent, 8 * MIB)
    agent.signal(signal.SIGINT)
    agent.popen.stdout.read()
    assert limits(agent.finish(3)) == ["the output's reader"]


def test_encryption_that_is_short_of_cpu_is_not_blamed_on_the_link(
        start, noise, collector):  # noqa: F811
    """The link's thread gets a sliver of one CPU, and has so much to send that it never waits."""
    agent = start("taskset", "-c", min(os.sched_getaffinity(0)), AUXTAP, *noise, "--ring", "32M",
                  "--rate", "100G", "--workers", 0, *collector.output())
    wait_until(lambda: collector.stored_bytes() > MIB, "the stream to begin")
    [link] = {int(task) for task in os.listdir(f"/proc/{agent.pid}/task")} - {agent.pid}
    os.setpriority(os.PRIO_PROCESS, link, 15)
    wait_for_more(agent, 1024 * MIB)
    os.setpriority(os.PRIO_PROCESS, link, 0)
    assert limits(interrupt(agent)) == ["the CPU that does TLS"]
