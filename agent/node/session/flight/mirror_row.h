/* SPDX-License-Identifier: MIT */
/*
 * --ring-file in memory that outlasts a reset. Each kind of such memory is one file in ../mirror
 * with a row, and a board's BOARD_MIRRORS lists them. The flight recorder reaches the rest of that
 * folder only through a row, so a board that lists none links none of it.
 */
#ifndef AUXTAP_AGENT_NODE_SESSION_FLIGHT_MIRROR_ROW_H
#define AUXTAP_AGENT_NODE_SESSION_FLIGHT_MIRROR_ROW_H

#include "agent/base/message.h"
#include "platform/fs/lasting_memory.h"
#include "proto/format/section.h"

#define MIRROR_RESERVED_PREFIX "reserved:"
#define MIRROR_PMEM_PREFIX     "/dev/pmem"
/* A busy buffer is drained this often, which leaves as long again to get its records mirrored. */
#define MIRROR_NAP_NS (50 * NS_PER_MS)

struct flight;
struct run;

/* In the order of a run. */
struct mirror_ops {
	/* For a dry run, in place of all the rest. It writes nothing. */
	enum status (*check)(struct run *run, size_t names_bytes);
	/* Takes all its memory, and what earlier recorders have left. */
	enum status (*open)(struct flight *flight);
	/* The link has started. */
	void (*start)(struct flight *flight);
	/* After each drain. */
	void (*step)(struct flight *flight);
	/* The history has become a window, which the link is about to get. */
	void (*see_window)(struct flight *flight, const struct identity *identity);
	/* The sources have stopped. Waits until what earlier recorders left is delivered. */
	void (*finish)(struct flight *flight);
	/* Whether it holds the ring, which it cannot while earlier windows fill it. */
	bool (*has_copy)(const struct flight *flight);
	/* The link is closed. */
	void (*close)(struct flight *flight);
};

struct mirror_row {
	bool (*takes)(const char *path);
	/* Writes nothing. force is --force. */
	enum status (*open)(struct lasting_memory *memory, const char *path, bool force);
	const struct mirror_ops *ops;
};

struct mirror_place {
	const struct mirror_row *row; /* NULL if there is no mirror. */
	const char *path;
	struct lasting_memory memory;
};

/* Opens what --ring-file names, unless that is an ordinary file. Close it either way. */
enum status mirror_place_open(struct mirror_place *place, const char *path, bool is_live_flight,
			      bool force);
void mirror_place_close(struct mirror_place *place);
/* The ring's size without --ring: the usual one, or less if two such would not fit. */
uint64_t mirror_place_ring_bytes(const struct mirror_place *place, uint64_t usual_bytes);

/* Says why the path cannot be used, as each row does. */
enum status mirror_refuse(const char *path, const char *why);

#endif
