# SPDX-License-Identifier: MIT
"""Profiles taken on arm64 and ARMv7, and read on the host."""
import os
import re

import pytest

from product import perf
from profiles import advised_report, assert_shares_equal_perfs, build_compared, registers, script

USUAL = [f"x{n}" for n in range(30)] + ["lr", "sp", "pc"]


def record(guest, options):
    build_compared(guest.share / "nested", "-static", prefix="aarch64-linux-gnu-")
    (guest.share / "profile.axt").unlink(missing_ok=True)
    guest.run(f"auxtap record -F 200 {options} -o /share/profile.axt -- /share/nested")
    return guest.share / "profile.axt"


def refusal(guest, options):
    job = guest.start(f"auxtap record {options} -o /dev/null -- true")
    assert job.wait() == 1
    return job.stderr


def test_user_and_kernel_symbols_show_on_the_host(guest):
    capture = record(guest, "-e cpu-clock --kallsyms -g")
    os.symlink(guest.share, "share")
    report = advised_report(capture, env={**os.environ, "SYSROOT": "."})
    assert "[.] inner" in report and "[.] main" in report and "[k] el0t_64_sync" in report
    assert "[k] el0t_64_sync" not in perf("report", "--symfs", ".").stdout


def assert_inner_leads(profile):
    assert [row for row in profile["by_symbol"] if row["binary"] == "nested"][0]["name"] == "inner"
    assert any(row["binary"] == "[kernel.kallsyms]" and not row["name"].startswith("[")
               for row in profile["by_symbol"])


def test_arm64_shares_equal_perfs(guest):
    capture = record(guest, "-e cpu-clock --kallsyms -g")
    os.symlink(guest.share, "share")
    assert_inner_leads(assert_shares_equal_perfs(capture, "--symfs", "."))


@pytest.mark.parametrize("instructions", ["-marm", "-mthumb"])
def test_armv7_shares_equal_perfs(bmc, instructions):
    build_compared(bmc.share / "nested", "-static", instructions, prefix="arm-linux-gnueabihf-")
    bmc.push("nested")
    bmc.run("auxtap record -F 200 -e cpu-clock --kallsyms -g --force -o /share/profile.axt "
            "-- /share/nested")
    os.symlink(bmc.share, "share")
    assert_inner_leads(assert_shares_equal_perfs(bmc.pull("profile.axt"), "--symfs", "."))


def test_vg_is_recorded_with_sve(guest):
    assert registers(record(guest, "-e cycles --user-regs")) == USUAL + ["vg"]
    vector_bytes = int(guest.run("cat /proc/sys/abi/sve_default_vector_length"))
    shown = script(record(guest, "-e cycles --user-regs=vg"), "-F", "uregs")
    assert {int(vg, 16) for vg in re.findall(r"vg:(\w+)", shown)} == {vector_bytes // 8}


def test_vg_needs_a_core_event(guest):
    assert registers(record(guest, "-e cpu-clock --user-regs")) == USUAL
    assert "only a core PMU's events" in refusal(guest, "-e cpu-clock --user-regs=vg")


@pytest.mark.parametrize("guest", ["server_without_sve"], indirect=True)
def test_vg_is_explained_without_sve(guest):
    assert registers(record(guest, "-e cycles --user-regs")) == USUAL
    assert "has no SVE" in refusal(guest, "-e cycles --user-regs=sp,vg")
