# SPDX-License-Identifier: MIT
"""auxtap trigger --dir, from the desk to the node and back."""
import os
import re
import signal
import socket
import ssl
import struct
import subprocess
import time
from pathlib import Path

import pytest

import axt
import collectors
import wire_peer as wire
from collectors import AGENT, HOST, METRICS, Collector, hold_port
from flights import MARK, MARKS_ONLY, arm, mark
from product import AUXTAP, TIMEOUT, auxtap, info, run, wait_until

keys = collectors.keys
REMOTE = "--trigger", "remote"
HEARTBEAT_S = 5


@pytest.fixture
def collector(start, keys):
    return Collector(start, keys, more=METRICS)


@pytest.fixture
def armed(start, collector):
    """Starts a recorder, and returns once the collector has it on standby."""
    def arm_one(*words, name=AGENT):
        if not collector.keys.pem(name).exists():
            collector.keys.add("--agent", name)
        recorder = arm(start, *MARKS_ONLY, *words, *collector.output(collector.keys.pem(name)))
        collector.process.wait_for(f"{name}: a flight recorder is armed")
        return recorder
    return arm_one


def statuses(collector, status=1):
    return [answer["status"] for answer in collector.fire("*", status=status)]


def on_standby(collector, recorder):
    peer = wire.Peer(collector)
    peer.hello(standby=True, recorder=recorder)
    peer.await_welcome()
    return peer


def await_fire(peer):
    while (message := peer.next()).type != wire.FIRE:
        assert message.type == wire.HEARTBEAT
    return message.meta


def in_background(start, collector, *words):
    return start(AUXTAP, "trigger", "--dir", collector.store, "--agent", "*", *words,
                 stdout=subprocess.PIPE, text=True)


@pytest.mark.xdist_group("machine")  # Tests that trace the whole machine would record its mark.
def test_the_matching_recorders_that_allow_it_fire(collector, armed):
    for name in "rack7-a", "rack7-b", "rack8-a":
        armed(*REMOTE, name=name)
    armed(name="rack7-c")
    mark()
    done = auxtap("trigger", "--dir", collector.store, "--agent", "rack7-*", "--reason",
                  "INC-123\nfan 2", "--wait", status=1)
    assert "1 of 3 did not fire" in done.stderr
    *fired, refused = sorted(done.stdout.splitlines())
    assert re.fullmatch(r"rack7-c +not allowed +it runs without --trigger remote", refused)
    assert [line.split()[:2] for line in fired] == [["rack7-a", "fired"], ["rack7-b", "fired"]]
    for name, _, capture in map(str.split, fired):
        window = info(collector.store / name / capture)
        assert (window["complete"], window["trigger"], window["reason"], window["samples"]) == (
            True, "remote", "INC-123 fan 2", 1)
    assert not collector.captures("rack7-c") and not collector.captures("rack8-a")
    assert "asked to fire rack7-*, which matches 3 flight recorders: INC-123" in collector.stop()


def test_the_longest_reason_arrives_as_text_and_a_last_window_is_answered(collector, armed):
    recorder, reason = armed(*REMOTE, "--dumps", 1), "\x1b[2J".ljust(511, "x")
    [answer] = collector.fire(AGENT, "--reason", reason, "--wait")
    assert answer == {"agent": AGENT, "status": "fired", "id": collector.capture().name,
                      "error": None}
    assert info(collector.capture())["reason"] == reason
    assert "\x1b" not in recorder.finish() + collector.process.stderr
    wait_until(lambda: collector.fire("*", status=1) == [], "the recorder to be forgotten")


def test_an_open_window_is_busy_and_the_node_limits_the_rate(collector, armed):
    armed(*REMOTE, "--after", "1h")
    assert statuses(collector, status=0) == ["fired"]
    errors = []
    while len(errors) < 100 and not any("too often" in error for error in errors):
        [answer] = collector.fire("*", status=1)
        assert (answer["status"], answer["id"]) == ("busy", None)
        errors.append(answer["error"])
    assert 10 <= len(errors) < 100


