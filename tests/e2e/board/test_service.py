# SPDX-License-Identifier: MIT
"""The files of board/packaging/service, with a socket of the test's own for a service manager."""
import os
import re
import shutil
import signal
import socket
from pathlib import Path

from collectors import AGENT, HOST, Collector, Keys
from product import AUXTAP, NOBODY, ROOT, TIMEOUT, auxtap, info, run, wait_until

SERVICE = ROOT / "board/packaging/service"
AGENT_UNIT, COLLECTOR_UNIT = SERVICE / "auxtap@.service", SERVICE / "auxtap-collector.service"
UNDER_UNIT = ROOT / "tests" / "tools" / "under-unit"


class Manager:
    def __init__(self, name, watchdog_s=120):
        self.socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self.socket.bind(re.sub("^@", "\0", name))
        self.socket.settimeout(TIMEOUT)
        self.env = {**os.environ, "NOTIFY_SOCKET": name,
                    "WATCHDOG_USEC": str(int(watchdog_s * 1e6))}

    def until(self, wanted):
        """What it is told from now on, up to the message that starts so."""
        heard = [self.socket.recv(4096).decode()]
        while not heard[-1].startswith(wanted):
            heard.append(self.socket.recv(4096).decode())
        return heard


def abstract_name(role):
    return f"@auxtap-test-{os.getpid()}-{role}"


def example(name, folder, **changes):
    """The shipped example, with its keys in folder and these lines changed."""
    text = re.sub(r"= /etc/auxtap/\w+/", f"= {folder}/", (SERVICE / name).read_text())
    for key, value in changes.items():
        text = re.sub(f"(?m)^{key} = .*", f"{key} = {value}", text)
    (folder / name).write_text(text)
    return folder / name


def start_unit(start, unit, config, manager):
    """The settings file and the socket are in the test's own folder."""
    words = [config if word.endswith(".conf") else word.replace("%t/auxtap/%i", str(config.parent))
             for word in re.search(r"(?m)^ExecStart=\S+ (.*)$", unit.read_text())[1].split()]
    return start(UNDER_UNIT, unit, AUXTAP, *words, env=manager.env, cwd=config.parent)


def test_systemd_accepts_the_units():
    for unit in AGENT_UNIT, COLLECTOR_UNIT:
        Path(unit.name).write_text(re.sub("(?m)^Documentation=.*", "", unit.read_text())
                                   .replace("/usr/bin/auxtap", str(AUXTAP)))
    done = run("systemd-analyze", "verify", "./auxtap@agent.service", f"./{COLLECTOR_UNIT.name}")
    assert "auxtap" not in done.stderr + done.stdout


def test_the_launcher_enforces_a_units_limits():
    status = run(UNDER_UNIT, AGENT_UNIT, shutil.which("cat"), "/proc/self/status").stdout
    assert not int(re.search(r"CapEff:\s(\w+)", status)[1], 16) & 1  # CAP_CHOWN
    run(UNDER_UNIT, AGENT_UNIT, shutil.which("chown"), "0", ".", status=-signal.SIGSYS)


def start_collector(start, keys, folder, manager):
    shutil.copy(keys.ca, folder)
    shutil.copy(keys.pem(HOST), folder / f"{socket.gethostname()}.pem")
    config = example("collector.conf", folder, listen=f"{HOST}:0")
    for file in folder.iterdir():
        os.chown(file, NOBODY, NOBODY)
    collector = start_unit(start, COLLECTOR_UNIT, config, manager)
    collector.wait_for("listening")
    return collector, re.search(r"STATUS=listening on (\S+),", manager.until("READY=1")[-2])[1]


