# SPDX-License-Identifier: MIT
"""usage: run.py RESULT-FILE SECONDS SEED PROGRAM...

Runs libFuzzer programs side by side, each from its seeds alone, and counts each as one test.
"""
import importlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

MAX_INPUT_BYTES = 8192
HANG_SECONDS = 60
MAX_ALLOCATION_MIB = 64
REPORT_LINES = 60
# Readers allocate tens of MiB for each input. Mapping ASan's shadow anew halves their speed.
ASAN_OPTIONS = f"quarantine_size_mb=32:clear_shadow_mmap_threshold={MAX_ALLOCATION_MIB << 20}"


def start(program, seconds, seed):
    corpus = program.with_suffix(".corpus")
    shutil.rmtree(corpus, ignore_errors=True)
    corpus.mkdir()
    generate = getattr(importlib.import_module("seeds"), program.name.removeprefix("fuzz_"), list)
    for number, content in enumerate(generate()):
        (corpus / f"seed-{number}").write_bytes(content)
    with program.with_suffix(".log").open("w") as log:
        return subprocess.Popen(
            [program, corpus, f"-seed={seed}", f"-max_total_time={seconds}",
             f"-max_len={MAX_INPUT_BYTES}", f"-timeout={HANG_SECONDS}",
             f"-malloc_limit_mb={MAX_ALLOCATION_MIB}", f"-artifact_prefix={program}.",
             "-close_fd_mask=3", "-print_final_stats=1", "-print_funcs=0"],
            stderr=log, env={"ASAN_OPTIONS": ASAN_OPTIONS, **os.environ})


def finish(program, process):
    _, status, usage = os.wait4(process.pid, 0)
    log = program.with_suffix(".log").read_text(errors="replace")
    if status:
        print(*log.splitlines()[-REPORT_LINES:], sep="\n")
    runs, edges = (["0", *re.findall(pattern, log)][-1]
                   for pattern in (r"number_of_executed_units: (\d+)", r" cov: (\d+)"))
    print(f"{program.name}: {'FAILED' if status else 'ok'}, {runs} inputs, {edges} edges, "
          f"{usage.ru_utime + usage.ru_stime:.1f} s of CPU")
    return not status


def main(result, seconds, seed, *programs):
    if not (seconds.isdecimal() and int(seconds) and seed.isdecimal()):
        sys.exit(f'DURATION and SEED: got "{seconds}" and "{seed}", expected whole numbers, '
                 "and at least 1 second")
    sys.dont_write_bytecode = True
    sys.path.append(str(Path(__file__).resolve().parents[1] / "helpers"))
    running = {program: start(program, seconds, seed) for program in map(Path, programs)}
    passed = sum(finish(*pair) for pair in running.items())
    tally = f"{passed} passed, {len(running) - passed} failed, 0 skipped"
    Path(result).parent.mkdir(parents=True, exist_ok=True)
    Path(result).write_text(tally + "\n")
    print(tally)
    return passed != len(running)


sys.exit(main(*sys.argv[1:]))
