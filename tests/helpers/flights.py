# SPDX-License-Identifier: MIT
"""Arms a flight recorder, and makes events that it can record or fire on."""
import os

import pytest

from product import AUXTAP

# A system call that nothing else makes, with an argument that a filter can pick.
MARK = "syscalls:sys_enter_getpgid"
# Any test may make a mark at any time. Only the files in MACHINE_WIDE, which take turns, use the
# numbers from here up, so only those numbers are safe in a filter that watches the whole machine.
FIRST_EXCLUSIVE = 5_000_000
# The options that record the marks of this process alone, and deliver them promptly.
MARKS_ONLY = "-e", MARK, "--flush", "10ms", "--per-thread", "-p", os.getpid()


def mark(number=4000001):
    with pytest.raises(ProcessLookupError):
        os.getpgid(number)


def arm(start, *words, program=AUXTAP, **options):
    agent = start(program, "record", "--flight", "--after", "0s", *words, **options)
    agent.wait_for("armed")
    return agent
