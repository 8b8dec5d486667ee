# SPDX-License-Identifier: MIT
"""Sealing by size and age, --on-seal, deleting the oldest, and quotas."""
import os
import random
import re
import time
from pathlib import Path

import pytest

from collectors import AGENT, METRICS, Collector, keys  # noqa: F401
from crafted import live, raw, save
from product import AUXTAP, auxtap, info, wait_until
from wire_peer import DESCRIBED, Peer, as_sent, begin_many, numbered

KIB = 1024


@pytest.fixture
def collect(start, keys):  # noqa: F811
    return lambda *words, **options: Collector(start, keys, more=(*METRICS, *words), **options)


def capture_file(name, frames, size=3 * KIB):
    capture = live(name=name.encode())
    data = random.Random(name).randbytes(frames * size)
    for at in range(0, len(data), size):
        capture.aux(data[at:at + size])
    return save(f"{name}.axt", capture.end().segment()), data


def send(collector, name, frames, **options):
    path, data = capture_file(name, frames)
    auxtap("send", path, *collector.output(), **options)
    return data


def sealed(collector):
    return sorted(collector.store.resolve().glob("*/*/*[0-9].axt"))


def stored_bytes(collector):
    return collector.metrics()["store_bytes"]


def program(body, name="on seal; $x"):
    """A name that no shell would take as one word."""
    path = Path(name).resolve()
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o700)
    return path


def shipped():
    return sorted(map(Path, Path("shipped").read_text().splitlines())) if os.path.exists(
        "shipped") else []


LIST_IT = 'test $# = 1 && test ! -e fail && printf "%s\\n" "$1" >>shipped'


def test_files_are_sealed_by_size_within_one_connection_and_each_opens_alone(collect):
    collector = collect("--segment-size", "32K")
    data = send(collector, "big", 200)
    files = sealed(collector)
    assert all(32 * KIB <= path.stat().st_size < 36 * KIB for path in files[1:-1])
    assert len(files) >= 17 and collector.process.stderr.count("receiving from") == 1
    assert b"".join(raw(path) for path in files) == raw(collector.capture()) == data
    assert {info(path)["state"] for path in files} == {"partial"}
    metrics = collector.metrics()
    assert metrics["store_bytes"] == sum(path.stat().st_size for path in files)
    assert (metrics["sealed_files_total"], metrics["stored_frames_total"]) == (len(files), 201)


def test_a_quiet_file_is_sealed_by_age_but_never_within_a_frame(collect):
    collector = collect("--segment-age", "100ms")
    peer = Peer(collector)
    peer.begin()
    peer.send(numbered(0, 2))
    [first] = wait_until(lambda: sealed(collector), "the first file")
    rest = numbered(2, 4)
    peer.send(rest[:-5])
    peer.await_ack(3)
    peer.next()  # A heartbeat, long after the age has passed.
    assert sealed(collector) == [first]
    peer.send(rest[-5:])
    wait_until(lambda: len(sealed(collector)) == 2, "the second file")
    peer.close()
    assert [as_sent(path.read_bytes()) for path in sorted(collector.capture().iterdir())] == [
        DESCRIBED + numbered(0, 2), DESCRIBED + rest]


def test_on_seal_runs_once_for_each_file_with_its_path_and_no_shell(collect):
    collector = collect("--segment-size", "16K", "--on-seal", program(LIST_IT),
                        store="a store; `x`")
    send(collector, "one", 40)
    collector.await_metric("shipping_backlog_files", 0)
    collector.stop()
    assert shipped() == sealed(collector) and len(shipped()) > 5
    collector.start()
    send(collector, "two", 1)
    collector.stop()
    assert shipped() == sealed(collector)


@pytest.mark.parametrize("restart", [False, True])
def test_what_is_not_shipped_is_retried_and_never_deleted(collect, restart):
    Path("fail").touch()
    collector = collect("--segment-size", "16K", "--on-seal", program(LIST_IT),
                        "--keep-size", "1", "--keep-age", "1ms")
    data = send(collector, "one", 20)
    files = sealed(collector)
    wait_until(lambda: collector.metrics()["shipping_failures_total"] > len(files), "retries")
    assert "exit status 1" in collector.process.stderr
    assert "nothing can go" in collector.process.stderr
    if restart:
        collector.process.kill()
        collector.start()
    collector.await_metric("shipping_backlog_files", len(files))
    assert raw(collector.capture()) == data
    Path("fail").unlink()
    wait_until(lambda: not collector.captures(), "the deletion")
    assert shipped() == files
    assert collector.metrics()["shipping_backlog_bytes"] == stored_bytes(collector) == 0


def test_a_file_that_always_fails_or_hangs_holds_up_no_other(collect):
    hook = program(f'case $1 in */000000000000-*) sleep 1000;; esac; {LIST_IT}')
    collector = collect("--segment-size", "16K", "--on-seal", hook, "--on-seal-jobs", "1",
                        "--on-seal-timeout", "1s")
    send(collector, "one", 20)
    # On a busy machine another may run out of time too, and so go twice.
    wait_until(lambda: set(shipped()) == set(sealed(collector)[1:]), "the others")
    assert "took over 1 s" in collector.process.stderr


