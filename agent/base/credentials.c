// SPDX-License-Identifier: MIT
#include "agent/base/credentials.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "platform/base/clock.h"
#include "platform/fs/file.h"
#include "proto/base/text.h"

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

enum status credential_texts_load(struct credential_texts *texts,
				  const struct credential_paths *paths)
{
	enum status status;

	*texts = (struct credential_texts){ 0 };
	if (!paths->ca || !paths->cert) {
		say("%s is missing: each side of a link verifies the other's certificate",
		    paths->ca ? "--cert" : "--ca");
		hint("auxtap keygen --dir DIR --collector HOST --agent NAME makes the files");
		return STATUS_USAGE;
	}
	if (clock_is_unset())
		say("the clock is unset: it reads earlier than this build's date. Until it is set, "
		    "a certificate's start is not checked, and its expiry is checked against that date");
	status = pem_load(&texts->ca, "--ca", paths->ca);
	if (!status)
		status = pem_load(&texts->cert, "--cert", paths->cert);
	if (!status && paths->key)
		status = pem_load(&texts->key, "--key", paths->key);
	return status;
}

void credential_texts_free(struct credential_texts *texts)
{
	pem_free(texts->ca);
	pem_free(texts->cert);
	pem_free(texts->key);
}

void credential_fault_set(struct credential_fault *fault, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(fault->text, sizeof(fault->text), format, arguments);
	va_end(arguments);
}

static bool take_key(struct tls_credentials *credentials, const char *pem,
		     const struct credential_paths *paths, struct credential_fault *fault)
{
	const char *path = paths->key ? paths->key : paths->cert;

	switch (tls_credentials_key(credentials, pem)) {
	case 0:
		return true;
	case -EKEYREJECTED:
		return credentials_reject(
			fault, "the key in %s does not belong to the first certificate in %s", path,
			paths->cert);
	case -EACCES:
		return credentials_reject(
			fault, "the key in %s has a passphrase; remove it with openssl pkey", path);
	default:
		return credentials_reject(
			fault, "%s holds no RSA, P-256 or P-384 private key in PEM form%s", path,
			paths->key ? "" : "; name the key's file with --key");
	}
}

bool credentials_parse(struct tls_credentials **credentials, enum tls_role role,
		       const struct credential_texts *texts, const struct credential_paths *paths,
		       struct credential_fault *fault)
{
	const char *path = paths->ca;
	int error;

	*credentials = tls_credentials_new(role);
	error = *credentials ? tls_credentials_trust(*credentials, texts->ca) : -ENOMEM;
	if (!error) {
		path = paths->cert;
		error = tls_credentials_certificate(*credentials, texts->cert);
	}
	if (error == -EKEYREJECTED && role == TLS_AGENT)
		return credentials_reject(
			fault,
			"%s is not meant for this role: it is not an agent's certificate; "
			"auxtap keygen --agent NAME makes one",
			path);
	if (error == -EKEYREJECTED)
		return credentials_reject(
			fault,
			"%s is not a collector's certificate; auxtap keygen --collector HOST "
			"makes one",
			path);
	if (error == -EBADMSG)
		return credentials_reject(
			fault, "%s holds no RSA, P-256 or P-384 certificate in PEM form", path);
	if (error)
		return credentials_reject(fault, "cannot load %s: %s", path, error_text(error));
	return take_key(*credentials, paths->key ? texts->key : texts->cert, paths, fault);
}

enum status credentials_load_collector(struct tls_credentials **credentials,
				       const struct credential_paths *paths)
{
	struct credential_texts texts;
	struct credential_fault fault;
	enum status status = credential_texts_load(&texts, paths);

	*credentials = NULL;
	if (!status && !credentials_parse(credentials, TLS_COLLECTOR, &texts, paths, &fault))
		status = fail("%s", fault.text);
	credential_texts_free(&texts);
	return status;
}
