# SPDX-License-Identifier: MIT
"""A second decoder for the TLP filter. It follows docs/internals/codec-tlps.md."""
import collections
import dataclasses
import struct

U32, U64 = (1 << 32) - 1, (1 << 64) - 1
BLOCK, OPEN_READS, READ_FIELDS = 8192, 128, 0x7FFFF
LISTS = "requests answers further slots tags jumps widths lengths ranks gaps".split()


def require(condition, problem):
    if not condition:
        raise ValueError(problem)


def hashed(value):
    return (value * 0x9E3779B97F4A7C15 & U64) >> 54


def dwords(size):
    return size & 0x3FF or 1024


def lowest_bit(value):
    return (value & -value).bit_length() - 1


class Bits:
    def __init__(self, data):
        self.data, self.at = data, 0

    def take(self, count):
        start, self.at = self.at, self.at + count
        require(self.at <= 8 * len(self.data), "the bits run out")
        word = int.from_bytes(self.data[start // 8:self.bytes()], "little")
        return word >> start % 8 & (1 << count) - 1

    def bytes(self):
        return (self.at + 7) // 8

    def gamma(self):
        zeros = 0
        while not self.take(1):
            zeros += 1
        return (1 << zeros) + self.take(zeros)

    def symbols(self):
        count, found = self.gamma() - 1, collections.deque()
        require(count <= BLOCK, "a list is too long")
        if not count:
            return found
        symbol, lengths = -1, []
        for _ in range(self.gamma()):
            symbol += self.gamma()
            lengths.append((self.take(4), symbol))
        require(symbol < 256 and max(lengths)[0] <= 11 and
                sum(2 ** -length for length, _ in lengths) == 1, "a code is malformed")
        codes, code, before = {}, 0, 0
        for length, symbol in sorted(lengths):
            code <<= length - before
            codes[1 << length | code] = symbol
            code, before = code + 1, length
        for _ in range(count):
            code = 1
            while code not in codes:
                code = code << 1 | self.take(1)
            found.append(codes[code])
        return found


@dataclasses.dataclass
class Tags:
    base: int = 0
    last: int = 0
    span: int = 0
    rule: int = 0

    def widen(self, tag):
        self.span |= (1 << (tag | 1).bit_length()) - 1

    def index(self, tag):
        return (self.base + tag) % 4096


class Device:
    def __init__(self, number):
        self.reads, self.others, self.unseen = Tags(331 * number), Tags(331 * number + 2048), Tags()
        self.last_freed = self.busy = 0
        self.queue = collections.deque(maxlen=OPEN_READS)


class Context:
    device = follower = None
    head = place = prefix = reserved = half_answered = 0
    start = end = last_end = stride = last_jump = run_ends = 0
    offset = size = body = tail = tail_offset = chunk = mask = unseen_read = 0


class Decoder:
    def __init__(self, wide, running):
        self.wide, self.running = wide, running
        self.kind_at, self.length_at = (24, 0) if wide else (25, 11)
        self.t8, self.t9 = (19, 23) if wide else (23, 24)
        self.contexts = [Context() for _ in range(256)]
        self.devices, self.numbers = [Device(number) for number in range(64)], {}
        self.successors, self.next_starts = [0] * 4096, [0] * 1024
        self.paces = [(0, False)] * 1024
        self.shape = self.time = 0
        self.extra = self.lists = None

    def next(self, name):
        require(self.lists[name], f"the {name} run out")
        return self.lists[name].popleft()

    def number(self, symbol, plain, most=U32):
        if symbol >= plain:
            symbol = (1 << symbol - plain) + self.extra.take(symbol - plain)
        require(symbol <= most, "a number is too large")
        return symbol

    def length(self):
        return self.number(self.next("lengths"), 192, 1023)

    def patch(self):
        if not self.extra.take(1):
            return 0
        low, top = self.extra.take(5), self.extra.take(5)
        return (1 << top) + self.extra.take(top) << low & U32

    def spelled_tag(self, tags):
        step = self.number(self.next("tags"), 16, 1023)
        return step if step > tags.span else tags.last + step - 4 & tags.span

    def kind(self, head):
        return (head & U32) >> self.kind_at

    def tag_bits(self, tag):
        return (tag & 0xFF) << 40 | (tag >> 8 & 1) << self.t8 | (tag >> 9) << self.t9

    def choose(self, current, way):
        if way < 2:
            chosen = current.follower if way else current
        else:
            chosen = self.contexts[self.next("slots")]
            if way == 3:
                self.identify(chosen, current)
            current.follower = chosen
        require(chosen and chosen.device, "a slot is not in use")
        return chosen

    def identify(self, c, current):
        if not c.device:
            vars(c).update(vars(current))
        c.head ^= self.patch() | self.patch() << 32
        c.place ^= self.patch() | self.patch() << 32
        if self.wide:
            c.prefix ^= self.patch() | self.patch() << 32
            c.reserved ^= self.patch()
        number = self.numbers.setdefault(hashed(c.head >> 48), len(self.numbers))
        c.device, c.half_answered = self.devices[number % 64], False

    def request_tag(self, device, tags, code):
        if code == 3:
            tag = self.spelled_tag(tags)
        else:
            tags.rule = (tags.rule + code) % 3
            tag = (tags.last + 1 & tags.span, self.successors[tags.index(tags.last)],
                   min(lowest_bit(~device.busy), 63))[tags.rule]
        if code:
            tags.widen(tag)
        self.successors[tags.index(tags.last)] = tag
        tags.last = tag
        return tag

    def address(self, c, code):
        if code < 2:
            return c.start + c.stride if c.run_ends != code else c.end
        jump = self.next("jumps")
        if jump < 4:
            return (c.start + c.last_jump, c.last_end, self.next_starts[hashed(c.start)],
                    c.start)[jump]
        low, top = jump - 4, self.next("widths")
        require(low <= top <= 63, "a jump is malformed")
        field = self.extra.take(max(top - low, 1))
        distance = (field | 1) << low | 1 << top
        return c.start - distance if field & 1 else c.start + distance

    def follow_run(self, c, address):
        jump = address - c.start & U64
        if address == c.end and (c.offset == 0 or dwords(c.size) >= dwords(c.body)):
            c.body, c.offset = c.size, jump & U32
            return
        if jump == c.last_jump:
            c.stride = jump
        c.last_jump, self.next_starts[hashed(c.start)] = jump, address
        c.last_end, c.tail, c.tail_offset = c.end, c.size, c.offset
        c.start, c.offset = address, 0

    def request(self, c, op):
        device, is_read = c.device, not self.kind(c.head) & ~0x20
        tag = self.request_tag(device, device.reads if is_read else device.others, op & 3)
        address = self.address(c, op >> 2 & 3) & U64
        self.follow_run(c, address)
        code = op >> 4 & 3
        if code < 2:
            size = c.tail if (c.offset == c.tail_offset) != code else c.body
        else:
            size = self.length() | (c.size & ~0x3FF if code == 2 else self.extra.take(8) << 10)
        c.size, c.end = size, address + 4 * dwords(size) & U64
        c.run_ends = c.offset == c.tail_offset if size == c.tail else size != c.body
        length, first, last = size & 0x3FF, size >> 10 & 15, size >> 14
        if is_read:
            before, after = max(lowest_bit(first), 0), 4 - ((last or first) | 1).bit_length()
            device.busy |= 1 << tag % 64
            device.queue.append(tag << 19 | (address & 0x7C | before) << 12 |
                                4 * length - before - after & 0xFFF)
        return c.head | self.tag_bits(tag) | length << self.length_at | size >> 10 << 32, address

    def answered_read(self, c, op):
        device, rank = c.device, op & 15
        if rank == 15:
            tag = device.unseen.last = self.spelled_tag(device.unseen)
            device.unseen.widen(tag)
            read = tag << 19 | c.unseen_read & READ_FIELDS
        else:
            index = self.next("ranks") if rank == 14 else rank
            require(index < len(device.queue), "no such read is open")
            read = device.queue[index]
            del device.queue[index]
        if op & 16:
            read ^= self.patch() & READ_FIELDS
        if rank == 15:
            c.unseen_read = read
        return read >> 19, read >> 12 & 0x7F, read & 0xFFF

    def completion(self, c, op):
        device, (tag, lower, count) = c.device, self.answered_read(c, op)
        due, at = ((count - 1 & 0xFFF) + (lower & 3)) // 4 + 1, lower // 4
        if op & 32:
            length = self.length()
            c.mask = next(mask for mask in (31, 15, 0) if not at + dwords(length) & mask)
            c.chunk = dwords(length) + (at & c.mask)
        else:
            length = (due if due <= c.chunk else c.chunk - (at & c.mask)) & 0x3FF
        c.half_answered = dwords(length) < due
        if c.half_answered:
            device.queue.appendleft(tag << 19 | (4 * (at + dwords(length)) & 0x7F) << 12 |
                                    count - 4 * dwords(length) + (lower & 3) & 0xFFF)
        else:
            self.successors[device.reads.index(device.last_freed)] = tag
            device.last_freed = tag
            device.busy &= ~(1 << tag % 64)
        return c.head | self.tag_bits(tag) | length << self.length_at | lower << 32, c.place | count

    def headers(self, count):
        """For each entry, its words up to the time."""
        c, op = self.contexts[0], 3 << 6
        for _ in range(count):
            c = self.choose(c, op >> 6)
            if self.kind(c.head) & 0x3E == 0x0A:
                op = self.next("further" if c.half_answered else "answers")
                head, place = self.completion(c, op)
                words = [head & U32, place & U32, head >> 32, place >> 32]
            else:
                op = self.next("requests")
                head, place = self.request(c, op)
                halves = [place & U32, place >> 32]
                words = [head & U32, head >> 32, *halves[::-1 if self.kind(head) & 0x20 else 1]]
            yield [c.prefix & U32, c.prefix >> 32, *words, c.reserved] if self.wide else words

    def timed(self, words):
        shape = (words[2] if self.wide else words[0] & ~0x7FF) & ~self.tag_bits(0x300)
        index, self.shape = hashed(self.shape << 32 | shape), shape
        (usual, trusted), symbol = self.paces[index], self.next("gaps")
        if symbol < 8:
            gap, self.paces[index] = usual + symbol, (usual, True)
        else:
            gap = self.number(symbol - 8, 1)
            self.paces[index] = gap & 0xFFFF if not trusted or gap < usual else usual, False
        self.time = gap + self.time * self.running & U32
        if self.wide:
            return struct.pack("<8I", *words, self.time)
        return struct.pack("<4I", words[0] | self.time & 0x7FF, *words[1:])

    def block(self, source, count):
        self.extra, coded = Bits(source.take(source.number(3))), Bits(source.data[source.at:])
        self.lists = {name: coded.symbols() for name in LISTS}
        source.take(coded.bytes())
        entries = b"".join(map(self.timed, list(self.headers(count))))
        require(self.extra.bytes() == len(self.extra.data) and not any(self.lists.values()),
                "a block has something left over")
        return entries


def unfilter(source, raw_bytes, wide):
    """source is an axt_codec.Stream of the filtered bytes."""
    count, clock = raw_bytes // (32 if wide else 16), source.number()
    require(count and clock < 2, "there are no entries, or the clock is unknown")
    decoder = Decoder(wide, clock)
    blocks = [decoder.block(source, min(BLOCK, count - at)) for at in range(0, count, BLOCK)]
    return b"".join(blocks) + source.take(source.left())
