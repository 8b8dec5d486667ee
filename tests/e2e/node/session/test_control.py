# SPDX-License-Identifier: MIT
"""record --socket, with auxtap trigger, auxtap mark, a daemon of its own and the dreport plugin."""
import contextlib
import json
import os
import re
import resource
import signal
import socket
from pathlib import Path

import pytest

from collectors import collector, keys  # noqa: F401
from product import AUXTAP, ROOT, TIMEOUT, auxtap, info, run, wait_until

CALLS = ["-e", "syscalls:sys_enter_getpgid", "--filter", "pid >= 5000000", "-p", os.getpid()]
FLIGHT = ["--flight", "--after", "0s"]


def call(count):
    for number in range(count):
        with contextlib.suppress(ProcessLookupError):
            os.getpgid(5_000_000 + number * 2_654_435_761 % 2**30)


def record(start, *words, path="s"):
    agent = start(AUXTAP, "record", *CALLS, "--socket", path, *words)
    agent.wait_for_start()
    return agent


def trigger(*words, **options):
    return auxtap("trigger", "--socket", "s", *words, **options)


def connect(request=b""):
    client = socket.socket(socket.AF_UNIX)
    client.settimeout(TIMEOUT)
    client.connect("s")
    client.sendall(request)
    return client


def ask(request):
    with connect(request) as client:
        client.shutdown(socket.SHUT_WR)
        return client.makefile().read()


def test_it_fires_past_the_holdoff_and_keeps_the_reason(start):
    record(start, *FLIGHT, "--holdoff", "1h")
    assert Path("s").stat().st_mode & 0o777 == 0o600
    for name, reason in ("auxtap.axt", "PSU 2\nfailed"), ("auxtap-2.axt", "\x1b[2J $(x) é"):
        call(3)
        fired = trigger("--reason", reason, "--wait").stdout
        window = info(name)
        assert [window[key] for key in ("id", "trigger", "reason", "samples")] == [
            fired.strip(), "socket", reason.replace("\n", " "), 3]
        for command in "info", "report":
            shown = auxtap(command, name).stdout
            assert reason[-6:] in shown and "\x1b" not in shown


def test_wait_returns_only_once_the_window_is_safe(start, collector):  # noqa: F811
    collector.stop()
    agent = record(start, *FLIGHT, *collector.output())
    with open("out", "w") as out:
        waiter = start(AUXTAP, "trigger", "--socket", "s", "--wait", "--json", "-o", "copy.axt",
                       stdout=out)
    wait_until(Path("copy.axt").exists, "the copy")
    agent.wait_for("window 1")
    auxtap("mark", "--socket", "s", "a later request is answered")
    assert waiter.popen.poll() is None
    collector.start()
    waiter.finish()
    assert json.loads(Path("out").read_text()) == {
        "status": "fired", "id": info(collector.capture())["id"]}


def test_wait_fails_if_the_window_stays_undelivered(start, collector):  # noqa: F811
    collector.stop()
    record(start, *FLIGHT, "--dumps", 1, "--linger", "100ms", *collector.output())
    waiter = trigger("--wait", "--json", status=1)
    assert "before the window was safe" in waiter.stderr
    assert json.loads(waiter.stdout)["status"] == "failed"


def test_json_tells_of_a_recorder_that_is_not_there():
    assert json.loads(trigger("--json", status=1).stdout) == {"status": "failed", "id": None}


@pytest.mark.parametrize("last", [[], ["--dumps", 1]], ids=["armed again", "last window"])
def test_the_copy_is_the_window(start, last):
    record(start, *FLIGHT, "--buffer-size", "16M", *last)
    call(60_000)
    trigger("--wait", "-o", "copy.axt")
    assert Path("copy.axt").stat().st_size > 400_000
    assert Path("copy.axt").read_bytes() == Path("auxtap.axt").read_bytes()


def test_a_slow_reader_gets_its_copy_whole_while_the_ring_is_in_demand(start):
    record(start, *FLIGHT, "--ring", "1M", "--buffer-size", "16M")
    call(60_000)
    with connect(b"copy 0\n") as client:
        wait_until(Path("auxtap.axt").exists, "the window")
        call(100_000)
        ask(b"mark drained\n")
        answers = client.makefile("rb")
        answers.readline()
        assert answers.read(int(answers.readline().split()[1])) == Path("auxtap.axt").read_bytes()
        assert answers.read() == b"safe\n"


def test_an_open_window_is_busy(start):
    record(start, "--flight", "--after", "1h")
    assert re.fullmatch("[0-9a-f]{32}\n", trigger().stdout)
    second = trigger("--json", "-o", "copy.axt", status=1)
    assert json.loads(second.stdout) == {"status": "busy", "id": None}
    assert "is busy" in second.stderr and not Path("copy.axt").exists()


