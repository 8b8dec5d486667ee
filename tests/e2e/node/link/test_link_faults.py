# SPDX-License-Identifier: MIT
"""The agent's side of the link under faults: names, partitions, frozen peers, rates and clocks."""
import os
import re
import signal
import time
from pathlib import Path

import pytest

import collectors
import replays
from collectors import HOST, SERVER, Collector
from crafted import raw
from held_replay import finish_held, start_held
from product import AUXTAP, BUILD, ROOT, auxtap, info, make, run, wait_until

keys, collector = collectors.keys, collectors.collector
trace, replay = replays.trace, replays.replay
NEAR, FAR = "192.0.2.1", "192.0.2.2"
UNSET = "the clock is unset"


def network(start):
    """Make a network namespace. Return its holder's pid, and the words that enter it."""
    holder = start("unshare", "--net", "sh", "-c", "ip link set lo up; echo up >&2; exec sleep 999")
    holder.wait_for("up")
    return holder.pid, ["nsenter", f"--net=/proc/{holder.pid}/ns/net"]


@pytest.fixture
def stream(replay, start):
    """Start an agent that takes a few seconds, and return it once frames have arrived."""
    def start_agent(collector, *output, under=()):
        auxtap(*replay, "--loop", 10)
        agent = start_held(start, "auxtap.axt", "--bandwidth", "512K", "--linger", "100s",
                           *(output or collector.output()), under=under)
        wait_until(collector.stored_bytes, "frames")
        return agent
    return start_agent


def assert_arrives(agent, collector):
    finish_held(agent)
    assert raw(collector.capture()) == raw("auxtap.axt")


@pytest.mark.slow
def test_both_sides_notice_a_partition_and_the_stream_resumes(stream, start, keys):
    (_, near), (far_pid, far) = network(start), network(start)
    run(*near, "ip", "link", "add", "wire", "type", "veth", "peer", "wire", "netns", far_pid)
    for side, address in (near, NEAR), (far, FAR):
        run(*side, "ip", "address", "add", f"{address}/24", "dev", "wire")
        run(*side, "ip", "link", "set", "wire", "up")
    collector = Collector(start, keys, host=FAR, wrapper=far)
    agent = stream(collector, *collector.output(), "--server-name", "localhost", under=near)
    run(*far, "ip", "link", "set", "wire", "down")
    agent.wait_for("retrying")
    collector.process.wait_for("silent")
    run(*far, "ip", "link", "set", "wire", "up")
    assert_arrives(agent, collector)


@pytest.mark.slow
def test_a_stopped_collector_is_noticed(stream, collector):
    agent = stream(collector)
    collector.process.signal(signal.SIGSTOP)
    agent.wait_for("timed out; retrying")
    collector.process.signal(signal.SIGCONT)
    assert_arrives(agent, collector)


@pytest.mark.slow
def test_a_frozen_agent_is_dropped_and_comes_back(stream, collector):
    agent = stream(collector)
    agent.signal(signal.SIGSTOP)
    collector.process.wait_for("silent")
    wait_until(lambda: not list(collector.store.rglob("*-open.axt")), "the seal")
    agent.signal(signal.SIGCONT)
    assert_arrives(agent, collector)


def test_ipv6(replay, start, keys):
    _, inside = network(start)
    collector = Collector(start, keys, host="[::1]", wrapper=inside)
    run(*inside, AUXTAP, *replay, *collector.output())
    assert info(collector.capture())["complete"]


def test_the_server_name_is_what_is_verified(replay, collector):
    said = auxtap(*replay, *collector.output(), "--server-name", "other", status=1).stderr
    assert "is for another name" in said


def helper_of(agent):
    [pid] = Path(f"/proc/{agent.pid}/task/{agent.pid}/children").read_text().split()
    return Path("/proc", pid)


def has_ended(process):
    return run("grep", "-q", "^State:.[^Z]", process / "status", status=None).returncode


