# SPDX-License-Identifier: MIT
import pytest

from perfetto import TraceProcessor
from product import auxtap


@pytest.fixture
def in_perfetto():
    """Export with these words, and load the result, in which Perfetto must find no fault."""
    started = []

    def export_and_load(*words, status=0):
        started.append(trace := TraceProcessor())
        trace.said = auxtap("export", *words, "--to", "perfetto", "-o", "out.pftrace", "--force",
                            status=status).stderr
        trace.load("out.pftrace")
        assert trace.faults() == []
        return trace

    yield export_and_load
    for trace in started:
        trace.close()
