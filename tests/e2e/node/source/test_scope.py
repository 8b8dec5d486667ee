# SPDX-License-Identifier: MIT
"""Whom and when record traces, judged by the hits that it has recorded."""
import json
import mmap
import os
import signal
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from counter_readings import Counters
from crafted_events import rows
from product import AUXTAP, auxtap, report, run
from profiles import script
from sysfs_tree import write_tree

CALLS = 5
CALL = "syscalls:sys_enter_getpriority"
STRANGER = 54321

# It starts argv[1] threads, argv[2] microseconds apart, and prints a line after the first. At the
# end of stdin it starts one more, and then each thread makes its calls.
POOL = r"""
#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>
pthread_barrier_t go;
void *work(void *unused)
{
    pthread_barrier_wait(&go);
    for (int i = 0; i < CALLS; i++)
        getpriority(PRIO_PROCESS, 0);
    return unused;
}
int main(int argc, char **argv)
{
    int count = atoi(argv[1]);
    pthread_t threads[count + 1];
    char byte;
    pthread_barrier_init(&go, 0, count + 2);
    for (int i = 0; i < count; i++) {
        pthread_create(&threads[i], 0, work, 0);
        if (!i)
            write(1, "\n", 1);
        usleep(atoi(argv[2]));
    }
    read(0, &byte, 1);
    pthread_create(&threads[count], 0, work, 0);
    work(0);
    for (int i = 0; i <= count; i++)
        pthread_join(threads[i], 0);
}
"""

CHURN = """
#include <pthread.h>
#include <unistd.h>
void *nap(void *unused) { usleep(300); return unused; }
int main(void)
{
    for (pthread_t threads[4];;) {
        for (int i = 0; i < 4; i++)
            pthread_create(&threads[i], 0, nap, 0);
        for (int i = 0; i < 4; i++)
            pthread_join(threads[i], 0);
    }
}
"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("scope") / "pool"
    run("cc", "-pthread", f"-DCALLS={CALLS}", "-x", "c", "-o", path, "-", input=POOL)
    return path


@pytest.fixture
def pool(start, program):
    def start_pool(threads=1, pause_us=0, **options):
        """It runs through a descriptor, since another user may not enter the test's folders."""
        with open(program) as file:
            process = start(f"/proc/self/fd/{file.fileno()}", threads, pause_us,
                            stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                            pass_fds=[file.fileno()], **options)
        assert process.popen.stdout.readline()
        return process
    return start_pool


@pytest.fixture
def cgroup():
    """Ask for it before start, so that its processes have gone when it is removed."""
    root = run("findmnt", "-nfo", "TARGET", "-t", "cgroup2").stdout.strip()
    folder = Path(root, f"auxtap-test-{os.getpid()}")
    folder.mkdir()
    yield folder
    folder.rmdir()


def threads_of(process):
    return {int(name) for name in os.listdir(f"/proc/{process.pid}/task")}


def release(*pools):
    for each in pools:
        each.popen.stdin.close()
        each.finish()


def record(start, *words):
    recorder = start(AUXTAP, "record", "-o", "a.axt", *words)
    recorder.wait_for_start()
    return recorder


def hits(event=CALL):
    return Counter(row["tid"] for row in rows("a.axt") if row["event"] == event)


def dry_run(*words):
    return json.loads(auxtap("record", "--dry-run", "--json", *words).stdout)


def test_t_records_one_thread_under_its_process(start, pool):
    traced = pool()
    [thread] = threads_of(traced) - {traced.pid}
    name = Path(f"/proc/{traced.pid}/comm").read_text().strip()
    recorder = record(start, "-e", CALL, "-t", thread)
    release(traced)
    assert "set-id" not in recorder.finish()
    assert [(row["pid"], row["tid"], row["task"]) for row in rows("a.axt")] == [
        (traced.pid, thread, name)] * CALLS


def test_i_leaves_out_the_later_thread(start, pool):
    traced = pool()
    threads = threads_of(traced)
    recorder = record(start, "-e", CALL, "-i", "-p", traced.pid)
    release(traced)
    recorder.finish()
    assert hits() == dict.fromkeys(threads, CALLS)


def test_i_keeps_to_a_commands_first_thread(program):
    auxtap("record", "-e", CALL, "-i", "-o", "a.axt", program, 1, 0, input="")
    assert list(hits().values()) == [CALLS]


def test_p_records_each_thread_of_a_growing_pool_once(start, pool):
    traced = pool(400, 200)
    recorder = record(start, "-e", CALL, "-p", traced.pid)
    release(traced)
    assert "may be missed" not in recorder.finish()
    assert list(hits().values()) == [CALLS] * 402


