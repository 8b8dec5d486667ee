"""The collector among slow and broken peers, on a bad disk, and in confinement."""
import contextlib
import os
import re
import select
import shutil
import socket
import struct
import sys
import time
from pathlib import Path

import pytest

import axt
import collectors
from collectors import AGENT, HOST, METRICS, Collector, Keys
from product import AUXTAP, NOBODY, ROOT, TIMEOUT, auxtap, info, run
from wire_peer import (DESCRIPTION, HEARTBEAT, PROTOCOL, RECORDS, REPLACED, SILENCE, STORE,
                       TOO_MANY, Peer, frame, numbered)

keys, collector = collectors.keys, collectors.collector
OTHER_HOST = "127.0.0.2"
DAC_OVERRIDE = 1 << 1
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can change its user")


def greeted(collector, number, cert=None):
    peer = Peer(collector, cert)
    peer.begin(capture=bytes([number]) * 16)
    return peer


def deliver(collector, number, cert=None):
    peer = greeted(collector, number, cert)
    end = peer.acked + 3
    peer.send(numbered(peer.acked, end))
    peer.await_ack(end)
    return peer


def stranger(collector):
    return socket.create_connection((HOST, collector.port), TIMEOUT, (OTHER_HOST, 0))


def strace(*words):
    return ["strace", "-Df", "-o", "calls", *words]


@pytest.mark.slow
def test_slow_peers_delay_no_other_and_are_dropped(collector):
    def dropped():
        return len(re.findall("took over 15 s|was silent", collector.process.stderr))

    mute, unnamed, idle = stranger(collector), Peer(collector), greeted(collector, 1)
    trickler, steady = greeted(collector, 2), greeted(collector, 3)
    slow_frame = frame(RECORDS, data=bytes(4096))
    trickler.send(slow_frame[:100])
    deliver(collector, 4).close()
    assert dropped() == 0
    for byte in slow_frame[100:100 + 2 * TIMEOUT]:
        with contextlib.suppress(OSError):
            trickler.send(bytes([byte]))
        steady.send(frame(HEARTBEAT))
        if dropped() == 4:
            break
        time.sleep(0.5)
    assert dropped() == 4 and mute.recv(1) == b""
    assert unnamed.refusal()[:2] == idle.refusal()[:2] == (SILENCE, True)
    steady.send(numbered(0, 1))
    steady.await_ack(1)


def test_a_refused_peer_that_is_slow_is_not_cut_off(start, keys):
    collector = Collector(start, keys, more=METRICS)
    late = Peer(collector)
    late.hello(version=2)
    with stranger(collector) as garbled:
        garbled.sendall(b"GET / HTTP/1.0\r\n\r\n")
        clock = Peer(collector)
        assert clock.next().type == HEARTBEAT  # Seconds later.
        assert collector.metrics()["connections"] == 3
    assert "versions differ" in late.refusal().text


def test_one_address_cannot_take_every_place_or_flood_the_log(collector):
    crowd = [stranger(collector) for _ in range(256 + 50)]
    assert all(extra.recv(1) == b"" for extra in crowd[256:])
    assert select.select(crowd[:256], [], [], 0)[0] == []
    deliver(collector, 1)
    for connection in crowd:
        connection.close()
    said = collector.stop()
    assert "256 handshakes under way" in said and said.count("the rest are left out") == 1
    assert said.count(OTHER_HOST) == 21 and "receiving from" in said


def test_a_broken_agent_cannot_flood_the_log(collector, keys):
    for _ in range(70):
        peer = greeted(collector, 1)
        peer.send(bytes(48))
        peer.close()
    keys.add("--agent", "other")
    deliver(collector, 1, keys.pem("other"))
    said = collector.stop()
    assert said.count(AGENT) == 121 and "store/other/" in said


def test_captures_at_once_are_capped_for_each_agent(start, keys):
    keys.add("--agent", "other")
    collector = Collector(start, keys, more=["--max-captures", 2])
    first, second, third = deliver(collector, 1), deliver(collector, 2), Peer(collector)
    third.hello()
    refusal = third.refusal()
    assert refusal[:2] == (TOO_MANY, True) and "--max-captures" in refusal.text
    deliver(collector, 3, keys.pem("other"))
    again = deliver(collector, 2)
    assert second.refusal().code == REPLACED and again.acked == 6
    first.close()
    deliver(collector, 3)


def test_a_description_without_end_is_refused(collector):
    peer, part = Peer(collector), frame(DESCRIPTION + 2, data=bytes(256 << 10))
    peer.hello()
    peer.await_welcome()
    peer.send(part * 256)
    assert peer.refusal() == (PROTOCOL, False, "the description is too large")
    assert collector.captures() == []


def test_info_shows_the_collectors_clock_beside_the_agents(collector):
    capture, peer, before = axt.Capture().end(), Peer(collector), time.time_ns()
    capture.describe(axt.EVENTS, 0, b"")
    peer.hello(wall_ns=5 * 10**9)
    peer.await_welcome()
    peer.send(capture.segment())
    peer.await_ack(1)
    collector.process.kill()
    collector.start()
    found = info(collector.capture())
    assert found["complete"] and found["agent_wall_ns"] == 5 * 10**9
    assert before <= found["collector_wall_ns"] <= time.time_ns()
    assert "agent's clock read 1970-01-01 00:00:05" in auxtap("info", collector.capture()).stdout
    [segment] = collector.capture().iterdir()
    receipt = axt.decode(list(axt.split(segment.read_bytes()))[1])
    assert struct.unpack_from("<QQ", receipt.meta) == (found["collector_wall_ns"], 5 * 10**9)


