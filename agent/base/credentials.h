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

/* What those files hold, after pem_tidy(). */
struct credential_texts {
	char *ca, *cert, *key;
};

/* Why the files cannot be used, as a message. */
struct credential_fault {
	char text[768];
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

/* Reads the files into the heap. Free the texts either way. */
enum status credential_texts_load(struct credential_texts *texts,
				  const struct credential_paths *paths);
void credential_texts_free(struct credential_texts *texts);

/* Says nothing, but fills in the fault if it returns false. Call tls_credentials_free() either way.
 */
bool credentials_parse(struct tls_credentials **credentials, enum tls_role role,
		       const struct credential_texts *texts, const struct credential_paths *paths,
		       struct credential_fault *fault);
void credential_fault_set(struct credential_fault *fault, const char *format, ...) PRINTF_LIKE(2);
#define credentials_reject(...) (credential_fault_set(__VA_ARGS__), false)

/* Reads and parses. An agent has agent_keys.h instead. */
enum status credentials_load_collector(struct tls_credentials **credentials,
				       const struct credential_paths *paths);

#endif