def test_p_counts_each_thread_of_a_growing_pool_once(start, pool):
    traced = pool(400, 200)
    recorder = record(start, "--counter", f"{{{CALL},cs}}", "-p", traced.pid)
    release(traced)
    assert "may be missed" not in recorder.finish()
    assert Counters("a.axt").total(CALL) == CALLS * 402


@pytest.mark.slow
@pytest.mark.parametrize("option", ["-e", "--counter"])
def test_p_opens_a_group_while_threads_come_and_go(start, option):
    run("cc", "-pthread", "-x", "c", "-o", "churn", "-", input=CHURN)
    traced = start("./churn")
    for _ in range(30):
        auxtap("record", option, "{cs,faults,minor-faults,major-faults,migrations}", "-p",
               traced.pid, "--duration", "10ms", "--force", "-o", "a.axt")


def test_all_user_is_refused_where_it_would_silence_a_kprobe():
    env = {**os.environ, "SYSFS_PATH": write_tree("sys", {"kprobe": {"type": 8}}, "0")}
    words = "record", "--dry-run", "-a", "-e", "kprobe:0xffffffff81000000"
    auxtap(*words, "--all-kernel", env=env)
    assert "hit only in the kernel" in auxtap(*words, "--all-user", env=env, status=2).stderr


@pytest.mark.parametrize("words, cause", [
    ("-e sched:sched_switch --all-user", "--all-user"), ("-e cs --all-user", "--all-user"),
    ("-e sched:sched_switch:u", "the modifiers"), ("--counter cs:u", "the modifiers"),
    ("-e sched:sched_switch --all-kernel", None), (f"-e {CALL}:u", None), ("-e faults:u", None)])
def test_an_event_that_its_level_silences_is_warned_of(words, cause):
    said = auxtap("record", *words.split(), "-o", "a.axt", "sleep", "0.01").stderr
    assert ("will have no hits" in said) == bool(cause)
    assert not cause or f"leave out {cause}\n" in said and not rows("a.axt")


@pytest.mark.parametrize("text, is_pasted", [("prev_comm == \u201csh\u201d", True),
                                             ("prev_pid ==\u00a01", True), ("none == 1", False)])
def test_a_filter_that_was_pasted_from_a_page_is_told_apart(text, is_pasted):
    done = auxtap("record", "-e", "sched:sched_switch", "--filter", text, "true", status=1)
    assert ("not plain ASCII" in done.stderr) == is_pasted


def test_u_records_that_users_processes_alone(start, pool):
    first, second, ours = pool(user=STRANGER), pool(user=STRANGER), pool()
    recorder = record(start, "-e", CALL, "-u", STRANGER)
    release(ours, first, second)
    recorder.finish()
    assert Counter(row["pid"] for row in rows("a.axt")) == {first.pid: 3 * CALLS,
                                                            second.pid: 3 * CALLS}


@pytest.mark.parametrize("spelling", ["{0.name}", "/{0.name}", "{0}"])
def test_g_records_a_cgroup_alone(cgroup, start, pool, spelling):
    inside, outside = pool(), pool()
    (cgroup / "cgroup.procs").write_text(str(inside.pid))
    recorder = record(start, "-e", CALL, "-G", spelling.format(cgroup))
    release(inside, outside)
    recorder.signal(signal.SIGINT)
    recorder.finish()
    assert Counter(row["pid"] for row in rows("a.axt")) == {inside.pid: 3 * CALLS}


def test_g_gives_each_event_its_own_cgroup(cgroup):
    plan = dry_run("-e", "cs,faults,cpu-clock", "-G", f"/,,{cgroup.name}", "-e", "task-clock",
                   "-G", "/", "-e", "migrations")
    names = [event["cgroup_name"] for event in plan["events"]]
    assert names == ["/", None, cgroup.name, "/", None]


def test_a_trigger_sees_tasks_outside_the_cgroup(cgroup):
    plan = dry_run("-e", CALL, "-G", cgroup.name, "--flight", "--trigger", CALL)
    assert [event["cgroup_name"] for event in plan["events"]] == [cgroup.name, None]


def test_d_leaves_out_what_comes_before_the_delay(program):
    done = auxtap("record", "-e", CALL, "-D", "60s", "-o", "a.axt", program, 1, 0, input="")
    assert "within the delay" in done.stderr and not hits()
    auxtap("record", "-e", CALL, "-a", "-D", "60s", "-o", "b.axt", "true", status=1)


