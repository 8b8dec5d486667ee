# SPDX-License-Identifier: MIT
import json
import shutil

import pytest

from bmc import Bmc
from collectors import AGENT, Collector, Keys
from guest import HOST_ADDRESS, Guest, arm64_server, intel_pc
from product import auxtap
from ptt_model import Tracer


def boot_server(name, tmp_path_factory, driver="ptt"):
    with Guest(name, arm64_server(), "arm64", tmp_path_factory.mktemp(name)) as guest:
        guest.run(f"insmod /modules/{driver}.ko")
        yield guest


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    yield from boot_server("arm64", tmp_path_factory)


@pytest.fixture(scope="session")
def old_server(tmp_path_factory):
    yield from boot_server("arm64-6.1", tmp_path_factory)


@pytest.fixture(scope="module")
def middle_server(tmp_path_factory):
    """As Linux 6.8 to 6.11 are: the hisi_ptt driver that streams, on the older perf core."""
    yield from boot_server("arm64-6.1", tmp_path_factory, "later_ptt")


@pytest.fixture(scope="session")
def pc(tmp_path_factory):
    # The kernel offers the TSC's conversion only if it trusts it, whatever the host's load.
    with Guest("amd64", intel_pc(), "x86_64", tmp_path_factory.mktemp("amd64"),
               kernel_options="console=ttyS0 tsc=reliable") as guest:
        yield guest


@pytest.fixture(scope="session")
def bmc(tmp_path_factory):
    with Bmc(tmp_path_factory.mktemp("ast2600")) as guest:
        yield guest


@pytest.fixture(scope="module")
def server_without_sve(tmp_path_factory):
    with Guest("arm64", arm64_server("cortex-a72"), "arm64",
               tmp_path_factory.mktemp("no-sve")) as guest:
        yield guest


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


@pytest.fixture
def drives(guest):
    """The controllers at 01:00.0 and 02:00.0."""
    guest.run("modprobe nvme")
    guest.until(lambda: guest.run("ls /dev | grep -c 'nvme.n1$'; :") == "2\n", "the drives")
    return [guest.run(f"ls /sys/bus/pci/devices/0000:0{bus}:00.0/nvme").strip() for bus in (1, 2)]


def summary_so_far(capture):
    listed = auxtap("info", "--json", capture, status=None).stdout
    return json.loads(listed) if listed else {}


class Uplink:
    """A collector on the host, and the options with which record reaches it from the guest."""

    def __init__(self, start, share):
        keys = Keys("keys")
        keys.add("--collector", HOST_ADDRESS)
        self.collector = Collector(start, keys, cert=keys.pem(HOST_ADDRESS))
        for file in keys.ca, keys.pem(AGENT):
            shutil.copy(file, share)
        self.options = " ".join(self.collector.output(
            cert=f"/share/{AGENT}.pem", ca="/share/ca.pem", host=HOST_ADDRESS))

    @property
    def capture(self):
        return self.collector.capture()

    def arrived(self):
        """The bytes of trace in the only capture, which may not have begun."""
        return summary_so_far(self.collector.store).get("aux_bytes", 0)

    def whole_captures(self):
        return [capture for capture in self.collector.captures()
                if summary_so_far(capture).get("complete")]


@pytest.fixture
def uplink(guest, start):
    return Uplink(start, guest.share)
