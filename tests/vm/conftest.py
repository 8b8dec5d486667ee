# SPDX-License-Identifier: MIT
import re

import pytest

from guest import HOST_ADDRESS, Guest, arm64_server
from product import AUXTAP, Process, auxtap, wait_until
from ptt_model import Tracer


def boot_server(name, tmp_path_factory):
    with Guest(name, arm64_server(), "arm64", tmp_path_factory.mktemp(name)) as guest:
        guest.run("insmod /modules/ptt.ko")
        yield guest


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    yield from boot_server("arm64", tmp_path_factory)


@pytest.fixture(scope="session")
def old_server(tmp_path_factory):
    yield from boot_server("arm64-6.1", tmp_path_factory)


@pytest.fixture
def guest(request):
    """The 6.12 server, or the guest fixture that the test names as an indirect parameter."""
    guest = request.getfixturevalue(getattr(request, "param", "server"))
    yield guest
    guest.end_jobs()


@pytest.fixture
def tracer(guest):
    return Tracer(guest, "hisi_ptt0_2", ports=0x80005, requesters=[0x0100, 0x0200])


@pytest.fixture
def second_tracer(guest):
    return Tracer(guest, "hisi_ptt2_2", ports=0x80001, requesters=[0x0400])


class Uplink:
    """What record needs to reach a collector on the host, and where its captures arrive."""

    def __init__(self, options, store):
        self.options, self.store = options, store

    @property
    def capture(self):
        [folder] = (self.store / "guest").iterdir()
        return folder


@pytest.fixture
def uplink(guest, tmp_path):
    keys, store = guest.share / "keys", tmp_path / "store"
    if not keys.exists():
        auxtap("keygen", "--dir", keys, "--collector", HOST_ADDRESS, "--agent", "guest")
    collector = Process(tmp_path / "collector.log", [
        AUXTAP, "collect", "--listen", "127.0.0.1:0", "--dir", store,
        "--ca", keys / "ca.pem", "--cert", keys / f"{HOST_ADDRESS}.pem"])
    try:
        port = wait_until(lambda: re.search(r"127\.0\.0\.1:(\d+)", collector.stderr), "a port")[1]
        yield Uplink(f"-o tls://{HOST_ADDRESS}:{port} --ca /share/keys/ca.pem "
                     "--cert /share/keys/guest.pem", store)
    finally:
        collector.kill()
