# SPDX-License-Identifier: MIT
"""--device on real drivers, the PCIe tracer's named terms, and its knobs."""
import json
import re

import pytest

from product import info

PMU = "hisi_ptt0_2"
KNOB = f"/sys/bus/event_source/devices/{PMU}/tune/qos_tx_cpl"
# Closing a tracepoint is slow, so tests of the tracer keep to one.
ONE_TRACEPOINT = "-e ras:aer_event"


def hits(guest, options, command):
    return guest.run(f"rm -f d.*; auxtap record {options} -o d.axt -- sh -c '{command}' && "
                     "auxtap export d.axt --to perf -o d.data && "
                     "perf script -i d.data -F event,trace").splitlines()


def filters(guest, device):
    found = json.loads(guest.run(f"auxtap list --json --device {device}"))
    return {each["name"]: each["filter"]
            for system in found["systems"] for each in system["tracepoints"]}


def tracers(guest, options):
    job = guest.start(f"auxtap record --dry-run --json {options}")
    assert job.wait() == 0, job.stderr
    return {event["pmu"]: event["config"] for event in json.loads(job.stdout)["events"]
            if event["pmu"].startswith("hisi_ptt")}, job.stderr


def test_two_drives_are_told_apart(guest, drives):
    reads = "".join(f"dd if=/dev/{drive}n1 of=/dev/null bs=4k count=50 iflag=direct & "
                    for drive in drives) + "wait"
    for drive, device in zip(drives, ["01:00.0", f"/dev/{drives[1]}n1"]):
        lines = hits(guest, f"--device {device} -e nvme:nvme_setup_cmd,block:block_rq_issue", reads)
        disk = guest.run(f"cat /sys/class/block/{drive}n1/dev").strip().replace(":", ",")
        assert len(lines) == 100
        assert sum(f"disk={drive}n1" in line for line in lines) == 50
        assert sum(f"block_rq_issue: {disk} " in line for line in lines) == 50


def test_two_radios_are_told_apart(guest):
    guest.run("modprobe mac80211_hwsim radios=2")
    toggles = "".join(f"(ip link set wlan{n} up; ip link set wlan{n} down) & " for n in (0, 1))
    # The radios' numbers go on from any that an earlier test made.
    first, second = guest.run("cat /sys/class/net/wlan[01]/phy80211/name").split()
    for radio, device in (first, "wlan0"), (second, second):
        lines = hits(guest, f"--device {device} -e mac80211:drv_start,mac80211:drv_add_interface",
                     toggles + "wait")
        assert [re.search(r"phy\d+", line)[0] for line in lines] == [radio, radio]
    assert filters(guest, second)["cfg80211:rdev_scan"] == f'wiphy_name == "{second}"'
    guest.run("rmmod mac80211_hwsim")


@pytest.mark.parametrize("guest", ["server", "old_server"], indirect=True)
def test_the_tracer_and_its_filter_follow_the_device(guest, drives):
    for devices, expected in [([drives[1]], {PMU: 0x200}), (["00:10.0"], {PMU: 0x80001}),
                              (["00:18.0"], {"hisi_ptt2_2": 0x80001}),
                              ([*drives, "04:00.0"], {PMU: 0x80005, "hisi_ptt2_2": 0x400})]:
        options = "".join(f" --device {device}" for device in devices)
        chosen, said = tracers(guest, f"-e hisi_ptt {ONE_TRACEPOINT}{options}")
        assert {pmu: config & 0xfffff for pmu, config in chosen.items()} == expected
        assert all(f"{pmu}, filter={value:#07x}" in said for pmu, value in expected.items())


