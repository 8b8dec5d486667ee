# SPDX-License-Identifier: MIT
import struct
import sys

import axt
import pytest
from crafted_events import MS, S, US, Events
from product import auxtap, report

THROTTLE = 5
FLOOD = """
import socket, sys
full, sender = (socket.socket(type=socket.SOCK_DGRAM) for _ in range(2))
full.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
full.bind(("127.0.0.1", 4242))
for _ in range(int(sys.argv[1])):
    sender.sendto(b"x", full.getsockname())
print(sum(int(row.split()[-1]) for row in open("/proc/net/udp").readlines()[1:]))
"""


def found(capture, kind, status=0):
    return [finding for finding in report(capture, status=status)["findings"]
            if finding["kind"] == kind]


@pytest.mark.parametrize("packets", [2, 500])
def test_a_full_socket_is_named_with_the_count_that_the_kernel_has(packets):
    done = auxtap("record", "-e", "skb:kfree_skb", "-e", "udp:udp_fail_queue_rcv_skb", "--kallsyms",
                  "-o", "net.axt", "--", "unshare", "--net", "sh", "-c",
                  'ip link set lo up && exec "$0" -c "$1" "$2"', sys.executable, FLOOD, packets)
    findings = found("net.axt", "dropped_packets")
    assert [finding["count"] for finding in findings] == [int(done.stdout)][:packets > 2]
    for finding in findings:
        assert "SOCKET_RCVBUFF in udp_" in finding["text"] and "UDP port 4242," in finding["text"]


@pytest.mark.parametrize("apart_ns, counts", [(10 * MS, [50]), (100 * MS, [])])
def test_drops_with_no_reason_are_a_finding_only_in_bulk(apart_ns, counts):
    capture = Events("skb", triggers=["skb:kfree_skb"])
    for number in range(50):
        for trigger in False, True:
            capture.hit(S + number * apart_ns, "kfree_skb", location=0xc0001000, trigger=trigger)
    assert [finding["count"] for finding in found(capture.save(), "dropped_packets")] == counts
    assert report("events.axt")["drops"] == [
        {"reason": None, "function": "0xc0001000", "count": 50}]


def run_handler(capture, start_ns, length_ns, cpu=0):
    capture.hit(start_ns, "irq_handler_entry", cpu=cpu, irq=11, name=b"fans\0")
    capture.hit(start_ns + length_ns, "irq_handler_exit", cpu=cpu, irq=11)


def test_a_long_handler_is_named_and_the_softirq_under_it_is_not():
    capture = Events("irq")
    capture.comm(1, 42, b"sensord")
    run_handler(capture, S, 30 * US, cpu=1)
    run_handler(capture, 2 * S, 25 * MS)
    capture.hit(3 * S, "softirq_entry", vec=3)
    run_handler(capture, 3 * S + MS, 80 * MS)
    capture.hit(3 * S + 82 * MS, "softirq_exit", vec=3)
    finding, = found(capture.save(), "long_interrupt")
    assert finding["text"] == "IRQ 11 (fans) kept CPU 0 for 80 ms, and held up sensord"
    assert [finding[key] for key in ("count", "time_ns", "lost_ns")] == [2, 3 * S + MS, 105 * MS]
    assert [(row["runs"], row["longest_ns"]) for row in report("events.axt")["interrupts"]] == [
        (3, 80 * MS), (1, 2 * MS)]


def test_an_entry_is_not_paired_with_an_exit_beyond_a_loss():
    capture = Events("irq")
    capture.hit(S, "irq_handler_entry", irq=11, name=b"fans\0")
    capture.loss(S, 2 * S)
    capture.hit(2 * S + US, "irq_handler_exit", irq=11)
    assert found(capture.save(), "long_interrupt", status=3) == []


def test_an_entry_within_a_loss_is_not_paired_even_if_it_is_the_first():
    capture = Events("irq")
    capture.hit(S + MS, "irq_handler_entry", cpu=1, irq=11, name=b"fans\0")
    capture.loss(S, 2 * S)
    capture.hit(2 * S + US, "irq_handler_exit", cpu=1, irq=11)
    assert found(capture.save(), "long_interrupt", status=3) == []


def test_paused_sampling_is_a_finding():
    capture = Events("irq")
    for time_ns in S, 2 * S:
        capture.sideband(time_ns, THROTTLE, struct.pack("<QQQ", axt.START_NS + time_ns, 1, 1))
    finding, = found(capture.save(), "throttled_sampling")
    assert (finding["count"], finding["time_ns"], finding["last_ns"]) == (2, S, 2 * S)
    assert "paused irq:irq_handler_entry" in finding["text"]


def test_a_thermal_trip_is_a_finding_unless_it_only_starts_a_fan():
    capture = Events("thermal")
    for time_ns, kind in (S, 0), (2 * S, 1):
        capture.hit(time_ns, "thermal_zone_trip", thermal_zone=b"soc\0", trip_type=kind)
    finding, = found(capture.save(), "thermal_throttling")
    assert finding["text"] == "thermal zone soc passed its PASSIVE trip point"


@pytest.mark.parametrize("options, is_checked", [
    ({}, True), ({"online_cpus": 4}, False), ({"attr_flags": 1 << 12}, False)])
def test_events_of_some_tasks_or_cpus_give_no_all_clear(options, is_checked):
    checks = report(Events("skb", "irq", "thermal", **options).save(MS))["checks"]
    checked = {check["subject"]: check["checked"] for check in checks}
    for subject in "dropped packets", "long interrupt handlers", "thermal throttling":
        assert checked[subject] == is_checked
