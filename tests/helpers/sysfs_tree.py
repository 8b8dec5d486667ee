# SPDX-License-Identifier: MIT
"""Writes a made-up sysfs for SYSFS_PATH."""
from pathlib import Path


def write_tree(root, pmus, cpus):
    """pmus maps each PMU's name to its files. Returns the root's absolute path."""
    files = {f"devices/{pmu}/{name}": text
             for pmu, tree in pmus.items() for name, text in tree.items()}
    files.update({f"devices/system/cpu/{name}": cpus for name in ("online", "possible", "present")})
    for name, text in files.items():
        Path(root, name).parent.mkdir(parents=True, exist_ok=True)
        Path(root, name).write_text(f"{text}\n")
    bus = Path(root, "bus/event_source/devices")
    bus.mkdir(parents=True)
    for pmu in pmus:
        (bus / pmu).symlink_to(f"../../../devices/{pmu}")
    return str(Path(root).absolute())
