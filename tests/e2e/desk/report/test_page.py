# SPDX-License-Identifier: MIT
"""The page of `report --html`, in headless Chromium. The PCIe traffic is synthetic."""
import re
import struct
from pathlib import Path

import pytest
from selenium.webdriver.common.keys import Keys

import axt
import perf_data
from browser import Browser
from crafted import PTT, PTT_ID, PTT_PMU, save
from crafted_events import MS, S, US, Events
from crafted_i2c import NAK, Traffic, probe, read_word
from crafted_probes import probed_and_counted
from crafted_profiles import SYMFS, ten_samples
from crafted_schedule import IDLE, Schedule, Task
from product import CORPUS, auxtap, info, needs_corpus

PCI, NOTE, TRIGGER = 6, 6, 1
BOTH_WAYS_4DW, INBOUND_8DW = 0x07280001, 0x107280001
READ, WRITE, COMPLETION, DATA_COMPLETION = 0x20, 0x60, 0x0A, 0x4A
UNSUPPORTED = 1 << 13
DRIVE, CARD = 0x0100, 0x0200
HOSTILE = ("</script><script>ran=1</script>", "=<!--<img src=x onerror=ran=1>&amp;\"'")
TRAFFIC, HEAT = "#traffic svg", "#heat svg"


@pytest.fixture(scope="module")
def browser():
    with Browser() as one:
        yield one


@pytest.fixture
def show(browser):
    """Open a capture's page. Whatever the test then does must log nothing and load nothing."""
    def open_page(capture, *options, status=0, **view):
        auxtap("report", capture, "--html", "page.html", *options, status=status)
        browser.open("page.html", **view)
        assert not re.search(r"NaN|undefined|Infinity|null|\[object", browser.texts("main")[0])

    yield open_page
    assert browser.console() == []
    assert browser.requests() == [browser.url]


def entry(code, words, ticks, *header):
    return struct.pack("<4I", code << 25 | words << 11 | ticks, *header)


def request(code, requester, address, ticks, tag=0):
    return entry(code, 64, ticks, requester << 16 | tag << 8 | 0xFF, 1, address)


def answered_read(requester, latency):
    return (request(READ, requester, 0x8000000, 7) +
            entry(DATA_COMPLETION, 64, latency, 256, requester << 16, 0))


def refused_read(requester):
    return (request(READ, requester, 0x8000000, 9) +
            entry(COMPLETION, 0, 3, UNSUPPORTED | 256, requester << 16, 0))


def tracer(names, config=BOTH_WAYS_4DW, **options):
    capture = axt.Capture(**options)
    capture.event("hisi_ptt0_2//", perf_data.attr(PTT_PMU, config), [PTT_ID], PTT)
    capture.source("hisi_ptt0_2", 1, PTT_ID, PTT)
    for requester, name in names.items():
        capture.describe(PCI, 0, struct.pack("<IHIHHHI", 0, requester, 0, 0x80, 0x1234, 1, 0) +
                         axt.text(name) + axt.text(name))
    return capture


def saved(capture):
    return save("capture.axt", capture.end().segment())


def two_devices(drive="nvme0", card="eth0", **options):
    """The drive writes for a little over half of the time. Then the card reads, and fails once."""
    capture = tracer({DRIVE: drive, CARD: card}, **options)
    capture.aux(b"".join(request(WRITE, DRIVE, 256 * n, 300 - n % 2 * 200) for n in range(1000)))
    capture.aux(answered_read(CARD, 200) * 490 + refused_read(CARD))
    capture.aux(answered_read(CARD, 2000) * 10 + answered_read(CARD, 200) * 100)
    return capture


def plain(text):
    return text.replace("\xa0", " ")


def cards(browser):
    return [plain(text) for text in browser.texts(".cards strong")]


def axis_of(browser, chart):
    return [text for text in browser.texts(f"{chart} text") if re.fullmatch(r"\S+\sticks", text)]


def nothing_ran(browser):
    return browser.evaluate("!window.ran && document.scripts.length == 2 && !document.images[0]")


def hover_over_last_row(browser, across):
    browser.hover(HEAT, across, 0.96)
    return browser.texts("#tip")[0]


def test_the_top_says_what_is_wrong_who_is_busy_what_is_slow_and_what_was_not_seen(browser, show):
    show(saved(two_devices()))
    assert cards(browser) == ["02:00.0 eth0: failed completion", "01:00.0 nvme0", "02:00.0 eth0"]
    assert "p50 200 ticks, p99 2,000 ticks" in plain(browser.find("#answers").text)
    assert "poison" in browser.find("#not-seen").text


