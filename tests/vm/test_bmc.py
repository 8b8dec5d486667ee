# SPDX-License-Identifier: MIT
"""The ARMv7 binary under a 32-bit kernel, on QEMU's AST2600."""
import os
import re
import shutil
import time

import pytest

from product import BUILD, ROOT, info, run
from profiles import advised_report, build_nested, registers, script

COMPILER = "arm-linux-gnueabihf-gcc"
pytestmark = pytest.mark.parametrize("guest", ["bmc"], indirect=True)


def test_thumb_profile_warns_of_its_stacks_and_reads_at_a_desk(guest):
    build_nested(guest.share / "nested", "-static", "-mthumb", compiler=COMPILER)
    guest.push("nested")
    said = guest.run("auxtap record -F 200 -g --user-regs --kallsyms -o /share/thumb.axt"
                     " -- /share/nested 2>&1")
    capture = guest.pull("thumb.axt")
    assert "one frame deep" in said
    assert (info(capture)["arch"], info(capture)["complete"]) == ("armv7l", True)
    assert registers(capture) == [f"r{n}" for n in range(11)] + "fp ip sp lr pc".split()
    os.symlink(guest.share, "share")
    report = advised_report(capture, "desk.data", env={**os.environ, "SYSROOT": "."})
    assert "[.] inner" in report and re.search(r"\[k\] [a-z_]+\b", report)


@pytest.mark.parametrize("board", ["ast2600", "ast2500"])
def test_tracepoints_and_the_log_reach_a_collector(guest, uplink, board):
    shutil.copy(BUILD / board / "auxtap", guest.share / board)
    for file in *guest.share.glob("*.pem"), guest.share / board:
        guest.push(file.name)
    guest.run(f"date -s @{int(time.time())}")
    guest.run(f"/share/{board} record -a -e i2c:i2c_write -e kmsg {uplink.options} -- sh -c"
              " 'echo \"<7>fan 3 stalled\" >/dev/kmsg; i2cget -f -y 7 0x50 0x2a; true'")
    assert re.search(r"kmsg: <7> fan 3 stalled\n.*i2c_write: i2c-7 #0 a=050 .*\[2a\]",
                     script(uplink.capture), re.S)


def test_a_log_overrun_is_a_gap_of_the_right_size(guest):
    guest.run("echo on >/proc/sys/kernel/printk_devkmsg")
    job = guest.start("exec auxtap record -e kmsg -o - >/share/log.axt")
    job.wait_for_start()
    # The agent can count the lines that it misses only from one that it has read.
    guest.run("echo '<7>pump 2 started' >/dev/kmsg;"
              " until grep -q 'pump 2 started' /share/log.axt; do usleep 100000; done")
    job.signal("STOP")
    guest.run(f"for n in $(seq 1000); do echo \"<7>line $n {'x' * 500}\"; done >/dev/kmsg")
    job.signal("CONT")
    job.signal("INT")
    assert job.wait() == 3 and "log_buf_len" in job.stderr
    capture = guest.pull("log.axt")
    gap, = info(capture, status=3)["gaps"]
    assert (gap["cause"], gap["source_name"]) == ("log overrun", "kmsg")
    kept = [int(n) for n in re.findall(r"line (\d+) x", script(capture, status=3))]
    assert kept == list(range(kept[0], 1001)) and kept[0] > 1
    # The kernel may have logged a line or two of its own meanwhile.
    assert 0 <= gap["records"] - (kept[0] - 1) <= 3


def test_ring_arithmetic_across_4_gib(guest):
    run(COMPILER, "-static", "-Os", "-mthumb", "-ffunction-sections", "-Wl,--gc-sections",
        "-I", ROOT, "-I", ROOT / "tests/vm/cmocka", "-o", guest.share / "ring",
        ROOT / "tests/unit/test_kernel_ring.c")
    guest.push("ring")
    assert "across_4_gib: passed with a size_t of 4 bytes" in guest.run("/share/ring")
