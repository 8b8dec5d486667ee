"""Certificates from other authorities, revocation, and reloading."""
import shutil
import signal
import ssl
from pathlib import Path

import pytest

import collectors
import replays
from collectors import AGENT, HOST, Collector, Keys
from openssl_ca import Authority
from product import AUXTAP, auxtap, run, wait_until
from wire_peer import Peer, numbered

keys = collectors.keys
trace, replay = replays.trace, replays.replay
STALE = ["-crl_lastupdate", "20200101000000Z", "-crl_nextupdate", "20200201000000Z"]


@pytest.fixture
def collector(start, keys):
    return Collector(start, keys, more=["--crl", keys.folder / "ca.crl"])


def assert_revoked(replay, collector, cert):
    said = auxtap(*replay, *collector.output(cert), status=1).stderr
    assert "is revoked" in said and "retrying" not in said
    assert "keygen --renew" in said and "--ca" not in said
    collector.process.wait_for(f"({cert.stem}): no capture: its certificate is revoked")
    assert collector.captures(cert.stem) == []


def streaming(collector, cert=None):
    peer = Peer(collector, cert)
    peer.begin()
    assert_flows(peer)
    return peer


def assert_flows(peer):
    end = peer.acked + 2
    peer.send(numbered(peer.acked, end))
    peer.await_ack(end)


@pytest.mark.parametrize("kind, form", [("ec", "PEM"), ("rsa", "DER")])
def test_chains_and_a_list_from_openssl(replay, start, kind, form):
    root = Authority("root", kind)
    issuer = Authority("issuer", kind, root)
    good, bad = issuer.bundle("good", "agent"), issuer.bundle("bad", "agent")
    run("openssl", "crl", "-in", issuer.revoke("bad"), "-outform", form, "-out", "list")
    collector = Collector(start, root, cert=issuer.bundle("lab", "collector"),
                          more=["--crl", "list"])
    auxtap(*replay, *collector.output(good))
    assert_revoked(replay, collector, bad)


@pytest.mark.parametrize("sent", [True, False], ids=["sent", "trusted"])
def test_a_revoked_intermediate_takes_its_agents_along(replay, start, sent):
    root = Authority("root")
    issuer = Authority("issuer", parent=root)
    cert, lists = root.bundle("lab", "collector"), root.revoke("issuer").read_text()
    if not sent:
        root.ca.write_text(root.ca.read_text() + issuer.ca.read_text())
        lists = issuer.revoke().read_text() + lists
    Path("lists").write_text(lists)
    collector = Collector(start, root, cert=cert, more=["--crl", "lists"])
    assert_revoked(replay, collector, issuer.bundle("below", "agent", chain=sent))


def test_a_stale_list_still_revokes_and_locks_no_one_else_out(replay, start):
    root = Authority("root")
    good, bad = root.bundle("good", "agent"), root.bundle("bad", "agent")
    collector = Collector(start, root, cert=root.bundle("lab", "collector"),
                          more=["--crl", root.revoke("bad", dates=STALE)])
    auxtap(*replay, *collector.output(good))
    assert_revoked(replay, collector, bad)
    assert collector.stop().count("past its next update") == 1


def test_a_list_that_cannot_be_trusted_stops_the_start():
    def refusal(crl):
        return auxtap("collect", "--listen", f"{HOST}:0", "--dir", "store", "--ca", root.ca,
                      "--cert", cert, "--crl", crl, status=1).stderr

    Authority("root").revoke().rename("namesake")
    shutil.rmtree("root")
    root = Authority("root")
    cert, whole = root.bundle("lab", "collector"), root.revoke().read_text()
    Path("cut").write_text(whole + whole[:100])
    Path("empty").touch()
    assert "no trusted CA signed" in refusal("namesake")
    assert "no trusted CA signed" in refusal(Authority("other").revoke())
    for path in "cut", "empty", root.ca:
        assert "is no revocation list" in refusal(path)
    assert "cannot read" in refusal("absent")


def key_first(text):
    certificates, mark, key = text.partition("-----BEGIN PRIVATE")
    return (mark + key + certificates).encode()


