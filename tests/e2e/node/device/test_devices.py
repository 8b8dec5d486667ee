# SPDX-License-Identifier: MIT
"""--device on this machine's kernel, with interfaces and disks that the tests make."""
import json
import os
import re
import sys
from pathlib import Path

import pytest

from product import AUXTAP, auxtap, perf, run

COUNT = 200
# send COUNT INTERFACE...: sends a frame on each in turn.
SEND = """
import socket, sys
with socket.socket(socket.AF_PACKET, socket.SOCK_RAW) as raw:
    for number in range(int(sys.argv[1])):
        for name in sys.argv[2:]:
            raw.sendto(bytes(1001 + number % 2), (name, 0x88b5))
"""
LEFT, RIGHT = f"left{os.getpid()}", f'right"{os.getpid()}'


def hits(capture="auxtap.axt"):
    Path("perf.data").unlink(missing_ok=True)
    auxtap("export", capture, "--to", "perf", "-o", "perf.data")
    return perf("script", "-F", "event,trace").stdout.splitlines()


def listed(*devices):
    found = json.loads(auxtap("list", "--json", *(f"--device={d}" for d in devices)).stdout)
    return {each["name"]: each for system in found["systems"] for each in system["tracepoints"]}


def with_two_interfaces(*words, status=0):
    """An interface drops what is sent until a kernel worker has seen its carrier."""
    setup = ('mount -t sysfs sysfs /sys && ip link add "$1" type veth peer name "$2" && '
             'ip link set "$1" up && ip link set "$2" up && '
             'until [ $(ip link | grep -c "state UP") = 2 ]; do :; done && shift 2 && exec "$@"')
    return run("unshare", "--net", "--mount", "sh", "-c", setup, "sh", LEFT, RIGHT, AUXTAP, *words,
               status=status)