def test_a_pcie_capture_keeps_the_drive_its_ports_and_the_knobs(guest, drives, tracer):
    tracer.set(limit=4096)  # A full link would overflow the AUX area on a busy host.
    assert filters(guest, drives[0])["ras:aer_event"] == (
        'dev_name == "0000:01:00.0" || dev_name == "0000:00:10.0"')
    guest.run(f"auxtap record -e hisi_ptt --device {drives[0]} --tune qos_tx_cpl=2 "
              f"-o /share/drive.axt -- sh -c 'grep 2 {KNOB} && "
              f"dd if=/dev/{drives[0]}n1 of=/dev/null count=1 iflag=direct' && grep 1 {KNOB}")
    summary = info(guest.share / "drive.axt")
    samples = {event["name"]: event["samples"] for event in summary["events"]}
    assert samples["nvme:nvme_setup_cmd"] == 1 and {PMU, "ras:aer_event"} <= samples.keys()
    assert {"pmu": PMU, "name": "qos_tx_cpl", "value": 2, "before": 1} in summary["knobs"]
    assert len(summary["knobs"]) == 5
    assert f"{PMU} qos_tx_cpl=2 (was 1)" in guest.run("auxtap info /share/drive.axt")
    assert {"address": "0000:01:00.0", "parent": "0000:00:10.0", "vendor": 0x1b36, "device": 0x10,
            "class": 0x010802, "driver": "nvme",
            "names": f"{drives[0]}, {drives[0]}n1"} in summary["pci"]
    assert not {"0000:00:00.0", "0000:04:00.0"} & {entry["address"] for entry in summary["pci"]}


def test_terms_take_names(guest):
    for terms, (format_, type_, direction), warned in [
            ("type=posted+completion,direction=inbound,format=8dw", (1, 5, 2), False),
            ("type=non-posted,direction=outbound", (0, 2, 1), False),
            ("direction=both", (0, 7, 2), True)]:
        chosen, said = tracers(guest, f"-e {PMU}/{terms}/")
        assert chosen[PMU] >> 20 == format_ << 12 | type_ << 4 | direction
        assert ("one outbound type" in said) == ("latencies need both directions" in said) == warned


def test_a_tracer_with_a_trigger_says_each_thing_once(guest, drives):
    said = tracers(guest, f"-e hisi_ptt --device {drives[0]} --flight --trigger aer")[1]
    assert said.splitlines() == [
        f"auxtap: {drives[0]}: tracer {PMU}, filter=0x00100 (requester 0000:01:00.0)",
        "auxtap: these can be narrowed only to all of 0000:01:00.0: ras:aer_event"]
    assert "block:block_plug" in tracers(guest, f"--device {drives[0]}")[1]


@pytest.mark.parametrize("command, status, message", [
    ("record -e hisi_ptt/format=8dw,direction=both/", 2, "one direction at a time"),
    ("record -e hisi_ptt/direction=outbound/", 2, "one outbound type"),
    ("record -e hisi_ptt/type=posted+complete/", 2, "one of posted, non-posted"),
    ("record -e hisi_ptt --device lo", 1, "no hisi_ptt tracer sees lo"),
    (f"record -e {PMU} --device 04:00.0", 2, "does not see 04:00.0"),
    (f"record -e {PMU} --tune qos_tx_cpl=3", 2, "from 0 to 2"),
    (f"tune {PMU} qos_tx_cpl=2 qos_tx_cp=1", 2, "did you mean"),
    ("tune qos_tx_cpl=2", 2, f"one of {PMU}"),
])
def test_what_the_tracer_cannot_do_is_refused(guest, command, status, message):
    job = guest.start(f"timeout 60 auxtap {command}")
    assert job.wait() == status and message in job.stderr
    assert guest.run(f"cat {KNOB}") == "1\n"


def test_tune_sets_and_shows(guest):
    guest.run(f"auxtap tune {PMU} qos_tx_cpl=0 && grep 0 {KNOB}")
    shown = json.loads(guest.run("auxtap tune --json"))
    assert re.search(r"qos_tx_cpl +1 ", guest.run(f"auxtap tune {PMU} qos_tx_cpl=1"))
    assert (shown[PMU]["qos_tx_cpl"], shown["hisi_ptt2_2"]["qos_tx_cpl"]) == (0, 1)


@pytest.mark.parametrize("name, status", [("TERM", 0), ("QUIT", 131), ("SEGV", 139)])
def test_a_knob_is_restored_on_a_signal(guest, tracer, name, status):
    tracer.set(rate=0)
    job = guest.start(f"exec auxtap record -e {PMU} --tune qos_tx_cpl=0 -o {name}.axt")
    job.until(tracer.enabled, "the start of tracing")
    assert guest.run(f"cat {KNOB}") == "0\n"
    job.signal(name)
    assert job.wait() == status
    assert guest.run(f"cat {KNOB}") == "1\n"
