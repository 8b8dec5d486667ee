# SPDX-License-Identifier: MIT
"""What Perfetto's trace processor makes of an export, held against the report."""
import struct
from pathlib import Path

import pytest

import axt
import tlps
from collectors import collector, keys  # noqa: F401
from crafted import save
from crafted_events import MS, S, TRIGGER, US, Events, rows
from crafted_probes import probed_and_counted
from flights import arm, mark
from product import CORPUS, auxtap, info, needs_corpus, perf, report
from profiles import build_nested

CLOCK_STEP, MARK = 8, 11
WALL_NS = 1700000000 * S
RUNNABLE, SLEEPING, UNINTERRUPTIBLE = 0, 1, 2
NAMES = {0: b"swapper/0", 7: b"sensord", 8: b"hog", 9: b"other"}
SECOND_IDS = 10_000_000
BMC = f"bmc (CPU +10, pid +{SECOND_IDS})"
RUNS = "select cpu, tid, ts, dur from sched join thread using (utid) where tid > 0 order by cpu, ts"


def slices(trace, category):
    return trace.rows(f"select name, ts, dur from slice where category = '{category}' "
                      "order by ts, name")


def switch(events, time_ns, previous, following, state=SLEEPING, cpu=0):
    events.hit(time_ns, "sched_switch", cpu, previous, prev_comm=NAMES[previous], prev_pid=previous,
               prev_state=state, next_comm=NAMES[following], next_pid=following)


def wake(events, time_ns, waker, tid):
    events.hit(time_ns, "sched_waking", 0, waker, comm=NAMES[tid], pid=tid)


def starving():
    """sensord is woken at 30 ms, and has to wait for hog until 500 ms."""
    events = Events("sched:sched_switch", "sched:sched_waking")
    switch(events, 10 * MS, 0, 7, RUNNABLE)
    switch(events, 20 * MS, 7, 8, UNINTERRUPTIBLE)
    wake(events, 30 * MS, 8, 7)
    switch(events, 40 * MS, 0, 9, RUNNABLE, cpu=1)
    switch(events, 50 * MS, 9, 0, cpu=1)
    switch(events, 500 * MS, 8, 7, RUNNABLE)
    switch(events, 510 * MS, 7, 8)
    return events


def request(events, *times_ns, **more):
    for time_ns, event in zip(times_ns, ("block_rq_issue", "block_rq_complete")):
        events.hit(time_ns, event, dev=8 << 20, nr_sector=8, rwbs=b"R", **more)


def delivered(events, name, host, ahead_ns, hello_ns):
    """As a collector stores it, whose clock was behind the node's by ahead_ns at the hello."""
    identity = events.sections[axt.IDENTITY, 0]
    events.sections[axt.IDENTITY, 0] = (name.encode().ljust(16, b"\0") + identity[16:]).replace(
        axt.text("node"), axt.text(host))
    events.put(S, axt.END)
    meta = struct.pack("<QQqQ", hello_ns - ahead_ns, hello_ns, ahead_ns, US)
    receipt = axt.encode(axt.Frame(axt.RECEIPT, 0, events.run, 0, 0, 0, meta, b""))
    return save(name, *events.description(), receipt, *events.frames)


def test_a_real_machine_has_the_reports_counts_and_its_longest_wait(in_perfetto):
    Path("nap").symlink_to("/bin/sleep")
    auxtap("record", "-a", "-e", "sched:sched_switch", "-e", "sched:sched_waking", "-e",
           "sched:sched_process_exec", "-o", "real.axt", "--", "./nap", "0.3")
    trace, result = in_perfetto("real.axt"), report("real.axt")
    counts = {row["name"]: row["count"] for row in result["by_event"]}
    assert trace.value("select count() from ftrace_event where name = 'sched_waking'") == \
        counts["sched:sched_waking"]

    # A kernel may keep a switch from perf with no word of loss. The export then adds its own.
    switches = [row for row in rows("real.axt") if row["event"] == "sched:sched_switch"]
    assert len(switches) == counts["sched:sched_switch"]
    starts = set(trace.rows("select cpu, tid, ts from sched join thread using (utid)"))
    assert starts >= {(row["cpu"], row["fields"]["next_pid"], row["time_ns"]) for row in switches}

    assert ("./nap",) in trace.rows("select extract_arg(arg_set_id, 'filename') from ftrace_event")
    wait = report("real.axt", "--task", "nap")["waits"][0]
    assert wait["duration_ns"] > 250 * MS
    assert trace.value(
        f"select sum(dur) from thread_state join thread using (utid) where tid = {wait['tid']} "
        f"and ts >= {wait['time_ns']} and ts < {wait['time_ns'] + wait['duration_ns']} "
        "and state in ('S', 'R')") == wait["duration_ns"]
    assert trace.rows(f"select name from process where pid = {wait['tid']}") == [("nap",)]


