# SPDX-License-Identifier: MIT
"""Synthetic I2C traffic, in the order in which the kernel traces its layers and muxes."""
from crafted_events import Events, US

QUICK, BYTE, BYTE_DATA, WORD_DATA, BLOCK_DATA, I2C_BLOCK_DATA = 0, 1, 2, 3, 5, 8
NAK, LOST_ARBITRATION, BAD_PEC, TIMEOUT = -6, -11, -74, -110
STEP_NS = 10 * US
STALE = b"\xee" * 34


def i2c_call(bus, address, write=None, read=None, error=0, within=()):
    """The events of one call, as (name, fields). Those of a mux's parent go within it."""
    messages = [(flags, data) for flags, data in enumerate((write, read)) if data is not None]
    fields = [dict(adapter_nr=bus, msg_nr=number, addr=address, flags=flags, len=len(data),
                   buf=data) for number, (flags, data) in enumerate(messages)]
    return [*(("i2c_read" if each["flags"] else "i2c_write", each) for each in fields), *within,
            *(("i2c_reply", each) for each in fields if each["flags"] and not error),
            ("i2c_result", dict(adapter_nr=bus, nr_msgs=len(fields), ret=error or len(fields)))]


def smbus_call(bus, address, protocol, command=0, data=b"", is_read=True, error=0, within=()):
    call = dict(adapter_nr=bus, addr=address, protocol=protocol, command=command)
    full = dict(call, len=len(data), buf=list(data + STALE[len(data):]))
    return [("smbus_read", call) if is_read else ("smbus_write", full), *within,
            *[("smbus_reply", full)] * (is_read and not error),
            ("smbus_result", dict(call, read_write=is_read, res=error))]


def switch(bus, address, error=0):
    return smbus_call(bus, address, BYTE, 2, is_read=False, error=error,
                      within=i2c_call(bus, address, b"\2", error=error))


def read_word(bus, address, command=0, error=0, parent=None, switches=()):
    def on(number, within=()):
        return i2c_call(number, address, bytes([command]), b"\xe7\x01", error, within)

    return smbus_call(bus, address, WORD_DATA, command, b"\xe7\x01", error=error,
                      within=on(bus, [*switches, *(on(parent) if parent else ())]))


def probe(bus, address, error):
    return smbus_call(bus, address, QUICK, is_read=False, error=error,
                      within=i2c_call(bus, address, b"", error=error))


def target(bus, address, data, is_read=False):
    """The events of one message to the machine itself."""
    read_requested, write_requested, read_processed, write_received, stop = range(5)
    steps = ([(read_processed if at else read_requested, byte) for at, byte in enumerate(data)]
             if is_read else [(write_requested, None), *((write_received, byte) for byte in data)])
    return [("i2c_slave", dict(adapter_nr=bus, addr=address, event=event, len=byte is not None,
                               buf=[STALE[0] if byte is None else byte]))
            for event, byte in [*steps, (stop, None)]]


class Traffic(Events):
    """Each event comes STEP_NS after the last. Task 42 is sensord, and 43 i2cdetect."""

    def __init__(self, *systems):
        super().__init__(*systems or ("i2c", "smbus"))
        self.comm(1, 42, b"sensord")
        self.comm(2, 43, b"i2cdetect")

    def play(self, *calls, tid=42, pause_ns=0):
        self.now_ns += pause_ns
        for name, fields in (event for call in calls for event in call):
            if any(known.endswith(":" + name) for known in self.names):
                self.hit(self.now_ns + STEP_NS, name, tid=tid, **fields)
        return self
