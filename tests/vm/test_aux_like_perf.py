# SPDX-License-Identifier: MIT
"""auxtap and the guest's perf record the same stand-in, and must describe it alike."""
import struct
from pathlib import Path

import pytest

from perf_data import PerfData
from product import auxtap
from stand_in import BTS, ETM, GUESTS, PT, SPE, StandIn, info_words

FIELDS = """type size config sample_period sample_type read_format flags wakeup_watermark bp_type
    config1 config2 branch_sample_type sample_regs_user sample_stack_user clockid sample_regs_intr
    aux_watermark sample_max_stack aux_sample_size sig_data""".split()
LAYOUT = struct.Struct("<IIQQQQQIIQQQQIiQIH2xI4xQ")
BIT_NAMES = {"sample_type": {2: "TIME", 7: "CPU"}, "flags": {1: "inherit", 20: "exclude_guest"}}

# Every difference, as (perf's value, ours). Any other fails, and so does one that has gone.
ALWAYS = {"size": (136, 128)}  # The export leaves out config3, so that perf 6.1 reads it.
CPU_WIDE = {"inherit": (1, 0)}  # It means nothing for an event that follows no task.
TIMED = {"TIME": (0, 1)}  # Per thread too, gaps and other events share the capture's clock.
PER_THREAD = TIMED | {"CPU": (0, 1)}  # All our records end alike, so that one drain reads them.
# With TIME on records, perf would put untimed packets before the maps that name their code.
SPE_TIMESTAMPS = {"config": (0, 1)}
# perf 6.1 rejects version 2, and looks for the announced trace ids here alone.
ETM_CPU_0 = {"version": (2, 1), "cpu0 trace id": (0x10, 0x11)}
ETM_CPU_1 = {"cpu1 trace id": (0x12, 0x13)}
OWN_SWITCHES = {"switches": (3, 2)}  # As root, perf records every task's; we only the traced ones'.
FILTER = "--filter 'filter 0x1000/0x240 @ /bin/busybox'"
CASES = {
    "spe-cpus": (SPE, "// -a", CPU_WIDE),
    "spe-terms": (SPE, "/load_filter=1,pa_enable=1,min_latency=40,jitter=1/u -c 5000", {}),
    "spe-thread": (SPE, "// --per-thread", PER_THREAD | SPE_TIMESTAMPS),
    "etm-cpus": (ETM, "/@tmc_etr0,cycacc,retstack/ -a", CPU_WIDE | ETM_CPU_0 | ETM_CPU_1),
    "etm-thread": (ETM, f"//u {FILTER} --per-thread", TIMED | ETM_CPU_0),
    "pt-cpus": (PT, "// -a", CPU_WIDE),
    "pt-terms": (PT, "/cyc,cyc_thresh=2,noretcomp,mtc_period=6/u", OWN_SWITCHES),
    "pt-thread": (PT, f"//u {FILTER} --per-thread", PER_THREAD),
    "bts-thread": (BTS, "//u --per-thread", PER_THREAD),
}


def description(path, pmu_type):
    """The tracer's attr, with sets of bits taken apart, and its AUXTRACE_INFO."""
    recording = PerfData(Path(path).read_bytes())
    attrs = [dict(zip(FIELDS, LAYOUT.unpack_from(attr), strict=True))
             for attr, _ in recording.attrs]
    [attr] = [attr for attr in attrs if attr["type"] == pmu_type]
    for field, names in BIT_NAMES.items():
        bits = attr.pop(field)
        attr |= {names.get(bit, f"{field} bit {bit}"): bits >> bit & 1 for bit in range(64)}
    return attr | info_words(recording)


@pytest.mark.parametrize("guest,pmu,options,on_purpose", indirect=["guest"], ids=list(CASES),
                         argvalues=[(GUESTS[case[0]], *case) for case in CASES.values()])
def test_the_attr_and_the_metadata_equal_perfs(guest, pmu, options, on_purpose):
    StandIn(guest, pmu)
    pmu_type = int(guest.run(f"cat /sys/bus/event_source/devices/{pmu}/type"))
    # Writes to /share switch tasks, which perf would record and write, without end.
    guest.run(f"""set -e; rm -f like.*
        perf record -BN --synth=no --no-bpf-event -o like.data -e {pmu}{options} -- true
        taskset 1 auxtap record -o like.axt -e {pmu}{options} -- true
        cp like.* /share""")
    auxtap("export", guest.share / "like.axt", "--to", "perf", "-o", "perf.data")

    theirs = description(guest.share / "like.data", pmu_type)
    ours = description("perf.data", pmu_type)
    assert theirs.keys() == ours.keys()
    differences = {name: (theirs[name], ours[name]) for name in ours if theirs[name] != ours[name]}
    assert differences == ALWAYS | on_purpose, str(differences)