def test_hovering_gives_the_values_under_the_pointer(browser, show):
    show(saved(two_devices()))
    assert re.search(r"01:00.0: 1\.\d+ B/tick\n02:00.0: 0 B/tick", browser.hover(TRAFFIC, 0.3))
    assert re.search(r"01:00.0: 0 B/tick\n02:00.0: 1\.\d+ B/tick", browser.hover(TRAFFIC, 0.75))
    assert re.search(r"4 KiB at 0x108000000: [1-9]\d*\sTLPs", hover_over_last_row(browser, 0.75))
    assert "4 KiB at 0x108000000: 0\xa0TLPs" in hover_over_last_row(browser, 0.3)
    assert "1,792 ticks to 2,047 ticks: 10 (1.7%)" in plain(browser.hover("#latency svg", 0.92))
    assert browser.hover("h1", 0.5) == ""


def test_dragging_zooms_both_time_charts_until_it_is_reset(browser, show):
    show(saved(two_devices()))
    whole = axis_of(browser, TRAFFIC)
    browser.drag(TRAFFIC, 0.75, -80)
    assert axis_of(browser, TRAFFIC) == axis_of(browser, HEAT) != whole
    assert "01:00.0: 0 B/tick" in browser.hover(TRAFFIC, 0.3)
    browser.find("#traffic button").click()
    assert axis_of(browser, TRAFFIC) == axis_of(browser, HEAT) == whole


def test_the_keyboard_reads_zooms_and_sorts(browser, show):
    show(saved(two_devices()))
    whole = axis_of(browser, TRAFFIC)
    browser.find(TRAFFIC).send_keys(Keys.ARROW_RIGHT * 5, "+")
    assert "02:00.0: 0 B/tick" in browser.find("#tip").text
    assert axis_of(browser, TRAFFIC) != whole
    browser.find(TRAFFIC).send_keys(Keys.ESCAPE)
    assert axis_of(browser, TRAFFIC) == whole
    browser.find("#devices th button").send_keys(Keys.ENTER, Keys.ENTER)
    assert browser.find("#devices td").text == "02:00.0 eth0"


def test_a_table_sorts_by_value_in_both_directions(browser, show):
    capture, writes = tracer({}), {0x0100: 3, 0x0A00: 1200, 0x1000: 20}
    for requester, count in writes.items():
        capture.aux(request(WRITE, requester, 0, 5) * count)
    show(saved(capture))
    assert cards(browser)[0] == "No findings in what was checked"
    for column, order in ((6, ["300 KiB", "5 KiB", "768 B"]), (6, ["768 B", "5 KiB", "300 KiB"]),
                          (1, ["01:00.0", "0a:00.0", "10:00.0"])):
        browser.find(f"#devices > .scroll th:nth-child({column})").click()
        assert browser.texts(f"#devices > .scroll td:nth-child({column})") == order


def test_a_mark_opens_its_finding_at_the_tlp(browser, show):
    show(saved(two_devices()))
    assert browser.texts("details[open]") == []
    browser.point("#traffic .mark", 0.5).click().perform()
    assert re.search(r"> +1981 .*Cpl .*UR", browser.texts(".finding[open] mark")[1])
    assert "MRd" in browser.find(".finding pre").text


@pytest.mark.parametrize("target", [TRAFFIC, "#traffic .mark"])
def test_enter_opens_a_mark_and_the_keys_are_shown(browser, show, target):
    show(saved(two_devices()))
    assert "Enter opens a mark" in browser.find("#traffic .keys").text
    browser.find(target).send_keys(Keys.ENTER)
    assert len(browser.texts(".finding[open]")) == 1


def test_a_failed_reads_listing_has_the_read_however_long_before(browser, show):
    capture = tracer({})
    capture.aux(request(READ, CARD, 0x8000000, 9) + request(WRITE, DRIVE, 0, 5) * 500 +
                entry(COMPLETION, 0, 3, UNSUPPORTED | 256, CARD << 16, 0))
    show(saved(capture))
    read, completion = browser.texts(".finding mark")
    assert re.match(r"> +0 .*MRd", read) and re.match(r"> +501 .*UR", completion)
    assert "⋮" in browser.texts(".finding pre")[0]


def test_gaps_and_triggers_are_marked_in_their_order(browser, show):
    capture, writes = tracer({}), request(WRITE, DRIVE, 0, 5) * 500
    capture.aux(writes)
    capture.gap(axt.RING_FULL, aux_bytes=4096)
    capture.aux(writes)
    capture.add(NOTE, meta=struct.pack("<IQQ", TRIGGER, axt.START_NS + 3 * 10**6, 0),
                data=b"signal\0")
    capture.aux(writes)
    show(saved(capture), status=3)
    assert browser.texts("#traffic .mark") == ["✕", "◆"]
    assert "ring full" in browser.hover("#traffic .mark", 0.5)


