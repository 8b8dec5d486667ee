# SPDX-License-Identifier: MIT
"""Several machines with one certificate, and one machine that only looks like several."""
import fcntl
import hashlib
import re
import signal
import termios
import uuid
from pathlib import Path

import pytest

from collectors import AGENT, METRICS, Collector, keys  # noqa: F401
from flights import MARKS_ONLY
from product import AUXTAP, auxtap, wait_until
from wire_peer import DISARMED, END, HEARTBEAT, Peer, frame, numbered

SHARED = "two machines use this certificate"
COUNT = f'agent_machines{{agent="{AGENT}"}}'


@pytest.fixture
def collector(start, keys):  # noqa: F811
    return Collector(start, keys, more=METRICS)


def machines(collector, name="expected"):
    """That metric of each machine, by its boot id."""
    return {re.search(r'boot="([^"]*)"', series)[1]: value
            for series, value in collector.metrics().items()
            if series.startswith(f"machine_{name}{{")}


def armed(collector, *machine, recorder=0):
    peer = Peer(collector)
    peer.hello(standby=True, machine=machine, recorder=recorder)
    peer.await_welcome()
    return peer


def keep_talking(collector, peers):
    """Until the collector has found out that they are alive at once."""
    def has_found_out():
        for peer in peers:
            peer.send(frame(HEARTBEAT))
        return SHARED in collector.process.stderr
    wait_until(has_found_out, "the collector to tell them apart")


def test_a_dead_stream_stays_expected_after_its_twin_has_ended(collector):
    dead, ending = peers = Peer(collector), Peer(collector)
    for number, peer in enumerate(peers, 1):
        peer.begin(capture=bytes([number] * 16), machine=(number, f"boot{number}", "bmc"))
        peer.send(numbered(0, 1))
        peer.await_ack(1)
    keep_talking(collector, peers)
    assert collector.metrics()[COUNT] == 2
    dead.close()
    ending.send(frame(END, 1))
    ending.await_ack(2)
    ending.close()
    assert machines(collector) == {"boot1": 1, "boot2": 0}
    log = collector.stop()
    assert (log.count(SHARED), log.count("lost ")) == (1, 1)
    assert "lost bmc at 127.0.0.1 (machine 0000000000000001, boot boot1)" in log


@pytest.mark.parametrize("new_id", [1, 2], ids=["reboot", "new board"])
def test_a_successor_is_no_twin_though_the_old_connection_lingers(collector, new_id):
    old = armed(collector, 1, "old", "bmc", recorder=1)
    new = armed(collector, new_id, "new", "bmc", recorder=2)
    assert collector.metrics()[COUNT] == 1
    old.close()
    assert machines(collector) == {"new": 1}
    new.close()
    assert [sorted(answer) for answer in collector.fire("*", status=1)] == [
        ["agent", "error", "id", "status"]]
    assert "machines" not in collector.stop()


def test_what_a_machine_sent_before_its_reboot_is_no_sign_of_life(collector):
    old, new = armed(collector, 1, "old", "bmc"), Peer(collector)
    collector.await_metric(f'agent_connections{{agent="{AGENT}"}}', 2)
    with collector.process.frozen():
        for _ in range(500):  # Far more records than a turn takes.
            old.send(frame(HEARTBEAT))
        wait_until(lambda: not any(fcntl.ioctl(old.socket, termios.TIOCOUTQ, bytes(4))),
                   "the bytes")
        new.hello(standby=True, machine=(1, "new", "bmc"))
    new.await_welcome()
    old.close()
    assert machines(collector) == {"new": 1} and SHARED not in collector.stop()


def test_recorders_on_one_machine_are_one_whatever_it_is_called(collector):
    unnamed = Peer(collector)
    unnamed.hello(standby=True)
    unnamed.await_welcome()
    first, second = armed(collector, 0, "boot", "localhost"), armed(collector, 1, "boot", "bmc7")
    first.send(frame(DISARMED))
    first.close()
    assert (machines(collector), collector.metrics()[COUNT]) == ({"boot": 1}, 1)
    assert 'machine="0000000000000001",boot="boot",host="bmc7"' in collector.get("/metrics")[1]
    second.send(frame(DISARMED))
    second.close()
    assert machines(collector) == {"boot": 0}


@pytest.mark.parametrize("ids", [(1, 2), (1, 1), (0, 0)], ids=["twins", "clones", "no id"])
def test_a_twin_that_reboots_does_not_stand_in_for_a_dead_one(collector, ids):
    dead = armed(collector, ids[0], "dead", "a", recorder=1)
    before = armed(collector, ids[1], "before", "b", recorder=2)
    keep_talking(collector, [dead, before])
    before.close()
    dead.close()
    armed(collector, ids[1], "after", "b", recorder=3).close()
    assert machines(collector) == {"dead": 1, "before": 0, "after": 1}
    first = machines(collector, "first_contact_timestamp_seconds")
    assert first["after"] == first["before"]
    assert sorted(re.search(r"boot (\w+)", answer["machine"])[1]
                  for answer in collector.fire("*", status=1)) == ["after", "dead"]


def test_a_name_is_shared_only_while_both_use_it_and_that_is_logged_once(collector):
    staying, leaving = armed(collector, 1, "a", "bmc"), armed(collector, 2, "b", "bmc")
    keep_talking(collector, [staying, leaving])
    leaving.send(frame(DISARMED))
    leaving.close()
    assert collector.metrics()[COUNT] == 1
    leaving = armed(collector, 2, "b", "bmc")
    assert collector.metrics()[COUNT] == 2
    assert collector.stop().count(SHARED) == 1


def test_a_hostile_host_name_stays_text(collector):
    armed(collector, 1, 'b"} 1\n', "\x1b[2J\\\t" + "é" * 60)
    assert 'boot="b???1?",host="??2J' + "?" * 67 + '",' in collector.get("/metrics")[1]


def as_machine(machine_id, boot):
    """The words that run a program with these ids, in a mount namespace."""
    Path(f"{boot}.etc").mkdir()
    Path(f"{boot}.etc/machine-id").write_text(machine_id + "\n")
    Path(boot).write_text(boot + "\n")
    return ["unshare", "-m", "sh", "-ec", f"mount --bind {boot} /proc/sys/kernel/random/boot_id; "
            f'mount --bind {boot}.etc /etc; exec "$@"', "sh"]


@pytest.mark.slow
def test_real_clones_are_told_apart_fired_and_missed(collector, start):
    machine_id, boots = uuid.uuid4().hex, [str(uuid.uuid4()) for _ in range(2)]
    digest = hashlib.sha256(f"auxtap:{machine_id}".encode()).hexdigest()[:16]
    recorders = [start(*as_machine(machine_id, boot), AUXTAP, "record", *MARKS_ONLY, "--flight",
                       "--after", "0s", "--trigger", "remote", *collector.output())
                 for boot in boots]
    collector.process.wait_for(SHARED)
    fired = auxtap("trigger", "--dir", collector.store, "--agent", AGENT, "--wait").stdout
    assert set(re.findall(rf"fired .*; on .* \(machine {digest}, boot (.*)\)", fired)) == set(boots)
    auxtap("send", collector.captures()[0], *collector.output())
    assert machines(collector) == dict.fromkeys(boots, 1)
    recorders[0].kill()
    recorders[1].signal(signal.SIGTERM)
    recorders[1].finish()
    wait_until(lambda: machines(collector) == {boots[0]: 1, boots[1]: 0}, "the orderly end")
    assert machine_id not in collector.get("/metrics")[1] + collector.stop()
