/* SPDX-License-Identifier: MIT */
/* Checks that whoever signed some bytes holds a key, and that the key is fit for a link. */
#ifndef AUXTAP_PLATFORM_TLS_SIGNATURE_H
#define AUXTAP_PLATFORM_TLS_SIGNATURE_H

#include "proto/base/bytes.h"

struct signed_bytes {
	struct span content;
	struct span public_key; /* A SubjectPublicKeyInfo, in DER. */
	struct span algorithm;	/* The bytes of the signature's OID. */
	struct span signature;
};

struct key_kind {
	bool is_rsa;
	size_t bits;
};

/*
 * Returns 0, -ENOKEY for a key that is not RSA, P-256 or P-384, -ERANGE for RSA of another size
 * than these, -ENOTSUP for the algorithm, or -EKEYREJECTED if the signature is wrong.
 */
#define RSA_MIN_BITS 2048
#define RSA_MAX_BITS 4096 /* An agent's fixed memory has room for no more. */
int signature_check(const struct signed_bytes *given, struct key_kind *kind);

#endif
