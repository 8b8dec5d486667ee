# SPDX-License-Identifier: MIT
"""What record gives up once it runs, and that its command gives up none of it."""
import pwd
import re
import subprocess
from pathlib import Path

import pytest

from collectors import collector, keys  # noqa: F401
from product import AUXTAP, auxtap, info, run, wait_until

NOBODY = pwd.getpwnam("nobody")
RIGHTS = r"^(Uid|Gid|Groups|Cap\w+|NoNewPrivs|Seccomp|Seccomp_filters):\s*(.*)"
CAP_IPC_LOCK, CAP_PERFMON = 14, 38
EVENT = ("-e", "sched:sched_process_exec")


def rights(status):
    return {name: value.split() for name, value in re.findall(RIGHTS, status.replace(
        "Groups:\t \n", "Groups: none\n"), re.M)}


def threads(pid):
    return [rights(path.read_text()) for path in Path(f"/proc/{pid}/task").glob("*/status")]


@pytest.mark.parametrize("user", [None, "nobody", f"{NOBODY.pw_uid}:{NOBODY.pw_gid}"])
def test_every_thread_is_confined_and_still_reconnects(start, collector, user):  # noqa: F811
    agent = start(AUXTAP, "record", *EVENT, *(["--user", user] if user else []),
                  *collector.output(), "sh", "-c", "read go; exec true", stdin=subprocess.PIPE)
    agent.wait_for_start()
    assert len(threads(agent.pid)) == 2
    for thread in threads(agent.pid):
        assert {int(thread[f"Cap{name}"][0], 16) for name in ("Eff", "Prm", "Bnd", "Amb")} == {0}
        assert (thread["NoNewPrivs"], thread["Seccomp"]) == (["1"], ["2"])
        if user:
            assert thread["Uid"] == [str(NOBODY.pw_uid)] * 4
            assert (thread["Gid"], thread["Groups"]) == ([str(NOBODY.pw_gid)] * 4, ["none"])
    wait_until(collector.captures, "the first connection")
    collector.stop()
    collector.start()
    agent.popen.stdin.close()
    agent.finish()
    assert info(collector.capture())["samples"] == 2


def test_tracing_whole_cpus_keeps_at_most_what_reopens_an_event(start):
    agent = start(AUXTAP, "record", *EVENT, "-a")
    agent.wait_for_start()
    link, capture = sorted(int(thread["CapPrm"][0], 16) for thread in threads(agent.pid))
    assert (link, capture & ~(1 << CAP_IPC_LOCK | 1 << CAP_PERFMON)) == (0, 0)


def test_the_command_inherits_no_confinement_and_no_descriptor(collector):  # noqa: F811
    command = ("sh", "-c", "cat /proc/self/status; ls /proc/self/fd | xargs")
    traced = auxtap("record", *EVENT, "--user", "nobody", *collector.output(), *command).stdout
    plain = run(*command).stdout
    assert rights(traced) == rights(plain)
    assert traced.splitlines()[-1] == plain.splitlines()[-1]


def test_a_command_of_root_is_still_ended_after_a_change_of_user():
    """The command holds the pipes that run() reads to their end."""
    done = auxtap("record", *EVENT, "--user", "nobody", "--duration", "200ms", "--", "sleep", 1000)
    assert "ignored SIGTERM" not in done.stderr
    assert Path("auxtap.axt").stat().st_uid == 0 and info("auxtap.axt")["complete"]


def test_a_whole_run_asks_for_nothing_that_its_filters_refuse(collector):  # noqa: F811
    for name, output in ("tls", collector.output()), ("file", []):
        run("strace", "-f", "-o", name, AUXTAP, "record", *EVENT, "-a", *output, "true")
        assert Path(name).read_text().count("SECCOMP_MODE_FILTER") == 2
        assert not re.findall(r".*EPERM.*", Path(name).read_text().split("SECCOMP_MODE")[-1])


def test_a_user_that_does_not_exist_is_named():
    done = auxtap("record", "--user", "no-such-user", status=2)
    assert 'no user "no-such-user" in /etc/passwd' in done.stderr
