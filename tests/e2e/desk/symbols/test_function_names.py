# SPDX-License-Identifier: MIT
"""Where the names of functions come from, and when there must be none."""
import os
import platform
import shutil
import struct
from pathlib import Path

import axt
import perf_data
import pytest
from crafted_profiles import (BASE, KALLSYMS, LIBRARY, MODULE, TEXT, Samples, addresses_of,
                              build_id_of, build_library)
from product import auxtap, report, run

PATH = "/opt/app/libwork.so"
LONG_AGO, AFTER_THE_START = 1600000000, 1800000000


def stacks(capture, *words, **options):
    """Without their tasks, in the order of their first samples."""
    lines = auxtap("export", capture, "--to", "folded", "-o", "-", *words, **options).stdout
    return [line.split(";", 1)[1].rsplit(" ", 1)[0] for line in lines.splitlines()]


def needed(capture, *words):
    return {row["path"]: row["why"] for row in report(capture, *words)["profile"]["needed_files"]}


def place(file, path):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(file, path)


def here(**options):
    """A capture that was made on this machine."""
    made = Samples(host=platform.node(), **options)
    identity = made.sections[axt.IDENTITY, 0]
    made.sections[axt.IDENTITY, 0] = identity.replace(axt.text("aarch64"),
                                                      axt.text(platform.machine()))
    return made


def sampled_in(file, names, prefix="", path=PATH, made=None, **options):
    made, addresses = made or Samples(), addresses_of(file, prefix)
    made.load(7, file, path, **options)
    for name in names:
        made.sample(7, addresses[name])
    return made.save()


@pytest.mark.parametrize("prefix, flags", [
    ("", ""), ("", "-fcf-protection -Wl,-z,ibtplt"), ("", "-fuse-ld=lld"),
    ("aarch64-linux-gnu-", ""), ("arm-linux-gnueabihf-", "-marm"),
    ("arm-linux-gnueabihf-", "-mthumb"),
])
def test_functions_and_plt_entries_are_where_objdump_has_them(prefix, flags):
    names = ["hidden", "first", "imported@plt", "also_imported@plt", "first@plt"]
    capture = sampled_in(build_library("built", *flags.split(), prefix=prefix),
                         names, prefix)
    place("built", f"root{PATH}")
    assert stacks(capture, "--symfs", "root") == names


def test_of_two_names_the_plainer_is_shown():
    addresses = addresses_of(build_library("libwork.so"))
    capture = sampled_in("libwork.so", addresses.keys() & {"second", "__second"})
    assert stacks(capture, "--symfs", ".") == ["second"]


def test_a_label_names_only_code_that_lies_in_no_function():
    addresses = addresses_of(build_library("libwork.so", language="assembler", source="""
        .globl sizeless_alias
        .type work, @function
        sizeless_alias: work: nop
        inside: nop
        .size work, . - work
        outside: ret
    """))
    made = Samples()
    made.load(7, "libwork.so", PATH)
    for offset in -1, 0, 1:
        made.sample(7, addresses["inside"] + offset)
    rows = report(made.save(), "--symfs", ".")["profile"]["by_symbol"]
    assert [(row["name"], row["samples"]) for row in rows] == [("work", 2), ("outside", 1)]


@pytest.mark.parametrize("flags", [(), ("-fuse-ld=lld",)])
@pytest.mark.parametrize("where", ["root/usr/lib/debug/.build-id/{}/{}.debug",
                                   "root/opt/app/.debug/libwork.so",
                                   ".debug/.build-id/{}/{}/debug"])
def test_a_debug_file_names_code_with_or_without_its_binary(where, flags):
    capture = sampled_in(build_library("built", "-g", *flags), ["hidden", "first"])
    run("objcopy", "--only-keep-debug", "built", "debug")
    run("strip", "built")
    place("built", f"root{PATH}")
    assert stacks(capture, "--symfs", "root") == ["[libwork.so]", "first"]
    assert "stripped" in needed(capture, "--symfs", "root")[PATH]
    digits = build_id_of("built").hex()
    place("debug", where.format(digits[:2], digits[2:]))
    assert stacks(capture, "--symfs", "root") == ["hidden", "first"]
    os.remove(f"root{PATH}")
    assert stacks(capture, "--symfs", "root") == ["hidden", "first"]


