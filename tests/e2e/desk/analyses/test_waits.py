# SPDX-License-Identifier: MIT
"""report on tasks that wait, in synthetic schedules."""
import struct

import pytest

import axt
from crafted_events import MS
from crafted_schedule import HARD_INTERRUPT, IDLE, USUAL_EVENTS, Schedule, Task
from product import auxtap, report

VICTIM, OTHER, HOG = Task(10, "sensord"), Task(11, "backup"), Task(12, "fan-control", 49)
KINDS = "starved_task", "blocked_task", "lock_wait"
ENABLE_ON_EXEC, HAS_GAPS, EXIT = 1 << 12, 3, 4
TOP, BOTTOM = "perf_trace_sched_switch __schedule schedule ", " x64_sys_call do_syscall_64 user"
FLOCK = TOP + "locks_lock_inode_wait __do_sys_flock __x64_sys_flock" + BOTTOM
FSYNC = TOP + "io_schedule folio_wait_bit ext4_sync_file __x64_sys_fsync" + BOTTOM
POLL = TOP + "schedule_hrtimeout_range do_sys_poll __x64_sys_ppoll" + BOTTOM


def texts(capture, *words, status=0):
    findings = report(capture, *words, status=status)["findings"]
    return [each["text"] for each in findings if each["kind"] in KINDS]


def checked(capture):
    subjects = "waits for a CPU", "uninterruptible sleep", "waits for file locks"
    checks = {check["subject"]: check["checked"] for check in report(capture)["checks"]}
    return [checks[subject] for subject in subjects]


def asleep(state, stack, *events, task=VICTIM, **options):
    """The task falls asleep at 100 ms, and OTHER runs on the second CPU."""
    schedule = Schedule(*events, **options)
    schedule.switch(1, task)
    schedule.switch(2, OTHER, cpu=1)
    schedule.switch(100, IDLE, state, stack=stack)
    return schedule


def woken(schedule, ms=2100, task=VICTIM, **options):
    schedule.wake(ms, task, cpu=1, **options)
    schedule.switch(ms + 0.5, task)
    return schedule.stop(ms + 100)


def preempted(by, ms, task=VICTIM, events=()):
    schedule = Schedule(*events)
    schedule.switch(1, task)
    schedule.switch(100, by, "R+")
    schedule.switch(100 + ms, task, "S")
    return schedule.stop(200 + ms)


@pytest.mark.parametrize("state, stack, middle", [
    ("S", FLOCK, "waited 2 s in flock() for a file lock"),
    ("S", TOP + "fcntl_setlk do_fcntl __arm64_sys_fcntl invoke_syscall user",
     "waited 2 s in fcntl() for a file lock"),
    ("S", TOP + "rt_mutex_wait_proxy_lock futex_lock_pi sys_futex ret_fast_syscall user",
     "waited 2 s in futex() for a mutex"),
    ("D", FSYNC,
     "was in uninterruptible sleep for 2 s in fsync() at folio_wait_bit, waiting for I/O"),
    ("D", TOP + "__mutex_lock.constprop.0 hold_bus ksys_write do_syscall_64 user",
     "was in uninterruptible sleep for 2 s in write() at hold_bus, waiting for a kernel lock"),
    ("D", TOP + "io_schedule filemap_fault handle_mm_fault __x64_sys_read" + BOTTOM,
     "was in uninterruptible sleep for 2 s in read() at filemap_fault, waiting for I/O"),
    ("D", TOP + "io_schedule filemap_fault handle_mm_fault exc_page_fault user",
     "was in uninterruptible sleep for 2 s in a page fault at filemap_fault, waiting for I/O"),
    ("D", TOP + "msleep reset_chip do_writev do_syscall_64 user",
     "was in uninterruptible sleep for 2 s in writev() at reset_chip"),
    ("D", TOP + "reset_chip task_work_run syscall_exit_to_user_mode do_syscall_64 user",
     "was in uninterruptible sleep for 2 s at reset_chip"),
    ("D", TOP + "reset_chip ksys_read" + BOTTOM,
     "was in uninterruptible sleep for 2 s in read() at reset_chip"),
    ("D", "", "was in uninterruptible sleep for 2 s"),
])
def test_a_blocked_task_has_its_call_and_its_waker(state, stack, middle):
    assert texts(woken(asleep(state, stack))) == [
        f"sensord (10) {middle}, until backup (11) woke it"]


