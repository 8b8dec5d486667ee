# SPDX-License-Identifier: MIT
"""A second agent on OpenSSL, by docs/internals/protocol.md, that sends whatever a test likes."""
import socket
import ssl
import struct
import time
from collections import namedtuple

from axt import crc32c
from collectors import AGENT
from product import TIMEOUT

RECORDS, END, DESCRIPTION, RECEIPT = 1, 4, 0x40, 0x41
HELLO, WELCOME, ACK, HEARTBEAT, REFUSE, DISARMED, CLOCK, FIRE, ANSWER = range(0x80, 0x89)
VERSION, PROTOCOL, NAME, STORE, REPLACED, STOPPING, HOLE_FILLED, SILENCE, TOO_MANY = range(1, 10)
ENDS_DESCRIPTION = 4
HEADER = struct.Struct("<IBBBBIHHQQIII")
RUN = 7
CAPTURE_ID = bytes(range(16))

Message = namedtuple("Message", "type seq meta")
Refusal = namedtuple("Refusal", "code retry text")


def frame(kind, seq=0, meta=b"", data=b"", flags=0, run=RUN):
    body = meta + data
    header = HEADER.pack(0x54584189, 1, kind, 0, flags, run, 0, len(meta), seq, 0, len(data),
                         len(body), crc32c(body))
    return header + struct.pack("<I", crc32c(header)) + body


def numbered(first, end):
    return b"".join(frame(RECORDS, seq, data=b"%d " % seq * 50) for seq in range(first, end))


DESCRIBED = (frame(DESCRIPTION, 0, data=b"first part")
             + frame(DESCRIPTION, 1, data=b"last part", flags=ENDS_DESCRIPTION))
RECEIPT_BYTES = len(frame(RECEIPT, meta=bytes(40)))


def text_field(text):
    padded = text.encode() + bytes(4 - len(text.encode()) % 4)
    return struct.pack("<I", len(padded)) + padded


def as_sent(segment):
    """A segment that starts with DESCRIBED, less the collector's receipt."""
    at = DESCRIBED.rindex(DESCRIBED[:4])
    return segment[:at] + segment[at + RECEIPT_BYTES:]


class Peer:
    def __init__(self, collector, cert=None):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(collector.keys.ca)
        context.load_cert_chain(cert or collector.keys.pem(AGENT))
        plain = socket.create_connection((collector.host, collector.port), TIMEOUT)
        self.socket = context.wrap_socket(plain, server_hostname=collector.host)
        self.send = self.socket.sendall
        self.replies = self.socket.makefile("rb")
        self.acked = None

    def hello(self, oldest=0, capture=CAPTURE_ID, version=1, wall_ns=None, standby=False,
              recorder=0, machine=None):
        """A recorder with a number takes FIRE. One without is as the first release's were.

        A machine is the number for its id, its boot id and its host name."""
        meta = struct.pack("<I16sQ", version, capture, wall_ns or time.time_ns())
        if recorder or machine:
            meta += struct.pack("<II", standby | 2 * bool(recorder), recorder)
        elif standby:
            meta += struct.pack("<I", 1)
        if machine:
            meta += struct.pack("<QQ", 0, machine[0])
            meta += b"".join(map(text_field, machine[1:]))
        self.send(frame(HELLO, oldest, meta))

    def next(self):
        fields = HEADER.unpack_from(self.replies.read(HEADER.size + 4))
        message = Message(fields[2], fields[8], self.replies.read(fields[11]))
        if message.type in (WELCOME, ACK):
            self.acked = message.seq
        return message

    def await_welcome(self):
        while self.acked is None:
            assert self.next().type in (WELCOME, HEARTBEAT)

    def begin(self, oldest=0, **options):
        """Greet and describe. Return the first frame that the collector lacks."""
        self.hello(oldest, **options)
        self.await_welcome()
        self.send(DESCRIBED)
        return self.acked

    def await_ack(self, seq):
        while self.acked < seq:
            assert self.next().type in (ACK, HEARTBEAT)
        assert self.acked == seq

    def refusal(self):
        while (message := self.next()).type != REFUSE:
            pass
        code, flags = struct.unpack_from("<HH", message.meta)
        return Refusal(code, bool(flags & 1), message.meta[8:].rstrip(b"\0").decode())

    def close(self):
        """Cut the connection, and wait until the collector has sealed."""
        self.replies.close()
        with socket.socket(fileno=self.socket.detach()) as plain:
            plain.setblocking(True)
            plain.shutdown(socket.SHUT_WR)
            while plain.recv(4096):
                pass


def begin_many(collector, captures):
    """A peer for each. They wait for the disk together, or the first would be silent too long."""
    peers = [Peer(collector) for _ in captures]
    for peer, capture in zip(peers, captures):
        peer.hello(capture=capture)
    for peer in peers:
        peer.await_welcome()
        peer.send(DESCRIBED)
    return peers