def test_another_build_gives_no_name_and_the_report_asks_for_the_right_one():
    capture = sampled_in(build_library("built"), ["first"])
    assert needed(capture) == {PATH: "not found"}
    place(build_library("other", source=LIBRARY.replace("first", "wrong")), f"root{PATH}")
    assert stacks(capture, "--symfs", "root") == ["[libwork.so]"]
    assert (f"{PATH}, build id {build_id_of('built').hex()}: the file here is another build"
            in auxtap("report", capture, "--symfs", "root").stdout)
    digits = build_id_of("built").hex()
    place("built", f".debug/.build-id/{digits[:2]}/{digits[2:]}/elf")
    assert stacks(capture, "--symfs", "root") == ["first"]


@pytest.mark.parametrize("made, other_inode, modified, name", [
    (here, 0, LONG_AGO, "first"), (Samples, 0, LONG_AGO, "[built]"), (here, 1, LONG_AGO, "[built]"),
    (here, 0, AFTER_THE_START, "[built]"),
])
def test_without_a_build_id_only_the_very_file_serves(made, other_inode, modified, name):
    file = Path(build_library("built", "-Wl,--build-id=none")).resolve()
    os.utime(file, (modified, modified))
    capture = sampled_in(file, ["first"], path=file, made=made(),
                         inode=file.stat().st_ino + other_inode)
    assert stacks(capture) == [name]


def test_a_file_that_is_found_by_path_leads_to_its_debug_file():
    made = Samples()
    made.map(7, "/built", BASE, 1 << 20)
    made.sample(7, addresses_of(build_library("built"))["hidden"])
    run("objcopy", "--only-keep-debug", "built", "built.debug")
    run("strip", "built")
    assert stacks(made.save(), "--symfs", ".") == ["hidden"]


@pytest.mark.parametrize("spoil", [os.mkfifo, os.mkdir, lambda path: Path(path).touch(),
                                   lambda path: Path(path).write_bytes(b"\x7fELF\2\1" * 3)])
def test_what_is_no_elf_file_is_passed_over(spoil):
    capture = sampled_in(build_library("built"), ["first"])
    spoil("libwork.so")
    assert stacks(capture, "--symfs", ".") == ["[libwork.so]"]


def test_a_symfs_that_is_no_folder_is_refused():
    capture = sampled_in(build_library("built"), ["first"])
    assert "--symfs built: Not a directory" in auxtap("report", capture, "--symfs", "built",
                                                      status=2).stderr


def test_maps_follow_fork_exec_and_replacement():
    first = addresses_of(build_library("libwork.so"))["first"]
    made = Samples()
    made.load(7, "libwork.so", PATH)
    made.fork(8, 7)
    made.fork(9, 7)
    made.comm(9, "other", is_exec=True)
    made.map(7, "/gone", BASE, 1 << 20, build_id=b"gone")
    for pid in 7, 8, 9:
        made.sample(pid, first)
    assert stacks(made.save(), "--symfs", ".") == ["[gone]", "first", "[unknown]"]


def test_a_caller_is_named_by_its_call_and_not_by_what_follows():
    addresses = addresses_of(build_library("libwork.so"))
    made = Samples()
    made.load(7, "libwork.so", PATH)
    made.sample(7, addresses["first"], addresses["first"])
    assert stacks(made.save(), "--symfs", ".") == ["hidden;first"]


def test_cpp_names_go_through_cppfilt_where_it_exists():
    build_library("libwork.so", language="c++",
                  source="namespace db { template <int N> void scan(int) {}"
                         "template void scan<3>(int); }")
    mangled, = addresses_of("libwork.so")
    capture = sampled_in("libwork.so", [mangled])
    assert stacks(capture, "--symfs", ".") == ["db::scan<3>"]
    assert stacks(capture, "--symfs", ".", env={"PATH": "/nowhere"}) == [mangled]


def test_a_jit_map_names_anonymous_code():
    made = Samples()
    made.map(7, "//anon", BASE, 4096)
    for offset in 0x10, 0x110, 0x210:
        made.sample(7, BASE + offset)
    capture = made.save()
    Path("tmp").mkdir()
    Path("tmp/perf-7.map").write_text(f"{BASE:x} 20 old\n{BASE:x} 20 Lapp/Main;::run\r\n"
                                      f"0x{BASE + 0x100:x} 0x20 loop 12\n")
    assert stacks(capture, "--symfs", ".") == ["Lapp/Main:::run", "loop_12", "[perf-7.map]"]


