# SPDX-License-Identifier: MIT
"""Perfetto's own trace processor. The field numbers are those of its trace_processor.proto."""
import collections
import io
import itertools
import struct
import subprocess
from pathlib import Path

from product import CACHE

APPEND, FINISH, QUERY = 1, 2, 3
NULL, INTEGER, REAL, TEXT = 1, 2, 3, 4


def varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def read_varint(stream):
    """Return None at the end."""
    value = 0
    for shift in itertools.count(0, 7):
        if not (byte := stream.read(1)):
            return None
        value |= (byte[0] & 127) << shift
        if byte[0] < 128:
            return value


def read_field(stream):
    if (key := read_varint(stream)) is None:
        return None
    value = read_varint(stream)
    return key >> 3, stream.read(value) if key & 7 == 2 else value


def fields(message):
    found, stream = collections.defaultdict(list), io.BytesIO(message)
    for number, value in iter(lambda: read_field(stream), None):
        found[number].append(value)
    return found


def cells(batch):
    integers = io.BytesIO(b"".join(batch[2]))
    values = {
        NULL: itertools.repeat(None),
        INTEGER: ((value ^ 2**63) - 2**63 for value in iter(lambda: read_varint(integers), None)),
        REAL: (value for value, in struct.iter_unpack("<d", b"".join(batch[3]))),
        TEXT: iter(b"".join(batch[5]).decode().split("\0")),
    }
    return [next(values[kind]) for kind in b"".join(batch[1])]


class TraceProcessor:
    def __init__(self):
        folder, = (CACHE / "perfetto/ui").glob("v*")
        # Optimising all of the WebAssembly would take longer than any test.
        self.node = subprocess.Popen(
            ["node", "--liftoff-only", Path(__file__).with_name("trace_processor.js"), folder],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.sequence = itertools.count()

    def close(self):
        self.node.kill()
        self.node.communicate()

    def send(self, request, arguments=b""):
        message = field(1, next(self.sequence)) + field(2, request) + arguments
        self.node.stdin.write(field(1, message))
        self.node.stdin.flush()

    def receive(self, number):
        reply = read_field(self.node.stdout)
        assert reply, "the trace processor has ended"
        return fields(b"".join(fields(reply[1])[number]))

    def load(self, path):
        self.send(APPEND, field(101, Path(path).read_bytes()))
        error = b"".join(self.receive(201)[2])
        assert not error, error
        self.send(FINISH)
        self.receive(202)

    def rows(self, sql):
        self.send(QUERY, field(103, field(1, sql.encode())))
        columns, values, is_last = 0, [], False
        while not is_last:
            result = self.receive(203)
            assert not any(result[2]), result[2]
            columns = columns or len(result[1])
            for batch in map(fields, result[3]):
                values += cells(batch)
                is_last = any(batch[6])
        return [tuple(values[at:at + columns]) for at in range(0, len(values), columns)]

    def value(self, sql):
        (value,), = self.rows(sql)
        return value

    def faults(self):
        return self.rows("select name, value from stats "
                         "where severity in ('error', 'data_loss') and value > 0")
