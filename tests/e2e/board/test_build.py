# SPDX-License-Identifier: MIT
"""What the Makefile delivers: each board's binary, and the demo."""
import os
import platform
import re
import shlex
import signal
import struct
import subprocess
from pathlib import Path

import pytest

import axt
import perf_data
from collectors import collector, keys  # noqa: F401
from crafted import raw, save
from crowd import OPENING
from main_job import BUSY_COMMAND
from product import AUXTAP, BUILD, ROOT, SIZE_LIMITS, auxtap, binary, info, make, perf, report, run

BOARDS = {"x86_64": "x86_64", "arm64": "aarch64", "ast2600": "arm", "ast2500": "arm",
          "minimal": "arm"}
DEMO_FAULTS = {"unanswered_read": 1, "failed_completion": 1, "error_message": 1}


def test_every_board_is_tested():
    assert {path.parent.name for path in ROOT.glob("board/*/board.mk")} == set(BOARDS)


@pytest.mark.parametrize("board", BOARDS)
def test_version_names_the_board_its_pmus_and_the_libraries(board):
    emulator = [] if BOARDS[board] == platform.machine() else [f"qemu-{BOARDS[board]}"]
    version = run(*emulator, binary(board), "--version").stdout
    for words in ("auxtap 0.2.0", f"board: {board}", "tracepoint", "musl 1.2.5",
                  "lz4 1.10.0", "Mbed TLS 3.6.6"):
        assert words in version
    assert ("software" in version) == (board != "minimal")
    assert ("hisi_ptt" in version) == (board == "arm64")


@pytest.mark.parametrize("board", BOARDS)
def test_the_binary_is_a_hardened_static_pie(board):
    elf = run("readelf", "-WhldS", binary(board)).stdout
    assert re.search(r"Type: +DYN", elf) and "GNU_RELRO" in elf
    assert re.search(r"GNU_STACK.* RW ", elf)
    for absent in ("INTERP", "NEEDED", "TEXTREL", ".symtab"):
        assert absent not in elf
    assert "__stack_chk_fail" in run("readelf", "-Ws", BUILD / board / "auxtap.debug").stdout


def test_no_command_keeps_a_large_static_buffer():
    """A recorder touches all of the program's variables, so each is resident in it."""
    [zeroed] = re.findall(r"^\.bss +(\d+)", run("size", "-A", AUXTAP).stdout, re.M)
    assert int(zeroed) <= 32 << 10


def test_relocated_data_is_read_only_at_run_time(start):
    agent = start(AUXTAP, "record", "-e", "cpu-clock", "--", "cat", stdin=subprocess.PIPE)
    agent.wait_for_start()
    lines = Path(f"/proc/{agent.pid}/maps").read_text().splitlines()
    mappings = [(*(int(address, 16) for address in words[0].split("-")), words[1])
                for words in map(str.split, lines) if words[-1] == str(AUXTAP.resolve())]
    agent.popen.stdin.close()
    agent.finish()
    relro = re.search(r"GNU_RELRO +\S+ (\S+)", run("readelf", "-Wl", AUXTAP).stdout)[1]
    address = mappings[0][0] + int(relro, 16)
    assert [rights for first, end, rights in mappings if first <= address < end] == ["r--p"]


@pytest.mark.parametrize("board", BOARDS)
def test_the_binary_fits_its_budget(board):
    assert binary(board).stat().st_size <= SIZE_LIMITS[board]


def test_the_arm64_binary_suits_a_kernel_with_64_kib_pages():
    page = 64 << 10
    headers = [line.split() for line in run("readelf", "-Wl", binary("arm64")).stdout.splitlines()]
    segments = [(words[0], *(int(words[at], 16) for at in (1, 2, 5))) for words in headers
                if words[:1] in (["LOAD"], ["GNU_RELRO"])]
    *loads, (kind, _, relro, relro_bytes) = segments
    assert kind == "GNU_RELRO" and (relro + relro_bytes) % page == 0
    for (_, _, before, size), (_, offset, address, _) in zip(loads, loads[1:]):
        assert (before + size - 1) // page < address // page and (address - offset) % page == 0


def test_the_ast2500_binary_runs_on_an_arm1176_without_floating_point(collector):  # noqa: F811
    attributes = run("readelf", "-A", binary("ast2500")).stdout
    assert "Tag_CPU_arch: v6KZ" in attributes
    assert "Tag_FP_arch" not in attributes
    arm1176 = ("qemu-arm", "-cpu", "arm1176")
    assert run(*arm1176, binary("ast2600"), "--version", status=None).returncode == -signal.SIGILL

    auxtap("record", "-e", "cpu-clock", "-o", "sent.axt", "--", *BUSY_COMMAND)
    run(*arm1176, binary("ast2500"), "send", "sent.axt", *collector.output())
    assert info(collector.capture())["samples"] == info("sent.axt")["samples"] > 0


