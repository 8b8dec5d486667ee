# SPDX-License-Identifier: MIT
"""The default buffers fit the memory that the kernel lets any user lock."""
import json
import os
import shutil
from pathlib import Path

import pytest

from product import AUXTAP, run

UNUSED_ID = 54411  # The allowance is shared by all of a user's processes.


def setting(name):
    return int(Path("/proc/sys/kernel", name).read_text())


pytestmark = pytest.mark.skipif(os.getuid() or setting("perf_event_paranoid") not in (0, 1, 2),
                                reason="needs root, and a kernel that limits other users' buffers")


def record(memlock, *words, status=0):
    Path().chmod(0o755)
    shutil.copy(AUXTAP, "auxtap")
    return run("prlimit", f"--memlock={memlock}", "setpriv", "--reuid", UNUSED_ID, "--regid",
               UNUSED_ID, "--clear-groups", "./auxtap", "record", "-e", "cpu-clock", "-o", "-",
               *words, "--", "true", status=status, text=False)


def locked_bytes(memlock):
    return json.loads(record(memlock, "--dry-run", "--json").stdout)["memory"]["kernel_bytes"]


def test_the_defaults_work_with_no_locked_memory_of_ones_own():
    assert record(0).stdout


def test_they_shrink_only_when_they_must():
    page, cpus = os.sysconf("SC_PAGESIZE"), os.sysconf("SC_NPROCESSORS_ONLN")
    usual = cpus * ((512 << 10) + page) + 2 * page
    beyond_the_share = usual - cpus * (setting("perf_event_mlock_kb") << 10)
    if beyond_the_share <= 0:
        pytest.skip("kernel.perf_event_mlock_kb has been raised")
    assert locked_bytes(beyond_the_share) == usual
    assert locked_bytes(beyond_the_share - page) == usual - cpus * (256 << 10)


def test_a_size_that_was_asked_for_is_never_changed():
    assert b"of locked memory" in record(0, "--buffer-size", "64M", status=1).stderr
