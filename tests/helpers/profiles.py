# SPDX-License-Identifier: MIT
"""A program with known stacks, and the way from a capture of it to perf's view."""
import collections
import os
import re

from product import AUXTAP, auxtap, perf, report, run

# main > outer > inner, which spins and makes system calls. With an argument, it first says
# "ready" and waits for the end of stdin. -DNO_FRAMES clears the register that x86 follows.
NESTED = r"""
#include <time.h>
#include <unistd.h>
__attribute__((noinline)) void inner(void)
{
    for (clock_t end = clock() + CLOCKS_PER_SEC / 2; clock() < end;)
        for (volatile int i = 0; i < 20000; i++) {
#ifdef NO_FRAMES
            __asm__ volatile("xor %%ebp, %%ebp" ::: "rbp");
#endif
        }
}
__attribute__((noinline)) void outer(void) { inner(); }
int main(int argc, char **argv)
{
    char go;
    if (argc > 1 && (write(1, "ready\n", 6) < 0 || read(0, &go, 1) < 0))
        return 1;
    outer();
    return 0;
}
"""
WHOLE_STACK = re.compile(r"inner\s+outer\s+main\s")


def build_nested(program, *flags, compiler="cc"):
    run(compiler, "-O0", "-g", "-Wl,--build-id", *flags, "-x", "c", "-o", program, "-",
        input=NESTED)
    return program


def script(capture, *words, status=0):
    auxtap("export", capture, "--to", "perf", "-o", "perf.data", "--force", status=status)
    return perf("script", *words).stdout


def run_commands(commands):
    """Run the commands that report prints, and return all their output."""
    path = f"{AUXTAP.parent}:{os.environ['PATH']}"
    return "".join(run("sh", "-c", command, env={**os.environ, "PATH": path}).stdout
                   for command in commands)


def advised_report(capture, output="perf.data", **options):
    """Export, and run the perf command that export prints."""
    advice = auxtap("export", capture, "--to", "perf", "-o", output).stderr.splitlines()[-1]
    return run("sh", "-c", advice, **options).stdout


def comparable(binary, name):
    """The maps of modules overlap, and perf then names none, so all modules count as one."""
    if binary.startswith("[") and binary not in ("[kernel.kallsyms]", "[vdso]", "[unknown]"):
        return "a module"
    return None if re.fullmatch(r"\[.*|(0x)?[0-9a-f]{8,}|@plt", name) else name


def build_compared(program, *flags, prefix=""):
    """NESTED without the names on which perf and auxtap differ: IFUNCs, and those with no size."""
    build_nested(program, *flags, compiler=f"{prefix}gcc")
    names = re.findall(r": \w+ +(?:0 FUNC|0 NOTYPE|\w+ IFUNC) .* \d+ ([^$\s]+)$",
                       run("readelf", "-sW", program).stdout, re.M)
    run(f"{prefix}objcopy", *(f"--strip-symbol={name}" for name in names), program)
    return program


def assert_shares_equal_perfs(capture, *options):
    """Every function has the samples and the share that perf gives it. Returns the profile."""
    profile = report(capture, *options)["profile"]
    auxtap("export", capture, "--to", "perf", "-o", "perf.data", "--force")
    if os.path.exists("perf.data.kallsyms"):
        options += "--kallsyms", "perf.data.kallsyms"
    table = perf("report", "--stdio", "-q", "-g", "none", "--no-children", "-t", "\t", "-w",
                 "20,20,200,4000", "-F", "sample,period,dso,sym", *options).stdout
    ours, theirs = collections.Counter(), collections.Counter()
    for row in profile["by_symbol"]:
        name = comparable(row["binary"], row["name"])
        ours.update({(name, "samples"): row["samples"], (name, "share"): row["share"]})
    lines = re.findall(r"^ *(\d+) *\t *(\d+) *\t *(\S+) *\t *\[.\] (.*?) *$", table, re.M)
    total = sum(int(period) for _, period, *_ in lines)
    for samples, period, binary, name in lines:
        name = comparable(binary, name)
        theirs.update({(name, "samples"): int(samples), (name, "share"): int(period) / total})
    assert not {key: (ours[key], theirs[key]) for key in ours | theirs
                if abs(ours[key] - theirs[key]) > 1e-3}
    return profile


def registers(capture):
    """The names of the user registers in the last sample that has any."""
    lines = [line for line in script(capture, "-F", "uregs").splitlines() if ":0x" in line]
    return re.findall(r"(\w+):0x", lines[-1].lower())
