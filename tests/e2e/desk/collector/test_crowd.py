# SPDX-License-Identifier: MIT
"""A thousand agents on one collector. `make bench` has the times."""
import pytest

from collectors import METRICS, Collector, keys  # noqa: F401
from crowd import Crowd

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
