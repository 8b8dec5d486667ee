# SPDX-License-Identifier: MIT
"""Synthetic 4DW reads of one device, answered in any order, in shapes that ptt-devices lacks."""
import itertools
import random
import struct

READ, COMPLETION, REQUESTER, PAYLOAD = 0x00, 0x4A, 0x1B00, 256
PACKET = 512, 512, 476
TAG_RULES = {
    "lowest": lambda rng, free: min(free),
    "newest": lambda rng, free: free[-1],
    "oldest": lambda rng, free: free[0],
    "any": lambda rng, free: rng.choice(free),
}


def entry(rng, kind, size, tag, dw1, dw2):
    dw0 = kind << 25 | tag >> 8 << 23 | size // 4 << 11 | rng.randrange(3, 5)
    return struct.pack("<4I", dw0, dw1, dw2, 0)


def requests(rng, lengths, stride):
    """With no stride, the buffers are scattered."""
    for number in itertools.count():
        address = 0x7000_0000 + (number * stride if stride else rng.getrandbits(12) << 12)
        for length in lengths:
            yield address, length
            address += length


def entries(rng, tags, rule, wanted, burst):
    free, reads = list(tags), []
    while True:
        for address, length in itertools.islice(wanted, min(burst, len(free))):
            tag = TAG_RULES[rule](rng, free)
            free.remove(tag)
            reads.append((tag, address, length))
            yield entry(rng, READ, length, tag, REQUESTER << 16 | tag % 256 << 8 | 0xFF, address)
        while len(reads) > rng.randrange(3):
            tag, address, left = reads.pop(rng.randrange(len(reads)))
            size = left if left <= PAYLOAD else PAYLOAD - address % 64
            yield entry(rng, COMPLETION, size, tag, left,
                        REQUESTER << 16 | tag % 256 << 8 | address % 128)
            if size < left:
                reads.append((tag, address + size, left - size))
            else:
                free.append(tag)


def trace(count, tags=range(16), rule="oldest", lengths=PACKET, stride=2048, burst=8):
    rng = random.Random(1)
    source = entries(rng, tags, rule, requests(rng, lengths, stride), burst)
    return b"".join(itertools.islice(source, count))
