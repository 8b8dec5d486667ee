# SPDX-License-Identifier: MIT
"""PCIe errors for a guest that has loaded the module aer_inject."""
import struct

BAD_TLP = 1 << 6


def bad_tlp(bus, slot):
    """A command that gives that slot's first function a correctable error."""
    request = struct.pack("<BBBx7I", bus, slot, 0, 0, BAD_TLP, *[0] * 5)
    octal = "".join(f"\\{byte:o}" for byte in request)
    return f"printf '{octal}' >/dev/aer_inject"
