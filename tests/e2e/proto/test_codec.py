# SPDX-License-Identifier: MIT
"""The C encoder against the decoder that follows docs/internals/codec.md, and its sizes."""
import ctypes
import random
from pathlib import Path

import pytest

import axt_codec
import device_shapes
from c_types import Span
from product import CACHE, CORPUS, ROOT, needs_corpus, run

FRAME = 256 << 10
FRAMING = 88
HINT_HISI_PTT, HINT_CORESIGHT = 2, 3
NARROW_CODECS = axt_codec.PTT_4DW, axt_codec.TLPS_4DW
WIDE_CODECS = axt_codec.PTT_8DW, axt_codec.TLPS_8DW


class Traffic(ctypes.Structure):
    _fields_ = [("wide", ctypes.c_bool), ("running_clock", ctypes.c_bool),
                ("completions", ctypes.c_bool), ("requesters", ctypes.c_uint32),
                ("seed", ctypes.c_uint64)]


@pytest.fixture(scope="module", name="library")
def build_library(tmp_path_factory):
    """The codec alone, so that a test chooses each frame's bytes."""
    lz4 = max(CACHE.glob("src/lz4-*/lib"))
    path = tmp_path_factory.mktemp("codec") / "codec.so"
    sources = [*ROOT.glob("proto/codec/*.c"), "proto/base/bytes.c",
               "tests/helpers/unit/ptt_traffic.c", lz4 / "lz4.c"]
    run("gcc", "-shared", "-fPIC", "-Os", "-I.", "-I", lz4, *sources, "-o", path, cwd=ROOT)
    library = ctypes.CDLL(str(path))
    library.codec_scratch_bytes.restype = library.codec_encode.restype = ctypes.c_size_t
    return library


def encode(library, raw, hint=HINT_HISI_PTT):
    scratch = ctypes.create_string_buffer(library.codec_scratch_bytes(ctypes.c_size_t(len(raw))))
    stored, codec = ctypes.create_string_buffer(len(raw)), ctypes.c_uint8()
    size = library.codec_encode(scratch, hint, Span(raw, len(raw)), stored, ctypes.byref(codec))
    return codec.value, stored.raw[:size]


def traffic(library, size, *shape):
    out = ctypes.create_string_buffer(size)
    library.fill_traffic(Traffic(*shape), out, ctypes.c_size_t(size))
    return bytearray(out.raw)


@pytest.mark.parametrize("form, codec_id, floor",
                         [("8dw", axt_codec.PTT_8DW, 18), ("4dw", axt_codec.PTT_4DW, 10)])
def test_workload_shrinks_and_decodes(library, form, codec_id, floor):
    run(ROOT / "tests/tools/ptt-workload", "trace", "--raw", "--mib", 1, "--format", form)
    trace, total = Path("trace").read_bytes(), 0
    for start in range(0, len(trace), FRAME):
        raw = trace[start:start + FRAME]
        codec, stored = encode(library, raw)
        assert codec == codec_id
        assert axt_codec.decode(codec, stored, len(raw)) == raw
        total += len(stored) + FRAMING
    assert len(trace) / total >= floor


@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize("running_clock", [False, True])
@pytest.mark.parametrize("requesters", [3, 1000])
def test_odd_entries_and_a_tail_decode(library, wide, running_clock, requesters):
    rng = random.Random(requesters)
    raw = traffic(library, FRAME - 5, wide, running_clock, True, requesters, 1)
    for _ in range(3000):
        raw[rng.randrange(len(raw))] = rng.randrange(256)
    codec, stored = encode(library, bytes(raw))
    assert codec in (WIDE_CODECS if wide else NARROW_CODECS)
    assert axt_codec.decode(codec, stored, len(raw)) == raw
    with pytest.raises(ValueError):
        axt_codec.decode(codec, stored[:-1], len(raw))


@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize("running_clock", [False, True])
@pytest.mark.parametrize("requesters", [3, 1000])
def test_the_tlp_filter_decodes_odd_entries_and_a_tail(library, wide, running_clock, requesters):
    rng = random.Random(requesters)
    size = 2000 * (32 if wide else 16) - 5
    raw = traffic(library, size, wide, running_clock, True, requesters, 1)
    for _ in range(1500):
        raw[rng.randrange(len(raw))] = rng.randrange(256)
    codec, stored = encode(library, bytes(raw))
    assert codec == (axt_codec.TLPS_8DW if wide else axt_codec.TLPS_4DW)
    assert axt_codec.decode(codec, stored, len(raw)) == raw
    with pytest.raises(ValueError):
        axt_codec.decode(codec, stored[:-1], len(raw))


@pytest.mark.parametrize("shape, most_long, most_short", [
    ({}, 0.6, 1.1),
    ({"rule": "lowest", "lengths": [512] * 8, "stride": 0}, 0.6, 1.0),
    ({"rule": "newest", "stride": -2048}, 0.8, 1.2),
    ({"rule": "any", "tags": range(3, 251, 3), "stride": -2048}, 0.9, 1.4),
    ({"tags": range(256, 1024), "stride": 1500}, 0.7, 1.3),
    ({"tags": range(256), "burst": 200}, 1.1, 2.5),
], ids=["packets", "pages", "descending", "scattered tags", "10-bit tags", "deep queue"])
def test_completions_in_any_order_take_few_bytes_each(library, shape, most_long, most_short):
    trace = device_shapes.trace(10000, **shape)
    for raw, most in (trace, most_long), (trace[16 * 5000:16 * 5256], most_short):
        codec, stored = encode(library, raw)
        assert codec == axt_codec.TLPS_4DW and axt_codec.decode(codec, stored, len(raw)) == raw
        assert len(stored) <= most * len(raw) / 16


def test_the_second_workload_shrinks_too(library):
    run(ROOT / "tests/tools/ptt-mixed", "trace", "--mib", 0.25)
    raw = Path("trace").read_bytes()
    codec, stored = encode(library, raw)
    assert axt_codec.decode(codec, stored, len(raw)) == raw and len(raw) / len(stored) >= 11


@needs_corpus
@pytest.mark.parametrize("name", ["etr-1mib", "juno", "tc2"])
def test_real_coresight_traces_shrink_more_than_with_lz4_and_decode(library, name):
    raw = (CORPUS / f"raw/cs_etm-{name}.bin").read_bytes()[:65531]
    codec, stored = encode(library, raw, HINT_CORESIGHT)
    assert codec == axt_codec.CORESIGHT and axt_codec.decode(codec, stored, len(raw)) == raw
    assert len(stored) < 0.95 * len(encode(library, raw, 0)[1])


def test_plain_codecs_decode(library):
    noise = random.Random(1).randbytes(4000)
    for raw, codec_id in ((b"", axt_codec.NONE), (noise, axt_codec.NONE),
                          (noise * 9 + bytes(999), axt_codec.LZ4)):
        codec, stored = encode(library, raw)
        assert codec == codec_id
        assert axt_codec.decode(codec, stored, len(raw)) == raw