def test_a_trigger_shows_beside_the_finding_that_fired_it(browser, show):
    capture = Events("i2c")
    capture.hit(MS, "i2c_result", ret=-110)
    capture.note(MS, TRIGGER, b"i2c:i2c_result")
    capture.loss(500 * MS, 501 * MS)
    show(capture.save(S), status=3)
    assert browser.texts("#events .mark") == ["▼◆", "✕"]


def test_each_bus_has_its_busy_time_and_tasks(browser, show):
    traffic = Traffic().play(read_word(17, 0x48, parent=4))
    traffic.play(*(probe(5, address, NAK) for address in range(8, 16)), tid=43)
    show(traffic.save(MS))
    cells = browser.texts("#buses tbody tr:nth-child(2) td")
    assert [cell.replace("\xa0", " ") for cell in cells] \
        == ["i2c-17", "i2c-4", "1", "0", "30 \xb5s", "3%", "sensord 30 \xb5s"]
    assert "of 8 addresses, none answered" in browser.texts("#buses p")[-1]


def test_a_short_trace_has_a_label_for_each_whole_tick(browser, show):
    capture = tracer({})
    capture.aux(request(WRITE, DRIVE, 0, 1) * 3)
    show(saved(capture), "--clock", "delta")
    labels = axis_of(browser, TRAFFIC)
    assert len(labels) == len(set(labels)) > 1


def test_only_the_whole_is_100_percent(browser, show):
    capture = tracer({})
    capture.aux(request(WRITE, DRIVE, 0, 5) * 999 + request(WRITE, CARD, 0, 5))
    show(saved(capture))
    assert browser.texts("#devices > .scroll td:nth-child(4)") == ["99.9%", "0.1%"]


def test_a_selection_of_nothing_gets_no_all_clear(browser, show):
    show(saved(two_devices()), "--requester", "09:00.0")
    assert cards(browser) == ["Not known"]
    text = auxtap("report", "capture.axt", "--requester", "09:00.0").stdout
    assert "Findings: none, but there was no TLP" in text


def test_the_length_of_a_tick_gives_real_time(browser, show):
    show(saved(two_devices()), "--tick-ns", "2.5")
    assert "p50 500 ns, p99 5 µs" in browser.find("#answers").text
    assert re.search(r"01:00.0: [45]\d\d MB/s", browser.hover(TRAFFIC, 0.3))


def test_a_selection_is_named_and_keeps_its_place_in_time(browser, show):
    show(saved(two_devices()), "--entries", "1000-1980", "--type", "CplD")
    assert "Only --" in browser.texts("main")[0]
    assert "100% of 490 TLPs" in plain(browser.find("#answers").text)
    assert re.match(r"2[45]\d[\d.]*k ticks to .*\n02:00.0: 0.00\d+ TLPs/tick",
                    browser.hover(TRAFFIC, 0.55))


def test_8dw_says_why_it_has_no_latencies(browser, show):
    capture = tracer({}, INBOUND_8DW)
    capture.aux(struct.pack("<8I", 2**32 - 1, 0, READ << 24 | 1, DRIVE << 16 | 15, 1, 0, 0, 2))
    show(saved(capture))
    assert "one direction" in browser.find("#latency").text
    assert browser.texts("#latency svg") == []


def test_the_page_follows_the_theme_and_fits_a_phone(browser, show):
    def brightness(part):
        colour = browser.evaluate(f"getComputedStyle(document.body).{part}")
        return sum(map(int, re.findall(r"\d+", colour))) / 3

    show(saved(two_devices()))
    assert brightness("color") < 60 and brightness("backgroundColor") > 200
    browser.open("page.html", scheme="dark", width=360)
    assert brightness("color") > 200 and brightness("backgroundColor") < 60
    assert browser.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize("name", HOSTILE)
def test_the_names_of_devices_and_hosts_stay_text(browser, show, name):
    show(saved(two_devices(drive=name, card=name, host=name)))
    assert browser.texts("h1") == [f"auxtap report: {name}"]
    assert cards(browser)[1] == f"01:00.0 {name}"
    assert browser.texts("#devices td")[:2] == [f"01:00.0 {name}", name]
    assert nothing_ran(browser)


def test_escapes_and_changes_of_direction_are_spelled_out(browser, show):
    show(saved(two_devices(drive="\x1b[2J\u202eab\udcff")))
    assert "[2J" in cards(browser)[1]
    assert not re.search("[\x1b\u202e]", browser.texts("main")[0])


