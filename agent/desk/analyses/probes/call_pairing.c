// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/probes/call_pairing.h"

#include <stdlib.h>

#define MOST_SKIPPED_CALLS 1024 /* How far down its stack a return looks for its entry. */
#define IDLE_THREADS	   ((uint32_t)1 << 31)

struct open_call {
	struct open_call *outer;
	struct call call;
	uint64_t losses; /* How many had come before it. */
	bool began_in_loss;
};

struct call_thread {
	uint64_t key;
	struct open_call *innermost;
};

struct call_pairing call_pairing_for(void (*take)(void *, const struct call *), void *context)
{
	return (struct call_pairing){ .take = take,
				      .context = context,
				      .threads =
					      KEYED_ROWS(struct call_thread, MOST_CALL_THREADS) };
}

/* The idle tasks of all CPUs share the id 0. */
static uint64_t key_of(uint32_t function, const struct perf_sample *sample)
{
	return (uint64_t)function << 32 | (sample->tid ? sample->tid : IDLE_THREADS | sample->cpu);
}

static struct call call_at(uint32_t function, const struct event_item *item)
{
	struct call call = { .function = function,
			     .outcome = CALL_UNPAIRED,
			     .selected = item->selected,
			     .time_ns = item->time_ns,
			     .tid = item->sample.tid };

	text_copy(call.task, sizeof(call.task), item->task ? item->task : "");
	return call;
}

/* A loss may have taken this call's return, and the entry of a later call in its place. */
static bool met_loss(const struct call_pairing *pairing, const struct open_call *open)
{
	return open->began_in_loss || open->losses != pairing->losses;
}

static void end_innermost(struct call_pairing *pairing, struct call_thread *thread,
			  enum call_outcome outcome)
{
	struct open_call *open = thread->innermost;

	open->call.outcome = met_loss(pairing, open) ? CALL_UNPAIRED : outcome;
	pairing->take(pairing->context, &open->call);
	thread->innermost = open->outer;
	pairing->open_count--;
	free(open);
}

static void take_entry(struct call_pairing *pairing, uint32_t function,
		       const struct event_item *item)
{
	struct call_thread *thread =
		keyed_rows_get(&pairing->threads, key_of(function, &item->sample));
	struct call call = call_at(function, item);
	struct open_call *open;

	call.entry_type = item->type;
	call.entry = probe_hit_of(item);
	/* If this entry has the stack pointer of the last, that call has ended unseen. */
	if (thread && thread->innermost && call.entry.frame &&
	    thread->innermost->call.entry.frame == call.entry.frame)
		end_innermost(pairing, thread, CALL_UNPAIRED);
	if (!thread || pairing->open_count == MOST_OPEN_CALLS) {
		pairing->out_of_memory |= pairing->threads.out_of_memory;
		pairing->overflowed = true;
		pairing->take(pairing->context, &call);
		return;
	}
	open = malloc(sizeof(*open));
	pairing->out_of_memory |= !open;
	if (!open)
		return;
	*open = (struct open_call){ thread->innermost, call, pairing->losses,
				    item->time_ns < pairing->lost_until_ns };
	thread->innermost = open;
	pairing->open_count++;
}

static struct open_call *find_entry(const struct call_thread *thread, uint64_t frame)
{
	struct open_call *open = thread ? thread->innermost : NULL;

	for (size_t i = 0; open && i < MOST_SKIPPED_CALLS; i++, open = open->outer)
		if (!frame || !open->call.entry.frame || open->call.entry.frame == frame)
			return open;
	return NULL;
}

static void take_return(struct call_pairing *pairing, uint32_t function,
			const struct event_item *item)
{
	struct call_thread *thread =
		keyed_rows_find(&pairing->threads, key_of(function, &item->sample));
	struct probe_hit hit = probe_hit_of(item);
	struct open_call *open = find_entry(thread, hit.frame);

	if (!open) {
		struct call call = call_at(function, item);

		call.return_type = item->type;
		pairing->take(pairing->context, &call);
		return;
	}
	while (thread->innermost != open)
		end_innermost(pairing, thread, CALL_UNPAIRED);
	open->call.return_type = item->type;
	open->call.selected |= item->selected;
	open->call.duration_ns = item->time_ns - MIN(item->time_ns, open->call.time_ns);
	open->call.has_result = hit.count;
	open->call.result = hit.values[0];
	end_innermost(pairing, thread, CALL_RETURNED);
}

void call_pairing_take_hit(struct call_pairing *pairing, uint32_t function,
			   const struct event_item *item)
{
	if (item->type->probe.is_return)
		take_return(pairing, function, item);
	else
		take_entry(pairing, function, item);
}

void call_pairing_take_loss(struct call_pairing *pairing, const struct event_item *loss)
{
	pairing->losses++;
	pairing->lost_until_ns = MAX(pairing->lost_until_ns, loss->until_ns);
}

void call_pairing_finish(struct call_pairing *pairing)
{
	struct call_thread *threads = pairing->threads.rows;

	for (size_t i = 0; i < pairing->threads.count; i++)
		while (threads[i].innermost)
			end_innermost(pairing, &threads[i], CALL_OPEN);
}

void call_pairing_free(struct call_pairing *pairing)
{
	struct call_thread *threads = pairing->threads.rows;

	for (size_t i = 0; i < pairing->threads.count; i++) {
		for (struct open_call *open = threads[i].innermost, *outer; open; open = outer) {
			outer = open->outer;
			free(open);
		}
	}
	keyed_rows_free(&pairing->threads);
}

void call_arguments_text(const struct call *call, char text[CALL_TEXT_SIZE])
{
	text[0] = '\0';
	for (size_t i = 0; i < call->entry.count; i++)
		list_append(text, CALL_TEXT_SIZE,
			    probe_value_text(call->entry_type, call->entry.values[i]).text);
}

struct short_text call_result_text(const struct call *call)
{
	return call->has_result ? probe_value_text(call->return_type, call->result)
				: (struct short_text){ "" };
}