def test_a_starved_task_has_its_states_and_its_finding(in_perfetto):
    capture = starving().save(S)
    trace = in_perfetto(capture)
    assert trace.rows("select state, ts, dur from thread_state join thread using (utid) "
                      "where name = 'sensord' and dur > 0 order by ts") == [
        ("Running", 10 * MS, 10 * MS), ("D", 20 * MS, 10 * MS), ("R", 30 * MS, 470 * MS),
        ("Running", 500 * MS, 10 * MS)]
    assert trace.value("select count() from ftrace_event") == report(capture)["samples"]
    finding, = (each for each in report(capture)["findings"] if each["text"].startswith("sensord"))
    assert (finding["text"], 30 * MS, 470 * MS) in slices(trace, "finding")
    assert trace.value("select to_realtime(0)") == WALL_NS


@pytest.mark.parametrize("words, runs", [
    (["--task", "sensord"], [(0, 7, 10 * MS, 10 * MS), (0, 7, 500 * MS, 10 * MS)]),
    (["--cpu", "1"], [(1, 9, 40 * MS, 10 * MS)]),
    (["--time", "450ms-505ms"], [(0, 7, 500 * MS, -1)]),
    (["--event", "sched_waking"], []),
])
def test_only_what_is_selected_runs(in_perfetto, words, runs):
    assert in_perfetto(starving().save(S), *words).rows(RUNS) == runs


def test_nobody_is_shown_to_run_where_switches_were_lost(in_perfetto):
    events = Events("sched:sched_switch", "sched:sched_waking")
    switch(events, 10 * MS, 0, 7)
    wake(events, 20 * MS, 7, 9)
    events.loss(20 * MS, 300 * MS)
    wake(events, 310 * MS, 8, 7)
    switch(events, 320 * MS, 8, 0)
    trace = in_perfetto(events.save(S), status=3)
    assert trace.rows(RUNS) == [(0, 7, 10 * MS, 10 * MS), (0, 8, 310 * MS, 10 * MS)]
    (name, *extent), = slices(trace, "gap")
    assert "5 records" in name and extent == [20 * MS, 280 * MS]


def test_the_switches_of_one_command_are_no_schedule(in_perfetto):
    perf("record", "-e", "sched:sched_switch", "-o", "own.data", "--", "sleep", "0.01")
    trace = in_perfetto("own.data")
    assert trace.rows(RUNS) == []
    assert trace.rows("select name, count() from ftrace_event") == [
        ("sched:sched_switch", report("own.data")["samples"])]


def test_overlapping_requests_keep_their_own_durations(in_perfetto):
    events = Events("block:block_rq")
    spans = [(MS + n * 10 * US, (n * 7919 % 997 + 1) * US) for n in range(300)]
    for sector, (time_ns, duration_ns) in enumerate(spans):
        request(events, time_ns, time_ns + duration_ns, sector=sector)
    request(events, 10 * MS, 11 * MS, sector=500, error=-5)
    request(events, 20 * MS, sector=501)
    capture = events.save(S)
    trace, (device,) = in_perfetto(capture), report(capture)["requests"]
    *good, failed, unfinished = slices(trace, "request")
    assert good == [(f"read at sector {n}", *span) for n, span in enumerate(spans)]
    assert failed[0].startswith("read at sector 500: ") and failed[1:] == (10 * MS, MS)
    assert unfinished[0].startswith("read at sector 501: ") and unfinished[1] == 20 * MS
    assert len(good) + 2 == device["issued"]
    assert trace.rows("select count(), min(dur), max(dur) from slice "
                      "where extract_arg(arg_set_id, 'debug.outcome') = 'completed'") == [
        (device["completed"], device["latency_ns"]["min"], device["latency_ns"]["max"])]
    assert trace.value("select count(distinct track_id) from slice where category = 'request'") \
        < 2 * device["most_in_flight"]


