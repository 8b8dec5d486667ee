# SPDX-License-Identifier: MIT
"""Bytes on the wire, and the codec's own speed on one core."""
import collections
import re
import subprocess
from pathlib import Path

from inputs import (ENTRY_BYTES, LINK_BYTES_A_SECOND, MIB, devices, incompressible, mixed,
                    recording_of, trace_file, workload)
from measure import RELEASE, RELEASED, RUNS, Row, cost, in_turn
from product import AUXTAP, BUILD, CORPUS, auxtap, binary, info, run

SPEED = (BUILD / "auxtap").resolve().with_name("codec_speed")
SHORT_FRAME_ENTRIES = 256
FRAME_BYTES = 256 << 10
EMULATORS = {"arm64": "qemu-aarch64", "ast2600": "qemu-arm"}
KINDS = {"intel_pt": 1, "cs_etm": 3, "hisi_ptt": 6}


def packed_bytes(program, level, path):
    return len(run(program, level, "-c", path, text=False).stdout)


def captured(recording):
    auxtap("record", "--replay", recording, "-o", "sized.axt", "--force")
    return info("sized.axt")


def speeds(path, kind="hisi_ptt", frame_bytes=FRAME_BYTES):
    """MiB a second in each run: to encode, to decode, and of lz4. Then the bytes of the codec."""
    lines = run(SPEED, path, KINDS[kind], 2 * RUNS + 1, frame_bytes).stdout.splitlines()
    runs = [line.split() for line in lines]
    return [*([path.stat().st_size / MIB / float(line[column]) for line in runs]
              for column in range(3)), int(runs[0][3])]


def real_traces():
    """Each kind's bytes in the frames of a replay, against lz4 on the same bytes in one piece."""
    for kind in "intel_pt", "cs_etm":
        ours = theirs = 0
        for path in sorted([*CORPUS.glob(f"{kind}-*.data"), *CORPUS.glob(f"raw/{kind}-*.bin")]):
            trace = trace_file(path) if path.suffix == ".data" else path
            if trace.stat().st_size:
                ours += speeds(trace, kind)[3]
                theirs += packed_bytes("lz4", "-1", trace)
        yield Row(f"the corpus's real {kind} traces, framing aside", "B", [ours], "lz4 -1",
                  [theirs], least=1)


def instructions(program, emulator, recording, loops):
    """QEMU logs each block's instructions when it translates them, and a line when it runs them."""
    run(emulator, "-d", "in_asm,exec,nochain", "-D", "qemu.log", program, "record", "--replay",
        recording, "--loop", loops, "--ring", "1M", "-o", "-", stdout=subprocess.DEVNULL)
    log = Path("qemu.log").read_text()
    lengths = {int(block.split(":")[0], 16): block.count("\n")
               for block in re.findall(r"^IN:.*\n((?:0x.*\n)+)", log, re.M)}
    runs = collections.Counter(re.findall(r"^Trace .*?/(\w+)/", log, re.M))
    return sum(lengths[int(address, 16)] * count for address, count in runs.items())


def instruction_counts():
    """ARM cannot be timed under emulation. The difference of two runs leaves out the start."""
    for board, emulator in EMULATORS.items():
        program = binary(board)
        for form, entry_bytes in ENTRY_BYTES.items():
            frame = trace_file(workload(form)).read_bytes()[:FRAME_BYTES]
            recording = recording_of("frame.data", frame)
            once, twice = (instructions(program, emulator, recording, loops) for loops in (1, 2))
            yield Row(f"record on {board}, {form.upper()}: instructions for each TLP", "",
                      [(twice - once) * entry_bytes / len(frame)])


def third_workload():
    for form, entry_bytes in ENTRY_BYTES.items():
        name, trace = f"third workload, {form.upper()}", trace_file(devices(form))
        yield Row(f"bytes on the wire, {name}", "KiB",
                  [captured(devices(form))["stored_bytes"] / 1024],
                  "zstd -3", [packed_bytes("zstd", "-3", trace) / 1024], least=1.8)
        frame_bytes, start = SHORT_FRAME_ENTRIES * entry_bytes, Path("start.trace")
        data = trace.read_bytes()[:4 * MIB]
        start.write_bytes(data)
        frames = [Path(f"short-{at}") for at in range(0, len(data), frame_bytes)]
        for number, frame in enumerate(frames):
            frame.write_bytes(data[number * frame_bytes:(number + 1) * frame_bytes])
        theirs = run("zstd", "-3", "--no-check", "-c", *frames, text=False).stdout
        yield Row(f"  in frames of {SHORT_FRAME_ENTRIES} entries, framing aside", "KiB",
                  [speeds(start, frame_bytes=frame_bytes)[3] / 1024],
                  "zstd -3", [len(theirs) / 1024], least=1.4)
        encode, decode, lz4, _ = speeds(trace)
        for verb, ours in ("encode", encode), ("decode", decode):
            yield Row(f"filter and lz4, {name}: {verb}", "MiB/s", ours, "lz4 -1 encode", lz4,
                      more_is_better=True)


def beside_the_release(name, recording):
    """Each may take a tenth more than the release does. Ours has no workers, like the release."""
    replay = "record", "--replay", recording, "--force", "-o"
    ours, theirs = in_turn(
        lambda: cost(AUXTAP, *replay, "ours.axt", "--loop", 16, "--workers", 0).cpu,
        lambda: cost(RELEASED, *replay, "theirs.axt", "--loop", 16).cpu)
    yield Row(f"CPU of record, {name}", "s", ours, RELEASE[:7], theirs, least=1 / 1.1)
    ours, theirs = ([Path(path).stat().st_size / 1024] for path in ("ours.axt", "theirs.axt"))
    yield Row(f"bytes of record, {name}", "KiB", ours, RELEASE[:7], theirs, least=1 / 1.1)


def rows():
    yield from third_workload()
    for name, recording, least in (("8DW", workload("8dw"), 1.8), ("4DW", workload("4dw"), 1.6),
                                   ("second workload", mixed(), 1.5)):
        trace = trace_file(recording)
        yield Row(f"bytes on the wire, {name}", "KiB", [captured(recording)["stored_bytes"] / 1024],
                  "zstd -3", [packed_bytes("zstd", "-3", trace) / 1024], least=least)
        encode, decode, lz4, _ = speeds(trace)
        for verb, ours in ("encode", encode), ("decode", decode):
            yield Row(f"filter and lz4, {name}: {verb}", "MiB/s", ours, "lz4 -1 encode", lz4,
                      more_is_better=True, least=2 if name == "8DW" else None)
        if RELEASED.exists():
            yield from beside_the_release(name, recording)
        else:
            print("the release is skipped: `make releases` needs the git history")
        if name == "8DW":
            yield Row("  share of a saturated Gen4 x16 link", "%",
                      [100 * speed * MIB / LINK_BYTES_A_SECOND for speed in encode])
    encode, _, lz4, _ = speeds(trace_file(incompressible()))
    yield Row("incompressible input", "MiB/s", encode, "lz4 -1 encode", lz4, more_is_better=True,
              least=0.9)
    yield from instruction_counts()
    if CORPUS.is_dir():
        yield from real_traces()
    else:
        print("the real traces are skipped: ../shared/corpus is absent")