def test_a_recorder_is_busy_and_never_out_of_reach_while_it_delivers(start, keys):
    collector = Collector(start, keys, more=("--quota", "1M"))
    (collector.store / AGENT / ("0" * 32)).mkdir(parents=True)
    (collector.store / AGENT / ("0" * 32) / f"{0:012}-{0:012}.axt").write_bytes(bytes(2 << 20))
    collector.stop()
    collector.start()
    recorder = arm(start, *MARKS_ONLY, *REMOTE, *collector.output())
    collector.process.wait_for("a flight recorder is armed")
    assert statuses(collector, status=0) == ["fired"]
    recorder.wait_for("--quota")
    assert [statuses(collector) for _ in range(20)] == [["busy"]] * 20


def test_a_killed_recorder_is_out_of_reach_until_it_restarts(collector, armed, start):
    armed(*REMOTE).kill()
    collector.await_metric("agents_connected", 0)
    assert statuses(collector) == ["out of reach"]
    arm(start, *MARKS_ONLY, *REMOTE, *collector.output())
    wait_until(lambda: statuses(collector, status=None) == ["fired"], "the new recorder alone")


def test_each_recorder_of_one_agent_has_a_line(collector, start):
    peers = [on_standby(collector, recorder) for recorder in (0, 1, 2)]
    command = in_background(start, collector, "--reason", "why")
    assert await_fire(peers[1]) == await_fire(peers[2]) == b"why"
    assert sorted(statuses(collector)) == ["busy", "busy", "too old"]
    peers[1].send(wire.frame(wire.ANSWER, meta=struct.pack("<I", 0) + wire.CAPTURE_ID))
    peers[2].close()
    command.finish(1)
    assert sorted(re.split("  +", line)[1] for line in command.popen.stdout) == [
        "fired", "out of reach", "too old"]
    peers[0].send(wire.frame(wire.HELLO))
    while (message := peers[0].next()).type != wire.REFUSE:
        assert message.type == wire.HEARTBEAT


def test_a_recorder_that_does_not_answer_is_out_of_reach(collector, armed):
    with armed(*REMOTE).frozen():
        [answer] = collector.fire("*", status=1)
    assert answer["status"] == "out of reach" and "may" in answer["error"]


@pytest.mark.parametrize("ending, said", [("recorder", "the store lacks the window of 1 of 1"),
                                          ("collector", "stopped with 1 of 1 unanswered")])
def test_wait_fails_if_the_window_cannot_come(collector, start, ending, said):
    peer = on_standby(collector, 1)
    command = in_background(start, collector, "--wait")
    await_fire(peer)
    peer.send(wire.frame(wire.ANSWER, meta=struct.pack("<I", 0) + wire.CAPTURE_ID))
    if ending == "recorder":
        peer.send(wire.frame(wire.DISARMED))
        peer.close()
    else:
        collector.stop()
    assert said in command.finish(1)


def test_the_socket_is_private_and_works_in_a_store_with_a_long_path(start, keys):
    collector = Collector(start, keys, store=Path("x" * 200, "store"))
    assert (collector.store / ".socket").stat().st_mode & 0o777 == 0o600
    asking = "trigger", "--dir", collector.store, "--agent", "node*"
    assert 'no flight recorder matches "node*"' in auxtap(*asking, status=1).stderr
    collector.process.kill()
    assert "cannot reach a collector" in auxtap(*asking, status=1).stderr
    collector.start()
    assert collector.fire("*", status=1) == []
    collector.stop()
    assert not os.listdir(collector.store)


@pytest.mark.parametrize("words, said", [
    (("trigger", "--dir", "store"), "--agent GLOB"),
    (("trigger", "--agent", "a"), "--dir STORE"),
    (("trigger", "--dir", "store", "--agent", "a", "--socket", "s"), "or else"),
    (("trigger", "--dir", "store", "--agent", "a b"), "no blank"),
    (("trigger", "--dir", "store", "--agent", "a", "-o", "copy"), "only to --socket"),
    (("trigger", "--dir", "store", "--agent", "a", "--reason", "x" * 512), "at most 511"),
    (("record", "--flight", *REMOTE, *MARKS_ONLY), "applies only to -o tls://"),
])
def test_mistakes_are_explained(words, said):
    assert said in auxtap(*words, status=2).stderr


