# SPDX-License-Identifier: MIT
"""`record` delivering to files and to collectors, and who may talk to whom."""
import os
import pty
import re
import resource
import signal
import stat
import subprocess
from pathlib import Path

import pytest

import collectors
import replays
from collectors import AGENT, HOST, SERVER, Collector, Keys, delaying
from crafted import raw
from product import AUXTAP, auxtap, binary, has_started, info, run, wait_until

keys, collector = collectors.keys, collectors.collector
trace, replay = replays.trace, replays.replay


def test_a_file_is_private_and_replaced_only_by_force(replay):
    path = Path("auxtap.axt")
    path.write_text("earlier")
    assert "--force" in auxtap(*replay, status=1).stderr
    assert path.read_text() == "earlier"
    auxtap(*replay, "--force")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert info(path)["complete"]


def test_stdout_fifos_and_devices_take_a_capture(replay, start):
    Path("piped.axt").write_bytes(auxtap(*replay, "-o", "-", text=False).stdout)
    os.mkfifo("fifo")
    agent = start(AUXTAP, *replay, "-o", "fifo")
    Path("fifo.axt").write_bytes(Path("fifo").read_bytes())
    agent.finish()
    assert raw("fifo.axt") == raw("piped.axt") != b""
    auxtap(*replay, "-o", "/dev/null")


def test_a_terminal_takes_none(replay):
    master, terminal = pty.openpty()
    assert "is a terminal" in auxtap(*replay, "-o", "-", stdout=terminal, status=2).stderr
    os.close(master)
    os.close(terminal)


def test_a_write_error_leaves_nothing_under_the_final_name(replay):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50000, 50000))

    for partial in "auxtap.axt.partial", "auxtap.axt.2.partial":
        assert partial in auxtap(*replay, preexec_fn=limit, status=1).stderr
        assert not Path("auxtap.axt").exists()
        assert not info(partial, status=3)["complete"]


@pytest.mark.parametrize("host", [HOST, "localhost"])
def test_a_collector_gets_what_a_file_does(replay, collector, host):
    auxtap(*replay)
    auxtap(*replay, *collector.output(host=host))
    [segment] = collector.capture().iterdir()
    assert re.fullmatch(r"0{12}-\d{12}\.axt", segment.name)
    assert info(segment)["complete"]
    assert raw(segment) == raw("auxtap.axt")


def test_the_agent_ends_only_when_a_slow_collector_has_sealed(replay, start, keys):
    collector = Collector(start, keys, wrapper=delaying("ftruncate"))
    auxtap(*replay, *collector.output())
    [segment] = collector.capture().iterdir()
    assert "open" not in segment.name


def test_resumes_across_a_late_start_and_kills(replay, collector, start):
    replay += ["--loop", "40", "--ring", "1M"]
    auxtap(*replay)
    collector.stop()
    agent = start(AUXTAP, *replay, *collector.output())
    agent.wait_for("retrying")
    for share in 0.1, 0.3, 0.5:
        collector.start()
        wait_until(lambda: collector.stored_bytes() > share * Path("auxtap.axt").stat().st_size,
                   "frames")
        collector.process.kill()
    collector.start()
    agent.finish()
    assert raw(collector.capture()) == raw("auxtap.axt")


def test_gives_up_after_lingering(replay, collector):
    collector.process.signal(signal.SIGSTOP)
    said = auxtap(*replay, *collector.output(), "--linger", "200ms", status=1).stderr
    assert "--linger" in said and re.search(r"\d+ frames \(\d+ bytes\) not delivered", said)


def test_rsa_certificates_from_openssl_work(replay, start, keys):
    collector = Collector(start, keys,
                          cert=keys.sign_with_openssl("c", "/CN=c", SERVER, key="rsa:3072"))
    auxtap(*replay, *collector.output(keys.sign_with_openssl("a", "/CN=a", key="rsa:3072")))
    assert len(collector.captures("a")) == 1


@pytest.mark.parametrize("key", ["ec", "rsa:2048"])
def test_the_bmcs_trimmed_tls_takes_both_kinds_of_key(replay, start, keys, key):
    collector = Collector(start, keys, cert=keys.sign_with_openssl("c", "/CN=c", SERVER, key=key))
    run("qemu-arm", binary("ast2600"), *replay,
        *collector.output(keys.sign_with_openssl("a", "/CN=a", key=key)))
    assert info(*collector.captures("a"))["aux_bytes"] == 2 << 20


