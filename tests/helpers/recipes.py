# SPDX-License-Identifier: MIT
"""Follows a page of docs/recipes as its reader would, and compares the output that it shows.

A `console` block holds commands, each behind its machine's prompt and above its output. Any other
block is a file to write at the desk, and its first line is a comment with the file's name.
"""
import contextlib
import os
import re
import shlex
import shutil
import signal
from pathlib import Path
from typing import NamedTuple

from product import BUILD, BUILD_TIMEOUT, ROOT, Process, wait_until

PAGES = ROOT / "docs/recipes"
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
PROMPT = re.compile(r"^(desk|node|bmc)[$#] ", re.M)
CUT = "…"
# What may differ from run to run. A number that is part of a name or of an address may not.
FREE = {
    "id": r"\b[0-9a-f]{32}\b|(?<=dump )[0-9a-f]{6}\b",
    "time": r"\d{4}-\d\d-\d\d(?:[ T]\d\d:[\d:.]+)?",
    "duration": r"\b\d[\d.]* (?:[num]?s|min)\b",
    "size": r"\b\d[\d.]* (?:[KMG]i)?B\b",
    "number": r"(?<![\w.-])(?<!\d:)\d+(?:\.\d+)?(?![\w-]|[.:]\d)",
}
VARYING = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in FREE.items()))


class Step(NamedTuple):
    machine: str
    command: str
    shown: list


def blocks(name, changes=None):
    """The language and the text of each of a page's blocks."""
    text = (PAGES / f"{name}.md").read_text()
    for written, used in (changes or {}).items():
        assert written in text
        text = text.replace(written, str(used))
    return BLOCK.findall(text)


def steps_in(blocks):
    for language, block in blocks:
        if language != "console":
            name = re.match(r"(?:#|//) (\S+)\n", block)[1]
            yield Step("desk", f"cat >{name} <<'END'\n{block}END", [])
            continue
        before, *parts = PROMPT.split(re.sub(r" *\\\n *", " ", block))
        assert not before, f"no command gives this output: {before}"
        for machine, part in zip(parts[::2], parts[1::2]):
            command, *shown = part.splitlines()
            yield Step(machine, command, [line for line in shown if line.strip() not in ("", CUT)])


def shape(line):
    """The line without its alignment, and with a word in place of each thing that may differ."""
    return " ".join(VARYING.sub(lambda found: f"<{found.lastgroup}>", line).split())


def lacking(shown, output):
    """The lines that the output does not have. Part of a line may be cut too."""
    printed = "\n".join(map(shape, output.splitlines()))
    patterns = (".*".join(map(re.escape, shape(line).split(CUT))) for line in shown)
    return [line for line, pattern in zip(shown, patterns)
            if not re.search(f"^{pattern}$", printed, re.M)]


class DeskJob(Process):
    """With the methods of a guest's job."""

    def running(self):
        return self.popen.poll() is None

    def wait(self):
        return self.popen.wait(BUILD_TIMEOUT)


class Desk:
    """The current folder, as if it were the tree after a build, with auxtap in PATH."""

    def __init__(self):
        self.jobs = []
        os.symlink(BUILD, "build")
        os.symlink(ROOT / "board", "board")

    def start(self, command):
        self.jobs.append(DeskJob(Path(f"desk.{len(self.jobs)}").resolve(), ["sh", "-c", command],
                                 env={**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"}))
        return self.jobs[-1]


class Recipe:
    """The steps of a page, in order. A test that leaves any of them out fails.

    `changes` maps the page's words to the test's, in commands, files and output alike. `unrun` maps
    the start of a command that cannot run here to the reason.
    """

    def __init__(self, name, guest=None, changes=None, unrun=None):
        self.steps = list(steps_in(blocks(name, changes)))
        for start in unrun or {}:
            assert any(step.command.startswith(start) for step in self.steps)
            self.steps = [step for step in self.steps if not step.command.startswith(start)]
        self.desk, self.guest = Desk(), guest

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        for job in self.desk.jobs:
            job.kill()
        assert failure or not self.steps, f"no test runs these: {self.steps}"

    def replace(self, written, used):
        """For what a reader takes from an earlier command's output, such as an id."""
        assert any(written in step.command for step in self.steps)
        self.steps = [step._replace(command=step.command.replace(written, str(used)))
                      for step in self.steps]

    def run(self, last=None):
        """Follow the page up to the command with that text in it, or to its end. Returns that job.

        A command that ends in "&" is left running, once it has printed what the page shows.
        """
        while True:
            step = self.steps.pop(0)
            job = self._follow(step)
            if last in step.command if last else not self.steps:
                return job

    @contextlib.contextmanager
    def recording(self, interrupt=False):
        """The next command records while the test plants a fault. Ctrl-C may then end it."""
        step = self.steps.pop(0)
        job = self._start(step.machine, f"exec {step.command}")
        job.wait_for_start()
        yield job
        if interrupt:
            job.signal(signal.SIGINT.value)
        self._finish(step, job)

    def _start(self, machine, command):
        return (self.desk if machine == "desk" else self.guest).start(f"exec >&2\n{command}")

    def _follow(self, step):
        if step.command.startswith("scp "):
            return self._copy(*shlex.split(step.command)[1:])
        if not step.command.endswith(" &"):
            return self._finish(step, self._start(step.machine, step.command))
        job = self._start(step.machine, f"exec {step.command.removesuffix(' &')}")
        wait_until(lambda: not job.running() or not lacking(step.shown, job.stderr), step.shown)
        assert job.running(), job.stderr
        return job

    def _finish(self, step, job):
        status = job.wait()
        print(f"{step.machine}: {step.command}\n{job.stderr}")
        assert status == 0, f"{step.command}: {job.stderr}"
        assert not (missing := lacking(step.shown, job.stderr)), f"{step.command}: no {missing}"
        return job

    def _copy(self, *words):
        """Stands in for scp, since no guest has an SSH server."""
        *sources, target = words
        if ":" in target:
            for source in map(Path, sources):
                shutil.copy(source, self.guest.share / "copied")
                self.guest.push("copied")
                name = source.name if target.endswith("/") else ""
                self.guest.run(f"mv /share/copied {target.partition(':')[2]}{name}")
        else:
            for source in (Path(word.partition(":")[2]) for word in sources):
                self.guest.run(f"cp {source} /share")
                shutil.copy(self.guest.pull(source.name), target)
