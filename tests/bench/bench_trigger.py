# SPDX-License-Identifier: MIT
"""One command fires 1,000 armed agents, which share the machine with their collector."""
import time

from collectors import METRICS, Collector, Keys
from crowd import Crowd
from measure import Row, await_at_least, start
from product import info

AGENTS = 1000


def trigger_wall_ns(window):
    return window["start_wall_ns"] + window["trigger_ns"] - window["start_ns"]


def rows():
    collector = Collector(start, Keys("trigger-keys"), store="fired", more=METRICS)
    try:
        with Crowd(collector, AGENTS, more=("--flight", "--trigger", "remote")) as crowd:
            crowd.feed(8192)
            await_at_least(collector, "agents_armed", AGENTS)
            started_ns = time.time_ns()
            collector.fire("crowd*", "--reason", "INC-123", "--wait")
            stored_ns = time.time_ns()
        windows = info(*(collector.store / name for name in crowd.names))
    finally:
        collector.process.kill()
    assert [window["reason"] for window in windows] == ["INC-123"] * AGENTS
    delays_ms = [(trigger_wall_ns(window) - started_ns) / 1e6 for window in windows]
    yield Row("1,000 agents: from the command to the first trigger", "ms", [min(delays_ms)])
    yield Row("  to the last trigger", "ms", [max(delays_ms)], most=2000)
    yield Row("  to the last window in the store, with --after 1s", "s",
              [(stored_ns - started_ns) / 1e9])
