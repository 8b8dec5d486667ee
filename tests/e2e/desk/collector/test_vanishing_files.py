# SPDX-License-Identifier: MIT
"""Files that someone removes under a collector, under `send` and in a spool."""
import shutil
import signal
import sys
from pathlib import Path

import pytest

import collectors
import crafted
from collectors import METRICS, Collector
from product import AUXTAP, ROOT, auxtap, info, run, wait_until
from wire_peer import HOLE_FILLED, STORE, Peer, numbered

keys, collector = collectors.keys, collectors.collector


def replace_with_copy(path):
    Path(shutil.copy(path, "copy")).replace(path)


def replace_folder_with_file(path):
    shutil.rmtree(path.parent)
    path.parent.touch()


REMOVALS = {
    "file": Path.unlink,
    "moved_file": lambda path: path.rename("elsewhere"),
    "replaced_file": replace_with_copy,
    "folder": lambda path: shutil.rmtree(path.parent),
    "moved_folder": lambda path: path.parent.rename("elsewhere"),
    "moved_agent": lambda path: path.parents[1].rename(path.parents[2] / "old"),
}


def with_three_frames(collector):
    peer = Peer(collector)
    peer.begin()
    peer.send(numbered(0, 3))
    peer.await_ack(3)
    return peer, next(collector.capture().iterdir())


@pytest.mark.parametrize("removal", REMOVALS)
def test_a_file_that_has_left_the_store_earns_no_acknowledgement(start, keys, removal):
    collector = Collector(start, keys, more=METRICS)
    peer, segment = with_three_frames(collector)
    REMOVALS[removal](segment)
    peer.send(numbered(3, 4))
    refusal = peer.refusal()
    assert refusal[:2] == (STORE, True) and "removed or moved" in refusal.text and peer.acked == 3
    assert collector.get("/health")[0] == 200
    again = Peer(collector)
    assert again.begin(3) == 3
    again.send(numbered(3, 6))
    again.await_ack(6)
    again.close()
    assert numbered(3, 6) in (segment.parent / "000000000003-000000000005.axt").read_bytes()


@pytest.mark.parametrize("remove", [Path.unlink, replace_folder_with_file])
def test_nor_does_it_when_it_is_sealed(collector, remove):
    peer, segment = with_three_frames(collector)
    remove(segment)
    peer.send(numbered(3, 4) + bytes(64))
    peer.refusal()
    assert peer.acked == 3


@pytest.mark.parametrize("removed, acked", [(False, 6), (True, 3)])
def test_what_follows_a_hole_is_acknowledged_only_if_it_is_still_there(collector, removed, acked):
    later = Peer(collector)
    later.begin(3)
    later.send(numbered(3, 6))
    later.await_ack(6)
    later.close()
    [sealed] = collector.capture().iterdir()
    filler = Peer(collector)
    assert filler.begin() == 0
    if removed:
        sealed.unlink()
    filler.send(numbered(0, 3))
    assert filler.refusal().code == HOLE_FILLED and filler.acked == acked


def test_a_recording_goes_on_in_a_new_file(start, collector):
    run(sys.executable, ROOT / "tests/tools/ptt-workload", "perf.data", "--mib", 1)
    agent = start(AUXTAP, "record", "--replay", "perf.data", "--loop", 10000, "--rate", "2M",
                  *collector.output())
    wait_until(lambda: collector.stored_bytes() > 20000, "frames")
    collector.capture().rename("elsewhere")
    agent.wait_for("is taking the capture")
    agent.signal(signal.SIGTERM)
    assert "removed or moved" in agent.finish()
    assert info("elsewhere", collector.capture())["complete"]


@pytest.fixture
def spool():
    Path("spool").mkdir()
    for n in 1, 2, 3:
        crafted.save(f"spool/{n}.axt", crafted.traced(100, name=b"%d" % n, run=n)[0].segment())
    return sorted(Path("spool").iterdir())


def sent_while_removing(start, collector, words, path):
    """The collector is frozen, so the first capture is on its way when the file goes."""
    with collector.process.frozen():
        sender = start(AUXTAP, *words, *collector.output())
        sockets = Path(f"/proc/{sender.pid}/net/tcp")
        wait_until(lambda: f":{collector.port:04X} 01 " in sockets.read_text(), "the connection")
        path.unlink()
    return sender


@pytest.mark.parametrize("named, removed, status, sent, said", [
    ("folder", 0, 0, 3, "sent spool/1.axt"),
    ("folder", 1, 0, 2, "spool/2.axt has been removed"),
    ("files", 1, 1, 2, "cannot open spool/2.axt")])
def test_send_goes_on_to_the_other_files(start, collector, spool, named, removed, status, sent,
                                         said):
    words = "send", *(spool if named == "files" else ["spool"])
    assert said in sent_while_removing(start, collector, words, spool[removed]).finish(status)
    assert [info(folder)["complete"] for folder in collector.captures()] == [True] * sent


def test_a_link_that_leads_nowhere_has_not_vanished(collector, spool):
    Path("spool/4.axt").symlink_to("absent")
    assert "cannot open spool/4.axt" in auxtap("send", "spool", *collector.output(),
                                               status=1).stderr


@pytest.mark.parametrize("place, sent", [(0, 3), (1, 2)], ids=["on_its_way", "waiting"])
def test_a_spool_goes_on_to_the_other_files(start, collector, spool, place, sent):
    removed = list(Path("spool").iterdir())[place]
    words = "record", "-e", "cpu-clock:u", "--duration", "10ms", "--spool", "spool"
    assert "cannot" not in sent_while_removing(start, collector, words, removed).finish()
    assert len(collector.captures()) == sent + 1 and not list(Path("spool").iterdir())
