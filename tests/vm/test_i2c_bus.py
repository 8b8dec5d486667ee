# SPDX-License-Identifier: MIT
"""I2C, SMBus and PMBus on the BMC's real drivers, against what QEMU saw on the bus."""
import re

import pytest

from collectors import HOST, hold_port
from guest import HOST_ADDRESS
from i2c_board import I2cBoard
from i2c_trees import client, kept_tree, mux
from product import auxtap, report
from recipes import Recipe

MUX = 0x70
TEMPERATURE = "/sys/bus/i2c/devices/17-0048/hwmon/*/temp1_input"
EEPROM = "/sys/bus/i2c/devices/18-0051/eeprom"
THREE_NAKS = "for n in 1 2 3; do ! i2cget -y 19 0x33 0; done"


@pytest.fixture(scope="module")
def board(tmp_path_factory):
    with I2cBoard(tmp_path_factory.mktemp("i2c")) as guest:
        guest.bind_drivers()
        yield guest


def transactions(recording, *words):
    """The lines of dump --pretty, from the device up to the duration."""
    text = auxtap("dump", "--pretty", recording.capture, *words).stdout
    return re.findall(r" i2c +(\d+-\w{4} .*) [\d.]+ [num]?s(?: \(mux switch\))?$", text, re.M)


def sole_fault(summary):
    """Slow transfers are left out, because a busy host can make any transfer slow."""
    fault, = (finding for finding in summary["findings"] if finding["kind"] != "slow_request")
    return fault["device"], fault["count"], fault["text"]


def test_the_capture_keeps_the_tree_only_with_the_buses_events(board):
    tree = kept_tree(board.record("tree", "true", "-a -e smbus:smbus_result").capture)
    assert [entry for entry, *_ in tree] == sorted(board.run("ls /sys/bus/i2c/devices").split())
    assert set(tree) >= {*mux(4, MUX, first_bus=16), *client(4, 0x10, "adm1272"),
                         *client(17, 0x48, "tmp105", "lm75"), *client(18, 0x51, "24c32", "at24")}
    assert kept_tree(board.record("no-tree", "true", "-e sched:sched_switch").capture) is None


def test_report_counts_what_qemu_saw_while_two_tasks_contend_for_the_mux(board):
    recording = board.record("counts", f"""
        for n in $(seq 8); do dd if={EEPROM} of=/dev/null bs=64 count=1; done &
        for n in $(seq 8); do
            i2cget -f -y 17 0x48 0 w; i2cget -y 4 0x10 0x88 w; i2ctransfer -y 4 w1@0x10 0x8b r2
        done
        cat {TEMPERATURE}; wait""")
    seen = [transfer.address for transfer in recording.transfers]
    assert (seen.count(0x51), seen.count(0x10)) == (8, 16) and MUX in seen
    summary = report(recording.capture)
    buses = {row["bus"]: row for row in summary["i2c_buses"]}
    assert summary["i2c_transactions"] == len(seen)
    assert {bus: row["transactions"] for bus, row in buses.items()} == {
        4: len(seen), 17: seen.count(0x48), 18: 8}
    assert buses[4]["mux_switches"] == seen.count(MUX)
    assert sorted(int(line.split()[0][-4:], 16) for line in transactions(recording)) == sorted(seen)
    assert buses[4]["failed"] == 0


def test_values_from_the_monitor_read_back(board):
    board.set_reading("thermometer", "temperature", 42500)
    board.set_reading("hotswap", "vin", 12000)
    recording = board.record("values", f"""
        printf ok >{EEPROM}; dd if={EEPROM} bs=2 count=1; echo
        i2cget -f -y 17 0x48 0 w; i2cget -y 4 0x10 0x88 w""")
    assert recording.output.split() == ["ok", "0x802a", "0x01e7"]
    assert [transfer.received.hex() for transfer in recording.transfers if transfer.received] == [
        "6f6b", "2a80", "e701"]
    assert [line for line in transactions(recording) if "->" in line] == [
        "18-0051 24c32 write[2] <- 00 00, read[2] -> 6f 6b",
        "17-0048 tmp105 read_word(0x00) -> 0x802a",  # 42.5 degrees, with the high byte first.
        "4-0010 adm1272 READ_VIN(0x88) -> 0x01e7"]  # 12 V in direct format, which stays raw.


