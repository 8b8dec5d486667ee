# SPDX-License-Identifier: MIT
"""A flight recorder's files across restarts, and under --keep-size."""
import os
import shutil
import signal
from pathlib import Path

import pytest

from product import AUXTAP, NOBODY, auxtap, info, wait_until

FLIGHT = "record", "-e", "cpu-clock:u", "--flight", "--after", "0s", "-o"


def window(*words, name="w.axt"):
    """One run, whose command fails and so fires one window."""
    return auxtap(*FLIGHT, name, *words, "false").stderr


def listed(folder="."):
    return {name for name in os.listdir(folder) if not name.startswith("stderr")}


@pytest.mark.parametrize("first, nth", [("w.axt", "w-{}.axt"), ("w", "w-{}"),
                                        ("a-1.b.axt", "a-1.b-{}.axt")])
def test_a_restart_numbers_on_from_the_highest(first, nth):
    for _ in range(3):
        window(name=first)
    assert len({info(name)["id"] for name in (first, nth.format(2), nth.format(3))}) == 3
    os.remove(first)
    os.rename(nth.format(3), nth.format(9))
    window(name=first)
    assert listed() == {nth.format(n) for n in (2, 9, 10)}


def test_force_starts_over_but_not_under_keep_size():
    window()
    before = info("w.axt")["id"]
    window("--force")
    assert listed() == {"w.axt"} and info("w.axt")["id"] != before
    window("--force", "--keep-size", "1G")
    assert listed() == {"w.axt", "w-2.axt"}


def test_the_oldest_go_and_no_more_than_need_be():
    window()
    size = os.path.getsize("w.axt")
    os.truncate("w.axt", 100 * size)
    for number in 2, 3, 7, 10:
        shutil.copy("w.axt", f"w-{number}.axt")
    assert window("--keep-size", 250 * size).count("deleted") == 3
    assert listed() == {"w-7.axt", "w-10.axt", "w-11.axt"}
    window("--keep-size", 1)
    assert listed() == {"w-12.axt"} and info("w-12.axt")["complete"]


def test_other_files_are_neither_counted_nor_deleted():
    window(name="kept.axt")
    for name in "w-02.axt", "w-1.axt", "w-0.axt", "w-2-2.axt", "w-2.axt.bak", "ww.axt":
        shutil.copy("kept.axt", name)
    auxtap("record", "-e", "cpu-clock:u", "-o", "w.axt", "true")
    Path("w-2.axt").write_bytes(bytes(20 << 20))
    Path("w-3.axt").symlink_to("kept.axt")
    Path("w-4.axt").mkdir()
    os.mkfifo("w-5.axt")
    Path("w-2026.axt").write_text("notes")
    others = listed()
    window("--keep-size", "10M")
    window("--keep-size", "10M")
    assert listed() == others | {"w-6.axt", "w-7.axt"}
    window("--keep-size", 1)
    assert listed() == others | {"w-8.axt"}


def fire(agent, path):
    agent.signal(signal.SIGUSR2)
    agent.wait_for(f"wrote {path}\n")


def test_a_file_that_took_a_windows_place_meanwhile_stays(start):
    agent = start(AUXTAP, *FLIGHT, "w.axt", "--keep-size", 1, "--dumps", 2, "sleep", 1000)
    agent.wait_for("armed")
    fire(agent, "w.axt")
    Path("w.axt").write_text("notes")
    fire(agent, "w-2.axt")
    agent.finish()
    assert listed() == {"w.axt", "w-2.axt"}


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can change its user")
def test_a_confined_user_deletes_them_too(start, public_folder):
    folder = public_folder
    words = "--user", f"{NOBODY}:{NOBODY}", "--keep-size", 1
    window(*words, name=f"{folder}/w.axt")
    agent = start(AUXTAP, *FLIGHT, f"{folder}/w.axt", *words, "sleep", 1000)
    agent.wait_for("armed")
    for name in "w-2.axt", "w-3.axt":
        fire(agent, f"{folder}/{name}")
        wait_until(lambda name=name: listed(folder) == {name}, "the older one to go")
    agent.signal(signal.SIGTERM)
    agent.finish()
    os.chmod(folder, 0o300)
    assert "cannot list" in auxtap(*FLIGHT, f"{folder}/w.axt", *words, "false", status=1).stderr
