# SPDX-License-Identifier: MIT
"""The installation, the packages and a fresh clone, each used away from the checkout."""
import filecmp
import functools
import os
import re
import shutil
import tarfile
from pathlib import Path

import pytest

from main_job import do_main_job
from product import AUXTAP, BUILD, CACHE, ROOT, auxtap, binary, make, run

pytestmark = pytest.mark.slow
HOST_BOARD = AUXTAP.resolve().parent.name
# It is cross-compiled, and optimised at link time.
BMC_BOARD = "ast2500"


@functools.cache
def packages(board):
    make("dist", f"BOARD={board}")
    return [BUILD / f"dist/auxtap-0.2.0-{board}{ending}" for ending in (".tar.gz", ".deb")]


def unpack(board):
    with tarfile.open(packages(board)[0]) as archive:
        assert {(member.uid, member.gid) for member in archive} == {(0, 0)}
    run("tar", "-xf", packages(board)[0])
    return Path(f"auxtap-0.2.0-{board}").resolve()


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def options_by_command(*program):
    commands = re.findall(r"^  (\w+)  ", run(*program, "--help").stdout, re.M)
    return {command: re.findall(r"^  (?:-\w,|   ) (--[\w-]+)",
                                run(*program, command, "--help").stdout, re.M)
            for command in commands}


def bash_offers(prefix, *words):
    script = ('. "$0"; COMP_WORDS=(auxtap "$@") COMP_CWORD=$#; _auxtap; echo "${COMPREPLY[@]}"')
    completion = prefix / "share/bash-completion/completions/auxtap"
    return run("bash", "-c", script, completion, *words).stdout.split()


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """The checkout's files, committed at its build time, cloned by URL and built."""
    packages(HOST_BOARD)
    origin, clone = tmp_path_factory.mktemp("origin"), tmp_path_factory.mktemp("clone")
    shutil.copytree(ROOT, origin, dirs_exist_ok=True, ignore=lambda folder, names: [
        name for name in names if name == ".git" or Path(folder, name) in (BUILD, ROOT / "build")])
    time = (BUILD / HOST_BOARD / "date").read_text().strip()
    git = ("git", "-C", origin, "-c", "user.name=test", "-c", "user.email=")
    for words in ("init",), ("add", "."), ("commit", "-m", "Test"):
        run(*git, *words, env={**os.environ, "GIT_COMMITTER_DATE": f"@{time} +0000"})
    run("git", "clone", origin.as_uri(), clone, umask=0o077)
    for goal, board in ("dist", HOST_BOARD), ("all", BMC_BOARD):
        make(goal, f"BOARD={board}", "BUILD=build", f"CACHE={CACHE}", tree=clone, umask=0o077,
             under=("env", "TZ=Asia/Tokyo", "CCACHE_DISABLE=1"))
    return clone


def test_install_honours_prefix_and_destdir(tmp_path):
    stage = tmp_path / "staging area"
    places = (f"DESTDIR={stage}", "PREFIX=/opt/trace")
    make("install", *places)
    prefix = stage / "opt/trace"
    assert run(prefix / "bin/auxtap", "--version").stdout == auxtap("--version").stdout
    assert files_in(prefix) == files_in(unpack(HOST_BOARD))
    unit = (prefix / "lib/systemd/system/auxtap@.service").read_text()
    assert "ExecStart=/opt/trace/bin/auxtap " in unit
    make("uninstall", *places)
    assert not files_in(stage)


def test_the_tarball_does_the_main_job(start):
    prefix = unpack(HOST_BOARD)
    documents = prefix / "share/doc/auxtap"
    for name, words in ("musl", "Rich Felker"), ("lz4", "Yann Collet"), ("mbedtls", "Apache"):
        assert words in (documents / "licenses" / name).read_text()
    assert files_in(documents / "examples") >= {"agent.conf", "collector.conf", "auxtap.init"}
    assert os.access(documents / "examples/fleet/auxtap-load", os.X_OK)
    do_main_job(start, prefix / "bin/auxtap")


