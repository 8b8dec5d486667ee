# SPDX-License-Identifier: MIT
"""Refusals that take a machine's global settings to stage, and the commands that they advise."""
import json
import re
import shlex

import pytest

from product import NOBODY, auxtap, info, perf
from stand_in import StandIn

TRACEFS = "/sys/kernel/tracing"
CPU1 = "/sys/devices/system/cpu/cpu1/online"


@pytest.fixture(autouse=True)
def settings_restored(guest):
    before = guest.run(f"mkdir -p /etc; echo nobody:x:{NOBODY}:{NOBODY}::/: >/etc/passwd; "
                       "chmod 755 /; chmod 1777 /tmp; cd /proc/sys/kernel; grep . "
                       "perf_event_paranoid perf_event_mlock_kb perf_event_max_sample_rate")
    yield
    guest.run("".join(f"sysctl -w kernel.{line.replace(':', '=')}\n" for line in before.split())
              + f"echo 1 >{CPU1}; mount -t tracefs tracefs {TRACEFS}\n"
              f"mount -o remount,mode=700,gid=0 {TRACEFS}")


def as_user(guest, command):
    job = guest.start(f"start-stop-daemon -S -c nobody -n none -a /bin/sh -- "
                      f"-c {shlex.quote(command)}")
    return job.wait(), job


def record(options):
    return f"auxtap record -o /dev/null {options}"


def follow_advice(guest, command, causes):
    """The user is refused for each cause in turn, does as advised, and then succeeds."""
    for cause in causes:
        status, job = as_user(guest, command)
        assert status == 1 and cause in job.stderr, job.stderr
        fix = re.search(r"sudo (.*)", job.stderr)[1].replace("$(id -g)", str(NOBODY))
        guest.run(fix.replace("sysctl ", "sysctl -w "))  # BusyBox needs the -w.
    status, job = as_user(guest, command)
    assert status == 0, job.stderr


@pytest.mark.parametrize("level, options, cause", [
    (3, "-e cpu-clock:u true", "is 3, and any use of perf events needs 2"),
    (2, "-e cpu-clock:k true", "needs 1"),
    (2, "-e context-switches true", "needs 1"),
    (1, "-e cpu-clock -a true", "is 1, and tracing whole CPUs needs 0"),
    (3, "-e cpu-clock:u -e page-faults:k true", "page-faults:k: no permission")])
def test_the_paranoid_level(guest, level, options, cause):
    guest.run(f"sysctl -w kernel.perf_event_paranoid={level}")
    follow_advice(guest, record(options), [cause])


@pytest.mark.parametrize("staging, cause", [("true", "may not read"),
                                            (f"umount {TRACEFS}", "not mounted")])
def test_tracefs_and_then_tracepoints(guest, staging, cause):
    guest.run(f"sysctl -w kernel.perf_event_paranoid=0; {staging}")
    follow_advice(guest, record("-e sched:sched_switch true"),
                  [cause, "recording tracepoints needs -1"])


def test_locked_memory_for_samples(guest):
    guest.run("sysctl -w kernel.perf_event_paranoid=2")
    follow_advice(guest, "ulimit -l 0; " + record("-e cpu-clock --buffer-size 4M true"),
                  ["of locked memory"])


def test_a_users_instruction_trace_fits_the_kernels_allowance(guest):
    StandIn(guest, "arm_spe_0")
    guest.run("sysctl -w kernel.perf_event_paranoid=2")
    status, job = as_user(guest, "ulimit -l 0; " + record("-e arm_spe//u true"))
    assert status == 0, job.stderr


def test_two_pcie_tracers_for_a_user(guest, tracer, second_tracer):
    for each in tracer, second_tracer:
        each.set(rate=0)
    guest.run("sysctl -w kernel.perf_event_paranoid=3")
    command = record(f"-e {tracer.event} -e {second_tracer.event} true")
    follow_advice(guest, f"ulimit -l 64; {command}", ["whole CPUs needs 0", "of locked memory"])


def test_the_sample_rate(guest):
    guest.run("sysctl -w kernel.perf_event_paranoid=2 kernel.perf_event_max_sample_rate=100")
    follow_advice(guest, record("-e cpu-clock -F 200 true"), ["this kernel's limit of 100"])


def test_another_users_process(guest):
    guest.run("sysctl -w kernel.perf_event_paranoid=-1")
    status, job = as_user(guest, record("-e cpu-clock -p 1"))
    assert status == 1 and "no permission to trace process 1" in job.stderr


def test_a_busy_tracer_and_who_holds_it(guest, tracer):
    tracer.set(rate=0)  # After an overflow, the holder would let go of the tracer to reopen it.
    holder = guest.start("exec " + record(f"-e {tracer.event}"))
    holder.until(tracer.enabled, "the start of tracing")
    guest.run("sysctl -w kernel.perf_event_paranoid=-1")
    status, job = as_user(guest, record(f"-e {tracer.event} true"))
    assert status == 1 and "is busy" in job.stderr, job.stderr
    found = guest.run(re.search(r"sudo (.*)", job.stderr)[1] + "; true")
    assert found.split() == [f"/proc/{holder.pid}/maps"]
    holder.signal("INT")
    holder.wait()


