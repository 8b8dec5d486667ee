// SPDX-License-Identifier: MIT
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "proto/codec/record_model.h"
#include "proto/perf/perf_abi.h"

#define PROBES 4
#define VOTERS 16
/* A sample's time comes at the latest after its header, identifier, ip and tid. */
#define LAST_TIME_AT (4 * WORD)
/* In other records, the time is followed by at most the id, stream id, CPU and identifier. */
#define TIME_FROM_END (5 * WORD)
#define NEAR_NS	      ((uint64_t)1 << 32)
#define HASH_FACTOR   0x9e3779b97f4a7c15u
#define TIME_LANES    3u

/* A record's changes take at most the record itself and a mask for each chunk. */
#define CHANGES_BOUND(size) ((size) + (size) / (CHUNK / LANE) + LANE)

/*
 * Returns the size of the record at `at`, or 0 where the unfiltered tail begins. Comparing reads
 * whole chunks, so a record within a chunk of the end belongs to that tail.
 */
static inline size_t size_at(struct span raw, size_t at)
{
	size_t size;

	if (at + CHUNK > raw.bytes)
		return 0;
	size = load_le16(raw.data + at + SIZE_AT);
	return size % WORD || at + size + CHUNK > raw.bytes ? 0 : size;
}

static bool is_sample(const uint8_t *record)
{
	return load_le32(record) == PERF_RECORD_SAMPLE;
}

/*
 * Guesses the offset of the time in a sample, as that of the word that most often rises a little
 * from one sample to the next. Returns 0 if no word does.
 */
static size_t find_sample_time(struct span raw)
{
	unsigned int votes[LAST_TIME_AT / WORD + 1] = { 0 }, voters = 0;
	const uint8_t *before = NULL;
	size_t best = 0;

	for (size_t at = 0, size; voters < VOTERS && (size = size_at(raw, at)); at += size) {
		const uint8_t *record = raw.data + at;

		if (!is_sample(record))
			continue;
		for (size_t i = 1; before && i < MIN(ARRAY_SIZE(votes), size / WORD); i++) {
			uint64_t rise = load_le64(record + i * WORD) - load_le64(before + i * WORD);

			votes[i] += rise && rise < NEAR_NS;
			best = votes[i] > votes[best] ? i : best;
		}
		before = record;
		voters++;
	}
	return best * WORD;
}

static size_t find_time(const uint8_t *record, size_t size, size_t sample_time_at, uint64_t clock)
{
	if (is_sample(record))
		return sample_time_at < size ? sample_time_at : 0;
	for (size_t back = WORD; clock && size <= CHUNK && back <= TIME_FROM_END && back < size;
	     back += WORD)
		if (load_le64(record + size - back) - clock + NEAR_NS < 2 * NEAR_NS)
			return size - back;
	return 0;
}

/* Only a sample that starts with an identifier can have its time as late as LAST_TIME_AT. */
static inline uint64_t key_of(const uint8_t *record, size_t sample_time_at)
{
	bool has_id = is_sample(record) && sample_time_at == LAST_TIME_AT;

	return load_le64(record) ^ (has_id ? load_le32(record + WORD) << 8 : 0);
}

/* Returns the slot that has this key, or else a free one, or else one to overwrite. */
static inline uint8_t find_slot(const struct record_filter *filter, uint64_t key)
{
	uint8_t slot = (uint8_t)(key * HASH_FACTOR >> 56);

	for (int left = PROBES;
	     filter->kinds[slot].key != key && filter->kinds[slot].key && --left;)
		slot++;
	return slot;
}

#ifdef __SSE2__
static inline __m128i same_four(const uint8_t *one, const uint8_t *other, size_t lane)
{
	return _mm_cmpeq_epi32(_mm_loadu_si128((const void *)(one + lane * LANE)),
			       _mm_loadu_si128((const void *)(other + lane * LANE)));
}

static inline uint32_t same_sixteen(const uint8_t *one, const uint8_t *other)
{
	return (uint32_t)_mm_movemask_epi8(_mm_packs_epi16(
		_mm_packs_epi32(same_four(one, other, 0), same_four(one, other, 4)),
		_mm_packs_epi32(same_four(one, other, 8), same_four(one, other, 12))));
}

/* Returns the mask of those of the given lanes in which the two chunks differ. */
static inline uint32_t differing(const uint8_t *one, const uint8_t *other, uint32_t lanes)
{
	uint32_t high = same_sixteen(one + CHUNK / 2, other + CHUNK / 2);

	return lanes & ~(high << 16 | same_sixteen(one, other));
}
#else
static inline uint32_t differing(const uint8_t *one, const uint8_t *other, uint32_t lanes)
{
	for (uint32_t bit = 1; bit - 1 < lanes; bit <<= 1, one += LANE, other += LANE)
		if (load_le32(one) == load_le32(other))
			lanes &= ~bit;
	return lanes;
}
#endif

