# SPDX-License-Identifier: MIT
"""The simulation of the exchange must notice a receiver that acknowledges too early."""
from pathlib import Path

import pytest

from product import BUILD, ROOT, make, run

UNIT = BUILD / "unit"


@pytest.mark.parametrize("right, wrong", [
    ("hole->held_end_seq : receiver->synced.seq", "hole->held_end_seq : receiver->written.seq"),
    ("receiver->synced = receiver->syncing;", "receiver->synced = receiver->written;"),
    ("receiver->sync_failed |= !succeeded;", "(void)succeeded;"),
], ids=["before the sync", "written during the sync", "after a failed sync"])
def test_the_simulation_fails_if_an_acknowledgement_outruns_the_disk(right, wrong):
    source = (ROOT / "proto/exchange/receiver.c").read_text()
    assert source.count(right) == 1
    Path("receiver.c").write_text(source.replace(right, wrong))
    make("test-programs", "T=exchange")
    run("gcc", "-fsanitize=address,undefined", "-I", ROOT, "receiver.c",
        UNIT / "obj/tests/unit/test_exchange.o", UNIT / "libauxtap.a", "-lcmocka", "-o", "mutant")
    assert "oldest_seq <= stored_end_seq" in run("./mutant", status=1).stderr
