/* SPDX-License-Identifier: MIT */
/* The folder's revocation list, which alone says what is revoked. */
#ifndef AUXTAP_AGENT_DESK_KEYS_REVOKING_H
#define AUXTAP_AGENT_DESK_KEYS_REVOKING_H

#include "agent/desk/keys/key_folder.h"

/* These mark entries of the ledger as to_revoke. */
enum status plan_revoking_all(struct key_folder *folder, const char *name);
enum status plan_revoking_old(struct key_folder *folder, const char *name);

/* Marks the entries that the list names as revoked. The folder may have no list. */
enum status note_revoked(struct key_folder *folder);
/* After note_revoked(), adds the planned entries to the list, or starts one. */
enum status revoke_planned(struct key_folder *folder);

#endif
