# SPDX-License-Identifier: MIT
"""Guests that boot again after a reset, with memory that keeps its content through it."""
from bmc import Bmc
from guest import ONE_THREAD, Guest
from product import run
from recipes import blocks

PANIC = "echo c >/proc/sysrq-trigger"
WATCHDOG = "watchdog -F -T 1 -t 1000 /dev/watchdog0"  # It is fed too late.
MIB = 1 << 20


def add_node(tree, node, *cells, **properties):
    run("fdtput", "-p", "-t", "x", tree, node, "reg", *(f"{cell:x}" for cell in cells))
    for name, text in properties.items():
        run("fdtput", "-t", "s", tree, node, name, text)


class Resetting:
    after_reset = []

    def reset(self, command):
        """Run a command that resets the machine, and wait for the next boot."""
        ready = self.share / "ready"
        ready.unlink()
        self.start(command)
        self.jobs = []
        self.until(ready.exists, "the next boot")


class ResettingBmc(Resetting, Bmc):
    """Its device tree includes the file that docs/recipes/reset.md gives."""

    def wiring(self, files):
        board = run("dtc", "-I", "dtb", files / "dtb").stdout
        included = dict(blocks("reset"))["dts"]
        run("dtc", "-O", "dtb", "-o", self.share / "dtb", input=board + included)
        return super().wiring(self.share)


class ResettingServer(Resetting, Guest):
    """The top of its RAM is kept from the kernel, for /dev/pmem0 and for ramoops."""
    MACHINE = ["qemu-system-aarch64", "-M", "virt,gic-version=3", "-cpu", "cortex-a72",
               "-m", "512M", *ONE_THREAD]
    PMEM, RAMOOPS = 0x5c000000, 0x5f000000

    def __init__(self, share):
        tree = share / "dtb"
        run(*self.MACHINE, "-nodefaults", "-display", "none", "-M", f"dumpdtb={tree}")
        add_node(tree, "/pmem", 0, self.PMEM, 0, 32 * MIB, compatible="pmem-region")
        super().__init__("arm64", [*self.MACHINE, "-dtb", tree], "arm64", share,
                         "console=ttyAMA0 mem=448M")

    def load_drivers(self):
        self.run(f"modprobe ramoops mem_address={self.RAMOOPS} mem_size={MIB} record_size=65536 &&"
                 " mount -t pstore pstore /sys/fs/pstore && modprobe -a nd_pmem of_pmem &&"
                 " until [ -e /dev/pmem0 ]; do sleep 0.1; done")
