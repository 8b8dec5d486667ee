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

#endif
