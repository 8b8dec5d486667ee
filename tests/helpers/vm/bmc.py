# SPDX-License-Identifier: MIT
"""The AST2600 guest. It cannot mount the share, so init-bmc copies files over TCP."""
import socketserver
import threading

from guest import Guest


class Copy(socketserver.StreamRequestHandler):
    def handle(self):
        verb, name = self.rfile.readline().decode().split()
        path = (self.server.share / name).resolve()
        assert path.is_relative_to(self.server.share)
        if verb == "get":
            self.wfile.write(path.read_bytes())
            return
        with open(path, "wb", buffering=0) as file:
            while data := self.rfile.read1():
                file.write(data)


class Bmc(Guest):
    def __init__(self, share, options=()):
        self.server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Copy)
        self.server.share, self.server.daemon_threads = share.resolve(), True
        threading.Thread(target=self.server.serve_forever, daemon=True).start()
        machine = ["qemu-system-arm", "-M", "ast2600-evb", *options]
        super().__init__("ast2600", machine, "ast2600", share,
                         f"console=ttyS4,115200 share_port={self.server.server_address[1]}")

    def wiring(self, files):
        return ["-dtb", files / "dtb", "-net", "nic,netdev=host"]

    def __exit__(self, *_):
        super().__exit__()
        self.server.shutdown()
        self.server.server_close()

    def push(self, name):
        """Copy an executable or another file from the host's share to the guest's."""
        self.run(f"/init get {name} >/share/{name} && chmod +x /share/{name}")

    def pull(self, name):
        """Copy a file from the guest's share to the host's, and return its path there."""
        self.run(f"/init put {name} </share/{name}")
        return self.share / name