@pytest.mark.parametrize("board", ["arm64", "ast2600", "ast2500"])
@pytest.mark.parametrize("form, codecs", [("4dw", {2, 6}), ("8dw", {3, 7})])
def test_what_each_compiler_encodes_is_read_back(board, form, codecs):
    """The short block takes the other codec where the board has both."""
    emulator = [] if BOARDS[board] == platform.machine() else [f"qemu-{BOARDS[board]}"]
    run(ROOT / "tests/tools/ptt-workload", "trace.data", "--format", form, "--mib", 1)
    trace = raw("trace.data")
    save("blocks.data", OPENING, *(
        perf_data.record(perf_data.AUXTRACE, struct.pack("<QQ24x", len(block), offset)) + block
        for offset, block in ((0, trace[:16000]), (16000, trace[16000:]))))
    run(*emulator, binary(board), "record", "--replay", "blocks.data")
    assert raw("auxtap.axt") == trace
    used = axt.codecs(Path("auxtap.axt").read_bytes())
    assert used & codecs == (codecs if board == "arm64" else {min(codecs)})


def test_an_unknown_board_is_refused_with_the_choices():
    assert "arm64" in make("BOARD=pdp11", status=2).stderr


def check_the_demos_trace_and_report(output, folder):
    stored, page = folder / "store/pcie", folder / "pcie.html"
    assert info(stored)["complete"]
    assert info(stored)["aux_bytes"] == info(folder / "synthetic.axt")["aux_bytes"] > 0
    counts = report(stored)["finding_counts"]
    assert {kind: count for kind, count in counts.items() if count} == DEMO_FAULTS
    assert "\n".join(auxtap("report", stored).stdout.splitlines()[:10]) in output
    assert str(page) in output
    assert "ERR_NONFATAL" in page.read_text()


@pytest.mark.parametrize("form", ["4dw", "8dw"])
def test_the_demos_traffic_is_legal_where_no_fault_is_planted(form):
    generator = AUXTAP.resolve().with_name("ptt-devices")
    make(os.path.relpath(generator, ROOT))
    Path("clean.axt").write_bytes(run(generator, "--format", form, text=False).stdout)
    assert info("clean.axt")["aux_bytes"] == 16 << 20
    assert report("clean.axt")["findings"] == []


def test_the_demo_names_its_stall_and_its_next_steps_work(tmp_path):
    output = make("--no-print-directory", "demo", f"DEMO={tmp_path}").stdout
    assert re.search(r"sensord.*lock.*backup", output.partition("The report on the stall")[2])
    check_the_demos_trace_and_report(output, tmp_path)

    exports = re.findall(r"^\S*auxtap export .*", output.partition("type next")[2], re.MULTILINE)
    assert len(exports) == 2
    for command in exports:
        run(*shlex.split(command), cwd=ROOT)
    assert "sensord" in perf("sched", "timehist", "-i", "live.data").stdout
    assert "Header DW3" in run("sh", "-c", "perf report -D -i pcie.data | head -200").stdout


def test_the_demo_without_permission_says_how_to_get_it_and_streams_the_trace(tmp_path):
    denied = ("strace", "-f", "--seccomp-bpf", "-o", os.devnull, "-e", "trace=perf_event_open",
              "-e", "inject=perf_event_open:error=EACCES")
    output = make("--no-print-directory", "demo", f"DEMO={tmp_path}", under=denied).stdout
    assert "No stall was recorded" in output and "sudo make demo" in output
    assert "store/live" not in output
    check_the_demos_trace_and_report(output, tmp_path)


MINIMAL = ("qemu-arm", BUILD / "minimal/auxtap")


@pytest.mark.parametrize("words, refusal", [
    ("list", 'this minimal build has no command "list"'),
    ("record -e kmsg --flight -o out.axt", "it has only -o tls://HOST:PORT"),
    ("record -e kmsg --flight -o console", "it has only -o tls://HOST:PORT"),
])
def test_the_minimal_board_refuses_what_it_lacks(words, refusal):
    binary("minimal")
    assert refusal in run(*MINIMAL, *words.split(), status=2).stderr


def test_the_minimal_board_delivers_a_window(start, collector):  # noqa: F811
    binary("minimal")
    words = (*MINIMAL, "record", "-e", "kmsg", *collector.output())
    assert "records only with --flight" in run(*words, status=2).stderr
    agent = start(*words, "--flight", "--dumps", 1)
    agent.wait_for("armed")
    agent.signal(signal.SIGUSR2)
    agent.finish()
    assert info(collector.capture())["trigger"] == "signal"
