# SPDX-License-Identifier: MIT
"""dump --pretty on the host, against the text of the guests' kernels."""
import pytest

import kernel_text

EVENTS = ["sched:sched_switch", "sched:sched_process_fork", "kmem:*", "timer:*"]


def test_meanings_on_arm64(guest):
    guest.run(kernel_text.recording_script(EVENTS, "/share"))
    kernel_text.check(guest.share)


@pytest.mark.parametrize("guest", ["bmc"], indirect=True)
def test_meanings_on_a_32_bit_kernel(guest):
    guest.run(kernel_text.recording_script(EVENTS, "/share"))
    guest.pull("both.axt")
    guest.pull("both.txt")
    kernel_text.check(guest.share)
