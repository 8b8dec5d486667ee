# SPDX-License-Identifier: MIT
"""Probes and watchpoints on the kernels of a server and a BMC."""
import pytest

from probed import assert_all_calls_seen, build, hits

on_both = pytest.mark.parametrize("guest", ["server", "bmc"], indirect=True)
ODD_COUNT = 1237
READS = f"dd if=/dev/zero of=/dev/null bs={ODD_COUNT} count=20"


def is_bmc(guest):
    return hasattr(guest, "push")


def record(guest, options):
    guest.run(f"auxtap record --force -o /share/probes.axt {options}")
    return guest.pull("probes.axt")


def refusal(guest, event):
    job = guest.start(f"auxtap record -e {event} -o /dev/null -- true")
    assert job.wait() != 0
    return job.stderr


@on_both
def test_a_kprobe_has_each_call_with_its_argument_and_result(guest):
    count, result = ("r2", "r0") if is_bmc(guest) else ("x2", "x0")
    guest.start(f"while :; do {READS}; done 2>/dev/null")
    capture = record(guest, f"-e kprobe:vfs_read,kretprobe:vfs_read -g -- "
                            f"sh -c '{READS}; {READS}; true'")
    assert sum(hit.registers[count] == ODD_COUNT for hit in hits(capture, "kprobe", "iregs")) == 40
    assert sum(hit.registers[result] == ODD_COUNT
               for hit in hits(capture, "kretprobe", "iregs")) == 40


@on_both
def test_nothing_is_left_after_sigkill(guest):
    guest.run("grep -q debugfs /proc/mounts || mount -t debugfs none /sys/kernel/debug")
    planted = "cat /sys/kernel/debug/kprobes/list /sys/kernel/tracing/[ku]probe_events"
    job = guest.start("exec auxtap record -a -e kprobe:vfs_read -o /dev/null")
    job.wait_for_start()
    assert "vfs_read" in guest.run(planted)
    job.signal("KILL")
    job.wait()
    assert not guest.run(planted)


def test_a_uprobe_has_each_call(guest):
    build(guest.share / "app", compiler="aarch64-linux-gnu-gcc")
    guest.run("cp /share/app /tmp/app")
    capture = record(guest, "-e uprobe:/tmp/app:triple,uretprobe:/tmp/app:triple -- /tmp/app")
    assert_all_calls_seen(capture, "x0", "x1", "x0")


def test_a_watchpoint_names_the_kernel_function_that_wrote(guest):
    capture = record(guest, "-a --kallsyms -e mem:vm_swappiness:w -- "
                            "sh -c 'echo 60 >/proc/sys/vm/swappiness'")
    (guest.share / "kallsyms").write_text(guest.run("cat /proc/kallsyms"))
    found = hits(capture, "mem", "ip,sym", "--kallsyms", guest.share / "kallsyms")
    assert {hit.text.split()[-1] for hit in found} == {"do_proc_dointvec_minmax_conv"}


def test_a_kprobe_is_a_slow_trigger(guest):
    job = guest.start("exec auxtap record --flight --after 0s -a -e kprobe:do_exit --force "
                      "-o /share/w.axt --trigger 'slow:kprobe:hrtimer_nanosleep "
                      "if comm == \"usleep\"..kretprobe:hrtimer_nanosleep,200ms'")
    job.until(lambda: "armed" in job.stderr, "the arming")
    guest.run("usleep 600000")
    job.until(lambda: "and then not kretprobe:hrtimer_nanosleep" in job.stderr, "the trigger")


def test_the_kernels_refusals_are_explained(guest):
    assert "did you mean vfs_read?" in refusal(guest, "kprobe:vfs_raed")
    assert "give the address of one: 0xffff" in refusal(guest, "kprobe:type_show")
    assert "allows no probe there" in refusal(guest, "kprobe:vfs_read+1")


def test_a_row_that_the_board_leaves_out_is_named(bmc):
    assert "not built into this auxtap" in refusal(bmc, "uprobe:/bin/sh:main")
