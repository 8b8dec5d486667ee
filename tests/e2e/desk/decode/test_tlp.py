# SPDX-License-Identifier: MIT
"""Decoding one TLP header: the tlp command, and the same headers inside a trace."""
import csv
import json
import re
import struct
import textwrap

import pytest

from product import CORPUS, auxtap, needs_corpus
from tlps import Entry, Trace, dumped, rows

MEANINGS = {
    "60000001 01001e0f 00000004 02810040": dict(
        type="MWr64", length_dw=1, requester="01:00.0", tag=0x1E, first_be=15, last_be=0,
        address="0x402810040"),
    "00880000 0100a5ff 80001000": dict(
        type="MRd32", length_dw=1024, requester="01:00.0", tag=0x3A5, address="0x80001000"),
    "04000001 0000010f 01000104": dict(type="CfgRd0", tag=1, target="01:00.0", register=0x104),
    "4a000020 01000000 00000500": dict(
        type="CplD", length_dw=32, completer="01:00.0", status="SC", byte_count=4096, tag=5),
    "0a000000 01002004 00000100": dict(type="Cpl", status="UR", byte_count=4, tag=1, length_dw=0),
    "30000000 01000033 00000000 00000000": dict(
        type="Msg", message="ERR_FATAL", routing="root", requester="01:00.0"),
    "6e000004 01000700 00000001 00000010": dict(
        type="CAS64", length_dw=4, tag=7, address="0x100000010"),
    "02000001 00000103 00000cf8": dict(type="IORd", address="0xcf8", first_be=3),
    "45000001 0000010f 02080010": dict(type="CfgWr1", target="02:01.0", register=0x10),
    "4d000001 01000200 00001000": dict(type="Swap32", address="0x1000"),
    "7b000010 010003ff 00000001 00000040": dict(type="DMWr64", bytes=64),
    "72000001 0100007f 02001234 00000000": dict(
        type="MsgD", message="Vendor_Defined_1", routing="id", target="02:00.0", bytes=4),
    "36000000 010000aa 00000000 00000000": dict(message="unknown", code=0xAA, routing="unknown"),
    "0a000000 0100e004 00000100": dict(status="unknown"),
    "40010001 0100420f 00001002": dict(steering_tag=0x42, ph=2, address="0x1000", first_be=15),
    "00010001 01000142 00001001": dict(steering_tag=0x42, ph=1, tag=1, first_be=None),
}


def decoded(*words, **options):
    return json.loads(auxtap("tlp", "--json", *words, **options).stdout)


def part(result, keys):
    return {key: result.get(key) for key in keys}


def header(text):
    return tuple(int(word, 16) for word in (text + " 0").split()[:4])


@pytest.mark.parametrize("words", MEANINGS)
def test_a_header_means_the_same_by_itself_and_in_both_formats(words):
    meaning = MEANINGS[words]
    assert [part(result, meaning) for result in decoded(*words.split())] == [meaning]
    for wide in False, True:
        assert part(rows(Trace(wide).tlps([header(words)]).saved())[0], meaning) == meaning


def test_8dw_keeps_the_attributes_and_the_pasid_and_4dw_does_not_claim_to():
    entry = Entry(header("6056f801 0100000f 00000001 00000000"), prefix=0x91C12345)
    meaning = dict(tc=5, at=2, relaxed_ordering=1, no_snoop=1, id_ordering=1, ln=1, digest=1,
                   poisoned=1, pasid=0x12345, privileged=1, execute=1)
    assert part(decoded("91c12345 6056f801 0100000f 00000001 00000000")[0], meaning) == meaning
    assert part(rows(Trace(True).tlps([entry]).saved())[0], meaning) == meaning
    assert dumped("trace.axt")[0].endswith(
        "tc=5 at=2 POISONED relaxed_ordering no_snoop id_ordering digest ln pasid=0x12345 "
        "privileged execute")
    assert not meaning.keys() & rows(Trace(False).tlps([entry]).saved())[0].keys()


