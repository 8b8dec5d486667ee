# SPDX-License-Identifier: MIT
"""The AST2600 guest with a mux and sensors on bus 4, and QEMU's own view of their traffic."""
import collections
import json
import re
import shutil
import socket

from bmc import Bmc
from product import CACHE

# The board has 16 controllers, so the mux's channels are the buses from 16 up.
DEVICES = ["pca9548,bus=aspeed.i2c.bus.4,address=0x70",
           "adm1272,id=hotswap,bus=aspeed.i2c.bus.4,address=0x10",
           "isl69259,id=regulator,bus=aspeed.i2c.bus.4,address=0x60",
           "at24c-eeprom,bus=aspeed.i2c.bus.4,address=0x5a,rom-size=4096",
           "tmp105,id=thermometer,bus=i2c.1,address=0x48",
           "at24c-eeprom,bus=i2c.2,address=0x51,rom-size=4096"]
DRIVERS = ["i2c-mux", "i2c-mux-pca954x", "lm75", "at24"]
# Debian's kernel has no driver for the adm1272. It is not told of 4-0060 and 4-005a at all.
CLIENTS = [(4, "pca9548 0x70"), (4, "adm1272 0x10"), (17, "tmp105 0x48"), (18, "24c32 0x51")]

Transfer = collections.namedtuple("Transfer", "address sent received")
Recording = collections.namedtuple("Recording", "capture output transfers")


def transfers_in(trace):
    """A transfer ends with a stop. QEMU traces none that no device acknowledged."""
    transfers, data = [], {"send": bytearray(), "recv": bytearray()}
    for step, address, byte in re.findall(
            r"i2c_\w+ (send|recv|finish)\(addr:(\w+)\)(?: data:(\w+))?", trace):
        if step == "finish":
            transfers.append(Transfer(int(address, 16), bytes(data["send"]), bytes(data["recv"])))
            data = {"send": bytearray(), "recv": bytearray()}
        else:
            data[step].append(int(byte, 16))
    return transfers


class I2cBoard(Bmc):
    def __init__(self, share):
        self.trace = share / "qemu-trace"
        super().__init__(share, [*(word for device in DEVICES for word in ("-device", device)),
                                 "-trace", "i2c_*", "-D", self.trace,
                                 "-qmp", f"unix:{share}/monitor,server=on,wait=off"])

    def bind_drivers(self):
        for driver in DRIVERS:
            module, = (CACHE / "vm/ast2600/root/lib/modules").rglob(f"{driver}.ko")
            shutil.copy(module, self.share)
            self.push(module.name)
            self.run(f"insmod /share/{module.name}")
        for bus, client in CLIENTS:
            self.run(f"echo {client} >/sys/bus/i2c/devices/i2c-{bus}/new_device")

    def set_reading(self, device, name, value):
        """Set what a device measures, through QEMU's monitor."""
        with socket.socket(socket.AF_UNIX) as monitor:
            monitor.connect(str(self.share / "monitor"))
            replies = (reply for reply in map(json.loads, monitor.makefile())
                       if "return" in reply or "error" in reply)
            for command, arguments in (
                    ("qmp_capabilities", {}),
                    ("qom-set", {"path": device, "property": name, "value": value})):
                monitor.sendall(json.dumps({"execute": command, "arguments": arguments}).encode())
                assert next(replies) == {"return": {}}

    def record(self, name, script, events="--preset i2c"):
        start = self.trace.stat().st_size
        # record's exit status is its own, so the script shows that it came to its end.
        output = self.run(f"auxtap record {events} -o /share/{name}.axt --"
                          f" sh -ec '{script}; touch {name}.done' && rm {name}.done")
        return Recording(self.pull(f"{name}.axt"), output,
                         transfers_in(self.trace.read_text()[start:]))