def test_thousands_of_requesters_and_findings_fit_in_2_mb(browser, show):
    requesters = range(0x100, 0x100 + 3000)
    capture = tracer({requester: "<" * 63 for requester in requesters})
    for requester in requesters:
        capture.aux(refused_read(requester) + answered_read(requester, requester % 2048) +
                    request(WRITE, requester, requester << 20, 2000))
    show(saved(capture))
    assert Path("page.html").stat().st_size < 2_000_000
    assert "In all: failed completion (3,000)" in browser.find(".cards").text
    assert "of 3,000 are listed" in browser.texts("#findings")[0]
    assert "of 3,000 are listed" in browser.texts("#devices")[0]
    few = len(browser.texts(".finding"))
    browser.find(".finding summary").click()
    browser.find("#findings > button").click()
    numbers = [int(text.split(".")[0]) for text in browser.texts(".finding b.bad")]
    assert numbers == list(range(1, len(numbers) + 1)) and len(numbers) > few
    assert len(browser.texts("details[open]")) == 1


def test_a_capture_of_tracepoints_has_its_requests_and_keeps_their_names_text(browser, show):
    capture, name = Events("nvme"), HOSTILE[0]
    capture.comm(0, 42, b"<img src=x>")
    for n in range(1, 101):
        command = {"disk": name.encode(), "qid": 1, "cid": n}
        capture.hit(n * MS, "nvme_setup_cmd", **command)
        capture.hit(n * MS + n * US, "nvme_complete_rq", status=0x281 * (n == 50), **command)
    capture.note(200 * MS, TRIGGER, b"signal")
    show(capture.save(S))
    assert cards(browser)[:2] == [f"{name}: failed request", f"{name} (nvme)"]
    assert name in browser.find(".finding").text and nothing_ran(browser)
    assert browser.texts("#requests td")[:6] == [name, "nvme", "flush", "100", "100", "1"]
    assert browser.texts("#events .mark") == ["▼1", "◆"]
    assert re.search(r"nvme_setup_cmd: [\d.]+ k?/s", browser.hover("#events svg", 0.15))


def test_a_slice_says_what_it_was_cut_from_and_still_has_its_finding(browser, show):
    whole = stalled_disk()
    auxtap("export", whole, "--to", "axt", "--time", "100ms-1s", "-o", "slice.axt")
    show("slice.axt")
    assert f"A slice: --time 100ms-1s of capture {info(whole)['id']}" in browser.texts("main")[0]
    assert "still open at the end, after 850 ms" in plain(browser.texts("main")[0])
    assert "Whatever was cut away was not examined" in browser.find("#not-seen").text


def stalled_disk():
    """8:0 is fast but for one read of 2 s. 8:16 has the higher p99. The last 7 s are silent."""
    capture = Events("block")
    capture.comm(0, 42, HOSTILE[0].encode())
    for n in range(1, 301):
        for minor, latency_ns in (0, 100 * US), (16, 200 * US):
            same = {"dev": 8 << 20 | minor, "sector": 8 * n, "nr_sector": 8, "rwbs": b"R"}
            capture.hit(n * MS, "block_rq_issue", **same)
            if (minor, n) != (0, 150):
                capture.hit(n * MS + latency_ns, "block_rq_complete", cpu=1, **same)
    capture.hit(2150 * MS, "block_rq_complete", dev=8 << 20, sector=1200, nr_sector=8, rwbs=b"R")
    return capture.save(9 * S)


def times_on(browser):
    return [text for text in browser.texts("#events text") if re.fullmatch(r"[\d.]+ m?s", text)]


def test_the_slowest_is_what_lost_the_most_time(browser, show):
    show(stalled_disk())
    assert cards(browser)[:2] == ["8:0: slow request", "8:0 (block)"]
    assert [plain(text) for text in browser.texts("#slowest td")[:7]] == [
        "8:0", "2 s", "100 µs", "0.150000 s", "read", "1200", f"{HOSTILE[0][:15]} (42)"]


@pytest.mark.parametrize("link", [".finding .link", "#slowest .link"])
def test_the_chart_runs_to_the_end_and_a_link_zooms_it_to_a_moment(browser, show, link):
    show(stalled_disk())
    assert times_on(browser)[-1] == "9 s"
    browser.find(link).click()
    assert times_on(browser)[-1] == "4 s"
    moment, band = (browser.find(f"#events .{part}").rect for part in ("moment", "band"))
    assert abs(moment["x"] - band["x"]) < 5 and abs(moment["width"] - band["width"]) < 8
    assert band["width"] > 400


