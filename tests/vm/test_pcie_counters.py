# SPDX-License-Identifier: MIT
"""Counters of a stand-in for hisi_pcie, beside the hisi_ptt driver. The traffic is synthetic."""
import pytest

from counter_readings import Counters
from product import auxtap, info
from ptt_captures import DRIVER_BLOCK, interrupt, produce

PMU = "hisi_pcie0_core0"
LATENCY, COUNT = (f"{PMU}/rx_mwr_{name},port=0x1/" for name in ("latency", "cnt"))


@pytest.fixture(autouse=True)
def stand_in(guest):
    guest.run("test -d /sys/module/hisi_pcie || insmod /modules/hisi_pcie.ko")


def per_us(counters, name):
    return 1000 * counters.total(name) / counters.total(name, "running_ns")


def test_a_pair_is_counted_beside_a_trace(guest, tracer):
    tracer.set(limit=DRIVER_BLOCK)
    job = guest.start(f"exec auxtap record -e {tracer.event} --counter '{{{LATENCY},{COUNT}}}' "
                      "--interval 20ms -o /share/pair.axt")
    job.wait_for_start()
    produce(job, tracer, DRIVER_BLOCK)
    guest.run("sleep 1")  # Under emulation, a reading's count and its time lie far apart.
    interrupt(job)
    capture = guest.pull("pair.axt")
    assert info(capture)["aux_bytes"] == DRIVER_BLOCK
    counters = Counters(capture)
    assert list(counters.series[LATENCY]) == [1]
    assert counters.total(COUNT, "running_ns") == counters.total(COUNT, "enabled_ns")
    assert [per_us(counters, name) for name in (LATENCY, COUNT)] == pytest.approx([16, 1], rel=0.02)
    auxtap("report", "--html", "pair.html", capture)
    with open("pair.html") as page:
        text = page.read()
    assert "rx_mwr_latency" in text and "MWr" in text


def test_a_pair_outside_a_group_takes_turns(guest):
    guest.run(f"auxtap record --counter {LATENCY},{COUNT} -o /share/turns.axt -- sleep 2")
    counters = Counters(guest.pull("turns.axt"))
    shares = [counters.total(name, "running_ns") / counters.total(name, "enabled_ns")
              for name in (LATENCY, COUNT)]
    assert min(shares) > 0 and sum(shares) <= 1.02
    assert per_us(counters, LATENCY) == pytest.approx(16, rel=0.1)


def test_counting_resumes_on_a_cpu_that_returns(guest):
    """The interval is short, so that a reading falls while the CPU is still coming up."""
    online = "/sys/devices/system/cpu/cpu1/online"
    job = guest.start("exec auxtap record --counter '{cpu-clock,cs}' --interval 10ms"
                      " -o /share/counted.axt")
    job.wait_for_start()
    guest.run(f"echo 0 >{online}; echo 1 >{online}")
    capture = guest.pull("counted.axt")
    job.until(lambda: "detached" in auxtap("info", "--json", capture, status=None).stdout,
              "the restart of the counters")
    interrupt(job, status=3)
    assert [gap["cause"] for gap in info(capture, status=3)["gaps"]] == ["detached"]
    values = [reading.value for reading in Counters(capture).series["cpu-clock"][1]]
    assert values == sorted(values) and values[-1] > values[-2]
