/* SPDX-License-Identifier: MIT */
/* The file of revoked certificates that keygen writes and a collector reads. */
#ifndef AUXTAP_AGENT_BASE_REVOCATION_FILE_H
#define AUXTAP_AGENT_BASE_REVOCATION_FILE_H

#include "agent/base/option.h"
#include "platform/tls/revocation.h"

#define REVOCATION_FILE_NAME "ca.crl"

/* Free them with revocations_free(), even if this fails. */
enum status revocation_file_load(struct revocations **revocations, const char *path,
				 const struct tls_credentials *credentials);

/* Adds the certificate in DIR/NAME.pem, for each name, to the list in dir, which may be new. */
enum status revocation_file_extend(const char *dir, const char *ca_pem, const char *ca_key_pem,
				   const struct text_list *names);

#endif