def test_a_name_that_appears_late_and_then_moves_is_found(replay, start, keys):
    _, inside = network(start)
    keys.add("--collector", "lab")
    collector = Collector(start, keys, cert=keys.pem("lab"), wrapper=inside)
    Path("hosts").touch(0o644)
    Path("resolv.conf").write_text("nameserver 127.0.0.1\noptions timeout:1 attempts:1\n")
    script = 'for f in hosts resolv.conf; do mount --bind $f /etc/$f || exit; done; exec "$@"'
    agent = start(*inside, "unshare", "--mount", "sh", "-c", script, "sh", AUXTAP, *replay,
                  *collector.output(host="lab"), "--user", "nobody")
    agent.wait_for("cannot look up its name")
    agent.wait_for_start()
    helper = helper_of(agent)
    wait_until(lambda: len(os.listdir(helper / "fd")) == 1, "a pause between two look-ups")
    status = (helper / "status").read_text()
    assert re.search(r"CapPrm:\s0+\n", status) and not re.search(r"Uid:\s0\s", status)
    Path("hosts").write_text("127.0.0.9 lab\n")
    agent.wait_for("refused")
    Path("hosts").write_text(f"{HOST} lab\n")
    agent.finish()
    assert info(collector.capture())["complete"]
    wait_until(lambda: has_ended(helper), "the helper's end")


def test_the_helper_dies_with_the_agent(replay, start, collector):
    collector.stop()
    agent = start(AUXTAP, *replay, *collector.output(host="localhost"))
    agent.wait_for("retrying")
    helper = helper_of(agent)
    agent.kill()
    wait_until(lambda: has_ended(helper), "its end")


def test_bandwidth_is_a_cap(replay, collector):
    auxtap(*replay)
    size = Path("auxtap.axt").stat().st_size
    began = time.monotonic()
    auxtap("send", "auxtap.axt", *collector.output(), "--bandwidth", size // 2)
    assert time.monotonic() - began > 1.7
    assert raw(collector.capture()) == raw("auxtap.axt")


def test_overload_is_accounted_for_to_the_byte(replay, collector):
    offered = 50 * info(replay[-1])["aux_bytes"]
    auxtap(*replay, "--loop", 50, "--rate", "1G", "--ring", "256K", "--bandwidth", "1M",
           *collector.output(), status=3)
    stored = info(collector.capture(), status=3)
    assert stored["complete"] and stored["lost_bytes"] and stored["aux_bytes"]
    assert stored["aux_bytes"] + stored["lost_bytes"] == offered


@pytest.fixture(scope="module")
def future():
    """A build dated a year ahead."""
    path = AUXTAP.resolve().with_name("auxtap-future")
    make(f"BUILD={os.path.relpath(BUILD, ROOT)}", os.path.relpath(path, ROOT))
    return path


def dated(keys, name, extensions, first_day, last_day):
    """A certificate that is valid between these days from now."""
    def date(days):
        return time.strftime("%Y%m%d%H%M%SZ", time.gmtime(time.time() + days * 86400))

    pem = keys.pem(name)
    Path("index").write_text("")
    Path("ca.cnf").write_text("[ca]\ndefault_ca=c\n[c]\ndatabase=index\nnew_certs_dir=.\n"
                              "rand_serial=yes\ndefault_md=sha256\npolicy=p\nx509_extensions=x\n"
                              f"[p]\nCN=supplied\n[x]\nbasicConstraints=CA:FALSE\n{extensions}\n")
    run("openssl", "req", "-new", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
        "-keyout", pem, "-subj", f"/CN={name}", "-out", "request")
    signed = run("openssl", "ca", "-batch", "-notext", "-config", "ca.cnf", "-cert", keys.ca,
                 "-keyfile", keys.folder / "ca.key", "-in", "request", "-startdate",
                 date(first_day), "-enddate", date(last_day)).stdout
    pem.write_text(signed + pem.read_text())
    return pem


@pytest.mark.parametrize("side", ["agent", "collector"])
@pytest.mark.parametrize("unset, days, cause", [
    (False, (100, 900), "is not valid yet"),
    (True, (100, 900), None),
    (False, (-1, 30), None),
    (True, (-1, 30), "has expired"),
])
def test_an_unset_clock_skips_only_the_start(replay, start, keys, future, side, unset, days, cause):
    judge = future if unset else AUXTAP
    if side == "agent":
        collector = Collector(start, keys, cert=dated(keys, "c", SERVER, *days))
        said = judged = run(judge, *replay, *collector.output(), status=int(bool(cause))).stderr
    else:
        collector = Collector(start, keys, program=judge)
        said = auxtap(*replay, *collector.output(dated(keys, "a", "", *days)),
                      status=int(bool(cause))).stderr
        judged = collector.process.stderr
    assert (UNSET in judged) == unset
    assert not cause or cause in said
