# SPDX-License-Identifier: MIT
"""slow: and stop, --on-demand, --optional, and what a window says of its cause."""
import contextlib
import json
import os
import re
import signal
import threading
import time
import uuid
from pathlib import Path

import pytest

from collectors import collector, keys  # noqa: F401
from product import AUXTAP, auxtap, info, run, wait_until

CALL = "syscalls:sys_enter_getpgid"
CALLS = ["-e", CALL, "--filter", "pid >= 5000000"]
# A read of this many bytes is one that nothing else makes.
ODD_COUNT = 54321
SLOW_READ = f"slow:syscalls:sys_enter_read if count == {ODD_COUNT}..syscalls:sys_exit_read,100ms"
SLOW_CALL = f"slow:{CALL}..syscalls:sys_exit_getpgid,100ms"
CPUS = sorted(os.sched_getaffinity(0))


def call(count=1):
    for number in range(count):
        with contextlib.suppress(ProcessLookupError):
            os.getpgid(5_000_000 + number)


def arm(start, *words):
    agent = start(AUXTAP, "record", "--flight", "--socket", "s", *words)
    agent.wait_for("armed")
    return agent


def compiled(code):
    run("gcc", "-O1", "-x", "c", "-", "-o", "program",
        input="#define _GNU_SOURCE\n#include <sched.h>\n#include <unistd.h>\n" + code)
    return "./program"


def let_pass(seconds):
    until = time.monotonic() + seconds
    wait_until(lambda: time.monotonic() > until, "the limit to pass")


def assert_quiet(agent):
    """A mark is answered after a drain, and a second one after the triggers have been checked."""
    let_pass(0.1)
    for _ in range(2):
        auxtap("mark", "--socket", "s", "checked")
    agent.signal(signal.SIGINT)
    assert "no trigger fired" in agent.finish()


def test_an_event_has_the_hit_before_the_trigger_wakes_the_agent(start):
    """Otherwise a window with --after 0s could end between the two."""
    agent = arm(start, *CALLS, "--trigger", f"{CALL} if pid == 5000000", "--after", "0s",
                "--dumps", 1)
    call()
    agent.finish()
    assert re.findall(rf"(\S*{CALL}) .*pid=", auxtap("dump", "auxtap.axt").stdout) == [
        CALL, f"trigger/{CALL}"]


def test_slow_fires_while_the_thread_hangs(start):
    # Without a filter, any program's flood of reads could overflow, and leave the end in doubt.
    trigger = SLOW_READ.replace(",", f" if ret == {ODD_COUNT},")
    agent = arm(start, *CALLS, "--trigger", trigger, "--after", "0s", "--dumps", 1)
    reader, writer = os.pipe()
    thread = threading.Thread(target=os.read, args=(reader, ODD_COUNT), daemon=True)
    thread.start()
    agent.finish()
    assert thread.is_alive()
    os.write(writer, b"x")
    window = info("auxtap.axt")
    assert window["trigger"] == trigger and f"thread {thread.native_id} hit" in window["reason"]
    rows = auxtap("export", "auxtap.axt", "--to", "jsonl", "-o", "-").stdout
    [began] = [row for row in map(json.loads, rows.splitlines()) if "enter_read" in row["event"]]
    assert window["trigger_ns"] == began["clock_ns"] + 100_000_000


@pytest.mark.parametrize("buffer", [[], ["--buffer-size", "16K"]], ids=["keeping up", "losing"])
def test_slow_stays_quiet_through_a_million_quick_calls(start, buffer):
    program = compiled("int main(void) { for (int i = 0; i < 500000; i++) getpgid(0); }")
    agent = arm(start, "-e", "kmsg", "--trigger", SLOW_CALL.replace("100ms", "1s"), *buffer)
    for worker in [start(program), start(program)]:
        worker.finish()
    let_pass(1)
    assert_quiet(agent)


def test_slow_does_not_fire_for_an_end_that_was_lost(start):
    agent = arm(start, *CALLS, "--trigger", SLOW_READ, "--buffer-size", "16K")
    zeros = os.open("/dev/zero", os.O_RDONLY)
    os.sched_setaffinity(0, CPUS[:1])
    with agent.frozen():
        for count in [1] * 2000 + [ODD_COUNT]:
            os.read(zeros, count)
    os.sched_setaffinity(0, CPUS)
    agent.wait_for("may miss a slow thread")
    assert_quiet(agent)


def test_slow_does_not_fire_for_an_exit_that_another_trigger_crowded_out(start):
    program = compiled(
        "int main(void) { for (int i = 0; i < 2000; i++) getpgid(0); return getsid(0) < 0; }")
    first = f"slow:{CALL} if pid == 4999999..syscalls:sys_exit_getpgid,1s"
    second = ('slow:syscalls:sys_enter_getsid if comm == "program"'
              '..syscalls:sys_exit_getsid if ret == -12345,100ms')
    agent = arm(start, *CALLS, "--trigger", first, "--trigger", second, "--buffer-size", "16K")
    with agent.frozen():
        run("taskset", "-c", CPUS[0], program)
    assert_quiet(agent)


