/* SPDX-License-Identifier: MIT */
/* Loads the files that --ca, --cert and --key name. */
#ifndef AUXTAP_AGENT_BASE_CREDENTIALS_H
#define AUXTAP_AGENT_BASE_CREDENTIALS_H

#include "agent/base/message.h"
#include "platform/tls/tls.h"

#define PEM_MAX_BYTES ((size_t)1 << 20)

struct credential_paths {
	const char *ca, *cert;
	const char *key; /* NULL if it is in cert. */
};

/* Reads one PEM file into the heap. label says where its name came from. */
enum status pem_load(char **pem, const char *label, const char *path);
/*
 * Undoes what editors, mail and Windows do to PEM text: indents, blanks at the ends of lines, other
 * line ends, and UTF-16. text has a NUL after its bytes. Returns the new length.
 */
size_t pem_tidy(char *text, size_t bytes);
/* Wipes and frees it. */
void pem_free(char *pem);

/*
 * An agent's credentials are allocated from TLS's fixed arena. Free them with
 * tls_credentials_free().
 */
enum status credentials_load(struct tls_credentials **credentials, enum tls_role role,
			     const struct credential_paths *paths);

#endif
