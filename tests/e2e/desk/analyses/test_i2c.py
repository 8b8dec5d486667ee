# SPDX-License-Identifier: MIT
"""I2C transactions in report and dump --pretty. The traffic is synthetic."""
import random

import pytest

from crafted_events import MS, S, US
from crafted_i2c import (BAD_PEC, BLOCK_DATA, I2C_BLOCK_DATA, LOST_ARBITRATION, NAK, TIMEOUT,
                         WORD_DATA, Traffic, i2c_call, probe, read_word, smbus_call, switch)
from i2c_trees import client, controller, describe_tree, mux
from product import auxtap, report


def lines(traffic):
    text = auxtap("dump", "--pretty", traffic.save()).stdout
    return [line.split(None, 7)[7] for line in text.splitlines()]


def faults(traffic):
    return [(each["device"], each["count"]) for each in report(traffic.save())["findings"]]


def behind_mux(address=0x48, error=0, switches=()):
    return read_word(17, address, 0x88, error, parent=4, switches=switches)


def test_a_read_behind_a_mux_is_one_line_with_its_clients_name():
    traffic = Traffic()
    describe_tree(traffic, controller(4) + mux(4, 0x70, 16) + client(17, 0x48, "tmp105", "lm75"))
    assert lines(traffic.play(behind_mux(switches=switch(4, 0x70)))) == [
        "4-0070 pca9548 send_byte(0x02) 30 us (mux switch)",
        "17-0048 tmp105 read_word(0x88) -> 0x01e7 140 us"]


def test_lines_without_emulation_show_no_stale_byte():
    assert lines(Traffic().play(
        smbus_call(0, 0x50, WORD_DATA, 6, b"\xab\xcd", is_read=False),
        smbus_call(0, 0x50, BLOCK_DATA, 0x99, b"\3ADI"),
        smbus_call(0, 0x50, I2C_BLOCK_DATA, 0, b"\2\xaa\xbb"),
        i2c_call(0, 0x50, b"\0\x10", b"\1\2"), i2c_call(0, 0x50, b"\0")[:1])) == [
        "0-0050 write_word(0x06) <- 0xcdab 10 us", "0-0050 read_block(0x99) -> 41 44 49 20 us",
        "0-0050 read_i2c_block(0x00) -> aa bb 20 us",
        "0-0050 write[2] <- 00 10, read[2] -> 01 02 30 us", "0-0050 write[1] <- 00 no result"]


@pytest.mark.parametrize("systems", [("i2c", "smbus"), ("i2c",), ("smbus",)])
def test_three_naks_behind_a_mux_are_one_finding_and_a_scan_adds_none(systems):
    traffic = Traffic(*systems).play(*[behind_mux(0x33, NAK)] * 3)
    traffic.play(*(probe(4, address, NAK * (address != 0x50)) for address in range(8, 0x78)),
                 tid=43)
    summary = report(traffic.save())
    finding, = summary["findings"]
    assert (finding["device"], finding["count"], finding["task"]) == ("17-0033", 3, "sensord")
    assert "NAK" in finding["text"] and "stopped" not in finding["text"]
    scan, = summary["i2c_scans"]
    assert (scan["task"], scan["addresses"], scan["answered"]) == ("i2cdetect", 112, ["0x50"])
    assert summary["i2c_transactions"] == 115
    assert {row["device"] for row in summary["requests"]} == {"17-0033", "4-0050"}
    assert auxtap("report", "events.axt").stdout.count("Scan of i2c-4 ") == 1


def test_probes_that_are_no_scan_are_faults():
    assert faults(Traffic().play(*[probe(4, 0x33, NAK)] * 5)) == [("4-0033", 5)]
    assert len(faults(Traffic().play(*(probe(4, n, NAK) for n in range(8, 11))))) == 3
    assert len(faults(Traffic().play(*(read_word(4, n, error=NAK) for n in range(8, 16))))) == 8


