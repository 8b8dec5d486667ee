# SPDX-License-Identifier: MIT
"""A release's agent with today's collector, and the reverse. The PCIe traffic is synthetic."""
import json
import os
import signal

import pytest

import axt
import axt_codec
import collectors
import replays
from collectors import AGENT, METRICS, Collector
from counter_readings import Counters
from crafted import raw
from flights import MARKS_ONLY, arm, mark
from product import AUXTAP, KEPT, info, run, wait_until

keys = collectors.keys
trace, replay = replays.trace, replays.replay
ARMED = f'agent_armed{{agent="{AGENT}"}}'


@pytest.fixture(params=["old agent", "old collector"])
def agent(request, release):
    return release if request.param == "old agent" else AUXTAP


@pytest.fixture
def collector(agent, release, start, keys):
    return Collector(start, keys, more=METRICS, program=release if agent == AUXTAP else AUXTAP)


def test_a_stream_arrives_whole(agent, collector, replay, trace):
    run(agent, *replay, *collector.output())
    assert info(collector.capture())["complete"]
    assert raw(collector.capture()) == raw(trace) != b""


def test_a_released_collector_stores_a_newer_codec_and_its_readers_name_it(release, start, keys):
    collector, sample = Collector(start, keys, program=release), KEPT / "codecs-6-and-7.axt"
    run(AUXTAP, "export", sample, "--to", "perf", "-o", "sample.data")
    run(AUXTAP, "record", "--replay", "sample.data", *collector.output())
    collector.stop()
    [segment] = collector.capture().iterdir()
    assert axt.codecs(segment.read_bytes()) >= {axt_codec.TLPS_4DW, axt_codec.TLPS_8DW}
    assert info(collector.capture())["complete"] and raw(collector.capture()) == raw(sample) != b""
    for reader in ["info"], ["report"], ["export", "--to", "raw", "-o", "old.raw"]:
        refused = run(release, *reader, collector.capture(), status=3)
        assert "codec 6, which this auxtap lacks" in refused.stderr


def test_a_stream_resumes_after_the_collector_is_killed(agent, collector, start):
    recorder = start(agent, "record", *MARKS_ONLY, *collector.output())
    recorder.wait_for_start()
    mark()
    wait_until(lambda: collector.stored_samples() == 1, "the first sample")
    collector.process.kill()
    mark()
    collector.start()
    wait_until(lambda: collector.stored_samples() == 2, "the second sample")
    recorder.signal(signal.SIGINT)
    recorder.finish()
    stored = info(collector.capture())
    assert (stored["complete"], stored["gaps"], stored["samples"]) == (True, [], 2)


def test_each_flight_window_is_a_capture(agent, collector, start):
    recorder = arm(start, *MARKS_ONLY, "--dumps", 2, *collector.output(), program=agent)
    for number in 1, 2:
        for _ in range(number):
            mark()
        recorder.signal(signal.SIGUSR2)
        collector.await_metric(f'agent_flight_windows_total{{agent="{AGENT}"}}', number)
    recorder.finish()
    windows = sorted((window["samples"], window["complete"], window["trigger"], window["gaps"])
                     for window in map(info, collector.captures()))
    assert windows == [(1, True, "signal", []), (2, True, "signal", [])]


def test_standby_returns_after_a_restart_and_ends_by_intent(agent, collector, start):
    recorder = arm(start, *MARKS_ONLY, *collector.output(), program=agent)
    collector.await_metric(ARMED, 1)
    collector.stop()
    collector.start()
    collector.await_metric(ARMED, 1)
    recorder.signal(signal.SIGTERM)
    recorder.finish()
    collector.await_metric(ARMED, 0)
    assert "its flight recorder has ended" in collector.stop() and not collector.captures()


def test_a_spool_is_emptied(agent, collector, replay, trace):
    spooling = agent, *replay, *collector.output(), "--spool", "spool"
    collector.stop()
    run(*spooling, "--linger", "10ms", status=1)
    assert len(os.listdir("spool")) == 1
    collector.start()
    run(*spooling)
    assert not os.listdir("spool")
    assert [raw(capture) for capture in collector.captures()] == [raw(trace)] * 2


def test_a_released_recorder_is_too_old_to_fire_and_stays_armed(release, start, keys):
    collector = Collector(start, keys, more=METRICS)
    recorder = arm(start, *MARKS_ONLY, "--dumps", 1, *collector.output(), program=release)
    collector.await_metric(ARMED, 1)
    assert [answer["status"] for answer in collector.fire("*", status=1)] == ["too old"]
    recorder.signal(signal.SIGUSR2)
    assert "no contact" not in recorder.finish()
    window = info(collector.capture())
    assert window["trigger"] == "signal"
    assert abs(window["clock_offset_ns"]) <= window["clock_error_ns"]
    read_by_release = json.loads(run(release, "info", "--json", collector.store).stdout)
    assert read_by_release["collector_wall_ns"] == window["collector_wall_ns"]


def test_trigger_remote_does_no_harm_with_a_released_collector(release, start, keys):
    collector = Collector(start, keys, more=METRICS, program=release)
    recorder = arm(start, *MARKS_ONLY, "--trigger", "remote", "--dumps", 1, *collector.output())
    collector.await_metric(ARMED, 1)
    refused = run(AUXTAP, "trigger", "--dir", collector.store, "--agent", "*", status=1)
    assert "of this version" in refused.stderr
    recorder.signal(signal.SIGUSR2)
    assert "no contact" not in recorder.finish()
    window = info(collector.capture())
    assert window["complete"] and window["collector_wall_ns"]
    assert window["clock_offset_ns"] is window["clock_error_ns"] is None


def test_a_released_collector_stores_counters_and_its_readers_skip_them(release, start, keys):
    collector = Collector(start, keys, program=release)
    run(AUXTAP, "record", "--counter", "task-clock", *collector.output(), "--", "true")
    collector.stop()
    [segment] = collector.capture().iterdir()
    assert Counters(segment).total("task-clock") > 0
    for reader in ["info"], ["report"], ["dump"], ["export", "--to", "perf", "-o", "old.data"]:
        run(release, *reader, collector.capture())
    run("perf", "script", "-i", "old.data")
