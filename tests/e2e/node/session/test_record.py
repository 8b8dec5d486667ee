# SPDX-License-Identifier: MIT
"""Live captures of this machine's kernel, read back with stock perf."""
import os
import pty
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from collectors import collector, keys  # noqa: F401
from product import AUXTAP, auxtap, info, perf, run, wait_until
from replays import replay, trace  # noqa: F401

GETPPID = "syscalls:sys_enter_getppid"

# syscaller N [THREADS]: after a byte or the end on stdin, each thread calls getppid N times.
# With N = 0 it spins in one function instead, for a third of a second of CPU time.
WORKLOAD = r"""
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
static long calls;
static pthread_barrier_t gate;
__attribute__((noinline)) void spin_here(void)
{
    while (clock() < CLOCKS_PER_SEC / 3)
        for (volatile int i = 0; i < 1000000; i++);
}
static void *work(void *unused)
{
    pthread_barrier_wait(&gate);
    for (long i = 0; i < calls; i++)
        getppid();
    if (!calls)
        spin_here();
    return unused;
}
int main(int argc, char **argv)
{
    int count = argc > 2 ? atoi(argv[2]) : 1;
    pthread_t threads[16];
    char go;
    calls = atol(argv[1]);
    pthread_barrier_init(&gate, NULL, count + 1);
    for (int i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    if (write(1, "ready\n", 6) < 0 || read(0, &go, 1) < 0)
        return 1;
    pthread_barrier_wait(&gate);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
"""


@pytest.fixture(scope="session")
def syscaller(tmp_path_factory):
    program = tmp_path_factory.mktemp("workload") / "syscaller"
    run("cc", "-O1", "-pthread", "-Wl,--build-id", "-x", "c", "-o", program, "-", input=WORKLOAD)
    return program