def test_a_wait_has_its_waker_its_stack_and_its_band(browser, show):
    schedule, victim = Schedule(), Task(10, "<b>sensord")
    schedule.switch(1, victim)
    schedule.switch(2, Task(11, "backup"), cpu=1)
    schedule.switch(100, IDLE, "S", stack="schedule locks_lock_inode_wait __x64_sys_flock")
    schedule.wake(2100, victim, cpu=1)
    schedule.switch(2101, victim)
    show(schedule.stop(4000))
    assert cards(browser)[:2] == ["<b>sensord: lock wait", "<b>sensord (10)"]
    assert "2 s file lock flock backup (11)" in " ".join(browser.find("#waits").text.split())
    browser.find(".cards .link").click()
    assert "  locks_lock_inode_wait\n  __x64_sys_flock" in browser.texts(".finding[open]")[0]
    band, whole = (browser.find(part).rect["width"] for part in (".band", "#events svg"))
    assert 0.4 < band / whole < 0.5


def test_the_flame_graphs_widths_are_shares_of_the_chosen_frame(browser, show):
    def frames():
        return browser.evaluate("[...document.querySelectorAll('.flame button')].map(node => "
                                "[node.firstChild.data, node.style.left, node.style.width])")

    show(ten_samples(), *SYMFS)
    whole = frames()
    assert whole[3:8] == [["parse", "0%", "40%"], ["hash", "0%", "40%"], ["hash", "40%", "20%"],
                          ["copy<a;b>", "60%", "20%"], ["db", "80%", "10%"]]
    assert plain(browser.hover(".flame .kernel", 0.5)) == "schedule\n1 sample, 10% of all"
    browser.find(".flame .kernel").click()
    assert frames() == [[name, "0%", "100%"] for name in ("all", "db", "main", "schedule")]
    browser.find(".flame :focus").send_keys(Keys.ESCAPE)
    assert frames() == whole


def test_there_is_no_all_clear_over_what_was_not_checked(browser, show):
    capture = Events("net")
    capture.hit(MS, "netif_rx", name=b"eth0\0")
    show(capture.save(S))
    assert cards(browser)[0] == "No findings in what was checked"
    assert "disk requests: record --preset disk" in browser.find("#checks details").text
    assert "✓" not in browser.texts("main")[0]


def test_the_log_is_listed_and_stays_text(browser, show):
    capture = Events("net")
    capture.log(5 * MS, *HOSTILE)
    show(capture.save(S))
    assert browser.texts("#log td")[:3] == ["0.005000\xa0s", "err", HOSTILE[0]]
    assert nothing_ran(browser)


def test_a_flood_of_long_errors_fits_in_2_mb(browser, show):
    capture = Events("net")
    for n in range(3000):
        name = "".join(chr(ord("g") + int(digit)) for digit in str(n))
        capture.log(n * 10 * MS, f"{name}: " + "<" * 900)
    show(capture.save(40 * S))
    assert Path("page.html").stat().st_size < 2_000_000
    assert "of 3,000 lines are listed" in browser.texts("#log")[0]


def test_on_a_phone_a_table_keeps_its_first_column_and_a_tap_leaves_its_value(browser, show):
    show(stalled_disk(), width=360)
    assert browser.evaluate("document.documentElement.scrollWidth") == 360
    first, second = (browser.find(f"#requests td:nth-child({n})") for n in (1, 2))
    left = first.rect["x"]
    browser.evaluate("document.querySelector('#requests .scroll').scrollLeft = 300")
    assert second.rect["x"] < first.rect["x"] == left
    assert "block_rq_issue: " in browser.tap("#events svg")
    assert browser.tap("h1") == ""


@needs_corpus
@pytest.mark.parametrize("file, part, words", [
    ("mem-load-latency-weight-struct.data", "#memory", "LFB hit"),
    ("intel_pt-x86_64.data", "#traces", "perf script"),
    ("zstd-dwarf.data", "#answers", "Compressed records")])
def test_recordings_from_other_hardware(browser, show, file, part, words):
    show(CORPUS / file)
    assert words in browser.texts(part)[0]


def test_counters_calls_and_watchpoints_are_shown(browser, show):
    show(probed_and_counted())
    assert "tsc: 60 G/s" in browser.hover("#counters svg", 0.5)
    assert "cycles: not counted" in browser.hover("#counters svg", 0.9)
    assert "estimated from 25% of the time" in browser.texts("#counters td")
    assert browser.texts("#slowest-calls td")[:3] == ["vfs_read", "80 \xb5s", "-EIO"]
    assert "schedule" in browser.texts("#watchpoints td")
