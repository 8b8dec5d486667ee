# SPDX-License-Identifier: MIT
"""A real shell on a terminal, behind a relay that damages what passes in both directions."""
import os
import random
import select
import shutil
import subprocess
import threading
import tty
from pathlib import Path

from product import wait_until

PROMPT = "node:~# "
SHELLS = {"dash": ["dash", "-i"], "bash": ["bash", "--norc", "-i"], "ash": ["sh", "-i"]}


def busybox_without(applets, original, copy):
    """Debian's BusyBox runs its applets whatever PATH says, so they are renamed in a copy."""
    program = Path(original).read_bytes()
    for name in map(str.encode, applets):
        program = program.replace(b"\0%s\0" % name, b"\0%s_\0" % name[:-1])
    copy.write_bytes(program)
    copy.chmod(0o755)


class Damage:
    """One direction of the relay. Each figure is a probability."""

    def __init__(self, seed, lines=0.0, chars=0.0, flips=0.0, chatter=0.0):
        self.random = random.Random(seed)
        self.lines, self.chars, self.flips, self.chatter = lines, chars, flips, chatter
        self.losing, self.hits = False, 0

    def happens(self, chance):
        happens = chance and self.random.random() < chance
        self.hits += happens
        return happens

    def apply(self, data, line_end):
        out = bytearray()
        for byte in data:
            if self.happens(self.chatter):
                out += b"[  812.004417] i2c i2c-7: bus timeout #\r\n"
            if not self.losing and not self.happens(self.chars):
                out.append(self.random.randrange(0x21, 0x7f) if self.happens(self.flips) else byte)
            if byte == line_end:
                self.losing = self.happens(self.lines)
        return bytes(out)


class Console:
    """Runs words on one terminal, and offers another as path."""

    def __init__(self, words, **environment):
        self.desk, self.port = os.openpty()
        tty.setraw(self.port)
        self.path = os.ttyname(self.port)
        self.node, terminal = os.openpty()
        self.process = subprocess.Popen(
            [shutil.which("setsid"), "--ctty", *words], stdin=terminal, stdout=terminal,
            stderr=terminal, env={"TERM": "vt100", "PS1": PROMPT, **environment})
        os.close(terminal)
        self.typed, self.printed, self.open = bytearray(), bytearray(), True
        self.delivered = bytearray()  # What the desk's terminal has taken. It holds a few KiB.
        self.mend()
        self.thread = threading.Thread(target=self.relay, daemon=True)
        self.thread.start()

    def damage(self, seed, chatter=0.0, **chances):
        self.inward = Damage(seed, **chances)
        self.outward = Damage(-seed - 1000, chatter=chatter, **chances)

    def mend(self):
        self.damage(0)

    def relay(self):
        queued = {self.desk: bytearray(), self.node: bytearray()}
        for end in queued:
            os.set_blocking(end, False)
        while self.open:
            readable, writable, _ = select.select(
                list(queued), [end for end in queued if queued[end]], [], 0.05)
            if self.desk in readable:
                self.typed += (data := os.read(self.desk, 4096))
                queued[self.node] += self.inward.apply(data, ord("\r"))
            if self.node in readable:
                self.printed += (data := os.read(self.node, 4096))
                queued[self.desk] += self.outward.apply(data, ord("\n"))
            for end in writable:
                written = os.write(end, queued[end])
                if end == self.desk:
                    self.delivered += queued[end][:written]
                del queued[end][:written]

    def check_usable(self):
        """The shell itself takes commands and echoes them, and no variable of pull's is left."""
        self.mend()
        os.write(self.node, b"echo shell $$ $_a$_b$_c.\r")
        wait_until(lambda: b"shell %d .\r\n" % self.process.pid in self.printed, "the shell")
        assert b"echo shell $$" in self.printed

    def close(self):
        self.open = False
        self.thread.join()
        for end in self.desk, self.port, self.node:
            os.close(end)
        self.process.kill()
        self.process.wait()


def shell_console(shell, folder, hidden=(), programs=None):
    """A shell whose PATH has BusyBox's applets less the hidden ones, and the programs by name."""
    folder.mkdir()
    busybox_without(hidden, shutil.which("busybox"), folder / "busybox")
    links = {name: folder / "busybox"
             for name in subprocess.check_output([folder / "busybox", "--list"], text=True).split()}
    if shell != "ash":
        links["sh"] = links[shell] = shutil.which(shell)
    del links["busybox"]
    for name, target in {**links, **(programs or {})}.items():
        (folder / name).symlink_to(target)
    return Console(SHELLS[shell], PATH=str(folder))
