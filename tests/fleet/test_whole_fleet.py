# SPDX-License-Identifier: MIT
"""Three real collectors, with HAProxy before them and S3, ClickHouse and Prometheus behind."""
import csv
import json
import re
import signal
import socket
import urllib.parse
from pathlib import Path

from collectors import HOST, Collector
from crafted import raw
from held_replay import finish_held, start_held
from product import AUXTAP, auxtap, info, report, wait_until
from servers import (ENV, SHIPPED, assert_on_loopback, free_port, get, place, tool,
                     wait_for_http)
from wire_peer import HEARTBEAT, Peer, frame

AGENTS = [f"agent{number}" for number in range(3)]


def three_collectors(start, keys, *more):
    collectors = []
    for number in 1, 2, 3:
        port = free_port()
        collectors.append(Collector(start, keys, f"stores/{number}", env=ENV,
                                    more=["--metrics", f"{HOST}:{port}", *more]))
        collectors[-1].metrics_port = port
    return collectors


class Proxy:
    def __init__(self, start, collectors):
        self.port = free_port()
        config = place("haproxy.cfg", Path.cwd(), {
            "bind :7433": f"bind {HOST}:{self.port}", "/dev/log": "stderr",
            "/run/haproxy/": "unix@",
            **{f"192.0.2.1{number}:7433 port 9433": f"{HOST}:{each.port} port {each.metrics_port}"
               for number, each in enumerate(collectors, 1)}})
        self.process = start("haproxy", "-db", "-f", config, env=ENV)
        wait_until(lambda: self.process.popen.poll() is not None or Path("admin.sock").exists(),
                   "HAProxy")
        assert self.process.popen.poll() is None, self.process.stderr

    def column(self, name):
        """Of HAProxy's statistics, for each collector."""
        with socket.socket(socket.AF_UNIX) as admin:
            admin.connect("admin.sock")
            admin.sendall(b"show stat\n")
            return [row[name] for row in csv.DictReader(admin.makefile())
                    if row["svname"].startswith("collector")]


def test_captures_survive_a_killed_collector_in_the_stores_in_s3_and_in_clickhouse(
        start, keys, workload, s3, clickhouse):
    on_seal = place("auxtap-ship-and-load", Path("bin").absolute())
    for program in s3.shipper, clickhouse.loader:
        (on_seal.parent / program.name).symlink_to(program)
    collectors = three_collectors(start, keys, "--on-seal", on_seal)
    proxy, victim = Proxy(start, collectors), collectors[0]
    auxtap("record", "--replay", workload, "--loop", 3)
    sent = raw("auxtap.axt")

    for name in AGENTS:
        keys.add("--agent", name)
    agents = [start_held(start, "auxtap.axt", "--bandwidth", "32K", "--linger", "100s", "--ca",
                         keys.ca, "--cert", keys.pem(name), "-o", f"tls://{HOST}:{proxy.port}")
              for name in AGENTS]
    wait_until(lambda: victim.metrics()["stored_frames_total"] > 1, "frames")
    victim.process.kill()
    [cut] = victim.store.glob("*/*")
    assert not info(cut, status=3)["complete"]
    assert_on_loopback(proxy.process)
    wait_until(lambda: proxy.column("status") == ["DOWN", "UP", "UP"], "the health check")
    for agent in agents:
        finish_held(agent)

    def assert_whole(*folders):
        assert info(*folders)["complete"] and raw(*folders) == sent

    for name in AGENTS:
        assert_whole(*Path("stores").glob(f"*/{name}/*"))
    assert len(list(Path("stores").glob(f"*/{cut.parent.name}"))) > 1

    # Only its next start seals and ships what the dead one held.
    victim.start(env=ENV)
    wait_until(lambda: proxy.column("status") == ["UP"] * 3, "its return")
    wait_until(lambda: all(file.with_suffix(".shipped").exists()
                           for file in Path("stores").rglob("*.axt")), "shipping")
    s3.rclone("copy", "--include", "/agent*/**", "archive:", "fetched")
    for name in AGENTS:
        assert_whole(f"fetched/{name}")
    assert clickhouse.query("SELECT agent, count() FROM auxtap.tlps GROUP BY agent ORDER BY agent"
                            ) == [[name, report(f"fetched/{name}")["entries"]] for name in AGENTS]


def test_prometheus_scrapes_the_collectors_and_a_flight_window_fires(start, keys):
    collectors, port = three_collectors(start, keys), free_port()
    place("alerts.yml", Path.cwd())
    config = place("prometheus.yml", Path.cwd(), {
        "interval: 15s": "interval: 500ms", "interval: 1m": "interval: 500ms",
        **{f"192.0.2.1{number}:9433": f"{HOST}:{each.metrics_port}"
           for number, each in enumerate(collectors, 1)}})
    prometheus = start("prometheus", f"--config.file={config}", "--storage.tsdb.path=tsdb",
                       f"--web.listen-address={HOST}:{port}", f"--web.external-url=http://{HOST}/",
                       env=ENV)

    def query(text):
        answer = get(port, "/api/v1/query?" + urllib.parse.urlencode({"query": text}))
        return json.loads(answer)["data"]["result"]

    agent = start(AUXTAP, "record", "-e", "cpu-clock:u", "--flight", "--trigger", "signal",
                  "--after", "10ms", "--dumps", 2, *collectors[1].output(), "--", "sleep", 120)
    collectors[1].await_metric("agents_armed", 1)
    wait_for_http(prometheus, port, "/-/ready")
    wait_until(lambda: len(query('up{job="auxtap"} == 1')) == 3 and
               query('agent:auxtap_heard_running:max{agent="node1"} > time() - 60'), "scrapes")
    assert not query('ALERTS{alertname="AuxtapFlightWindow"}')
    agent.signal(signal.SIGUSR2)
    wait_until(lambda: query('ALERTS{alertname="AuxtapFlightWindow",agent="node1",'
                             'alertstate="firing"}'), "the alert")
    agent.signal(signal.SIGTERM)
    agent.finish()
    wait_until(lambda: query("agent:auxtap_heard_finished:max >= agent:auxtap_heard_running:max"),
               "the orderly end")

    twins = Peer(collectors[1]), Peer(collectors[1])
    for number, twin in enumerate(twins, 1):
        twin.hello(standby=True, machine=(number, f"boot{number}", "bmc"))

    def are_followed():
        for twin in twins:
            twin.send(frame(HEARTBEAT))
        return len(query('machine:auxtap_heard_running:max{agent="node1",host="bmc"}')) == 2
    wait_until(are_followed, "each machine of a shared name")
    wait_until(lambda: query('ALERTS{alertname="AuxtapCertificateShared"}'), "its alert")

    tool("promtool", "check", "metrics", input=get(collectors[1].metrics_port, "/metrics"))
    for name in set(re.findall(r"(?<!:)auxtap_\w+", (SHIPPED / "alerts.yml").read_text())):
        # After a scrape that took too long, a collector has no series until the next.
        wait_until(lambda: query(name), f"a collector to have {name}, which the rules use")
    assert_on_loopback(prometheus)
