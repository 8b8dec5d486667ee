# SPDX-License-Identifier: MIT
"""export --to axt and --to perf with a selection. All PCIe traffic here is synthetic."""
import os
import random
import re
import stat
import struct
from pathlib import Path

import pytest

import axt
import crafted_events
import crafted_profiles
import perf_data
import printed_events
import tlps
from crafted import save
from crafted_events import MS, S, Events
from product import CORPUS, KEPT, ROOT, auxtap, info, perf, report, run

ROUNDS = int(os.environ.get("SLICE_ROUNDS", 4))
LOSS_OR_NOT = (0, 3)


def cut(whole, *words, to="axt", name="slice", **options):
    auxtap("export", whole, "--to", to, "-o", f"{name}.{to}", "--force", *words, **options)
    return f"{name}.{to}"


def dump(capture, *words):
    """A slice has only the gaps that touch it, so those are compared elsewhere."""
    done = auxtap("dump", capture, *words, status=None)
    assert done.returncode in LOSS_OR_NOT, done.stderr
    return [line for line in done.stdout.splitlines() if " --- gap: " not in line]


def plain_bytes(capture):
    sections, frames = axt.read(Path(capture).read_bytes())
    return b"".join([*sections.values(), *(frame.data for frame in frames)])


def kinds(result):
    return [finding["kind"] for finding in result["findings"]]


def choose_samples(chance, rows):
    """Options that some of these rows pass."""
    row, other = chance.choice(rows), chance.choice(rows)
    first, last = sorted([row.get("time_ns") or 0, other.get("time_ns") or 0])
    options = [["--time", f"{first}ns-{last}ns"], ["--time", f"{first}ns-"],
               ["--event", row["event"].replace("[", "?")]]
    if row.get("tid") is not None:
        options.append(["--task", row["task"] if chance.random() < .5 and
                        re.fullmatch(r"[\w/:-]+", row.get("task") or "") else row["tid"]])
    if row.get("cpu") is not None:
        options.append(["--cpu", row["cpu"]])
    if row.get("address"):
        options.append(["--address", f"{row['address']}-"])
    # The rows of one sample of a group cannot be parted by their numbers.
    if len({(each.get("time_ns"), each.get("cpu")) for each in rows}) == len(rows):
        options.append(["--entries", "{}-{}".format(*sorted([row["row"], other["row"]]))])
    return [word for option in dict(chance.sample(options, chance.choice([1, 1, 2]))).items()
            for word in option]


def script(data, *words):
    return perf("script", "-i", data, "--ns", "-G", "-F", "comm,pid,tid,time,event,ip,sym,dso",
                *words).stdout.splitlines()


def check_sample_slices(whole, seed, *styles, in_perf=False):
    chance = random.Random(seed)
    rows = crafted_events.rows(whole, status=None)

    def symbols(data):
        return ["--kallsyms", f"{data}.kallsyms"] * os.path.exists(f"{data}.kallsyms")

    if in_perf:
        data = cut(whole, to="perf", name="whole", status=None)
        squeezed = {" ".join(line.split()) for line in script(data, *symbols(data))}
    for _ in range(ROUNDS):
        words = choose_samples(chance, rows)
        part = cut(whole, *words, status=None)
        for style in [], *styles:
            assert dump(part, *style) == dump(whole, *words, *style), words
        assert info(part, status=None)["slice"]
        kept = crafted_events.rows(part, status=None)
        if in_perf:
            data = cut(whole, *words, to="perf", status=None)
            lines = [" ".join(line.split()) for line in script(data, *symbols(data))]
            assert len(lines) == len(kept) and set(lines) <= squeezed, words
        if kept:
            more = choose_samples(chance, kept)
            assert dump(cut(part, *more, name="again", status=None)) == dump(part, *more), more


WORKLOAD = ("for i in 1 2 3 4 5 6; do ls -R /usr/share/doc | sort | md5sum; (sleep 0.01; :); done"
            " >/dev/null")


