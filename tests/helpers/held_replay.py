# SPDX-License-Identifier: MIT
"""A replay that cannot end before the test lets it, so that a fault always falls within it."""
import subprocess

from product import AUXTAP, auxtap


def start_held(start, capture, *options, under=()):
    """The agent gets all of the capture on stdin, which stays open."""
    agent = start(*under, AUXTAP, "record", "--replay", "-", *options, stdin=subprocess.PIPE)
    auxtap("export", capture, "--to", "perf", "-o", "-", stdout=agent.popen.stdin)
    return agent


def finish_held(agent):
    agent.popen.stdin.close()
    return agent.finish()
