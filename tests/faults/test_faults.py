# SPDX-License-Identifier: MIT
"""Plants real faults. One preset and a plain report must name the victim and the cause of each."""
import re
import shlex
from typing import NamedTuple

import pytest

from aer_inject import bad_tlp
from product import auxtap, info, report
from recipes import Recipe

FIRST_LINES = 10
DRIVER = "/sys/kernel/debug/faulty"
DISK_OPTIONS = "/sys/bus/pseudo/drivers/scsi_debug/opts"
NO_ANSWER = "(ENXIO|NAK|No such device or address)"


class Fault(NamedTuple):
    preset: str
    command: str  # With {} for the amount.
    healthy: object
    faulty: object
    victim: str  # This and the cause are regular expressions, which one line must match.
    cause: str
    guest: str = "pc"


def with_setting(path, value, command):
    """A command that runs another with a setting changed, and puts it back."""
    return f"was=$(cat {path}); echo {value} >{path}; {command}; echo $was >{path}"


FAULTS = {
    "flock": Fault("stalls", "workload share-flock {} /tmp/lock", 1, 2000,
                   "sensord", r"lock.*backup"),
    "record-lock": Fault("stalls", "workload share-record {} /tmp/lock", 1, 1000,
                         "sensord", r"lock.*backup"),
    "mutex": Fault("stalls", f"workload share-driver {{}} {DRIVER}/hold", 1, 1500,
                   "sensord", r"faulty_hold_bus.*backup"),
    "starvation": Fault("stalls", "workload starve {}", 1, 700, "sensord", "fan-control"),
    "long-interrupt": Fault("stalls", f"workload use-driver {{}} {DRIVER}/interrupt", 0, 80,
                            "fan-control", "fan-tach"),
    "hung-task": Fault("stalls", with_setting("/proc/sys/kernel/hung_task_timeout_secs", 1,
                                              f"workload share-driver {{}} {DRIVER}/hold"),
                       1, 3500, "sensord", "blocked for more than.*faulty_hold_bus"),
    # The kernel wants three ticks of a clock that counts 2^30 ns, and looks every 0.4 s: 3.7 s.
    "soft-lockup": Fault("stalls", with_setting("/proc/sys/kernel/watchdog_thresh", 1,
                                                f"workload use-driver {{}} {DRIVER}/spin"),
                         0, 4000, "fan-control", "soft lockup"),
    "oom-kill": Fault("stalls", "workload leak {}", 4, 1024, "leaky-cache",
                      "Out of memory"),
    "warning": Fault("stalls", f"workload use-driver {{}} {DRIVER}/warn", 0, 1,
                     "fan-control", "WARNING.*faulty_check_fan"),
    "oops": Fault("stalls", f"workload use-driver {{}} {DRIVER}/oops", 0, 1,
                  "fan-control", "NULL pointer.*faulty_start_fan"),
    "hot-function": Fault("cpu", "workload index {}", 0, 5000, "indexer", "checksum_records"),
    "slow-disk": Fault("disk", "workload read-with-delay {} /dev/sda", 1, 500,
                       "database", r"sector 1200 on sda.* took 2\.\d s"),
    # With this option, scsi_debug fails every read of the sectors from 4660 to 4669.
    "bad-sector": Fault("disk", with_setting(DISK_OPTIONS, 2, "workload read-from {} /dev/sda"),
                        0, 4432, "database", "sector 4656 on sda.* failed"),
    "full-socket": Fault("net", "workload send-bursts {}", 2, 500,
                         r"\b5140\b", "SOCKET_RCVBUFF"),
    "smbus-nak": Fault("i2c", "workload poll-bus {} /dev/i2c-0", 0x50, 0x4c,
                       "sensord", f"0-004c.*{NO_ANSWER}"),
    "pcie-error": Fault("pcie", "{}; usleep 300000", "true", bad_tlp(1, 0), "01:00.0", "Bad ?TLP"),
    "i2c-nak": Fault("i2c", "workload poll-bus {} /dev/i2c-7", 0x50, 0x4c,
                     "sensord", f"7-004c.*{NO_ANSWER}", guest="bmc"),
}
IN_RECIPE = "flock", "hung-task"


def record(guest, name, preset, command):
    guest.run(f"auxtap record --preset {preset} -o /tmp/{name}.axt -- sh -c {shlex.quote(command)}"
              f" && mv /tmp/{name}.axt /share")
    capture = guest.pull(f"{name}.axt")
    assert info(capture)["complete"]
    return capture


def findings(capture):
    return report(capture)["findings"]


def test_an_idle_machine_has_no_finding(pc):
    assert findings(record(pc, "idle", "stalls,cpu,disk,net,i2c,pcie", "sleep 3")) == []


@pytest.mark.parametrize("machine, preset", sorted({(f.guest, f.preset) for f in FAULTS.values()}))
def test_the_same_workloads_without_their_faults_have_no_finding(request, machine, preset):
    guest = request.getfixturevalue(machine)
    commands = [fault.command.format(fault.healthy) for fault in FAULTS.values()
                if (fault.guest, fault.preset) == (machine, preset)]
    capture = record(guest, f"healthy-{machine}-{preset}", preset,
                     "\n".join(["set -e", *commands, ": >/tmp/ran"]))
    guest.run("rm /tmp/ran")
    assert findings(capture) == []


def check_named(fault, text):
    lines = text.splitlines()[:FIRST_LINES]
    assert any(re.search(fault.victim, line) and re.search(fault.cause, line)
               for line in lines), "\n".join(lines)


def test_the_stall_recipe(pc):
    """It must come before the oops, after which the kernel reports no more hung tasks."""
    lock, hang = (FAULTS[name] for name in IN_RECIPE)
    with Recipe("stall", pc) as recipe:
        with recipe.recording(interrupt=True):
            pc.run(lock.command.format(lock.faulty))
        check_named(lock, recipe.run("report").stderr)
        recipe.run("--task")
        with recipe.recording():
            pc.run(hang.command.format(hang.faulty))
        check_named(hang, recipe.run().stderr)


@pytest.mark.parametrize("name", [name for name in FAULTS if name not in IN_RECIPE])
def test_the_report_names_the_victim_and_the_cause(request, name):
    fault = FAULTS[name]
    capture = record(request.getfixturevalue(fault.guest), name, fault.preset,
                     fault.command.format(fault.faulty))
    check_named(fault, auxtap("report", capture).stdout)
