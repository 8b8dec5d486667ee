# SPDX-License-Identifier: MIT
"""The filter of perf records against its second decoder."""
import ctypes
import random
from pathlib import Path

import pytest

import axt
import axt_codec
import perf_data
from c_types import Span
from crowd import OPENING
from product import CORPUS, ROOT, auxtap, needs_corpus, run

SWITCH = 14


def records_in(path):
    """As the second decoder reads them."""
    frames = axt.read(Path(path).read_bytes())[1]
    return b"".join(frame.data for frame in frames if frame.type == axt.RECORDS)


def synthetic_records():
    rng, time_ns, long_body = random.Random(1), 1 << 40, bytearray(300)
    for n in range(3000):
        time_ns += rng.getrandbits(62 if n % 500 == 499 else rng.randrange(1, 24))
        time_ns %= 1 << 64
        long_body[rng.randrange(len(long_body))] = n % 256
        sample = perf_data.sample(1, time_ns)
        yield rng.choice([sample, perf_data.record(perf_data.SAMPLE, sample[8:] + long_body),
                          perf_data.record(SWITCH, perf_data.sample_id(1, time_ns))])


def test_synthetic_records_decode_in_the_second_decoder():
    records = b"".join(synthetic_records())
    auxtap("record", "--replay", "-", "-o", "a.axt", input=OPENING + records, text=False)
    assert axt_codec.RECORDS in axt.codecs(Path("a.axt").read_bytes())
    assert records_in("a.axt") == records


def filtered_by(name, *flags):
    path, raw = Path(f"{name}.so").resolve(), b"".join(synthetic_records())
    run("gcc", "-shared", "-fPIC", "-I.", *flags, "proto/codec/record_encode.c",
        "proto/base/bytes.c", "-o", path, cwd=ROOT)
    state, out, spare = (ctypes.create_string_buffer(len(raw)) for _ in range(3))
    size = ctypes.CDLL(str(path)).record_filter_encode(state, Span(raw, len(raw)), out, spare)
    return out.raw[:size]


def test_the_portable_compare_gives_what_the_vector_one_does():
    assert filtered_by("portable", "-U__SSE2__") == filtered_by("vector") != b""


@needs_corpus
@pytest.mark.parametrize("name", ["armv7-six-events", "i686-six-events", "aarch64-three-events"])
def test_real_recordings_decode_alike_in_both_decoders(name):
    auxtap("record", "--replay", CORPUS / f"{name}.data", "-o", "a.axt")
    assert axt_codec.RECORDS in axt.codecs(Path("a.axt").read_bytes())
    exported = auxtap("export", "a.axt", "--to", "perf", "-o", "-", text=False).stdout
    records = records_in("a.axt")
    assert len(records) > 50000
    while records:
        size = int.from_bytes(records[6:8], "little")
        assert records[:size] in exported
        records = records[size:]
