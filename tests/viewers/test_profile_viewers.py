# SPDX-License-Identifier: MIT
"""pprof and flamegraph.pl on the capture whose report test_profile.py checks."""
import re

from crafted_profiles import SYMFS, ten_samples
from product import auxtap, run

FLAMEGRAPH = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"


def test_pprof_gives_the_reports_totals():
    capture = ten_samples()
    auxtap("export", capture, *SYMFS, "--to", "pprof", "-o", "cpu.pprof")

    def top(*words):
        text = run("go", "tool", "pprof", "-symbolize=none", "-top", *words, "cpu.pprof").stdout
        return {name: (own, total) for own, total, name in
                re.findall(r"^ +(\w+) +\S+% +\S+% +(\w+) +\S+% +(.*)", text, re.M)}

    assert top("-sample_index=samples") == {
        "hash": ("6", "6"), "copy<a;b>": ("2", "2"), "do_idle": ("1", "1"), "schedule": ("1", "1"),
        "main": ("0", "9"), "parse": ("0", "4")}
    assert top("-tagfocus=task=db") == {"schedule": ("11ms", "11ms"), "main": ("0", "11ms")}


def test_flamegraph_gives_the_reports_totals():
    capture = ten_samples()
    auxtap("export", capture, *SYMFS, "--task", "web", "--to", "folded", "-o", "folded")
    titles = re.findall(r"<title>(.*) \((\d+) samples", run("perl", FLAMEGRAPH, "folded").stdout)
    assert sorted(titles) == [("all", "8"), ("copy(a:b)", "2"), ("hash", "2"), ("hash", "4"),
                              ("main", "8"), ("parse", "4"), ("web", "8")]
