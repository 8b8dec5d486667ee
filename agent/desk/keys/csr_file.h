/* SPDX-License-Identifier: MIT */
/* The file that --sign names. */
#ifndef AUXTAP_AGENT_DESK_KEYS_CSR_FILE_H
#define AUXTAP_AGENT_DESK_KEYS_CSR_FILE_H

#include "agent/base/message.h"

#define CSR_MAX_BYTES ((size_t)64 << 10) /* In DER. */

struct csr_file {
	uint8_t der[CSR_MAX_BYTES];
	struct span public_key; /* It lies in der. Nothing else of a request is used. */
};

/* Reads a request in DER, PEM or JSON, and checks its key and its signature. */
enum status csr_file_load(struct csr_file *csr, const char *path);

#endif
