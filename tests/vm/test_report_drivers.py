# SPDX-License-Identifier: MIT
"""report on what the real NVMe, AER and I2C drivers trace and log, for QEMU's devices."""
import shlex

import pytest

from aer_inject import bad_tlp
from product import report

PORT_SLOT = 0x10


def test_nvme_requests_and_injected_errors(guest, drives):
    guest.run("modprobe aer_inject && dmesg -c >/dev/null")  # Other tests have logged such errors.
    script = (f"{bad_tlp(0, PORT_SLOT)}; dd if=/dev/nvme0n1 of=/dev/null bs=4k count=50"
              " iflag=direct; until dmesg | grep -q BadTLP; do :; done")
    guest.run("auxtap record -a -e nvme:nvme_setup_cmd,nvme:nvme_complete_rq,ras:aer_event -e kmsg"
              f" -o /share/drivers.axt -- sh -c {shlex.quote(script)}")
    summary = report(guest.share / "drivers.axt")
    assert [(row["device"], row["issued"], row["completed"])
            for row in summary["requests"]] == [("nvme0n1", 50, 50)]
    assert {"ras:aer_event", "kmsg"} <= {row["name"] for row in summary["by_event"]}
    assert [finding["text"] for finding in summary["findings"]] == [
        "correctable error at 0000:00:10.0: Bad TLP (status 0x00000040)"]


@pytest.mark.parametrize("guest", ["bmc"], indirect=True)
def test_an_absent_i2c_client_is_a_failed_transfer(guest):
    guest.run("auxtap record -a -e i2c:i2c_write,i2c:i2c_read,i2c:i2c_result -o /share/bus.axt --"
              " sh -c 'i2cget -f -y 7 0x33 0; true'")
    summary = report(guest.pull("bus.axt"))
    row, = (row for row in summary["requests"] if row["device"] == "7-0033")
    assert (row["issued"], row["completed"], row["failed"]) == (1, 1, 1)
    assert "7-0033" in {finding["device"] for finding in summary["findings"]}
