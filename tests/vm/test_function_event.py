# SPDX-License-Identifier: MIT
"""The function tracer as an event, which a test may turn on only in a guest."""
from product import info


def test_ftrace_function_is_sampled(guest):
    guest.run("auxtap record -e ftrace:function --filter 'ip == vfs_read' --force "
              "-o /share/function.axt -- dd if=/dev/zero of=/dev/null count=7")
    assert info(guest.share / "function.axt")["samples"] == 7