def test_the_first_word_of_4dw_is_read_from_the_top():
    trace = Trace()
    trace.aux(bytes.fromhex("68872094 40000000 40000151 00000000") +
              struct.pack("<4I", 0x41010805, 0x010007FF, 1, 0))
    answer, request = rows(trace.saved())
    meaning = dict(type="CplD", so=1, length_dw=16, ticks=0x768, completer="00:00.0", status="SC",
                   byte_count=64, requester="51:00.1", tag=0, lower_address=0x40)
    assert part(answer, meaning) == meaning
    meaning = dict(type="MRd64", tag=0x207, length_dw=33, ticks=0x768 + 5, so=0)
    assert part(request, meaning) == meaning


def test_a_whole_8dw_entry_is_known_by_its_marker():
    words = "ffffffff 00000000 60000001 01001e0f 00000004 02810040 00000000 0004c033"
    assert decoded(*words.split())[0]["address"] == "0x402810040"


def test_what_is_no_tlp_is_shown_as_such():
    assert decoded("1b000001 0 0")[0] == dict(type="unknown", kind="unknown",
                                              words="1b000001 00000000 00000000")
    trace = Trace(True).tlps([header("1b000001 0 0")] * 3)
    trace.aux(bytes(32))
    lines = dumped(trace.saved())
    assert "not understood [ffffffff 00000000 1b000001" in lines[0]
    assert "unknown" in lines[3] and "MRd" not in lines[3]


@needs_corpus
def test_every_vector_of_the_corpus():
    with open(CORPUS / "tlp-vectors.tsv") as file:
        vectors = list(csv.DictReader(file, delimiter="\t"))
    assert len(vectors) >= 30
    for vector in vectors:
        words, form = vector["words"], vector["form"]
        meaning = dict(type=vector["type"], length_dw=int(vector["length_dw"]),
                       requester=vector["requester"], tag=int(vector["tag"], 16),
                       address=vector["address"].strip("-") or None)
        for key, value in (pair.split("=") for pair in vector["other"].split()):
            number = key in ("first_be", "last_be", "lower_address", "register", "code")
            meaning[key] = (int(value, 16) if number else int(value) if key == "byte_count"
                            else value)
        trace = Trace(form != "ptt4")
        trace.aux(struct.pack("<4I", *header(words)) if form == "ptt4" else
                  struct.pack("<8I", 0xFFFFFFFF, 0, *header(words), 0, 2))
        for result in rows(trace.saved()) + decoded(words, *["--4dw"][:form == "ptt4"]):
            assert part(result, meaning) == meaning


LOG = """\
[  12.5] pcieport 0000:00:1c.0: AER: Uncorrected (Non-Fatal) error received: 0000:03:00.0
[  12.6] nvme 0000:03:00.0: AER:   TLP Header: 40000001 0000000f 95e7f000 00000000
Dec 25 10:11:12 n1 kernel: pcieport 0000:80:02.0: DPC: TLP Header: 0x4a000001 0x01000004 \
0000000000 0x00000000
igb 0000:05:00.1:   TLP Header: 0x20000001 0x0501000f 0x00000001 0x00000040 E-E Prefixes: 0x91000007
00:1c.0 PCI bridge: Some Vendor Root Port (prog-if 00 [Normal decode])
\t\tHeaderLog: 00000000 00000000 00000000 00000000
06:00.0 Ethernet controller: Some Vendor Adapter
\tBus: primary=00, secondary=01
\t\tHeaderLog: 04000001 0000220f 01070000 9eece789"""


@pytest.mark.parametrize("saved", [
    LOG.encode(), LOG.replace("\n", "\r\n").encode(), LOG.encode("utf-16"),
    LOG.replace("[  12.6]", "x" * 10000 + " ").encode()], ids=["plain", "crlf", "utf-16", "long"])
