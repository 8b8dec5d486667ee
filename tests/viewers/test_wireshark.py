# SPDX-License-Identifier: MIT
"""What tshark makes of a pcap of synthetic I2C traffic."""
import pytest

from crafted_events import MS, Events
from crafted_i2c import NAK, WORD_DATA, Traffic, i2c_call, read_word, smbus_call, switch, target
from product import auxtap, run

AS_IPMB = "-d", "i2c.message,ipmi", "-o", "ipmi.dissect_bus_commands:TRUE"


def ipmb(to, function, sender, command, data=b""):
    """The message without its first byte, which is the address."""
    def summed(part):
        return part + bytes([-sum(part) % 256])

    return summed(bytes([to << 1, function << 2]))[1:] + summed(
        bytes([sender << 1, 1 << 2, command]) + data)


def packets(capture, *fields, options=(), status=0):
    said = auxtap("export", capture.save(), "--to", "pcap", "-o", "bus.pcap", status=status).stderr
    table = run("tshark", "-r", "bus.pcap", *options, "-T", "fields",
                *(word for field in fields for word in ("-e", field))).stdout
    return [tuple(line.split("\t")) for line in table.splitlines()], said


def messages(capture, **options):
    return packets(capture, "i2c.bus", "i2c.addr", "i2c.flags", "data.data", **options)


@pytest.mark.parametrize("caller_wakes_late", [False, True])
def test_an_ipmb_exchange_is_decoded(caller_wakes_late):
    request = ipmb(0x20, 4, 0x10, 0x2d, b"\x07")
    reply = target(3, 0x10, ipmb(0x10, 5, 0x20, 0x2d, b"\0\x2a\xc0\0"))
    capture = Traffic().play(*[i2c_call(3, 0x20, request, within=reply)] if caller_wakes_late
                             else [i2c_call(3, 0x20, request), reply])
    found, said = packets(capture, "_ws.col.Info", "ipmi.header.target", "ipmi.response_to",
                          "ipmi.se2d.sensor", "ipmi.se2d.reading", options=AS_IPMB)
    assert found == [("Req, Get Sensor Reading", "0x40", "", "7", ""),
                     ("Rsp, Get Sensor Reading, Command Completed Normally (00h)",
                      "0x20", "1", "", "42")]
    assert said == ""
    assert "incorrect" not in run("tshark", "-r", "bus.pcap", "-V", *AS_IPMB).stdout


def test_a_transaction_is_written_once_whatever_it_passed():
    found, said = messages(Traffic().play(
        read_word(16, 0x10, 0x88, parent=4, switches=switch(4, 0x70)),
        read_word(4, 0x33, error=NAK), smbus_call(200, 0x48, WORD_DATA, 1, b"ab", is_read=False)))
    assert found == [("4", "0x70", "0x00000000", "e002"), ("16", "0x10", "0x00000000", "2088"),
                     ("16", "0x10", "0x00000001", "21e701"),
                     ("127", "0x48", "0x00000000", "90016162")]
    assert "left out (dump --pretty shows them): 1" in said and "as bus 127: 1" in said


def test_only_whole_messages_to_the_machine_are_written():
    one, other = target(3, 0x10, b"ab"), target(5, 0x10, b"cd")
    capture = Traffic().play(one[2:], *zip(one, other), one[:-1],
                             target(3, 0x10, b"ef", is_read=True), one[:2])
    capture.loss(capture.now_ns + MS, capture.now_ns + 2 * MS)
    found, said = messages(capture.play(one[2:], one[:-1], pause_ns=MS), status=3)
    assert [(bus, data) for bus, _, _, data in found] == [
        ("3", "206162"), ("5", "206364"), ("3", "206162"), ("3", "216566")]
    assert "because a part is missing: 3" in said


def test_a_capture_without_i2c_is_refused():
    said = auxtap("export", Events("block").save(), "--to", "pcap", "-o", "-", status=1).stderr
    assert "has no I2C events" in said
