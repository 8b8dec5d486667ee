# SPDX-License-Identifier: MIT
"""A program to probe, and the hits of a capture as stock perf reads them from its export."""
import re
from collections import namedtuple

from product import auxtap, perf, run

CALLS = 50
# The first thread and another, in the first process and in its child.
TASKS = 4
PROGRAM = f"""
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
volatile int watched;
long triple(long number, long tag) {{ return 3 * number; }}
void scribble(void) {{ watched = 1; }}
void doze(void) {{ usleep(500000); }}
void *work(void *unused) {{
    for (long i = 0; i < {CALLS}; i++)
        triple(i, 77), usleep(i % 10 ? 0 : 100);
    return unused;
}}
int main(int argc, char **argv) {{
    pthread_t thread;
    int child, status = 0;
    while (argc > 1 && argv[1][0] == 'l')
        triple(1000, 0), usleep(100);
    if (argc > 1 && argv[1][0] == 'd')
        return doze(), 0;
    if (argc > 1 && read(0, &status, 1) < 0)
        return 1;
    if ((child = fork()) < 0 || pthread_create(&thread, 0, work, 0))
        abort();
    work(0);
    pthread_join(thread, 0);
    if (child)
        wait(&status), scribble();
    return status != 0;
}}
"""

Hit = namedtuple("Hit", "tid event registers text")


def build(path, *flags, compiler="cc"):
    """Return the address of the variable that scribble() writes."""
    run(compiler, "-O0", "-static", "-pthread", *flags, "-x", "c", "-o", path, "-", input=PROGRAM)
    return "0x" + re.search(r"(\w+) . watched$", run("nm", path).stdout, re.M)[1]


def hits(capture, event, fields="ip,sym", *options):
    """The hits of the events whose names start so."""
    auxtap("export", "--to", "perf", "--force", "-o", "hits.data", capture)
    shown = perf("script", "-i", "hits.data", "-F", f"tid,event,{fields}", *options).stdout
    found = re.findall(r"^ *(\d+) +(\S+): (.*(?:\n\t.*)*)", shown, re.M)
    return [Hit(int(tid), name, {register.lower(): int(value, 16) for register, value
                                 in re.findall(r"(\w+):(0x\w+)", text)}, text)
            for tid, name, text in found if name.startswith(event)]


def assert_all_calls_seen(capture, first, second, result):
    """The last three name the registers."""
    entries, returns = hits(capture, "uprobe", "uregs"), hits(capture, "uretprobe", "uregs")
    assert len({hit.tid for hit in entries}) == TASKS
    assert sorted((hit.registers[first], hit.registers[second]) for hit in entries) == sorted(
        [(number, 77) for number in range(CALLS)] * TASKS)
    assert sorted(hit.registers[result] for hit in returns) == sorted(
        [3 * number for number in range(CALLS)] * TASKS)