def test_a_wait_in_json_and_in_the_list_of_its_task():
    capture = woken(asleep("S", FLOCK))
    summary = report(capture)
    wait, = summary["waits"]
    assert wait == {
        "task": "sensord", "tid": 10, "duration_ns": 2000_500_000, "state": "S",
        "reason": "file lock", "waker": "backup", "waker_tid": 11, "time_ns": 100 * MS,
        "runnable_ns": 500_000, "ended": True, "cpu": 0, "cpu_holder": None, "call": "flock",
        "at_most": False,
        "function": "locks_lock_inode_wait", "text": summary["findings"][0]["text"],
        "stack": [*FLOCK.split()[1:-1], "[unknown]"]}
    assert summary["findings"][0]["time_ns"] == 100 * MS
    listing = auxtap("report", capture, "--task", "sensord").stdout.split("Longest waits\n")[1]
    assert [line.strip() for line in listing.splitlines()[1:4]] == FLOCK.split()[1:4]


def test_an_interrupt_is_not_blamed_on_the_task_that_it_cut_into():
    capture = woken(asleep("D", ""), flags=HARD_INTERRUPT,
                    stack="try_to_wake_up complete nvme_irq __handle_irq_event_percpu user")
    assert texts(capture)[0].endswith(", until an interrupt (nvme_irq) woke it")
    assert report(capture)["waits"][0]["waker"] == "interrupt"


@pytest.mark.parametrize("state, stack", [
    ("S", POLL), ("S", ""), ("T", ""), ("I", TOP + "worker_thread kthread"), ("D|N", ""),
    ("S", TOP + "futex_wait do_futex __x64_sys_futex" + BOTTOM),
    ("D", TOP + "schedule_timeout msleep poll_sensors kthread"),
])
def test_idle_sleep_is_listed_only_for_its_task(state, stack):
    capture = woken(asleep(state, stack))
    assert texts(capture) == report(capture)["waits"] == []
    wait = report(capture, "--task", "sensord")["waits"][0]
    assert (wait["duration_ns"], wait["waker"]) == (2000_500_000, "backup")


@pytest.mark.parametrize("stack, count", [("", 0), (TOP + "io_schedule commit kthread", 1)])
def test_a_kernel_thread_is_blocked_only_if_its_stack_says_so(stack, count):
    schedule = asleep("D", stack)
    schedule.kernel_thread(VICTIM)
    assert len(texts(woken(schedule))) == count


@pytest.mark.parametrize("state, stack, least_ms", [
    ("S", FLOCK, 200), ("D", "", 250), ("D", FSYNC, 1000)])
def test_the_thresholds_for_blocking(state, stack, least_ms):
    assert texts(woken(asleep(state, stack), 100 + least_ms - 1)) == []
    assert len(texts(woken(asleep(state, stack), 100 + least_ms))) == 1


@pytest.mark.parametrize("task, by, least_ms, cause", [
    (VICTIM, HOG, 100, "real-time task fan-control (12), of priority 50, had CPU 0"),
    (VICTIM, HOG._replace(prio=-1), 100, "deadline task fan-control (12) had CPU 0"),
    (VICTIM, OTHER, 500, "backup (11) had CPU 0"),
    (VICTIM._replace(prio=139), OTHER, 5000, "backup (11) had CPU 0"),
    (VICTIM, IDLE, 50, "CPU 0 was idle for 100% of that time, as under a cgroup's CPU limit"),
    (VICTIM, OTHER._replace(prio=139), 500, "of that time, although its priority is lower"),
])
def test_a_runnable_task_is_told_who_had_the_cpu(task, by, least_ms, cause):
    assert texts(preempted(by, least_ms - 1, task)) == []
    text, = texts(preempted(by, least_ms, task))
    assert text.startswith("sensord (10) was runnable but not running for ") and cause in text


