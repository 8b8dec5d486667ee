# SPDX-License-Identifier: MIT
"""The collector's metrics and health check."""
import re
import socket
import ssl
import struct
import time
from pathlib import Path

import pytest

import axt
from collectors import AGENT, HOST, METRICS, SERVER, Collector, keys  # noqa: F401
from product import ROOT, run, wait_until
from wire_peer import DISARMED, END, Peer, frame, numbered

NOTE, TRIGGER = 6, 1


@pytest.fixture
def collector(start, keys):  # noqa: F811
    return Collector(start, keys, more=METRICS)


def of_agent(name):
    return f'agent_{name}{{agent="{AGENT}"}}'


def test_frames_gaps_and_windows_count_once_though_sent_twice(collector):
    frames = (numbered(0, 2) + frame(axt.GAP, 2, axt.GAP_META.pack(3, 0, 1, 0, 0, 4096, 0)) +
              frame(NOTE, 3, struct.pack("<IQQ", TRIGGER, 0, 0), b"aer"))
    peer = Peer(collector)
    peer.begin()
    peer.send(frames + frame(END, 4)[:20])
    peer.await_ack(4)
    assert collector.metrics()["agents_connected"] == 1
    peer.close()
    assert collector.metrics()[of_agent("expected")] == 1
    peer = Peer(collector)
    assert peer.begin() == 4
    peer.send(frame(END, 4))
    peer.await_ack(5)
    peer.close()
    metrics = collector.metrics()
    wanted = {"stored_frames_total": 5, "gaps_total": 1, "lost_bytes_total": 4096,
              "flight_windows_total": 1, "agents_connected": 0, of_agent("expected"): 0,
              of_agent("flight_windows_total"): 1,
              "stored_bytes_total": sum(path.stat().st_size
                                        for path in collector.capture().iterdir())}
    assert {name: metrics[name] for name in wanted} == wanted
    assert abs(metrics[of_agent("last_window_timestamp_seconds")] - time.time()) < 600
    assert metrics["sync_seconds_count"] == metrics['sync_seconds_bucket{le="+Inf"}'] > 0
    assert 0 < metrics["disk_free_bytes"] <= metrics["disk_size_bytes"]


def test_a_recorder_stays_armed_until_it_says_otherwise(collector):
    for last_words, armed in (b"", 1), (frame(DISARMED), 0):
        peer = Peer(collector)
        peer.hello(capture=bytes(16), standby=True)
        peer.await_welcome()
        assert collector.metrics()[of_agent("armed")] == 1
        peer.send(last_words)
        peer.close()
        metrics = collector.metrics()
        assert metrics[of_agent("armed")] == metrics[of_agent("expected")] == armed
        assert abs(metrics[of_agent("last_contact_timestamp_seconds")] - time.time()) < 600
    assert not collector.captures()


def test_refusals_are_counted_by_cause(collector):
    peer = Peer(collector)
    peer.hello(standby=True)
    peer.send(numbered(0, 1))
    assert "standby" in peer.refusal().text
    with socket.create_connection((collector.host, collector.port)) as stranger:
        stranger.sendall(b"GET / HTTP/1.0\r\n\r\n")
        collector.await_metric('refusals_total{cause="handshake"}', 1)
    assert collector.metrics()['refusals_total{cause="protocol"}'] == 1


def test_an_agent_that_leaves_after_its_first_word_is_no_refusal(collector):
    """A recorder on standby does so when a window opens. The collector's writes then fail."""
    hello = ssl.MemoryBIO()
    with pytest.raises(ssl.SSLWantReadError):
        ssl.create_default_context().wrap_bio(ssl.MemoryBIO(), hello, False, "x").do_handshake()
    with collector.process.frozen(), socket.create_connection((HOST, collector.port)) as leaver:
        leaver.sendall(hello.read())
    Peer(collector).socket.shutdown(socket.SHUT_RDWR)  # Accepted after the first.
    collector.await_metric("connections", 0)
    assert collector.metrics()['refusals_total{cause="handshake"}'] == 0
    assert "no session" not in collector.process.stderr