def test_a_log_gives_each_header_with_the_device_that_logged_it(saved):
    done = auxtap("tlp", "--json", input=saved, text=False)
    assert [(result["line"], result["logged_by"], result["type"], result.get("pasid"))
            for result in json.loads(done.stdout)] == [
        (2, "0000:03:00.0", "MWr32", None), (3, "0000:80:02.0", "CplD", None),
        (4, "0000:05:00.1", "MRd64", 7), (9, "06:00.0", "CfgRd0", None)]
    assert b"1 log of only zeros" in done.stderr


WRITE, READ = "40000001 0300040f a0001000 00000000", "00000001 0300050f a0002000 00000000"
EVERY_KIND = f"""\
[   41.000001] pcieport 0000:30:02.0: AER: Uncorrected (Non-Fatal) error received: 0000:31:00.0
[   41.000002] nvme 0000:31:00.0: AER:   TLP Header: 0x{WRITE.replace(" ", " 0x")}
[   41.000003] {{1}}[Hardware Error]:   section_type: PCIe error
[   41.000004] {{1}}[Hardware Error]:   device_id: 0000:32:00.1
[   41.000005] {{1}}[Hardware Error]:   vendor_id: 0x8086, device_id: 0x1521
[   41.000006] {{1}}[Hardware Error]:   TLP Header: {READ}
irq/30-aerdrv-150 [002] ..... 41.000007: aer_event: 0000:33:00.0 PCIe Bus Error: \
severity=Uncorrected, non-fatal, Unsupported Request, \
TLP Header={{0x40000001,0x300040f,0xa0001000,0x0}}

34:00.1 Ethernet controller: Some Vendor Adapter
\tCapabilities: [100 v1] Advanced Error Reporting
\t\tHeaderLog: {READ}
"""
EVERY_HEADER = [("0000:31:00.0", WRITE), ("0000:32:00.1", READ), ("0000:33:00.0", WRITE),
                ("34:00.1", READ)]


def logged(text, **options):
    return [(result.get("logged_by"), result["words"]) for result in decoded(input=text, **options)]


@pytest.mark.parametrize("passed_on", [
    EVERY_KIND, textwrap.indent(EVERY_KIND, "> "), textwrap.indent(EVERY_KIND, ">> | "),
    textwrap.indent(EVERY_KIND, "    "), EVERY_KIND.replace(" ", "\xa0"),
    EVERY_KIND.replace("\n", " "), EVERY_KIND.replace("\n", "\n\n"),
    re.sub(r"Header|AER|[\d:]+\.1", "\x1b[01;31m\x1b[K\\g<0>\x1b[m\x1b[K", EVERY_KIND)],
    ids=["plain", "quoted", "nested", "indented", "web", "one line", "double-spaced", "coloured"])
def test_a_log_reads_the_same_however_it_was_passed_on(passed_on):
    assert logged(passed_on) == EVERY_HEADER


def test_one_line_of_any_length_gives_all_its_headers():
    assert logged(EVERY_KIND.replace("\n", " ") * 300) == EVERY_HEADER * 300


def test_a_mail_may_wrap_a_log_at_any_width():
    mail = "".join(textwrap.fill(line, width, initial_indent="> ", subsequent_indent="> ",
                                 break_long_words=False) + "\n"
                   for width in range(50, 121) for line in EVERY_KIND.splitlines())
    assert logged(mail) == EVERY_HEADER * 71


def test_a_terminal_may_wrap_a_header_within_any_word():
    for line, header in zip(EVERY_KIND.splitlines()[1::5], EVERY_HEADER[::2]):
        cuts = range(line.index("TLP Header") + len("TLP"), len(line))
        assert logged("".join(f"{line[:cut]}\n{line[cut:]}\n" for cut in cuts)) == (
            [header] * len(cuts))


@pytest.mark.parametrize("cut, next_line", [
    (3, "Dec 25 10:11:12 n1 kernel: eth0: up"), (4, "2026-12-25 10:11:12 eth0: up"),
    (4, "0000:03:00.0 Ethernet controller"), (8, "20261225 10:11:12 eth0: up")])
