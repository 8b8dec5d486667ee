/* SPDX-License-Identifier: MIT */
/*
 * Making the CA, and certificates. Each certificate is first planned, which adds it to the ledger
 * in memory, so that every mistake is found before one is written.
 */
#ifndef AUXTAP_AGENT_DESK_KEYS_ISSUING_H
#define AUXTAP_AGENT_DESK_KEYS_ISSUING_H

#include "agent/desk/keys/key_folder.h"

struct issuing_terms {
	uint64_t days;		/* 0 for the usual life. */
	struct span public_key; /* From a request. If it is empty, keygen makes the keys. */
};

/* Whether it is a collector's host, or as many as a certificate may have with commas between. */
bool hosts_valid(const char *hosts);

enum status issue_ca(struct key_folder *folder, const struct issuing_terms *terms);

/* names is an agent's valid name, or a collector's valid hosts. */
enum status plan_certificate(struct key_folder *folder, enum certificate_role role,
			     const char *names, const struct issuing_terms *terms);
enum status plan_renewal(struct key_folder *folder, const char *name,
			 const struct issuing_terms *terms);
/* Saves the ledger, and then makes the certificates of its entries from first on. */
enum status issue_planned(struct key_folder *folder, size_t first,
			  const struct issuing_terms *terms);

#endif
