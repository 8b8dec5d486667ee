// SPDX-License-Identifier: MIT
#include "agent/flight/lookout.h"

#include <stdlib.h>

#include "agent/pmu/event.h"
#include "platform/clock.h"
#include "platform/memory.h"
#include "proto/log_line.h"

struct watched_id {
	uint64_t id;
	size_t event; /* Its place in the plan. */
};

static int by_id(const void *left, const void *right)
{
	const struct watched_id *a = left, *b = right;

	return (a->id > b->id) - (a->id < b->id);
}

static bool watches(const struct trigger *trigger, size_t event)
{
	return event - trigger->first_event < trigger->event_count;
}

static bool is_watched(const struct lookout *lookout, size_t event)
{
	for (const struct trigger *trigger = lookout->triggers; trigger; trigger = trigger->next)
		if (watches(trigger, event))
			return true;
	return false;
}

static bool watch(struct lookout *lookout, size_t event, struct span event_ids)
{
	size_t count = lookout->id_count + event_ids.bytes / sizeof(uint64_t);
	struct watched_id *ids = realloc(lookout->ids, (count + 1) * sizeof(*ids));

	if (!ids)
		return false;
	lookout->ids = ids;
	for (struct cursor cursor = cursor_over(event_ids); cursor.left;)
		ids[lookout->id_count++] = (struct watched_id){ take_u64(&cursor), event };
	return true;
}

enum status lookout_open(struct lookout *lookout, const struct description *description,
			 size_t book_bytes)
{
	struct cursor events = cursor_over(description_find(description, SECTION_EVENTS, 0));
	struct event_entry event;

	for (size_t number = 0; !event_entry_take(&events, &event); number++)
		if (is_watched(lookout, number) && !watch(lookout, number, event.ids))
			return fail("out of memory");
	if (lookout->id_count)
		qsort(lookout->ids, lookout->id_count, sizeof(*lookout->ids), by_id);
	if (lookout->book.whole_bytes)
		return STATUS_OK;
	lookout->book.records = packer_over(memory_reserve(book_bytes), book_bytes);
	return lookout->book.records.storage ? STATUS_OK : fail("out of memory");
}

void lookout_close(struct lookout *lookout)
{
	free(lookout->ids);
	if (!lookout->book.whole_bytes)
		memory_release(lookout->book.records.storage, lookout->book.records.capacity);
}

void lookout_start(struct lookout *lookout, uint64_t now_ns)
{
	for (struct trigger *trigger = lookout->triggers; trigger; trigger = trigger->next)
		trigger->silent_at_ns = trigger->kind == TRIGGER_SILENCE
						? now_ns + trigger->silence_ns
						: CLOCK_NEVER;
}

/* CPUs are drained in turn, so a hit may be older than the last one. */
static void put_off_silence(struct trigger *trigger, uint64_t hit_ns)
{
	if (trigger->silent_at_ns == CLOCK_NEVER ||
	    trigger->silent_at_ns < hit_ns + trigger->silence_ns)
		trigger->silent_at_ns = hit_ns + trigger->silence_ns;
}

static void see_sample(struct lookout *lookout, const struct perf_record *sample,
		       uint64_t lost_until_ns)
{
	const struct watched_id key = { .id = load_le64(sample->body.data) };
	const struct watched_id *found =
		bsearch(&key, lookout->ids, lookout->id_count, sizeof(key), by_id);
	uint64_t time_ns = live_record_time_ns(sample);

	for (struct trigger *trigger = lookout->triggers; found && trigger;
	     trigger = trigger->next) {
		if (!watches(trigger, found->event))
			continue;
		if (trigger->kind == TRIGGER_EVENT)
			lookout->fire(lookout->context, trigger->text, time_ns);
		else
			put_off_silence(trigger, MAX(time_ns, lost_until_ns));
	}
}

static void see_line(struct lookout *lookout, const struct log_line *line)
{
	for (const struct trigger *trigger = lookout->triggers;
	     (trigger = trigger_for_line(trigger, line->text)); trigger = trigger->next)
		lookout->fire(lookout->context, trigger->text, line->time_ns);
}

void lookout_see(struct lookout *lookout, const struct piece *piece, uint64_t now_ns)
{
	struct cursor cursor = cursor_over(piece->data);
	bool had_overflowed = lookout->book.overflowed;
	struct perf_record record;
	struct log_line line;

	while (piece->type == FRAME_LOG && log_line_take(&cursor, &line))
		see_line(lookout, &line);
	while (piece->type == FRAME_RECORDS && perf_record_take(&cursor, &record)) {
		if (record.type != PERF_RECORD_SAMPLE)
			task_book_add(&lookout->book, &record);
		else if (lookout->id_count)
			see_sample(lookout, &record, piece->overflowed ? now_ns : 0);
	}
	if (lookout->book.overflowed && !had_overflowed) {
		say("more tasks and maps than there is room to remember, so a window may not name them all");
		hint("a larger --ring makes more room");
	}
}

uint64_t lookout_check_silence(struct lookout *lookout, uint64_t drained_ns)
{
	uint64_t next_ns = CLOCK_NEVER;

	for (struct trigger *trigger = lookout->triggers; trigger; trigger = trigger->next) {
		if (trigger->silent_at_ns <= drained_ns) {
			lookout->fire(lookout->context, trigger->text, trigger->silent_at_ns);
			trigger->silent_at_ns = CLOCK_NEVER;
		}
		next_ns = MIN(next_ns, trigger->silent_at_ns);
	}
	return next_ns;
}
