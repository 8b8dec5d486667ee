/* SPDX-License-Identifier: MIT */
/* A certificate authority: it issues certificates, and recognises those that it has issued. */
#ifndef AUXTAP_PLATFORM_TLS_CERTIFICATE_H
#define AUXTAP_PLATFORM_TLS_CERTIFICATE_H

#include "proto/base/bytes.h"

#define CERTIFICATE_MAX_HOSTS  16
#define CERTIFICATE_NAMES_SIZE (CERTIFICATE_MAX_HOSTS * 256)
#define SERIAL_MAX_BYTES       32
#define AUTHORITY_ID_BYTES     4

enum certificate_role {
	CERTIFICATE_CA,
	CERTIFICATE_COLLECTOR,
	CERTIFICATE_AGENT,
	CERTIFICATE_OTHER, /* Another tool made it, for both roles or for neither. */
};

struct serial_number {
	uint8_t bytes;
	uint8_t data[SERIAL_MAX_BYTES];
};

struct authority;

/*
 * Takes PEM text. With no key_pem it can only read. Returns 0, -EIO, or an error that
 * platform/tls/tls.h lists for credentials. Free it in any case.
 */
int authority_open(struct authority **authority, const char *pem, const char *key_pem);
void authority_free(struct authority *authority);
/* The start of the SHA-256 of its public key. */
void authority_id(const struct authority *authority, uint8_t id[AUTHORITY_ID_BYTES]);
uint64_t authority_until_s(const struct authority *authority);

struct certificate_request {
	enum certificate_role role;
	const char *name;			  /* The common name: no commas or backslashes. */
	const char *hosts[CERTIFICATE_MAX_HOSTS]; /* IP addresses and DNS names. */
	size_t host_count;
	struct serial_number serial;
	uint64_t from_s, until_s; /* Since 1970. */
	struct span public_key;	  /* In DER. If it is empty, a P-256 key is made. */
};

struct issued_certificate {
	char pem[8192];
	char key_pem[512]; /* Empty if the request brought its key. */
};

/* With no signer, it signs itself. Returns 0 or -EIO. */
int certificate_issue(struct authority *signer, const struct certificate_request *request,
		      struct issued_certificate *out);

struct found_certificate {
	enum certificate_role role;
	struct serial_number serial;
	uint64_t from_s, until_s;
	/* The common name, then a collector's other hosts, with commas between. Foreign text. */
	char names[CERTIFICATE_NAMES_SIZE];
	bool is_first; /* In its text. */
	const void *parsed;
};

typedef void certificate_visitor(void *context, const struct found_certificate *found);

/*
 * Visits each certificate in the text that names the authority as its issuer, but its own. Returns
 * false if the text also has one that cannot be read.
 */
bool authority_find(const struct authority *authority, const char *pem, certificate_visitor *visit,
		    void *context);
/* Checks the signature, which is slow. Only during the visit. */
bool authority_signed(const struct authority *authority, const struct found_certificate *found);

#endif