def listed(output):
    return {pmu["name"]: pmu for pmu in json.loads(output)["pmus"]}


def test_list_for_root_and_for_a_user(guest, tracer):
    guest.run("sysctl -w kernel.perf_event_paranoid=3")
    pmus = listed(guest.run("auxtap list --json"))
    assert pmus[tracer.pmu]["status"] == "usable"
    # The guest is shared, and keeps the stand-in PMUs once a test has loaded them.
    has_spe = "arm_spe_0" in guest.run("ls /sys/bus/event_source/devices").split()
    assert {name: pmu["status"] for name, pmu in pmus.items() if pmu["row"] == "arm_spe"} == (
        {"arm_spe_0": "usable"} if has_spe else {"arm_spe": "absent"})
    assert not tracer.starts()
    pmus = listed(as_user(guest, "auxtap list --json")[1].stdout)
    software, ptt = pmus["software"], pmus[tracer.pmu]
    assert software["status"] == ptt["status"] == "blocked"
    assert "paranoid is 3" in software["cause"] and "sudo sysctl" in software["advice"][0]
    assert "needs filter=" in ptt["cause"]
    assert "0x80001" in guest.run(re.search(r"sudo (.*)", ptt["advice"][0])[1])


PTT = {"bus/pci/devices/0000:74:00.0/modalias": "pci:v000019E5d0000A12Esv00000000"}
SPE = {"bus/platform/devices/arm,spe-v1/modalias": "platform:arm,spe-v1"}


@pytest.mark.parametrize("row, files, expected", [
    ("hisi_ptt", {}, "no such tracer"),
    ("hisi_ptt", PTT, "at 0000:74:00.0, but its driver (CONFIG_HISI_PTT) is not loaded"),
    ("hisi_ptt", {**PTT, "bus/pci/drivers/hisi_ptt/bind": ""}, "iommu.passthrough=1"),
    ("arm_spe", {}, "describes no SPE"),
    ("arm_spe", SPE, "sudo modprobe arm_spe_pmu"),
    ("arm_spe", {**SPE, "devices/system/cpu/vulnerabilities/meltdown": "Mitigation: PTI"},
     "kpti=off")])
def test_an_absent_tracer(guest, row, files, expected):
    guest.run("rm -rf /tmp/sys" + "".join(
        f"; mkdir -p $(dirname /tmp/sys/{name}); echo '{text}' >/tmp/sys/{name}"
        for name, text in files.items()))
    status, job = as_user(guest, f"SYSFS_PATH=/tmp/sys {record(f'-e {row}')}")
    assert status == 1 and expected in job.stderr, job.stderr
    assert ("modprobe" in job.stderr) == ("not loaded" in job.stderr)


def test_aer_is_warned_of_only_while_no_port_has_it(guest):
    command = record("--dry-run -e ras:aer_event 2>&1 >/dev/null")
    assert guest.run(command) == ""
    driver = "/sys/bus/pci_express/drivers/aer"
    ports = guest.run(f"cd {driver}; echo *:*").strip()
    guest.run(f"for port in {ports}; do echo $port >{driver}/unbind; done")
    said = guest.run(command)
    guest.run(f"for port in {ports}; do echo $port >{driver}/bind; done")
    assert "firmware owns AER" in said and "pcie_ports=native" in said


def test_throttled_sampling_is_reported(guest):
    guest.run("sysctl -w kernel.perf_event_max_sample_rate=100")
    job = guest.start("exec " + record("-e cpu-clock -c 200000 -- sh -c 'while :; do :; done'"))
    job.until(lambda: "skipping samples" in job.stderr, "the notice")
    job.signal("INT")
    job.wait()


def test_a_cpu_that_comes_back_is_traced_again_after_a_gap(guest):
    job = guest.start("exec auxtap record -e sched:sched_process_exec -o /share/hotplug.axt")
    job.wait_for_start()
    guest.run(f"echo 0 >{CPU1}; echo 1 >{CPU1}")
    job.until(lambda: "came online: CPU 1" in job.stderr, "the notice")
    guest.run("ln -sf /bin/busybox /tmp/true; taskset 2 /tmp/true")
    job.signal("INT")
    assert job.wait() == 3
    capture = guest.share / "hotplug.axt"
    assert [(gap["cause"], gap["source_name"]) for gap in info(capture, status=3)["gaps"]] == [
        ("detached", "cpu1")]
    auxtap("export", capture, "--to", "perf", "-o", "perf.data", status=3)
    assert re.search(r"\[001\].*filename=/tmp/true", perf("script", "-i", "perf.data").stdout)