def test_linear_vectors_decode_only_on_a_device_that_is_named_as_pmbus(board):
    """QEMU's regulator returns the words that it is given, and takes any VOUT_MODE."""
    for name, word in {"vin": 0xe054, "iin": 0xe804, "iout": 0xd280, "vout": 0x03e6}.items():
        board.set_reading("regulator", f"{name}[0]", word)
    recording = board.record("linear", """
        i2cset -y 4 0x60 0 0; i2cset -y 4 0x60 0x20 0x16; i2cget -y 4 0x60 0x20
        for command in 0x88 0x89 0x8c 0x8b; do i2cget -y 4 0x60 $command w; done""")
    assert transactions(recording)[-1] == "4-0060 read_word(0x8b) -> 0x03e6"
    assert transactions(recording, "--pmbus", "4-0060:linear")[-4:] == [
        "4-0060 READ_VIN(0x88) page 0 -> 0xe054 (5.25 V)",
        "4-0060 READ_IIN(0x89) page 0 -> 0xe804 (0.5 A)",
        "4-0060 READ_IOUT(0x8c) page 0 -> 0xd280 (10 A)",
        "4-0060 READ_VOUT(0x8b) page 0 -> 0x03e6 (0.9746 V)"]


def test_a_right_pec_passes_and_a_wrong_one_is_a_finding(board):
    """The kernel computes the first. QEMU's adm1272 knows no PEC, and sends data in its place."""
    board.set_reading("hotswap", "vin", 12000)
    recording = board.record("pec", "i2cset -y 4 0x5a 6 0xcdab wp; ! i2cget -y 4 0x10 0x88 wp")
    assert recording.transfers[0].sent.hex() == "06abcd5f"
    good, bad = transactions(recording)
    assert good.startswith("4-005a write_word(0x06) <- 0xcdab") and "bad PEC" not in good
    assert "bad PEC" in bad
    device, count, text = sole_fault(report(recording.capture))
    assert (device, count) == ("4-0010", 1) and "bad PEC" in text


@pytest.mark.parametrize("scan", [False, True])
def test_three_naks_behind_the_mux_are_one_finding_and_a_scan_adds_none(board, scan):
    recording = board.record(f"naks-{scan}", THREE_NAKS + "; i2cdetect -y 19" * scan)
    summary = report(recording.capture)
    device, count, text = sole_fault(summary)
    assert (device, count) == ("19-0033", 3) and "NAK" in text
    answered = [f"{transfer.address:#04x}" for transfer in recording.transfers
                if transfer.address != MUX]
    assert answered == ["0x10", "0x5a", "0x60"] * scan
    assert [(row["bus"], row["answered"])
            for row in summary["i2c_scans"]] == [(19, answered)] * scan


def test_the_i2c_recipe(board):
    """A sensor is cut off: the mux is opened behind its driver's back, and later put back."""
    (board.share / "sensord").write_text(
        f"#!/bin/sh\nfor n in 1 2 3 4 5; do read -r reading <$(echo {TEMPERATURE}); done; true\n")
    board.push("sensord")
    board.set_reading("thermometer", "temperature", 42500)
    board.run("mkdir -p /usr/bin /etc/init.d /etc/systemd/system")
    with hold_port() as holder, Recipe("i2c", board, {
            "--listen :7433": f"--listen {HOST}:{(port := holder.getsockname()[1])}",
            "7433": port, "desk.example": HOST_ADDRESS,
    }, unrun={"systemctl": "The guest has no systemd. test_service.py covers the unit."}) as recipe:
        recipe.run("scp")
        with recipe.recording(interrupt=True):
            board.run(f"/share/sensord; i2cset -f -y 4 {MUX:#x} 0;"
                      f" /share/sensord; i2cset -f -y 4 {MUX:#x} 2")
        collector = recipe.run("auxtap collect")
        recipe.run("S60auxtap start")
        collector.wait_for("is armed")
        board.run("/share/sensord")
        recipe.run("S60auxtap trigger")
        collector.wait_for("the capture has ended")
        board.run("/etc/init.d/S60auxtap stop")
        recipe.run()
    device, count, _ = sole_fault(report("bus.axt"))
    assert (device, count) == ("17-0048", 5)
