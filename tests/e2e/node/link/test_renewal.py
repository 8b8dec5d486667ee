# SPDX-License-Identifier: MIT
"""An agent that runs takes a new certificate from its files, and keeps its own over a bad one."""
import os
import re
import shutil
import signal
import sys
import time
from pathlib import Path

import pytest

import collectors
from collectors import AGENT, HOST, Collector, Keys
from flights import MARKS_ONLY, arm, mark
from openssl_ca import Authority
from product import AUXTAP, ROOT, auxtap, binary, info, run, wait_until

keys = collectors.keys
FIRST_MARK = 4000001
REFUSED_PAUSE_S = 60
TAKEN = "the new ones are now in use"
KEPT = "keeping the certificate in use: "
REVOKED = "it refused our certificate, which is revoked"


@pytest.fixture
def collector(start, keys):
    return Collector(start, keys, more=["--crl", keys.folder / "ca.crl"])


def install(source, name="own.pem"):
    """Replaces one of the node's files by renaming, and lets any user read it."""
    shutil.copy(source, "next")
    os.chmod("next", 0o644)
    os.rename("next", name)


def node_options(collector):
    """The node has its own copies of the files, as it would on another machine."""
    os.chmod(".", 0o755)
    install(collector.keys.pem(AGENT))
    install(collector.keys.ca, "ca.pem")
    return collector.output("own.pem", "ca.pem")


def revoke_old(collector):
    collector.keys.add("--revoke-old", AGENT)
    collector.reload()


def stored_marks(capture):
    return [int(number) for number in re.findall(r"\b400\d{4}\b", auxtap("dump", capture).stdout)]


def await_windows(collector, count):
    """A segment's name ends in a number once it is sealed."""
    wait_until(lambda: len({path.parent for path in collector.store.glob("*/*/*[0-9].axt")})
               == count, "the window")


def deliver_window(agent, collector):
    """That takes a new connection, and so does the return to standby."""
    count = len(collector.captures())
    agent.signal(signal.SIGUSR2)
    await_windows(collector, count + 1)


def arm_in_contact(start, collector, *words):
    agent = arm(start, *MARKS_ONLY, *words)
    deliver_window(agent, collector)
    return agent


@pytest.mark.parametrize("user", [[], ["--user", "nobody"]], ids=["root", "nobody"])
def test_a_stream_loses_nothing_whether_the_file_or_the_revocation_comes_first(start, collector,
                                                                               keys, user):
    agent = start(AUXTAP, "record", *MARKS_ONLY, *node_options(collector), *user)
    agent.wait_for_start()
    made = []

    def make_marks():
        for _ in range(20):
            made.append(FIRST_MARK + len(made))
            mark(made[-1])

    def assert_flows():
        make_marks()
        wait_until(lambda: collector.stored_samples() == len(made), "the marks")

    assert_flows()
    keys.add("--renew", AGENT)
    install(keys.pem(AGENT))
    make_marks()
    revoke_old(collector)
    agent.wait_for(TAKEN)
    assert_flows()
    assert "cannot deliver" not in agent.stderr

    keys.add("--renew", AGENT)
    revoke_old(collector)
    agent.wait_for(f"{REVOKED}; retrying")
    make_marks()
    collector.process.wait_for("no capture: its certificate is revoked")
    assert collector.stored_samples() == len(made) - 20
    install(keys.pem(AGENT))
    assert_flows()

    agent.signal(signal.SIGINT)
    said = agent.finish()
    assert (said.count(TAKEN), said.count(REVOKED)) == (2, 1) and "restart" not in said
    assert stored_marks(collector.capture()) == made and info(collector.capture())["complete"]


@pytest.mark.parametrize("user", [[], ["--user", "nobody"]], ids=["root", "nobody"])
def test_an_armed_agent_loses_no_window_in_either_order(start, collector, keys, user):
    agent = arm_in_contact(start, collector, *node_options(collector), *user,
                           "--trigger", "remote")
    mark(FIRST_MARK)
    keys.add("--renew", AGENT)
    install(keys.pem(AGENT))
    revoke_old(collector)
    agent.wait_for(TAKEN)
    # Only an agent that is back on standby can be fired from there.
    wait_until(lambda: auxtap("trigger", "--dir", collector.store, "--agent", AGENT,
                              status=None).returncode == 0, "the standby")
    await_windows(collector, 2)
    assert "no contact" not in agent.stderr

    keys.add("--renew", AGENT)
    revoke_old(collector)
    agent.wait_for(f"{REVOKED}; recording goes on")
    mark(FIRST_MARK + 1)
    agent.signal(signal.SIGUSR2)
    agent.wait_for(f"{REVOKED}; retrying")
    install(keys.pem(AGENT))
    agent.wait_for("is taking the capture")

    agent.signal(signal.SIGINT)
    said = agent.finish()
    assert "delivered 3 windows" in said and said.count(TAKEN) == 2
    assert sorted(map(stored_marks, collector.captures())) == [[], [FIRST_MARK], [FIRST_MARK + 1]]