@pytest.mark.slow
def test_slices_of_a_recording():
    auxtap("record", "-e", "cpu-clock", "-e", "sched:sched_switch", "-e", "sched:sched_waking",
           "-e", "kmsg", "-g", "--kallsyms", "--counter", "context-switches", "--counter",
           "page-faults", "--interval", "20ms", "-o", "whole.axt", "--", "sh", "-c", WORKLOAD,
           status=None)
    check_sample_slices("whole.axt", 1, ["--pretty"], in_perf=True)
    # A recorder that is held up skips readings, so no time that is fixed beforehand must have one.
    readings = crafted_events.rows("whole.axt", "--event", "page-faults", table="counters")
    middle = readings[len(readings) // 2]
    span = f"{middle['time_ns'] - middle['interval_ns']}ns-{middle['time_ns']}ns"
    for words in ["--event", "page-faults"], ["--event", "page-faults", "--time", span]:
        assert dump(cut("whole.axt", *words)) == dump("whole.axt", *words) != []
    assert "no place for the readings" in auxtap(
        "export", "whole.axt", "--to", "perf", "--event", "page-faults", "-o", "none.data").stderr
    part = cut("whole.axt", "--task", "sleep", "--event", "sched_switch", status=None)
    assert os.path.getsize(part) < 20_000 < os.path.getsize("whole.axt") / 20
    assert not re.search(rb"/md5sum|/sort|share/doc", plain_bytes(part))
    assert re.search(rb"/md5sum", plain_bytes(cut("whole.axt", "--task", "md5sum", status=None)))


@pytest.mark.slow
def test_slices_of_a_group_that_its_leader_samples():
    perf("record", "-e", "{cpu-clock,page-faults,task-clock}:S", "-a", "-N", "--no-bpf-event",
         "-o", "whole.data", "--", "sh", "-c", WORKLOAD)
    check_sample_slices("whole.data", 2)
    words = "--event", "page-faults", "--time", "20ms-"
    assert dump(cut("whole.data", *words)) == dump("whole.data", *words) != []
    periods = perf("script", "-F", "period", "-i", cut("whole.data", *words, to="perf")).stdout
    assert sorted(map(int, periods.split())) == sorted(
        row["period"] for row in crafted_events.rows("whole.data", *words))


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(CORPUS.glob("*.data")), ids=lambda path: path.name)
def test_slices_of_the_corpus(path):
    assert dump(cut(path, name="copy", status=None)) == dump(path)
    if path.name.startswith("zstd"):
        assert "perf record -z" in auxtap("export", path, "--to", "axt", "--time", "0-1s", "-o",
                                          "no.axt", status=1).stderr
    elif crafted_events.rows(path, status=None):
        opens = perf("script", "-i", path, "--ns", "-F", "comm,pid,tid,time,event,ip,sym,dso",
                     status=None).returncode == 0
        check_sample_slices(path, path.name, ["--pretty"],
                            in_perf=opens and not info(path, status=None)["trace_kinds"])


def busy_link(chance, wide, counts):
    """Two tracers, with a gap, unwritten entries, and entries that straddle two frames."""
    made = tlps.Trace(wide, tracers=2).device(0x300, "nvme0")
    now = 0
    for frame in range(12):
        entries = []
        for _ in range(200):
            requester, tag = chance.choice([0x300, 0x400, 0x500]), chance.randrange(8)
            address = chance.randrange(1, 5) << 32
            words = chance.choice([tlps.read(requester, tag, address),
                                   tlps.write(requester, address),
                                   tlps.completion(requester, tag),
                                   tlps.completion(requester, tag, left=128)])
            now = now * counts + chance.randrange(1, 60)
            entries.append(tlps.Entry(words, now))
        data = bytearray(tlps.pack(entries, wide))
        data[3200 - 64:3200 - 32] = bytes(32)
        made.aux(bytes(data[:1000]), 1 + frame % 2)
        made.aux(bytes(data[1000:]), 1 + frame % 2)
        if frame == 6:
            made.gap(axt.HARDWARE_STOP, aux_bytes=64)
    return made.saved()