@pytest.mark.parametrize("cpus", ["000", "010", "110", "001", "101"])
def test_slow_fires_for_a_call_that_ended_before_the_agent_could_run(start, cpus):
    """The thread is on these CPUs before, in and after the slow call. Each has its own buffers."""
    before, slow, after = (CPUS[-int(cpu)] for cpu in cpus)
    program = compiled(f"""
    static void nap(int cpu, int times, int us) {{
        cpu_set_t set = {{0}};
        CPU_SET(cpu, &set);
        sched_setaffinity(0, sizeof(set), &set);
        while (times--) usleep(us);
    }}
    int main(void) {{ nap({before}, 2, 1); nap({slow}, 1, 150000); nap({after}, 3, 1); }}""")
    agent = arm(start, *CALLS, "--after", "0s", "--dumps", 1, "--trigger",
                'slow:syscalls:sys_enter_clock_nanosleep if comm == "program"'
                '..syscalls:sys_exit_clock_nanosleep if comm == "program",100ms')
    with agent.frozen():
        run(program)
    agent.finish()
    assert info("auxtap.axt")["trigger"].startswith("slow:")


def test_slow_lists_what_was_discarded_between_its_time_and_a_late_drain(start):
    program = compiled("""int main(void) {
        usleep(150000);
        for (unsigned i = 0; i < 60000; i++) getpgid(5000000 + i * 2654435761u % (1 << 30));
    }""")
    agent = arm(start, *CALLS, "-a", "--after", "0s", "--dumps", 1, "--ring", "256K",
                "--buffer-size", "8M", "--trigger",
                'slow:syscalls:sys_enter_clock_nanosleep if comm == "program"'
                '..syscalls:sys_exit_getsid,100ms')
    with agent.frozen():
        run(program)
    assert "with gaps" in agent.finish(3)


def test_slow_does_not_watch_the_recorder_itself(start):
    os.symlink(AUXTAP, "myself")
    agent = start("./myself", "record", "--flight", "--socket", "s", *CALLS, "--trigger",
                  'slow:syscalls:sys_enter_ppoll if comm == "myself"'
                  '..syscalls:sys_exit_ppoll if comm == "myself",10ms')
    agent.wait_for("armed")
    assert_quiet(agent)


def test_armed_with_every_option_it_sleeps_and_adds_no_memory(start):
    def status(thread, key):
        return int(re.search(rf"^{key}:\s+(\d+)", (thread / "status").read_text(), re.M)[1])

    def wake_ups():
        return sum(status(thread, "voluntary_ctxt_switches") for thread in threads)

    # Only this process is watched, since the rest of the machine is not idle.
    agent = arm(start, *CALLS, "-p", os.getpid(), "--per-thread", "--on-demand", "--after", "1ms",
                "--trigger", SLOW_CALL.replace("100ms", "1m"), "--trigger", "stop")
    threads = list(Path(f"/proc/{agent.popen.pid}/task").iterdir())
    auxtap("trigger", "--socket", "s", "--wait")
    memory = status(threads[0], "RssAnon")
    auxtap("trigger", "--socket", "s", "--wait")
    auxtap("mark", "--socket", "s", "idle from here")
    began, before = time.monotonic(), wake_ups()
    let_pass(3)
    assert wake_ups() - before <= time.monotonic() - began
    assert status(threads[0], "RssAnon") <= memory
    assert {status(thread, "Seccomp") for thread in threads} == {2}


def test_slow_does_not_fire_for_an_end_on_another_cpu_or_for_an_exit(start):
    program = compiled(f"""int main(void) {{
        cpu_set_t sets[2] = {{ 0 }};
        CPU_SET({CPUS[0]}, &sets[0]);
        CPU_SET({CPUS[-1]}, &sets[1]);
        for (int i = 0; i < 21; i++)
            sched_setaffinity(0, sizeof(*sets), &sets[i % 2]);
    }}""")
    moves = "slow:syscalls:sys_enter_sched_setaffinity..syscalls:sys_exit_sched_setaffinity,100ms"
    exits = 'slow:syscalls:sys_enter_exit_group if comm == "program"..syscalls:sys_exit_read,100ms'
    agent = arm(start, *CALLS, "-C", CPUS[0], "--trigger", moves, "--trigger", exits)
    with agent.frozen():
        run(program)
    assert_quiet(agent)


@pytest.mark.parametrize("spooled", [False, True])
def test_stop_keeps_the_history_of_a_service_that_ends(start, collector, spooled):  # noqa: F811
    agent = arm(start, *CALLS, "--trigger", "stop", "--holdoff", "1h", "--after", "1h",
                "--spool", "spool", "--linger", "200ms" if spooled else "1m", *collector.output())
    if spooled:
        collector.stop()
    call(5)
    agent.signal(signal.SIGTERM)
    agent.finish(None)
    window = info("spool" if spooled else collector.capture())
    assert (window["trigger"], window["samples"], window["complete"]) == ("stop", 5, True)


