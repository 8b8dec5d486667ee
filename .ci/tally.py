# SPDX-License-Identifier: MIT
"""Print how many tests passed, failed and were skipped in a JUnit file."""
import collections
import sys
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    tags = {child.tag for child in case}
    if tags & {"failure", "error"}:
        return "failed"
    return "skipped" if "skipped" in tags else "passed"


counts = collections.Counter(map(outcome, ElementTree.parse(sys.argv[1]).iter("testcase")))
print(counts["passed"], counts["failed"], counts["skipped"])
