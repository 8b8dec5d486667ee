# SPDX-License-Identifier: MIT
"""The attrs that perf record -vv shows, as the numbers that auxtap's dry run gives."""
import re

from product import perf

BIT_NAMES = {
    "sample_type": "IP TID TIME ADDR READ CALLCHAIN ID CPU PERIOD STREAM_ID RAW BRANCH_STACK "
                   "REGS_USER STACK_USER WEIGHT DATA_SRC IDENTIFIER TRANSACTION REGS_INTR "
                   "PHYS_ADDR AUX CGROUP DATA_PAGE_SIZE CODE_PAGE_SIZE WEIGHT_STRUCT",
    "read_format": "TOTAL_TIME_ENABLED TOTAL_TIME_RUNNING ID GROUP LOST",
    "branch_sample_type": "USER KERNEL HV ANY ANY_CALL ANY_RETURN IND_CALL ABORT_TX IN_TX NO_TX "
                          "COND CALL_STACK IND_JUMP CALL NO_FLAGS NO_CYCLES TYPE_SAVE HW_INDEX "
                          "PRIV_SAVE",
}
DUMMY = (1, 9)
OPENED = r"perf_event_attr:\n((?:  .*\n)+)-+\nsys_perf_event_open: pid .* flags \S+"


def bits(field, names):
    return sum(1 << BIT_NAMES[field].split().index(name) for name in names.split("|"))


def read_attr(text):
    attr = {name: bits(name, value) if name in BIT_NAMES else int(value, 0)
            for name, value in re.findall(r"^  (?:\{.*, )?(\w+)(?: \})? +(\S+)", text, re.M)}
    if "sample_freq" in attr and not attr.get("freq"):
        attr["sample_period"] = attr.pop("sample_freq")
    return attr


def verbose_record(*words):
    return perf("record", "-vv", "-N", "-B", "--no-bpf-event", "--synth=no", "-o", "perf.data",
                *words, status=None, timeout=20)


def attrs_by_perf(*words):
    """Those of the events that it recorded, less its own dummy. None if it failed."""
    done = verbose_record(*words)
    attrs = map(read_attr, re.findall(OPENED + r" = \d", done.stderr))
    if done.returncode:
        return None
    return [attr for attr in attrs if (attr.get("type"), attr.get("config")) != DUMMY]


def first_attr_by_perf(*words):
    """The first that it tries, even if the hardware is not there."""
    return read_attr(re.search(OPENED, verbose_record(*words).stderr)[1])