@pytest.mark.parametrize("end", ["\r\n", "\r", " \t\n"])
def test_the_ends_of_a_list_s_lines_are_no_part_of_a_name(end):
    made = Samples(kallsyms=KALLSYMS.replace(b"\n", end.encode()))
    made.map(7, "//anon", BASE, 4096)
    made.sample(7, BASE + 0x100)
    made.kernel_map("[ext4]", MODULE, 4096)
    made.sample(7, kernel=[TEXT + 0x1ff, MODULE + 8])
    Path("tmp").mkdir()
    Path("tmp/perf-7.map").write_text(f"{BASE:x} 20 first{end}{BASE + 0x100:x} 20 run{end}")
    assert stacks(made.save(), "--symfs", ".") == ["run", "ext4_read;schedule"]


def test_a_function_that_a_jit_compiled_twice_is_one():
    made = Samples()
    made.map(7, "//anon", BASE, 4096)
    made.sample(7, BASE)
    made.sample(7, BASE + 0x100)
    Path("tmp").mkdir()
    Path("tmp/perf-7.map").write_text(f"{BASE:x} 20 run\n{BASE + 0x100:x} 20 run\n")
    assert stacks(made.save(), "--symfs", ".") == ["run"]


@pytest.mark.parametrize("made, modified, name", [
    (here, AFTER_THE_START, "run"), (here, LONG_AGO, None), (Samples, AFTER_THE_START, None)])
def test_the_jit_map_of_another_process_or_machine_is_not_used(made, modified, name):
    made, pid = made(), os.getpid()
    made.map(pid, "//anon", BASE, 4096)
    made.sample(pid, BASE)
    path = Path(f"/tmp/perf-{pid}.map")
    path.write_text(f"{BASE:x} 20 run\n")
    try:
        os.utime(path, (modified, modified))
        assert stacks(made.save()) == [name or f"[{path.name}]"]
    finally:
        path.unlink()


def test_kallsyms_names_the_kernel_and_its_modules_and_nothing_beyond():
    made = Samples(kallsyms=KALLSYMS)
    made.made_code("bpf_prog_filter", MODULE + 0x8000, 64)
    for address in TEXT + 0x1ff, TEXT + 0x300, MODULE + 8, MODULE + 0x8010:
        made.sample(7, kernel=[address])
    made.kernel_map("/lib/modules/nf-nat.ko.xz", MODULE, 4096)
    made.sample(7, kernel=[MODULE + 8])
    assert stacks(made.save()) == ["schedule", "[kernel.kallsyms]", "ext4_read", "bpf_prog_filter",
                                   "[nf_nat]"]


def test_a_module_is_named_where_the_map_of_another_covers_it():
    made = Samples(kallsyms=KALLSYMS + f"{MODULE + 0x2000:x} t jbd2_commit\t[jbd2]\n".encode())
    made.kernel_map("[jbd2]", MODULE + 0x2000, 0x1000)
    made.kernel_map("[ext4]", MODULE, 0x8000)
    made.sample(7, kernel=[MODULE + 0x2008])
    top, = report(made.save())["profile"]["by_symbol"]
    assert (top["name"], top["binary"]) == ("jbd2_commit", "[jbd2]")


def test_a_module_with_an_empty_name_names_nothing():
    made = Samples(kallsyms=KALLSYMS)
    made.kernel_map("", MODULE + 0x9000, 0x1000)
    made.sample(7, kernel=[MODULE + 0x9000])
    assert stacks(made.save()) == ["[]"]


def test_a_vmlinux_is_moved_to_where_the_kernel_ran():
    addresses = addresses_of(build_library("built", source=LIBRARY.replace("hidden", "_text")))
    made = Samples()
    made.describe(axt.FEATURE, perf_data.BUILD_IDS, perf_data.record(
        0, struct.pack("<i24s", -1, build_id_of("built")) + b"[kernel.kallsyms]\0", misc=1))
    made.kernel_map("[kernel.kallsyms]_text", TEXT, 4096)
    made.sample(7, kernel=[TEXT + addresses["first"] - addresses["_text"]])
    capture = made.save()
    assert needed(capture) == {"[kernel.kallsyms]": "not found"}
    place("built", "root/boot/vmlinux-6.12.0")
    assert stacks(capture, "--symfs", "root") == ["first"]
