# SPDX-License-Identifier: MIT
"""What a capture keeps of each PCI function, against lspci's reading of the same guest."""
import re

import pytest

from product import info, run

SPEEDS = {"2.5": 1, "5": 2, "8": 3, "16": 4, "32": 5, "64": 6}
DEVICES = "/sys/bus/pci/devices"


@pytest.fixture(autouse=True)
def quiet_links(tracer, second_tracer):
    """A full link would overflow the AUX area on a busy host."""
    for each in tracer, second_tracer:
        each.set(limit=4096)


def lspci(guest):
    """The guest has no lspci, so the host's runs on a copy of the files that it would read."""
    guest.run(f"cd {DEVICES}; for each in *; do mkdir -p /share/pci/devices/$each; "
              "for file in config resource vendor device class irq; do "
              "cat $each/$file >/share/pci/devices/$each/$file; done; done")
    text = run("lspci", "-D", "-vv", "-O", f"sysfs.path={guest.share}/pci").stdout
    return {block.split()[0]: block for block in text.strip().split("\n\n")}


def link(text, register):
    speed, width = re.search(rf"{register}:.*Speed ([\d.]+)GT/s.*Width x(\d+)", text).groups()
    return dict(generation=SPEEDS[speed], width=int(width))


def expected(text):
    bars = re.findall(r"Region (\d): Memory at (\w+) .*\[size=(\d+)([KM])\]", text)
    payload, read = re.search(r"MaxPayload (\d+) bytes, MaxReadReq (\d+)", text).groups()
    msi = re.search(r"MSI: Enable\+.*\s+Address: (\w+)", text)
    return dict(bars=[dict(bar=int(number), start=hex(int(start, 16)),
                           bytes=int(size) << {"K": 10, "M": 20}[unit])
                      for number, start, size, unit in bars],
                max_payload=int(payload), max_read_request=int(read),
                capable_payload=int(re.search(r"DevCap:\s+MaxPayload (\d+)", text)[1]),
                link=link(text, "LnkSta"), capable_link=link(text, "LnkCap"),
                interrupts=msi and dict(start=hex(int(msi[1], 16)), bytes=4))


def recorded(guest, name):
    guest.run(f"auxtap record -e hisi_ptt0_2// -e hisi_ptt2_2// -o /share/{name} -- true")
    return {setup["address"]: setup for setup in info(guest.share / name)["pci_setup"]}


def test_the_setup_equals_lspcis(guest, drives):
    # The NIC takes MSI, whose address is in the configuration space, and the drives MSI-X.
    guest.run("modprobe e1000e IntMode=1")
    # Device Control of a drive: payloads of 256 bytes and reads of 1,024, unlike all the others.
    config = f"{DEVICES}/0000:02:00.0/config"
    control = int(re.search(r"\[(\w+)\] Express", lspci(guest)["0000:02:00.0"])[1], 16) + 8
    poke = f"dd of={config} bs=1 seek={control} conv=notrunc"
    guest.run(f"dd if={config} of=control bs=1 skip={control} count=2; printf '\\40\\60' | {poke}")
    try:
        setups, listed = recorded(guest, "setup.axt"), lspci(guest)
    finally:
        guest.run(f"{poke} <control; rmmod e1000e")
    assert {"0000:00:10.0", "0000:01:00.0", "0000:02:00.0", "0000:04:00.0"} <= setups.keys()
    for address, setup in setups.items():
        wanted = expected(listed[address])
        assert {key: setup[key] for key in wanted} == wanted, address
    assert setups["0000:04:00.0"]["interrupts"] and len(setups["0000:04:00.0"]["bars"]) == 3
    drive = setups["0000:01:00.0"]
    table = int(re.search(r"Vector table: BAR=0 offset=(\w+)", listed["0000:01:00.0"])[1], 16)
    assert int(drive["msix_table"]["start"], 16) == int(drive["bars"][0]["start"], 16) + table
    assert drive["nvme_queues"] == 3


def test_a_sleeping_function_is_not_read(guest):
    power = f"{DEVICES}/0000:04:00.0/power"
    guest.run(f"echo auto >{power}/control")
    try:
        guest.until(lambda: guest.run(f"cat {power}/runtime_status") == "suspended\n", "its sleep")
        setup = recorded(guest, "asleep.axt")["0000:04:00.0"]
    finally:
        guest.run(f"echo on >{power}/control")
    assert (setup["asleep"], setup["bars"], setup["max_payload"]) == (True, [], None)