@pytest.mark.parametrize("allows", [False, True])
def test_the_node_itself_refuses_what_it_does_not_allow(start, keys, allows):
    """This collector sends a FIRE that was not offered, or one whose reason is too long."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(keys.pem(HOST))
    with hold_port() as listener:
        listener.listen()
        listener.settimeout(TIMEOUT)
        recorder = arm(start, *MARKS_ONLY, *REMOTE * allows, "--ca", keys.ca, "--cert",
                       keys.pem(AGENT), "-o", f"tls://{HOST}:{listener.getsockname()[1]}")
        with context.wrap_socket(listener.accept()[0], server_side=True) as link:
            link.recv(4096)
            link.sendall(wire.frame(wire.WELCOME, meta=struct.pack("<I", 1)) +
                         wire.frame(wire.FIRE, data=b"x" * (512 if allows else 5)) +
                         wire.frame(wire.REFUSE, meta=struct.pack("<HHI4s", 6, 1, 4, b"bye")))
            link.shutdown(socket.SHUT_WR)
            recorder.wait_for("Protocol error" if allows else "it says: bye")
    recorder.signal(signal.SIGTERM)
    assert "no trigger fired" in recorder.finish()


def test_it_sleeps_while_it_listens_and_firing_adds_no_memory(collector, start):
    recorder = arm(start, "-e", MARK, "--per-thread", "-p", os.getpid(), *REMOTE,
                   *collector.output())
    collector.process.wait_for("a flight recorder is armed")
    contact = f'agent_last_contact_timestamp_seconds{{agent="{AGENT}"}}'

    def of_threads(field):
        return [int(re.search(rf"^{field}:\s*(\d+)", status.read_text(), re.M)[1])
                for status in Path(f"/proc/{recorder.pid}/task").glob("*/status")]

    def await_heartbeat():
        last = collector.metrics()[contact]
        wait_until(lambda: time.sleep(0.1) or collector.metrics()[contact] > last, "a heartbeat")
        return time.monotonic(), sum(of_threads("voluntary_ctxt_switches"))

    (began, before), (ended, after) = await_heartbeat(), await_heartbeat()
    # If this test is held up, it sees the first heartbeat late, and not the second any sooner.
    assert after - before <= max(ended - began, HEARTBEAT_S)
    resident = of_threads("RssAnon")
    collector.fire("*", "--reason", "x" * 511, "--wait")
    assert (of_threads("RssAnon"), of_threads("Seccomp")) == (resident, [2, 2])


def test_the_clock_offset_is_stored_with_its_error(collector):
    run(AUXTAP, "record", *MARKS_ONLY, "--duration", "1ms", *collector.output())
    stored = info(collector.capture())
    assert abs(stored["clock_offset_ns"]) <= stored["clock_error_ns"]
    latest_ns = stored["agent_wall_ns"] - stored["clock_offset_ns"] + stored["clock_error_ns"]
    assert latest_ns != stored["collector_wall_ns"], "it was measured by the HELLO, not by CLOCK"
    assert re.search(r"^clock +.+ (behind|ahead of) the collector's, give or take \d",
                     auxtap("info", collector.capture()).stdout, re.M)


@pytest.mark.parametrize("offset_ns", [-3600 * 10**9, 90 * 10**9])
@pytest.mark.parametrize("knows_clock", [False, True])
def test_a_wrong_clock_is_measured(collector, offset_ns, knows_clock):
    """Only the reading that should count is wrong by offset_ns."""
    peer = wire.Peer(collector)
    peer.hello(wall_ns=1 if knows_clock else time.time_ns() + offset_ns)
    peer.await_welcome()
    clock = wire.frame(wire.CLOCK, meta=struct.pack("<Q", time.time_ns() + offset_ns))
    peer.send(clock * knows_clock + wire.DESCRIBED + wire.numbered(0, 1))
    peer.await_ack(1)
    peer.close()
    [segment] = collector.capture().iterdir()
    receipt = axt.decode(list(axt.split(segment.read_bytes()))[1])
    measured_ns, error_ns = struct.unpack_from("<qQ", receipt.meta, 16)
    assert abs(measured_ns - offset_ns) <= error_ns < abs(offset_ns) / 2
