# SPDX-License-Identifier: MIT
"""The kernel's driver for the Cortex-A9's PMU, which refuses every exclude flag.

Events are only opened. The board has no network here, so the binary and the commands travel in the
initramfs.
"""
import shutil
from pathlib import Path

from guest import BUILD_GUEST, CACHE, TIMEOUT
from product import BUILD, run

COMMANDS = """#!/bin/busybox sh
/bin/busybox --install -s /bin
mkdir /proc /sys; mount -t proc proc /proc; mount -t sysfs sysfs /sys
for event in cycles cycles:u; do
    /auxtap record --dry-run -a -e $event -o /capture.axt; echo "$event exits with $?"
done
reboot -f
"""


def test_cycles_opens_and_a_modifier_is_refused_for_its_true_cause():
    files = CACHE / "vm/ast2600"
    run(BUILD_GUEST, "ast2600", files, timeout=None)
    [device_tree] = files.glob("root/usr/lib/*/vexpress-v2p-ca9.dtb")
    shutil.copy(BUILD / "ast2500/auxtap", ".")  # The other ARM binary needs a later core.
    Path("commands").write_text(COMMANDS)
    Path("commands").chmod(0o755)
    added = run("cpio", "-o", "-H", "newc", input=b"auxtap\ncommands\n", text=False).stdout
    Path("initrd").write_bytes((files / "initrd").read_bytes() + added)

    console = run("qemu-system-arm", "-M", "vexpress-a9", "-m", "256M", "-nodefaults", "-no-reboot",
                  "-display", "none", "-serial", "stdio", "-kernel", files / "Image",
                  "-dtb", device_tree, "-initrd", "initrd", "-append",
                  "console=ttyAMA0 rdinit=/commands panic=-1 quiet cryptomgr.notests",
                  timeout=TIMEOUT).stdout
    assert "armv7_cortex_a9" in console and "cycles exits with 0" in console, console
    assert "cannot count user space, the kernel or guests apart" in console
    assert "cycles:u exits with 1" in console
