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
DEADLOCK_SECONDS = 600  # harness.c has the limit on an input's CPU time.
MAX_ALLOCATION_MIB = 64
REPORT_LINES = 60
# These have ten times the edges of the others and a hundredth of the speed, so they get more CPU.
READERS = {"fuzz_capture", "fuzz_events", "fuzz_pcie", "fuzz_profile", "fuzz_slice"}
# Readers allocate many MiB for each input, and mapping ASan's shadow anew would slow them.
ASAN_OPTIONS = f"quarantine_size_mb=32:clear_shadow_mmap_threshold={MAX_ALLOCATION_MIB << 20}"


def write_seeds(program):
    corpus = program.with_suffix(".corpus")
    shutil.rmtree(corpus, ignore_errors=True)
    corpus.mkdir()
    generate = getattr(importlib.import_module("seeds"), program.name.removeprefix("fuzz_"), list)
    for number, content in enumerate(generate()):
        (corpus / f"seed-{number}").write_bytes(content)
    return corpus


def start(program, corpus, seconds, seed):
    """With as many edges as a reader has, the "entropic" schedule would take a third of the CPU."""
    with program.with_suffix(".log").open("w") as log:
        return subprocess.Popen(
            ["nice", "-n", "0" if program.name in READERS else "4",
             program, corpus, f"-seed={seed}", f"-max_total_time={seconds}",
             f"-max_len={MAX_INPUT_BYTES}", f"-timeout={DEADLOCK_SECONDS}",
             f"-malloc_limit_mb={MAX_ALLOCATION_MIB}", f"-artifact_prefix={program}.",
             "-entropic=0", "-close_fd_mask=3", "-print_final_stats=1", "-print_funcs=0"],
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
    corpora = {program: write_seeds(program) for program in map(Path, programs)}
    running = {program: start(program, corpora[program], seconds, seed) for program in corpora}
    passed = sum(finish(*pair) for pair in running.items())
    tally = f"{passed} passed, {len(running) - passed} failed, 0 skipped"
    Path(result).parent.mkdir(parents=True, exist_ok=True)
    Path(result).write_text(tally + "\n")
    print(tally)
    return passed != len(running)


sys.exit(main(*sys.argv[1:]))
