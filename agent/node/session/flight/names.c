// SPDX-License-Identifier: MIT
#include "agent/node/session/flight/names.h"

#include "agent/node/plan/event.h"

static void write_records(struct names *names, struct span records)
{
	names->writing = true;
	if (records.bytes)
		recorder_add(names->recorder,
			     &(struct piece){ .type = FRAME_RECORDS, .data = records });
	names->writing = false;
}

static void write_saved(struct names *names)
{
	write_records(names, (struct span){ names->saved, names->saved_bytes });
	names->saved_bytes = 0;
}

static void save(void *context, const struct perf_record *record)
{
	struct names *names = context;

	if (record->whole.bytes > sizeof(names->saved) - names->saved_bytes)
		write_saved(names);
	/* The largest of these records holds one path. */
	if (record->whole.bytes <= sizeof(names->saved)) {
		memcpy(names->saved + names->saved_bytes, record->whole.data, record->whole.bytes);
		names->saved_bytes += record->whole.bytes;
	}
}

static bool has_samples(void *context, uint32_t tid)
{
	const struct names *names = context;
	uint32_t bit = tid % NAMES_TASK_BITS;

	return (names->sampled[0][bit / 8] | names->sampled[1][bit / 8]) >> bit % 8 & 1;
}

static void note_sampled(struct names *names, uint32_t tid)
{
	uint32_t bit = tid % NAMES_TASK_BITS;

	names->sampled[names->lap % 2][bit / 8] |= (uint8_t)(1u << bit % 8);
}

void names_start(struct names *names)
{
	names->kept.matters = names->apart ? has_samples : NULL;
	names->kept.save = save;
	names->kept.context = names;
}

bool names_take(struct names *names, const struct piece *piece)
{
	const struct frame_ring *ring = &names->recorder->ring;
	struct cursor cursor = cursor_over(piece->data);
	bool had_overflowed = names->kept.overflowed, has_all = names->apart;
	struct perf_record record;

	if (piece->type != FRAME_RECORDS || names->writing)
		return false;
	/*
	 * A lap is a little longer than the ring, since a piece enters it only after we have seen
	 * it.
	 */
	if (frame_ring_head(ring) / (ring->capacity + FRAME_MAX_BYTES) > names->lap)
		memset(names->sampled[++names->lap % 2], 0, sizeof(*names->sampled));
	while (perf_record_take(&cursor, &record)) {
		bool is_sample = record.type == PERF_RECORD_SAMPLE;

		if (is_sample && names->apart) {
			note_sampled(names, load_le32(record.body.data + SAMPLE_PID_AT));
			note_sampled(names, load_le32(record.body.data + SAMPLE_TID_AT));
		}
		has_all &= !is_sample && task_records_add(&names->kept, &record);
	}
	write_saved(names);
	if (names->kept.overflowed && !had_overflowed) {
		say("more tasks and maps than there is room to remember, so a window may not name them all");
		hint("a larger --ring makes more room");
	}
	return has_all;
}

void names_repeat(struct names *names)
{
	struct cursor rest = cursor_over(packer_span(&names->kept.records));

	while (rest.left)
		write_records(names, perf_records_take(&rest, names->recorder->piece_bytes));
}
