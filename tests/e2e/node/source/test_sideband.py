# SPDX-License-Identifier: MIT
"""With -C, a task has its name and its maps wherever it was when it got them."""
import os

import pytest

from product import AUXTAP, auxtap, perf, run

CPUS = sorted(os.sched_getaffinity(0))
MOVER = r"""
#define _GNU_SOURCE
#include <sched.h>
#include <stdlib.h>
#include <time.h>
__attribute__((noinline)) void after_the_move(void)
{
    while (clock() < CLOCKS_PER_SEC / 10)
        for (volatile int i = 0; i < 1000000; i++);
}
int main(int argc, char **argv)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(atoi(argv[1]), &cpus);
    if (sched_setaffinity(0, sizeof(cpus), &cpus))
        return 1;
    after_the_move();
}
"""


@pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")
@pytest.mark.parametrize("scope", [[], ["-a"]])
def test_a_task_that_execs_elsewhere_and_moves_in_is_named(scope):
    elsewhere, traced = CPUS[:2]
    run("cc", "-x", "c", "-o", "mover", "-", input=MOVER)
    run("taskset", "-c", elsewhere, AUXTAP, "record", "-e", "cpu-clock:u", "-F", 500, *scope,
        "-C", traced, "--", "./mover", traced)
    auxtap("export", "auxtap.axt", "--to", "perf", "-o", "perf.data")
    samples = [line.split() for line in
               perf("script", "-F", "comm,cpu,ip,sym").stdout.splitlines()]
    assert {(sample[0], sample[1]) for sample in samples if sample[-1] == "after_the_move"} == {
        ("mover", f"[{traced:03}]")}
