# SPDX-License-Identifier: MIT
"""The README, docs/ and --help name only what exists, and the first capture works as written."""
import functools
import re
import shlex

import pytest

from product import BUILD, ROOT, auxtap, make, run

README = ROOT / "README.md"
INTERNALS = ROOT / "docs/internals"
PAGES = [README, *sorted((ROOT / "docs").rglob("*.md"))]
FENCED = re.compile(r"^ *```.*?^ *```", re.M | re.S)
OUTPUT = re.compile(r"^auxtap: .*", re.M)
SHELL_OPERATORS = {"|", "||", "&", "&&", ";", "<", ">", ">>", ")"}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


@functools.cache
def helps():
    commands = re.findall(r"^  (\w+)  ", auxtap("--help").stdout, re.M)
    return {command: auxtap(command, "--help").stdout for command in commands}


def options_of(command):
    """Each spelling of an option, and whether the next word is its value."""
    rows = re.findall(r"^  (?:(-\w),|   ) (--[\w-]+)( \S)?", helps()[command], re.M)
    return {"--help": False,
            **{name: bool(value) for *names, value in rows for name in names if name}}


def code_lines(page):
    """The lines of its blocks, and its spans of code."""
    text = page.read_text().replace("\\\n", "")
    prose = FENCED.sub("", text)
    blocks = FENCED.findall(text) + re.findall(r"^    .*", prose, re.M)
    spans = [span.replace("\\|", "|") for span in re.findall(r"`([^`]+)`", prose)]
    return OUTPUT.sub("", "\n".join(blocks + spans)).splitlines()


def calls(program, lines):
    """The arguments of each call, up to the shell's next operator."""
    for line in lines:
        for call in re.finditer(rf"(?:^ *|[$#|&] |sudo )(?:build/)?{program} ", line):
            lexer = shlex.shlex(line[call.end():], posix=True, punctuation_chars=True)
            lexer.whitespace_split = True
            words = list(lexer)
            end = next((i for i, word in enumerate(words) if word in SHELL_OPERATORS), None)
            yield words[:end]


def unknown_words(words):
    """A synopsis counts too, without its brackets."""
    command, *rest = [word.strip("[].") for word in words]
    if command not in helps():
        return [] if command in ("--help", "--version") else [command]
    options, unknown = options_of(command), []
    while rest:
        word = rest.pop(0)
        if word == "--":
            return unknown + (unknown_words(["record", *rest]) if command == "pull" else [])
        if word.startswith("-") and word != "-":
            if word.split("=")[0] not in options:
                unknown.append(word)
            elif options.get(word):
                del rest[:1]
    return unknown


def mistakes(lines):
    return [(words, unknown) for words in calls("auxtap", lines)
            if (unknown := unknown_words(words))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    return re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", FENCED.sub("", page.read_text()))


@pytest.mark.parametrize("line, unknown", [
    ("auxtap recrod -a", "recrod"),
    ("    sudo build/auxtap record -a --duratoin 1s", "--duratoin"),
    ("desk$ dmesg | auxtap tlp --html x | head -1", "--html"),
    ("auxtap pull tty -o x -- -a --via y -- ls -l", "--via"),
])
def test_a_mistake_would_be_found(line, unknown):
    assert [found for _, found in mistakes([line])] == [[unknown]]


def test_every_command_has_examples_that_parse():
    assert {"record", "collect", "report"} <= set(helps())
    for command, text in helps().items():
        examples = text.partition("\nExamples:\n")[2].splitlines()
        assert command in [words[0] for words in calls("auxtap", examples)]
        assert not mistakes(examples)


@each_page
def test_commands_and_their_options_exist(page):
    assert not mistakes(code_lines(page))


@each_page
def test_links_and_anchors_resolve(page):
    for path, anchor in links(page):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), path


@each_page
def test_paths_in_the_tree_exist(page):
    paths = re.findall(r"(?<![\w/.])(?:agent|board|platform|proto|tests)/[\w/.@*-]*",
                       "\n".join(code_lines(page)))
    placeholder = re.compile("NAME|acme")
    assert not [path for path in paths
                if not placeholder.search(path) and not any(ROOT.glob(path.rstrip("/.")))]


def test_make_targets_exist():
    rules = set(re.findall(r"^([\w-]+):", make("-pq", "help", status=None).stdout, re.M))
    named = {words[0] for page in PAGES for words in calls("make", code_lines(page))
             if words and "=" not in words[0] and not words[0].startswith("-")}
    assert "demo" in named and named <= rules


def test_each_page_is_listed():
    listed = [index.parent / path for index in (README, INTERNALS / "README.md")
              for path in re.findall(r"^[|-] \[.*?\]\((.*?)\)", index.read_text(), re.M)]
    assert sorted(listed) == PAGES[1:]


def test_the_users_pages_stay_short():
    pages = [page for page in PAGES if page.parent != INTERNALS]
    assert sum(len(page.read_text().split()) for page in pages) < 15_000


def test_the_sources_name_pages_that_exist():
    sources = [path for folder in ("agent", "board", "platform", "proto", "tests")
               for path in (ROOT / folder).rglob("*") if path.is_file() and path.suffix != ".pyc"]
    named = {name.decode() for path in sources
             for name in re.findall(rb"docs/[\w/-]+\.md", path.read_bytes())}
    assert len(named) > 10 and [name for name in named if not (ROOT / name).exists()] == []


def test_the_first_capture_works_as_written(tmp_path):
    (tmp_path / "build").symlink_to(BUILD)
    lines = [line.replace("sudo ", "") for line in code_lines(README) if "stalls.axt" in line]
    runs = [run("sh", "-c", line, status=None) for line in lines]
    # On a busy machine the scheduler's events may outrun the agent, which is then exit status 3.
    assert all(done.returncode in (0, 3) for done in runs), runs
    outputs = [done.stdout for done in runs]
    assert len(outputs) == 3 and "Findings: " in outputs[1] and "sched:" in outputs[2]
