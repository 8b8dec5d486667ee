# SPDX-License-Identifier: MIT
"""record in a PID namespace whose /proc is another's. There, number 2 is the kernel's kthreadd."""
import os
from pathlib import Path

import pytest

from crafted_events import rows
from product import AUXTAP, run, wait_until
from profiles import script

# It makes the file "ready" once both of its threads have their names.
SPINNER = r"""
#include <fcntl.h>
#include <pthread.h>
#include <sys/prctl.h>
void *spin(void *name)
{
    if (name && !prctl(PR_SET_NAME, name))
        creat("ready", 0600);
    for (;;);
}
int main(void)
{
    pthread_t thread;
    pthread_create(&thread, 0, spin, "second");
    spin(0);
}
"""
SPIN = "./spinner & until [ -e ready ]; do sleep .01; done;"
RECORD = f"{AUXTAP} record -e cpu-clock -F 500 --duration 500ms -o a.axt"
UNSHARE = "unshare", "--pid", "--kill-child"


@pytest.fixture(autouse=True)
def spinner(in_scratch_folder):
    run("cc", "-pthread", "-Wl,--build-id", "-x", "c", "-o", "spinner", "-", input=SPINNER)


def in_namespace(commands, *options, status=0):
    """The shell is process 1, and its end takes the others along."""
    return run(*UNSHARE, *options, "sh", "-c", f"{commands}; exit", status=status)


def names():
    return {(row["pid"], row.get("task")) for row in rows("a.axt")}


def test_a_process_has_its_own_threads_names_and_maps():
    in_namespace(f"{SPIN} {RECORD} -p $!")
    assert names() == {(2, "spinner"), (2, "second")}
    assert f"spin ({Path.cwd()}/spinner)" in script("a.axt", "-F", "ip,sym,dso")


def test_a_process_that_only_the_host_has_is_refused():
    done = in_namespace(f"{RECORD} -p {os.getpid()}", status=1)
    assert f"there is no process {os.getpid()}" in done.stderr


def test_whole_cpus_name_only_the_tasks_of_this_namespace(start):
    """The namespace beside ours has a process 2 as well, which /proc lists after ours."""
    neighbour = "sh -c ': >beside; while :; do :; done' & wait"
    os.mkfifo("go")
    ours = start(*UNSHARE, "sh", "-c", f"{SPIN} read _ <go; {RECORD} -a; exit")
    wait_until(Path("ready").exists, "our process 2")
    start(*UNSHARE, "sh", "-c", neighbour)
    wait_until(Path("beside").exists, "the other process 2")
    Path("go").write_text("\n")
    assert "tasks outside this PID namespace have no names" in ours.finish()
    assert {name for name in names() if name[0] in (0, 2)} == {(0, None), (2, "spinner"),
                                                               (2, "second")}


def test_the_proc_of_an_inner_namespace_gives_no_names(start):
    """Entering a container's mounts alone leaves a /proc that does not show the recorder."""
    inner = start(*UNSHARE, "--mount-proc", "sh", "-c", f"{SPIN} wait")
    wait_until(Path("ready").exists, "the inner namespace")
    enter = "nsenter", "--mount", "--target", inner.pid, f"--wd={Path.cwd()}", *RECORD.split()
    assert "does not show this PID namespace" in run(*enter, "-p", "2", status=1).stderr
    assert "running already have no names" in run(*enter, "-a").stderr
    assert not {name for _, name in names()} & {"spinner", "second"}
