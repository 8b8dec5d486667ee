# SPDX-License-Identifier: MIT
"""Synthetic logs, in the words and at the levels that Linux uses on each of our machines."""
import pytest

from crafted_events import MS, S, Events
from product import auxtap, report

X86_OOPS = """\
<1>BUG: kernel NULL pointer dereference, address: 0000000000000008
<1>#PF: supervisor write access in kernel mode
<1>#PF: error_code(0x0002) - not-present page
<6>PGD 0 P4D 0
<4>Oops: Oops: 0002 [#1] PREEMPT SMP NOPTI
<4>CPU: 1 UID: 0 PID: 77 Comm: fan control Tainted: G           O       6.12.0 #1
<4>RIP: 0010:fan_set+0x1c/0x40 [fans]
<4>Call Trace:
<4> ? __die+0x23/0x70
<4> vfs_write+0xf8/0x450
<4>RIP: 0033:0x7f0000001000
<4>---[ end trace 0000000000000000 ]---
<4>RIP: 0010:fan_set+0x1c/0x40 [fans]"""
ARM64_OOPS = """\
<1>Unable to handle kernel paging request at virtual address ffff800010000000
<1>Mem abort info:
<1>  ESR = 0x0000000096000007
<1>swapper pgtable: 4k pages, 48-bit VAs, pgdp=0000000041000000
<0>Internal error: Oops: 0000000096000007 [#1] SMP
<4>CPU: 0 PID: 77 Comm: sensord Not tainted 6.1.0 #1
<4>pc : read_sensor+0x14/0x30
<0>Code: d503201f d2800001 52800000 d503233f (b9000020)
<4>---[ end trace 0000000000000000 ]---"""
ARM_OOPS = """\
<1>8<--- cut here ---
<1>Unable to handle kernel NULL pointer dereference at virtual address 00000000 when write
<1>[00000000] *pgd=00000000
<0>Internal error: Oops: 805 [#1] SMP ARM
<4>CPU: 0 PID: 77 Comm: sensord Kdump: loaded Not tainted 6.6.0 #1
<4>PC is at read_sensor+0x8/0x10
<1>Register r0 information: NULL pointer
<0>Process sensord (pid: 77, stack limit = 0x(ptrval))
<0>1e40: 00000000 00000001
<0> read_sensor from vfs_read+0xa0/0x2b0
<4>---[ end trace 0000000000000000 ]---"""
HUNG = """\
<3>INFO: task kworker/0:1:77 blocked for more than 122 seconds.
<3>      Not tainted 6.15.0 #1
<3>"echo 0 > /proc/sys/kernel/hung_task_timeout_secs" disables this message.
<6>Call Trace:
<6> __schedule+0x3e3/0xb40
<6> ? guess+0x1/0x2
<6> schedule_preempt_disabled+0x15/0x30
<6> __mutex_lock+0x3d0/0x6d0
<6> fan_poll+0x20/0x50 [fans]
<6> process_one_work+0x174/0x330
<6> worker_thread+0x251/0x390
<3>INFO: task kworker/0:1:77 is blocked on a mutex likely owned by task flasher:80."""
KASAN = """\
<3>==================================================================
<3>BUG: KASAN: slab-out-of-bounds in parse_fru+0x40/0x90
<3>Read of size 1 at addr ffff888001234567 by task frud/77
<3>CPU: 0 PID: 77 Comm: frud Not tainted 6.1.0 #1
<3>The buggy address belongs to the object at ffff888001234500
<3>=================================================================="""
NULL_POINTER = "Oops: BUG: kernel NULL pointer dereference, address: 0000000000000008"
OOM = "Memory cgroup out of memory: Killed process 77 (a (b)) total-vm:90000kB, anon-rss:80000kB"


def logged(*reports):
    capture = Events()
    for number, lines in enumerate(reports):
        capture.log((number + 1) * 10 * S, *lines.splitlines())
    return capture.save()