def test_a_program_may_move_the_file_away_and_its_messages_reach_the_log(collect):
    collector = collect("--on-seal", program('echo moving; mv "$1" moved.axt'))
    data = send(collector, "one", 3)
    collector.await_metric("shipped_files_total", 1)
    wait_until(lambda: not collector.captures(), "the empty folder's removal")
    assert raw("moved.axt") == data and "moving" in collector.process.stderr
    assert stored_bytes(collector) == 0


def test_a_program_that_cannot_run_is_refused_at_the_start(keys):  # noqa: F811
    done = auxtap("collect", "--listen", "127.0.0.1:0", "--dir", "store", "--ca", keys.ca, "--cert",
                  keys.pem("127.0.0.1"), "--on-seal", "echo hello", status=2)
    assert '"echo hello"' in done.stderr and "no shell" in done.stderr


def plant(collector, count):
    """Old sealed files, a second apart."""
    folder = collector.store.resolve() / "old" / ("0" * 32)
    folder.mkdir(parents=True)
    paths = [folder / f"{n:012}-{n:012}.axt" for n in range(count)]
    for age, path in enumerate(reversed(paths)):
        path.write_bytes(bytes(10))
        os.utime(path, (time.time() - 3600 - age,) * 2)
    return paths


def test_the_oldest_go_first_also_past_what_memory_holds(collect):
    collector = collect("--keep-size", "5000")
    collector.stop()
    paths = plant(collector, 9500)
    strangers = [save(paths[0].parent / "notes.txt", b"x"),
                 save(collector.store / "old" / "mine" / paths[0].name, b"x")]
    collector.start()
    collector.await_metric("deleted_files_total", 9000)
    assert [path for path in paths if path.exists()] == paths[-500:]
    assert all(path.exists() for path in strangers)


def test_keep_age_spares_the_young(collect):
    collector = collect("--keep-age", "30m")
    data = send(collector, "young", 2)
    collector.stop()
    paths = plant(collector, 3)
    collector.start()
    wait_until(lambda: not paths[0].parent.exists(), "the old capture's removal")
    assert raw(collector.capture()) == data


def test_a_live_capture_resumes_when_all_its_files_have_gone(collect, start):
    """The seal is held up before it syncs the folder, so that the folder goes first."""
    collector = collect("--keep-size", "1")
    peer = Peer(collector)
    peer.begin()
    peer.send(numbered(0, 5))
    peer.await_ack(5)
    tracer = start("strace", "-f", "-o", "calls", "-P", collector.capture(), "-e",
                   "inject=?open,openat:delay_enter=500ms", "-p", collector.process.pid)
    tracer.wait_for("attached")
    peer.close()
    tracer.kill()
    wait_until(lambda: not collector.captures(), "the deletion")
    assert "cannot" not in collector.process.stderr
    peer = Peer(collector)
    assert peer.begin(oldest=5) == 5
    peer.send(numbered(5, 7))
    peer.await_ack(7)


def test_a_quota_stops_one_agent_until_it_has_room_and_loses_nothing(collect, start):
    collector = collect("--quota", "64K")
    collector.keys.add("--agent", "other")
    send(collector, "first", 15)
    first = collector.capture()
    path, data = capture_file("second", 15)
    sender = start(AUXTAP, "send", path, "--linger", "2m", *collector.output())
    sender.wait_for("--quota of 64 KiB")
    assert 64 * KIB <= stored_bytes(collector) < 70 * KIB
    auxtap("send", path, *collector.output(collector.keys.pem("other")))
    collector.stop()
    collector.start()
    wait_until(lambda: collector.metrics()['refusals_total{cause="quota"}'], "a refusal")
    for file in first.iterdir():
        file.unlink()
    first.rmdir()
    sender.finish()
    assert raw(collector.store / AGENT) == data


def test_a_sync_that_hangs_holds_up_no_other_stream(collect, start):
    collector = collect()
    stuck = Peer(collector)
    stuck.begin()
    [path] = collector.capture().resolve().iterdir()
    tracer = start("strace", "-f", "-o", "calls", "-P", path, "-e", "trace=fdatasync", "-e",
                   "inject=fdatasync:delay_enter=600s", "-p", collector.process.pid)
    tracer.wait_for("attached")
    stuck.send(numbered(0, 1))
    wait_until(lambda: "fdatasync" in Path("calls").read_text(), "the sync")
    others = begin_many(collector, [bytes([index]) * 16 for index in range(40)])
    for peer in others:
        peer.send(numbered(0, 20))
    for peer in others:
        peer.await_ack(20)
    metrics = collector.metrics()
    assert metrics["sync_seconds_count"] < metrics["stored_frames_total"] == 800
    tracer.kill()
    stuck.await_ack(1)


def test_a_low_limit_on_open_files_is_named_with_the_fix(collect):
    collector = collect(wrapper=["prlimit", "--nofile=300:300"])
    assert re.search(r"300 open files allows \d+ agents.*LimitNOFILE", collector.process.stderr)
