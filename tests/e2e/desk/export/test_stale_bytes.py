# SPDX-License-Identifier: MIT
"""What lies past a buffer's length was left by an earlier event, and is shown nowhere."""
import pytest

import axt
from crafted import save
from crafted_events import MS, PRINT_FORMATS, TRIGGER, Events, rows
from printed_events import Tracepoint, hit, sample, tracepoint_file
from product import auxtap

STALE = b"\xee" * 6
TRIGGER_HIT = 7


@pytest.mark.parametrize("fields, print_fmt, length, shown", [
    ("u8 buf[8]", '"[%*phD]", REC->len, REC->buf', 2, "4142"),
    ("u8 buf[8]", '"[%*phD]", REC->len, REC->buf', 0, ""),
    ("u8 buf[8]", '"[%*phD]", REC->len, REC->buf', 200, "4142" + STALE.hex()),
    ("u8 buf[8]", '"%s", __print_hex(REC->buf, REC->len)', 2, "4142"),
    ("u8 buf[8]", '"%s", __print_hex_str(REC->buf, REC->len)', 1, "41"),
    ("u16 buf[4]", '"%s", __print_array(REC->buf, REC->len, 2)', 1, [0x4241]),
    ("char buf[8]", '"%.*s", REC->len, REC->buf', 2, "AB"),
    ("u8 buf[8]", '"%*s", REC->len, REC->buf', 2, "4142" + STALE.hex()),
    ("u8 buf[8]", '"%*ph", REC->len & 1, REC->buf', 2, "4142" + STALE.hex()),
])
def test_the_print_fmt_says_where_a_buffer_ends(fields, print_fmt, length, shown):
    path = save("one.data", hit("u8 len; " + fields, print_fmt, len=length, buf=b"AB" + STALE))
    assert rows(path)[0]["fields"]["buf"] == shown


@pytest.mark.parametrize("words", [["dump"], ["dump", "--pretty"], *(
    ["export", "-o", "-", "--to", form] for form in ("csv", "jsonl", "perfetto", "perf"))])
def test_no_output_has_stale_bytes(words):
    filled = Tracepoint("demo:reply", "u8 len; u8 buf[8]", '"%*phD", REC->len, REC->buf')
    never_filled = Tracepoint("smbus:smbus_read", "int adapter_nr; u8 buf[6]")
    path = save("two.data", tracepoint_file([filled, never_filled], [
        sample(1, filled.raw(len=2, buf=b"AB" + STALE)), sample(2, never_filled.raw(buf=STALE))]))
    output = auxtap(*words, path, text=False).stdout
    assert any(form in output for form in (b"4142", b"41 42", b"\2AB" + bytes(6)))
    assert not any(form in output for form in (b"eeee", b"ee ee", b"\xee\xee"))


def test_a_triggers_reason_has_none(monkeypatch):
    monkeypatch.setitem(PRINT_FORMATS, "smbus:smbus_reply", '"%*phD", REC->len, REC->buf')
    capture = Events("smbus")
    capture.hit(MS, "smbus_reply", len=2, buf=[0x41, 0x42] + [0xee] * 32)
    capture.note(MS, TRIGGER, b"event")
    capture.put(MS, TRIGGER_HIT, data=axt.read(capture.segment())[1][0].data)
    assert "buf=4142\n" in auxtap("info", capture.save()).stdout