def assert_refused(replay, collector, output, cause):
    said = auxtap(*replay, *output, status=1).stderr
    assert cause in said and "retrying" not in said
    assert ("keygen --renew" in said) == (cause == "has expired")
    collector.process.wait_for(cause)
    assert list(collector.store.iterdir()) == [collector.store / ".socket"]


def test_both_sides_say_why_a_foreign_agent_is_refused(replay, collector):
    output = collector.output(Keys("foreign").pem(AGENT))
    assert_refused(replay, collector, output, "is signed by an unknown CA")


@pytest.mark.parametrize("make, cause", [
    (lambda keys: keys.sign_with_openssl("a", "/CN=a", days=-1), "has expired"),
    (lambda keys: keys.pem(HOST), "is not meant for this role"),
    (lambda keys: keys.sign_with_openssl("a", "/CN=a b"), "common name"),
], ids=["expired", "role", "name"])
def test_both_sides_refuse_a_certificate_that_no_collector_takes(replay, collector, keys, make,
                                                                 cause):
    cert = make(keys)
    said = auxtap(*replay, *collector.output(cert), status=1).stderr
    assert cause in said and not has_started(said)
    s_client(collector, "-cert", cert, "-ign_eof", status=None)
    collector.process.wait_for(cause)
    assert list(collector.store.iterdir()) == [collector.store / ".socket"]


@pytest.mark.parametrize("make, cause", [
    (lambda keys: Keys("foreign").pem(HOST), "is signed by an unknown CA"),
    (lambda keys: keys.sign_with_openssl("c", "/CN=c", SERVER, days=-1), "has expired"),
    (lambda keys: keys.add("--collector", "c") or keys.pem("c"), "is for another name"),
], ids=["foreign", "expired", "name"])
def test_both_sides_say_why_a_collector_is_refused(replay, start, keys, make, cause):
    collector = Collector(start, keys, cert=make(keys))
    assert_refused(replay, collector, collector.output(), cause)


def test_an_agent_needs_a_certificate(replay, collector):
    assert "--cert is missing" in auxtap(*replay, *collector.output()[:-2], status=2).stderr


def s_client(collector, *words, **options):
    return run("openssl", "s_client", "-connect", f"{HOST}:{collector.port}", "-brief", "-CAfile",
               collector.keys.ca, "-verify_return_error", "-verify_ip", HOST, *words, **options)


def test_openssl_shakes_hands_with_the_collector(collector, keys):
    said = s_client(collector, "-cert", keys.pem(AGENT)).stderr
    assert "TLSv1.3" in said and "Verification: OK" in said
    collector.process.wait_for(f"({AGENT})")


def test_both_sides_say_that_a_certificate_is_missing(collector):
    assert "certificate required" in s_client(collector, "-ign_eof", status=1).stderr
    collector.process.wait_for("its certificate is missing")


def s_server(start, keys, cert):
    """Return the options that reach it. What it prints and receives goes to s_server.out."""
    out = Path("s_server.out")
    with out.open("wb") as stdout:
        start("openssl", "s_server", "-accept", f"{HOST}:0", "-cert", keys.pem(cert), "-CAfile",
              keys.ca, "-Verify", 1, "-verify_return_error", stdin=subprocess.PIPE, stdout=stdout)
    port = wait_until(lambda: re.search(r"ACCEPT \S+:(\d+)\n", out.read_text()), "s_server")[1]
    return ["-o", f"tls://{HOST}:{port}", "--ca", keys.ca, "--cert", keys.pem(AGENT)]


def test_openssl_shakes_hands_with_the_agent(replay, start, keys):
    start(AUXTAP, *replay, *s_server(start, keys, HOST))
    out = Path("s_server.out")
    wait_until(lambda: b"\x89AXT\x01\x80" in out.read_bytes(), "the hello")
    has_aes = "aes" in Path("/proc/cpuinfo").read_text().split()
    suite = b"AES_128_GCM" if has_aes else b"CHACHA20_POLY1305"
    assert b"CIPHER is TLS_" + suite + b"_SHA256" in out.read_bytes()
    assert re.search(rb"subject=CN ?= ?node1", out.read_bytes())


def test_an_agents_certificate_cannot_collect(replay, start, keys):
    keys.add("--agent", "localhost")
    output = s_server(start, keys, "localhost")
    output[1] = output[1].replace(HOST, "localhost")
    assert "is not meant for this role" in auxtap(*replay, *output, status=1).stderr
