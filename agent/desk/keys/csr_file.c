// SPDX-License-Identifier: MIT
#include "agent/desk/keys/csr_file.h"

#include <errno.h>
#include <stdlib.h>

#include "agent/base/credentials.h"
#include "agent/desk/keys/csr.h"
#include "platform/fs/file.h"
#include "platform/tls/base64.h"

#define P256_BITS 256

static enum status hint_new_request(void)
{
	hint("on the node: openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "
	     "-subj /CN=node -keyout node.key -out node.csr");
	hint("or ask Redfish's GenerateCSR for \"KeyPairAlgorithm\": \"EC\", \"KeyCurveId\": "
	     "\"prime256v1\"");
	return STATUS_FAILED;
}

static enum status refuse_other_text(const char *text, const char *path)
{
	if (strstr(text, "BEGIN CERTIFICATE-"))
		say("--sign: %s holds a certificate, and not a request for one", path);
	else if (strstr(text, "PRIVATE KEY-"))
		say("--sign: %s holds a private key, which should stay on the node, and no request",
		    path);
	else if (strstr(text, "\"error\""))
		say("--sign: %s holds an error message, and no CSRString", path);
	else
		say("--sign: %s holds no certificate request in PEM, DER or JSON", path);
	return hint_new_request();
}

static enum status find_parts(struct csr_file *csr, char *text, size_t bytes,
			      struct signed_bytes *parts, const char *path)
{
	struct span der = { csr->der, MIN(bytes, sizeof(csr->der)) };
	int error;

	memcpy(csr->der, text, der.bytes);
	if (csr_split(der, parts))
		return STATUS_OK;
	pem_tidy(text, bytes);
	error = csr_keep_base64(text);
	if (error == -ENOENT)
		return refuse_other_text(text, path);
	if (error == -E2BIG)
		return fail(
			"--sign: %s holds several requests; give each a file and a run of its own",
			path);
	der.bytes = error ? 0 : base64_decode(csr->der, sizeof(csr->der), text);
	if (!csr_split(der, parts))
		return fail(
			"--sign: the request in %s is cut short, damaged or larger than %s; copy it again",
			path, size_text(CSR_MAX_BYTES).text);
	return STATUS_OK;
}

static enum status check_parts(const struct signed_bytes *parts, const char *path)
{
	struct key_kind kind;

	switch (signature_check(parts, &kind)) {
	case 0:
		break;
	case -ENOKEY:
		say("--sign: the key in %s is not P-256, P-384 or RSA, so auxtap could not use it",
		    path);
		return hint_new_request();
	case -ERANGE:
		say("--sign: the RSA key in %s has %zu bits, expected %d to %d: fewer are weak, and "
		    "more do not fit in an agent's memory",
		    path, kind.bits, RSA_MIN_BITS, RSA_MAX_BITS);
		return hint_new_request();
	case -ENOTSUP:
		return fail(
			"--sign: %s is signed with RSA-PSS, or with another hash than SHA-256, SHA-384 or SHA-512; "
			"make it again with openssl req -sha256",
			path);
	default:
		return fail("--sign: the signature of %s is not from its key, so it was changed on "
			    "the way; copy it again",
			    path);
	}
	if (kind.is_rsa || kind.bits != P256_BITS)
		say("the key in %s is %s%zu; the minimal build of auxtap takes only P-256, at either "
		    "end of a link, but the others take this too",
		    path, kind.is_rsa ? "RSA " : "P-", kind.bits);
	return STATUS_OK;
}

enum status csr_file_load(struct csr_file *csr, const char *path)
{
	struct signed_bytes parts;
	enum status status;
	size_t bytes;
	char *text;
	int error =
		path_load(strcmp(path, "-") ? path : "/dev/stdin", PEM_MAX_BYTES, &text, &bytes);

	if (error == -EFBIG)
		return fail("--sign: %s is larger than %s", path, size_text(PEM_MAX_BYTES).text);
	if (error)
		return fail("--sign: cannot read %s: %s", path, error_text(error));
	status = find_parts(csr, text, bytes, &parts, path);
	free(text);
	if (!status)
		status = check_parts(&parts, path);
	csr->public_key = parts.public_key;
	return status;
}