/*
 * Each changed value is XORed with the mask, so that the zeros and ones of different fields look
 * different. Otherwise lz4 would settle for a short match nearby, and never find the long one.
 */
static inline uint8_t *put_chunk(uint8_t *out, const uint8_t *chunk, const uint8_t *last,
				 uint32_t lanes)
{
	uint32_t changed = differing(chunk, last, lanes);

	store_le32(out, changed);
	for (out += LANE; changed; changed &= changed - 1, out += LANE)
		store_le32(out, load_le32(chunk + LANE * (unsigned int)__builtin_ctz(changed)) ^
					changed);
	return out;
}

static inline uint8_t *put_repeat(uint8_t *out, const uint8_t *record, const uint8_t *last,
				  size_t size, uint32_t first_lanes)
{
	out = put_chunk(out, record, last, first_lanes);
	for (size_t at = CHUNK; at < size; at += CHUNK)
		out = put_chunk(out, record + at, last + at, lanes_within(size - at));
	return out;
}

static uint8_t *put_opening(uint8_t *out, struct record_kind *kind, struct span record,
			    size_t time_at)
{
	kind->time_at = (uint8_t)time_at;
	kind->compared = lanes_within(record.bytes) & ~(time_at ? TIME_LANES << time_at / LANE : 0);
	store_le32(out, OPENS_KIND | (uint32_t)time_at << TIME_AT_SHIFT);
	memcpy(out + LANE, record.data, record.bytes);
	return out + LANE + record.bytes;
}

static inline uint8_t *put_time(uint8_t *out, uint32_t *pace, uint64_t gap)
{
	uint64_t error = gap - *pace, folded = error << 1 ^ -(error >> 63);
	/* Each byte holds seven bits, and 37 / 256 is close enough to a seventh. */
	unsigned int more = (unsigned int)(63 ^ __builtin_clzll(folded | 1)) * 37 / 256;

	*pace = (uint32_t)gap;
	if (more >= WORD) {
		*out = WHOLE_WORD_FOLLOWS;
		store_le64(out + 1, folded);
		return out + 1 + WORD;
	}
	store_le64(out, (folded << 1 | 1) << more);
	return out + more + 1;
}

/* Puts the lengths before the changes, which are already in out, and the other parts after them. */
static size_t join(uint8_t *out, size_t capacity, size_t changes_bytes, struct span slots,
		   struct span times, struct span tail)
{
	struct packer packer = packer_over(out, capacity);

	put_u32(&packer, (uint32_t)changes_bytes);
	put_u32(&packer, (uint32_t)slots.bytes);
	put_u32(&packer, (uint32_t)times.bytes);
	packer.bytes += changes_bytes;
	put_bytes(&packer, slots.data, slots.bytes);
	put_bytes(&packer, times.data, times.bytes);
	put_bytes(&packer, tail.data, tail.bytes);
	return packer_span(&packer).bytes;
}

size_t record_filter_encode(struct record_filter *filter, struct span raw, uint8_t *out,
			    uint8_t *spare)
{
	size_t sample_time_at = find_sample_time(raw), at = 0, size;
	uint8_t *changes, *slots = spare, *times, *first_time, slot_before = 0;
	uint64_t clock = 0;

	if (!size_at(raw, 0))
		return 0;
	changes = out + LENGTHS_BYTES;
	/*
	 * The slots and the times both fit in spare. Each record is at least one word long and
	 * takes one byte of slots. One with a time is at least two words long, and its time takes 9
	 * bytes at most.
	 */
	times = first_time = spare + raw.bytes / WORD;
	memset(filter, 0, sizeof(*filter));
	for (; (size = size_at(raw, at)); at += size) {
		const uint8_t *record = raw.data + at;
		uint64_t key = key_of(record, sample_time_at);
		uint8_t slot = find_slot(filter, key);
		struct record_kind *kind = &filter->kinds[slot];
		bool repeats = kind->key == key;

		if (CHANGES_BOUND(size) > (size_t)(out + raw.bytes - changes))
			return 0;
		if (repeats) {
			changes = put_repeat(changes, record, raw.data + kind->last_at, size,
					     kind->compared);
		} else {
			kind->key = key;
			changes = put_opening(changes, kind, (struct span){ record, size },
					      find_time(record, size, sample_time_at, clock));
		}
		if (kind->time_at) {
			uint64_t time = load_le64(record + kind->time_at);

			if (repeats)
				times = put_time(times, pace_between(filter, slot_before, slot),
						 time - clock);
			clock = time;
		}
		kind->last_at = (uint32_t)at;
		*slots++ = slot_before = slot;
	}
	return join(out, raw.bytes, (size_t)(changes - out) - LENGTHS_BYTES,
		    (struct span){ spare, (size_t)(slots - spare) },
		    (struct span){ first_time, (size_t)(times - first_time) },
		    (struct span){ raw.data + at, raw.bytes - at });
}
