# SPDX-License-Identifier: MIT
"""Samples in a BPF program have its name in the export, whenever it was loaded."""
import itertools
import re
import signal
import subprocess
from pathlib import Path

import pytest

import axt
from crafted_profiles import MS, Samples
from product import AUXTAP, auxtap, run, wait_until
from profiles import script

# Loads a socket filter, which is attached to nothing, under the name that it is given. It says
# "ready", and after the end of stdin has the kernel run the filter for a while.
LOADER = r"""
#include <linux/bpf.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
enum { STEPS = 2000 };
struct bpf_insn code[STEPS] = { { BPF_LDX | BPF_W | BPF_MEM, BPF_REG_0, BPF_REG_1 } };
union bpf_attr load, test;
char packet[64];
int main(int argc, char **argv)
{
    for (int i = 1; i < STEPS - 1; i++)
        code[i] = (struct bpf_insn){ BPF_ALU64 | BPF_MUL | BPF_K, .imm = 12345 };
    code[STEPS - 1].code = BPF_JMP | BPF_EXIT;
    load.prog_type = BPF_PROG_TYPE_SOCKET_FILTER;
    load.insns = (long)code;
    load.insn_cnt = STEPS;
    load.license = (long)"MIT";
    strcpy(load.prog_name, argv[1]);
    test.test.prog_fd = syscall(SYS_bpf, BPF_PROG_LOAD, &load, sizeof(load));
    test.test.data_in = (long)packet;
    test.test.data_size_in = sizeof(packet);
    test.test.repeat = 1000;
    if (write(1, "ready\n", 6) < 0 || read(0, packet, 1) < 0)
        return 1;
    while (clock() < CLOCKS_PER_SEC / 5)
        if (syscall(SYS_bpf, BPF_PROG_TEST_RUN, &test, sizeof(test)))
            return 1;
}
"""
JIT = Path("/proc/sys/net/core/bpf_jit_enable")
MODULES = 0xffffffffc0000000
RECORD = "record", "-e", "cpu-clock", "-F", "1000"

pytestmark = pytest.mark.skipif(not JIT.exists() or JIT.read_text() == "0\n",
                                reason="this kernel does not compile BPF programs")


@pytest.fixture(autouse=True)
def loader(in_scratch_folder):
    run("cc", "-x", "c", "-o", "loader", "-", input=LOADER)


def load(start, name):
    process = start("./loader", name, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    with process.popen.stdout as said:
        assert said.readline() == b"ready\n"
    return process


def kernels_name(name):
    return re.search(rf"bpf_prog_\w+_{name}\b", Path("/proc/kallsyms").read_text())[0]


def let_run(process):
    process.popen.stdin.close()
    process.finish()


def symbols(capture):
    lines = [line.split() for line in script(capture, "-GF", "comm,ip,sym").splitlines()]
    return [line[2] for line in lines if line[0] == "loader"]


@pytest.mark.parametrize("under", [[], ["unshare", "--mount", "sh", "-c",
                                        'mount --bind /dev/null /proc/iomem && exec "$@"', "-"]],
                         ids=["root", "no iomem"])
def test_one_that_was_loaded_before(start, under):
    process = load(start, "earlier")
    name = kernels_name("earlier")
    agent = start(*under, AUXTAP, *RECORD, "-p", process.pid)
    agent.wait_for_start()
    let_run(process)
    agent.finish()
    found = symbols("auxtap.axt")
    assert found.count(name) > len(found) / 2


def test_two_that_are_loaded_in_turn_and_may_share_an_address():
    auxtap(*RECORD, "--", "sh", "-c", "./loader first; ./loader second")
    found = [symbol.split("_")[-1] for symbol in symbols("auxtap.axt")]
    assert min(found.count("first"), found.count("second")) > len(found) / 4


@pytest.mark.parametrize("round_ends_after", [None, 0, 1])
@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_a_program_replaces_those_whose_unloading_was_not_seen(order, round_ends_after):
    """Each CPU has its own buffer, so the loads may be stored in any order, or a round late."""
    places = [[("a", 0x100, 0x800)], [("b", 0x140, 0x40), ("c", 0x200, 0x100)], [("d", 0, 0x900)]]
    made = Samples()
    made.comm(7, "loader")
    made.made_code("neighbour", MODULES + 0x900, 0x100)
    start_ns = made.now_ns
    for turn in order:
        made.now_ns = start_ns + (1 + turn) * 100 * MS
        for name, offset, size in places[turn]:
            made.made_code(name, MODULES + offset, size)
            for address in offset, offset + size // 4, offset + size - 1, 0x900:
                made.sample(7, kernel=[MODULES + address])
        made.flush()
        if order.index(turn) == round_ends_after:
            made.records(b"", flags=axt.STARTS_ROUND)
    assert symbols(made.save()) == [
        each for name in "abcd" for each in (name, name, name, "neighbour")]


def test_a_flight_window_names_those_that_were_loaded_before_its_history(start):
    """The first window takes the history, and with it the records of both loads."""
    earlier = load(start, "earlier")
    agent = start(AUXTAP, *RECORD, "-a", "--flight", "--after", "0s", "--dumps", 2)
    agent.wait_for_start()
    later = load(start, "later")
    names = {kernels_name("earlier"), kernels_name("later")}
    agent.signal(signal.SIGUSR2)
    wait_until(Path("auxtap.axt").exists, "the first window")
    let_run(earlier)
    let_run(later)
    agent.signal(signal.SIGUSR2)
    agent.finish()
    assert names <= set(symbols("auxtap-2.axt"))