@pytest.mark.parametrize("lines, kind, task, text", [
    (X86_OOPS, "kernel_crash", "fan control",
     NULL_POINTER + "; in fan_set [fans]; the task was fan control (77)"),
    (ARM64_OOPS, "kernel_crash", "sensord",
     "Oops: Unable to handle kernel paging request at virtual address ffff800010000000; "
     "in read_sensor; the task was sensord (77)"),
    (ARM_OOPS, "kernel_crash", "sensord",
     "Oops: Unable to handle kernel NULL pointer dereference at virtual address 00000000 when "
     "write; in read_sensor; the task was sensord (77)"),
    ("<4>divide error: 0000 [#2] SMP", "kernel_crash", None, "Oops: divide error: 0000 [#2] SMP"),
    ("<2>kernel BUG at fs/a.c:7!\n<4>invalid opcode: 0000 [#1] SMP", "kernel_crash", None,
     "Oops: kernel BUG at fs/a.c:7!"),
    (KASAN, "kernel_crash", "frud",
     "BUG: KASAN: slab-out-of-bounds in parse_fru+0x40/0x90; the task was frud (77)"),
    ("<0>Kernel panic - not syncing: sysrq\n<0>Kernel Offset: disabled\n"
     "<0>---[ end Kernel panic - not syncing: sysrq ]---", "kernel_crash", None,
     "Kernel panic - not syncing: sysrq"),
    ("<4>------------[ cut here ]------------\n<4>WARNING: CPU: 0 PID: 77 at a.c:3 f+0x1/0x2\n"
     "<4>CPU: 0 PID: 77 Comm: sh Not tainted 6.1.0\n<4>RIP: 0010:f+0x1/0x2", "kernel_warning", "sh",
     "WARNING: CPU: 0 PID: 77 at a.c:3 f+0x1/0x2; the task was sh (77)"),
    ("<4>WARNING: at a.c:3 f+0x1/0x2 [fans]\n<4>RIP: 0010:f+0x1/0x2 [fans]", "kernel_warning",
     None, "WARNING: at a.c:3 f+0x1/0x2 [fans]"),
    ("<3>BUG: bad spinlock\n<4>RIP: 0010:lock+0x1/0x2", "kernel_crash", None,
     "BUG: bad spinlock; in lock"),
    ("<4>hog invoked oom-killer: order=0\n<4>CPU: 0 PID: 9 Comm: hog Not tainted 6.1.0\n<3>" + OOM,
     "oom_kill", "a (b)", OOM),
    (HUNG, "hung_task", "kworker/0:1",
     "INFO: task kworker/0:1:77 blocked for more than 122 seconds; a mutex likely owned by task "
     "flasher:80; in __mutex_lock, called from fan_poll [fans], called from process_one_work"),
    ("<0>watchdog: BUG: soft lockup - CPU#1 stuck for 26s! [spin:77]\n"
     "<4>CPU: 1 PID: 77 Comm: spin Not tainted 6.1.0\n<4>RIP: 0010:udelay+0x5/0x10\n"
     "<4> asm_sysvec_apic_timer_interrupt+0x1/0x2\n<4> udelay+0x5/0x10\n<4> poll_ready+0x1/0x2\n"
     "<4> vfs_write+0x1/0x2", "lockup", "spin",
     "watchdog: BUG: soft lockup - CPU#1 stuck for 26s! [spin:77]; in udelay, called from "
     "poll_ready; the task was spin (77)"),
    ("<3>rcu: INFO: rcu_preempt detected stalls on CPUs/tasks:\n<3>rcu: \\x091-...0: (1 GPs)\n"
     "<3>\\x09(detected by 0, t=5252 jiffies)", "lockup", None,
     "rcu: INFO: rcu_preempt detected stalls on CPUs/tasks:"),
    ("<4>{1}[Hardware Error]: Hardware error from APEI Generic Hardware Error Source: 0\n"
     "<0>{1}[Hardware Error]: event severity: recoverable\n"
     "<0>{1}[Hardware Error]:   section_type: memory error", "log_error", None,
     "{1}[Hardware Error]: Hardware error from APEI Generic Hardware Error Source: 0; "
     "memory error"),
    ("<4>sched: RT throttling activated", "cpu_throttling", None, "sched: RT throttling activated"),
    ("<11>Out of memory: Killed process 77 (a)", "log_error", None,
     "a program logged: Out of memory: Killed process 77 (a)")])