def test_a_refused_standby_ends_its_minutes_pause_when_a_link_leads_to_a_new_file(start, collector,
                                                                                  keys):
    os.symlink(shutil.copy(keys.pem(AGENT), "first.pem"), "link.pem")
    agent = arm_in_contact(start, collector, *collector.output("link.pem"))
    keys.add("--renew", AGENT)
    revoke_old(collector)
    agent.wait_for(REVOKED)
    os.symlink(keys.pem(AGENT), "next")
    os.rename("next", "link.pem")
    replaced = time.monotonic()
    agent.wait_for("in contact with")
    assert time.monotonic() - replaced < REFUSED_PAUSE_S / 2


@pytest.mark.slow
def test_each_bad_file_is_named_once_and_the_old_one_goes_on_working(start, collector, keys):
    agent = arm_in_contact(start, collector, *node_options(collector))
    good = keys.pem(AGENT).read_text()
    keys.add("--agent", "other")
    other = keys.pem("other").read_text()
    key_at = "-----BEGIN EC"
    bad_files = [
        ("", "own.pem holds no RSA, P-256 or P-384 certificate"),
        (good[:-60], "own.pem holds no RSA, P-256 or P-384 private key"),
        (good[:good.index(key_at)] + other[other.index(key_at):], "the key in own.pem does not"),
        (keys.pem(HOST).read_text(), "own.pem is not meant for this role"),
        (Keys("foreign").pem(AGENT).read_text(), "no CA in ca.pem signed own.pem"),
        (keys.sign_with_openssl("late", f"/CN={AGENT}", days=-1).read_text(),
         "--cert own.pem: the certificate, or one above it, has expired"),
        (other, f'own.pem names the agent "other" and not "{AGENT}"'),
        (good + "\n" * 13000, "with own.pem, the files have grown by more than 12 KiB"),
        (lambda path: os.symlink("absent", path), "cannot read own.pem again: No such file"),
        (os.mkfifo, "cannot read own.pem again: it is not a regular file"),
    ]
    for count, (content, cause) in enumerate(bad_files, 1):
        if callable(content):
            content("next")
        else:
            Path("next").write_text(content)
        os.rename("next", "own.pem")
        deliver_window(agent, collector)
        deliver_window(agent, collector)
        assert KEPT + cause in agent.stderr and agent.stderr.count(KEPT) == count
    assert TAKEN not in agent.stderr and "cannot deliver" not in agent.stderr


def test_a_new_authority_is_taken_with_the_collectors_change_ahead_of_the_nodes(start, collector,
                                                                                keys):
    agent = arm_in_contact(start, collector, *node_options(collector))
    for path in Keys("new").folder.iterdir():
        if path.is_file():
            path.rename(keys.folder / path.name)
    collector.reload()
    agent.signal(signal.SIGUSR2)
    agent.wait_for("is signed by an unknown CA; retrying")
    install(keys.pem(AGENT))
    install(keys.ca, "ca.pem")
    agent.wait_for("is taking the capture")


def test_a_certificate_in_doubt_is_tried_once_the_old_one_is_refused(start, collector, keys):
    agent = arm_in_contact(start, collector, *node_options(collector))
    agents_own = Keys("agents")
    install(agents_own.pem(AGENT))
    deliver_window(agent, collector)
    assert KEPT in agent.stderr and TAKEN not in agent.stderr
    keys.add("--revoke", AGENT)
    keys.ca.write_text(keys.ca.read_text() + agents_own.ca.read_text())
    collector.reload()
    deliver_window(agent, collector)
    assert TAKEN in agent.stderr


def test_a_user_who_cannot_read_the_files_is_warned_at_the_start_and_only_then(start, collector):
    options = [*node_options(collector), "--user", "nobody"]
    os.chmod("own.pem", 0o600)
    warning = ("a renewed certificate will take a restart: cannot read own.pem again: "
               "Permission denied; its owner and mode must let --user, or else this user, read it")
    assert warning in auxtap("record", *MARKS_ONLY, *options, "--dry-run").stderr
    said = arm_in_contact(start, collector, *options).stderr
    assert warning in said and said.count("own.pem") == 1


@pytest.mark.slow
def test_a_bmc_goes_from_keygens_files_to_a_chain_of_rsa_keys(start, keys):
    root = Authority("root", "rsa")
    chained = Authority("issuer", "rsa", root).bundle(AGENT, "agent")
    both = Path("both.pem")
    both.write_text(keys.ca.read_text() + root.ca.read_text())
    collector = Collector(start, keys, more=["--ca", both, "--crl", keys.folder / "ca.crl"])
    run(sys.executable, ROOT / "tests/tools/ptt-workload", "perf.data", "--mib", 1)
    agent = start("qemu-arm", binary("ast2600"), "record", "--replay", "perf.data", "--loop", 10000,
                  "--rate", "500K", *node_options(collector))
    wait_until(collector.stored_bytes, "frames")
    install(chained)
    install(both, "ca.pem")
    keys.add("--revoke", AGENT)
    collector.reload()
    agent.wait_for(TAKEN)
    agent.signal(signal.SIGINT)
    agent.finish()
    assert info(collector.capture())["complete"]
