# SPDX-License-Identifier: MIT
"""PMBus in dump and report, on synthetic traffic. tests/unit/test_pmbus.c has the numbers."""
import re

import pytest

from crafted_events import MS
from crafted_i2c import BYTE_DATA, NAK, WORD_DATA, Traffic, i2c_call, smbus_call
from i2c_trees import client, controller, describe_tree
from product import auxtap, report

PAGE, VOUT_MODE, STATUS_WORD, READ_VIN, READ_VOUT = 0x00, 0x20, 0x79, 0x88, 0x8b


def traffic(*clients):
    capture = Traffic()
    describe_tree(capture, sum((client(4, *each) for each in clients), controller(4)))
    return capture


def word(command, value, address=0x58):
    return smbus_call(4, address, WORD_DATA, command, value.to_bytes(2, "little"))


def byte(command, value, **options):
    return smbus_call(4, 0x58, BYTE_DATA, command, bytes([value]), **options)


def lines(path, *words):
    said = auxtap("dump", "--pretty", path, *words, status=None).stdout
    return re.findall(r" i2c +4-00(.*) [\d.]+ [mu]s$", said, re.M)


def findings(path, *words):
    return [(each["text"], each["count"]) for each in report(path, *words)["findings"]]


def test_the_driver_the_client_or_the_option_decides_and_never_the_bytes():
    capture = traffic((0x10, "adm1272"), (0x11, "bmr480", "pmbus"), (0x12, "adm1272", "at24"))
    path = capture.play(*(word(READ_VIN, 0xe054, 0x10 + n) for n in range(4))).save()
    assert lines(path) == ["10 adm1272 READ_VIN(0x88) -> 0xe054",
                           "11 bmr480 READ_VIN(0x88) -> 0xe054 (5.25 V)",
                           "12 adm1272 read_word(0x88) -> 0xe054", "13 read_word(0x88) -> 0xe054"]
    assert lines(path, "--pmbus", "4-0010,4-0x11:direct", "--pmbus", "4-12:linear,4-0013") == [
        "10 adm1272 READ_VIN(0x88) -> 0xe054", "11 bmr480 READ_VIN(0x88) -> 0xe054",
        "12 adm1272 READ_VIN(0x88) -> 0xe054 (5.25 V)",
        "13 READ_VIN(0x88) -> 0xe054 (5.25 V if linear)"]


@pytest.mark.parametrize("doubt", ["loss", "failed write", "write among other messages"])
def test_page_and_mode_are_followed_until_they_are_in_doubt(doubt):
    capture = traffic().play(byte(PAGE, 1, is_read=False), byte(VOUT_MODE, 0x16))
    capture.play(word(READ_VOUT, 0x03e6), tid=43)
    if doubt == "loss":
        capture.loss(capture.now_ns + MS, capture.now_ns + 2 * MS)
    elif doubt == "failed write":
        capture.play(byte(PAGE, 2, is_read=False, error=NAK))
    else:
        capture.play(i2c_call(4, 0x58, b"\0\2", b"\0"))
    path = capture.play(word(READ_VOUT, 0x03e6), tid=43, pause_ns=MS).save()
    assert lines(path, "--pmbus", "4-0058", "--task", "i2cdetect") == [
        "58 READ_VOUT(0x8b) page 1 -> 0x03e6 (0.9746 V)", "58 READ_VOUT(0x8b) -> 0x03e6"]


def test_a_fault_bit_counts_each_time_that_it_comes_on():
    capture = traffic()
    for status in 0x0842, 0x2008, 0x2008, 0xffff, 0, 0x2008:
        capture.play(byte(PAGE, 0, is_read=False), word(STATUS_WORD, status),
                     byte(PAGE, 1, is_read=False), word(STATUS_WORD, 0x0004))
    path = capture.save()
    assert findings(path) == []
    assert findings(path, "--pmbus", "4-0058") == [
        ("4-0058: TEMPERATURE was already on in STATUS_WORD of page 1", 1),
        ("4-0058: INPUT|VIN_UV_FAULT came on in STATUS_WORD of page 0", 2)]


def test_a_pec_that_the_kernel_did_not_check():
    path = traffic().play(*(i2c_call(4, 0x5a, b"\x88", b"\x54\xe0" + pec)
                            for pec in (b"\xff", b"\x13", b"\0", b"\0"))).save()
    assert findings(path, "--pmbus", "4-005a") == [
        ("4-005a: bad PEC in READ_VIN(0x88) -> 0xe054 PEC 0x00, expected 0x13", 2)]


@pytest.mark.parametrize("words", [["dump"], ["report"], ["export", "--to", "perfetto", "-o", "x"]])
def test_a_device_with_no_traffic_is_named_once(words):
    path = traffic().play(word(READ_VIN, 1)).save()
    said = auxtap(*words, path, "--pmbus", "4-0058,5-0058").stderr
    assert re.findall("--pmbus (.*): the capture has no transaction", said) == ["5-0058"]


@pytest.mark.parametrize("value", ["4", "4-", "4-00b0", "4-0010:vid", "i2c-4", "4-0010 4-0011"])
def test_a_malformed_device_is_refused(value):
    said = auxtap("report", traffic().save(), "--pmbus", value, status=2).stderr
    assert f'--pmbus: got "{value}", expected a bus and a 7-bit address' in said
