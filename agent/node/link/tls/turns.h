/* SPDX-License-Identifier: MIT */
/* One connection carries one capture, so the recording and the spool's files take turns. */
#ifndef AUXTAP_AGENT_NODE_LINK_TLS_TURNS_H
#define AUXTAP_AGENT_NODE_LINK_TLS_TURNS_H

#include "agent/node/link/feed.h"

struct turns {
	struct feed *feed;
	struct sender own, spooled;
	struct sender *sender; /* Whose turn it is. */
	bool has_parcel;
	bool served;	   /* Something was acknowledged in this turn. */
	uint64_t seen_seq; /* The sender's oldest, when last looked at. */
	uint64_t began_ns;
};

void turns_init(struct turns *turns, struct feed *feed);
/* Before and after each connection. */
void turns_begin(struct turns *turns);
void turns_end(struct turns *turns);

/* Whether frames have been acknowledged since the last call. */
bool turns_advanced(struct turns *turns);
/* The bytes in the recording's ring. */
uint64_t turns_own_backlog(const struct turns *turns);
/* Whether the connection should make way. */
bool turns_is_over(const struct turns *turns);
/* Whether nothing is left, and nothing will come. */
bool turns_done(const struct turns *turns);
/* Leaves the spool's file where it is. Returns false if it is not its turn. */
bool turns_drop_parcel(struct turns *turns);

#endif
