# SPDX-License-Identifier: MIT
"""What workers gain on a PCIe trace to a file, and that a recording with none has lost nothing."""
import signal
from pathlib import Path

from bench_record import OUTPUT, STORMS, Storm, our_counts, ours, storm, whole_ms
from inputs import MIB, WORKLOAD_MIB, trace_file, workload
from measure import RELEASE, RELEASED, Row, cost, in_turn, start
from product import AUXTAP, wait_until

LOOPS = 32
NO_WORSE = 0.95  # Two runs of one binary differ by this much.


def replay(recording, workers, loops=LOOPS):
    OUTPUT.unlink(missing_ok=True)
    return (AUXTAP, "record", "--replay", recording, "--loop", loops, "--workers", workers,
            "-o", OUTPUT)


def zstd_wall(trace):
    OUTPUT.unlink(missing_ok=True)
    return cost("zstd", "-q", "-1", "-T2", trace, "-o", OUTPUT).wall


def thread_cpu_ns(process):
    """In the order of their start: the capture thread, the workers, the link thread."""
    threads = sorted(Path(f"/proc/{process.pid}/task").iterdir(), key=lambda path: int(path.name))
    return [int((thread / "schedstat").read_text().split()[0]) for thread in threads]


def serial_percent(recording):
    """The capture and link threads' share of the CPU, in the middle of a run."""
    def cpu_once_written(size):
        wait_until(lambda: OUTPUT.exists() and OUTPUT.stat().st_size > size, "the capture")
        return thread_cpu_ns(agent)

    agent = start(*replay(recording, 2, loops=10**6))
    before, after = cpu_once_written(MIB), cpu_once_written(64 * MIB)
    agent.signal(signal.SIGINT)
    agent.finish()
    capture, *workers, link = (late - early for early, late in zip(before, after))
    return 100 * (capture + link) / (capture + sum(workers) + link)


def trace_rows(form):
    recording, whole = workload(form), Path("whole.trace")
    whole.write_bytes(trace_file(recording).read_bytes() * LOOPS)
    two, none, zstd = in_turn(lambda: cost(*replay(recording, 2)).wall,
                              lambda: cost(*replay(recording, 0)).wall, lambda: zstd_wall(whole))
    whole.unlink()
    work = f"{LOOPS * WORKLOAD_MIB} MiB of {form.upper()} to a file, two workers"
    yield Row(work, "s", two, "no workers", none, least=1.6)
    yield Row(work, "s", two, "zstd -1 -T2", zstd, least=5)
    yield Row("  CPU of the capture and link threads", "%",
              [serial_percent(recording) for _ in range(3)], most=10)


def released(*words):
    return [RELEASED, *ours(*words)[1:]]


def release_rows():
    peer = RELEASE[:7]
    now, then = in_turn(lambda: whole_ms(ours), lambda: whole_ms(released), runs=21)
    yield Row("record -- true", "ms", now, peer, then, least=NO_WORSE)
    for name, (events, work) in STORMS.items():
        now, then = (Storm(*zip(*runs)) for runs in in_turn(
            lambda: storm(ours, our_counts, events, work),
            lambda: storm(released, our_counts, events, work)))
        yield Row(f"storm, {name}: CPU per event", "ns", now.cpu_ns, peer, then.cpu_ns,
                  least=NO_WORSE)
        yield Row(f"storm, {name}: bytes per event", "B", now.bytes, peer, then.bytes,
                  least=NO_WORSE)


def rows():
    for form in "8dw", "4dw":
        yield from trace_rows(form)
    if RELEASED.exists():
        yield from release_rows()
    else:
        print(f"the release {RELEASE[:7]} is skipped: the git history lacks it")