def test_the_deb_installs_does_the_main_job_and_leaves(start, tmp_path):
    root = tmp_path / "root"
    for folder in "var/lib/dpkg", "etc":
        (root / folder).mkdir(parents=True)
    dpkg = ("dpkg", f"--root={root}", f"--log={os.devnull}", "--force-script-chrootless")
    run(*dpkg, "--install", packages(HOST_BOARD)[1])
    assert run(*dpkg, "--verify", "auxtap").stdout == ""
    assert files_in(root / "usr") >= {
        "share/man/man1/auxtap.1.gz", "lib/systemd/system/auxtap-collector.service",
        "lib/sysusers.d/auxtap.conf", "share/doc/auxtap/licenses/mbedtls"}
    do_main_job(start, root / "usr/bin/auxtap")
    run(*dpkg, "--purge", "auxtap")
    assert not files_in(root / "usr")


def test_a_bmc_package_is_for_its_cpu_and_has_no_collector():
    assert run("dpkg-deb", "-f", packages(BMC_BOARD)[1], "Architecture").stdout == "armel\n"
    prefix = unpack(BMC_BOARD)
    assert filecmp.cmp(prefix / "bin/auxtap", binary(BMC_BOARD), shallow=False)
    assert files_in(prefix / "lib") == {"systemd/system/auxtap@.service"}


def test_a_clone_does_the_main_job(start, clone):
    do_main_job(start, clone / "build" / HOST_BOARD / "auxtap")


def test_two_builds_of_one_commit_are_identical(clone):
    for ours in *packages(HOST_BOARD), binary(BMC_BOARD):
        assert filecmp.cmp(ours, clone / "build" / ours.relative_to(BUILD), shallow=False), ours


@pytest.mark.parametrize("board, emulator", [(HOST_BOARD, []), (BMC_BOARD, ["qemu-arm"])])
def test_the_manual_and_the_completions_have_the_boards_own_options(board, emulator):
    prefix = unpack(board)
    commands = options_by_command(*emulator, prefix / "bin/auxtap")
    assert "--event" in commands["record"] and ("collect" in commands) == (board == HOST_BOARD)

    manual = run("man", "--warnings", "-l", prefix / "share/man/man1/auxtap.1")
    assert manual.stderr == ""
    chapters = dict(re.findall(r"^AUXTAP (\w+)\n(.*?)(?=^\S)", manual.stdout, re.M | re.S))
    assert list(chapters) == [command.upper() for command in commands]
    headings = re.findall(r"^(\w.*):$", run(*emulator, prefix / "bin/auxtap", "record",
                                            "--help").stdout, re.M)
    assert re.findall(r"^   (\w.*)", chapters["RECORD"], re.M) == headings[1:]
    assert ("Flags of perf that have no effect" in headings) == (board == HOST_BOARD)
    assert (prefix / re.search(r"\S+README.md", manual.stdout)[0]).is_file()
    assert bash_offers(prefix, "") == [*commands, "--help", "--version"]
    for command, options in commands.items():
        assert re.findall(r"^ +(?:-\w, )?(--[\w-]+)", re.split(
            r"^   \w.*", chapters[command.upper()], 1, re.M)[1].partition("Examples")[0],
            re.M) == options
        assert bash_offers(prefix, command, "--") == [*options, "--help"]
        specs = run("zsh", "-fc", '_arguments() { print -rl -- "$@" }; words=(auxtap $1 -); '
                    'CURRENT=3; . $0', prefix / "share/zsh/site-functions/_auxtap", command).stdout
        assert re.findall(r"^\*(--[\w-]+)\[", specs, re.M) == options


def test_bash_completes_choices_and_leaves_files_and_commands_alone():
    prefix = unpack(HOST_BOARD)
    assert bash_offers(prefix, "export", "--to", "") == [
        "axt", "perf", "raw", "perfetto", "pcap", "pprof", "folded", "csv", "jsonl"]
    assert bash_offers(prefix, "record", "--call-graph", "d") == ["dwarf"]
    assert bash_offers(prefix, "record", "--ca", "") == []
    assert bash_offers(prefix, "record", "--", "make", "--") == []