def test_log_lines_notes_and_fields_arrive_as_text(in_perfetto):
    events = Events("i2c:i2c_write")
    events.hit(MS, "i2c_write", adapter_nr=4, addr=0x50, len=2, buf=b"\x01\xfe")
    events.log(2 * MS, "eth0: link is down")
    events.note(3 * MS, MARK, b"step \xff\x1b 2")
    events.note(4 * MS, TRIGGER, b"kmsg:down")
    trace = in_perfetto(events.save(S))
    assert slices(trace, "log") == [("eth0: link is down", 2 * MS, 0)]
    assert slices(trace, "note") == [(r"mark: step \xff\x1b 2", 3 * MS, 0),
                                     ("trigger: kmsg:down", 4 * MS, 0)]
    assert trace.rows("select name, extract_arg(arg_set_id, 'adapter_nr'), "
                      "extract_arg(arg_set_id, 'buf') from ftrace_event") == [
        ("i2c:i2c_write", 4, "01 fe")]


def test_stack_samples_have_the_reports_functions(in_perfetto):
    auxtap("record", "-e", "cpu-clock", "-g", "--kallsyms", "-o", "cpu.axt", "--",
           build_nested(Path("nested").resolve()))
    trace, result = in_perfetto("cpu.axt"), report("cpu.axt")
    leaves = dict(trace.rows(
        "select f.name, count() from perf_sample join stack_profile_callsite c "
        "on c.id = callsite_id join stack_profile_frame f on f.id = c.frame_id group by 1"))
    assert sum(leaves.values()) == result["samples"]
    assert {"name": "inner", "samples": leaves["inner"]}.items() <= \
        result["profile"]["by_symbol"][0].items()
    assert trace.rows(
        "select distinct g.name from stack_profile_callsite c, stack_profile_callsite p, "
        "stack_profile_frame f, stack_profile_frame g where c.parent_id = p.id "
        "and f.id = c.frame_id and g.id = p.frame_id and f.name = 'outer'") == [("main",)]


def test_a_second_sampled_event_stays_out_of_the_flame_graph(in_perfetto):
    auxtap("record", "-e", "page-faults", "-e", "cpu-clock", "-o", "two.axt", "--",
           build_nested(Path("nested").resolve()))
    counts = {row["name"]: row["count"] for row in report("two.axt")["by_event"]}
    trace = in_perfetto("two.axt")
    assert trace.rows("select name, count() from ftrace_event group by 1") == [
        ("page-faults", counts["page-faults"])]
    assert trace.value("select count() from perf_sample") == counts["cpu-clock"]
    assert "the flame graph is of cpu-clock" in trace.said


def test_a_window_has_its_trigger_and_the_reason(in_perfetto, start):
    trigger = "syscalls:sys_enter_getpgid if pid == 4000016"
    agent = arm(start, "-e", "sched:sched_switch", "--trigger", trigger, "--dumps", 1)
    mark(4000016)
    agent.finish()
    window = info("auxtap.axt")
    time_ns = window["trigger_ns"] - window["start_ns"]
    assert slices(in_perfetto("auxtap.axt"), "note") == [
        (f"reason: {window['reason']}", time_ns, 0), (f"trigger: {trigger}", time_ns, 0)]


@needs_corpus
def test_others_recordings_keep_every_sample(in_perfetto):
    files = sorted(CORPUS.glob("*.data"))
    trace = in_perfetto(*files, status=None)
    assert len(slices(trace, "capture")) == len(files) > 0
    # The export adds a switch where each capture ends.
    assert trace.value("select (select count() from perf_sample) + count() from ftrace_event "
                       "where name != 'sched_switch'") == sum(
        row["count"] for file in files for row in report(file, status=None)["by_event"]
        if row["name"] != "sched:sched_switch")


@needs_corpus
def test_a_task_that_perf_saw_from_a_pid_namespace_has_the_machines_id(in_perfetto):
    trace = in_perfetto(CORPUS / "tracepoints-user-events.data")
    assert trace.rows("select tid, name from thread where tid in (17, 2002, 2384) order by tid") \
        == [(17, "migration/0"), (2384, "perf")]
    assert trace.value("select count() from process where name = 'swapper' and pid > 0") == 0


def busy_link():
    entries = [words for tag in range(200) for words in (
        tlps.write(tlps.NIC), tlps.read(tlps.NVME, tag),
        tlps.completion(tlps.NVME, tag, status=tlps.UR * (tag == 150)))]
    return tlps.Trace().device(tlps.NVME, "nvme0").tlps(entries).saved()


def totals_of_rates(trace):
    return {name: round(total) for name, total in trace.rows(
        "select name, sum(value * dur) / 1e9 from (select name, value, "
        "lead(ts) over (partition by track_id order by ts) - ts as dur "
        "from counter join counter_track t on t.id = track_id) group by name")}


