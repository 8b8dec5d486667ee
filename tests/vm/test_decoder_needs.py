# SPDX-License-Identifier: MIT
"""What perf's decoders need beside a trace: the kernel's patches, and the type of the CPU."""
import pytest

from crafted import exported
from stand_in import PT, SPE, StandIn

TEXT_POKE, CPUID = 20, 9
# The kernel switches these statistics by patching its scheduler.
PATCH = "echo 1 >/proc/sys/kernel/sched_schedstats; echo 0 >/proc/sys/kernel/sched_schedstats"


@pytest.mark.parametrize("guest", ["pc"], indirect=True)
@pytest.mark.parametrize("options, in_kernel", [("// -a", True), ("//", True), ("//u", False)])
def test_a_trace_of_the_kernel_has_the_patches_that_any_task_makes(guest, options, in_kernel):
    StandIn(guest, PT)
    guest.run("rm -f patch.axt go; mkfifo go")
    job = guest.start(f"auxtap record -e {PT}{options} -o patch.axt -- cat go")
    job.wait_for_start()
    guest.run(f"set -e; {PATCH}; : >go")
    assert job.wait() == 0
    guest.run("cp patch.axt /share")
    assert bool(exported(guest.share / "patch.axt").of_type(TEXT_POKE)) == in_kernel
    assert ("perf buildid-cache --kcore" in job.stderr) == in_kernel


def test_the_cpu_id_is_of_a_core_that_has_spe(guest):
    """CPU 0 keeps the emulator's id, and CPU 1 becomes a Neoverse N1 and the only one with SPE."""
    StandIn(guest, SPE)
    midr = "0x00000000410fd0c0"
    covers = {"/sys/devices/system/cpu/cpu1/regs/identification/midr_el1": midr,
              f"/sys/bus/event_source/devices/{SPE}/cpumask": "1"}
    for number, (path, text) in enumerate(covers.items()):
        guest.run(f"echo {text} >cover{number} && mount -o bind cover{number} {path}")
    try:
        guest.run(f"rm -f mixed.axt; auxtap record -a -e {SPE}// -o mixed.axt -- true")
    finally:
        guest.run(f"umount {' '.join(covers)}")
    guest.run("cp mixed.axt /share")
    assert exported(guest.share / "mixed.axt").features[CPUID][4:].rstrip(b"\0") == midr.encode()
