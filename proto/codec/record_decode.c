// SPDX-License-Identifier: MIT
#include <errno.h>

#include "proto/codec/record_model.h"

/* The take_ functions that return a bool return false for what no encoder can have written. */
static bool take_opening(struct cursor *changes, uint32_t mask, struct record_kind *kind,
			 uint8_t *record, size_t room)
{
	size_t size = changes->left >= WORD ? load_le16(changes->at + SIZE_AT) : 0;
	size_t time_at = mask >> TIME_AT_SHIFT;

	if ((uint8_t)mask != OPENS_KIND || size % WORD || size > MIN(room, changes->left) ||
	    time_at % WORD || time_at >= MIN(size, CHUNK))
		return false;
	memcpy(record, take_span(changes, size).data, size);
	*kind = (struct record_kind){ .size = (uint16_t)size, .time_at = (uint8_t)time_at };
	return true;
}

static bool take_chunk(struct cursor *changes, uint32_t changed, uint8_t *chunk, size_t bytes)
{
	if (changed & ~lanes_within(bytes))
		return false;
	for (; changed; changed &= changed - 1)
		store_le32(chunk + LANE * (unsigned int)__builtin_ctz(changed),
			   take_u32(changes) ^ changed);
	return true;
}

static bool take_repeat(struct cursor *changes, uint32_t mask, struct span last, uint8_t *record,
			size_t room)
{
	if (!last.bytes || last.bytes > room)
		return false;
	memcpy(record, last.data, last.bytes);
	for (size_t at = 0; at < last.bytes; at += CHUNK)
		if (!take_chunk(changes, at ? take_u32(changes) : mask, record + at,
				last.bytes - at))
			return false;
	return true;
}

static uint64_t take_gap(struct cursor *times, uint32_t *pace)
{
	uint64_t folded = take_u8(times), gap;

	if (folded == WHOLE_WORD_FOLLOWS) {
		folded = take_u64(times);
	} else {
		int more = __builtin_ctzll(folded);

		for (int i = 1; i <= more; i++)
			folded |= (uint64_t)take_u8(times) << 8 * i;
		folded >>= more + 1;
	}
	gap = *pace + (folded >> 1 ^ -(folded & 1));
	*pace = (uint32_t)gap;
	return gap;
}

static bool is_used_up(const struct cursor *cursor)
{
	return !cursor->left && !cursor->overrun;
}

int record_filter_decode(struct record_filter *filter, struct span filtered, uint8_t *raw,
			 size_t raw_bytes)
{
	struct cursor rest = cursor_over(filtered);
	uint32_t changes_bytes = take_u32(&rest), count = take_u32(&rest);
	uint32_t times_bytes = take_u32(&rest);
	struct cursor changes = cursor_over(take_span(&rest, changes_bytes));
	struct span slots = take_span(&rest, count);
	struct cursor times = cursor_over(take_span(&rest, times_bytes));
	uint64_t clock = 0;
	size_t at = 0;

	memset(filter, 0, sizeof(*filter));
	for (size_t i = 0; i < slots.bytes; i++) {
		struct record_kind *kind = &filter->kinds[slots.data[i]];
		uint32_t *pace = pace_between(filter, i ? slots.data[i - 1] : 0, slots.data[i]);
		struct span last = { raw + kind->last_at, kind->size };
		uint32_t mask = take_u32(&changes);

		if (mask & OPENS_KIND
			    ? !take_opening(&changes, mask, kind, raw + at, raw_bytes - at)
			    : !take_repeat(&changes, mask, last, raw + at, raw_bytes - at))
			return -EBADMSG;
		if (kind->time_at) {
			uint8_t *time = raw + at + kind->time_at;

			clock = mask & OPENS_KIND ? load_le64(time)
						  : clock + take_gap(&times, pace);
			store_le64(time, clock);
		}
		kind->last_at = (uint32_t)at;
		at += kind->size;
	}
	if (!at || rest.overrun || !is_used_up(&changes) || !is_used_up(&times) ||
	    rest.left != raw_bytes - at)
		return -EBADMSG;
	memcpy(raw + at, rest.at, rest.left);
	return 0;
}
