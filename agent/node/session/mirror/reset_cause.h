/* SPDX-License-Identifier: MIT */
/* What the machine knows of how an earlier recorder ended: pstore's last log, and the watchdogs. */
#ifndef AUXTAP_AGENT_NODE_SESSION_MIRROR_RESET_CAUSE_H
#define AUXTAP_AGENT_NODE_SESSION_MIRROR_RESET_CAUSE_H

#include "proto/format/mirror_capture.h"

#define RESET_CAUSE_TEXT_BYTES ((size_t)16 << 10) /* Of the end of pstore's log. */

struct reset_cause {
	struct mirror_ending ending; /* It points to the two below. */
	char reason[MIRROR_REASON_SIZE];
	uint8_t log[MIRROR_LOG_BYTES];
	uint8_t text[RESET_CAUSE_TEXT_BYTES];
};

/* Sets boot_id and old_logs, by which the next recorder will tell what has happened since. */
void reset_cause_note_start(struct mirror_header *header);
/* For a slot that was left recording. now is a header that has been through the call above. */
void reset_cause_find(struct reset_cause *cause, const struct mirror_header *slot,
		      const struct mirror_header *now);

#endif
