# SPDX-License-Identifier: MIT
"""A flight recorder under a thousand triggers."""
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from collectors import AGENT, collector, keys  # noqa: F401
from product import AUXTAP, wait_until

pytestmark = pytest.mark.slow
MARK = "syscalls:sys_enter_getsid"
FLIGHT = [AUXTAP, "record", "-e", MARK, "--flight", "--after", "0s", "--ring", "256K"]


def private_memory(agent):
    return re.findall(r"^(VmSize|RssAnon):\s*(\d+)", Path(f"/proc/{agent.pid}/status").read_text(),
                      re.MULTILINE), len(os.listdir(f"/proc/{agent.pid}/fd"))


def test_a_thousand_windows_and_certificates_take_no_memory(start, collector):  # noqa: F811
    windows = 1000
    # Good ones of two sizes, and one that has lost the end of its key.
    larger = collector.keys.sign_with_openssl("larger", f"/O={'x' * 60}/CN={AGENT}")
    Path("cut.pem").write_text(larger.read_text()[:-60])
    certificates = [collector.keys.pem(AGENT), larger, "cut.pem"]
    os.symlink(certificates[0], "own.pem")
    # With one task to name, the windows are small. cat ends when the test closes its input.
    agent = start(*FLIGHT, *collector.output("own.pem"), "--", "cat", stdin=subprocess.PIPE)
    agent.wait_for("armed")
    collector.process.wait_for("a flight recorder is armed")
    memory, descriptors = private_memory(agent)
    for number in range(1, windows + 1):
        # Parsing takes as long as a handshake, so only every third window has a new file.
        os.symlink(certificates[number // 3 % len(certificates)], "next")
        os.rename("next", "own.pem")
        agent.signal(signal.SIGUSR2)
        agent.wait_for(f"window {number} is capture")
    wait_until(lambda: len(collector.captures()) == windows, "the last window")
    # The first count may include the socket that lets the command go.
    wait_until(lambda: private_memory(agent)[1] <= descriptors, "the return to standby")
    assert len(memory) == 2 and private_memory(agent)[0] == memory
    agent.popen.stdin.close()
    said = agent.finish()
    assert f"delivered {windows} windows" in said and said.count("now in use") > windows // 6
