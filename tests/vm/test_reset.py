# SPDX-License-Identifier: MIT
"""A flight recorder's history outlasts a real panic and a real watchdog reset."""
import re

import pytest

from collectors import AGENT
from product import info
from profiles import script
from recipes import Recipe
from resets import PANIC, WATCHDOG, ResettingBmc, ResettingServer

# A window may lack its last 100 ms, which the simulation checks. A guest may not run for that long.
SETTLE = "sleep 1"
# On a busy host, the guest's ordinary interrupts can fill a trigger's small buffer.
MAY_LOSE = "|| [ $? = 3 ]"


@pytest.fixture(scope="module")
def resetting_bmc(tmp_path_factory):
    with ResettingBmc(tmp_path_factory.mktemp("reset")) as guest:
        yield guest


@pytest.fixture
def resetting_server(tmp_path_factory):
    with ResettingServer(tmp_path_factory.mktemp("reset")) as guest:
        yield guest


def record(guest, options):
    job = guest.start(f"exec auxtap record --flight {options}")
    job.wait_for_start()
    return job


def transfers(first):
    numbers = " ".join(f"{number:#x}" for number in range(first, first + 100))
    return f"for n in {numbers}; do i2cget -f -y 7 0x50 $n; done >/dev/null"


@pytest.mark.parametrize("guest", ["resetting_bmc"], indirect=True)
def test_a_bmc_delivers_its_transfers_once_after_a_panic_and_a_watchdog_reset(guest, uplink):
    collector = uplink.collector

    def arm(more=""):
        guest.run(f"for name in ca.pem {AGENT}.pem; do /init get $name >/share/$name; done")
        return record(guest, f"-e 'i2c:*' --ring-file reserved:auxtap {uplink.options} {more}")

    arm()
    guest.reset(f"{transfers(0)}; {SETTLE}; {PANIC}")

    # The second reset comes while the collector has only the start of the first window.
    job = arm("--bandwidth 4K")
    job.until(collector.stored_samples, "the start of the delivery")
    collector.stop()
    [first] = collector.captures()
    assert not uplink.whole_captures()
    guest.reset(f"{transfers(100)}; {WATCHDOG}")

    collector.start()
    job = arm()
    job.until(lambda: len(uplink.whole_captures()) == 2, "both windows")
    [second] = set(collector.captures()) - {first}
    for window, numbers in (first, range(100)), (second, range(100, 200)):
        written = re.findall(r" i2c:i2c_write: i2c-7 .*\[(\w+)\]", script(window))
        assert [int(number, 16) for number in written] == list(numbers)
        assert info(window)["trigger"] == "reset"
        assert "watchdog0 has boot status" in info(window)["reason"]

    job.signal("TERM")
    assert job.wait() == 0, job.stderr
    job = arm("--duration 1ms")
    assert job.wait() == 0 and "nothing was delivered" in job.stderr


@pytest.mark.parametrize("options", [
    "-e 'irq:irq_handler_*' --ring-file reserved:auxtap",
    "-e kmsg --trigger irq:irq_handler_exit --after 1h",
    "-e kmsg --trigger 'ipi:*' --after 1h",
    "-e kmsg --trigger slow:irq:irq_handler_exit..irq:irq_handler_entry,1h"])
def test_wake_ups_do_not_feed_on_themselves(resetting_bmc, options):
    """A wake-up is an interrupt, which has samples too. Those must not ask for another."""
    def interrupts():
        rows = resetting_bmc.run("grep -v 'CPU0\\|Err:' /proc/interrupts").splitlines()
        counts = [(sum(map(int, row.split()[1:3])), "IRQ work" in row) for row in rows]
        return [sum(count for count, own in counts if own == wanted) for wanted in (True, False)]

    before = interrupts()
    resetting_bmc.run(f"rm -f /tmp/unused*; auxtap record --flight {options} --duration 500ms"
                      f" -o /tmp/unused.axt {MAY_LOSE}")
    own, others = (after - earlier for earlier, after in zip(before, interrupts()))
    assert own < others


def test_a_trigger_that_cannot_ask_for_a_wake_up_still_fires(resetting_bmc):
    resetting_bmc.run("auxtap record -e kmsg --flight --trigger irq:irq_handler_exit --after 1ms"
                      f" --dumps 1 -o /share/irq.axt {MAY_LOSE}")
    assert "irq:irq_handler_exit in thread" in info(resetting_bmc.pull("irq.axt"),
                                                    status=None)["reason"]


def test_the_reset_recipe(resetting_bmc):
    """The OOM killer takes the daemon that feeds the watchdog."""
    with Recipe("reset", resetting_bmc) as recipe:
        recipe.run("record")
        resetting_bmc.reset("watchdog -F -T 3 -t 1 /dev/watchdog0 &"
                            " until ls -l /proc/$!/fd | grep watchdog0; do :; done;"
                            " echo 1000 >/proc/$!/oom_score_adj; echo f >/proc/sysrq-trigger")
        recipe.run()


@pytest.mark.parametrize("guest", ["resetting_server"], indirect=True)
def test_a_server_delivers_its_history_and_the_panics_log_from_pmem(guest, uplink):
    options = f"-e syscalls:sys_enter_kill -a --ring-file /dev/pmem0 {uplink.options}"

    def refusal():
        job = guest.start(f"auxtap record --flight {options} --dry-run")
        assert job.wait() == 1
        return job.stderr

    assert "no such block device" in refusal()
    guest.load_drivers()
    guest.run("echo data | dd of=/dev/pmem0 bs=1M seek=20 conv=fsync")
    assert "holds data that is not auxtap's" in refusal()
    guest.run(f"auxtap record --flight {options} --dry-run --force && mkswap /dev/pmem0 &&"
              " swapon /dev/pmem0")
    assert "it is in use" in refusal()
    guest.run("swapoff /dev/pmem0 && dd if=/dev/zero of=/dev/pmem0 bs=1M count=32 conv=fsync")

    record(guest, options)
    assert "it is in use" in refusal()
    guest.reset("for n in $(seq 5000000 5000099); do kill -0 $n 2>/dev/null; done;"
                f" {SETTLE}; {PANIC}")
    guest.load_drivers()
    job = record(guest, f"{options} --dumps 1")
    assert job.wait() == 0, job.stderr

    window = uplink.capture
    assert info(window)["trigger"] == "reset"
    assert info(window)["reason"] == "Kernel panic - not syncing: sysrq triggered crash"
    shown = script(window)
    pids = [int(pid, 16) for pid in re.findall(r"sys_enter_kill: pid: (\w+),", shown)]
    assert pids == list(range(5000000, 5000100))
    assert "Kernel panic - not syncing" in shown and "sysrq_handle_crash" in shown