def test_a_report_of_many_lines_is_one_finding(lines, kind, task, text):
    finding, = report(logged(lines))["findings"]
    assert (finding["kind"], finding["task"], finding["text"]) == (kind, task, text)
    assert finding["tid"] == (task and 77)
    assert sum(event["is_centre"] for event in finding["events"]) == 1


def test_lines_below_error_level_are_no_findings():
    capture = logged("<6>eth0: link up\n<4>slow: slot 3 [#1] is late\n<12>WARNING: from a program\n"
                     "<7>DEBUG: Oops is a word\n<3> ")
    assert report(capture)["findings"] == []
    text = auxtap("report", capture).stdout
    checked, unchecked = text.split("\nChecked\n")[1].split("\nNot checked\n")
    assert "Findings: none in what could be checked" in text and "kernel's log" in checked
    assert "packets, for want of skb:kfree_skb of all tasks (record --preset net)" in unchecked


@pytest.mark.parametrize("systems, line, is_checked", [
    ([], "<6>eth0: link up", False), (["ras"], "<6>eth0: link up", True),
    ([], "nvme 0000:01:00.0: PCIe Bus Error: severity=Correctable", True)])
def test_a_log_gives_no_all_clear_for_pcie_that_may_not_be_there(systems, line, is_checked):
    capture = Events(*systems)
    capture.log(S, line)
    checked = {check["subject"]: check["checked"] for check in report(capture.save())["checks"]}
    assert checked["PCIe errors that AER reports"] == is_checked


@pytest.mark.parametrize("trace", [X86_OOPS, HUNG])
def test_an_error_in_the_middle_of_a_trace_is_not_lost(trace):
    lines = trace.splitlines()
    lines.insert(3, "<3>I/O error, dev vda, sector 8")
    first, second = report(logged("\n".join(lines)))["findings"]
    assert "fan_" in first["text"] and second["text"] == "I/O error, dev vda, sector 8"


def test_repeats_are_counted_but_devices_and_errors_are_kept_apart():
    line = "<3>{}: read of 0x{:x} at sector {} failed: {}"
    lines = [line.format(device, 160 + sector, sector, error) for sector in range(150)
             for device, error in [("nvme0n1", -5), ("nvme1n1", -5), ("nvme1n1", -110),
                                   ("hwmon 3-0050", -5), ("hwmon 4-0050", -5),
                                   ("igb 0000:01:00.0", -5), ("igb 0000:01:00.1", -5)]]
    findings = report(logged("\n".join(lines)))["findings"]
    assert [(finding["text"], finding["count"]) for finding in findings] == [
        (line[3:], 150) for line in lines[:7]]


def test_the_summary_is_worst_first_and_the_list_in_order_of_time():
    errors = "\n".join(f"<3>driver{number}: failed" for number in range(300))
    capture = logged(errors, "<3>" + OOM, X86_OOPS, X86_OOPS)
    result = report(capture)
    times = [finding["time_ns"] for finding in result["findings"]]
    assert times == sorted(times) and result["finding_counts"]["log_error"] == 300
    assert [result["findings"][index]["kind"] for index in result["summary"][:3]] == [
        "kernel_crash", "oom_kill", "log_error"]
    top = auxtap("report", capture).stdout.splitlines()[:10]
    assert NULL_POINTER in top[3] and top[3].endswith("(2 times)") and OOM in top[4]


def test_an_incident_follows_the_selection():
    capture = logged("<3>" + OOM, X86_OOPS, "<3>other")
    for words, kinds in [(("--task", "a (b)"), ["oom_kill"]), (("--cpu", "1"), ["kernel_crash"]),
                         (("--time", "25s-"), ["log_error"])]:
        assert [finding["kind"] for finding in report(capture, *words)["findings"]] == kinds


def test_a_choice_of_cpus_does_not_clear_the_whole_log():
    text = auxtap("report", logged("<3>" + OOM, X86_OOPS), "--cpu", "1").stdout
    assert "only those reports in the kernel's log that name" in text and "OOM kills" not in text


def test_a_log_line_stays_text():
    capture = Events()
    capture.log(MS, "bad \x1b[2J line")
    text = auxtap("report", capture.save()).stdout
    assert "\x1b" not in text and "bad \\x1b[2J line" in text
