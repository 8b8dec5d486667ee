# SPDX-License-Identifier: MIT
"""report on requests that are slow or keep failing, and on whose they are. All are synthetic."""
import pytest

from crafted_events import MS, S, US, Events
from product import auxtap, report

DISKS = 13
PARTITIONS = (b"major minor  #blocks  name\n\n"
              b" 254        0    8388608 vda\n 254       16       1024 vdb\n")
VDA = 254 << 20
DATABASE, WORKER = 50, 51


def disk(*events):
    capture = Events(*events or ["block"])
    capture.describe(DISKS, 0, PARTITIONS)
    capture.comm(0, DATABASE, b"database")
    capture.comm(0, WORKER, b"kworker/0:1H")
    return capture


def request(capture, time_ns, latency_ns, sector, rwbs=b"R", tid=DATABASE, error=0):
    same = {"dev": VDA, "sector": sector, "nr_sector": 8, "rwbs": rwbs}
    capture.hit(time_ns, "block_rq_issue", tid=tid, **same)
    if latency_ns:
        capture.hit(time_ns + latency_ns, "block_rq_complete", cpu=1, tid=0, error=error, **same)


def busy_disk(latency_ns=200 * US):
    capture = disk()
    for n in range(1, 101):
        request(capture, n * MS, latency_ns, 8 * n)
    return capture


def texts(summary):
    return [finding["text"] for finding in summary["findings"]]


def test_one_stall_is_named_with_its_disk_sector_and_task():
    capture = busy_disk()
    request(capture, S, 2 * S, 1200)
    request(capture, 4 * S, MS, 16, b"WS")
    summary = report(capture.save(5 * S))
    assert texts(summary) == ["block read at sector 1200 on vda (254:0) took 2 s, "
                              "where 200 us is usual; issued by database (50)"]
    row, = summary["requests"]
    assert (row["device"], row["name"]) == ("254:0", "vda")
    assert [(each["operation"], each["completed"], each["latency_ns"]["max"])
            for each in row["operations"]] == [("read", 101, 2 * S), ("write", 1, MS)]
    slowest = summary["slowest_requests"][0]
    assert [slowest[key] for key in ("time_ns", "duration_ns", "sector", "task")] == [
        S, 2 * S, 1200, "database"]
    assert "1.000000 2 s vda read 1200 database (50)" in " ".join(
        auxtap("report", "events.axt").stdout.split())


@pytest.mark.parametrize("usual_ns, worst_ns", [(200 * US, 100 * MS), (50 * MS, 600 * MS)])
def test_a_healthy_disks_tail_is_no_finding(usual_ns, worst_ns):
    capture = busy_disk(usual_ns)
    request(capture, S, worst_ns, 1200)
    assert report(capture.save(5 * S))["findings"] == []


def test_a_disk_that_is_always_slow_is_one_finding():
    summary = report(busy_disk(700 * MS).save(5 * S))
    text, = texts(summary)
    assert "took 700 ms, and most take 700 ms or more" in text
    assert summary["finding_counts"]["slow_request"] == 100


def test_a_request_that_never_ends_is_found_after_a_slower_one_too():
    capture = busy_disk()
    request(capture, S, 3 * S, 1200, b"W")
    request(capture, 5 * S, None, 2400)
    summary = report(capture.save(7 * S))
    assert "sector 2400 on vda (254:0) was still open at the end, after 2 s" in texts(summary)[1]
    assert [each["unfinished"] for each in summary["slowest_requests"][:2]] == [False, True]


def test_one_missing_result_does_not_make_later_reads_of_its_sector_slow():
    capture = busy_disk()
    for second in range(1, 6):
        request(capture, second * S, None if second == 1 else 200 * US, 1200)
    summary = report(capture.save(7 * S))
    text, = texts(summary)
    assert "sector 1200 on vda (254:0) had no result after 6 s" in text
    assert summary["requests"][0]["latency_ns"]["max"] == 200 * US


def test_two_reads_of_one_sector_that_stall_together_are_both_slow():
    capture = busy_disk()
    for phase, time_ns in [("issue", S), ("issue", 2 * S), ("complete", 3 * S),
                           ("complete", 3 * S + 1)]:
        capture.hit(time_ns, f"block_rq_{phase}", dev=VDA, sector=1200, nr_sector=8, rwbs=b"R")
    slowest = report(capture.save(7 * S))["slowest_requests"]
    assert [each["duration_ns"] for each in slowest[:2]] == [2 * S, S + 1]


@pytest.mark.parametrize("is_asked_for, task", [(True, "database"), (False, None)])
def test_a_worker_is_not_taken_for_the_task_that_asked(is_asked_for, task):
    capture = disk()
    if is_asked_for:
        capture.hit(MS, "block_getrq", tid=DATABASE, dev=VDA, sector=64, nr_sector=8, rwbs=b"R")
    request(capture, 2 * MS, MS, 64, tid=WORKER)
    assert report(capture.save(S))["slowest_requests"][0]["task"] == task


@pytest.mark.parametrize("task, count", [("database", 1), ("bystander", 0)])
def test_a_request_is_selected_by_the_task_that_asked(task, count):
    capture, same = disk(), {"dev": VDA, "sector": 64, "nr_sector": 8, "rwbs": b"R"}
    capture.comm(0, 52, b"bystander")
    capture.hit(1 * MS, "block_getrq", tid=DATABASE, **same)
    capture.hit(2 * MS, "block_rq_issue", tid=WORKER, **same)
    capture.hit(3 * MS, "block_rq_complete", tid=52, error=-5, **same)
    summary = report(capture.save(S), "--task", task)
    assert len(summary["findings"]) == sum(row["issued"] for row in summary["requests"]) == count


def test_repeats_of_a_failure_are_one_finding_for_each_error():
    capture = disk()
    for n in range(1, 301):
        request(capture, n * MS, 90 * US, 8 * n, error=-5 if n < 300 else -28)
    summary = report(capture.save(S))
    assert [text.split(": ")[1] for text in texts(summary)] == [
        "error -5 (I/O error); issued by database (50)",
        "error -28 (No space left on device); issued by database (50)"]
    assert summary["finding_counts"]["failed_request"] == 300
