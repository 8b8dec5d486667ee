# SPDX-License-Identifier: MIT
"""Writes lines of version 1 with no parity, so that a test sees every line that is misread."""
import string
import struct

import axt

DIGITS = (string.digits + string.ascii_uppercase + string.ascii_lowercase +
          "!#%()*+,-./:;<=>?[]_{|}").encode()
PAYLOAD, GROUP, LAST_GROUP = 49, 256, 1 << 23


def line(tag, number, data_lines, payload):
    packed = struct.pack("<I", tag | data_lines - 1 << 24) + number.to_bytes(3, "little") + payload
    words = struct.unpack("<15I", packed + struct.pack("<I", axt.crc32c(packed)))
    return b"@" + bytes(DIGITS[word // 85**place % 85] for word in words
                        for place in range(4, -1, -1))


def lines(data, tag=0x2bcdef):
    padding = PAYLOAD - len(data) % PAYLOAD
    data += bytes([padding]) * padding
    count = len(data) // PAYLOAD
    last = (count - 1) // GROUP * GROUP
    return [line(tag | LAST_GROUP * (n >= last), n, min(GROUP, count - n // GROUP * GROUP),
                 data[n * PAYLOAD:(n + 1) * PAYLOAD]) for n in range(count)]
