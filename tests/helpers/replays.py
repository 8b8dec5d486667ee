# SPDX-License-Identifier: MIT
"""A synthetic PCIe trace to replay. A test module imports the fixtures `trace` and `replay`."""
import sys

import pytest

from product import ROOT, run


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    path = tmp_path_factory.mktemp("trace") / "perf.data"
    run(sys.executable, ROOT / "tests/tools/ptt-workload", path, "--mib", 2)
    return path


@pytest.fixture
def replay(trace):
    return ["record", "--replay", trace]
