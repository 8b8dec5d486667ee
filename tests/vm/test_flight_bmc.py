# SPDX-License-Identifier: MIT
"""The ARMv7 binary as a BMC's service: a config file, a read-only root and the clock at 1970."""
import re

import pytest

from collectors import AGENT
from guest import HOST_ADDRESS
from product import auxtap, info
from profiles import script

pytestmark = pytest.mark.parametrize("guest", ["bmc"], indirect=True)
FLIGHT = "flight\nafter = 0s\nspool = /var/spool\ntrigger = i2c:i2c_write if addr == 0x51\n"


@pytest.fixture
def service(guest, uplink):
    """Starts record in a root of its own, where only /var can be written."""
    for name in "ca.pem", f"{AGENT}.pem":
        guest.push(name)
    guest.run("date -s @1000 && mkdir -p /image && mount -t tmpfs image /image && cd /image &&"
              " mkdir proc sys dev var && cp /bin/auxtap /share/*.pem . &&"
              " for tree in proc sys dev; do mount -o rbind /$tree $tree; done &&"
              " mount -t tmpfs var var && : >agent.conf && mount -o remount,ro /image &&"
              " ! touch /image/written")

    def start(settings=""):
        (guest.share / "agent.conf").write_text(
            f"event = i2c:i2c_write\noutput = tls://{HOST_ADDRESS}:{uplink.collector.port}\n"
            f"ca = /ca.pem\ncert = /{AGENT}.pem\n{settings}")
        guest.push("agent.conf")
        job = guest.start("mount -o bind /share/agent.conf /image/agent.conf &&"
                          " exec chroot /image /auxtap record --config /agent.conf")
        job.wait_for_start()
        return job

    yield start
    guest.end_jobs()
    guest.run("umount -l /image")


def write_i2c(guest, address, register):
    guest.run(f"i2cget -f -y 7 {address:#x} {register:#x}; true")


def registers_written(capture, status=0):
    return re.findall(r" i2c:i2c_write: i2c-7 .*\[(\w+)\]", script(capture, status=status))


def ring_holds(guest, text):
    guest.run("cp /image/var/ring /share/ring.now")
    return text in auxtap("dump", guest.pull("ring.now"), status=None).stdout


def test_it_streams_from_a_config_file(guest, uplink, service):
    job = service()
    write_i2c(guest, 0x50, 0x2a)
    job.signal("TERM")
    assert job.wait() == 0, job.stderr
    assert registers_written(uplink.capture) == ["2a"]
    assert guest.run("date +%Y") == "1970\n"


def test_a_window_and_the_ring_outlast_an_outage_and_a_kill(guest, uplink, service):
    settings = FLIGHT + "ring-file = /var/ring\nflush = 100ms\n"
    uplink.collector.stop()
    job = service(settings)
    write_i2c(guest, 0x50, 0x11)
    write_i2c(guest, 0x51, 0x22)
    job.until(lambda: "saved" in job.stderr, "the spool")
    write_i2c(guest, 0x50, 0x33)
    job.until(lambda: ring_holds(guest, "buf=33"), "more history")
    job.signal("KILL")
    job.wait()

    uplink.collector.start()
    job = service(settings)
    job.until(lambda: job.stderr.count("and removed it") == 2, "the delivery")
    rest, window = sorted(uplink.collector.captures(),
                          key=lambda capture: info(capture, status=None)["complete"])
    assert info(window)["trigger"] == "i2c:i2c_write if addr == 0x51"
    assert registers_written(window) == ["11", "22"]
    assert [gap["cause"] for gap in info(rest, status=3)["gaps"]] == ["missing tail"]
    assert registers_written(rest, status=3) == ["33"]


def resident_kib(guest, job):
    """All but the kernel's buffers, and the part of it that is not the program's file."""
    maps = re.findall(r"^\w+-\w+ (.*)\n(?:.*\n)*?Rss: +(\d+) kB\n(?:.*\n)*?Anonymous: +(\d+)",
                      guest.run(f"cat /proc/{job.pid}/smaps"), re.MULTILINE)
    return (sum(int(rss) for name, rss, _ in maps if "perf_event" not in name),
            sum(int(anonymous) for _, _, anonymous in maps))


def test_it_is_small_stays_so_and_sleeps(guest, uplink, service):
    """test_flight_endurance.py makes the thousand connections, which are slow here."""
    job = service(FLIGHT)
    uplink.collector.process.wait_for("is armed")
    counts = f"cat /proc/uptime; grep ^voluntary /proc/{job.pid}/task/*/status"
    idle = guest.run(f"{counts}; sleep 6; {counts}")
    began, ended = map(float, re.findall(r"^([\d.]+) ", idle, re.MULTILINE))
    sleeps = [int(n) for n in re.findall(r"switches:\s*(\d+)", idle)]
    assert len(sleeps) == 4 and sum(sleeps[2:]) - sum(sleeps[:2]) <= ended - began

    first = resident_kib(guest, job)
    guest.run(f"for n in $(seq 1000); do kill -USR2 {job.pid}; usleep 1000; done")
    job.until(lambda: len(uplink.collector.captures()) >= 2, "two windows")
    last = resident_kib(guest, job)
    print(f"resident KiB {first}, then {last}; wake-ups {sleeps} in {ended - began:.1f} s;"
          f" {len(uplink.collector.captures())} windows")
    assert 1024 < first[0] <= last[0] <= 2560 and last[1] == first[1]
