/* SPDX-License-Identifier: MIT */
/* Makes ECDSA P-256 keys and their certificates. */
#ifndef AUXTAP_PLATFORM_TLS_CERTIFICATE_H
#define AUXTAP_PLATFORM_TLS_CERTIFICATE_H

#include "proto/base/bytes.h"

#define CERTIFICATE_MAX_HOSTS 16

enum certificate_role {
	CERTIFICATE_CA,
	CERTIFICATE_COLLECTOR,
	CERTIFICATE_AGENT,
};

struct certificate_request {
	enum certificate_role role;
	const char *name;			  /* The common name: no commas or backslashes. */
	const char *hosts[CERTIFICATE_MAX_HOSTS]; /* IP addresses and DNS names. */
	size_t host_count;
	uint64_t from_s, until_s;	 /* Since 1970. */
	const char *ca_pem, *ca_key_pem; /* The signer, unless this is a CA. */
};

struct issued_certificate {
	char pem[8192];
	char key_pem[512];
};

/* Returns 0, -EIO, or for the signer an error that platform/tls/tls.h lists for credentials. */
int certificate_issue(const struct certificate_request *request, struct issued_certificate *out);

#endif
