# SPDX-License-Identifier: MIT
import shutil

import pytest

from bmc import Bmc
from guest import Guest, root_port
from product import BUILD

# This guest's clock counts its own instructions, at 8 ns each, so a busy host does not make its
# handlers long or its tasks starve. While it idles, its clock follows the host's, so its disk is in
# its own kernel and answers at once. It has one CPU, because a second would stand still while the
# first ran.
PC = ["qemu-system-x86_64", "-M", "q35", "-cpu", "Nehalem", "-m", "256M", "-icount", "shift=3",
      "-device", "edu", *root_port(18, "e1000e,romfile=")]


@pytest.fixture(scope="session")
def pc(tmp_path_factory):
    workload = BUILD / "x86_64/workload"
    with Guest("amd64", PC, "x86_64", tmp_path_factory.mktemp("pc"),
               kernel_options="console=ttyS0 tsc=reliable") as guest:
        shutil.copy(workload, guest.share)
        # The program has the same path as on the host, where the report looks for its symbols.
        guest.run(f"""set -e
            mkdir -p '{workload.parent}'
            cp /share/workload '{workload}'
            ln -s '{workload}' /bin
            insmod /modules/faulty.ko
            modprobe -a aer_inject i2c-i801 i2c-dev sd_mod
            modprobe scsi_debug delay=0
            until [ -b /dev/sda ]; do usleep 10000; done
            sysctl kernel.panic_on_oops=0 kernel.printk=1""")
        yield guest


@pytest.fixture(scope="session")
def bmc(tmp_path_factory):
    with Bmc(tmp_path_factory.mktemp("bmc")) as guest:
        shutil.copy(BUILD / "ast2600/workload", guest.share)
        guest.push("workload")
        guest.run("mv /share/workload /bin")
        yield guest
