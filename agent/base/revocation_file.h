/* SPDX-License-Identifier: MIT */
/* The file of revoked certificates that keygen writes and a collector reads. */
#ifndef AUXTAP_AGENT_BASE_REVOCATION_FILE_H
#define AUXTAP_AGENT_BASE_REVOCATION_FILE_H

#include "agent/base/message.h"
#include "platform/tls/revocation.h"

#define REVOCATION_FILE_MAX_BYTES ((size_t)16 << 20)

/* *content is in the heap, and file spans it. */
enum status revocation_file_read(char **content, struct span *file, const char *path);
/* Free them with revocations_free(), even if this fails. */
enum status revocation_file_load(struct revocations **revocations, const char *path,
				 const struct tls_credentials *credentials);

#endif
