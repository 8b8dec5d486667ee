# SPDX-License-Identifier: MIT
import os
import signal
import tempfile
from pathlib import Path

import pytest

from product import NOBODY, Process

# A shell starts a background job with these ignored, and our programs would inherit that.
for number in signal.SIGINT, signal.SIGQUIT, signal.SIGHUP:
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, signal.SIG_DFL)

# They trace the whole machine or flood it with events, so no two of them may run at once.
MACHINE_WIDE = ("test_bpf_names", "test_devices", "test_export_like_perf", "test_flight",
                "test_flight_endurance", "test_loss", "test_pid_namespace", "test_record",
                "test_report_events", "test_reset", "test_ring_file", "test_samples",
                "test_control", "test_triggers", "test_real_waits", "test_presets",
                "test_probes", "test_counters", "test_scope", "test_recipes")
# Started last, one of these would keep a worker busy long after the others had ended.
LONGEST = ("test_dist", "test_pull", "test_image")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """Under xdist, a file's tests stay with one worker, which makes their fixtures once."""
    if hasattr(config, "workerinput"):
        for item in items:
            group = "machine" if item.path.stem in MACHINE_WIDE else item.path.stem
            item.add_marker(pytest.mark.xdist_group(group))
        items.sort(key=lambda item: item.path.stem not in (*MACHINE_WIDE, *LONGEST))


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    """Tests name their files plainly, and perf keeps its cache out of the real home."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))


@pytest.fixture
def public_folder():
    """One that belongs to NOBODY. pytest's own folders are closed to other users."""
    with tempfile.TemporaryDirectory() as folder:
        os.chown(folder, NOBODY, NOBODY)
        yield Path(folder)


@pytest.fixture
def start(tmp_path):
    """Start programs in the background. Those still running are killed after the test."""
    started = []

    def start_one(*words, **options):
        started.append(Process(tmp_path / f"stderr.{len(started)}", words, **options))
        return started[-1]

    yield start_one
    for process in started:
        process.kill()
