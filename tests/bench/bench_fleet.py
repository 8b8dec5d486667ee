# SPDX-License-Identifier: MIT
"""One collector under 100 and 1,000 real agents. The agents share the machine with it."""
import collections
import os
import shutil
import statistics
import threading
import time

from collectors import METRICS, Collector, Keys
from crowd import Crowd
from inputs import WORKLOAD_MIB, incompressible
from measure import (RELEASE, RELEASED, Row, await_at_least, cost, cpu_seconds, in_turn,
                     resident_kib, start)
from product import AUXTAP
from wire_peer import Peer, numbered

FRAME_BYTES = 8192
STEADY_SECONDS = 6
BURST_MIB = 192
HEAVY_LOOPS = 32
Heavy = collections.namedtuple("Heavy", "wall agent_cpu collector_cpu probe")


class Probe(threading.Thread):
    """A light stream that times its own acknowledgements, on the agent's side of the link."""

    def __init__(self, collector):
        super().__init__()
        self.peer, self.delays, self.done = Peer(collector), [], threading.Event()
        self.seq = self.peer.begin(capture=os.urandom(16))

    def run(self):
        while not self.done.wait(0.02):
            data, self.seq = numbered(self.seq, self.seq + 1), self.seq + 1
            sent = time.perf_counter()
            self.peer.send(data)
            self.peer.await_ack(self.seq)
            self.delays.append(1000 * (time.perf_counter() - sent))

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.done.set()
        self.join()
        self.peer.close()

    def rows(self, when):
        ranks = statistics.quantiles(self.delays, n=100, method="inclusive")
        yield Row(f"{when}: acknowledgement, median", "ms", [ranks[49]])
        yield Row(f"{when}: acknowledgement, 99th percentile", "ms", [ranks[98]])


def await_bytes(collector, crowd):
    await_at_least(collector, "stored_bytes_total", sum(sum(agent.sizes) for agent in crowd.agents))


def steady(collector, crowd):
    """Each agent sends a frame a second. Returns the collector's µs of CPU for each."""
    before, started = cpu_seconds(collector.process), time.perf_counter()
    for turn, agent in enumerate(crowd.agents * STEADY_SECONDS):
        time.sleep(max(0, started + turn / len(crowd.agents) - time.perf_counter()))
        agent.feed(FRAME_BYTES)
    spent = cpu_seconds(collector.process) - before
    return 1e6 * spent / STEADY_SECONDS / len(crowd.agents)


def burst(collector, crowd):
    before, started = cpu_seconds(collector.process), time.perf_counter()
    rounds = BURST_MIB * 16 // len(crowd.agents)
    for _ in range(rounds):
        crowd.feed(1 << 16)
    await_bytes(collector, crowd)
    mib = rounds * len(crowd.agents) / 16
    yield Row("1,000 agents, flat out: stored", "MiB/s", [mib / (time.perf_counter() - started)])
    yield Row("1,000 agents, flat out: per CPU-second of the collector", "MiB",
              [mib / (cpu_seconds(collector.process) - before)])


def restart(collector, crowd):
    collector.process.kill()
    crowd.feed(FRAME_BYTES)
    started = time.perf_counter()
    collector.start()
    recovering = cpu_seconds(collector.process)
    await_at_least(collector, "agents_connected", len(crowd.agents))
    yield Row("1,000 agents back after a crash of the collector", "s",
              [time.perf_counter() - started], most=30)
    yield Row("  the collector's CPU for each", "ms",
              [1000 * (cpu_seconds(collector.process) - recovering) / len(crowd.agents)])


def under_full_load(collector, crowd):
    with Probe(collector) as probe:
        steady(collector, crowd)
    yield from probe.rows("1,000 agents, 8 KiB/s each")
    with Probe(collector) as probe:
        yield from list(burst(collector, crowd))
    yield from probe.rows("1,000 agents, flat out")


def heavy_stream(keys, program):
    """From that program's agent to its collector. Returns the costs and the light one's probe."""
    shutil.rmtree("heavy", ignore_errors=True)
    collector = Collector(start, keys, store="heavy", program=program)
    try:
        with Probe(collector) as probe:
            before = cpu_seconds(collector.process)
            agent = cost(program, "record", "--replay", incompressible(), "--loop", HEAVY_LOOPS,
                         *collector.output())
            return Heavy(agent.wall, agent.cpu, cpu_seconds(collector.process) - before, probe)
    finally:
        collector.stop()


def beside_a_heavy_stream(keys):
    ours, theirs = in_turn(lambda: heavy_stream(keys, AUXTAP),
                           lambda: heavy_stream(keys, RELEASED) if RELEASED.exists() else None,
                           runs=3)

    def row(work, unit, seconds, least=None):
        def rates(runs):
            return [HEAVY_LOOPS * WORKLOAD_MIB / getattr(run, seconds) for run in runs if run]
        return Row(f"one heavy stream: {work}", unit, rates(ours), RELEASE[:7], rates(theirs),
                   more_is_better=True, least=least if all(theirs) else None)

    yield row("stored", "MiB/s", "wall")
    yield row("per CPU-second of the collector", "MiB", "collector_cpu", least=1.5)
    yield row("per CPU-second of the agent", "MiB", "agent_cpu")
    yield from ours[-1].probe.rows("a light one beside it")


def rows():
    keys, cpu, memory = Keys("keys"), {}, {}
    yield from beside_a_heavy_stream(keys)
    for count in 100, 1000:
        collector = Collector(start, keys, store=f"store{count}", more=METRICS)
        try:
            idle_kib = resident_kib(collector.process)
            with Crowd(collector, count) as crowd:
                crowd.feed(FRAME_BYTES)
                await_bytes(collector, crowd)
                cpu[count] = steady(collector, crowd)
                if count == 1000:
                    yield from under_full_load(collector, crowd)
                memory[count] = (resident_kib(collector.process) - idle_kib) / count
                if count == 1000:
                    yield from restart(collector, crowd)
                crowd.finish()
            collector.stop()
            crowd.verify()
        finally:
            collector.process.kill()
    yield Row("collector's memory per agent, at 1,000", "KiB", [memory[1000]], "at 100",
              [memory[100]], most=128)
    yield Row("collector's CPU per agent and second, at 1,000", "µs", [cpu[1000]], "at 100",
              [cpu[100]], least=1 / 1.5)