def test_the_examples_deliver_a_window_under_the_units_limits(start, public_folder, tmp_path):
    keys = Keys("keys")
    of_collector, of_agent = Manager(abstract_name("collector")), Manager(abstract_name("agent"))
    collector, address = start_collector(start, keys, public_folder, of_collector)
    collector.signal(signal.SIGHUP)
    assert of_collector.until("READY=1")[-3:] == [
        "RELOADING=1", "STATUS=reloaded the certificates", "READY=1"]

    shutil.copy(keys.ca, tmp_path)
    shutil.copy(keys.pem(AGENT), f"{socket.gethostname()}.pem")
    config = example("agent.conf", tmp_path, output=f"tls://{address}", after="10ms")
    agent = start_unit(start, AGENT_UNIT, config, of_agent)
    agent.wait_for("armed")
    of_agent.until("READY=1")
    run("true")
    run(AUXTAP, "mark", "--socket", tmp_path / "socket", "the unit listens")
    agent.signal(signal.SIGUSR2)
    of_agent.until("STATUS=window 1 is capture")
    agent.signal(signal.SIGTERM)
    of_agent.until("STOPPING=1")
    agent.finish()
    collector.signal(signal.SIGTERM)
    of_collector.until("STOPPING=1")
    collector.finish()
    window = info(public_folder / "store" / AGENT)
    assert window["complete"] and window["trigger"] == "signal" and window["samples"]


def test_the_watchdog_is_fed_and_a_command_inherits_nothing(start):
    manager = Manager("notify", watchdog_s=0.1)
    with open("seen", "w") as seen:
        agent = start(AUXTAP, "record", "-e", "task-clock", "--", "sh", "-c",
                      "env; ls -l /proc/$$/fd/; echo done >&2; exec sleep 1000",
                      env=manager.env, stdout=seen)
    manager.until("READY=1")
    for _ in range(3):
        manager.until("WATCHDOG=1")
    agent.wait_for("done")
    agent.signal(signal.SIGTERM)
    manager.until("STOPPING=1")
    agent.finish()
    assert not re.search("NOTIFY_SOCKET|WATCHDOG_|socket:", Path("seen").read_text())


def test_a_manager_that_is_not_there_is_no_failure():
    said = auxtap("record", "-e", "task-clock", "--", "true",
                  env={**os.environ, "NOTIFY_SOCKET": "absent"}).stderr
    assert "cannot reach the service manager" in said


def test_the_log_does_not_grow_with_the_frames(start):
    collector = Collector(start, Keys("keys"))
    agent = start(AUXTAP, "record", "-e", "cpu-clock", "-F", 200, "--flush", "10ms",
                  *collector.output())
    agent.wait_for_start()
    for _ in range(30):
        stored = collector.stored_bytes()
        wait_until(lambda: collector.stored_bytes() > stored, "a frame")
    agent.signal(signal.SIGUSR2)
    agent.wait_for("triggers nothing without --flight")
    agent.signal(signal.SIGTERM)
    for log in agent.finish(), collector.stop():
        assert len(log.splitlines()) <= 6 and not re.search("[\r\033]", log), log


def test_the_init_script_under_busybox(tmp_path):
    os.mkdir("bin")
    for applet in "sh", "tr", "grep", "mkdir", "setsid", "sleep", "rm", "cat":
        os.symlink(shutil.which("busybox"), f"bin/{applet}")
    config, log = tmp_path / "agent.conf", tmp_path / "log"
    env = {"PATH": tmp_path / "bin", "AUXTAP": AUXTAP, "AUXTAP_CONFIG": config,
           "AUXTAP_STATE": tmp_path / "state", "AUXTAP_RUNTIME": tmp_path / "run",
           "AUXTAP_LOGGER": f"cat >>{log}"}

    def init(verb, status=0):
        return run("bin/sh", SERVICE / "auxtap.init", verb, env=env, status=status).stdout

    assert "there is no" in init("start")
    config.write_text("evnet = task-clock\n")
    init("start", status=None)
    wait_until(lambda: log.exists() and "agent.conf:1: " in log.read_text(), "the refusal")
    wait_until(lambda: "not running" in init("status", status=None), "its end")
    init("status", status=3)
    config.write_text("event = task-clock\nflight\nafter = 10ms\noutput = window.axt\n")
    try:
        init("start")
        wait_until(lambda: "armed" in log.read_text(), "the start")
        assert "already" in init("start") and "is running" in init("status")
        init("trigger")
        wait_until(lambda: "window 1" in log.read_text(), "the window")
    finally:
        init("stop")
    init("trigger", status=3)
    assert info("state/window.axt")["complete"]