def choose_tlps(chance, rows):
    pair = sorted(chance.sample(rows, 2) if len(rows) > 1 else rows * 2,
                  key=lambda row: row["entry"])
    options = [["--requester", chance.choice(["03:00.0", "04:00.0,05:00.0"])], ["--tag", "2-5"],
               ["--type", chance.choice(["completion", "read", "MWr,CplD", "read,completion"])],
               ["--address", "0x200000000-"],
               ["--entries", "{}-{}".format(*(row["entry"] for row in pair))],
               ["--time", "{}-{}".format(*sorted(row["ticks"] for row in pair))]]
    return [word for option in chance.sample(options, chance.choice([1, 1, 2])) for word in option]


@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize("counts", [False, True])
def test_slices_of_tlps(wide, counts):
    chance = random.Random(f"{wide} {counts}")
    whole = busy_link(chance, wide, counts)
    rows = tlps.rows(whole, status=3)
    for _ in range(2 * ROUNDS):
        words = choose_tlps(chance, rows)
        part = cut(whole, *words, status=None)
        for style in ["--words"], ["--min-latency", "300"]:
            assert dump(part, *style) == dump(whole, *words, *style), words
        more = choose_tlps(chance, rows)
        assert dump(cut(part, *more, name="again", status=None)) == dump(part, *more), (words, more)


def test_slices_of_sound_traffic_have_no_findings():
    chance = random.Random(3)
    run(ROOT / "tests/tools/ptt-workload", "whole.data", "--mib", "1", "--format", "4dw")
    rows = tlps.rows("whole.data", "--entries", "0-20000")
    assert kinds(report("whole.data")) == []
    for _ in range(2 * ROUNDS):
        words = choose_tlps(chance, rows)
        for to in "axt", "perf":
            result = report(cut("whole.data", *words, to=to))
            assert kinds(result) == [] and result["capture"]["slice"], (words, to)
    words = "--entries", "1000-1099"
    data = cut("whole.data", *words, to="perf")
    assert "size 1600 bytes" in perf("report", "-D", "-i", data).stdout
    assert [row["words"] for row in tlps.rows(data)] == [row["words"] for row in rows[1000:1100]]


def test_only_a_read_that_the_whole_never_answers_is_a_finding():
    quick = [tlps.read(0x300, 3), tlps.completion(0x300, 3)]
    whole = tlps.Trace().tlps([tlps.read(0x300, 1), *quick * 500, tlps.read(0x300, 2), *quick * 50,
                               tlps.completion(0x300, 2), *quick * 50]).saved()
    assert tlps.found(report(cut(whole, "--entries", "0-1090"))) == [("unanswered_read", 0)]
    result = report(cut(whole, "--type", "read"))
    assert kinds(result) == [] and "reads are neither timed nor checked" in str(result["not_seen"])


def slow_disk():
    made = Events("block:")
    for sector, issued, done in (8, 1 * MS, 2 * MS), (16, 3 * MS, 5 * S):
        made.hit(issued, "block_rq_issue", dev=1, sector=sector, nr_sector=8, rwbs=b"R")
        made.hit(done, "block_rq_complete", cpu=1, tid=43, dev=1, sector=sector, nr_sector=8,
                 rwbs=b"R")
    made.log(6 * S, "BUG: kernel NULL pointer dereference, address: 0000000000000000")
    return made.save(9 * S)


@pytest.mark.parametrize("to", ["axt", "perf"])
@pytest.mark.parametrize("words", [["--time", "0-200ms"], ["--cpu", "0"], ["--task", "42"],
                                   ["--event", "block_rq_issue"]])
