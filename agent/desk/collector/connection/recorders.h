/* SPDX-License-Identifier: MIT */
/*
 * The flight recorders that the collector knows, and the requests to fire them. Any thread may
 * call.
 *
 * A recorder has one connection at a time, and what a request does follows from that:
 *
 *   on standby     The request is posted to the connection, if the recorder takes it.
 *   delivering     It is busy. So it is for a while after it has left one connection for another.
 *   lost           It is out of reach. It is forgotten once its machine, or that machine's
 *                  successor, has a newer recorder, which is taken for its restart.
 *
 * A recorder that ends by intent is forgotten at once.
 */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_CONNECTION_RECORDERS_H
#define AUXTAP_AGENT_DESK_COLLECTOR_CONNECTION_RECORDERS_H

#include "agent/desk/collector/base/accounts.h"
#include "agent/desk/collector/connection/mailbox.h"
#include "proto/exchange/receiver.h"

struct recorders {
	struct lock lock;
	struct accounts *accounts;
	int wakeup; /* Becomes readable when a firing may have ended. */
};

/* A connection, as the recorders see it. It sets the first five fields before it joins. */
struct recorder_link {
	struct account *account;
	const struct wire_message *hello;
	const struct machine_label *label;
	struct mail *mail;
	uint64_t accepted_ns;
	uint64_t asked_ns;		/* When the request came that has no answer yet, or 0. */
	char reason[CONTROL_TEXT_SIZE]; /* Of that request. MAIL_FIRE says to send it. */
};

enum firing_status {
	FIRING_ASKED,
	FIRING_FIRED,
	FIRING_BUSY,
	FIRING_NOT_ALLOWED,
	FIRING_TOO_OLD,
	FIRING_OUT_OF_REACH,
};

/* One request to one recorder. Read it only once recorders_has_ended() has said so. */
struct firing {
	struct firing *next; /* In its account. */
	struct account *account;
	uint32_t recorder;
	struct machine_text machine;	  /* Empty unless the name is shared. */
	const struct recorder_link *link; /* While it is ASKED. */
	enum firing_status status;
	const char *note; /* Why it did not fire, or why its window is not stored. Or NULL. */
	struct capture_id id;
	/* The recorder's last capture to be stored. Another loop may see that before the answer. */
	struct capture_id stored_id;
	bool waits, is_reported;
};

struct firings {
	struct firing *each; /* By the agents' names. */
	size_t count;
};

/* After the hello of a flight recorder. Returns false if memory has run out. */
bool recorders_join(struct recorders *recorders, struct recorder_link *link);
void recorders_answer(struct recorders *recorders, struct recorder_link *link,
		      const struct wire_message *answer);
/*
 * Once the exchange has ended and its file is sealed. comes_back says that the recorder is about to
 * connect again. No MAIL_FIRE is posted afterwards.
 */
void recorders_leave(struct recorders *recorders, struct recorder_link *link,
		     const struct receiver *receiver, bool comes_back);

/* Asks every recorder of the matching agents. Returns false if memory has run out. */
bool recorders_fire(struct recorders *recorders, const struct store_request *request,
		    struct firings *firings);
/* Ask at each wakeup, and once a second. A firing that has ended no longer changes. */
bool recorders_has_ended(struct recorders *recorders, struct firing *firing, uint64_t now_ns);
/* Frees the firings, ended or not. */
void recorders_release(struct recorders *recorders, struct firings *firings);

/* When no connection is left. */
void recorders_free(struct recorders *recorders);

#endif
