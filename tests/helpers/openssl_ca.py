"""An authority run with `openssl ca`, as a site that has its own would."""
from pathlib import Path

from collectors import HOST
from product import run

CONFIG = f"""
[ca]
default_ca = own
[own]
database = index.txt
new_certs_dir = .
certificate = ca.pem
private_key = ca.key
rand_serial = yes
crlnumber = crlnumber
default_md = sha256
default_days = 2
default_crl_days = 1
policy = any
[any]
organizationName = optional
commonName = supplied
[authority]
basicConstraints = critical,CA:TRUE
keyUsage = critical,keyCertSign,cRLSign
[collector]
extendedKeyUsage = serverAuth
subjectAltName = IP:{HOST}
[agent]
extendedKeyUsage = clientAuth
"""
NEW_KEY = {"ec": ["ec", "-pkeyopt", "ec_paramgen_curve:P-384"], "rsa": ["rsa:2048"]}


class Authority:
    def __init__(self, name, kind="ec", parent=None):
        self.folder, self.kind = Path(name).absolute(), kind
        self.folder.mkdir()
        self.ca, self.crl = self.folder / "ca.pem", self.folder / "ca.crl"
        for file, text in ("config", CONFIG), ("index.txt", ""), ("crlnumber", "01\n"):
            (self.folder / file).write_text(text)
        if parent:
            certificate, key = parent.issue(name, "authority")
            self.ca.write_text(certificate)
            (self.folder / "ca.key").write_text(key)
        else:
            self.request("ca", name, "-x509", "-out", self.ca)

    def request(self, file, name, *words):
        return run("openssl", "req", "-new", "-newkey", *NEW_KEY[self.kind], "-nodes", "-keyout",
                   self.folder / f"{file}.key", "-subj", f"/O=Lab/CN={name}", *words).stdout

    def command(self, *words):
        return run("openssl", "ca", "-batch", "-config", "config", *words, cwd=self.folder).stdout

    def issue(self, name, role):
        """Return the certificate, after the text that OpenSSL prints of it, and the key."""
        self.request(name, name, "-out", self.folder / f"{name}.csr")
        self.command("-in", f"{name}.csr", "-extensions", role, "-out", f"{name}.crt")
        return [(self.folder / f"{name}.{ending}").read_text() for ending in ("crt", "key")]

    def bundle(self, name, role, chain=True):
        certificate, key = self.issue(name, role)
        path = self.folder / f"{name}.pem"
        path.write_text(certificate + (self.ca.read_text() if chain else "") + key)
        return path

    def revoke(self, *names, dates=()):
        for name in names:
            self.command("-revoke", f"{name}.crt", "-crl_reason", "keyCompromise")
        self.command("-gencrl", "-out", self.crl, *dates)
        return self.crl
