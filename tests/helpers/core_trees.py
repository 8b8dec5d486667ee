# SPDX-License-Identifier: MIT
"""Made-up sysfs trees of core PMUs, with formats and aliases like those of Linux's drivers."""


def pmu(number, formats, events=None, **files):
    return {"type": number, **{name.replace("caps_", "caps/"): v for name, v in files.items()},
            **{f"format/{name}": bits for name, bits in formats.items()},
            **{f"events/{name}": terms for name, terms in (events or {}).items()}}


X86 = {"event": "config:0-7", "umask": "config:8-15", "edge": "config:18", "inv": "config:23",
       "cmask": "config:24-31"}
INTEL = {**X86, "ldlat": "config1:0-15"}
CYCLES = {"cpu-cycles": "event=0x3c"}
CORE = pmu(4, INTEL, {**CYCLES, "mem-loads": "event=0xcd,umask=0x1,ldlat=3",
                      "mem-loads-aux": "event=0x03,umask=0x82",
                      "mem-stores": "event=0xcd,umask=0x2", "slots": "event=0x00,umask=0x4",
                      "slots.scale": "1"}, cpus="0", caps_max_precise=3)
ATOM_MEMORY = {"mem-loads": "event=0xd0,umask=0x5,ldlat=3", "mem-stores": "event=0xd0,umask=0x6"}
ARM = {"event": "config:0-15", "long": "config1:0"}
SPE = {"ts_enable": "config:0", "pa_enable": "config:1", "load_filter": "config:33",
       "store_filter": "config:34", "min_latency": "config2:0-11"}
AMD = pmu(4, {**X86, "event": "config:0-7,32-35"}, {"cpu-cycles": "event=0x76"},
          caps_max_precise=0)
IBS_OP = {"cnt_ctl": "config:19"}

# Two CPUs, since perf opens what it plans on the machine that runs the tests.
TREES = {
    "none": {},
    "intel": {"cpu": pmu(4, INTEL, {**CYCLES, "mem-loads": "event=0xcd,umask=0x1,ldlat=3",
                                    "mem-stores": "event=0xd0,umask=0x82"}, caps_max_precise=3)},
    "hybrid": {"cpu_core": CORE,
               "cpu_atom": pmu(110, INTEL, {**CYCLES, **ATOM_MEMORY}, cpus="1", caps_max_precise=2),
               "intel_pt": pmu(111, {"pt": "config:0", "tsc": "config:10", "branch": "config:13"})},
    "lopsided": {"cpu_core": CORE, "cpu_atom": pmu(110, X86, CYCLES, cpus="1", caps_max_precise=0)},
    "big.LITTLE": {
        "armv8_cortex_a55": pmu(108, ARM, {"l1d_cache": "event=0x0004"}, cpus="0"),
        "armv8_cortex_a76": pmu(109, ARM, {"l1d_cache": "event=0x0004",
                                           "sample_pop": "event=0x4000"}, cpus="1"),
        "arm_spe_0": pmu(110, SPE, cpumask="1", caps_min_interval=1024)},
    "amd": {"cpu": AMD, "ibs_op": pmu(111, IBS_OP),
            "ibs_fetch": pmu(110, {"rand_en": "config:57"})},
    "later amd": {"cpu": AMD,
                  "ibs_op": pmu(111, {**IBS_OP, "swfilt": "config2:0", "ldlat": "config1:0-11"})},
}

# Core PMUs in name only: their type is the software PMU's, so the kernel really opens them.
# Event 0 is its clock, 2 its page faults, and 0x99 is none of its events.
STAND_IN = {"ticks": "event=0", "mem-loads": "event=2,ldlat=3"}
TREES["stand-in"] = {
    "cpu_core": pmu(1, INTEL, {**STAND_IN, "rare": "event=2"}, cpus="0", caps_max_precise=3),
    "cpu_atom": pmu(1, INTEL, {**STAND_IN, "rare": "event=0x99"}, cpus="1", caps_max_precise=0)}