def test_what_was_cut_away_is_no_finding_and_no_all_clear(words, to):
    whole = slow_disk()
    part = cut(whole, *words, to=to)
    result = report(part)
    assert kinds(result) == []
    assert result["capture"]["slice_of"] == info(whole)["id"]
    if words[0] != "--time":
        assert not any(check["checked"] for check in result["checks"])
    text = auxtap("report", part).stdout
    assert f"A slice: {' '.join(words)} of capture" in text and "none in this slice" in text


@pytest.mark.parametrize("to", ["axt", "perf"])
def test_a_request_that_outlasts_the_slice_is_slow_but_not_unfinished(to):
    [finding] = report(cut(slow_disk(), "--time", "0-4s", to=to))["findings"]
    assert finding["kind"] == "slow_request"
    assert "was still open at the end, after 4.0 s" in finding["text"]


def test_info_lists_only_the_events_that_were_kept():
    whole = slow_disk()
    part = cut(whole, "--event", "block_rq_complete")
    text = auxtap("info", part).stdout
    assert re.search(r"^events +block:block_rq_complete +2 samples\n\w", text, re.MULTILINE)
    for words in [], ["--since", "1970-01-01"]:
        assert " block:block_rq_complete  " in auxtap("info", part, whole, *words).stdout


def test_rates_count_the_slices_own_time():
    whole, words = slow_disk(), ("--time", "4s-7s")
    assert report(cut(whole, *words))["span_ns"] == report(whole, *words)["span_ns"] == 3 * S


def test_only_loss_within_the_slice_counts():
    made = Events("block:")
    for second in range(1, 9):
        made.hit(second * S, "block_rq_issue", starts_round=True)
        if second == 4:
            made.loss(4 * S + MS, 4 * S + 2 * MS)
    made.log(9 * S, "a line")
    whole = made.save(10 * S)
    for words, status in [(["--time", "0-3s"], 0), (["--time", "5s-"], 0), (["--cpu", "0"], 3),
                          (["--time", "3s-5s"], 3), (["--event", "kmsg"], 0),
                          (["--entries", "0-2"], 0), (["--entries", "2-5"], 3)]:
        assert info(cut(whole, *words, status=status), status=status)["complete"]
    Path("cut.axt").write_bytes(Path(whole).read_bytes()[:-10])
    assert info(cut("cut.axt", "--time", "0-3s"))["complete"]
    assert info(cut("cut.axt", "--time", "5s-", status=3), status=3)["state"] == "unfinished"


def test_only_a_gap_among_the_selected_tlps_counts():
    made = tlps.Trace().tlps([tlps.write(0x300)] * 10)
    made.gap(axt.HARDWARE_STOP)
    whole = made.tlps([tlps.write(0x300)] * 10).saved()
    for entries, status in ("0-9", 0), ("5-15", 3), ("11-", 0):
        info(cut(whole, "--entries", entries, status=status), status=status)


def test_names_and_maps_of_other_tasks_are_left_out():
    made = crafted_profiles.Samples(kallsyms=b"".join(
        b"%x T function_%d\n" % (0xffffffff81000000 + 0x100 * n, n) for n in range(1000)))
    made.describe(axt.COMMAND_LINE, 0, b"auxtap\0record\0--\0secret-command\0")
    for pid, name in (1, "secret-shell"), (2, "parent"):
        made.comm(pid, name)
        made.map(pid, f"/bin/{name}", 0x1000, 0x1000)
    made.fork(3, 1)
    made.comm(3, "wanted", is_exec=True)
    made.map(3, "/bin/wanted", 0x1000, 0x1000)
    made.fork(4, 2)
    made.comm(2, "secret-name")
    made.map(2, "/lib/secret-later", 0x8000, 0x1000)
    for pid in 1, 3, 4:
        made.sample(pid, 0x1100, kernel=[0xffffffff81000010 + 0x1000 * pid])
    made.comm(3, "secret-after")
    made.sample(2, 0x5ec5ec5ec5ec)
    whole = made.save()
    part = cut(whole, "--task", "3,4")
    assert dump(part, "--pretty") == dump(whole, "--task", "3,4", "--pretty")
    for data in plain_bytes(part), Path(cut(whole, "--task", "3,4", to="perf")).read_bytes():
        assert b"secret" not in data and struct.pack("<Q", 0x5ec5ec5ec5ec) not in data
        assert b"/bin/parent" in data
    assert re.findall(r"function_(\d+)", Path("slice.perf.kallsyms").read_text()) == [
        "48", "49", "64", "65"]