@pytest.mark.parametrize("scope", [["-a"], ["-p", os.getpid()]], ids=["all", "process"])
def test_on_demand_records_only_after_each_trigger(start, scope):
    agent = arm(start, *CALLS, *scope, "--on-demand", "--after", "1s", "--dumps", 2)
    for count, name in enumerate(("auxtap.axt", "auxtap-2.axt"), 1):
        call(100)
        agent.signal(signal.SIGUSR2)
        wait_until(lambda: agent.stderr.count("triggered") == count, "the trigger")
        with agent.frozen():
            call(count)
        wait_until(Path(name).exists, name)
        assert info(name)["samples"] == count
        assert Path("/proc/self/comm").read_text().strip() in auxtap("dump", name).stdout


def test_on_demand_still_sees_a_trigger_on_an_event_that_it_keeps_off(start):
    agent = arm(start, *CALLS, "--on-demand", "--after", "1ms", "--dumps", 1,
                "--trigger", f"{CALL} if pid >= 5000000")
    call()
    agent.finish()
    assert [event["samples"] for event in info("auxtap.axt")["events"] if CALL in event["name"]
            ] == [0, 1]


def test_on_demand_has_nothing_older_than_its_start_and_all_its_time_after_a_late_trigger(start):
    agent = arm(start, *CALLS, "--on-demand", "--after", "1s", "--dumps", 1,
                "--trigger", f"silence:{CALL} if pid == 5000001,1h",
                "--trigger", f"{CALL} if pid == 5000002")
    call(2)
    with agent.frozen():
        call(3)
        let_pass(1)
    agent.wait_for("triggered")
    with agent.frozen():
        call()
    agent.finish()
    assert [event["samples"] for event in info("auxtap.axt")["events"] if CALL in event["name"]
            ] == [1, 0, 1]


def test_the_line_or_the_hit_that_fired_is_shown(start):
    word = f"auxtap-test-{uuid.uuid4().hex}"
    arm(start, "-e", "kmsg", "--after", "0s", "--trigger", f"kmsg:{word}",
        "--trigger", f"{CALL} if pid >= 5000000")
    Path("/dev/kmsg").write_text(f"<7>fan 3 {word} has stopped\n")
    wait_until(Path("auxtap.axt").exists, "the first window")
    call(2)
    wait_until(Path("auxtap-2.axt").exists, "the second window")
    assert info("auxtap.axt")["reason"] == f"fan 3 {word} has stopped"
    reason = info("auxtap-2.axt")["reason"]
    assert CALL in reason and "pid=5000000" in reason and str(os.getpid()) in reason
    for command in "info", "report":
        assert "fan 3" in auxtap(command, "auxtap.axt").stdout
        assert "pid=5000000" in auxtap(command, "auxtap-2.axt").stdout


def test_tasks_with_no_sample_push_neither_samples_nor_their_names_out():
    program = compiled("""int main(void) {
        getpgid(5000000);
        for (int i = 0; i < 2; i++) if (!fork()) return getpgid(5000001);
    }""")
    # Only the command is traced, since the maps of other tests' tasks could fill this small ring.
    auxtap("record", *CALLS, "--flight", "--ring", "256K", "--buffer-size", "4M", "--after", "0s",
           "--", "bash", "-c", f"{program}; for i in $(seq 8000); do (:); done; exit 1")
    lines = auxtap("dump", "auxtap.axt").stdout.splitlines()
    assert [line.split()[2] for line in lines if CALL in line] == ["program"] * 3


@pytest.mark.parametrize("absent", ["mctp_none:*", "sched:no_such_event", "hisi_ptt", "no_such"])
def test_an_optional_event_may_be_absent(absent):
    Path("settings").write_text(f"event = {absent},{CALL}\noptional\nevent = kmsg\noptional\n")
    said = auxtap("record", "--config", "settings", "--", "true").stderr
    assert f"recording without {absent}" in said and "did you mean" not in said
    assert {CALL, "kmsg"} <= {event["name"] for event in info("auxtap.axt")["events"]}
    assert "none of the optional" in auxtap("record", "-e", absent, "--optional", status=1).stderr


@pytest.mark.parametrize("words, message", [
    (["--optional", "-e", CALL], "must follow the -e"),
    (["-e", "cpu-clock/perod=1/", "--optional"], "perod"),
    (["-e", "{cpu-clock,cs}", "--optional"], "does not apply to a group"),
    (["--on-demand"], "applies only to --flight"),
    (["--flight", "--on-demand", "--after", "0s"], "a time above 0"),
    (["--flight", "--trigger", f"slow:{CALL},1s"], "two events and a time"),
    (["--flight", "--trigger", f"slow:{CALL}..{CALL}"], "two events and a time"),
    (["--flight", "--trigger", f"slow:{CALL}..{CALL},1s"], "the same hits"),
    (["--flight", "--trigger", f"slow:{CALL}..sched:sched_swich,1s"], "did you mean"),
])
def test_a_mistake_is_named(words, message):
    assert message in auxtap("record", *words, status=2).stderr
