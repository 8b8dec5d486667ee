# SPDX-License-Identifier: MIT
"""The collector and its store, against a peer that shares no code with it."""
import resource
import signal
import socket
import stat

import pytest

import collectors
from collectors import AGENT, HOST
from product import auxtap, wait_until
from wire_peer import (CAPTURE_ID, DESCRIBED, END, HEARTBEAT, HOLE_FILLED, NAME, PROTOCOL,
                       RECEIPT_BYTES, RECORDS, REPLACED, STOPPING, STORE, VERSION, Peer, as_sent,
                       begin_many, frame, numbered)

keys, collector = collectors.keys, collectors.collector


def segments(collector, capture=CAPTURE_ID):
    folder = collector.store / AGENT / capture.hex()
    return {path.name: as_sent(path.read_bytes()) for path in folder.glob("*")}


def sealed(*ranges):
    return {f"{first:012}-{end - 1:012}.axt": DESCRIBED + numbered(first, end)
            for first, end in ranges}


def deliver(collector, first, end):
    """Leave the connection open."""
    peer = Peer(collector)
    assert peer.begin(first) == first
    peer.send(numbered(first, end))
    peer.await_ack(end)
    return peer


def test_stores_frames_as_they_came_and_privately(collector):
    peer = deliver(collector, 0, 3)
    assert list(segments(collector)) == ["000000000000-open.axt"]
    newer = frame(0x3f, 3, b"meta", bytes(256 << 10))
    peer.send(frame(HEARTBEAT) + newer + frame(0xf0, data=b"a newer message") + frame(END, 4))
    peer.await_ack(5)
    peer.close()
    assert segments(collector) == {
        "000000000000-000000000004.axt": DESCRIBED + numbered(0, 3) + newer + frame(END, 4)}
    assert {stat.S_IMODE(path.stat().st_mode) for path in collector.store.rglob("*")} == {
        0o600, 0o700}
    assert "the capture has ended" in collector.stop()


def test_a_cut_keeps_whole_frames_and_the_next_session_resumes(collector):
    peer = deliver(collector, 0, 4)
    peer.send(numbered(4, 6)[:-9])
    peer.close()
    assert segments(collector) == sealed((0, 5))
    assert Peer(collector).begin(oldest=2) == 5


def test_a_session_with_no_frames_leaves_nothing(collector):
    peer = Peer(collector)
    peer.begin()
    peer.close()
    assert collector.captures() == []


def test_the_acknowledgement_jumps_over_what_is_held(collector):
    for first, end in (8, 9), (3, 5), (5, 6):
        deliver(collector, first, end).close()
    peer = Peer(collector)
    assert peer.begin() == 0
    peer.send(numbered(0, 5))
    assert peer.refusal()[:2] == (HOLE_FILLED, True)
    assert peer.acked == 6
    assert segments(collector) == sealed((0, 3), (3, 5), (5, 6), (8, 9))


def test_a_new_session_replaces_the_old_one(collector):
    old, new = deliver(collector, 0, 3), Peer(collector)
    assert new.begin() == 3
    assert old.refusal()[:2] == (REPLACED, True)


def test_a_restart_trims_and_seals_what_a_crash_left(collector):
    peer = deliver(collector, 0, 3)
    peer.send(numbered(3, 4)[:-1])
    wait_until(lambda: list(segments(collector).values()) == [DESCRIBED + numbered(0, 4)[:-1]],
               "the torn frame")
    collector.process.kill()
    collector.start()
    assert "kept 3 frames" in collector.process.stderr
    assert segments(collector) == sealed((0, 3))
    assert Peer(collector).begin() == 3


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_seals_and_ends(collector, number):
    peer = deliver(collector, 0, 3)
    with socket.create_connection((HOST, collector.port)):
        collector.process.signal(number)
        assert peer.refusal()[:2] == (STOPPING, True)
        collector.process.finish()
    assert segments(collector) == sealed((0, 3))


@pytest.mark.parametrize("bad, cause", [
    (numbered(2, 3)[:-1] + b"!", "damaged"),
    (b"GET / HTTP/1.1\r\n" * 4, "damaged"),
    (numbered(3, 4), "out of sequence"),
    (frame(RECORDS, 2, run=8), "another recording"),
    (frame(RECORDS, 2, meta=bytes(257)), "too large"),
    (DESCRIBED, "after the description"),
], ids=["body", "header", "sequence", "run", "size", "description"])
def test_a_bad_frame_is_refused_and_not_stored(collector, bad, cause):
    peer = Peer(collector)
    peer.begin()
    peer.send(numbered(0, 2) + bad)
    refusal = peer.refusal()
    assert refusal[:2] == (PROTOCOL, False) and cause in refusal.text
    assert peer.acked == 2
    assert segments(collector) == sealed((0, 2))


def test_another_version_is_refused(collector):
    peer = Peer(collector)
    peer.hello(version=2)
    assert peer.refusal()[:2] == (VERSION, False)


@pytest.mark.parametrize("subject", ["/CN=..", r"/CN=a\/b", "/O=nameless", "/CN=a/CN=b"])
def test_a_name_that_is_no_folder_name_is_refused(collector, keys, subject):
    peer = Peer(collector, keys.sign_with_openssl("odd", subject))
    peer.hello()
    assert peer.refusal()[:2] == (NAME, False)
    assert "common name" in collector.stop()
    assert list(collector.store.iterdir()) == []


def test_a_failed_write_is_not_acknowledged(collector):
    peer = deliver(collector, 0, 2)
    limit = len(DESCRIBED + numbered(0, 3)) + RECEIPT_BYTES - 1
    resource.prlimit(collector.process.pid, resource.RLIMIT_FSIZE, (limit, limit))
    peer.send(numbered(2, 3))
    assert peer.refusal()[:2] == (STORE, True)
    assert peer.acked == 2
    assert segments(collector) == sealed((0, 2))


def test_a_failed_sync_is_not_acknowledged(collector):
    collector.stop()
    collector.start(wrapper=["strace", "-Df", "-o", "/dev/null", "-e", "trace=fdatasync",
                             "-e", "inject=fdatasync:error=EIO"])
    peer = Peer(collector)
    peer.begin()
    peer.send(numbered(0, 3))
    assert peer.refusal() == (STORE, True, "cannot sync the store: I/O error")
    assert peer.acked == 0
    assert collector.captures() == []


def test_serves_many_at_once_beside_a_stalled_one(collector):
    with socket.create_connection((HOST, collector.port)):
        captures = [bytes([n]) * 16 for n in range(50)]
        peers = begin_many(collector, captures)
        for peer in peers:
            peer.send(numbered(0, 5))
        for capture, peer in zip(captures, peers):
            peer.await_ack(5)
            peer.close()
            assert segments(collector, capture) == sealed((0, 5))


def test_says_why_it_cannot_start(collector, keys):
    def refusal(listen=f"{HOST}:0", store="other", cert=HOST, more=(), status=1):
        return auxtap("collect", "--listen", listen, "--dir", store, "--ca", keys.ca,
                      "--cert", keys.pem(cert), *more, status=status).stderr

    assert "another collector" in refusal(store=collector.store)
    assert "in use" in refusal(listen=f"{HOST}:{collector.port}")
    assert "expected ADDR:PORT" in refusal(listen=f"{HOST}:65536", status=2)
    assert "not a collector's certificate" in refusal(cert=AGENT)
    assert "does not belong" in refusal(more=["--key", keys.pem(AGENT)])
    assert "cannot read --cert" in refusal(cert="absent")
