# SPDX-License-Identifier: MIT
"""A PCIe trace to a TLS receiver on loopback: what the sending side costs."""
import re
import shlex

from collectors import AGENT, HOST, Collector, Keys
from inputs import LINK_BYTES_A_SECOND, MIB, WORKLOAD_MIB, mixed, trace_file, workload
from measure import Row, cost, cpu_seconds, in_turn, peak_mib, resident_kib, start
from product import AUXTAP

LOOPS = 8
BUFFER_BYTES = 1 << 18


def repeated(trace):
    """A file, so that the pipeline pays for no cat."""
    path = trace.with_suffix(".long")
    path.write_bytes(trace.read_bytes() * LOOPS)
    return path


def start_socat(keys):
    """socat fails on a certificate that has an IPv6 address, so it gets one of its own."""
    keys.add("--collector", "socat")
    receiver = start("socat", "-d", "-d", "-u", "-b", BUFFER_BYTES,
                     f"OPENSSL-LISTEN:0,bind={HOST},fork,cert={keys.pem('socat')},cafile={keys.ca}",
                     "OPEN:/dev/null")
    receiver.wait_for("listening on")
    return receiver, re.search(r"listening on .*:(\d+)", receiver.stderr)[1]


def pipeline(packer, path, keys, port):
    return cost("bash", "-o", "pipefail", "-c",
                f"{packer} -c {shlex.quote(str(path))} | socat -u -b {BUFFER_BYTES} - "
                f"OPENSSL:{HOST}:{port},commonname=socat,"
                f"cert={keys.pem(AGENT)},cafile={keys.ca}").cpu


def beside_pipelines(name, recording, targets, collector, port):
    path, keys = repeated(trace_file(recording)), collector.keys
    ours, zstd, lz4 = ([LOOPS * WORKLOAD_MIB / cpu for cpu in runs] for runs in in_turn(
        lambda: cost(AUXTAP, "record", "--replay", recording, "--loop", LOOPS,
                     *collector.output()).cpu,
        lambda: pipeline("zstd -1", path, keys, port),
        lambda: pipeline("lz4 -1", path, keys, port), runs=3))
    path.unlink()
    for peer, theirs, least in zip(("zstd -1|socat", "lz4 -1|socat"), (zstd, lz4), targets):
        yield Row(f"{name} to TLS, per CPU-second of the sender", "MiB", ours, peer, theirs,
                  more_is_better=True, least=least)
    if name == "8DW":
        yield Row("  share of a saturated Gen4 x16 link", "%",
                  [100 * speed * MIB / LINK_BYTES_A_SECOND for speed in ours])


def at_size(keys, loops):
    """CPU for each pass and peak memory: of record, and of collect."""
    collector = Collector(start, keys, store=f"scale{loops}")
    words = AUXTAP, "record", "--replay", workload("4dw"), "--loop", loops, *collector.output()
    try:
        before = cpu_seconds(collector.process)
        cpu = [cost(*words).cpu / loops for _ in range(3)]
        collecting = (cpu_seconds(collector.process) - before) / loops / 3
        return (cpu, [peak_mib(*words)]), ([collecting], [resident_kib(collector.process) / 1024])
    finally:
        collector.stop()


def rows():
    keys = Keys("stream-keys")
    collector = Collector(start, keys, store="stream", more=("--keep-size", "256M"))
    receiver, port = start_socat(keys)
    try:
        for name, recording, targets in (("8DW", workload("8dw"), (3, 1.5)),
                                         ("4DW", workload("4dw"), (2, 1.1)),
                                         ("second workload", mixed(), (None, None))):
            yield from beside_pipelines(name, recording, targets, collector, port)
    finally:
        receiver.kill()
        collector.stop()
    for name, once, tenfold in zip(("record", "collect"), at_size(keys, 4), at_size(keys, 40)):
        yield Row(f"{name}: CPU per {WORKLOAD_MIB} MiB at ten times the data", "s", tenfold[0],
                  "at once", once[0], least=0.8)
        yield Row(f"{name}: memory at ten times the data", "MiB", tenfold[1], "at once", once[1],
                  least=0.8)
