# SPDX-License-Identifier: MIT
"""The whole job, done by one given binary in the current folder."""
import re
import signal

from product import perf, run

BUSY_COMMAND = ("sh", "-c", "i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done")


def do_main_job(start, program, record_under=()):
    """Make keys, collect, record over TLS and export. perf must find the samples."""
    run(program, "keygen", "--dir", "keys", "--collector", "127.0.0.1", "--agent", "node")
    collector = start(program, "collect", "--listen", "127.0.0.1:0", "--dir", "store",
                      "--ca", "keys/ca.pem", "--cert", "keys/127.0.0.1.pem")
    collector.wait_for(", storing in ")
    address = re.search(r"listening on (\S+),", collector.stderr)[1]
    run(*record_under, program, "record", "-e", "cpu-clock", "-o", f"tls://{address}",
        "--ca", "keys/ca.pem", "--cert", "keys/node.pem", "--", *BUSY_COMMAND)
    collector.signal(signal.SIGTERM)
    collector.finish()
    run(program, "export", "store/node", "--to", "perf", "-o", "perf.data")
    assert "sh" in perf("script", "-i", "perf.data", "-F", "comm").stdout.split()
