# SPDX-License-Identifier: MIT
"""A long-lived QEMU guest that runs shell commands on request."""
import itertools
import shutil
import subprocess
import time

from product import BUILD, CACHE, ROOT, has_started

BUILD_GUEST = ROOT / "tests/vm/build"
HOST_ADDRESS = "10.0.2.2"  # The host's loopback, as a guest sees it.
TIMEOUT = 300
# With a thread for each CPU, guests have oopsed as if QEMU 7.2 ran code that the kernel had patched
# away, which it does at the first perf event. On one thread, the BMC's second CPU stalls its boot.
ONE_THREAD = ["-accel", "tcg,thread=single"]


def root_port(slot, device=None):
    port = ["-device", f"pcie-root-port,id=rp{slot},addr={slot}.0,chassis=0x{slot}"]
    return port + (["-device", f"{device},bus=rp{slot}"] if device else [])


def drive(slot):
    return ["-blockdev", f"null-co,node-name=d{slot},read-zeroes=on",
            *root_port(slot, f"nvme,id=nvme{slot},drive=d{slot},serial={slot}")]


def arm64_server(cpu="max,pauth-impdef=on"):
    """QEMU's command for a server with two PCIe tracers (the edu functions), drives and a NIC."""
    return ["qemu-system-aarch64", "-M", "virt,gic-version=3", "-cpu", cpu, "-smp", "2",
            "-m", "1G", "-device", "edu,addr=0e.0", "-device", "edu,addr=0f.0",
            *drive(10), *drive(11), *root_port(12), *root_port(18, "e1000e,romfile="), *ONE_THREAD]


def intel_pc():
    """QEMU's command for a PC. perf records PT and BTS only on a CPU that says it is Intel's."""
    return ["qemu-system-x86_64", "-M", "q35", "-cpu", "Nehalem", "-smp", "2", "-m", "512M",
            *ONE_THREAD]


def export(tag, path, options=""):
    path = str(path).replace(",", ",,")
    return ["-virtfs",
            f"local,mount_tag={tag},path={path},security_model=none,multidevs=remap{options}"]


class Job:
    """A command that runs in the guest."""

    def __init__(self, guest, folder):
        self.guest, self.folder = guest, folder

    def text(self, name):
        path = self.folder / name
        return path.read_text(errors="replace") if path.exists() else ""

    @property
    def stdout(self):
        return self.text("stdout")

    @property
    def stderr(self):
        return self.text("stderr")

    @property
    def pid(self):
        """The shell's process id, which is the command's too if that begins with exec."""
        return int(self.guest.until(lambda: self.text("pid"), "the job's start"))

    def running(self):
        return not self.text("status")

    def signal(self, name):
        self.guest.run(f"kill -{name} {self.pid}")

    def wait(self):
        """Return the exit status."""
        return int(self.guest.until(lambda: self.text("status"), self.text("command")))

    def until(self, condition, what):
        """Wait for a condition that this job should bring about."""
        def check():
            assert self.running(), f"ended before {what}: {self.stderr}"
            return condition()
        return self.guest.until(check, what)

    def wait_for_start(self):
        """Return once record has enabled its events. A short one may have ended by then."""
        self.guest.until(lambda: has_started(self.stderr) or not self.running(),
                         "the start of the recording")
        assert has_started(self.stderr), f"ended before the start of the recording: {self.stderr}"


class Guest:
    """Boots guests/NAME on a machine, with a board's auxtap in PATH and share as /share."""
    after_reset = ["-no-reboot"]

    def __init__(self, name, machine, board, share, kernel_options="console=ttyAMA0"):
        files = CACHE / "vm" / name
        subprocess.run([BUILD_GUEST, name, files], check=True)
        self.share, self.jobs, self.numbers = share, [], itertools.count()
        shutil.copy(BUILD / board / "auxtap", share)
        with open(share / "console", "wb") as console:
            self.qemu = subprocess.Popen(
                ["setpriv", "--pdeathsig", "KILL",  # QEMU must not outlive a killed pytest.
                 *machine, "-nodefaults", "-display", "none", *self.after_reset,
                 "-serial", "stdio", "-kernel", files / "Image", "-initrd", files / "initrd",
                 "-append", f"{kernel_options} panic=-1 oops=panic quiet cryptomgr.notests",
                 "-netdev", "user,id=host,ipv6=off", *self.wiring(files)],
                stdin=subprocess.PIPE, stdout=console, stderr=subprocess.STDOUT, bufsize=0)

    def wiring(self, files):
        """QEMU's options for the devices through which the guest reaches the host."""
        return ["-device", "virtio-net,netdev=host,romfile=",
                *export("debian", files / "root", ",readonly=on"), *export("share", self.share)]

    def __enter__(self):
        try:
            self.until((self.share / "ready").exists, "the boot")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.qemu.kill()
        self.qemu.wait()

    def console(self):
        return (self.share / "console").read_text(errors="replace")[-8000:]

    def until(self, condition, what):
        """Poll until condition() is true, and return its value. A kernel oops ends the wait."""
        deadline = time.monotonic() + TIMEOUT
        while not (value := condition()):
            assert self.qemu.poll() is None, f"the guest died before {what}:\n{self.console()}"
            assert time.monotonic() < deadline, f"timed out on {what}:\n{self.console()}"
            time.sleep(0.05)
        return value

    def start(self, command):
        job = Job(self, self.share / f"job{next(self.numbers)}")
        job.folder.mkdir()
        (job.folder / "command").write_text(f"echo $$ >/share/{job.folder.name}/pid\n{command}\n")
        self.qemu.stdin.write(f"{job.folder.name}\n".encode())
        self.jobs.append(job)
        return job

    def run(self, command):
        """Run a command that must succeed, and return its output."""
        job = self.start(command)
        assert job.wait() == 0, f"{command}: {job.stderr}"
        return job.stdout

    def pull(self, name):
        """Return the host's path for a file in the guest's share."""
        return self.share / name

    def end_jobs(self):
        """Leave nothing running for the next test."""
        jobs, self.jobs = self.jobs, []
        for job in filter(Job.running, jobs):
            self.start(f"kill -KILL {job.pid}").wait()
            job.wait()