def held(start, *words):
    """Start the workload, and leave it waiting for release()."""
    process = start(*words, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert process.popen.stdout.readline() == b"ready\n"
    return process


def release(process):
    process.popen.stdin.close()


def exported():
    auxtap("export", "auxtap.axt", "--to", "perf", "-o", "perf.data")
    return "perf.data"


def script(fields, *words):
    text = perf("script", "-i", exported(), "-F", fields, *words).stdout
    return [line.split() for line in text.splitlines()]


def test_each_system_call_is_one_sample_with_the_commands_name(syscaller):
    auxtap("record", "-e", GETPPID, "--", syscaller, 4321)
    assert script("comm,event") == [["syscaller", GETPPID + ":"]] * 4321
    summary = info("auxtap.axt")
    assert (summary["samples"], summary["complete"], summary["gaps"]) == (4321, True, [])
    assert Path("auxtap.axt").stat().st_mode & 0o777 == 0o600


def test_children_of_the_command_are_traced(syscaller):
    auxtap("record", "-e", GETPPID, "sh", "-c", f"{syscaller} 10; {syscaller} 5 2")
    assert script("comm").count(["syscaller"]) == 20


@pytest.mark.parametrize("scope", [[], ["-a"]])
def test_a_profile_shows_symbols_and_build_ids(syscaller, scope):
    auxtap("record", "-e", "cpu-clock", *scope, "--", syscaller, 0)
    report = perf("report", "-i", exported(), "--stdio", "--comms", "syscaller").stdout
    assert "spin_here" in next(line for line in report.splitlines() if line[:1] == " ")
    build_id = re.search(r"Build ID: (\w+)", run("readelf", "-n", syscaller).stdout)[1]
    listed = perf("buildid-list", "-i", "perf.data").stdout
    assert f"{build_id} {syscaller}" in listed and "[kernel.kallsyms]" in listed


def test_kernel_code_is_named():
    auxtap("record", "-e", "sched:sched_process_exit", "--", "true")
    assert re.search("do_exit|sched_process_exit", script("ip,sym")[0][1])


def test_a_running_process_is_followed_in_all_its_threads_until_it_ends(start, syscaller):
    target = held(start, syscaller, 100, 4)
    agent = start(AUXTAP, "record", "-e", GETPPID, "-p", f"{target.pid},{target.pid}")
    agent.wait_for_start()
    release(target)
    agent.finish()
    samples = script("comm,tid")
    assert len(samples) == 400 and len({tid for _, tid in samples}) == 4
    assert {comm for comm, _ in samples} == {"syscaller"}


def test_a_process_from_before_the_capture_has_symbols(start, syscaller):
    target = held(start, syscaller, 0)
    agent = start(AUXTAP, "record", "-e", "cpu-clock", "-p", target.pid)
    agent.wait_for_start()
    release(target)
    agent.finish()
    assert [line[1:] for line in script("ip,sym")].count(["spin_here"]) > 100
    assert str(syscaller) in perf("buildid-list", "-i", "perf.data").stdout


def test_only_the_chosen_cpu_is_traced(syscaller):
    cpus = sorted(os.sched_getaffinity(0))
    both = "; ".join(f"taskset -c {cpu} {syscaller} 7" for cpu in cpus)
    auxtap("record", "-e", GETPPID, "-C", cpus[-1], "--", "sh", "-c", both)
    mine = [line for line in script("comm,cpu") if line[0] == "syscaller"]
    assert mine == [["syscaller", f"[{cpus[-1]:03}]"]] * 7


def test_a_filter_applies_to_the_event_before_it():
    auxtap("record", "-e", "syscalls:sys_enter_write", "--filter", "count == 3", "--",
           "sh", "-c", "printf abc; printf ab; printf xyz")
    assert info("auxtap.axt")["samples"] == 2


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_flushes_and_ends_cleanly(start, syscaller, number):
    agent = start(AUXTAP, "record", "-e", GETPPID, "-a")
    agent.wait_for("Ctrl-C ends it")
    run(syscaller, 50)
    agent.signal(number)
    agent.finish()
    assert script("comm").count(["syscaller"]) == 50


def test_the_duration_ends_the_capture_and_the_command():
    """The command holds the pipes that run() reads to their end."""
    auxtap("record", "-e", "cpu-clock", "--duration", "100ms", "--", "sleep", 1000)
    assert info("auxtap.axt")["complete"]


def test_what_the_kernel_drops_is_counted_exactly(start, syscaller):
    target = held(start, syscaller, 5000)
    agent = start(AUXTAP, "record", "-e", GETPPID, "--buffer-size", "16K", "-p", target.pid)
    agent.wait_for_start()
    with agent.frozen():
        release(target)
        target.finish()
    assert "raise --buffer-size" in agent.finish(3)
    summary = info("auxtap.axt", status=3)
    assert {gap["cause"] for gap in summary["gaps"]} == {"kernel loss"}
    # Besides samples, it can drop the EXIT records of the two threads.
    assert 5000 <= summary["samples"] + sum(gap["records"] for gap in summary["gaps"]) <= 5002


def test_frames_and_samples_share_one_clock():
    auxtap("record", "-e", "sched:sched_process_exit", "--", "true")
    summary = info("auxtap.axt")
    sample_ns = float(script("time", "--ns")[0][0].rstrip(":")) * 1e9
    assert summary["start_ns"] < sample_ns < summary["start_ns"] + summary["duration_ns"]


def test_a_capture_on_stdout_is_kept_apart_from_the_commands_output():
    done = auxtap("record", "-e", GETPPID, "-o", "-", "--", "echo", "hello", text=False)
    assert b"hello\n" in done.stderr
    assert b"complete" in auxtap("info", "-", input=done.stdout, text=False).stdout


def test_the_command_starts_with_no_signal_blocked_or_ignored():
    text = auxtap("record", "-e", GETPPID, "--", "cat", "/proc/self/status").stdout
    plain = run("cat", "/proc/self/status").stdout
    assert re.findall(r"Sig(?:Blk|Ign).*", text) == re.findall(r"Sig(?:Blk|Ign).*", plain)


def test_tracefs_is_mounted_where_it_is_missing():
    run("unshare", "--mount", "sh", "-c",
        f"umount -a -l -t tracefs,debugfs; {AUXTAP} record -e {GETPPID} true")
    assert info("auxtap.axt")["complete"]


def anonymous_memory(pid):
    rollup = Path(f"/proc/{pid}/smaps_rollup").read_text()
    return re.search(r"Anonymous:.*", rollup)[0], Path(f"/proc/{pid}/maps").read_text()


def test_no_memory_is_gained_once_events_are_enabled(start, syscaller, collector):  # noqa: F811
    # strace sees the calls, and the sizes show pages that are touched for the first time.
    tracer = start("strace", "-f", "-o", "calls", "-e", "trace=ioctl,mmap,brk,mremap", "--",
                   AUXTAP, "record", "-e", GETPPID, "-a", "--ring", "1M", *collector.output(),
                   "--buffer-size", "2M")  # It holds all of the samples, however slow the agent.
    tracer.wait_for_start()
    pid = int(Path(f"/proc/{tracer.pid}/task/{tracer.pid}/children").read_text())
    before = anonymous_memory(pid)
    run(syscaller, 10000)
    wait_until(collector.stored_samples, "the capture")
    collector.stop()
    collector.start()
    run(syscaller, 10000)
    wait_until(lambda: len(list(collector.capture().iterdir())) > 1, "the second connection")
    assert anonymous_memory(pid) == before
    os.kill(pid, signal.SIGINT)
    tracer.finish()
    after_enable = Path("calls").read_text().split("PERF_EVENT_IOC_ENABLE", 1)[1]
    assert not re.findall(r"\b(?:mmap|brk|mremap)\(", after_enable)


def test_a_terminal_gets_one_live_line():
    ours, theirs = pty.openpty()
    agent = subprocess.Popen([AUXTAP, "record", "-e", "cpu-clock", "-a"], stderr=theirs,
                             env={**os.environ, "TERM": "xterm"})
    os.close(theirs)
    try:
        seen = b""
        while seen.count(b"no loss") < 2:
            seen += os.read(ours, 4096)
    finally:
        agent.terminate()
        agent.wait()
        os.close(ours)
    assert re.search(rb"/s  ratio [\d.]+x  ring \d+%  unacknowledged .* no loss\r\x1b\[K", seen)
    assert seen.count(b"\n") == 1


@pytest.mark.parametrize("words, status, message", [
    (["-e", "cpu-clok"], 2, "did you mean cpu-clock?"),
    (["-e", "sched:sched_swich"], 2, "did you mean sched:sched_switch?"),
    (["-e", "cpu-clock/perod=1/"], 2, "did you mean period?"),
    (["-e", "cpu-clock/period=1"], 2, 'expected "/" to end the terms, at the end'),
    (["-e", "\033[2J"], 2, r'"\x1b[2J"'),
    (["-e", "hisi_ptt0_2//"], 1, "hisi_ptt"),
    (["-e", GETPPID, "--filter", "nothing > 1"], 1, 'refused the filter "nothing > 1"'),
    (["--filter", "a"], 2, "must follow the -e"),
    (["-C", "4000"], 2, "CPU 4000 is not online"),
    (["-p", "4194303"], 1, "no process 4194303"),
    (["-a", "-p", "1"], 2, "give one of them"),
    (["--ring", "12x"], 2, '--ring: got "12x", expected a size from 128 KiB'),
    (["--aux-size", "20M"], 2, "such as 16 MiB or 32 MiB"),
    (["--durration", "1s"], 2, "did you mean --duration?"),
    (["--rate", "1M"], 2, "only to --replay"),
    (["--replay", "x", "--aux-size", "1M"], 2, "only with --rate"),
    (["--replay", "x", "-a", "--aux-size", "1M", "--rate", "1M"], 2, "leave out --all-cpus"),
    (["--replay", "x", "-a"], 2, "takes its events from the recording"),
    (["-e", "cpu-clock", "-F", "100000000"], 1, "perf_event_max_sample_rate"),
    (["--", "no-such-program"], 1, "cannot run no-such-program: No such file"),
])
def test_a_mistake_is_named_and_leaves_no_file(words, status, message):
    assert message in auxtap("record", *words, status=status).stderr
    assert not Path("auxtap.axt").exists()


def test_an_unprivileged_user_is_told_how_to_get_permission(tmp_path):
    if int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) < 1:
        pytest.skip("this machine lets anyone trace whole CPUs")
    shutil.copy(AUXTAP, "auxtap")
    tmp_path.chmod(0o777)
    done = run("./auxtap", "record", "-e", "cpu-clock", "-a", user=65534, status=1)
    assert "sudo sysctl kernel.perf_event_paranoid=0" in done.stderr


def test_a_replay_waits_for_a_small_ring(replay):  # noqa: F811
    auxtap(*replay, "--loop", 20, "--ring", "128K")
    assert info("auxtap.axt")["aux_bytes"] == 40 << 20


def test_a_replay_at_a_rate_drops_and_accounts_for_every_byte(start, replay):  # noqa: F811
    agent = start(AUXTAP, *replay, "--loop", 20, "--ring", "128K", "--rate", "10G", "-o", "-",
                  stdout=subprocess.PIPE)
    wait_until(lambda: agent.read_bytes() >= 40 << 20, "the replay's end")
    Path("auxtap.axt").write_bytes(agent.popen.stdout.read())
    assert "raise --ring" in agent.finish(3)
    summary = info("auxtap.axt", status=3)
    assert summary["complete"] and summary["lost_bytes"]
    assert summary["aux_bytes"] + summary["lost_bytes"] == 40 << 20
