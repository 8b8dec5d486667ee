// SPDX-License-Identifier: MIT
#include "agent/node/session/trigger_matcher.h"

#include <stdlib.h>

#include "agent/node/plan/event.h"
#include "platform/base/clock.h"
#include "platform/process/memory.h"
#include "proto/format/log_line.h"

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

static bool is_watched(const struct trigger_matcher *matcher, size_t event)
{
	for (const struct trigger *trigger = matcher->triggers; trigger; trigger = trigger->next)
		if (watches(trigger, event))
			return true;
	return false;
}

static bool watch(struct trigger_matcher *matcher, size_t event, struct span event_ids)
{
	size_t count = matcher->id_count + event_ids.bytes / sizeof(uint64_t);
	struct watched_id *ids = realloc(matcher->ids, (count + 1) * sizeof(*ids));

	if (!ids)
		return false;
	matcher->ids = ids;
	for (struct cursor cursor = cursor_over(event_ids); cursor.left;)
		ids[matcher->id_count++] = (struct watched_id){ take_u64(&cursor), event };
	return true;
}

enum status trigger_matcher_open(struct trigger_matcher *matcher,
				 const struct description *description, size_t book_bytes)
{
	struct cursor events = cursor_over(description_find(description, SECTION_EVENTS, 0));
	struct event_entry event;

	for (size_t number = 0; !event_entry_take(&events, &event); number++)
		if (is_watched(matcher, number) && !watch(matcher, number, event.ids))
			return fail("out of memory");
	if (matcher->id_count)
		qsort(matcher->ids, matcher->id_count, sizeof(*matcher->ids), by_id);
	if (matcher->book.whole_bytes)
		return STATUS_OK;
	matcher->book.records = packer_over(memory_reserve(book_bytes), book_bytes);
	return matcher->book.records.storage ? STATUS_OK : fail("out of memory");
}

void trigger_matcher_close(struct trigger_matcher *matcher)
{
	free(matcher->ids);
	if (!matcher->book.whole_bytes)
		memory_release(matcher->book.records.storage, matcher->book.records.capacity);
}

void trigger_matcher_start(struct trigger_matcher *matcher, uint64_t now_ns)
{
	for (struct trigger *trigger = matcher->triggers; trigger; trigger = trigger->next)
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

static void see_sample(struct trigger_matcher *matcher, const struct perf_record *sample,
		       uint64_t lost_until_ns)
{
	const struct watched_id key = { .id = load_le64(sample->body.data) };
	const struct watched_id *found =
		bsearch(&key, matcher->ids, matcher->id_count, sizeof(key), by_id);
	uint64_t time_ns = live_record_time_ns(sample);

	for (struct trigger *trigger = matcher->triggers; found && trigger;
	     trigger = trigger->next) {
		if (!watches(trigger, found->event))
			continue;
		if (trigger->kind == TRIGGER_EVENT)
			matcher->fire(matcher->context, trigger->text, time_ns);
		else
			put_off_silence(trigger, MAX(time_ns, lost_until_ns));
	}
}

static void see_line(struct trigger_matcher *matcher, const struct log_line *line)
{
	for (const struct trigger *trigger = matcher->triggers;
	     (trigger = trigger_for_line(trigger, line->text)); trigger = trigger->next)
		matcher->fire(matcher->context, trigger->text, line->time_ns);
}

void trigger_matcher_see(struct trigger_matcher *matcher, const struct piece *piece,
			 uint64_t now_ns)
{
	struct cursor cursor = cursor_over(piece->data);
	bool had_overflowed = matcher->book.overflowed;
	struct perf_record record;
	struct log_line line;

	while (piece->type == FRAME_LOG && log_line_take(&cursor, &line))
		see_line(matcher, &line);
	while (piece->type == FRAME_RECORDS && perf_record_take(&cursor, &record)) {
		if (record.type != PERF_RECORD_SAMPLE)
			task_records_add(&matcher->book, &record);
		else if (matcher->id_count)
			see_sample(matcher, &record, piece->overflowed ? now_ns : 0);
	}
	if (matcher->book.overflowed && !had_overflowed) {
		say("more tasks and maps than there is room to remember, so a window may not name them all");
		hint("a larger --ring makes more room");
	}
}

uint64_t trigger_matcher_check_silence(struct trigger_matcher *matcher, uint64_t drained_ns)
{
	uint64_t next_ns = CLOCK_NEVER;

	for (struct trigger *trigger = matcher->triggers; trigger; trigger = trigger->next) {
		if (trigger->silent_at_ns <= drained_ns) {
			matcher->fire(matcher->context, trigger->text, trigger->silent_at_ns);
			trigger->silent_at_ns = CLOCK_NEVER;
		}
		next_ns = MIN(next_ns, trigger->silent_at_ns);
	}
	return next_ns;
}