@pytest.mark.parametrize("rewrite", [
    lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    lambda text: f"0 notes, für dich\n{text}\nregards\n".encode(),
    lambda text: ("  " + text.replace("\n", " \t\n  ")).rstrip().encode(),
    key_first,
], ids=["windows", "utf-16", "text", "indented", "key-first"])
def test_pem_files_as_people_have_them(replay, start, keys, rewrite):
    keys.add("--agent", "bad")
    keys.add("--revoke", "bad")
    for path in keys.folder.iterdir():
        path.write_bytes(rewrite(path.read_text()))
    collector = Collector(start, keys, more=["--crl", keys.folder / "ca.crl"])
    auxtap(*replay, *collector.output())
    assert_revoked(replay, collector, keys.pem("bad"))


@pytest.mark.parametrize("kind", ["keygen", "rsa"])
def test_openssl_reads_the_list_that_keygen_extends(kind):
    if kind == "rsa":
        run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=own",
            "-keyout", "own.key", "-out", "own.pem")
        Path("keys").mkdir()
        Path("own.key").rename("keys/ca.key")
        Path("own.pem").rename("keys/ca.pem")
    keys = Keys("keys")
    keys.add("--agent", "a", "--agent", "b", "--agent", "c")
    for name in "a", "b", "a":
        keys.add("--revoke", name)
    assert keys.verdicts(*map(keys.pem, "abc")) == ["revoked", "revoked", "OK"]
    assert run("openssl", "crl", "-text", "-in", "keys/ca.crl").stdout.count("Serial Num") == 2


def test_a_mistaken_revocation_changes_nothing(keys):
    crl, other = keys.folder / "ca.crl", Keys("other")
    before = crl.read_text()
    shutil.copy(other.pem(AGENT), keys.pem("foreign"))
    for name in "absent", "foreign":
        done = auxtap("keygen", "--dir", keys.folder, "--revoke", AGENT, "--revoke", name, status=1)
        assert f'no certificate from this CA for "{name}"' in done.stderr
    assert crl.read_text() == before
    shutil.copy(other.folder / "ca.crl", crl)
    assert "from this CA" in auxtap("keygen", "--dir", keys.folder, "--revoke", AGENT,
                                    status=1).stderr
    auxtap("keygen", "--dir", "typo", "--revoke", AGENT, status=1)
    assert not Path("typo").exists()


def test_a_reload_ends_only_the_revoked_stream(replay, collector, keys, start):
    keys.add("--agent", "bad")
    peer = streaming(collector)
    agent = start(AUXTAP, *replay, "--loop", 10000, "--rate", "2M", "--linger", "200ms",
                  *collector.output(keys.pem("bad")))
    wait_until(lambda: collector.stored_bytes() > 20000, "frames")
    assert_flows(peer)
    keys.add("--revoke", "bad")
    collector.reload()
    agent.wait_for("is revoked; retrying")
    agent.signal(signal.SIGINT)
    assert "not delivered" in agent.finish(1)
    collector.process.wait_for("; its certificate is revoked")
    assert_flows(peer)
    assert list(collector.store.glob("bad/*/*-open.axt")) == []


def test_a_reload_takes_a_whole_new_authority_and_keeps_the_streams(collector, keys):
    peer, old, new = streaming(collector), shutil.copy(keys.pem(AGENT), "old.pem"), Keys("new")
    for path in new.folder.iterdir():
        path.rename(keys.folder / path.name)
    collector.reload()
    assert_flows(peer)
    assert Peer(collector).begin(capture=bytes(16)) == 0
    with pytest.raises(ssl.SSLError, match="UNKNOWN_CA"):
        Peer(collector, old).next()


@pytest.mark.parametrize("name", ["ca.crl", f"{HOST}.pem"])
def test_a_bad_reload_keeps_what_was_loaded(replay, collector, keys, name):
    keys.add("--agent", "bad")
    keys.add("--revoke", "bad")
    collector.reload()
    peer = streaming(collector)
    (keys.folder / name).write_text("half written")
    collector.reload("the reload failed")
    assert name in collector.process.stderr
    assert_flows(peer)
    auxtap(*replay, *collector.output())
    assert_revoked(replay, collector, keys.pem("bad"))
