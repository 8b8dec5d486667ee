# SPDX-License-Identifier: MIT
"""A node with no entropy yet, and a name that does not resolve."""
import os
import re
import signal
from pathlib import Path

import pytest

import collectors
from collectors import AGENT, Collector
from product import AUXTAP, info, run, wait_until

keys, collector = collectors.keys, collectors.collector
RECORD = AUXTAP, "record", "-e", "cpu-clock:u"
WAITING = "is waiting for entropy"


def without_entropy(when="1+"):
    """getrandom() fails as it does on an empty pool, until strace is ended."""
    return ("strace", "-Df", "-o", "calls", "-e", "trace=getrandom", "-e",
            f"inject=getrandom:error=EAGAIN:when={when}")


def test_a_wait_for_entropy_is_announced_and_ends_with_linger(collector):
    said = run(*without_entropy(), *RECORD, *collector.output(), "--linger", "300ms", "--spool",
               "spool", "true", status=1).stderr
    assert said.count(WAITING) == 1 and "no entropy came in 300 ms (--linger)" in said
    assert info(*Path("spool").iterdir())["complete"] and not collector.captures()


def test_only_a_process_apart_blocks_on_the_pool_and_the_capture_follows(start, collector):
    agent = start(*without_entropy(), *RECORD, *collector.output(), "--linger", "1h", "true")
    agent.wait_for(WAITING)
    [blocked] = wait_until(lambda: re.findall(r"^(\d+) .*, 0\) += -1", Path("calls").read_text(),
                                              re.M), "a call that would block")
    assert blocked not in os.listdir(f"/proc/{agent.pid}/task")
    status = Path(f"/proc/{agent.pid}/status").read_text()
    tracer = int(re.search(r"TracerPid:\s+([1-9]\d*)", status)[1])
    os.kill(tracer, signal.SIGKILL)
    assert "pool is ready" in agent.finish() and info(collector.capture())["complete"]


def test_keygen_and_the_collector_announce_it_too(start, keys):
    assert WAITING in run(*without_entropy(1), AUXTAP, "keygen", "--dir", "new").stderr
    assert WAITING not in run(AUXTAP, "keygen", "--dir", "new", "--agent", "a").stderr
    waiting = Collector(start, keys, wrapper=without_entropy())
    assert WAITING in waiting.process.stderr


@pytest.mark.parametrize("words", [(), ("--flight",)], ids=["stream", "standby"])
def test_a_name_that_does_not_resolve_gets_a_hint(start, keys, words):
    """In a network of its own, where no name server can be reached."""
    Path("resolv.conf").write_text("nameserver 127.0.0.1\noptions timeout:1 attempts:1\n")
    agent = start("unshare", "-rnm", "sh", "-c",
                  'mount --bind resolv.conf /etc/resolv.conf && exec "$@"', "-", *RECORD, *words,
                  "-o", "tls://lab.local:7433", "--ca", keys.ca, "--cert", keys.pem(AGENT),
                  "sleep", 1000)
    agent.wait_for("if they disagree")
    assert "a .local name (mDNS) is not found" in agent.stderr