def test_a_stream_takes_marks_and_no_trigger(start):
    agent = record(start)
    call(1)
    auxtap("mark", "--socket", "s", "update starts")
    call(1)
    assert "no --flight" in trigger(status=1).stderr
    agent.signal(signal.SIGINT)
    agent.finish()
    assert [(note["kind"], note["text"]) for note in info("auxtap.axt")["notes"]] == [
        ("mark", "update starts")]
    assert ["update starts" in line for line in auxtap("dump", "auxtap.axt").stdout.splitlines()
            ] == [False, True, False]


def test_wrong_requests_and_idle_clients_harm_nothing(start):
    record(start, *FLIGHT)
    idle = [connect(b"trig") for _ in range(7)]
    for request in b"fire\n", b"\n", b"mark\n", b"copy x\n", b"triggered\n", b"mark " + b"x" * 9000:
        assert ask(request).startswith("error "), request
    assert ask(b"mark typed on Windows\r\n") == ask(b"mark no line end") == "marked\n"
    assert "at most 511" in trigger("--reason", "x" * 512, status=2).stderr
    trigger("--reason", "x" * 511, "--wait")
    assert info("auxtap.axt")["reason"] == "x" * 511
    for client in idle:
        client.close()


def test_it_sleeps_while_it_has_no_descriptor_for_a_client(start):
    agent = record(start, *FLIGHT)
    pid = agent.popen.pid
    limit = resource.prlimit(pid, resource.RLIMIT_NOFILE)
    # No number below this one is free, and poll() still takes as many as the agent watches.
    used = {int(name) for name in os.listdir(f"/proc/{pid}/fd")}
    free = [number for number in range(limit[0]) if number not in used][:7]
    resource.prlimit(pid, resource.RLIMIT_NOFILE, (free[-1], limit[1]))
    with contextlib.ExitStack() as clients:
        for _ in range(7):
            clients.enter_context(connect())
        wait_until(lambda: len(os.listdir(f"/proc/{pid}/fd")) == len(used) + 6, "six clients")
        wait_until(lambda: Path(f"/proc/{pid}/stat").read_text().split()[2] == "S", "its sleep")
        assert len(os.listdir(f"/proc/{pid}/fd")) == len(used) + 6, "only after they timed out"
    assert ask(b"mark served again\n") == "marked\n"


def test_the_manual_has_a_client_that_works(start):
    record(start, *FLIGHT)
    manual = (ROOT / "docs/internals/windows.md").read_text()
    code = re.search("```python\n(.*?)```", manual, re.S)[1]
    said = run("/usr/bin/python3", "-c", code.replace("/run/auxtap/agent/socket", "s")).stdout
    assert said.strip() == info("auxtap.axt")["id"]


@pytest.mark.parametrize("dry", [[], ["--dry-run"]], ids=["run", "dry run"])
def test_only_a_dead_socket_is_replaced(start, dry):
    def refusal(path):
        return auxtap("record", *CALLS, "--socket", path, "-o", "b.axt", *dry, status=1).stderr

    first = record(start, *FLIGHT)
    Path("precious").write_text("x")
    assert "another program" in refusal("s") and "is no socket" in refusal("precious")
    assert "No such file" in refusal("nowhere/s") and "107 bytes" in refusal("s" * 108)
    first.kill()
    assert "is auxtap record running" in trigger(status=1).stderr
    record(start, *FLIGHT, "--user", "65534:65534", "-o", "/dev/null")
    trigger("--wait")


def test_the_dreport_plugin_fits_the_newest_of_each_window_in_the_dump(start):
    for name in "a", "b", "ended":
        os.makedirs(f"run/{name}")
        agent = record(start, *FLIGHT, "--buffer-size", "16M", "--ring", "1M", "-o", f"{name}.axt",
                       path=f"run/{name}/socket")
    agent.kill()
    call(60_000)
    os.mkdir("dump")
    Path("functions").write_text('add_copy_file() { cp "$1" dump/; }\n')
    run(ROOT / "board/packaging/dreport/auxtap", env={
        **os.environ, "DREPORT_INCLUDE": ".", "AUXTAP": str(AUXTAP), "AUXTAP_RUNTIME_ROOT": "run"})
    assert sum(path.stat().st_size for path in Path("dump").iterdir()) <= 100_000
    assert "cannot reach" in Path("dump/auxtap-ended.txt").read_text()
    for name in "a", "b":
        wait_until(Path(f"{name}.axt").exists, "the window")
        cut, whole = info(f"dump/auxtap-{name}.axt"), info(f"{name}.axt")
        assert (cut["id"], cut["reason"], cut["state"]) == (whole["id"], "BMC dump", "partial")
        assert 0 < cut["samples"] < whole["samples"]
