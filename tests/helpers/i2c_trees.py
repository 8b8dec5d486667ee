# SPDX-License-Identifier: MIT
"""The I2C section of a capture, whose entries are (entry, name, driver) as in sysfs."""
import struct

import axt

I2C = 15


def controller(bus):
    return [(f"i2c-{bus}", f"{0x1e78a080 + 0x80 * bus:x}.i2c-bus", "")]


def client(bus, address, name, driver=""):
    return [(f"{bus}-{address:04x}", name, driver)]


def mux(bus, address, first_bus, channels=8):
    """A PCA9548, whose channels are the buses from first_bus up."""
    return client(bus, address, "pca9548", "pca954x") + [
        (f"i2c-{first_bus + channel}", f"i2c-{bus}-mux (chan_id {channel})", "")
        for channel in range(channels)]


def describe_tree(capture, entries):
    capture.describe(I2C, 0, b"".join(axt.text(word) for entry in entries for word in entry))


def kept_tree(path):
    """The sorted entries of a capture file, or None if it has no such section."""
    sections, _ = axt.read(path.read_bytes())
    if (I2C, 0) not in sections:
        return None
    data, words = sections[I2C, 0], []
    while data:
        end = 4 + struct.unpack_from("<I", data)[0]
        words.append(data[4:end].rstrip(b"\0").decode())
        data = data[end:]
    return sorted(zip(*[iter(words)] * 3))