def test_health_follows_the_store_with_no_agent_to_try_it(collector):
    assert collector.get("/health") == (200, "ok\n")
    run("prlimit", "--pid", collector.process.pid, "--fsize=2000:")
    peer = Peer(collector)
    peer.begin()
    peer.send(numbered(0, 40))
    peer.refusal()
    assert collector.get("/health") == (503, "the store cannot be written\n")
    run("prlimit", "--pid", collector.process.pid, "--fsize=unlimited:")
    wait_until(lambda: collector.get("/health")[0] == 200, "the probe")


def test_idle_and_broken_clients_keep_nobody_out(collector):
    host, port = re.search(r"metrics on (\S+):(\d+)", collector.process.stderr).groups()
    clients = [socket.create_connection((host, port)) for _ in range(100)]
    for request, answer in ((b"POST /metrics HTTP/1.1\r\n\r\n", b"405"), (b"\n\n", b"405"),
                            (b"GET /metricsx HTTP/1.1\r\n\r\n", b"404"),
                            (b"GET /" + b"x" * 9000, b"404"),
                            (b"GET /health?a HTTP/1.0\n\n", b"200")):
        clients.append(socket.create_connection((host, port)))
        clients[-1].sendall(request)
        assert clients[-1].makefile("rb").read().split()[1] == answer
    for client in clients:
        client.close()


def test_every_metric_is_in_the_manual(collector):
    manual = (ROOT / "docs/fleet.md").read_text()
    names = re.findall(r"^# TYPE auxtap_(\w+)", collector.get("/metrics")[1], re.M)
    assert len(names) > 25 and [name for name in names if f"`{name}`" not in manual] == []


def end_of(pem):
    date = run("openssl", "x509", "-in", pem, "-noout", "-enddate").stdout
    return ssl.cert_time_to_seconds(date.strip().removeprefix("notAfter="))


def test_an_agents_expiry_moves_on_once_the_old_certificate_is_out_of_use(collector):
    expiry, pems, peers = of_agent("certificate_expiry_timestamp_seconds"), [], []
    for days in 2, 400:
        pems.append(collector.keys.sign_with_openssl(f"{days}-days", f"/CN={AGENT}", days=days))
        peers.append(Peer(collector, pems[-1]))
        peers[-1].hello(standby=True)
        peers[-1].await_welcome()
        assert collector.metrics()[expiry] == end_of(pems[0])
    for peer in peers:
        peer.close()
        assert collector.metrics()[expiry] == end_of(pems[1])


def test_an_intermediate_that_ends_first_sets_the_expiry(collector):
    keys, leaf = collector.keys, collector.keys.pem("leaf")  # noqa: F811
    middle = keys.sign_with_openssl("middle", "/CN=middle", "basicConstraints=CA:TRUE", days=3)
    run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
        "-subj", f"/CN={AGENT}", "-days", 400, "-CA", middle, "-keyout", "key", "-out", leaf)
    leaf.write_text(leaf.read_text() + run("openssl", "x509", "-in", middle).stdout +
                    Path("key").read_text())
    Peer(collector, leaf).begin()
    assert collector.metrics()[of_agent("certificate_expiry_timestamp_seconds")] == end_of(middle)


def test_the_collectors_own_expiry_follows_a_reload(collector):
    own = collector.keys.pem(HOST)
    assert collector.metrics()["ca_expiry_timestamp_seconds"] == end_of(collector.keys.ca)
    assert collector.metrics()["certificate_expiry_timestamp_seconds"] == end_of(own)
    collector.keys.sign_with_openssl("next", "/CN=next", SERVER, days=5).replace(own)
    collector.reload()
    assert collector.metrics()["certificate_expiry_timestamp_seconds"] == end_of(own)
