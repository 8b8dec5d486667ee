// SPDX-License-Identifier: MIT
#include "agent/desk/base/distribution.h"

#include <stdlib.h>

#include "proto/pcie/ptt_layout.h"

#define FIRST_CAPACITY 16
#define MAX_CAPACITY   (DISTRIBUTION_MAX_VALUES / 3 * 4)
#define VALUE_BITS     64
#define HISTOGRAM_BITS 3 /* Four buckets to an octave. */
#define PER_MILLE      1000

/* Returns a mask of the bits of value that lie below its kept_bits most significant ones. */
static uint64_t fine_bits(uint64_t value, unsigned int kept_bits)
{
	unsigned int bits = VALUE_BITS - (unsigned int)__builtin_clzll(value | 1);

	return bits > kept_bits ? ((uint64_t)1 << (bits - kept_bits)) - 1 : 0;
}

PER_ENTRY void count_value(struct distribution *distribution, uint64_t value, uint64_t count)
{
	uint64_t fine = fine_bits(value, VALUE_BITS - distribution->lost_bits);
	struct distribution_slot *slots = distribution->slots;
	size_t mask = distribution->capacity - 1;
	/* Small values are the common ones, and with this hash they never collide. */
	size_t at = (size_t)(value & ~fine) & mask;

	while (slots[at].count && (slots[at].value | fine) != (value | fine))
		at = (at + (hash_to_bits(value | fine, 16) | 1)) & mask;
	distribution->used += !slots[at].count;
	slots[at].value = MAX(slots[at].value, value);
	slots[at].count += count;
}

/* Doubles the table, or at its limit gives up one bit of precision. */
static bool make_room(struct distribution *distribution)
{
	struct distribution_slot *old = distribution->slots;
	size_t old_capacity = distribution->capacity;
	size_t capacity = MIN(MAX(2 * old_capacity, FIRST_CAPACITY), MAX_CAPACITY);
	struct distribution_slot *slots = calloc(capacity, sizeof(*slots));

	if (!slots)
		return false;
	if (capacity == old_capacity)
		distribution->lost_bits = MAX(distribution->lost_bits,
					      (unsigned int)__builtin_clzll(distribution->max)) +
					  1;
	distribution->slots = slots;
	distribution->capacity = capacity;
	distribution->used = 0;
	for (size_t i = 0; i < old_capacity; i++)
		if (old[i].count)
			count_value(distribution, old[i].value, old[i].count);
	free(old);
	return true;
}

bool distribution_add_slow_path(struct distribution *distribution, uint64_t value)
{
	while (distribution->used >= distribution->capacity / 4 * 3)
		if (!make_room(distribution))
			return false;
	count_value(distribution, value, 1);
	distribution->min = distribution->count++ ? MIN(distribution->min, value) : value;
	distribution->max = MAX(distribution->max, value);
	distribution->sum += (double)value;
	return true;
}

static int compare_slots(const void *left, const void *right)
{
	const struct distribution_slot *a = left, *b = right;

	if (!a->count || !b->count)
		return !a->count - !b->count;
	return (a->value > b->value) - (a->value < b->value);
}

static uint64_t percentile(const struct distribution *distribution, unsigned int per_mille)
{
	uint64_t rank = (distribution->count * per_mille + PER_MILLE - 1) / PER_MILLE, seen = 0;

	for (size_t i = 0; i < distribution->used; i++) {
		seen += distribution->slots[i].count;
		if (seen >= rank)
			return distribution->slots[i].value;
	}
	return 0;
}

struct percentiles distribution_percentiles(struct distribution *distribution)
{
	if (distribution->count && !distribution->sorted)
		qsort(distribution->slots, distribution->capacity, sizeof(*distribution->slots),
		      compare_slots);
	distribution->sorted = true;
	return (struct percentiles){ percentile(distribution, 500), percentile(distribution, 900),
				     percentile(distribution, 990), percentile(distribution, 999) };
}

static void write_histogram(const struct distribution *distribution, struct json *json)
{
	const struct distribution_slot *slot = distribution->slots,
				       *end = slot + distribution->used;

	json_begin_array(json, "histogram");
	while (slot < end) {
		uint64_t fine = fine_bits(slot->value, HISTOGRAM_BITS), last = slot->value | fine;
		uint64_t count = 0;

		for (; slot < end && slot->value <= last; slot++)
			count += slot->count;
		json_begin_object(json, NULL);
		json_number(json, "from", last - fine);
		json_number(json, "to", last);
		json_number(json, "count", count);
		json_end_object(json);
	}
	json_end_array(json);
}

/*
 * Opens a JSON object and writes the figures. If there are no values, it writes null and returns
 * false.
 */
static bool begin_figures(struct distribution *distribution, struct json *json, const char *key,
			  double scale)
{
	static const char *const names[] = { "min", "p50", "p90", "p99", "p999", "max" };
	struct percentiles at = distribution_percentiles(distribution);
	const uint64_t figures[] = { distribution->min, at.p50,		  at.p90, at.p99,
				     at.p999,		distribution->max };

	if (!distribution->count) {
		json_string(json, key, NULL);
		return false;
	}
	json_begin_object(json, key);
	json_number(json, "count", distribution->count);
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++) {
		if (scale == 1)
			json_number(json, names[i], figures[i]);
		else
			json_real(json, names[i], (double)figures[i] * scale);
	}
	json_real(json, "mean", distribution->sum * scale / (double)distribution->count);
	return true;
}

void distribution_write_json(struct distribution *distribution, struct json *json, const char *key)
{
	if (!begin_figures(distribution, json, key, 1))
		return;
	json_bool(json, "exact", !distribution->lost_bits);
	write_histogram(distribution, json);
	json_end_object(json);
}

void distribution_write_scaled_json(struct distribution *distribution, struct json *json,
				    const char *key, double scale)
{
	if (begin_figures(distribution, json, key, scale))
		json_end_object(json);
}

void distribution_free(struct distribution *distribution)
{
	free(distribution->slots);
}
