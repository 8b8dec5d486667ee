# SPDX-License-Identifier: MIT
"""Keys and a running collector. A test module imports the fixtures `keys` and `collector`."""
import contextlib
import json
import os
import re
import signal
import socket
import urllib.error
import urllib.request
from pathlib import Path

import pytest

from product import AUXTAP, TIMEOUT, auxtap, run, wait_until

AGENT = "node1"
HOST = "127.0.0.1"
METRICS = ("--metrics", f"{HOST}:0")
SERVER = f"extendedKeyUsage=serverAuth\nsubjectAltName=IP:{HOST}"


def hold_port():
    """A bound socket keeps its port from others, but lets a server with SO_REUSEADDR listen."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind((HOST, 0))
    return holder


class Keys:
    """A CA of its own, with certificates for a collector on loopback and for one agent."""

    def __init__(self, folder, program=AUXTAP):
        self.folder, self.program = Path(folder), program
        self.ca = self.folder / "ca.pem"
        self.add("--collector", f"{HOST},::1,localhost", "--agent", AGENT)

    def add(self, *words):
        run(self.program, "keygen", "--dir", self.folder, *words)

    def pem(self, name):
        return self.folder / f"{name}.pem"

    def verdicts(self, *pems, checks=()):
        """What OpenSSL makes of each certificate, given the list: "OK", "revoked" or its error."""
        def verdict(pem):
            done = run("openssl", "verify", "-CAfile", self.ca, "-CRLfile", self.folder / "ca.crl",
                       "-crl_check", *checks, pem, status=None)
            if "certificate revoked" in done.stderr:
                return "revoked"
            return done.stderr if done.returncode else "OK"

        return [verdict(pem) for pem in pems]

    def sign_with_openssl(self, name, subject, extensions="", days=1, key="ec"):
        """Make the kinds of certificate that keygen will not."""
        pem, extension_file = self.pem(name), self.folder / f"{name}.ext"
        extension_file.write_text(f"basicConstraints=CA:FALSE\n{extensions}\n")
        curve = ["-pkeyopt", "ec_paramgen_curve:P-256"] if key == "ec" else []
        request = run("openssl", "req", "-new", "-newkey", key, *curve, "-nodes", "-keyout", pem,
                      "-subj", subject).stdout
        signed = run("openssl", "x509", "-req", "-CA", self.ca, "-CAkey", self.folder / "ca.key",
                     "-days", days, "-extfile", extension_file, input=request).stdout
        pem.write_text(signed + pem.read_text())
        return pem


class Collector:
    """`auxtap collect` on a port that stays its own while it is down."""

    def __init__(self, start, keys, store="store", cert=None, host=HOST, more=(),
                 program=AUXTAP, **options):
        self.keys, self.store, self.host = keys, Path(store), host
        self._holder = hold_port()
        self.port = self._holder.getsockname()[1]
        self._start, self._cert = start, cert or keys.pem(HOST)
        self.more, self.program = more, program
        self.start(**options)

    def start(self, wrapper=(), **options):
        self.process = self._start(*wrapper, self.program, "collect", "--listen",
                                   f"{self.host}:{self.port}", "--dir", self.store,
                                   "--ca", self.keys.ca, "--cert", self._cert, *self.more,
                                   **options)
        self.process.wait_for(", storing in ")

    def stop(self):
        self.process.signal(signal.SIGTERM)
        return self.process.finish()

    def reload(self, outcome="reloaded"):
        before = self.process.stderr.count(outcome)
        self.process.signal(signal.SIGHUP)
        wait_until(lambda: self.process.stderr.count(outcome) > before, outcome)

    def get(self, path):
        """The status and the text of a page of --metrics."""
        address = re.search(r"metrics on (\S+)", self.process.stderr)[1]
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            answer = direct.open(f"http://{address}{path}", timeout=TIMEOUT)
        except urllib.error.HTTPError as error:
            answer = error
        with answer:
            return answer.status, answer.read().decode()

    def metrics(self):
        """By name and labels, less the prefix."""
        return {name: float(value) for name, value in
                re.findall(r"^auxtap_(\S+) (\S+)$", self.get("/metrics")[1], re.M)}

    def await_metric(self, name, value):
        wait_until(lambda: self.metrics().get(name) == value, f"{name} to be {value}")

    def output(self, cert=None, ca=None, host=None):
        """The options that make `record` deliver here."""
        return ["-o", f"tls://{host or self.host}:{self.port}", "--ca", ca or self.keys.ca,
                "--cert", cert or self.keys.pem(AGENT)]

    def fire(self, glob, *words, status=0):
        """The answers to `auxtap trigger --dir`, by the agents' names."""
        done = auxtap("trigger", "--dir", self.store, "--agent", glob, "--json", *words,
                      status=status)
        return sorted(json.loads(done.stdout), key=lambda answer: answer["agent"])

    def captures(self, agent=AGENT):
        return sorted(self.store.glob(f"{agent}/*"))

    def capture(self):
        """The folder of the only capture."""
        [folder] = self.captures()
        return folder

    def stored_bytes(self):
        """While files come and go. One that is being sealed may be missed."""
        total = 0
        for folder, _, names in os.walk(self.store):
            for name in names:
                with contextlib.suppress(FileNotFoundError):
                    total += Path(folder, name).stat().st_size
        return total

    def stored_samples(self):
        """Of the only capture, which may not have begun."""
        listed = auxtap("info", "--json", self.store, status=None).stdout
        return json.loads(listed)["samples"] if listed else 0


@pytest.fixture
def keys(tmp_path):
    return Keys(tmp_path / "keys")


@pytest.fixture
def collector(start, keys):
    return Collector(start, keys)


def delaying(calls, when="1+"):
    """The words that make these system calls of a program take 3 s."""
    return ["strace", "-Df", "-o", os.devnull, "-e", f"trace={calls}",
            "-e", f"inject={calls}:delay_enter=3s:when={when}"]