def test_a_cut_header_is_not_completed_from_an_unrelated_line(cut, next_line):
    assert logged(f"TLP Header: {WRITE[:-cut]}\n{next_line}\n", status=3) == []


def test_a_header_with_no_device_does_not_get_an_earlier_one():
    log = (EVERY_KIND + f"10:11:12.5 TLP Header: {WRITE}\n"
           f"{{2}}[Hardware Error]: section_type: PCIe error\n"
           f"{{2}}[Hardware Error]: TLP Header: {READ}")
    assert logged(log) == EVERY_HEADER + [(None, WRITE), (None, READ)]


def test_the_tracepoint_of_newer_kernels_has_prefixes_and_zeros():
    header, = decoded(input="aer_event: 0000:05:00.1 PCIe Bus Error: TLP Header={0x20000001,"
                      "0x501000f,0x1,0x40,0x91000007" + ",0x0" * 9 +
                      "}\nTLP Header=Not available\n")
    assert (header["address"], header["pasid"]) == ("0x100000040", 7)


@pytest.mark.parametrize("line, why", [
    ("TLP Header: 40000001 0000000f 95e7", "expected four words"),
    ("TLP Header: 40000001 0000000f 95e7f000 0000", "expected four words"),
    ("TLP Header (Flit): 0x60000001 0x00000001 0x00000001 0x00000001", "flit-mode"),
])
def test_a_header_that_cannot_be_read_is_named_and_the_rest_are_shown(line, why):
    done = auxtap("tlp", "--json", input=f"{line}\n{LOG}", status=3)
    assert len(json.loads(done.stdout)) == 4
    assert "line 1: " in done.stderr and why in done.stderr


def test_a_log_with_no_header_gives_an_empty_list():
    done = auxtap("tlp", "--json", input="nothing here\n")
    assert json.loads(done.stdout) == [] and "lspci" in done.stderr


def test_words_of_zeros_are_said_to_be_an_empty_log():
    assert "empty log" in auxtap("tlp", 0, 0, 0, 0).stderr
    assert auxtap("tlp", 0, "f", 0).stderr == ""


def test_a_pasted_line_will_do_as_arguments():
    line = "TLP Header: 0x40000001 0x0000000f 0x95e7f000 0x00000000"
    assert decoded(line) == decoded(*line.split()) == decoded("40000001,f,95e7f000,0")


def test_a_pasted_line_keeps_its_prefix_and_may_have_the_zero_of_dpc():
    line = "igb 0000:05:00.1: TLP Header: 0x20000001 0x0501000f 0x00000001 0x00000040"
    meaning = dict(type="MRd64", address="0x100000040", pasid=7)
    assert part(decoded(line + " E-E Prefixes: 0x91000007")[0], meaning) == meaning
    line = "TLP Header: 0x4a000001 0x01000004 0000000000 0x00000000"
    assert decoded(line) == decoded(*line.split()) == decoded("4a000001 01000004 0 0")


def test_a_pasted_flit_mode_header_is_refused():
    done = auxtap("tlp", "TLP Header (Flit): 0x60000001 0x00000001 0x00000001 0x00000001", status=2)
    assert "flit-mode" in done.stderr and not done.stdout


@pytest.mark.parametrize("words, why", [
    ("60000001 01001e0f 00000004", "has 3 words, and needs 4"),
    ("40000001 0000000f 0 0 4", "has 1 word, and needs 3"),
    ("4000000g 0 0", '"4000000g"'), ("140000001 0 0", '"140000001"'), ("dmesg.txt", "<FILE"),
    ("--4dw 1 2 3", "needs 4"),
])
def test_bad_words_are_refused_before_anything_is_printed(words, why):
    done = auxtap("tlp", "--json", *words.split(), status=2)
    assert why in done.stderr and not done.stdout
