# SPDX-License-Identifier: MIT
"""list, record --dry-run, and the refusals that can be staged without changing the machine."""
import json
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

from collectors import collector, keys  # noqa: F401
from product import AUXTAP, auxtap, info, run

NOBODY = {"user": 65534, "group": 65534, "extra_groups": []}
PARANOIA = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())

needs_default_paranoia = pytest.mark.skipif(
    PARANOIA != 2, reason="kernel.perf_event_paranoid is not 2; the VM's tests stage each level")


def dry_run(*words, **options):
    return json.loads(auxtap("record", "--dry-run", "--json", *words, **options).stdout)


def statuses(done):
    return {pmu["name"]: pmu for pmu in json.loads(done.stdout)["pmus"]}


def tree(variable, files):
    """An environment in which the variable names a folder with these files."""
    for name, text in files.items():
        path = Path(variable, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{text}\n")
    return {**os.environ, variable: str(Path(variable).resolve())}


@pytest.fixture
def own_copy(tmp_path):
    tmp_path.chmod(0o777)
    shutil.copy(AUXTAP, "auxtap")
    return "./auxtap"


def test_a_dry_run_gives_the_attrs_under_the_kernels_names():
    plan = dry_run("-e", "{cpu-clock/period=5000/,page-faults}:u", "-e", "sched:sched_switch",
                   "--filter", "prev_pid == 1", "-C", 0)
    clock, faults, switch = plan["events"]
    assert clock.items() >= {"pmu": "software", "cpus": [0], "type": 1, "sample_period": 5000,
                             "exclude_kernel": 1, "exclude_user": 0, "precise_ip": 0,
                             "disabled": 1, "leader": None}.items()
    assert "sample_freq" not in clock and "sample_period" not in faults
    assert (faults["leader"], faults["disabled"], faults["freq"]) == (0, 0, 1)
    assert (switch["name"], switch["filter"]) == ("sched:sched_switch", "prev_pid == 1")
    assert plan["sideband"].items() >= {"config": 9, "mmap2": 1, "comm_exec": 1, "task": 1,
                                        "sample_id_all": 1, "use_clockid": 0}.items()


def test_a_dry_run_maps_but_enables_runs_and_writes_nothing(tmp_path):
    run("strace", "-f", "-o", "calls", AUXTAP, "record", "--dry-run", "-e", "cs", "touch", "ran")
    calls = Path("calls").read_text()
    assert "MAP_SHARED" in calls and "IOC_ENABLE" not in calls and calls.count("execve(") == 1
    assert os.listdir(tmp_path) == ["calls"]


@pytest.mark.parametrize("words", [["record", "--dry-run"], ["list"]])
def test_nothing_is_opened_under_sysfs_path(words):
    env = tree("SYSFS_PATH", {"devices/system/cpu/online": "0-63",
                              "bus/event_source/devices/software/type": 1})
    done = run("strace", "-o", "calls", AUXTAP, *words, "--json", env=env)
    assert json.loads(done.stdout)["tried"] is False
    assert "perf_event_open" not in Path("calls").read_text()


@pytest.mark.parametrize("words", [
    ["-e", "sched:sched_switch", "--filter", "nonsense == 1"], ["-e", "cpu-clokc"],
    ["-e", "cpu-clock", "-F", 2000000000], ["-e", "cs", "no-such-program"],
    ["-e", "cs", "-p", 4194304]])
def test_a_dry_run_is_refused_as_the_real_run_is(words):
    real, dry = (auxtap("record", *form, *words, status=None) for form in ([], ["--dry-run"]))
    assert real.returncode and (dry.returncode, dry.stderr) == (real.returncode, real.stderr)


def mapped_bytes(pid):
    """The kernel's buffers, and what auxtap reserved: it keeps just that from its children."""
    kernel = reserved = 0
    for area in re.split(r"\n(?=[0-9a-f]+-)", Path(f"/proc/{pid}/smaps").read_text()):
        size = 1024 * int(re.search(r"^Size: +(\d+)", area, re.M)[1])
        if "[perf_event]" in area:
            kernel += size
        elif "dc" in area.partition("VmFlags:")[2].split():
            reserved += size
    return kernel, reserved


@pytest.mark.parametrize("over_tls", [False, True])
@pytest.mark.parametrize("words", [[], ["--ring", "200001", "--buffer-size", "16K", "-C", 0],
                                   ["--workers", 3]])
def test_the_memory_is_what_a_real_run_maps(start, request, over_tls, words):
    output = request.getfixturevalue("collector").output() if over_tls else []
    words = ["-e", "cs", *words, *output]
    memory = dry_run(*words)["memory"]
    text = auxtap("record", "--dry-run", *words).stdout
    agent = start(AUXTAP, "record", *words)
    agent.wait_for("Ctrl-C")
    kernel, reserved = mapped_bytes(agent.pid)
    assert memory["kernel_bytes"] == kernel
    assert memory["ring_bytes"] + memory["working_bytes"] == reserved
    assert memory["total_bytes"] == kernel + reserved
    assert re.search(rf"total +{kernel + reserved} bytes", text)


def test_list_has_every_pmu_in_sysfs():
    pmus = statuses(auxtap("list", "--json"))
    assert set(pmus) >= set(os.listdir("/sys/bus/event_source/devices"))
    assert [pmus[name]["status"] for name in ("software", "tracepoint", "breakpoint")] == [
        "usable"] * 3
    assert re.search(r"^software +usable$", auxtap("list").stdout, re.M)


@needs_default_paranoia
def test_list_tells_a_user_what_blocks_a_pmu(own_copy):
    done = run(own_copy, "list", "--json", **NOBODY)
    software, tracepoint = (statuses(done)[name] for name in ("software", "tracepoint"))
    assert software["status"] == "usable" and "user space only" in software["advice"][0]
    assert tracepoint["status"] == "blocked" and tracepoint["cause"]
    assert "sudo " in tracepoint["advice"][0] and not done.stderr


def test_list_searches_events():
    def found(*words):
        events = json.loads(auxtap("list", "--json", *words).stdout)["events"]
        return [event["name"] for event in events]

    assert found("sched:sched_wak*_new", "task-cl") == ["task-clock", "sched:sched_wakeup_new"]
    assert "sched:sched_switch" in found("SWITCH") and "context-switches" in found("switch")
    assert re.fullmatch(r"cpu-clock +software\n", auxtap("list", "cpu-clock").stdout)
    assert "no-such" in auxtap("list", "no-such", status=1).stderr


@pytest.mark.parametrize("words, expected", [
    (["-e", "xyzzyplugh"], "auxtap list WORD"),
    (["-e", "sched:sched_switch", "--filter", "pid == 1"], "fields are prev_comm, prev_pid, "),
    (["--json"], "only to --dry-run"),
    (["--dry-run", "--replay", "x"], "only to a live trace")])
def test_a_mistake_is_named(words, expected):
    done = auxtap("record", *words, status=None)
    assert done.returncode and expected in done.stderr


PORT = {"bus/pci/drivers/pcieport/0000:00:1c.0/x": ""}


@pytest.mark.parametrize("files, expected", [
    ({}, "drives no PCIe port"),
    (PORT, "CONFIG_PCIEAER"),
    ({**PORT, "bus/pci_express/drivers/aer/bind": ""}, "pcie_ports=native"),
    ({**PORT, "bus/pci_express/drivers/aer/0000:00:1c.0:pcie002/x": ""}, None)])
def test_an_aer_trace_that_cannot_fill_is_warned_of(files, expected):
    env = {**tree("SYSFS_PATH", files),
           **tree("TRACEFS_PATH", {"events/ras/aer_event/id": 7})}
    said = auxtap("record", "--dry-run", "-e", "ras:aer_event", env=env).stderr
    assert expected in said if expected else not said


@needs_default_paranoia
def test_the_advised_capabilities_lift_the_refusal(own_copy):
    words = [own_copy, "record", "-e", "cpu-clock", "-a", "true"]
    fix = re.search(r"sudo (setcap .*)", run(*words, status=1, **NOBODY).stderr)[1]
    assert shlex.split(fix)[-1] == str(Path(own_copy).resolve())
    run("sh", "-c", fix)
    run(*words, **NOBODY)


@needs_default_paranoia
def test_root_in_a_user_namespace_is_told_that_it_does_not_count():
    said = run("unshare", "--map-root-user", AUXTAP, "record", "-e", "cs", "-a", status=1).stderr
    assert "perf_event_paranoid=0" in said and "user namespace" in said


# Runs its arguments under a filter that answers perf_event_open as a container's does.
CONFINE = r"""
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(int argc, char **argv)
{
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ 4, code });
    return execv(argv[1], argv + 1);
}
"""


def test_a_seccomp_filter_is_not_taken_for_the_paranoid_level(own_copy):
    run("cc", "-x", "c", "-o", "confine", "-", input=CONFINE)
    said = run("./confine", own_copy, "record", "-e", "cs", "-a", status=1, **NOBODY).stderr
    assert "seccomp filter forbids" in said and "paranoid" not in said


def test_the_advised_number_of_descriptors_is_enough():
    words = [AUXTAP, "record", "-e", "sched:*", "true"]
    said = run("prlimit", "--nofile=20", *words, status=1).stderr
    run("prlimit", re.search(r"sudo prlimit --pid \$\$ (--nofile=\d+)", said)[1], *words)


def test_a_command_that_ends_leaves_no_gap():
    auxtap("record", "-e", "page-faults", "sh", "-c", "exec true")
    assert info("auxtap.axt")["gaps"] == []


@needs_default_paranoia
def test_a_set_id_program_that_ends_the_trace_leaves_a_gap(start, own_copy):
    shutil.copy(shutil.which("sleep"), "sleep")
    os.chown("sleep", 0, 65533)
    os.chmod("sleep", 0o2755)
    agent = start(own_copy, "record", "-e", "page-faults", "env", "./sleep", 600, **NOBODY)
    agent.wait_for("ran a set-id program")
    agent.popen.terminate()
    agent.finish(3)
    assert [gap["cause"] for gap in info("auxtap.axt", status=3)["gaps"]] == ["detached"]
