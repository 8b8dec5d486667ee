# SPDX-License-Identifier: MIT
"""Many real agents, each with its own certificate, replaying what a test feeds them."""
import json
import random
import resource
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor

import perf_data
from crafted import PTT, PTT_PMU, raw
from product import AUXTAP, TIMEOUT, auxtap

OPENING = (b"PERFILE2" + struct.pack("<Q", 16) +
           perf_data.record(perf_data.ATTR, perf_data.attr(PTT_PMU) + struct.pack("<Q", 1)) +
           perf_data.record(perf_data.AUXTRACE_INFO, struct.pack("<QQ", PTT, PTT_PMU)))


class Agent:
    """Its trace is random bytes, which no codec shrinks and no other agent has."""

    def __init__(self, collector, name, log, more):
        self.name, self.sizes, self.random = name, [], random.Random(name)
        self.process = subprocess.Popen(
            [AUXTAP, "record", "--replay", "-", "--ring", "1M", "--linger", "2m", *more,
             *collector.output(collector.keys.pem(name))],
            stdin=subprocess.PIPE, stderr=log, bufsize=0)
        self.process.stdin.write(OPENING)

    def feed(self, size):
        header = struct.pack("<3Q4I", size, sum(self.sizes), 0, 0, 0, 0, 0)
        self.process.stdin.write(perf_data.record(perf_data.AUXTRACE, header) +
                                 self.random.randbytes(size))
        self.sizes.append(size)

    def is_stored_in(self, store):
        again = random.Random(self.name)
        return raw(store / self.name) == b"".join(again.randbytes(size) for size in self.sizes)


class Crowd:
    def __init__(self, collector, count, more=()):
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
        self.collector, self.agents, self.more = collector, [], more
        self.names = [f"crowd{index}" for index in range(count)]
        missing = [name for name in self.names if not collector.keys.pem(name).exists()]
        if missing:
            collector.keys.add(*(word for name in missing for word in ("--agent", name)))

    def __enter__(self):
        with open("crowd.log", "ab") as log:
            for name in self.names:
                self.agents.append(Agent(self.collector, name, log, self.more))
        return self

    def __exit__(self, *_):
        for agent in self.agents:
            agent.process.kill()
            agent.process.stdin.close()
            agent.process.wait()

    def feed(self, size):
        for agent in self.agents:
            agent.feed(size)

    def finish(self):
        for agent in self.agents:
            agent.process.stdin.close()
        assert [agent.name for agent in self.agents if agent.process.wait(TIMEOUT)] == []

    def verify(self):
        """Every capture is whole and byte for byte its agent's, and no frame is stored twice."""
        store = self.collector.store
        listed = json.loads(auxtap("info", "--json", *(store / name for name in self.names)).stdout)
        assert len(listed) == len(self.agents) and all(entry["complete"] for entry in listed)
        with ThreadPoolExecutor(2) as pool:
            assert all(pool.map(lambda agent: agent.is_stored_in(store), self.agents))
        for name in self.names:
            spans = [path.stem.split("-") for path in sorted(store.glob(f"{name}/*/*.axt"))]
            assert [int(first) for first, _ in spans] == [0] + [
                int(last) + 1 for _, last in spans[:-1]]
