# SPDX-License-Identifier: MIT
"""A live capture keeps the node's os-release and its boot id."""
from pathlib import Path

import pytest

from product import AUXTAP, auxtap, info, run

BOOT_ID = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
OPENBMC = '''ID=openbmc-phosphor
NAME="Phosphor OpenBMC"
VERSION_ID=2.14.0-dev-7
PRETTY_NAME="Phosphor OpenBMC 2.14.0-dev-7"
BUILD_ID="20260302040000"
'''
NAME = "Phosphor OpenBMC 2.14.0-dev-7, 20260302040000"


def record_on(**files):
    """Records on a node that has only these of etc and lib, with that os-release in each."""
    for folder in "etc", "lib":
        Path(folder).mkdir()
        if folder in files:
            Path(folder, "os-release").write_bytes(files[folder].encode())
    # Only the static program can start once /usr/lib is hidden.
    run("unshare", "--mount", "sh", "-ec",
        'mount --bind etc /etc; mount --bind lib /usr/lib; exec "$@"', "sh",
        AUXTAP, "record", "-e", "cs", "-o", "a.axt", "--", AUXTAP, "--version")
    return info("a.axt")


def test_info_shows_both_and_a_replay_has_neither():
    kept = record_on(etc=OPENBMC, lib="NAME=other\n")
    assert (kept["os"], kept["os_release"], kept["boot_id"]) == (NAME, OPENBMC, BOOT_ID)
    assert f"\nos        {NAME}\nboot id   {BOOT_ID}\n" in auxtap("info", "a.axt").stdout
    auxtap("export", "a.axt", "--to", "perf", "-o", "perf.data")
    auxtap("record", "--replay", "perf.data", "-o", "replay.axt")
    assert [info("replay.axt")[key] for key in ("os", "os_release", "boot_id")] == [None] * 3


@pytest.mark.parametrize("files, name", [
    ({"lib": OPENBMC}, NAME),
    ({}, None),
    ({"etc": "\ufeffNAME = 'a \\ b' # c\r\n\tVERSION_ID=1#2 \r"}, "a \\ b, 1#2"),
    ({"etc": 'NAME=x\n#NAME=y\nNAME="\\"q\\" \\$1 \\n"\nNAME_TOO=z'}, '"q" $1 \\n'),
], ids=["fallback", "none", "edited", "quoted"])
def test_the_name_is_read_as_a_shell_would(files, name):
    kept = record_on(**files)
    assert (kept["os"], kept["boot_id"]) == (name, BOOT_ID)


def test_a_long_file_is_cut_at_a_line_and_controls_are_spelled_out():
    head = "NAME=\x1b[2J\n" + "#" * 4070 + "\n"
    assert record_on(etc=head + "VERSION_ID=1234567890123456\n")["os_release"] == head
    assert "os        \\x1b[2J\n" in auxtap("info", "a.axt").stdout
