# SPDX-License-Identifier: MIT
"""Runs the static binary and stock perf, for every end-to-end test."""
import contextlib
import functools
import json
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("AUXTAP_BUILD", ROOT / "build"))
CACHE = Path(os.environ.get("AUXTAP_CACHE", BUILD / "cache"))
AUXTAP = BUILD / "auxtap"
CORPUS = ROOT.parent / "shared" / "corpus"
KEPT = ROOT / "tests/e2e/kept"
NOBODY = 65534
TIMEOUT = 120
BUILD_TIMEOUT = 900
SIZE_LIMITS = {"x86_64": 1_500_000, "arm64": 1_500_000, "ast2600": 384_000, "ast2500": 384_000,
               "minimal": 300_000}

needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="../shared/corpus is absent")


def run(*words, status=0, text=True, **options):
    """Run a program to its end and check its exit status, unless status is None."""
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    options.setdefault("stdout", subprocess.PIPE)
    options.setdefault("timeout", TIMEOUT)
    if text:
        options["errors"] = "backslashreplace"
    done = subprocess.run([str(word) for word in words], stderr=subprocess.PIPE, text=text,
                          **options)
    assert status is None or done.returncode == status, (words, done.returncode, done.stderr)
    return done


def auxtap(*words, **options):
    return run(AUXTAP, *words, **options)


def perf(*words, **options):
    return run("perf", *words, **options)


def make(*words, under=(), tree=ROOT, **options):
    """An outer make's variables carry over, but not its job server. Workers take turns."""
    flags = re.sub(r"--jobserver-\S+", "", os.environ.get("MAKEFLAGS", ""))
    return run("flock", "-o", tree / "Makefile", *under, "make", "-C", tree, *words,
               env={**os.environ, "MAKEFLAGS": flags}, timeout=BUILD_TIMEOUT, **options)


@functools.cache
def binary(board):
    make(f"BOARD={board}")
    return BUILD / board / "auxtap"


def info(*captures, status=0):
    return json.loads(auxtap("info", "--json", *captures, status=status).stdout)


def report(*words, **options):
    return json.loads(auxtap("report", "--json", *words, **options).stdout)


def wait_until(condition, what):
    """Return the condition's first true value."""
    deadline = time.monotonic() + TIMEOUT
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.01)
    return value


def has_started(stderr):
    """Notices that come before the events are enabled speak of recording too."""
    return re.search(r"^auxtap: recording .+ to ", stderr, re.M)


class Process:
    """A program in the background, with its stderr in a file."""

    def __init__(self, log, words, **options):
        self.log = log
        options.setdefault("stdin", subprocess.DEVNULL)
        with open(log, "wb") as stderr:
            self.popen = subprocess.Popen([str(word) for word in words], stderr=stderr, **options)
        self.pid = self.popen.pid

    @property
    def stderr(self):
        return self.log.read_text(errors="backslashreplace")

    def read_bytes(self):
        """How much all its threads have read so far, which tells how far a replay is."""
        return int(Path(f"/proc/{self.pid}/io").read_text().split()[1])

    def _wait_on_stderr(self, condition, what):
        def said():
            ended = self.popen.poll() is not None
            assert not ended or condition(self.stderr), f"ended without {what}: {self.stderr}"
            return condition(self.stderr)
        wait_until(said, what)

    def wait_for(self, text):
        self._wait_on_stderr(lambda stderr: text in stderr, repr(text))

    def wait_for_start(self):
        """Return once record has enabled its events."""
        self._wait_on_stderr(has_started, "the start of the recording")

    def signal(self, number):
        self.popen.send_signal(number)

    @contextlib.contextmanager
    def frozen(self):
        """Keep the program from running, as a busy machine may."""
        self.signal(signal.SIGSTOP)
        wait_until(lambda: ") T " in Path(f"/proc/{self.pid}/stat").read_text(), "the stop")
        yield
        self.signal(signal.SIGCONT)

    def finish(self, status=0):
        ended = self.popen.wait(TIMEOUT)
        assert status is None or ended == status, self.stderr
        return self.stderr

    def kill(self):
        self.popen.kill()
        self.popen.wait()
