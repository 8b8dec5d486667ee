# SPDX-License-Identifier: MIT
"""The core row on the kernel's Arm PMU driver, with the cycle counter that QEMU emulates."""
import re

from product import auxtap, perf

WORK = "-c 1000000 --force -o /share/core.axt -- sh -c 'seq 100000 | md5sum'"


def sampled_events(guest):
    auxtap("export", guest.share / "core.axt", "--to", "perf", "-o", "perf.data")
    return set(re.findall(r"(\S+): ", perf("script", "-F", "event").stdout))


def test_the_default_event_is_cycles(guest):
    guest.run(f"auxtap record {WORK}")
    assert sampled_events(guest) == {"cycles"}


def test_a_group_of_an_alias_and_a_raw_code(guest):
    guest.run(f"auxtap record -e '{{cpu_cycles,r11}}:P' {WORK}")
    assert sampled_events(guest) == {"cpu_cycles", "r11"}
    assert "# group: {cpu_cycles,r11}" in perf("report", "--header-only").stdout


def test_the_drivers_refusals_are_explained(guest):
    def refusal(event):
        return guest.run(f"! auxtap record --dry-run -e '{event}' -a 2>&1")

    assert "does not have this event" in refusal("node-stores")
    assert "make the group smaller" in refusal("{" + ",".join(["r11"] * 40) + "}")
