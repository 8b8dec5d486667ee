/* SPDX-License-Identifier: MIT */
/*
 * The syntax of a certificate signing request (PKCS #10). Mbed TLS's parser is not used, since it
 * refuses a request for its extensions, which keygen ignores, and for the wrong version number that
 * OpenBMC has written.
 */
#ifndef AUXTAP_AGENT_DESK_KEYS_CSR_H
#define AUXTAP_AGENT_DESK_KEYS_CSR_H

#include "platform/tls/signature.h"

/*
 * Cuts the base64 of a request out of any text around it, in place. It may be inside a JSON
 * string. Returns 0, -ENOENT if there is none, -ENODATA if its end is missing, or -E2BIG if there
 * are several.
 */
int csr_keep_base64(char *text);
/* Finds the parts in DER, and passes over the subject and the attributes. */
bool csr_split(struct span der, struct signed_bytes *parts);

#endif
