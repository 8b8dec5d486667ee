// SPDX-License-Identifier: MIT
#include "agent/node/session/flight/trigger_matcher.h"

#include <stdlib.h>

#include "platform/base/clock.h"
#include "platform/process/child.h"
#include "proto/format/log_line.h"

struct watched_id {
	uint64_t id;
	const struct event *event;
};

static int by_id(const void *left, const void *right)
{
	const struct watched_id *a = left, *b = right;

	return (a->id > b->id) - (a->id < b->id);
}

static bool watch(struct trigger_matcher *matcher, const struct event *event, struct span event_ids)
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

enum status trigger_matcher_open(struct trigger_matcher *matcher, const struct event *events,
				 const struct description *description)
{
	struct cursor entries = cursor_over(description_find(description, SECTION_EVENTS, 0));
	struct event_entry entry;

	matcher->own_pid = (uint32_t)process_own_id();
	for (const struct event *event = events; event && !event_entry_take(&entries, &entry);
	     event = event->next)
		if (event->trigger && !watch(matcher, event, entry.ids))
			return fail("out of memory");
	if (matcher->id_count)
		qsort(matcher->ids, matcher->id_count, sizeof(*matcher->ids), by_id);
	return STATUS_OK;
}

void trigger_matcher_close(struct trigger_matcher *matcher)
{
	free(matcher->ids);
}

void trigger_matcher_start(struct trigger_matcher *matcher, uint64_t now_ns)
{
	for_each_trigger(trigger, matcher->triggers)
		if (trigger->row->start)
			trigger->row->start(trigger, now_ns);
}

static void fire(struct trigger_matcher *matcher, const struct trigger *trigger, struct cause cause)
{
	cause.trigger = trigger->text;
	cause.reason = cause.reason ? cause.reason : trigger->reason;
	cause.ignores_holdoff = trigger->row->ignores_holdoff;
	matcher->fire(matcher->context, &cause);
}

static void see_sample(struct trigger_matcher *matcher, const struct perf_record *sample,
		       uint64_t lost_until_ns)
{
	const struct watched_id key = { .id = load_le64(sample->body.data) };
	const struct watched_id *found =
		bsearch(&key, matcher->ids, matcher->id_count, sizeof(key), by_id);
	struct hit hit;

	if (!found)
		return;
	hit = (struct hit){
		.event = found->event->number,
		.buffer_owner = found->event->buffer_owner,
		.tid = load_le32(sample->body.data + SAMPLE_TID_AT),
		.is_ours = load_le32(sample->body.data + SAMPLE_PID_AT) == matcher->own_pid,
		.time_ns = live_record_time_ns(sample),
		.lost_until_ns = lost_until_ns,
	};
	for_each_trigger(trigger, matcher->triggers)
		if (trigger->row->see_hit && trigger->row->see_hit(trigger, &hit))
			fire(matcher, trigger,
			     (struct cause){ .sample = sample->whole, .time_ns = hit.time_ns });
}

static void see_line(struct trigger_matcher *matcher, const struct log_line *line)
{
	for (const struct trigger *trigger = matcher->triggers;
	     (trigger = trigger_for_line(trigger, line->text)); trigger = trigger->next)
		fire(matcher, trigger,
		     (struct cause){ .reason = line->text, .time_ns = line->time_ns });
}

void trigger_matcher_see(struct trigger_matcher *matcher, const struct piece *piece,
			 uint64_t now_ns)
{
	struct cursor cursor = cursor_over(piece->data);
	struct perf_record record;
	struct log_line line;

	while (piece->type == FRAME_LOG && log_line_take(&cursor, &line))
		see_line(matcher, &line);
	while (piece->type == FRAME_RECORDS && matcher->id_count &&
	       perf_record_take(&cursor, &record))
		if (record.type == PERF_RECORD_SAMPLE)
			see_sample(matcher, &record, piece->overflowed ? now_ns : 0);
}

void trigger_matcher_see_signal(struct trigger_matcher *matcher, int number, uint64_t time_ns)
{
	for_each_trigger(trigger, matcher->triggers)
		if (trigger->row->see_signal && trigger->row->see_signal(number))
			fire(matcher, trigger, (struct cause){ .time_ns = time_ns });
}

void trigger_matcher_see_exit(struct trigger_matcher *matcher, const struct child *command,
			      uint64_t time_ns)
{
	for_each_trigger(trigger, matcher->triggers)
		if (trigger->row->see_exit && trigger->row->see_exit(command))
			fire(matcher, trigger, (struct cause){ .time_ns = time_ns });
}

uint64_t trigger_matcher_check_time(struct trigger_matcher *matcher, uint64_t drained_ns)
{
	uint64_t next_ns = CLOCK_NEVER;

	for_each_trigger(trigger, matcher->triggers) {
		uint64_t expected_ns = trigger->due_ns;

		if (trigger->row->check)
			trigger->row->check(trigger, drained_ns);
		if (trigger->due_ns <= drained_ns) {
			fire(matcher, trigger,
			     (struct cause){ .time_ns = trigger->due_ns,
					     .is_late = trigger->due_ns != expected_ns });
			trigger->due_ns = CLOCK_NEVER;
			/* The row may have a later time to give. */
			if (trigger->row->check)
				trigger->row->check(trigger, drained_ns);
		}
		next_ns = MIN(next_ns, trigger->due_ns);
	}
	return next_ns;
}
