# SPDX-License-Identifier: MIT
"""keygen --sign. The Redfish answers are synthetic, around requests from OpenSSL."""
import base64
import json
import ssl
from pathlib import Path

import pytest

import collectors
from collectors import AGENT, HOST, Collector
from product import KEPT, auxtap, info, run

keys = collectors.keys


def curve(name):
    return ["-newkey", "ec", "-pkeyopt", f"ec_paramgen_curve:{name}"]


def request(*options, name="node"):
    run("openssl", "req", "-new", *(options or curve("P-256")), "-nodes", "-subj", "/CN=admin",
        "-keyout", f"{name}.key", "-out", f"{name}.csr")
    return Path(f"{name}.csr")


def sign(keys, path, *words, status=0):
    return auxtap("keygen", "--dir", keys.folder, "--sign", path, *(words or ["--agent", "bmc"]),
                  status=status).stderr


def check_pair(pem, key="node.key"):
    """OpenSSL raises unless the certificate is for that key."""
    ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_cert_chain(pem, key)


def der_of(text):
    return base64.b64decode("".join(text.splitlines()[1:-1]))


def redfish(text):
    return json.dumps({"CSRString": text, "CertificateCollection": {
        "@odata.id": "/redfish/v1/Managers/bmc/NetworkProtocol/HTTPS/Certificates"}}, indent=2)


@pytest.mark.parametrize("options, noted", [
    (curve("P-256"), False), ([*curve("P-384"), "-sha384"], True), (["-newkey", "rsa:2048"], True)],
    ids=["P-256", "P-384", "RSA"])
def test_both_ends_connect_with_keys_of_their_own(keys, start, options, noted):
    assert ("minimal build" in sign(keys, request(*options))) == noted
    sign(keys, request(*options, name="lab"), "--renew", HOST)
    assert "PRIVATE" not in keys.pem("bmc").read_text() + keys.pem(HOST).read_text()
    collector = Collector(start, keys, more=["--key", "lab.key"])
    auxtap("send", KEPT / "codecs-0-to-3.axt", *collector.output(keys.pem("bmc")),
           "--key", "node.key")
    assert info(*collector.captures("bmc"))["complete"]


def test_a_request_chooses_neither_its_name_nor_its_role(keys):
    wishes = ["basicConstraints=critical,CA:TRUE", "extendedKeyUsage=critical,serverAuth",
              "subjectAltName=DNS:lab", "1.2.3.4=critical,ASN1:NULL"]
    sign(keys, request(*curve("P-256"), *[word for wish in wishes for word in ("-addext", wish)]))
    text = run("openssl", "x509", "-text", "-noout", "-in", keys.pem("bmc")).stdout
    assert "Subject: CN = bmc\n" in text and "CA:FALSE" in text and "Client Auth" in text
    assert not any(wish in text for wish in ("admin", "Server Auth", "DNS:", "1.2.3.4"))


def test_a_request_as_people_save_it(keys):
    text = request().read_text()
    answer = redfish(text)
    forms = [der_of(text), text.replace("CERTIFICATE", "NEW CERTIFICATE"), " ".join(text.split()),
             run("openssl", "req", "-text", "-in", "node.csr").stdout,
             "> " + text.replace("\n", "\r\n> "), answer, answer.encode("utf-16"),
             "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n\r\n" + answer,
             redfish(text.replace("\n", "\r\n")), json.dumps(text), json.dumps(answer),
             answer.replace("/", r"\/").replace("+", r"\u002B").replace("=", r"\u003d")
                   .replace("MI", r"\u004dI").replace(r"\n", r"\u000a")]
    for number, form in enumerate(forms):
        Path("saved").write_bytes(form if isinstance(form, bytes) else form.encode())
        sign(keys, "saved", "--agent", f"form{number}")
        check_pair(keys.pem(f"form{number}"))
    auxtap("keygen", "--dir", keys.folder, "--sign", "-", "--agent", "piped", input=answer)
    check_pair(keys.pem("piped"))


def test_the_wrong_version_that_openbmc_has_written(keys):
    def value(tag, content):
        return bytes([tag, 0x82, *len(content).to_bytes(2, "big")]) + content

    der = der_of(request().read_text())
    start = der.index(b"\x02\x01\x00")
    algorithm = bytes.fromhex("300a06082a8648ce3d040302")
    content = value(0x30, b"\x02\x01\x01" + der[start + 3:der.index(algorithm)])
    signature = run("openssl", "dgst", "-sha256", "-sign", "node.key", input=content,
                    text=False).stdout
    Path("saved").write_bytes(value(0x30, content + algorithm + value(0x03, b"\0" + signature)))
    sign(keys, "saved")
    check_pair(keys.pem("bmc"))


@pytest.mark.parametrize("options, cause", [
    (["-newkey", "rsa:1024"], "has 1024 bits"), (["-newkey", "ed25519"], "not P-256, P-384 or RSA"),
    (curve("secp224r1"), "not P-256"), (curve("P-521"), "not P-256"),
    ([*curve("P-256"), "-sha1"], "another hash")])
def test_an_unfit_request_is_refused_with_the_fix(options, cause):
    said = auxtap("keygen", "--dir", "keys", "--sign", request(*options), "--agent", "bmc",
                  status=1).stderr
    assert cause in said and "openssl req" in said
    assert not Path("keys").exists()


def test_what_is_no_sound_request_is_named(keys):
    text = request().read_text()
    for content, cause in ((der_of(text).replace(b"admin", b"Admin"), "signature"),
                           (text[:-60].encode(), "cut short"), (2 * text.encode(), "several"),
                           (keys.ca.read_bytes(), "holds a certificate"),
                           (Path("node.key").read_bytes(), "holds a private key"),
                           (b'{"error": {"code": "Base.1.8.1.InternalError"}}', "an error message"),
                           (b"", "holds no certificate request")):
        Path("saved").write_bytes(content)
        assert cause in sign(keys, "saved", status=1)
    for words in ["--list"], ["--agent", "a", "--agent", "b"]:
        assert "exactly one" in sign(keys, "node.csr", *words, status=2)
    assert not keys.pem("bmc").exists()


@pytest.mark.parametrize("lost", ["ledger.txt", f"{AGENT}.pem"])
def test_a_key_that_never_travelled_is_renewed_only_by_a_request(keys, lost):
    sign(keys, request(), "--renew", AGENT)
    (keys.folder / lost).unlink()
    assert "needs --sign" in auxtap("keygen", "--dir", keys.folder, "--renew", AGENT,
                                    status=1).stderr
    sign(keys, request(name="next"), "--renew", AGENT)
    check_pair(keys.pem(AGENT), "next.key")
