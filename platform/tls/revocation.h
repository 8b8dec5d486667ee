/* SPDX-License-Identifier: MIT */
/*
 * Certificate revocation lists. Mbed TLS's own check passes over a list of an unknown CA in
 * silence, and locks every peer out once a list is stale, so it is not used.
 */
#ifndef AUXTAP_PLATFORM_TLS_REVOCATION_H
#define AUXTAP_PLATFORM_TLS_REVOCATION_H

#include "platform/tls/tls.h"

struct revocations;

/* Whether a file that ends in an extra NUL is DER, and not PEM. */
bool revocations_are_der(struct span file);
/*
 * Reads one list in DER or several in PEM, and borrows the credentials. Returns 0, -EBADMSG,
 * -ENOMEM, or -EKEYREJECTED if no CA among the credentials signed one. Free them in any case.
 */
int revocations_parse(struct revocations **revocations, const struct tls_credentials *credentials,
		      struct span file);
/* Whether a list is past the date of its next update. It still counts. */
bool revocations_stale(const struct revocations *revocations);
/* Whether they name the certificate of a verified peer, or a CA above it. */
bool revocations_name_peer(const struct revocations *revocations, const struct tls *tls);
void revocations_free(struct revocations *revocations);

struct revocation_request {
	const char *ca_pem, *ca_key_pem;
	struct span earlier; /* The file that it replaces. Its data is NULL if there is none. */
	char *const *pems;   /* The certificates to add. */
	size_t count;
	uint64_t now_s;
	size_t culprit; /* Set with -ENOKEY. */
};

/*
 * Makes a list in PEM, in the heap, that is good for as long as the CA. Returns 0, -EIO, -ENOMEM,
 * -EINVAL for the CA, -EBADMSG for the earlier list, or -ENOKEY for a certificate not of this CA.
 */
int revocations_issue(struct revocation_request *request, char **pem);

#endif
