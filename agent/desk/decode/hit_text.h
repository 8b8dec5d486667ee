/* SPDX-License-Identifier: MIT */
/* A sample in words, for a trigger's reason or a finding. */
#ifndef AUXTAP_AGENT_DESK_DECODE_HIT_TEXT_H
#define AUXTAP_AGENT_DESK_DECODE_HIT_TEXT_H

#include "agent/desk/decode/event_item.h"

/*
 * Describes a sample or a log line as dump --pretty does, from the event's name on and without the
 * stack: "skb:kfree_skb location=udp_queue_rcv_one_skb+0x2f1 reason=SOCKET_RCVBUFF". The text is
 * printable, and ends in "..." if it was cut to size. It is empty if memory runs out.
 */
void item_text(const struct event_item *item, char *text, size_t size);

/*
 * Describes the sample in the data of a FRAME_TRIGGER_HIT. The text is cut to size, and is empty if
 * the sample cannot be parsed.
 */
void hit_text(const struct capture *capture, struct span data, char *text, size_t size);

/*
 * Does what hit_text() does for one capture after another. It parses the events' formats again only
 * if they differ from the last. Start from all zeros.
 */
struct hit_speller {
	struct capture model; /* It has a copy of all that the types borrow. */
	struct event_type *types;
	struct hit_buffers *buffers;
};

void hit_speller_spell(struct hit_speller *speller, const struct capture *capture, struct span data,
		       char *text, size_t size);
void hit_speller_free(struct hit_speller *speller);

#endif
