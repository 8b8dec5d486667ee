// SPDX-License-Identifier: MIT
#include "agent/base/credentials.h"

#include <errno.h>
#include <stdlib.h>

#include "agent/base/agent_name.h"
#include "platform/base/clock.h"
#include "platform/fs/file.h"
#include "proto/base/text.h"

struct pems {
	char *ca, *cert, *key;
};

size_t pem_tidy(char *text, size_t bytes)
{
	/*
	 * kept counts the characters so far, and solid those up to the last one that is not a
	 * blank.
	 */
	size_t kept = 0, solid = 0;

	for (size_t i = 0; i < bytes; i++) {
		char next = text[i];

		if (next == '\r' || next == '\n') {
			kept = solid;
			if (kept && text[kept - 1] != '\n')
				text[kept++] = '\n';
			solid = kept;
		} else if (next > ' ' && next <= '~') {
			text[kept++] = next;
			solid = kept;
		} else if (next == ' ' && kept && text[kept - 1] != '\n') {
			text[kept++] = next;
		}
	}
	explicit_bzero(text + solid, bytes - solid);
	return solid;
}

enum status pem_load(char **pem, const char *label, const char *path)
{
	size_t bytes;
	int error = path_load(path, PEM_MAX_BYTES, pem, &bytes);

	if (error == -EFBIG)
		return fail("%s %s is larger than %s", label, path, size_text(PEM_MAX_BYTES).text);
	if (error)
		return fail("cannot read %s %s: %s", label, path, error_text(error));
	pem_tidy(*pem, bytes);
	return STATUS_OK;
}

void pem_free(char *pem)
{
	if (pem)
		explicit_bzero(pem, strlen(pem));
	free(pem);
}

static enum status take_key(struct tls_credentials *credentials, const char *pem,
			    const struct credential_paths *paths)
{
	const char *path = paths->key ? paths->key : paths->cert;

	switch (tls_credentials_key(credentials, pem)) {
	case 0:
		return STATUS_OK;
	case -EKEYREJECTED:
		return fail("the key in %s does not belong to the first certificate in %s", path,
			    paths->cert);
	case -EACCES:
		return fail("the key in %s has a passphrase; remove it with openssl pkey", path);
	default:
		return fail("%s holds no RSA, P-256 or P-384 private key in PEM form%s", path,
			    paths->key ? "" : "; name the key's file with --key");
	}
}

static enum status take_pems(struct tls_credentials *credentials, enum tls_role role,
			     const struct pems *pems, const struct credential_paths *paths)
{
	const char *path = paths->ca;
	int error = tls_credentials_trust(credentials, pems->ca);

	if (!error) {
		path = paths->cert;
		error = tls_credentials_certificate(credentials, pems->cert);
	}
	if (error == -EKEYREJECTED && role == TLS_AGENT)
		return fail("%s is not meant for this role: it is not an agent's certificate; "
			    "auxtap keygen --agent NAME makes one",
			    path);
	if (error == -EKEYREJECTED)
		return fail("%s is not a collector's certificate; auxtap keygen --collector HOST "
			    "makes one",
			    path);
	if (error == -EBADMSG)
		return fail("%s holds no RSA, P-256 or P-384 certificate in PEM form", path);
	if (error)
		return fail("cannot load %s: %s", path, error_text(error));
	return take_key(credentials, pems->key ? pems->key : pems->cert, paths);
}

/* A recorder may not connect until its first window, and a refusal then would cost that window. */
static enum status review_for_agent(struct tls_credentials *credentials,
				    const struct credential_paths *paths)
{
	struct tls_review review;

	tls_credentials_review(credentials, &review);
	if (review.trusts_nobody)
		return fail(
			"--ca %s holds no CA's certificate that has not expired; give the ca.pem "
			"that signed the collector's, and check the clock",
			paths->ca);
	if (review.fault) {
		say("--cert %s: the certificate, or one above it, %s", paths->cert, review.fault);
		hint("check the clock; to renew a certificate, remove its file and run keygen again");
		return STATUS_FAILED;
	}
	if (!agent_name_valid(review.name))
		return fail(
			"--cert %s names the agent \"%s\", but a collector needs one common name of " AGENT_NAME_RULE,
			paths->cert, review.name);
	if (review.foreign)
		say("no CA in %s signed %s, so only a collector that trusts another will take it",
		    paths->ca, paths->cert);
	if (review.early)
		say("%s is not valid yet by this machine's clock; a collector whose clock agrees "
		    "will refuse it",
		    paths->cert);
	return STATUS_OK;
}

enum status credentials_load(struct tls_credentials **credentials, enum tls_role role,
			     const struct credential_paths *paths)
{
	struct pems pems = { 0 };
	enum status status;

	*credentials = NULL;
	if (!paths->ca || !paths->cert) {
		say("%s is missing: each side of a link verifies the other's certificate",
		    paths->ca ? "--cert" : "--ca");
		hint("auxtap keygen --dir DIR --collector HOST --agent NAME makes the files");
		return STATUS_USAGE;
	}
	if (clock_is_unset())
		say("the clock is unset: it reads earlier than this build's date. Until it is set, "
		    "a certificate's start is not checked, and its expiry is checked against that date");
	status = pem_load(&pems.ca, "--ca", paths->ca);
	if (!status)
		status = pem_load(&pems.cert, "--cert", paths->cert);
	if (!status && paths->key)
		status = pem_load(&pems.key, "--key", paths->key);
	if (!status && (role != TLS_AGENT || !tls_use_arena(strlen(pems.ca) + strlen(pems.cert))))
		*credentials = tls_credentials_new(role);
	if (*credentials)
		status = take_pems(*credentials, role, &pems, paths);
	else if (!status)
		status = fail("out of memory");
	if (!status && role == TLS_AGENT)
		status = review_for_agent(*credentials, paths);
	pem_free(pems.ca);
	pem_free(pems.cert);
	pem_free(pems.key);
	return status;
}
