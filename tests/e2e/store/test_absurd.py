# SPDX-License-Identifier: MIT
"""Absurd sizes and counts cost under a second of CPU, in 64 MiB of address space."""
import os
import resource
import struct
from pathlib import Path

import pytest

import axt
import perf_data
import wire_peer
from collectors import Collector, Keys
from crafted import PTT_PMU, live, save
from product import auxtap

MIB, FULL_FRAME, U32, HUGE = 1 << 20, 256 << 10, 2**32 - 1, 2**62
ATTR = perf_data.attr(PTT_PMU)
READERS = [("info",), ("export", "--to", "perf", "-o", "out"),
           ("export", "--to", "raw", "-o", "out")]


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (64 * MIB, 64 * MIB))


def header(kind, seq, raw_bytes, body_bytes, body=b"", meta_bytes=0, codec=0):
    fields = axt.HEADER.pack(axt.SYNC, 1, kind, codec, 0, 7, 0, meta_bytes, seq, 0, raw_bytes,
                             body_bytes, axt.crc32c(body))
    return fields + struct.pack("<I", axt.crc32c(fields))


def inflating(kind, keys, frames_each):
    """Sections of zeros, of which each frame holds 256 KiB in one."""
    runs, rest = divmod(FULL_FRAME - 25, 255)
    block = b"\x1f\0\1\0" + b"\xff" * runs + bytes([rest]) + b"\x50" + bytes(5)
    frames = live().description()[:1]
    for key in range(keys):
        for part in range(frames_each):
            body = axt.PART.pack(kind, key, part * FULL_FRAME, frames_each * FULL_FRAME) + block
            frames.append(header(axt.DESCRIPTION, len(frames), FULL_FRAME, len(body), body,
                                 axt.PART.size, codec=1) + body)
    return b"".join(frames)


def with_sections(sections):
    capture = axt.Capture()
    capture.sections.update(sections)
    return capture.end().segment()


def pipe(*records):
    return b"PERFILE2" + struct.pack("<Q", 16) + b"".join(records)


def file(entries=1, entry_bytes=len(ATTR) + 16, ids=0, data=8, feature=0, features=1, pad=0):
    attrs = (ATTR + struct.pack("<QQ", 0, ids)) * min(entries, 1000)
    return (struct.pack("<8s8Q", b"PERFILE2", 104, entry_bytes, 104,
                        entries * entry_bytes % 2**64, 104 + len(attrs), data, 0, 0) +
            ((1 << features) - 1 << 32).to_bytes(32, "little") + attrs +
            perf_data.record(perf_data.FINISHED_ROUND, b"") +
            struct.pack("<QQ", 0, feature) * features + bytes(pad))


EVENT = perf_data.record(perf_data.ATTR, ATTR)
CAPTURES = {
    "frame": lambda: live().segment() + header(axt.AUX, 0, U32, U32),
    "number": lambda: live().segment() + header(axt.RECORDS, 0, 0, 0) + header(axt.END, HUGE, 0, 0),
    "section": lambda: live().description()[0] + axt.encode(axt.Frame(
        axt.DESCRIPTION, axt.ENDS_DESCRIPTION, 7, 0, 1, 0, axt.PART.pack(2, 0, 0, U32), b"x")),
    "sections": lambda: with_sections({(99, key): b"x" for key in range(2000)}),
    "inflating sections": lambda: inflating(99, 1000, 1),
    "inflating events": lambda: inflating(axt.EVENTS, 1, 190),
    "inflating sources": lambda: inflating(axt.SOURCES, 1, 190),
}
RECORDINGS = {
    "attrs": lambda: file(entries=1 << 40),
    "attr size": lambda: file(entry_bytes=HUGE),
    "no attr size": lambda: file(entry_bytes=0),
    "ids": lambda: file(ids=HUGE),
    "shared ids": lambda: file(entries=1000, ids=MIB, pad=MIB),
    "data": lambda: file(data=HUGE),
    "feature": lambda: file(feature=HUGE),
    "shared features": lambda: file(feature=MIB, features=200, pad=MIB),
    "trace": lambda: pipe(EVENT, perf_data.record(perf_data.AUXTRACE, struct.pack("<Q32x", HUGE))),
    "formats": lambda: pipe(EVENT, perf_data.record(perf_data.TRACING_DATA, b"\xff" * 4)),
    "events": lambda: pipe(EVENT * 400000),
}


def check_refused(command, content):
    path = save("input", content)
    before = os.times()
    done = auxtap(*command, path, status=None, preexec_fn=cap_memory)
    after = os.times()
    assert done.returncode in (1, 3) and (done.stderr or "gap" in done.stdout), (command, done)
    assert (after.children_user + after.children_system -
            before.children_user - before.children_system) < 1, command
    assert done.returncode == 3 or not Path("out").exists()
    Path("out").unlink(missing_ok=True)


@pytest.mark.parametrize("name", CAPTURES)
def test_an_absurd_capture(name):
    content = CAPTURES[name]()
    for command in READERS:
        check_refused(command, content)


@pytest.mark.parametrize("name", RECORDINGS)
def test_an_absurd_recording(name):
    content = RECORDINGS[name]()
    for command in *READERS, ("record", "--ring", "1M", "-o", "out", "--replay"):
        check_refused(command, content)


@pytest.mark.parametrize("kind", [wire_peer.HELLO, wire_peer.DESCRIPTION, wire_peer.RECORDS])
def test_an_absurd_frame_on_the_wire_is_refused_at_its_header(start, kind):
    peer = wire_peer.Peer(Collector(start, Keys("keys"), preexec_fn=cap_memory))
    if kind != wire_peer.HELLO:
        peer.begin()
    peer.send(header(kind, 0, U32, U32))
    assert "too large" in peer.refusal().text