def test_pcie_rates_add_up_to_the_reports_totals(in_perfetto):
    words = busy_link(), "--tick-ns", "2.5"
    trace, result = in_perfetto(*words), report(*words)
    nvme, nic = tlps.device(result, "03:00.0"), tlps.device(result, "05:00.1")
    assert totals_of_rates(trace) == {
        "PCIe 03:00.0 (nvme0) TLPs/s": nvme["tlps"],
        "PCIe 03:00.0 (nvme0) read B/s": nvme["read_bytes"],
        "PCIe 05:00.1 TLPs/s": nic["tlps"], "PCIe 05:00.1 written B/s": nic["written_bytes"]}
    finding, = result["findings"]
    assert slices(trace, "finding") == [(finding["text"], finding["ticks"] * 2.5, 0)]
    assert trace.value("select name from track where name glob 'Findings: *'").endswith(", 03:00.0")


def test_a_requester_need_be_in_one_capture_and_a_guessed_tick_says_so(in_perfetto):
    trace = in_perfetto(busy_link(), delivered(starving(), "b.axt", "bmc", 0, WALL_NS),
                        "--requester", "nvme0")
    assert totals_of_rates(trace) == {
        "node: PCIe 03:00.0 (nvme0) TLPs/s if a tick is 1 ns": 400,
        "node: PCIe 03:00.0 (nvme0) read B/s if a tick is 1 ns": 200 * 64}
    assert "--tick-ns" in trace.said and trace.rows(RUNS) == []


def host_and_bmc(bmc_events=None, ahead_ns=-2 * S, hello_ns=WALL_NS):
    """By the collector's clock, the BMC's capture starts 2 s after the host's."""
    return (delivered(starving(), "a.axt", "host", 0, WALL_NS),
            delivered(bmc_events or starving(), "b.axt", "bmc", ahead_ns, hello_ns))


def test_two_machines_share_a_timeline_but_no_task_and_no_cpu(in_perfetto):
    trace = in_perfetto(*host_and_bmc())
    runs = [(0, 7, 10 * MS, 10 * MS), (0, 8, 20 * MS, 480 * MS), (0, 7, 500 * MS, 10 * MS),
            (0, 8, 510 * MS, 490 * MS), (1, 9, 40 * MS, 10 * MS)]
    assert trace.rows(RUNS) == runs + [(cpu + 10, tid + SECOND_IDS, time_ns + 2 * S, duration_ns)
                                       for cpu, tid, time_ns, duration_ns in runs]
    assert slices(trace, "capture") == [("host", 0, S), (BMC, 2 * S, S)]
    assert trace.value("select to_realtime(0)") == WALL_NS and trace.said == ""


def test_the_timeline_starts_with_the_earliest_capture(in_perfetto):
    trace = in_perfetto(*host_and_bmc(ahead_ns=3 * S))
    assert slices(trace, "capture") == [(BMC, 0, S), ("host", 3 * S, S)]
    assert trace.value("select to_realtime(0)") == WALL_NS - 3 * S


@pytest.mark.parametrize("step_ns", [3600 * S, -3600 * S], ids=["forward", "back"])
@pytest.mark.parametrize("hello_is_later", [True, False], ids=["then hello", "after hello"])
def test_a_clock_that_is_set_meanwhile_moves_no_capture(in_perfetto, step_ns, hello_is_later):
    events = starving()
    events.note(600 * MS, CLOCK_STEP, value=WALL_NS + 600 * MS + step_ns)
    hello = (step_ns - 2 * S, WALL_NS + 700 * MS + step_ns) if hello_is_later else \
        (-2 * S, WALL_NS + 100 * MS)
    assert slices(in_perfetto(*host_and_bmc(events, *hello)), "capture") == [
        ("host", 0, S), (BMC, 2 * S, S)]


def test_a_clock_that_was_measured_in_another_boot_places_no_capture(in_perfetto):
    events = starving()
    identity = events.sections[axt.IDENTITY, 0]
    events.sections[axt.IDENTITY, 0] = identity.replace(struct.pack("<Q", WALL_NS),
                                                        struct.pack("<Q", 900 * S))
    trace = in_perfetto(*host_and_bmc(events, 20 * S - WALL_NS, 20 * S))
    assert "b.axt has no time of day" in trace.said
    assert sorted(start for _, start, _ in slices(trace, "capture")) == [0, 0]


def test_a_note_outside_a_slice_does_not_stretch_the_view(in_perfetto):
    events = starving()
    for ms in 600, 700, 900:
        events.note(ms * MS, MARK, b"step")
    auxtap("export", events.save(S), "--to", "axt", "--time", "650ms-800ms", "-o", "slice.axt")
    assert slices(in_perfetto("slice.axt"), "note") == [("mark: step", 700 * MS, 0)]


