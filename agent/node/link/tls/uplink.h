/* SPDX-License-Identifier: MIT */
/* One connection at a time to the roster's current collector, for a sender's bytes. */
#ifndef AUXTAP_AGENT_NODE_LINK_TLS_UPLINK_H
#define AUXTAP_AGENT_NODE_LINK_TLS_UPLINK_H

#include "agent/node/link/pace.h"
#include "agent/node/link/tls/collector_list.h"
#include "agent/node/link/tls/turns.h"

struct uplink {
	struct feed *feed;
	/* Asked before every wait: whether there is still a reason to go on. */
	bool (*carry_on)(struct uplink *uplink);
	int fd;
	struct tls *tls;
	struct tls_credentials *credentials;
	bool stored;
	bool troubled;	     /* A failure to deliver was the last thing said. */
	bool announced;	     /* A collector may count this agent as armed. */
	bool awaits_entropy; /* That has been said, and the pool was not ready at the last look. */
	struct helper entropy_helper;
	struct pace pace;
	uint64_t linger_ns;
	uint64_t give_up_ns;  /* CLOCK_NEVER while the producer goes on. */
	uint64_t grace_bytes; /* May still be paced out without counting against --linger. */
	struct turns turns;
	struct collector_list roster;
};

/* Returns 0 once the collector is verified and the sender greets it. Hang up either way. */
int uplink_connect(struct uplink *uplink, struct sender *sender);
/*
 * Reads and writes what it can. Returns 0 if all is sent, -EINPROGRESS if more can be when due,
 * -EAGAIN if the socket is full, or what ended the connection.
 */
int uplink_exchange(struct uplink *uplink, struct sender *sender);
bool uplink_survives(int result);
/* Sleeps until the next exchange is due, given the last one's result, or the socket has events. */
void uplink_rest(struct uplink *uplink, const struct sender *sender, int result, short events);
/* When to stop waiting for a collector that is owed no more frames. */
uint64_t uplink_parting_deadline(const struct uplink *uplink);
/* Announces the end, and waits for the collector's. */
void uplink_take_leave(struct uplink *uplink);
void uplink_hang_up(struct uplink *uplink, struct sender *sender);

/* Before hanging up: sets the collector's standing by the error, and words its cause. */
void uplink_judge(struct uplink *uplink, const struct sender *sender, int error,
		  char cause[ROSTER_CAUSE_SIZE]);
/* What to do about the error, if anything. */
void uplink_hint(const struct uplink *uplink, int error);
/* Waits out the sender's back-off, and at least least_ns. */
void uplink_back_off(struct uplink *uplink, struct sender *sender, uint64_t least_ns);

#endif
