/* SPDX-License-Identifier: MIT */
/* An authority's own revocation list. */
#ifndef AUXTAP_PLATFORM_TLS_REVOCATION_ISSUE_H
#define AUXTAP_PLATFORM_TLS_REVOCATION_ISSUE_H

#include "platform/tls/certificate.h"

/*
 * Visits each entry of a file that ends in an extra NUL. Returns 0, or -EBADMSG if that is not one
 * list from this authority.
 */
int revocations_visit(const struct authority *authority, struct span file,
		      void (*visit)(void *context, const struct serial_number *serial),
		      void *context);

struct revocation_request {
	struct span earlier; /* The file that it replaces. Its data is NULL if there is none. */
	const struct serial_number *serials; /* Those to add, which the earlier list lacks. */
	size_t count;
	uint64_t now_s;
};

/*
 * Makes a list in PEM, in the heap, that is good for as long as the authority. Returns 0, -EIO,
 * -ENOMEM, or -EBADMSG for the earlier list.
 */
int revocations_issue(struct authority *authority, const struct revocation_request *request,
		      char **pem);

#endif
