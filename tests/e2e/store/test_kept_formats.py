# SPDX-License-Identifier: MIT
"""A sample of each stored format, in each of its versions, opens whole and gives the same bytes.

The files in kept/ are synthetic. They stand for what users keep, so never write one anew: a new
codec or layout gets a new file.
"""
import hashlib
import lzma
import shutil
from pathlib import Path

import pytest

import axt
import collectors
from crafted import causes, save
from product import KEPT, auxtap, info

keys = collectors.keys
LOSS = 3
DIGESTS = {
    "codecs-0-to-3.axt": {
        "raw": "f2d967aa44692f3bfe9e1506c361428d178e875895a2b3938995022f749a56a5",
        "perf": "58ff889b7d47d18d9c02216cbe369441af54e43ca0a89ba8452c2fc6f5485302"},
    "codecs-4-and-5.axt": {
        "raw": "e91c7f892f1216607392839d4d2ecce40cc35ae2ad5701ec44e9d166e59f14c5",
        "perf": "bf896497d6c75bae7cb7d7e506773dcad3367e7c1a4ee5c98fd2e8b3169e88d2"},
    "codecs-6-and-7.axt": {
        "raw": "0b3506266978aa5004c4e9b855e91ee20bcb10a93a9a1832f46fbbbe25b8a1f8",
        "perf": "988a077fb67e12ffcba000c02e226b796a3fb698a68412f6a869cb8081563352"},
    "ring": {
        "raw": "195b4cea22bdeb046f6cbe13a928e9d1833cafbbaa58328cedd58a823fbb8390",
        "perf": "fb01bb0821545076cd974e2e5e69ef74ba70cbd844eb5854fe79e16a378808ec"},
    "ring-version-2": {
        "raw": "d2677d7a01b4cbe87d67421120809d8c72c7158115bdbdc50edb0d28b659bd2d",
        "perf": "0ddc7f17f8200976dabd290faef9cbd7c608568ea0b2b2b12ed1418560aea164"},
    "store": {"perf": "4d33fc6784f1057aaf2be722cdfbca2c09828c224391b5116c77a138f1ec2ba1"},
}


def check_exports(path, status=0):
    for form, digest in DIGESTS[path.name].items():
        exported = auxtap("export", path, "--to", form, "-o", "-", text=False, status=status).stdout
        assert hashlib.sha256(exported).hexdigest() == digest, form


def values(summary, *names):
    return [summary[name] for name in names]


@pytest.mark.parametrize("name, codecs", [("codecs-0-to-3.axt", {0, 1, 2, 3}),
                                          ("codecs-4-and-5.axt", {0, 1, 4, 5}),
                                          ("codecs-6-and-7.axt", {0, 1, 6, 7})])
def test_a_capture_in_each_codec(name, codecs):
    data = (KEPT / name).read_bytes()
    assert axt.codecs(data) == codecs
    assert info(KEPT / name)["complete"]
    check_exports(KEPT / name)
    trace = b"".join(frame.data for frame in axt.read(data)[1] if frame.type == axt.AUX)
    assert hashlib.sha256(trace).hexdigest() == DIGESTS[name]["raw"]


def test_a_key_ledger():
    listed = auxtap("keygen", "--dir", KEPT / "keys", "--list").stdout.splitlines()[1:]
    assert [[row[0], row[1], row[2], row[5]] for row in map(str.split, listed)] == [
        ["ca", "ca", "-", "valid"],
        ["any?role", "other", "keygen", "expired"],
        ["bmc7", "agent", "request", "valid"],
        ["lab", "collector", "keygen", "valid"],
        ["node1", "agent", "keygen", "revoked"],
        ["node1", "agent", "keygen", "old"],
        ["node1", "agent", "keygen", "valid"]]


@pytest.mark.parametrize("lost_lines", [0, 16])
def test_a_console_dump_and_its_parity(lost_lines):
    lines = (KEPT / "console.log").read_bytes().splitlines(keepends=True)
    del lines[5:5 + lost_lines]
    auxtap("recover", save("saved.log", *lines), "-o", "a.axt")
    assert Path("a.axt").read_bytes() == (KEPT / "codecs-4-and-5.axt").read_bytes()


def test_a_ring_file_that_has_wrapped():
    ring = save("ring", lzma.decompress((KEPT / "ring.xz").read_bytes()))
    summary = info(ring, status=LOSS)
    assert causes(summary) == ["missing tail"]
    assert values(summary, "id", "aux_bytes", "samples") == [
        "049c4064e7c149d330f32e9e444f8f18", 90 * 2048, 1]
    # The ring has overwritten the record that names the task.
    assert " synthetic " in auxtap("dump", ring, status=LOSS).stdout
    check_exports(ring, LOSS)


def test_a_ring_file_of_version_2_with_a_window_and_history_behind_it(start, keys):
    ring = save("ring-version-2", lzma.decompress((KEPT / "ring-version-2.xz").read_bytes()))
    summary = info(ring, status=LOSS)
    assert causes(summary) == ["missing tail"]
    assert values(summary, "aux_bytes", "trigger") == [5 * 2048, "signal"]
    check_exports(ring, LOSS)
    collector = collectors.Collector(start, keys)
    auxtap("send", ring, *collector.output(), status=LOSS)
    window = info(collector.store / collectors.AGENT / "d31852ee0ccc03f97965133318920fc8")
    assert values(window, "complete", "aux_bytes") == [True, 3 * 2048]
    assert len(collector.captures()) == 2


def test_a_store_of_sealed_segments():
    summary = info(KEPT / "store", status=LOSS)
    assert values(summary, "agent", "state", "files", "samples", "log_lines", "trigger") == [
        "node1", "complete", 2, 3, 1, "signal"]
    assert values(summary, "collector_wall_ns", "agent_wall_ns") == [1798224296031154190,
                                                                     1798224296024910068]
    assert (causes(summary), summary["lost_records"]) == (["ring full"], 5)
    assert summary["knobs"] == [
        {"pmu": "hisi_ptt0_2", "name": "qos_tx_cpl", "value": 2, "before": 1}]
    assert values(summary["pci"][0], "address", "parent", "vendor", "driver", "names") == [
        "0000:03:00.0", "0000:00:01.0", 0x1234, "nvme", "nvme0"]
    check_exports(KEPT / "store", LOSS)
    first, second = sorted(KEPT.glob("store/*/*/*.axt"))
    assert [info(first)["state"], info(second, status=LOSS)["state"]] == ["partial"] * 2


def test_a_collector_knows_what_such_a_store_holds(start, keys):
    shutil.copytree(KEPT / "store", "store")
    collector = collectors.Collector(start, keys)
    auxtap("send", KEPT / "store", *collector.output())
    collector.stop()
    assert sorted(path.name for path in collector.capture().iterdir()) == [
        "000000000000-000000000003.axt", "000000000004-000000000007.axt"]
