/* SPDX-License-Identifier: MIT */
/*
 * The machines that have used one agent's name. There should be one, but a copied certificate or a
 * cloned image makes more, and then a live one would hide a dead one. Any thread may call.
 *
 * Each record is one boot of one machine, as its hellos say. Addresses and host names only describe
 * it: one machine changes them, and many may have the same.
 *
 * A second record proves nothing, since a reboot or a new board makes one too, while the old
 * connection still looks open. The name is shared only once two were alive at the same time.
 * Otherwise a newcomer succeeds one that it may be the return of, which is then no longer expected.
 * Under a shared name that must be one with the same machine id.
 */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_BASE_MACHINES_H
#define AUXTAP_AGENT_DESK_COLLECTOR_BASE_MACHINES_H

#include <stdatomic.h>

#include "platform/base/lock.h"
#include "platform/net/socket.h"
#include "proto/exchange/wire.h"

#define MAX_MACHINES 256 /* For one name. */

/* Its texts are fit for a log line and for a metric's label. */
struct machine_label {
	struct wire_machine said;
	struct address_text address; /* Of its last connection, without the port. */
};

struct machine_text {
	char text[sizeof(struct machine_label) + 64];
};

struct machine {
	struct machine *older;
	struct machine_label label;
	uint64_t first_ns, alive_ns; /* It was alive by the first, and at the second or later. */
	uint64_t first_wall_ns;	     /* Under a shared name a successor inherits this. */
	uint64_t contact_wall_ns;
	size_t connections, standbys;
	bool armed;
	atomic_bool unfinished; /* Its connections set this. */
	bool has_predecessor, has_successor;
	bool is_hidden;	  /* It has a successor, and never counted as one of several. */
	bool is_reported; /* The log has said that it shares the name. */
};

/* Initialise the lock, and zero the rest. */
struct machines {
	struct lock lock;
	struct machine *newest;
	bool is_shared;
};

/* Returns false for an agent that does not say which machine it is on. */
bool machine_is_named(const struct wire_machine *said);
bool machine_is_same(const struct wire_machine *a, const struct wire_machine *b);
/* Whether it is armed or its last capture has not ended, and nothing has taken its place. */
bool machine_is_expected(const struct machine *machine);
struct machine_label machine_label_of(const struct wire_machine *said, const char *address);
struct short_text machine_id_text(const struct wire_machine *said); /* Or "unknown". */
/* "bmc at 192.0.2.8 (machine 5f0c6b1e9a7d4c02, boot 0b9e22d7-…)" */
struct machine_text machine_text(const struct machine_label *label);

/*
 * Counts a connection. The record lasts until machines_leave(). Returns NULL if MAX_MACHINES others
 * are connected, or if memory has run out.
 */
struct machine *machines_join(struct machines *machines, const struct machine_label *label,
			      bool standby);
/*
 * Takes in that bytes were read which came after alive_ns. Returns true if that shows the name to
 * be shared in a way that has not been reported, and then sets the other machine.
 */
bool machines_hear(struct machines *machines, struct machine *machine, uint64_t alive_ns,
		   struct machine_label *other);
/* Returns true if it is one of several, is still expected, and has no connection left. */
bool machines_leave(struct machines *machines, struct machine *machine, bool standby,
		    bool disarmed);

/* How many machines are connected or expected. It is above 1 only under a shared name. */
size_t machines_count(struct machines *machines);
/* Whether the name is shared, and this machine is one of those that count. */
bool machines_share_with(struct machines *machines, const struct wire_machine *said);
/* Calls visit for each machine worth showing, with the lock held. */
void machines_visit(struct machines *machines,
		    void (*visit)(void *context, const struct machine *machine), void *context);
void machines_free(struct machines *machines);

#endif
