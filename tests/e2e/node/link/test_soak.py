"""A replay through collector kills and cut connections. `make test-soak` runs it at full size."""
import contextlib
import filecmp
import os
import queue
import random
import select
import socket
import struct
import sys
import threading
from pathlib import Path

import collectors
from collectors import HOST
from product import AUXTAP, ROOT, TIMEOUT, auxtap, info, run

keys, collector = collectors.keys, collectors.collector
MIB = int(os.environ.get("SOAK_MIB", 64))
FAULTS = int(os.environ.get("SOAK_FAULTS", 6))
SEED = int(os.environ.get("SOAK_SEED", 1))
TRACE_MIB = 4


class Relay(threading.Thread):
    """Passes one connection at a time, and strikes when so many bytes have gone to the collector.

    Counting bytes, and not time, puts every fault inside the stream on any machine.
    """

    def __init__(self, collector, faults):
        super().__init__(daemon=True)
        self.collector, self.faults, self.passed = collector, faults, 0
        self.listener = socket.create_server((HOST, 0))
        self.struck = queue.Queue()

    def run(self):
        while True:
            agent, _ = self.listener.accept()
            with agent, socket.create_connection((HOST, self.collector.port)) as far:
                fault = None
                with contextlib.suppress(ConnectionError):
                    fault = self.pass_on(agent, far)
                if fault == "kill":
                    self.collector.process.kill()
                    self.collector.start()
                elif fault == "reset":
                    for end in agent, far:
                        end.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                if fault:
                    self.struck.put(fault)
            if not fault and not self.faults:
                return

    def pass_on(self, agent, far):
        while not self.faults or self.passed < self.faults[-1][0]:
            source = select.select([far, agent], [], [])[0][0]
            room = self.faults[-1][0] - self.passed if self.faults and source is agent else 1 << 16
            if not (data := source.recv(min(room, 1 << 16))):
                return None
            (far if source is agent else agent).sendall(data)
            self.passed += len(data) if source is agent else 0
        return self.faults.pop()[1]


def test_a_replay_survives_kills_and_cuts(collector, start):
    run(sys.executable, ROOT / "tests/tools/ptt-workload", "perf.data", "--mib", TRACE_MIB)
    replay = ["record", "--replay", "perf.data", "--loop", MIB // TRACE_MIB, "--ring", "1M"]
    auxtap(*replay)
    chance = random.Random(SEED)
    kinds = ["kill"] * FAULTS + chance.choices(["close", "reset"], k=FAULTS)
    places = chance.sample(range(Path("auxtap.axt").stat().st_size * 9 // 10), len(kinds))
    relay = Relay(collector, sorted(zip(places, kinds), reverse=True))
    relay.start()
    output = collector.output()
    output[1] = f"tls://{HOST}:{relay.listener.getsockname()[1]}"
    agent = start(AUXTAP, *replay, *output)
    assert sorted(relay.struck.get(timeout=TIMEOUT) for _ in kinds) == sorted(kinds)
    agent.finish()
    stored = info(collector.capture())
    assert stored["complete"] and not stored["gaps"] and stored["aux_bytes"] == MIB << 20
    for form in "raw", "perf":
        auxtap("export", "auxtap.axt", "--to", form, "-o", f"sent.{form}")
        auxtap("export", collector.capture(), "--to", form, "-o", f"stored.{form}")
        assert filecmp.cmp(f"sent.{form}", f"stored.{form}", shallow=False)
        os.remove(f"sent.{form}")
        os.remove(f"stored.{form}")
    print(f"{MIB} MiB, {FAULTS} kills, {FAULTS} cuts, {stored['files']} segments, seed {SEED}")