def test_each_error_of_a_device_is_its_own_finding():
    errors = {NAK: "NAK", TIMEOUT: "timed out", LOST_ARBITRATION: "lost arbitration",
              BAD_PEC: "bad PEC", -5: "error -5"}
    traffic = Traffic().play(*[behind_mux(error=error) for error in errors] * 2)
    findings = report(traffic.save())["findings"]
    assert [each["count"] for each in findings] == [2] * len(errors)
    assert all(words in each["text"] for words, each in zip(errors.values(), findings))


def test_a_mux_that_fails_is_blamed_instead_of_the_device():
    traffic = Traffic().play(read_word(17, 0x48, error=NAK, switches=switch(4, 0x70, NAK)))
    assert faults(traffic) == [("4-0070", 1)]
    assert report("events.axt")["i2c_transactions"] == 1


@pytest.mark.parametrize("command, recovers, has_stopped",
                         [(0, False, True), (0, True, False), (1, False, False)])
def test_a_device_stops_answering_what_it_once_answered(command, recovers, has_stopped):
    traffic = Traffic().play(read_word(4, 0x48), *[read_word(4, 0x48, command, NAK)] * 3,
                             *[read_word(4, 0x48)] * recovers)
    finding, = report(traffic.save())["findings"]
    assert finding["count"] == 3
    assert finding["text"].endswith("stopped answering after +0.000070 s") == has_stopped


def test_an_eeprom_may_refuse_only_while_it_stores_a_write():
    def write(error=0):
        return i2c_call(4, 0x50, b"\0\1", error=error)

    assert faults(Traffic().play(write(), write(NAK), write(NAK), write())) == []
    assert faults(Traffic().play(write()).play(write(NAK), pause_ns=30 * MS)) == [("4-0050", 1)]


def test_a_capture_that_starts_within_a_transaction_has_it_once():
    events = behind_mux(error=NAK)
    for start in range(len(events)):
        assert len(faults(Traffic().play(events[start:]))) == 1


def test_nothing_is_joined_across_a_loss():
    traffic = Traffic().play(behind_mux()[:3])
    traffic.loss(MS, 2 * MS)
    summary = report(traffic.play(read_word(4, 0x48)).save(S), status=3)
    assert {row["device"]: (row["completed"], row["cut_by_gaps"])
            for row in summary["requests"]} == {"17-0048": (0, 1), "4-0048": (1, 0)}


def test_perf_data_gives_the_same_finding():
    capture = Traffic().play(behind_mux(0x33, NAK, switch(4, 0x70)), behind_mux(0x33, NAK)).save()
    auxtap("export", capture, "--to", "perf", "-o", "perf.data")
    finding, = report("perf.data")["findings"]
    assert (finding["device"], finding["count"]) == ("17-0033", 2)


def test_events_in_any_order_leave_every_request_accounted_for():
    chance, traffic = random.Random(1), Traffic()
    for _ in range(3000):
        events = read_word(chance.randrange(12), chance.randrange(4), error=chance.choice((0, NAK)))
        traffic.play([chance.choice(events)], tid=chance.choice((42, 43)))
    rows = report(traffic.save())["requests"]
    outcomes = "completed", "unfinished", "in_flight_at_end", "untracked"
    assert rows and all(row["issued"] == sum(row[key] for key in outcomes) for row in rows)
    assert " no result" in auxtap("dump", "--pretty", "events.axt").stdout


def test_a_controllers_time_includes_its_channels_and_tasks_do_not_mix():
    traffic, first = Traffic(), behind_mux(switches=switch(4, 0x70))
    traffic.play(first[:3]).play(read_word(5, 0x48), tid=43).play(first[3:])
    traffic.play(read_word(4, 0x10), tid=43)
    buses = report(traffic.save())["i2c_buses"]
    assert [(row["bus"], row["controller"], row["transactions"], row["busy_ns"])
            for row in buses] == [(4, None, 3, 70 * US), (17, 4, 1, 30 * US), (5, None, 1, 30 * US)]
    assert buses[0]["tasks"] == [{"task": "sensord", "transactions": 2, "busy_ns": 40 * US},
                                 {"task": "i2cdetect", "transactions": 1, "busy_ns": 30 * US}]
