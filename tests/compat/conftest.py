# SPDX-License-Identifier: MIT
from pathlib import Path

import pytest

from product import CACHE

RELEASES = Path(__file__).with_name("releases").read_text().split()


@pytest.fixture(params=RELEASES, ids=lambda commit: commit[:7])
def release(request):
    """The binary of a released commit."""
    binary = CACHE / "releases" / request.param / "auxtap"
    if not binary.exists():
        pytest.skip(f"{request.param[:7]} is not built; make test-compat needs the git history")
    return binary
