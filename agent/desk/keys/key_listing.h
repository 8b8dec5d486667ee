/* SPDX-License-Identifier: MIT */
/* keygen --list. */
#ifndef AUXTAP_AGENT_DESK_KEYS_KEY_LISTING_H
#define AUXTAP_AGENT_DESK_KEYS_KEY_LISTING_H

#include "agent/desk/keys/key_folder.h"

/* A line for the CA, then one for each certificate by name and age. Call note_revoked() first. */
enum status write_key_listing(const struct key_folder *folder, struct writer *out);

#endif