def test_repeats_are_one_finding_about_the_longest():
    schedule = Schedule()
    for start, length in (1000, 300), (2000, 900), (3000, 400):
        schedule.switch(start - 10, HOG)
        schedule.wake(start, VICTIM, cpu=1)
        schedule.switch(start + length, VICTIM, "S")
        schedule.switch(start + length + 1, IDLE, "S", stack=POLL)
    summary = report(schedule.stop(5000))
    assert [(each["count"], each["time_ns"]) for each in summary["findings"]] == [(3, 2000 * MS)]
    assert [(wait["state"], wait["duration_ns"] // MS, wait["cpu_holder"])
            for wait in summary["waits"]] == [("R", ms, "fan-control") for ms in (900, 400, 300)]


def test_kernel_threads_share_a_finding_that_follows_the_victims():
    schedule = asleep("R", "")
    schedule.switch(100, HOG)
    workers = [Task(20 + number, f"kworker/0:{number}") for number in range(3)]
    for worker in workers:
        schedule.kernel_thread(worker)
        schedule.wake(400, worker, cpu=1)
    for task in *workers, VICTIM:
        schedule.switch(800, task, "S")
    lines = auxtap("report", schedule.stop(801)).stdout.splitlines()
    assert "Findings: 2" in lines[2] and "sensord" in lines[3] and "kworker/0:0" in lines[4]


@pytest.mark.parametrize("events, cause", [
    (USUAL_EVENTS, ", while real-time task fan-control (12), of priority 50, had CPU 0 for 100% of "
                   "that time"),
    (USUAL_EVENTS[:2], "")])
def test_the_cpu_that_a_task_moves_to_is_not_blamed(events, cause):
    schedule = asleep("R", "", *events)
    schedule.switch(100, HOG)
    if cause:
        schedule.migrate(1099, VICTIM, 1)
    schedule.switch(1100, VICTIM, "S", cpu=1)
    assert texts(schedule.stop(1101)) == [
        "sensord (10) was runnable but not running for 1 s" + cause]


def test_a_busy_cpu_says_how_far_it_looked_back():
    schedule = asleep("R", "")
    for turn in range(2000):
        schedule.switch(100 + turn, HOG._replace(tid=20 + turn % 2), "S")
    schedule.switch(2100, VICTIM, "S")
    text, = texts(schedule.stop(2101))
    assert text.endswith("and others of its name, of priority 50, had CPU 0 for 100% of the 1.0 s "
                         "that could be checked")


def test_a_wait_that_is_open_at_the_end_counts_up_to_the_last_sample():
    schedule = asleep("D", "")
    schedule.note(9000 * MS, 6, b"late")
    assert texts(schedule.stop(3100)) == [
        "sensord (10) was in uninterruptible sleep for at least 3 s, and was still waiting when "
        "the capture ended"]


def test_a_lock_that_is_never_given_up_has_its_holder_without_any_stack():
    schedule = Schedule(*USUAL_EVENTS, "filelock")
    schedule.switch(1, VICTIM)
    schedule.switch(2, OTHER, cpu=1)
    for ms, cpu, result in (50, 1, 0), (99.9, 0, 1):
        schedule.fire(ms, "filelock:flock_lock_inode", cpu, i_ino=77, s_dev=8 << 20, ret=result)
    schedule.switch(100, IDLE, "S")
    assert texts(schedule.stop(1100)) == [
        "sensord (10) waited at least 1 s for a file lock on inode 77 of 8:0, last taken by "
        "backup (11), and was still waiting when the capture ended"]


def test_a_slice_keeps_a_lock_wait_and_does_not_stretch_it():
    def sliced(*words):
        auxtap("export", whole, "--to", "axt", "--force", "-o", "slice.axt", *words)
        return texts("slice.axt")

    whole = woken(asleep("S", FLOCK))
    assert sliced("--task", "10,11") == [
        "sensord (10) waited 2 s in flock() for a file lock, until task 11 woke it"]
    assert checked("slice.axt") == [False] * 3
    assert sliced("--time", "0-1s") == [
        "sensord (10) waited at least 900 ms in flock() for a file lock, and was still waiting "
        "when the capture ended"]
    schedule = asleep("S", FLOCK)
    schedule.wake(110, VICTIM, cpu=1)
    schedule.switch(111, VICTIM)
    whole = schedule.stop(3000)
    assert sliced("--task", "10") == []


@pytest.mark.parametrize("has_returned, count", [(False, 1), (True, 0)])
def test_a_call_is_known_from_its_tracepoints_until_it_returns(has_returned, count):
    schedule = Schedule(*USUAL_EVENTS, "syscalls")
    schedule.switch(1, VICTIM)
    schedule.fire(98, "syscalls:sys_enter_flock")
    if has_returned:
        schedule.fire(99, "syscalls:sys_exit_flock")
    schedule.switch(100, IDLE, "S")
    found = texts(woken(schedule))
    assert len(found) == count and all("in flock() for a file lock" in text for text in found)


@pytest.mark.parametrize("state", ["D", "R"])
def test_no_wait_spans_a_loss(state):
    schedule = asleep(state, FSYNC)
    schedule.loss(101 * MS, 2000 * MS)
    assert texts(woken(schedule), status=HAS_GAPS) == []


def test_a_wait_counts_as_far_as_the_loss():
    schedule = asleep("D", "")
    schedule.switch(1100, HOG)
    schedule.loss(1100 * MS, 2000 * MS)
    assert texts(woken(schedule), status=HAS_GAPS) == [
        "sensord (10) was in uninterruptible sleep for at least 1 s, and was still waiting at a "
        "gap"]


def test_a_wait_that_begins_within_another_cpus_loss_is_not_trusted():
    schedule = asleep("S", POLL)
    schedule.switch(200, IDLE, "D", cpu=1)
    schedule.loss(101 * MS, 300 * MS)
    assert texts(schedule.stop(3000), status=HAS_GAPS) == []


def test_a_task_that_shows_itself_has_stopped_waiting():
    """Some kernels drop the switch from the idle task."""
    schedule = asleep("D", FSYNC)
    schedule.running[0] = VICTIM
    schedule.switch(2000, IDLE, "S", stack=POLL)
    assert texts(woken(schedule)) == []


def test_what_ran_before_all_events_were_on_is_not_starved():
    schedule = Schedule()
    schedule.wake(1, VICTIM)
    schedule.switch(2, OTHER)
    schedule.switch(3, Task(13, "cc1"))
    schedule.running[1] = HOG
    schedule.switch(9, IDLE, "S", cpu=1)
    schedule.wake(1000, VICTIM)
    schedule.switch(1001, VICTIM, "S")
    assert texts(schedule.stop(2000)) == []


def test_a_waking_that_overtakes_the_switch_still_ends_the_sleep():
    schedule = Schedule()
    schedule.switch(1, VICTIM)
    schedule.wake(99.99, VICTIM, cpu=1)
    schedule.switch(100, HOG, "D")
    schedule.switch(1100, VICTIM, "S")
    text, = texts(schedule.stop(1200))
    assert text.startswith("sensord (10) was runnable but not running for 1 s, while real-time")


def test_a_task_that_has_ended_does_not_wait():
    assert report(asleep("Z", "").stop(3000), "--task", VICTIM.tid)["waits"] == []


def test_a_recording_of_some_tasks_has_only_the_waits_whose_end_it_saw():
    assert texts(asleep("D", FSYNC, attr_flags=ENABLE_ON_EXEC).stop(3000)) == []
    capture = woken(asleep("S", FLOCK, attr_flags=ENABLE_ON_EXEC))
    assert len(texts(capture)) == 1 and checked(capture) == [False] * 3


@pytest.mark.parametrize("sign, ms, bound", [
    ("switch", 1100, "1 s"), ("exit", 1100, "1 s"), (None, 0, "3 s"),
    ("switch", 110, None), ("exit", 110, None)])
def test_a_lock_wait_without_its_wakeup_has_an_upper_bound(sign, ms, bound):
    schedule = asleep("S", FLOCK, attr_flags=ENABLE_ON_EXEC)
    if sign == "switch":
        schedule.running[0] = VICTIM
        schedule.switch(ms, IDLE, "S", stack=POLL)
    if sign == "exit":
        schedule.sideband(ms * MS, EXIT, struct.pack("<IIIIQ", VICTIM.tid, 1, VICTIM.tid, 1,
                                                     axt.START_NS + ms * MS))
    capture = schedule.stop(3100)
    assert report(capture, "--task", "sensord")["waits"][0]["at_most"]
    assert texts(capture) == [
        f"sensord (10) waited up to {bound} in flock() for a file lock; no wakeup was recorded, "
        "so it may have run for some of that time"] * bool(bound)


@pytest.mark.parametrize("waker, count", [("__locks_wake_up_blocks", 1), ("pipe_write", 0)])
def test_a_lock_wait_from_before_the_capture_is_known_by_its_waker(waker, count):
    schedule = Schedule()
    schedule.switch(2, OTHER, cpu=1)
    schedule.switch(100, HOG)
    assert texts(woken(schedule, stack=f"try_to_wake_up {waker} user")) == [
        "sensord (10) waited at least 2 s for a file lock, until backup (11) woke it"] * count


def test_a_time_after_the_capture_is_no_all_clear():
    text = auxtap("report", woken(asleep("S", FLOCK)), "--time", "9s-10s").stdout
    assert "Findings: none, but the capture ends before the chosen time" in text


def test_a_recording_of_some_cpus_has_no_waits_and_says_so():
    capture = woken(asleep("S", FLOCK, online_cpus=4))
    assert texts(capture) == [] and checked(capture) == [False] * 3
    assert checked(woken(asleep("S", POLL))) == [True] * 3
    assert checked(woken(asleep("S", ""))) == [True, True, False]
    assert checked(preempted(HOG, 1, events=["sched:sched_switch"])) == [False, True, False]


@pytest.mark.parametrize("words, count", [
    ("--task sensord", 1), ("--task 10", 1), ("--task backup", 0), ("--cpu 0", 1), ("--cpu 1", 0),
    ("--time 1s-1.5s", 1), ("--time 2.15s-3s", 0), ("--event sched_waking", 0)])
def test_a_selection_goes_by_the_task_that_waits(words, count):
    assert len(texts(woken(asleep("S", FLOCK)), *words.split())) == count