def test_what_an_earlier_event_left_in_an_array_is_cleared():
    whole = save("whole.data", printed_events.hit(
        "u8 len; u8 buf[8]", '"%*phD", REC->len, REC->buf', len=2, buf=b"oksecret"))
    part = cut(whole, "--entries", "0")
    assert b"ok" + bytes(6) in plain_bytes(part) and b"secret" not in plain_bytes(part)
    assert dump(part) == dump(whole) != []


def test_a_trace_that_cannot_be_decoded_is_whole_or_absent():
    made = Events("block:")
    made.event("arm_spe_0", perf_data.attr(9), [500], trace_kind=4)
    made.hit(MS, "block_rq_issue")
    made.aux(b"opaque" * 100, source=5, trace_kind=4)
    whole = made.save(S)
    said = auxtap("export", whole, "--to", "axt", "--time", "0-2ms", "-o", "part.axt").stderr
    assert "the arm_spe trace is left out" in said and b"opaque" not in plain_bytes("part.axt")
    assert b"opaque" * 100 in plain_bytes(cut(whole, "--event", "arm_spe*"))


def test_a_store_becomes_one_private_file_with_an_id_of_its_own():
    folder, = KEPT.glob("store/node1/*")
    copy = cut(folder, status=3)
    before, after = info(folder, status=3), info(copy, status=3)
    assert dump(copy) == dump(folder) and after["id"] != before["id"] and not after["slice"]
    for key in "complete", "start_wall_ns", "collector_wall_ns", "duration_ns", "aux_bytes", "gaps":
        assert after[key] == before[key]
    assert stat.S_IMODE(os.stat(copy).st_mode) == 0o600


def test_the_collectors_receipt_stays_where_a_listing_looks_for_it():
    made = Events("block:")
    made.hit(MS, "block_rq_issue")
    *first, last = made.end().description()
    receipt = axt.Frame(axt.RECEIPT, 0, made.run, 0, 0, 0, struct.pack("<QQ", 7 * S, 8 * S), b"")
    part = cut(save("whole.axt", *first, axt.encode(receipt), last, *made.frames), "--cpu", "0")
    frames = [axt.decode(frame) for frame in axt.split(Path(part).read_bytes())]
    receipt_at = [frame.type for frame in frames].index(axt.RECEIPT)
    assert frames[receipt_at + 1].flags == axt.ENDS_DESCRIPTION
    assert info(part)["collector_wall_ns"] == 7 * S


def test_it_replaces_nothing_unasked_and_never_its_input():
    whole = slow_disk()
    content = Path(whole).read_bytes()
    Path("other").write_text("mine")
    auxtap("export", whole, "--to", "axt", "--cpu", "0", "-o", "other", status=1)
    auxtap("export", whole, "--to", "axt", "--cpu", "0", "-o", whole, "--force", status=None)
    auxtap("export", whole, "--to", "axt", "--task", "nobody", "-o", "none.axt", status=2)
    assert (Path(whole).read_bytes(), Path("other").read_text()) == (content, "mine")
    assert not os.path.exists("none.axt")
    piped = auxtap("export", "-", "--to", "axt", "--cpu", "1", "-o", "-", input=content, text=False)
    Path("piped.axt").write_bytes(piped.stdout)
    assert dump("piped.axt") == dump(whole, "--cpu", "1")
