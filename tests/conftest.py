# SPDX-License-Identifier: MIT
import signal

import pytest

from product import Process

# A shell starts a background job with these ignored, and our programs would inherit that.
for number in signal.SIGINT, signal.SIGQUIT, signal.SIGHUP:
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, signal.SIG_DFL)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    """Tests name their files plainly, and perf keeps its cache out of the real home."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))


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