def test_time_counts_from_the_timelines_start_and_an_event_need_be_in_one_capture(in_perfetto):
    events = Events("block:block_rq")
    request(events, 10 * MS, 20 * MS, sector=1)
    request(events, 700 * MS, 710 * MS, sector=2)
    trace = in_perfetto(*host_and_bmc(events), "--time", "505ms-2.5s", "--event", "block:*",
                        "--event", "sched_switch")
    assert slices(trace, "request") == [("read at sector 1", 2 * S + 10 * MS, 10 * MS)]
    assert trace.rows(RUNS) == [(0, 8, 510 * MS, 490 * MS)]


def test_a_real_store_is_on_the_collectors_clock(in_perfetto, collector):  # noqa: F811
    for _ in range(2):
        auxtap("record", "-a", "-e", "sched:sched_switch", *collector.output(), "--", "true")
    collector.stop()
    first, second = sorted(each["start_wall_ns"] - each["clock_offset_ns"]
                           for each in info(collector.store))
    trace = in_perfetto(collector.store)
    assert [time_ns for _, time_ns, _ in slices(trace, "capture")] == [0, second - first]
    assert trace.value("select to_realtime(0)") == first


def test_perfs_files_are_placed_by_their_date_or_said_to_have_none(in_perfetto):
    for name, *clock in ("a", "-k", "monotonic"), ("b", "-k", "monotonic"), ("c",):
        perf("record", "-e", "page-faults", "-c", "1", *clock, "-o", name, "true")
    trace = in_perfetto("a", "b", "c")
    assert sorted(("time not known" in name, ts) for name, ts, _ in slices(trace, "capture")) == [
        (False, 0), (False, rows("b")[0]["wall_ns"] - rows("a")[0]["wall_ns"]), (True, 0)]
    assert "c has no time of day" in trace.said


def test_a_pipe_gives_the_same_as_a_file():
    def exported(*words, **options):
        return auxtap("export", *words, "--to", "perfetto", "-o", "-", text=False, **options).stdout

    Path("stdin").write_bytes(Path(busy_link()).read_bytes())
    assert exported("-", input=Path("stdin").read_bytes()) == exported("stdin")


@pytest.mark.parametrize("words, status, message", [
    (["--task", "nobody"], 2, '"nobody"'),
    (["--event", "net:*"], 2, "matches no event of the captures"),
    (["--requester", "03:00.0"], 2, "has no PCIe trace"),
    (["--table", "events"], 2, "--table goes with"),
    (["-o", "b.axt", "--force"], 1, "b.axt"),
])
def test_a_refusal_writes_nothing(words, status, message):
    captures = host_and_bmc()
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert message in auxtap("export", *captures, "--to", "perfetto", "-o", "out", *words,
                             status=status).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_cpu_that_perfetto_cannot_number_is_refused():
    events = starving()
    switch(events, 600 * MS, 0, 9, cpu=1024)
    assert "1024 numbers" in auxtap("export", events.save(S), "--to", "perfetto", "-o", "out",
                                    status=1).stderr


def test_as_many_captures_as_are_allowed_load_and_one_more_is_refused(in_perfetto):
    captures = [delivered(starving(), f"{n}.axt", "bmc", 0, WALL_NS) for n in range(101)]
    assert in_perfetto(*captures[:100]).rows(
        "select count(distinct cpu), count(distinct utid) from sched "
        "where utid > 0") == [(200, 300)]
    assert "at most 100" in auxtap("export", *captures, "--to", "perfetto", "-o", "out",
                                   status=1).stderr


def test_calls_are_slices_and_counters_are_tracks(in_perfetto):
    trace = in_perfetto(probed_and_counted())
    assert slices(trace, "call") == [("vfs_read", MS, 40 * US), ("vfs_read", S + MS, 80 * US)]
    assert trace.rows("select name, ts, value from counter join counter_track on track_id = "
                      "counter_track.id where name glob 'cycles*' or name glob 'msr*' "
                      "order by name, ts") == [
        ("cycles counted, % of the time", 0, 50), ("cycles counted, % of the time", S, 0),
        ("cycles per second", 0, 2000), ("cycles per second", 2 * S, 0),
        ("msr/tsc/ per second", 0, 6e10), ("msr/tsc/ per second", S, 6e10),
        ("msr/tsc/ per second", 2 * S, 0)]
