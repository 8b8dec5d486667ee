# SPDX-License-Identifier: MIT
"""Uprobes and watchpoints on this machine's kernel. tests/vm has the kprobes."""
import json
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from flights import arm
from probed import CALLS, TASKS, assert_all_calls_seen, build, hits
from product import AUXTAP, auxtap, run

BOTH = "-e", "uprobe:./app:triple,uretprobe:./app:triple"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    path = tmp_path_factory.mktemp("probed") / "app"
    return path, build(path)


@pytest.fixture
def watched(built):
    """Puts the program at ./app, and gives the address that it writes."""
    shutil.copy(built[0], "app")
    return built[1]


def test_a_uprobe_follows_forks_and_threads_and_no_stranger(watched, start):
    start("./app", "loop")
    auxtap("record", *BOTH, "-o", "c.axt", "--", "sh", "-c", "./app; true")
    assert_all_calls_seen("c.axt", "di", "si", "ax")


def test_a_uprobe_follows_a_running_process_and_its_children(watched, start):
    start("./app", "loop")
    app = start("./app", "wait", stdin=subprocess.PIPE)
    agent = start(AUXTAP, "record", *BOTH, "-p", app.popen.pid, "-o", "c.axt")
    agent.wait_for_start()
    app.popen.stdin.close()
    app.finish()
    agent.finish()
    assert_all_calls_seen("c.axt", "di", "si", "ax")


@pytest.mark.parametrize("scope, tasks", [("-a", TASKS), ("--per-thread", 1)])
def test_a_uprobe_has_stacks_in_other_scopes(watched, scope, tasks):
    auxtap("record", "-e", "uretprobe:./app:triple", "-g", scope, "-o", "c.axt", "--", "./app")
    assert sum("work" in hit.text for hit in hits("c.axt", "uretprobe")) == CALLS * tasks


def test_a_watchpoint_names_the_writer(watched):
    auxtap("record", "-e", f"mem:{watched}/4:w:u", "-o", "c.axt", "--", "./app")
    assert [hit.text.split()[-1] for hit in hits("c.axt", "mem")] == ["scribble"]


@pytest.mark.parametrize("trigger", [
    "uprobe:./app:doze", "slow:uprobe:../{0}/app:doze..uretprobe:../{0}/app:doze,100ms"])
def test_a_uprobe_is_a_trigger(watched, start, trigger):
    agent = arm(start, "-e", "uprobe:./app:main", "-a", "--trigger",
                trigger.format(Path.cwd().name), "-o", "w.axt")
    run("./app", "doze")
    agent.wait_for("w.axt\n")
    agent.signal(signal.SIGINT)
    agent.finish()
    assert len(hits("w.axt", "trigger/uprobe")) == 1


@pytest.mark.parametrize("event, cause", [
    ("uprobe:./app:tripel", "did you mean triple?"),
    ("uprobe:./app", "expected a file and a function"),
    ("uprobe:./absent:main", "cannot read ./absent"),
    ("uprobe:/etc:main", "cannot read /etc: it is not a regular file"),
    ("uprobe:/etc/passwd:main", "no ELF"),
    ("uprobe:./app:strlen", "IFUNC"),
    ("uprobe:./app:0x40000000", "past the end"),
    ("uprobe:./app:main:k", "only in user space"),
    ("uprobe//", "name the function"),
    ("{uprobe:./app:main,cpu-clock}", "cannot follow"),
    ("kretprobe:vfs_read+4", "expected kprobe:FUNCTION"),
    ("mem:0x1000:wx", "expected r, w, rw or x"),
    ("mem:0x1000/9", "from 1 to 8"),
    ("mem:0x1001/4:w", "divide the address"),
    ("mem:0x1000:r", "use :rw"),
    ("mem:no_such_word", 'no symbol "no_such_word"'),
    (",".join(f"mem:{8 * n}" for n in range(1, 6)), "no debug register is free"),
])
def test_a_refusal_names_its_cause(watched, event, cause):
    done = auxtap("record", "-e", event, "-o", "c.axt", "--", "true", status=None)
    assert done.returncode and cause in done.stderr


def test_functions_of_one_name_are_told_apart_by_offset():
    for name in "ab":
        Path(f"{name}.c").write_text(f"static void twin(void) {{}} void {name}(void) {{ twin(); }}")
    run("cc", "a.c", "b.c", "-x", "c", "-", "-o", "twins",
        input="void a(void), b(void); int main(void) { a(), b(), b(); }")
    refusal = auxtap("record", "-e", "uprobe:twins:twin", "--", "true", status=2).stderr
    auxtap("record", "-e", f"uprobe:twins:{refusal.split()[-1]}", "-o", "c.axt", "--", "./twins")
    assert len(hits("c.axt", "uprobe")) == 2


@pytest.mark.parametrize("place", ["triple", "0x400"])
def test_thumb_code_is_refused(place):
    build("thumb", "-mthumb", compiler="arm-linux-gnueabihf-gcc")
    done = auxtap("record", "-e", f"uprobe:thumb:{place}", "--", "true", status=2)
    assert "Thumb code" in done.stderr


def test_list_has_them():
    pmus = {pmu["name"]: pmu["status"]
            for pmu in json.loads(auxtap("list", "--json").stdout)["pmus"]}
    assert pmus["uprobe"] == pmus["breakpoint"] == "usable"
    assert "uretprobe:FILE:SYMBOL" in auxtap("list", "probe").stdout
