# SPDX-License-Identifier: MIT
"""The rule of `make lint` that keeps each folder to what it may use, on a small tree."""
from pathlib import Path

import pytest

from product import ROOT, run

TREE = {
    "proto/base/text.c": "#include <string.h>\nint text(char *s) { return strlen(s); }",
    "proto/format/frame.c": "int text(char *); int frame(char *s) { return text(s); }",
    "platform/fs/file.c": ("#include <unistd.h>\nint text(char *);\n"
                        "int file(char *s) { return write(1, s, text(s)); }"),
    "agent/record.c": ("#include <stdlib.h>\nint file(void *), frame(char *);\n"
                       "int record(void) { return file(malloc(frame(0))); }"),
    "board/any/board.h": "/* Sizes. */\n#define BOARD_PMUS(X) \\\n\tX(core)\n",
}


def check(planted, status):
    for name, code in {**TREE, **planted}.items():
        for folder in Path(name).parent, Path("obj", name).parent:
            folder.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(code + "\n")
        if name.endswith(".c"):
            run("gcc", "-w", "-c", name, "-o", Path("obj", name).with_suffix(".o"))
    return run(ROOT / "tests/tools/check-layers", "nm", "obj", status=status).stderr


def call(function):
    return f"long {function}(); long planted(long n) {{ return {function}(n); }}"


def test_a_tree_that_keeps_the_rule_passes():
    assert check({}, status=0) == ""


@pytest.mark.parametrize("name, code, fault", [
    ("proto/a.c", call("malloc"), "may not use malloc"),
    ("proto/a.c", call("close"), "may not use close"),
    ("proto/a.c", call("file"), "may not use file of platform/fs/file.c"),
    ("proto/a.h", '#include "proto/../platform/file.h"', "may not include proto/../platform"),
    ("proto/a.h", '#define CALL __asm__ volatile("syscall");', "may not make a system call"),
    ("platform/a.c", call("record"), "may not use record of agent/record.c"),
    ("platform/a.c", call("frame"), "may not use frame of proto/format/frame.c"),
    ("platform/a.h", '#include "proto/format/frame.h"', "may not include proto/format/frame.h"),
    ("agent/a.c", call("close"), "may not use close"),
    ("agent/a.c", call("mbedtls_ssl_read"), "may not use mbedtls_ssl_read"),
    ("agent/a.h", "#include <unistd.h>", "may not include unistd.h"),
    ("agent/a.h", '#include "platform/tls/tls_internal.h"', "may not include platform/tls/tls_internal.h"),
    ("board/any/a.h", "static int start(void) { return 0; }", "may hold macros, but no code"),
])
def test_a_planted_fault_is_named(name, code, fault):
    said, _ = check({name: code}, status=1).splitlines()
    assert said.startswith(f"{name}: {name.partition('/')[0]}/ {fault}")