def test_d_turns_the_events_on_for_a_command_and_its_children():
    auxtap("record", "-e", "cpu-clock", "-D", 200, "--duration", "700ms", "-o", "a.axt",
           "sh", "-c", "sh -c 'while kill -0 $PPID; do :; done 2>&-'; :")
    samples = rows("a.axt")
    assert {row["task"] for row in samples} == {"sh"}
    assert min(row["time_ns"] for row in samples) >= 200e6


@pytest.mark.parametrize("option, in_kernel", [("--all-user", False), ("--all-kernel", True)])
def test_one_privilege_level(option, in_kernel):
    auxtap("record", "-e", "cpu-clock:uk", option, "-o", "a.axt",
           "dd", "if=/dev/zero", "of=/dev/null", "bs=1", "count=200000")
    assert {int(ip, 16) >= 1 << 63 for ip in script("a.axt", "-F", "ip").split()} == {in_kernel}


@pytest.mark.parametrize("option", [[], ["--exclude-perf"]])
def test_exclude_perf_leaves_out_every_thread_of_auxtap(start, option):
    recorder = record(start, "-e", "sched:sched_switch", "--filter", "prev_pid != 0", *option,
                      "--duration", "200ms")
    recorder.finish()
    own = {row["tid"] for row in rows("a.axt") if row.get("pid") == recorder.pid}
    assert rows("a.axt") and (not own if option else len(own) > 1)


@pytest.mark.parametrize("words, is_whole", [("-a", True), ("-a -i", True), ("-t {}", False),
                                             ("-i -p {}", False), ("-G /", False)])
def test_only_a_capture_of_all_tasks_gives_an_all_clear(start, words, is_whole):
    sleeper = start("sleep", "infinity")
    auxtap("record", "-e", "skb:kfree_skb", *words.format(sleeper.pid).split(), "--duration",
           "10ms", "-o", "a.axt")
    script("a.axt")
    for capture in "a.axt", "perf.data":
        checks = {check["subject"]: check["checked"] for check in report(capture)["checks"]}
        assert checks["dropped packets"] == is_whole


@pytest.mark.parametrize("pages, size", [("8", 8 * mmap.PAGESIZE), ("100", 128 * mmap.PAGESIZE),
                                         ("1M", 1 << 20), ("64,16", 64 * mmap.PAGESIZE)])
def test_m_sizes_the_mapped_buffers(start, pages, size):
    recorder = record(start, "-e", CALL, "-m", pages)
    ranges = [line.split()[0].split("-") for line in open(f"/proc/{recorder.pid}/maps")
              if "perf_event" in line]
    assert size + mmap.PAGESIZE in {int(end, 16) - int(begin, 16) for begin, end in ranges}


def test_q_is_silent_unless_something_is_wrong(program):
    done = auxtap("record", "-q", "-e", CALL, "-o", "a.axt", program, 1, 0, input="")
    assert not done.stderr and sum(hits().values()) == 3 * CALLS
    assert "status 1" in auxtap("record", "-q", "-e", CALL, "-o", "b.axt", "false").stderr


@pytest.mark.parametrize("words, status, text", [
    ("-t 1 -p 1", 2, "-t and -p both"),
    ("-u root -a", 2, "-u and -a both"),
    ("-e cs -G / -p 1", 2, "-p and -G both"),
    ("-t x", 2, "thread ids"),
    ("-t 4194304", 1, "no thread 4194304"),
    ("-u no-such-user", 2, "no user \"no-such-user\""),
    ("-u 54322", 1, "has no process"),
    ("-e cs -G no-such-cgroup", 1, "no-such-cgroup: No such file"),
    ("-e {cs,faults} -G /,", 2, "need the same cgroup"),
    ("--preset net -G /", 2, "applies to none"),
    ("-D -1", 2, "--on-demand"),
    ("-D 10-20", 2, "expected milliseconds"),
    ("-D 10 --flight", 2, "does not apply to --flight"),
    ("-D 2000 --duration 1s", 2, "within the delay of 2 s"),
    ("--all-user --all-kernel", 2, "exclude each other"),
    ("--exclude-perf", 2, "must follow the -e"),
    ("-e cs --exclude-perf", 2, "only to tracepoints"),
    ("-m 0", 2, "expected pages or sizes"),
    ("-m 8,x", 2, "expected pages or sizes"),
])
def test_a_mistake_is_named(words, status, text):
    assert text in auxtap("record", *words.split(), status=status).stderr
    assert not Path("auxtap.axt").exists()
