# SPDX-License-Identifier: MIT
"""The rule of `make lint` that keeps each folder to what it may use, on a small tree."""
from pathlib import Path

import pytest

from product import ROOT, run

TABLE = ('#include "board.h"\n#define DECLARE(name) extern const int name##_row;\n'
         "#define ADDRESS(name) &name##_row,\n"
         "BOARD_PMUS(DECLARE)\nconst int *const rows[] = { BOARD_PMUS(ADDRESS) };\n")
TREE = {
    "proto/base/text.c": "#include <string.h>\nint text(char *s) { return strlen(s); }",
    "proto/format/frame.c": "int text(char *); int frame(char *s) { return text(s); }",
    "platform/fs/file.c": ("#include <unistd.h>\nint text(char *);\n"
                           "int file(char *s) { return write(1, s, text(s)); }"),
    "agent/node/plan/table.c": TABLE,
    "agent/node/pmu/core.c": ("const int core_row = 1, unlisted_row = 2;\n"
                              "int core_open(void) { return 0; }"),
    "agent/desk/report/report.c": "int report(void) { return 0; }",
    "agent/cli/record.c": ("#include <stdlib.h>\nint file(void *), frame(char *);\n"
                           "int core_open(void), report(void);\n"
                           "int record(void) { return file(malloc(frame(0))) + core_open(); }\n"
                           "int both_halves(void) { return core_open() + report(); }"),
    "board/any/board.h": "/* Sizes. */\n#define BOARD_PMUS(X) \\\n\tX(core)\n",
}


def check(planted, status):
    tree = {**TREE, **planted}
    for name, code in tree.items():
        for folder in Path(name).parent, Path("obj", name).parent:
            folder.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(code + "\n")
    for name in tree:
        if name.endswith(".c"):
            run("gcc", "-w", "-Iboard/any", "-c", name, "-o", Path("obj", name).with_suffix(".o"))
    return run(ROOT / "tests/tools/check-layers", "nm", "obj", status=status).stderr


def call(function):
    return f"long {function}(); long planted(long n) {{ return {function}(n); }}"


def test_a_tree_that_keeps_the_rule_passes():
    assert check({}, status=0) == ""


@pytest.mark.parametrize("name, code, fault", [
    ("proto/base/a.c", call("malloc"), "may not use malloc"),
    ("proto/base/a.c", call("close"), "may not use close"),
    ("proto/base/a.c", call("file"), "may not use file of platform/fs/file.c"),
    ("proto/base/a.h", '#include "proto/../platform/file.h"',
     "may not include proto/../platform"),
    ("proto/base/a.h", '#define CALL __asm__ volatile("syscall");', "may not make a system call"),
    ("platform/base/a.c", call("record"), "may not use record of agent/cli/record.c"),
    ("platform/base/a.c", call("frame"), "may not use frame of proto/format/frame.c"),
    ("platform/base/a.h", '#include "proto/format/frame.h"',
     "may not include proto/format/frame.h"),
    ("agent/base/a.c", call("close"), "may not use close"),
    ("agent/base/a.c", call("mbedtls_ssl_read"), "may not use mbedtls_ssl_read"),
    ("agent/base/a.h", "#include <unistd.h>", "may not include unistd.h"),
    ("agent/base/a.h", '#include "platform/tls/tls_internal.h"',
     "may not include platform/tls/tls_internal.h"),
    ("board/any/a.h", "static int start(void) { return 0; }", "may hold macros, but no code"),
])
def test_a_planted_fault_is_named(name, code, fault):
    said, _ = check({name: code}, status=1).splitlines()
    assert said.startswith(f"{name}: {name.partition('/')[0]}/ {fault}")


def address_of(symbol):
    return f"extern const int {symbol}; const int *const planted = &{symbol};"


@pytest.mark.parametrize("name, code, fault", [
    ("proto/base/a.h", '#include "proto/format/frame.h"',
     "may not include proto/format/frame.h: proto/format/ comes after proto/base/"),
    ("proto/base/a.c", call("frame"),
     "may not use frame of proto/format/frame.c: proto/format/ comes after proto/base/"),
    ("agent/node/link/a.h", '#include "agent/node/link/tls/sink.h"', "tls/ comes after"),
    ("agent/desk/base/a.h", '#include "agent/node/pmu/core.h"', "never use each other"),
    ("agent/desk/base/a.c", call("core_open"), "never use each other"),
    ("agent/node/pmu/a.h", '#include "agent/desk/report/report.h"', "never use each other"),
    ("agent/node/pmu/a.c", call("report"), "never use each other"),
    ("agent/a.h", "", "agent/ may hold only folders"),
    ("proto/a.c", "", "proto/ may hold only folders"),
    ("platform/notes.txt", "", "platform/ may hold only folders"),
    # Only a table reaches a later folder, and only for the rows in its list.
    ("agent/node/plan/a.c", address_of("core_row"), "may not use core_row"),
    ("agent/node/plan/table.c", TABLE + address_of("unlisted_row"), "may not use unlisted_row"),
    ("agent/node/plan/table.c", TABLE + call("core_open"), "may not use core_open"),
    ("agent/desk/base/a.c", TABLE, "never use each other"),
])
def test_a_breach_of_the_order_is_named(name, code, fault):
    said, _ = check({name: code}, status=1).splitlines()
    assert said.startswith(f"{name}: ") and fault in said


def test_a_circle_is_named_by_its_step_against_the_order():
    circle = {"agent/base/a.h": '#include "agent/cli/c.h"',
              "agent/store/b.h": '#include "agent/base/a.h"',
              "agent/cli/c.h": '#include "agent/store/b.h"'}
    said, _ = check(circle, status=1).splitlines()
    assert said.startswith("agent/base/a.h: may not include agent/cli/c.h")


@pytest.mark.parametrize("folder", ["agent/extra", "agent/node", "proto/base/extra"])
def test_a_folder_with_no_place_in_the_order_is_named(folder):
    assert check({f"{folder}/a.h": ""}, status=1).startswith(f"{folder}/: has no place")


def test_a_folder_with_too_many_modules_is_named():
    full = {f"agent/store/m{number}.h": "" for number in range(22)} | {"agent/store/m0.c": ""}
    assert check(full, status=0) == ""
    assert check({"agent/store/extra.h": ""}, status=1).startswith("agent/store/: has 23 modules")
