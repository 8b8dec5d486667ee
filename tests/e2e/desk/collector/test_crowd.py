# SPDX-License-Identifier: MIT
"""A thousand agents on one collector. `make bench` has the times."""
import pytest

from collectors import METRICS, Collector, keys  # noqa: F401
from crowd import Crowd
from flights import MARKS_ONLY, arm
from product import info

pytestmark = pytest.mark.slow
AGENTS = 1000


def test_a_thousand_agents_outlive_a_crash_of_their_collector(start, keys):  # noqa: F811
    collector = Collector(start, keys, more=METRICS, wrapper=["prlimit", "--nofile=256:4096"])
    with Crowd(collector, AGENTS) as crowd:
        crowd.feed(2048)
        collector.await_metric("agents_connected", AGENTS)
        crowd.feed(8192)
        collector.process.kill()
        crowd.feed(2048)
        collector.start()
        collector.await_metric("agents_connected", AGENTS)
        crowd.feed(2048)
        crowd.finish()
    collector.stop()
    crowd.verify()


def test_one_command_fires_a_thousand(start, keys):  # noqa: F811
    collector = Collector(start, keys, more=METRICS)
    arm(start, *MARKS_ONLY, *collector.output())
    with Crowd(collector, AGENTS, more=("--flight", "--trigger", "remote")) as crowd:
        crowd.feed(2048)
        collector.await_metric("agents_armed", AGENTS + 1)
        answers = collector.fire("*", "--reason", "INC-123", "--wait", status=1)
        windows = info(*(collector.store / name for name in crowd.names))
    assert answers.pop()["status"] == "not allowed" and not collector.captures()
    assert sorted(answer["id"] for answer in answers) == sorted(each["id"] for each in windows)
    assert [(each["complete"], each["trigger"], each["reason"]) for each in windows] == [
        (True, "remote", "INC-123")] * AGENTS
