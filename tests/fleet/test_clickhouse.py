# SPDX-License-Identifier: MIT
"""The schema, the loader and the example queries, on two shards."""
import json
import os
import signal
import struct
import time
from pathlib import Path

import axt
from collectors import Collector
from crafted import save
from crafted_events import MS, Events
from product import AUXTAP, auxtap, info, report, wait_until
from servers import ENV, PASSWORD, SHIPPED, free_port
from tlps import CA, NIC, NVME, UR, Entry, Trace, completion, read, rows, write

DAY = 86400
HOSTILE = "x'); DROP TABLE auxtap.tlps_rows; --\\\"\t{x}"


def identify(capture, name, days_ago=0):
    """Give a crafted capture an id of its own, and a recent start."""
    identity = bytearray(capture.sections[axt.IDENTITY, 0])
    struct.pack_into("16s", identity, 0, name.encode())
    struct.pack_into("<Q", identity, 32, int(time.time() - days_ago * DAY) * 10**9)
    capture.sections[axt.IDENTITY, 0] = bytes(identity)
    return capture


def sealed(capture, agent, first=0, end=None, store="store"):
    end = end or len(capture.frames)
    name = capture.sections[axt.IDENTITY, 0][:16].hex()
    return save(f"{store}/{agent}/{name}/{first:012}-{end - 1:012}.axt",
                capture.segment(first, end))


def by_requester(clickhouse, agent):
    """As report has it."""
    result = {}
    for requester, kind, count, size in clickhouse.query(
            "SELECT requester, kind, count(), sum(bytes) FROM auxtap.tlps "
            f"WHERE agent = '{agent}' GROUP BY requester, kind"):
        result.setdefault(requester, {}).update({kind: count, f"{kind}_bytes": size})
    return result


def test_totals_across_both_shards_equal_reports(clickhouse, workload, start, keys):
    collector = Collector(start, keys)
    auxtap("record", "--replay", workload, *collector.output())
    collector.stop()
    for number in range(6):
        trace = identify(Trace(), f"capture{number}")
        trace.tlps([write(NIC), read(NVME, 1), completion(NVME, 1)] * (number + 1))
        sealed(trace.end(), f"crafted{number}")
    reports = {folder.parent.name: report(folder) for folder in Path("store").glob("*/*")}
    for _ in range(2):
        clickhouse.load("store")
        assert clickhouse.count("tlps") == sum(each["entries"] for each in reports.values())
    for agent, expected in reports.items():
        assert by_requester(clickhouse, agent) == expected["by_requester"]
    held = [shard.query("SELECT count() FROM auxtap.tlps_rows")[0][0]
            for shard in clickhouse.shards]
    assert all(held) and sum(held) == 2 * clickhouse.count("tlps")


def test_overlapping_segments_count_once_and_keep_their_latencies(clickhouse):
    trace = identify(Trace(), "moved").tlps([read(NVME, 0)])
    for tag in range(5):
        trace.tlps([Entry(completion(NVME, tag), 10 + tag), write(NIC), write(NIC),
                    read(NVME, tag + 1)])
    trace.gap(axt.RING_FULL, aux_bytes=4096)
    trace.end()
    first, second = sealed(trace, "n", 0, 4, "a"), sealed(trace, "n", 2, None, "b")
    assert not clickhouse.load(first, second, sealed(trace, "n", 5, None, "c")).stderr
    assert by_requester(clickhouse, "n") == report("a", "b", status=3)["by_requester"]
    assert clickhouse.query("SELECT latency_ticks FROM auxtap.tlps WHERE kind = 'CplD' "
                            "ORDER BY frame") == [[10], [11], [12], [13], [14]]
    assert clickhouse.query("SELECT cause, bytes FROM auxtap.gaps") == [["ring full", 4096]]


def test_events_that_look_alike_all_count_and_repeats_do_not(clickhouse):
    events = identify(Events("net"), "events")
    events.comm(MS, 42, b"dd")
    events.hit(2 * MS, "netif_rx", name=b"eth0\0", len=60)
    twin = axt.decode(events.frames[-1]).data
    events.put(2 * MS, axt.RECORDS, data=twin * 3)
    events.log(3 * MS, "same", HOSTILE)
    events.put(4 * MS, axt.END)
    clickhouse.load(sealed(events, "n", 0, 3, "a"), sealed(events, "n", 1, None, "b"))
    expected = report("a", "b")
    stored = clickhouse.query("SELECT event, task, device, fields FROM auxtap.events "
                              "ORDER BY frame, place")
    assert len(stored) == expected["samples"] + expected["log_lines"] == 6
    assert [row[:3] for row in stored[:4]] == [["net:netif_rx", "dd", "eth0"]] * 4
    assert json.loads(stored[5][3])["text"] == HOSTILE
    assert clickhouse.query("SELECT sum(visitParamExtractUInt(fields, 'len')) "
                            "FROM auxtap.events") == [[240]]