def test_a_full_disk_is_reported_once_and_loses_nothing(start, keys):
    run(sys.executable, ROOT / "tests/tools/ptt-workload", "perf.data", "--mib", 2)
    auxtap("record", "--replay", "perf.data")
    Path("store").mkdir()
    collector = Collector(start, keys, wrapper=[
        "unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=2m none store && exec "$@"', "-"])
    store = Path(f"/proc/{collector.process.pid}/cwd/store")
    with pytest.raises(OSError, match="No space"):
        (store / "ballast").write_bytes(bytes(4 << 20))
    agent = start(AUXTAP, "record", "--replay", "perf.data", *collector.output())
    agent.wait_for("No space left")
    for number in range(5):
        peer = greeted(collector, number)
        with contextlib.suppress(OSError):
            peer.send(numbered(0, 3))
        assert peer.refusal()[:2] == (STORE, True) and peer.acked == 0
    (store / "ballast").unlink()
    agent.finish()
    auxtap("export", store / AGENT, "--to", "raw", "-o", "stored")
    auxtap("export", "auxtap.axt", "--to", "raw", "-o", "sent")
    run("cmp", "stored", "sent")
    said = collector.stop()
    assert said.count("No space left") == said.count("takes frames again") == 1


@pytest.mark.parametrize("call", ["fdatasync", "fsync"])
def test_failing_syncs_are_reported_once_and_then_pass(collector, start, call):
    kept = deliver(collector, 0)
    kept.close()
    tracer = start("strace", "-f", "-o", "calls", "-e", f"trace={call}", "-e",
                   f"inject={call}:error=EIO", "-p", collector.process.pid)
    tracer.wait_for("attached")
    for _ in range(3):
        peer = Peer(collector)
        peer.hello(capture=bytes(16))
        if call == "fdatasync":
            peer.await_welcome()
            peer.send(frame(DESCRIPTION, flags=axt.ENDS_DESCRIPTION) + numbered(3, 6))
        assert peer.refusal()[:2] == (STORE, True) and peer.acked in (None, 3)
    tracer.kill()
    assert deliver(collector, 0).acked == 6
    said = collector.stop()
    assert said.count("I/O error") == said.count("takes frames again") == 1


def test_a_second_collector_leaves_the_open_files_alone(collector, keys):
    peer = deliver(collector, 1)
    Path("alias").symlink_to(collector.store)
    assert "another collector" in auxtap("collect", "--listen", f"{HOST}:0", "--dir", "alias",
                                         "--ca", keys.ca, "--cert", keys.pem(HOST), status=1).stderr
    peer.send(numbered(3, 4))
    peer.await_ack(4)
    assert [path.name for path in collector.capture().iterdir()] == ["000000000000-open.axt"]


def thread_states(collector, field):
    return {re.search(rf"{field}:\s+(\w+)", path.read_text())[1]
            for path in Path(f"/proc/{collector.process.pid}/task").glob("*/status")}


def test_it_keeps_to_the_store_and_its_keys(collector, keys):
    assert thread_states(collector, "NoNewPrivs") == {"1"}
    assert {int(bits, 16) & ~DAC_OVERRIDE for bits in thread_states(collector, "CapPrm")} == {0}
    if "no Landlock" in collector.process.stderr:
        pytest.skip("this kernel has no Landlock")
    outside = Path("outside").absolute()
    outside.mkdir()
    (collector.store / AGENT).symlink_to(outside)
    peer = Peer(collector)
    peer.hello()
    assert peer.refusal() == (STORE, True, "cannot open the store: Permission denied")
    assert list(outside.iterdir()) == []
    keys.ca.rename(outside / "ca.pem")
    keys.ca.symlink_to(outside / "ca.pem")
    collector.reload("ca.pem: Permission denied")


def test_a_reload_follows_a_link_to_a_renewed_file(start, keys):
    Path("live").mkdir()
    link = Path("live/cert.pem")
    link.symlink_to(keys.pem(HOST))
    collector = Collector(start, keys, cert=link)
    keys.add("--collector", f"renewed,{HOST}")
    link.unlink()
    link.symlink_to(keys.pem("renewed"))
    collector.reload()
    assert Peer(collector).socket.getpeercert()["subject"] == ((("commonName", "renewed"),),)


def test_a_kernel_without_landlock_gets_a_notice(start, keys):
    collector = Collector(start, keys, wrapper=strace(
        "-e", "trace=landlock_create_ruleset", "-e", "inject=landlock_create_ruleset:error=ENOSYS"))
    assert "no Landlock" in collector.process.stderr
    deliver(collector, 1)


@needs_root
def test_it_reads_its_keys_and_then_becomes_the_user(start, public_folder):
    keys = Keys(public_folder / "keys")
    collector = Collector(start, keys, public_folder / "store",
                          more=["--user", f"{NOBODY}:{NOBODY}"])
    deliver(collector, 1).close()
    assert thread_states(collector, "Uid") == {str(NOBODY)}
    assert thread_states(collector, "CapPrm") == {"0" * 16}
    assert {path.stat().st_uid for path in collector.store.rglob("*")} == {NOBODY}
    assert "SIGHUP will fail" in collector.process.stderr
    collector.stop()
    for path in keys.folder, keys.ca, keys.pem(HOST):
        shutil.chown(path, NOBODY)
    collector.start()
    collector.reload()


@needs_root
def test_a_store_that_the_user_cannot_write_stops_the_start(keys):
    Path("store").mkdir()
    assert "chown" in auxtap("collect", "--listen", f"{HOST}:0", "--dir", "store", "--ca", keys.ca,
                             "--cert", keys.pem(HOST), "--user", f"{NOBODY}:{NOBODY}",
                             status=1).stderr
