# SPDX-License-Identifier: MIT
"""How the recipes are checked, and the fleet's recipe. The others run in guests."""
import os
import re
import shutil

import pytest

from collectors import HOST, hold_port
from product import AUXTAP, ROOT, run, wait_until
from recipes import PAGES, Recipe, lacking

NODES = [f"node{number:02}" for number in range(1, 51)]
PRINTED = "  1. read on 17-0048 (tmp105) at 01:00.0 took 1.3 ms, for sensord:669 (669)"


@pytest.mark.parametrize("written, used, passes", [
    ("  1.", "12.", True), ("1.3 ms", "870.0 us", True), ("669", "70", True),
    ("took 1.3 ms", "…", True), ("read", "write", False), ("17-", "18-", False),
    ("0048", "0049", False), ("tmp105", "tmp106", False), ("01:00.0", "02:00.0", False),
    (" (669)", "", False), ("1.3 ms", "1.3 MiB", False),
])
def test_only_amounts_may_differ_from_the_real_output(written, used, passes):
    assert (not lacking([PRINTED.replace(written, used)], PRINTED)) == passes


def test_each_page_has_a_test_that_may_leave_out_no_step():
    followed = {name for path in (ROOT / "tests").rglob("test_*.py")
                for name in re.findall(r'with .*Recipe\("(\w+)"', path.read_text())}
    assert followed == {page.stem for page in PAGES.iterdir()}
    with pytest.raises(AssertionError, match="no test runs"), Recipe("fleet"):
        pass


@pytest.mark.slow
def test_the_fleet_recipe(start):
    """A node is a folder and a host name."""
    for node in NODES:
        os.mkdir(node)
    with hold_port() as link, hold_port() as metrics, Recipe("fleet", changes={
            "--listen :": f"--listen {HOST}:", "desk.example": HOST,
            "7433": link.getsockname()[1], "9433": metrics.getsockname()[1],
            "scp ": "cp ", ":/etc/auxtap/": "/", "/etc/auxtap/": "",
    }, unrun={"systemctl": "The test starts the agents itself."}) as recipe:
        collector = recipe.run("auxtap collect")
        recipe.run("for host")
        agents = {node: start("unshare", "--uts", "sh", "-c", 'hostname "$0" && exec "$@"', node,
                              AUXTAP, "record", "--config", "agent.conf", cwd=node)
                  for node in NODES}
        wait_until(lambda: collector.stderr.count("is armed") == len(NODES), "all agents")
        assert recipe.run("curl").stderr.split()[-1] == str(len(NODES))
        run(shutil.copy("/bin/true", "./fwupdate"))
        fired = dict(re.findall(r"(\w+) +fired +(\w+)", recipe.run("auxtap trigger").stderr))
        assert sorted(fired) == NODES
        recipe.replace("8aca933b", fired["node07"][:8])
        recipe.replace("%1", collector.pid)
        recipe.run()
        agents["node07"].wait_for("the new ones are now in use")
