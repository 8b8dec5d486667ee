// SPDX-License-Identifier: MIT
#include "agent/desk/decode/time_order.h"

#include <stdlib.h>

/* What precedes each item's data in the storage, unaligned. */
struct slot {
	uint64_t time_ns, origin;
	uint32_t bytes;
	uint16_t kind;
	bool starts_run, delivered;
};

static struct slot slot_at(const struct time_order *order, size_t at)
{
	struct slot slot;

	memcpy(&slot, order->storage + at, sizeof(slot));
	return slot;
}

static void store_slot(struct time_order *order, size_t at, struct slot slot)
{
	memcpy(order->storage + at, &slot, sizeof(slot));
}

bool time_order_init(struct time_order *order, size_t capacity)
{
	order->capacity = capacity;
	order->storage = malloc(capacity);
	order->runs = malloc(capacity / sizeof(struct slot) * sizeof(*order->runs));
	return order->storage && order->runs;
}

void time_order_free(struct time_order *order)
{
	free(order->storage);
	free(order->runs);
}

static bool precedes(const struct time_order *order, uint32_t a, uint32_t b)
{
	uint64_t a_ns = slot_at(order, a).time_ns, b_ns = slot_at(order, b).time_ns;

	return a_ns != b_ns ? a_ns < b_ns : a < b;
}

static void sift_down(struct time_order *order, size_t count, size_t at)
{
	uint32_t *runs = order->runs, moving = runs[at];

	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		child += child + 1 < count && precedes(order, runs[child + 1], runs[child]);
		if (!precedes(order, runs[child], moving))
			break;
		runs[at] = runs[child];
	}
	runs[at] = moving;
}

/*
 * Splits the items into runs of rising times, builds a heap of the runs, and returns their number.
 * There are few, because each kernel buffer is nearly in order.
 */
static size_t find_runs(struct time_order *order)
{
	uint64_t last_ns = 0;
	size_t count = 0;

	for (size_t at = 0; at < order->used;) {
		struct slot slot = slot_at(order, at);

		slot.starts_run = !at || slot.time_ns < last_ns;
		store_slot(order, at, slot);
		if (slot.starts_run)
			order->runs[count++] = (uint32_t)at;
		last_ns = slot.time_ns;
		at += sizeof(slot) + slot.bytes;
	}
	for (size_t i = count / 2; i--;)
		sift_down(order, count, i);
	return count;
}

static void remove_delivered(struct time_order *order)
{
	size_t kept = 0;

	for (size_t at = 0, bytes; at < order->used; at += bytes) {
		struct slot slot = slot_at(order, at);

		bytes = sizeof(slot) + slot.bytes;
		if (slot.delivered)
			continue;
		memmove(order->storage + kept, order->storage + at, bytes);
		kept += bytes;
	}
	order->used = kept;
}

/* Delivers the oldest items, up to a time or until this many bytes are free again. */
static void deliver_oldest(struct time_order *order, uint64_t until_ns, size_t enough_bytes)
{
	size_t count = find_runs(order);

	for (size_t freed = 0; count && freed < enough_bytes;) {
		size_t at = order->runs[0];
		struct slot slot = slot_at(order, at);
		struct ordered_item item = { slot.time_ns,
					     slot.kind,
					     { order->storage + at + sizeof(slot), slot.bytes },
					     slot.origin };

		if (slot.time_ns > until_ns)
			break;
		order->late += slot.time_ns && slot.time_ns < order->delivered_ns;
		order->delivered_ns = MAX(order->delivered_ns, slot.time_ns);
		order->deliver(order->context, &item);
		slot.delivered = true;
		store_slot(order, at, slot);
		freed += sizeof(slot) + slot.bytes;
		at += sizeof(slot) + slot.bytes;
		if (at < order->used && !slot_at(order, at).starts_run)
			order->runs[0] = (uint32_t)at;
		else
			order->runs[0] = order->runs[--count];
		sift_down(order, count, 0);
	}
	remove_delivered(order);
}

void time_order_add(struct time_order *order, const struct ordered_item *item)
{
	struct slot slot = { .time_ns = item->time_ns,
			     .origin = item->origin,
			     .bytes = (uint32_t)item->data.bytes,
			     .kind = (uint16_t)item->kind };

	if (sizeof(slot) + slot.bytes > order->capacity - order->used) {
		order->overflowed = true;
		deliver_oldest(order, UINT64_MAX, order->capacity / 3);
	}
	store_slot(order, order->used, slot);
	memcpy(order->storage + order->used + sizeof(slot), item->data.data, slot.bytes);
	order->used += sizeof(slot) + slot.bytes;
	order->newest_ns = MAX(order->newest_ns, item->time_ns);
}

void time_order_release(struct time_order *order, uint64_t until_ns)
{
	deliver_oldest(order, until_ns, SIZE_MAX);
}

void time_order_end_round(struct time_order *order)
{
	time_order_release(order, order->round_ns);
	order->round_ns = order->newest_ns;
}
