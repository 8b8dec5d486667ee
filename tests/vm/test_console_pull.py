# SPDX-License-Identifier: MIT
"""pull through the UART of a guest whose kernel prints there too."""
import contextlib
import os
import random
from pathlib import Path

import pytest

from consoles import busybox_without
from guest import CACHE
from product import BUILD, BUILD_TIMEOUT, auxtap, info, run
from profiles import script
from ptt_model import MIB
from recipes import Recipe

CHATTER = "fan 3 stalled"

# The emulated UART and shell take minutes over the whole agent, which `make test-push` pushes.
# Otherwise it is this: 8 KiB of noise that executes the guest's own copy.
LAUNCHER = """
    .globl _start
_start:
    ldr r3, [sp]
    add r1, sp, #4
    add r2, r1, r3, lsl #2
    add r2, r2, #4
    adr r0, path
    mov r7, #11
    svc 0
path:
    .asciz "/bin/auxtap"
    .incbin "noise"
"""


def program_to_push():
    if os.environ.get("PUSH_WHOLE"):
        return BUILD / "ast2600/auxtap"
    Path("noise").write_bytes(random.Random(1).randbytes(8192))
    run("arm-linux-gnueabihf-gcc", "-marm", "-nostdlib", "-static", "-s", "-x", "assembler", "-",
        "-o", "launcher", input=LAUNCHER)
    return "launcher"


@contextlib.contextmanager
def shell_on_uart(guest, shell):
    """Process 1 reads the console for jobs, so it is frozen meanwhile. Yields a --via command."""
    log = guest.share / "console"
    guest.run("echo on >/proc/sys/kernel/printk_devkmsg")
    job = guest.start(f"""
        mkdir -p /cgroup && mount -t cgroup2 none /cgroup && mkdir -p /cgroup/init || exit
        echo 1 >/cgroup/init/cgroup.procs && echo 1 >/cgroup/init/cgroup.freeze || exit
        while sleep 2; do echo '<2>{CHATTER}' >/dev/kmsg; done &
        echo 1 >/sys/devices/virtual/workqueue/cpumask  # One emulated CPU is faster.
        PS1='uart# ' taskset 1 setsid cttyhack {shell} </dev/console >/dev/console 2>&1
        echo 3 >/sys/devices/virtual/workqueue/cpumask
        kill $!; echo 0 >/cgroup/init/cgroup.freeze; umount /cgroup""")
    job.until(lambda: "uart# " in guest.console(), "the prompt")
    yield f"tail -c0 -f {log} & cat >/proc/{os.getpid()}/fd/{guest.qemu.stdin.fileno()}"
    assert CHATTER in log.read_text(errors="replace")
    guest.qemu.stdin.write(b"exit\r")
    job.wait()


@pytest.mark.parametrize("guest", ["bmc"], indirect=True)
def test_the_console_recipe_with_a_push_to_a_bmc_without_base64(guest):
    busybox_without(["base64", "uudecode"], CACHE / "vm/ast2600/root/bin/busybox",
                    guest.share / "busybox")
    guest.push("busybox")
    with Recipe("console", guest, {"build/ast2600/auxtap": program_to_push()}) as recipe:
        with shell_on_uart(guest, "env PATH=/nowhere /share/busybox sh") as via:
            recipe.replace("/dev/ttyUSB0,115200", f"--via '{via}' --timeout 60s")
            recipe.run("report")
        Path("console.log").write_text(recipe.run("record").stderr)
        recipe.run()
    assert "irq:irq_handler_entry" in script("logged.axt")


def test_a_pcie_trace_comes_through_the_uart(guest, tracer):
    tracer.set(limit=MIB // 4)
    with shell_on_uart(guest, "sh") as via:
        auxtap("pull", "--via", via, "--timeout", "60s", "-o", "out.axt",
               "--", "-e", tracer.event, "--duration", "1s", timeout=BUILD_TIMEOUT)
    assert info("out.axt")["complete"]
    tracer.check(auxtap("export", "out.axt", "--to", "raw", "-o", "-", text=False).stdout)
    assert "HISI PTT data" in script("out.axt", "-D")
