# SPDX-License-Identifier: MIT
"""Takes perf.data apart, and makes its records, with no help from auxtap or from perf."""
import collections
import struct

LOST, COMM, EXIT, SAMPLE, MMAP2, AUX = 2, 3, 4, 9, 10, 11
ATTR, EVENT_TYPE, TRACING_DATA, BUILD_ID, FINISHED_ROUND = 64, 65, 66, 67, 68
AUXTRACE_INFO, AUXTRACE, TIME_CONV, FEATURE = 70, 71, 79, 80
BUILD_IDS, HOSTNAME, INDEX = 2, 3, 18
IP_TID_TIME_CPU_IDENTIFIER = 0x10087
SAMPLE_ID_ALL = 1 << 18

Record = collections.namedtuple("Record", "type at whole payload")


def record(kind, body, misc=0):
    body += bytes(-len(body) % 8)
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def attr(pmu, config=0):
    return struct.pack("<IIQQQQQ", pmu, 136, config, 1, IP_TID_TIME_CPU_IDENTIFIER, 0,
                       SAMPLE_ID_ALL).ljust(136, b"\0")


def sample_id(event_id, time_ns=0):
    return struct.pack("<IIQQQ", 42, 42, time_ns, 0, event_id)


def sample(event_id, time_ns):
    return record(SAMPLE, struct.pack("<QQIIQQ", event_id, 0x1000, 42, 42, time_ns, 0), misc=2)


def walk(data, at, end):
    while at < end:
        kind, _, size = struct.unpack_from("<IHH", data, at)
        width = {AUXTRACE: 8, TRACING_DATA: 4}.get(kind, 0)
        payload_end = at + size + int.from_bytes(data[at + 8:at + 8 + width], "little")
        assert size >= 8 and payload_end <= end
        yield Record(kind, at, data[at:at + size], data[at + size:payload_end])
        at = payload_end


class PerfData:
    def __init__(self, data):
        magic, header_bytes = struct.unpack_from("<8sQ", data)
        assert magic == b"PERFILE2"
        self.pipe = header_bytes == 16
        self.attrs, self.features = [], {}
        if self.pipe:
            self.records = list(walk(data, 16, len(data)))
            for entry in self.of_type(ATTR):
                end = 8 + struct.unpack_from("<I", entry.whole, 12)[0]
                self.attrs.append((entry.whole[8:end], entry.whole[end:]))
            return

        def extent(at):
            offset, size = struct.unpack_from("<QQ", data, at)
            assert offset + size <= len(data)
            return data[offset:offset + size]

        entry, attrs_at, attrs_bytes, data_at, data_bytes = struct.unpack_from("<5Q", data, 16)
        for at in range(attrs_at, attrs_at + attrs_bytes, entry):
            self.attrs.append((data[at:at + entry - 16], extent(at + entry - 16)))
        self.records = list(walk(data, data_at, data_at + data_bytes))
        bitmap = int.from_bytes(data[72:104], "little")
        for index, bit in enumerate(bit for bit in range(256) if bitmap >> bit & 1):
            self.features[bit] = extent(data_at + data_bytes + 16 * index)

    def of_type(self, *kinds):
        return [entry for entry in self.records if entry.type in kinds]

    def content(self):
        """Every record and payload, less what only the pipe layout has."""
        return [(entry.whole, entry.payload) for entry in self.records
                if entry.type not in (ATTR, EVENT_TYPE, TRACING_DATA, BUILD_ID, FEATURE)]

    def events(self):
        """The ids, and the attrs as far as perf 6.1 knows them, less their size."""
        return [(attr[:4] + attr[8:128].ljust(120, b"\0"), ids) for attr, ids in self.attrs]

    def aux_by_queue(self):
        traces = sorted(self.of_type(AUXTRACE),
                        key=lambda entry: struct.unpack_from("<I", entry.whole, 32))
        return b"".join(entry.payload for entry in traces)

    def check_container(self):
        """Assert the rules that perf 6.1 and 6.12 hold a file to."""
        assert not self.pipe and HOSTNAME in self.features
        assert all(len(attr) == 128 == attr[4] for attr, _ in self.attrs)
        traces = self.of_type(AUXTRACE)
        index = b"".join(struct.pack("<QQ", entry.at, 48) for entry in traces)
        assert self.features.get(INDEX) == (struct.pack("<Q", len(traces)) + index
                                            if traces else None)
        order = [entry.type for entry in self.of_type(TIME_CONV, AUXTRACE_INFO, AUXTRACE)]
        assert order == sorted(order, key=[TIME_CONV, AUXTRACE_INFO, AUXTRACE].index)
