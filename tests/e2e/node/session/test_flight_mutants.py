# SPDX-License-Identifier: MIT
"""The simulation of the flight recorder must notice each fault that the recorder has had."""
import re
from pathlib import Path

import pytest

from product import AUXTAP, BUILD, ROOT, make, run

pytestmark = pytest.mark.slow
UNIT = BUILD / "unit"
MODELS = sorted((ROOT / "tests/helpers/simulation").glob("*.c"))

# The file under agent/node, its right and its wrong text, and the rule that must break.
FAULTS = {
    "a loss that no record follows is not listed": (
        "source/perf/perf_source.c",
        "lost_records_count(buffer, perf->recorder);\n\treturn", ";\n\treturn",
        "a window lacks a sample that no gap lists"),
    "a trigger shares the buffer of the samples": (
        "source/perf/buffer_set.c",
        "event->buffer_owner != buffer->owner", "buffer->owner",
        "a hit made no window"),
    "a hit is drained ahead of older samples": (
        "source/perf/drain_order.c",
        "drain_role(drain, ROLE_DATA, hit_ns);", "",
        "a sample from before the trigger was dropped"),
    "only one trigger on an event sees its hits": (
        "session/flight/trigger_matcher.c",
        "if (trigger->row->see_hit &&", "if (trigger == matcher->triggers &&",
        "a silence fired although there were hits"),
    "a ring file forgets the id of its window": (
        "session/flight/window.c",
        "if (run->ring_file.header)", "if (false)",
        "a sample is stored twice"),
    "a mirror learns of a window only later": (
        "session/flight/window.c",
        "if (flight->mirror)", "if (false)",
        "a window did not arrive whole"),
    "a clean end leaves its history in the mirror": (
        "session/mirror/flight_mirror.c",
        "mirror_drop(mirror, mirror->own, MIRROR_HISTORY);", ";",
        "a reset has no window, or a window had no reset"),
    "a mirror does not know that nothing is being kept": (
        "session/mirror/flight_mirror.c",
        "header->lossy_ns = unlisted_loss_ns(flight);", "",
        "the window of a reset lacks a sample, and has no gap"),
    "a buffer naps for too long": (
        "source/perf/perf_source.c",
        "now_ns + MIN(nap_ns, buffer->nap_ns)", "now_ns + 3 * buffer->nap_ns",
        "a reset took more than the last 100 ms"),
    "a window claims the time that it waited": (
        "session/flight/flight.c",
        "flight->state = FLIGHT_CLOSING;",
        "flight->state = FLIGHT_CLOSING; flight->window.end_ns = recorder_now(flight->recorder);",
        "a window lacks a sample that no gap lists"),
    "a window claims the time of its last flush": (
        "session/flight/flight.c",
        "until_ns = sources->trace_count ?", "until_ns = true ?",
        "a window lacks a sample that no gap lists"),
    "a late silence claims what was overwritten": (
        "session/flight/flight.c",
        "mark_overdue(flight, piece);", ";",
        "a window lacks a sample that no gap lists"),
    "a signal claims what its drain discarded": (
        "session/flight/flight_mode.c",
        "number, noticed_ns(flight, drained_ns)", "number, drained_ns",
        "a window lacks a sample that no gap lists"),
}


@pytest.mark.parametrize("path, right, wrong, rule", FAULTS.values(), ids=FAULTS)
def test_the_simulation_fails_if(path, right, wrong, rule):
    source = (ROOT / "agent/node" / path).read_text()
    assert source.count(right) == 1
    Path("mutant.c").write_text(source.replace(right, wrong))
    make("test-programs", "T=simulation")
    faked = re.findall(r"^FAKE\([^,]*, (\w+)\)", "".join(map(Path.read_text, MODELS)), re.M)
    run("gcc", "-fsanitize=address,undefined", "-D_GNU_SOURCE", "-I", ROOT,
        "-I", ROOT / "board" / AUXTAP.resolve().parent.name, "mutant.c",
        UNIT / "obj/tests/unit/test_simulation.o",
        *(UNIT / "obj" / model.relative_to(ROOT).with_suffix(".o") for model in MODELS),
        UNIT / "libauxtap.a", "-lcmocka", *(f"-Wl,--wrap={name}" for name in faked), "-o", "mutant")
    assert rule in run("./mutant", status=1, env={"RULE": rule}).stderr
