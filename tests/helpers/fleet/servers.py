# SPDX-License-Identifier: MIT
"""The real servers on loopback, and the fleet's shipped files with this run's addresses."""
import contextlib
import http.client
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

from collectors import HOST, hold_port
from product import BUILD, CACHE, ROOT, TIMEOUT, Process, run, wait_until

SHIPPED = ROOT / "board/packaging/fleet"
DEBIAN = CACHE / "fleet/debian/usr"
# Nothing of the user's: no proxy, and no cloud's credentials.
ENV = {"PATH": ":".join(map(str, [BUILD, DEBIAN / "bin", DEBIAN / "sbin",
                                  CACHE / "fleet/seaweedfs/bin", os.environ["PATH"], "/usr/sbin"])),
       "LD_LIBRARY_PATH": ":".join(map(str, [*DEBIAN.glob("lib/*-linux-*"), DEBIAN / "lib"])),
       "HOME": "/nonexistent", "TZ": "UTC"}
PASSWORD = "p%ss word"
reserved = []


def free_port():
    reserved.append(holder := hold_port())
    return holder.getsockname()[1]


def tool(*words, **options):
    return run(*words, **{"env": ENV, **options})


def place(name, folder, changes={}):
    """Copy a shipped file. No address of its examples may be left."""
    text = (SHIPPED / name).read_text()
    for old, new in changes.items():
        assert old in text, (name, old)
        text = text.replace(old, str(new))
    assert not re.search(r"192\.0\.2\.|example\.org", text), name
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text)
    shutil.copymode(SHIPPED / name, folder / name)
    return folder / name


def get(port, path):
    """The body of a good answer, or None."""
    with contextlib.closing(http.client.HTTPConnection(HOST, port, timeout=TIMEOUT)) as link:
        with contextlib.suppress(ConnectionError):
            link.request("GET", path)
            response = link.getresponse()
            return response.read().decode() if response.status == 200 else None


def wait_for_http(process, port, path):
    def answers():
        assert process.popen.poll() is None, process.stderr
        return get(port, path) is not None
    wait_until(answers, f"port {port}")


def assert_on_loopback(process):
    lines = [line.split() for line in run("ss", "-Htuanp").stdout.splitlines()
             if f"pid={process.pid}," in line]
    assert lines
    for _, _, _, _, near, far, *_ in lines:
        assert HOST in near and (HOST in far or far.endswith(":*")), (near, far)


def serve(folder, *words):
    return Process(folder / "log", words, env=ENV, cwd=folder, stdout=subprocess.DEVNULL)


class Shard:
    def __init__(self, folder):
        self.folder, self.port, self.http_port = folder, free_port(), free_port()

    def start(self, cluster):
        place("cluster.xml", self.folder / "config.d", cluster)
        (self.folder / "config.xml").write_text(f"""<yandex>
            <logger><console>1</console><level>warning</level></logger>
            <listen_host>{HOST}</listen_host><timezone>UTC</timezone>
            <tcp_port>{self.port}</tcp_port><http_port>{self.http_port}</http_port>
            <path>{self.folder}/</path><mark_cache_size>100000000</mark_cache_size>
            <profiles><default/></profiles><quotas><default/></quotas>
            <users>{self.user("default", "")}{self.user("loader", PASSWORD)}</users>
            </yandex>""")
        self.process = serve(self.folder, "clickhouse-server",
                             f"--config-file={self.folder}/config.xml")

    @staticmethod
    def user(name, password):
        return (f"<{name}><password>{password}</password><networks><ip>{HOST}</ip></networks>"
                f"<profile>default</profile><quota>default</quota></{name}>")

    def client(self, text, *words):
        return tool("clickhouse-client", "--host", HOST, "--port", self.port, *words,
                    input=text).stdout

    def query(self, text):
        answer = self.client(text, "--format=JSONCompact",
                             "--output_format_json_quote_64bit_integers=0")
        return json.loads(answer)["data"]


class ClickHouse:
    """Two shards, and the loader that goes with them."""

    def __init__(self, folder):
        self.shards = [Shard(folder / f"shard{number}") for number in (1, 2)]
        cluster = {f"192.0.2.2{number}</host><port>9000": f"{HOST}</host><port>{shard.port}"
                   for number, shard in enumerate(self.shards, 1)}
        for shard in self.shards:
            shard.start(cluster)
        self.processes = [shard.process for shard in self.shards]
        self.config = place("clickhouse.conf", folder, {
            "192.0.2.21:8123": f"{HOST}:{self.shards[0].http_port}",
            "user = default": "user = loader", "password =": f"password = {PASSWORD}"})
        self.loader = place("auxtap-load", folder, {"/etc/auxtap": folder})
        self.query = self.shards[1].query

    def stop(self):
        for process in self.processes:
            process.kill()

    def empty(self):
        for shard in self.shards:
            wait_for_http(shard.process, shard.http_port, "/ping")
            shard.client("DROP DATABASE IF EXISTS auxtap;\n" + (SHIPPED / "schema.sql").read_text(),
                         "--multiquery")
            # Otherwise a merge might hide that a query counts repeats.
            shard.client("SYSTEM STOP MERGES")
        return self

    def load(self, *words, **options):
        return tool(self.loader, *words, **options)

    def count(self, table):
        return self.query(f"SELECT count() FROM auxtap.{table}")[0][0]


class S3:
    """SeaweedFS, and the shipping script that goes with it."""

    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.config = place("rclone.conf", folder,
                            {"https://s3.example.org": f"http://{HOST}:{self.port}"})
        self.shipper = place("auxtap-ship", folder, {"/etc/auxtap": folder})
        (folder / "s3.json").write_text(json.dumps({"identities": [{
            "name": "collector", "actions": ["Admin", "Read", "List", "Write"],
            "credentials": [{"accessKey": "ACCESS-KEY", "secretKey": "SECRET-KEY"}]}]}))
        self.ports = {name: free_port() for name in (
            "master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port",
            "filer.port.grpc", "s3.port.grpc")}
        ports = [f"-{name}={port}" for name, port in self.ports.items()]
        self.processes = [serve(
            folder, "weed", "server", "-dir=.", f"-ip={HOST}", f"-ip.bind={HOST}", *ports,
            "-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-volume.max=32",
            "-volume.minFreeSpace=0", "-volume.preStopSeconds=0", "-filer.localSocket=filer.sock",
            "-s3", f"-s3.port={self.port}", "-s3.port.iceberg=0", "-s3.localSocket=s3.sock",
            "-s3.config=s3.json")]

    def stop(self):
        self.processes[0].kill()
        # No option moves these.
        for name, port in self.ports.items():
            Path(f"/tmp/seaweedfs-{name.split('.')[0]}-grpc-{port}.sock").unlink(missing_ok=True)

    def rclone(self, *words):
        return tool("rclone", "--config", self.config, *words).stdout

    def with_bucket(self):
        wait_for_http(self.processes[0], self.port, "/status")
        self.rclone("mkdir", "--s3-no-check-bucket=false", "s3:auxtap")
        return self
