/* SPDX-License-Identifier: MIT */
/*
 * Puts items from many buffers in order of time, by rounds as perf does: once every buffer has
 * been drained again, nothing older than the newest item of the round before can still come.
 */
#ifndef AUXTAP_AGENT_DESK_DECODE_TIME_ORDER_H
#define AUXTAP_AGENT_DESK_DECODE_TIME_ORDER_H

#include "proto/base/bytes.h"

#define TIME_ORDER_BYTES ((size_t)12 << 20)

struct ordered_item {
	uint64_t time_ns;
	uint32_t kind; /* The caller's own. */
	struct span data;
	uint64_t origin; /* Likewise the caller's. */
};

/* Start with only deliver and context set. Items of one time keep their order. */
struct time_order {
	void (*deliver)(void *context, const struct ordered_item *item);
	void *context;
	uint64_t newest_ns; /* This is the latest time of any item that was added. */
	uint64_t late;	    /* Items that were delivered after a newer one. */
	/* The storage filled up, so some items were delivered before their round ended. */
	bool overflowed;

	uint8_t *storage;
	/* This is a heap with the offset of the next item in each run of rising times. */
	uint32_t *runs;
	size_t capacity, used;
	uint64_t round_ns, delivered_ns;
};

/* Returns false if memory runs out. Free it either way. */
bool time_order_init(struct time_order *order, size_t capacity);
void time_order_free(struct time_order *order);

/* Copies the item, which must be smaller than a quarter of the capacity. */
void time_order_add(struct time_order *order, const struct ordered_item *item);
void time_order_end_round(struct time_order *order);
/* How many items came out of order because the storage was full. */
static inline uint64_t time_order_misplaced(const struct time_order *order)
{
	return order->overflowed ? order->late : 0;
}

/* Delivers all that is no newer than until_ns. */
void time_order_release(struct time_order *order, uint64_t until_ns);

#endif
