# SPDX-License-Identifier: MIT
"""Holds dump --pretty against the text that the kernel's own tracer prints for the same hits."""
import collections
import re
from pathlib import Path

from product import auxtap

# The kernel prints plain numbers for these, and hashes its pointers.
NOT_THE_KERNELS = re.compile(r"-E[A-Z0-9_]+|\[?0x[0-9a-fx,]+\]?|-\d+")
WORKLOAD = "sleep 0.02; ls /proc/self/; sleep 0.02"


def recording_script(events, folder):
    """Shell lines that write both.axt and both.txt in folder. events are globs, as in sched:*."""
    return f"""
        instance=/sys/kernel/tracing/instances/auxtap-$$
        mkdir $instance && trap "rmdir $instance" EXIT && echo 8192 >$instance/buffer_size_kb &&
        echo 1 >$instance/options/event-fork && echo 0 >$instance/tracing_on &&
        echo $$ >$instance/set_event_pid && echo '{" ".join(events)}' >$instance/set_event &&
        auxtap record --kallsyms -e '{",".join(events)}' -o {folder}/both.axt -- sh -c '
            echo 1 >$0/tracing_on; ({WORKLOAD}) >/dev/null 2>&1; echo 0 >$0/tracing_on' $instance &&
        cat $instance/trace >{folder}/both.txt
    """


def fields_of(line):
    return dict(re.findall(r" (\w+)=(.*?)(?= \w+=|$)", line))


def meanings_of(capture):
    """Yield each hit's thread, event, and the fields that --pretty shows otherwise than dump."""
    plain = auxtap("dump", capture).stdout.splitlines()
    pretty = auxtap("dump", "--pretty", capture).stdout.splitlines()
    for raw, line in zip(plain, pretty, strict=True):
        if hit := re.search(r"/(\d+) +\w+:(\w+) ", raw):
            before = fields_of(raw)
            yield hit[1], hit[2], {name: value for name, value in fields_of(line).items()
                                   if value != before.get(name)}


def is_in(meaning, text):
    """Flags may have another separator there, and a function its size, no offset or an alias."""
    meaning = re.sub(r"^__(se|do|x64|ia32|arm64|pi)_", "", meaning)
    words = re.split(r"\||\+0x\w+$", meaning)
    return all(re.search(rf"(?<![A-Za-z0-9]){re.escape(word)}(?![A-Za-z0-9])", text)
               for word in words if word and not NOT_THE_KERNELS.fullmatch(word))


def is_hashed(name, text):
    """The kernel hides a pointer to its data, which auxtap names if it has a symbol."""
    return re.search(rf"\b{name}=([0-9a-f]{{8,16}}|\(_*ptrval_*\))( |$)", text)


def compare(capture, text):
    """Return the meanings that the kernel's text bears out, and the hits that it does not."""
    theirs, agreed, wrong = collections.defaultdict(set), set(), []
    for tid, event, rest in re.findall(r"-(\d+) +\[\d+\] .*? \d+\.\d+: (\w+): (.*)", text):
        theirs[tid, event].add(rest)
    # These threads live wholly within the time that the kernel's tracer was on.
    children = re.findall(r"sched_process_fork: .* child_pid=(\d+)", text)[1:]
    for tid, event, meanings in meanings_of(capture):
        if tid not in children or not theirs[tid, event]:
            continue
        if any(all(is_in(value, line) or is_hashed(name, line) for name, value in meanings.items())
               for line in theirs[tid, event]):
            agreed |= {(event, name, value) for name, value in meanings.items()
                       if not NOT_THE_KERNELS.fullmatch(value)}
        else:
            wrong.append((event, meanings, min(theirs[tid, event])))
    return agreed, wrong


def check(folder):
    agreed, wrong = compare(f"{folder}/both.axt", Path(folder, "both.txt").read_text())
    assert not wrong
    assert ("sched_switch", "prev_state", "S") in agreed
    assert {"call_site", "gfp_flags"} <= {name for _, name, _ in agreed}
