# SPDX-License-Identifier: MIT
"""An agent that is given several collectors, and a flight recorder's standby connection."""
import signal
import socket
import ssl
import struct
from pathlib import Path

import pytest

import collectors
import replays
import wire_peer
from collectors import AGENT, HOST, Collector, Keys
from crafted import raw, save, traced
from flights import MARK, MARKS_ONLY, arm
from held_replay import finish_held, start_held
from product import TIMEOUT, auxtap, info, wait_until

keys, collector = collectors.keys, collectors.collector
trace, replay = replays.trace, replays.replay


def to(keys, *places):
    names = ",".join(place if isinstance(place, str) else f"{HOST}:{place.port}"
                     for place in places)
    return ["-o", f"tls://{names}", "--ca", keys.ca, "--cert", keys.pem(AGENT)]


def has_frames(collector):
    return collector.stored_bytes() > 100_000


@pytest.fixture
def listener():
    with socket.create_server((HOST, 0)) as server:
        server.settimeout(TIMEOUT)
        yield server


def place_of(listener):
    return f"{HOST}:{listener.getsockname()[1]}"


def test_a_capture_moves_on_when_its_collector_is_killed(start, keys, replay):
    three = [Collector(start, keys, store=name) for name in "abc"]
    auxtap(*replay, "--loop", 10)
    agent = start_held(start, "auxtap.axt", "--bandwidth", "512K", *to(keys, *three))
    [first] = wait_until(lambda: list(filter(has_frames, three)), "frames")
    first.process.kill()
    assert "trying another" in finish_held(agent)
    used = [each.store for each in three if each.captures()]
    assert len(used) == 2 and raw(*used) == raw("auxtap.axt")


def test_agents_spread_and_each_name_is_verified(start, keys):
    keys.add("--collector", "localhost")
    named, other = Collector(start, keys, "a", keys.pem("localhost")), Collector(start, keys, "b")
    save("a.axt", traced()[0].segment())
    Path("conf").write_text(f"output = tls://localhost:{named.port}, tls://{HOST}:{other.port}\n")
    wait_until(lambda: "cannot" in auxtap("record", "--config", "conf", *to(keys)[2:], "-e", MARK,
                                          "true").stderr or named.captures() and other.captures(),
               "both to be chosen")
    assert named.captures() and other.captures()
    assert "another name" in auxtap("send", "a.axt", *to(keys, named, named), status=1).stderr


def test_a_refusal_for_good_ends_it_only_when_all_refuse(start, keys, collector):
    stranger = Collector(start, Keys("strange"), "other")
    save("a.axt", traced()[0].segment())
    wait_until(lambda: "unknown CA; trying another" in
               auxtap("send", "a.axt", *to(keys, stranger, collector)).stderr, "the stranger")
    assert info(collector.capture())["complete"]
    said = auxtap("send", "a.axt", *to(keys, stranger, stranger), status=1).stderr
    assert said.count("unknown CA") == 2 and "gave up" not in said


def test_a_silent_one_leaves_time_for_the_other(keys, collector, listener):
    save("a.axt", traced()[0].segment())
    # Less than the 15 s after which it would time out anyway.
    words = "send", "a.axt", "--linger", "14s", *to(keys, place_of(listener), collector)
    wait_until(lambda: "timed out; trying another" in auxtap(*words).stderr, "the silent one")


@pytest.mark.parametrize("places, words", [
    ([f"{HOST}:1"] * 9, "more than 8"), ([f"{HOST}:1", ""], "expected tls://HOST:PORT"),
    ([HOST, f"{HOST}:1"], "expected tls://HOST:PORT")])
def test_a_wrong_list_is_refused(keys, places, words):
    assert words in auxtap("record", *to(keys, *places), "true", status=2).stderr


class Answerer(wire_peer.Peer):
    """The collector's side of one connection, as far as WELCOME."""

    def __init__(self, listener, keys):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(keys.pem(HOST))
        self.socket = context.wrap_socket(listener.accept()[0], server_side=True)
        self.socket.settimeout(TIMEOUT)
        self.replies = self.socket.makefile("rb")
        _, self.id, _, self.standby = struct.unpack_from("<I16sQI", self.next().meta)
        self.tell(wire_peer.WELCOME, 0, struct.pack("<I", 1))

    def tell(self, kind, seq, meta=b""):
        self.socket.sendall(wire_peer.frame(kind, seq, meta))

    def until(self, kind):
        while (message := self.next()).type != kind:
            pass
        return message

    def close(self):
        self.replies.close()
        self.socket.close()


def test_standby_comes_back_and_says_when_it_ends(start, keys, listener):
    agent = arm(start, *MARKS_ONLY, *to(keys, place_of(listener)))
    first = Answerer(listener, keys)
    assert (first.standby, first.id) == (1, bytes(16))
    first.close()
    for _ in range(2):
        listener.accept()[0].close()
    second = Answerer(listener, keys)
    agent.wait_for("in contact")
    agent.signal(signal.SIGTERM)
    second.until(wire_peer.DISARMED)
    assert agent.finish().count("no contact") == 1
    second.close()


def test_the_last_window_is_followed_by_disarmed(start, keys, listener):
    agent = arm(start, *MARKS_ONLY, "--dumps", 1, *to(keys, place_of(listener)))
    standby = Answerer(listener, keys)
    agent.signal(signal.SIGUSR2)
    window = Answerer(listener, keys)
    assert not window.standby
    window.tell(wire_peer.ACK, window.until(wire_peer.END).seq + 1)
    window.replies.read()
    window.close()
    last = Answerer(listener, keys)
    assert last.standby and last.until(wire_peer.DISARMED)
    agent.finish()
    standby.close()
    last.close()


def test_a_slow_collector_still_hears_of_the_end(start, keys):
    collector = Collector(start, keys, wrapper=collectors.delaying("accept4", when="3+"))
    agent = arm(start, *MARKS_ONLY, "--dumps", 1, *collector.output())
    collector.process.wait_for("is armed")
    agent.signal(signal.SIGUSR2)
    agent.finish()
    assert "its flight recorder has ended" in collector.stop()


def test_a_refused_certificate_is_said_at_once_and_it_stays_armed(start, keys):
    agent = arm(start, *MARKS_ONLY, *to(keys, Collector(start, Keys("strange"))))
    agent.wait_for("unknown CA; recording goes on")
    agent.signal(signal.SIGTERM)
    assert "no trigger fired" in agent.finish()


def test_a_silent_collector_does_not_hold_up_the_end(start, keys, listener):
    agent = arm(start, *MARKS_ONLY, *to(keys, place_of(listener)))
    with listener.accept()[0]:
        agent.signal(signal.SIGTERM)
        assert "timed out" not in agent.finish()