def test_a_load_that_is_cut_half_way_is_made_good(clickhouse, workload, start):
    auxtap("record", "--replay", workload, "--loop", 6)
    total = report("auxtap.axt")["entries"]

    def export_that_stops(ending):
        save("bin/auxtap", f'#!/bin/sh\n[ "$1" = export ] || exec "{AUXTAP}" "$@"\n'
             f'"{AUXTAP}" "$@" | head -n {total - 1000}\n{ending}\n'.encode()).chmod(0o755)
        return {**ENV, "PATH": f"{Path.cwd()}/bin:{ENV['PATH']}"}

    words = "--agent", "n", "auxtap.axt"
    loader = start(clickhouse.loader, *words, env=export_that_stops("sleep 600"),
                   start_new_session=True)
    try:
        wait_until(lambda: clickhouse.count("tlps"), "the first batch")
    finally:
        os.killpg(loader.pid, signal.SIGKILL)
    assert clickhouse.count("tlps") < total
    assert "load it again" in clickhouse.load(*words, env=export_that_stops("exit 1"),
                                              status=1).stderr
    clickhouse.load(*words)
    assert clickhouse.count("tlps") == total


def test_a_capture_with_an_unset_clock_is_not_filed_under_1970(clickhouse, start, keys):
    collector = Collector(start, keys, more=("--keep-age", "1h"))
    trace = identify(Trace(), "unset", days_ago=time.time() / DAY - 1).tlps([write(NIC)]).end()
    auxtap("send", trace.saved(), *collector.output())
    collector.stop()  # It deletes what is due first.
    assert info(collector.capture())["start_wall_ns"] < 2 * DAY * 10**9
    clickhouse.load("store")
    assert clickhouse.query("SELECT count() FROM auxtap.tlps WHERE time > now() - 3600") == [[1]]


def test_names_stay_data(clickhouse):
    file = sealed(identify(Trace(), "names").device(NVME, HOSTILE).tlps([write(NVME)]).end(),
                  HOSTILE)
    clickhouse.load(file)
    assert clickhouse.query("SELECT agent, device FROM auxtap.tlps") == [
        [HOSTILE, rows(file)[0]["device"]]]


def test_the_example_queries(clickhouse):
    def example(name):
        return clickhouse.query((SHIPPED / f"{name}.sql").read_text())

    def node(agent, days_ago, latencies, statuses):
        trace = identify(Trace(), agent, days_ago).device(NVME, "nvme0")
        trace.describe(6, 0, struct.pack("<IHIHHHI", 0, NIC, 0, 0x80, 0x15B3, 0x1017, 0x020000) +
                       axt.text("mlx5_core") + axt.text("eth0"))
        trace.tlps([entry for ticks in latencies
                    for entry in (read(NVME, 1), Entry(completion(NVME, 1), ticks))] +
                   [read(NIC, 1), Entry(completion(NIC, 1), 7)] +
                   [entry for status in statuses
                    for entry in (read(NVME, 2), completion(NVME, 2, 0, status=status))])
        return trace

    lossy = node("lossy", 1, range(1, 51), [UR, UR, CA])
    for size in 4096, 1024, axt.UNKNOWN:
        lossy.gap(axt.RING_FULL, aux_bytes=size)
    old = node("old", 9, range(51, 102), [UR])
    old.gap(axt.KERNEL_LOSS, aux_bytes=0, records=12)
    for agent, trace in ("lossy", lossy), ("old", old), ("sound", node("sound", 0, [], [])):
        sealed(trace.end(), agent)
    clickhouse.load("store", "store")
    assert [row[:5] for row in example("failed-completions")] == [
        ["lossy", "03:00.0", "nvme0", "UR", 2], ["lossy", "03:00.0", "nvme0", "CA", 1]]
    assert example("read-latency") == [["144d:a808", 2, 101, 51, 100, 101],
                                       ["15b3:1017", 3, 3, 7, 7, 7]]
    assert example("loss-by-node") == [["lossy", "ring full", 3, 5120, 0, 1],
                                       ["old", "kernel loss", 1, 0, 12, 0]]


def test_a_cut_file_gives_its_whole_frames_and_no_gap(clickhouse):
    file = sealed(identify(Trace(), "cut").tlps([write(NIC)]).tlps([write(NIC)]), "n")
    file.write_bytes(file.read_bytes()[:-1])
    assert "only its intact frames" in clickhouse.load(file).stderr
    assert (clickhouse.count("tlps"), clickhouse.count("gaps")) == (1, 0)


def test_each_failure_says_why(clickhouse, workload):
    trace = identify(Trace(), "good").tlps([write(NIC)])
    loose, good = trace.saved(), sealed(trace, "n")
    for bad, cause in ((loose, "--agent"), (workload, "no capture id"), ("absent", "cannot read"),
                       (save("junk.axt", b"junk" * 99), "cannot read")):
        assert cause in clickhouse.load(bad, good, status=1).stderr
    assert clickhouse.query("SELECT capture FROM auxtap.tlps") == [[info(good)["id"]]]
    for old, new, status, cause in (
            (PASSWORD, "wrong", 1, "refused"), ("http:", "ftp:", 2, "must be http://"),
            (f":{clickhouse.shards[0].http_port}", f":{free_port()}", 1, "no answer"),
            ("password =", "", 2, "KEY = VALUE")):
        Path("other.conf").write_text(clickhouse.config.read_text().replace(old, new))
        said = clickhouse.load("--config", "other.conf", good, status=status).stderr
        assert cause in said and PASSWORD not in said
    clickhouse.shards[0].client("DROP TABLE auxtap.tlps_in")
    assert "run schema.sql" in clickhouse.load(good, status=1).stderr


def test_a_load_fails_if_the_other_shard_did_not_take_it(clickhouse):
    for number in range(6):
        sealed(identify(Trace(), f"capture{number}").tlps([write(NIC)]).end(), "n")
    clickhouse.shards[1].client("DROP TABLE auxtap.tlps_rows")
    assert "refused" in clickhouse.load("store", status=1).stderr