@pytest.mark.parametrize("devices, options, expected", [
    ([LEFT], [], COUNT),
    ([RIGHT], ["-e", "net:net_dev_xmit"], COUNT),
    ([LEFT, RIGHT], ["-e", "net:net_dev_xmit", "--filter", "len == 1001 || len == 9"], COUNT // 2),
], ids=["all of one", "a quote in its name", "both with a filter"])
def test_two_busy_interfaces_are_told_apart(devices, options, expected):
    with_two_interfaces("record", *options, *(f"--device={name}" for name in devices), "--",
                        sys.executable, "-c", SEND, COUNT, LEFT, RIGHT)
    lines = hits()
    for name in LEFT, RIGHT:
        sent = [line for line in lines
                if re.search(f"net_dev_xmit: dev={name} .*len=100[12] ", line)]
        assert len(sent) == (expected if name in devices else 0)
        assert name in devices or not any(name in line for line in lines)


@pytest.fixture
def disks():
    made = []
    for name in "one", "two":
        with open(name, "wb") as image:
            image.truncate(16 << 20)
        made.append(run("losetup", "--find", "--show", name).stdout.strip())
    yield made
    run("losetup", "--detach", *made)


def number(disk):
    device = os.stat(disk).st_rdev
    return os.major(device), os.minor(device)


def kernel_number(disk):
    major, minor = number(disk)
    return major << 20 | minor


def test_two_busy_disks_are_told_apart(disks):
    writers = "".join(f"dd if=/dev/zero of={disk} bs=4k count={COUNT} oflag=direct & "
                      for disk in disks)
    for disk, name in zip(disks, [disks[0], Path(disks[1]).name]):
        auxtap("record", "--force", "--device", name, "-e", "block:block_rq_[ic]*", "--",
               "sh", "-c", writers + "wait")
        lines = hits()
        assert {line.split()[1] for line in lines} == {"%d,%d" % number(disk)}
        assert sum("block_rq_issue" in line and " W" in line for line in lines) == COUNT


def test_a_mount_point_brings_its_file_system(disks):
    assert not any(name.startswith("ext4:") for name in listed(disks[0]))
    run("mkfs.ext4", "-q", disks[0])
    os.mkdir("mount point")
    text = run("unshare", "--mount", "sh", "-c",
               'mount "$1" "$2" && "$3" list --device "$2"', "sh", disks[0], "mount point",
               AUXTAP).stdout
    assert re.search(rf"ext4:ext4_sync_fs +dev == {kernel_number(disks[0])}\n", text)
    assert "dev_major == %d && dev_minor == %d\n" % number(disks[0]) in text
    assert "\njbd2\n" in text and "xfs:" not in text


def test_a_partition_says_that_block_events_cover_its_disk(disks):
    run("addpart", disks[0], 1, 2048, 2048)
    disk = Path(disks[0]).name
    try:
        found = listed(f"/sys/class/block/{disk}p1")
        said = auxtap("record", "--dry-run", "--device", f"{disk}p1", "-e",
                      "block:block_rq_issue").stderr
    finally:
        run("delpart", disks[0], 1)
    assert found["block:block_rq_issue"]["filter"] == f"dev == {kernel_number(disks[0])}"
    assert found["block:block_rq_issue"]["covers"] == disk
    assert found["block:block_dirty_buffer"]["covers"] is None
    assert found["block:block_plug"]["filter"] is None
    assert f"only to all of {disk}: block:block_rq_issue" in said


def make_up(nodes, events, monkeypatch):
    """nodes maps a path below sys/devices to its subsystem, driver and files."""
    for path, (subsystem, driver, files) in nodes.items():
        node = Path("sys/devices", path).absolute()
        for name, text in {"uevent": "", **files}.items():
            (node / name).parent.mkdir(parents=True, exist_ok=True)
            (node / name).write_text(text)
        (node / "subsystem").symlink_to(subsystem)
        if driver:
            (node / "driver").symlink_to(driver)
        place = Path("sys", f"bus/{subsystem}/devices" if subsystem in ("pci", "i2c")
                     else f"class/{subsystem}")
        place.mkdir(parents=True, exist_ok=True)
        (place / node.name).symlink_to(node)
    for name, fields in events.items():
        folder = Path("tracefs/events", *name.split(":"))
        folder.mkdir(parents=True)
        (folder / "id").write_text("1")
        (folder / "format").write_text("name: x\nID: 1\nformat:\n" + "".join(
            f"\tfield:{field};\toffset:8;\tsize:4;\tsigned:0;\n" for field in fields))
    monkeypatch.setenv("SYSFS_PATH", os.path.abspath("sys"))
    monkeypatch.setenv("TRACEFS_PATH", "tracefs")


CARD, DRIVE = "pci0/0000:00:1c.0/0000:02:00.0", "pci0/0000:03:00.0"


@pytest.mark.parametrize("device, expected", [
    ("wlan0", {"iwlwifi_io:read": 'dev == "0000:02:00.0"',
               "ras:aer_event": 'dev_name == "0000:02:00.0" || dev_name == "0000:00:1c.0"'}),
    ("i2c-3", {"i2c:i2c_result": "adapter_nr == 3", "smbus:smbus_read": "adapter_nr == 3"}),
    ("3-0050", {"i2c:i2c_result": "adapter_nr == 3", "novel:poll": 'dev_name == "3-0050"',
                "smbus:smbus_read": "adapter_nr == 3 && addr == 80"}),
    ("dm-0", {"nvme:nvme_sq": 'disk == "dm-0" || disk == "nvme0n1" || disk == "nvme0c1n1"',
              "block:block_split": f"dev == {254 << 20} || dev == {259 << 20}",
              "ras:aer_event": 'dev_name == "0000:03:00.0"'}),
])
def test_hardware_that_this_machine_lacks(device, expected, monkeypatch):
    make_up({"pci0/0000:00:1c.0": ("pci", "pcieport", {}), CARD: ("pci", "iwlwifi", {}),
             f"{CARD}/net/wlan0": ("net", None, {"ifindex": "7"}),
             "i2c-3": ("i2c", None, {}), "i2c-3/3-0050": ("i2c", "novel_i2c", {}),
             DRIVE: ("pci", "nvme", {}), f"{DRIVE}/nvme/nvme1": ("nvme", None, {}),
             f"{DRIVE}/nvme/nvme1/nvme0c1n1": ("block", None, {}),
             "virtual/nvme0n1": ("block", None, {"dev": "259:0"}),
             "virtual/dm-0": ("block", None, {"dev": "254:0", "slaves/nvme0n1": ""})},
            {"iwlwifi_io:read": ["__data_loc char[] dev"], "i2c:i2c_result": ["int adapter_nr"],
             "smbus:smbus_read": ["int adapter_nr", "__u16 addr"],
             "novel:poll": ["__data_loc char[] dev_name"], "block:block_split": ["dev_t dev"],
             "nvme:nvme_sq": ["int ctrl_id", "char disk[32]"],
             "ras:aer_event": ["__data_loc char[] dev_name"]}, monkeypatch)
    if device == "i2c-3":  # A bus takes in its clients.
        expected = {**expected, "novel:poll": 'dev_name == "3-0050"'}
    assert {name: each["filter"] for name, each in listed(device).items()} == expected


def test_what_cannot_be_narrowed_is_named():
    done = auxtap("record", "--device", "lo", "-e", "sched:*", status=2)
    assert "left out unless -e names them" in done.stderr
    done = auxtap("record", "--dry-run", "--device", "lo", "-e", "sched:sched_switch")
    assert "sched:sched_switch cannot be narrowed" in done.stderr


@pytest.mark.parametrize("words, message", [
    (["--device", "loo"], 'did you mean'),
    (["--device", "/proc"], "on no block device"),
    (["--device", "/proc/self"], "no mount point"),
    (["--device", ""], "empty"),
    (["--device", "lo", "-p", "1"], "leave out -p"),
    (["--device", "lo"] * 65, "limit of 64"),
    (["--tune", "qos_tx_p=1"], "no event of this capture has knobs"),
])
def test_wrong_devices_are_refused(words, message):
    assert message in auxtap("record", *words, status=2).stderr
    assert not os.path.exists("auxtap.axt")
