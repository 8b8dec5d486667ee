// SPDX-License-Identifier: MIT
/* Did a thread keep a CPU busy, and mostly in one function? */
#include <inttypes.h>
#include <stdio.h>

#include "agent/desk/analyses/analysis.h"
#include "agent/desk/analyses/profile/call_tree.h"

/* A thread's time is judged in slices, so that a burst counts however long the capture is. */
#define SLICE_NS (250 * NS_PER_MS)
/* This is below a third, since three threads that spin may share one CPU. */
#define BUSY_PERCENT	 30
#define SHORTEST_BURN_NS (200 * NS_PER_MS)
#define FEWEST_SAMPLES	 10
#define HOT_PERCENT	 60
#define SPOTS		 8
/* Without symbols, code this close together is taken for one function. */
#define NEAR_BYTES   256
#define MOST_THREADS ((uint32_t)1 << 20)
#define NAME_COLUMNS 160

static const struct finding_kind hot_spot = { "hot_spot", "Hot spot", RANK_DELAY };

struct spot {
	const struct function *function;
	uint64_t offset, samples;
	/* The usual caller, by majority vote: its samples add a vote, and others' take one away. */
	const struct function *caller;
	uint64_t votes;
};

struct thread {
	uint64_t tid;
	char name[TASK_NAME_SIZE];
	uint64_t samples, last_ns;
	uint64_t slice_ns, slice_cpu_ns;	/* The start of the open slice, and its CPU time. */
	uint64_t burn_ns, busy_ns, busy_cpu_ns; /* The start, length and CPU time of busy slices. */
	struct spot spots[SPOTS]; /* A new one replaces that with the fewest samples. */
};

struct hot_spots {
	const struct event_type *clock; /* Without one, the samples of cycles serve. */
	bool has_event;
	struct keyed_rows threads;
};

/* Cycles tell the time only if they are sampled at a frequency. */
static bool tells_cpu_time(const struct event_type *type)
{
	uint64_t fields = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;

	return type->selected && (type->attr.sample_type & fields) == fields &&
	       type->attr.sample_period &&
	       (event_is_clock(type) || (type->attr.flags & ATTR_FREQ && event_is_cycles(type)));
}

static void open_hot_spots(struct analysis *analysis)
{
	const struct event_decoder *events = analysis->context->events;
	struct hot_spots *state = analysis->state;

	state->threads = KEYED_ROWS(struct thread, MOST_THREADS);
	for (size_t i = 0; i < events->type_count && !state->clock; i++) {
		if (!tells_cpu_time(&events->types[i]))
			continue;
		state->has_event = true;
		if (event_is_clock(&events->types[i]))
			state->clock = &events->types[i];
	}
}

static void end_slice(struct thread *thread, uint64_t end_ns)
{
	uint64_t length_ns = MAX(end_ns - thread->slice_ns, thread->slice_cpu_ns);

	if (thread->slice_cpu_ns >= length_ns / PERCENT * BUSY_PERCENT) {
		if (!thread->busy_ns)
			thread->burn_ns = thread->slice_ns;
		thread->busy_ns += length_ns;
		thread->busy_cpu_ns += thread->slice_cpu_ns;
	}
	thread->slice_cpu_ns = 0;
}

static void describe(struct finding *finding, const struct thread *thread, const struct spot *spot)
{
	const struct function *function = spot->function;
	bool has_caller = spot->caller && spot->caller->name && spot->votes > spot->samples / 2;
	char place[NAME_COLUMNS];

	if (function->name)
		text_copy(place, sizeof(place), function->name);
	else
		snprintf(place, sizeof(place), "unnamed code near 0x%" PRIx64, spot->offset);
	snprintf(finding->text, sizeof(finding->text),
		 "%s (%" PRIu64 ") used %.0f%% of a CPU for %s, %" PRIu64
		 "%% of it in %s (%.*s)%s%.*s",
		 thread->name[0] ? thread->name : "a task", thread->tid,
		 PERCENT * (double)thread->busy_cpu_ns / (double)thread->busy_ns,
		 duration_text(thread->busy_ns).text, PERCENT * spot->samples / thread->samples,
		 place, NAME_COLUMNS, function->binary->name, has_caller ? ", called from " : "",
		 NAME_COLUMNS, has_caller ? spot->caller->name : "");
}

static void judge(struct analysis *analysis, struct thread *thread)
{
	const struct spot *top = thread->spots;
	char key[FINDING_KEY_SIZE];
	struct finding *finding;

	end_slice(thread, thread->last_ns);
	for (size_t i = 1; i < SPOTS; i++)
		if (thread->spots[i].samples > top->samples)
			top = &thread->spots[i];
	if (thread->busy_cpu_ns < SHORTEST_BURN_NS || thread->samples < FEWEST_SAMPLES ||
	    PERCENT * top->samples < HOT_PERCENT * thread->samples)
		return;
	snprintf(key, sizeof(key), "%" PRIu32 " %s", top->function->number, thread->name);
	finding = findings_note(
		&analysis->context->findings, &hot_spot,
		(struct occurrence){
			.key = key,
			.time_ns = thread->burn_ns,
			.lost_ns = thread->busy_cpu_ns / thread->samples * top->samples,
			.task = thread->name[0] ? thread->name : NULL,
			.tid = (uint32_t)thread->tid,
		});
	if (finding)
		describe(finding, thread, top);
}

static struct spot *spot_at(struct thread *thread, const struct code_place *place)
{
	struct spot *least = thread->spots;

	for (struct spot *spot = thread->spots; spot < thread->spots + SPOTS; spot++) {
		/* The difference may wrap around, so this is the distance either way. */
		if (spot->function == place->function &&
		    (place->function->name ||
		     place->offset - spot->offset + NEAR_BYTES <= 2 * NEAR_BYTES))
			return spot;
		if (spot->samples < least->samples)
			least = spot;
	}
	*least = (struct spot){ .function = place->function, .offset = place->offset };
	return least;
}

static void count_place(struct thread *thread, const struct event_item *item)
{
	struct stack_walk walk = symbols_walk(item->symbols, &item->sample);
	struct code_place place;
	struct spot *spot;

	if (!stack_next(&walk, &place))
		return;
	spot = spot_at(thread, &place);
	spot->samples++;
	if (!stack_next(&walk, &place))
		place.function = NULL;
	if (!spot->votes)
		spot->caller = place.function;
	spot->votes = spot->caller == place.function ? spot->votes + 1 : spot->votes - 1;
}

static void count_time(struct thread *thread, const struct event_item *item)
{
	uint64_t now_ns = MAX(item->time_ns, thread->last_ns);
	uint64_t cpu_ns = event_is_clock(item->type) ? item_period(item)
						     : NS_PER_S / item->type->attr.sample_period;

	/* The kernel takes samples of cycles much faster while it looks for their period. */
	if (thread->samples)
		cpu_ns = MIN(cpu_ns, now_ns - thread->last_ns);
	/* A thread that has slept since its last sample starts afresh. */
	if (!thread->samples || now_ns - thread->last_ns > cpu_ns + SLICE_NS) {
		end_slice(thread, MAX(thread->last_ns, thread->slice_ns + SLICE_NS));
		thread->slice_ns = now_ns;
	} else {
		thread->slice_cpu_ns += cpu_ns;
	}
	if (now_ns - thread->slice_ns >= SLICE_NS) {
		end_slice(thread, now_ns);
		thread->slice_ns = now_ns;
	}
	thread->last_ns = now_ns;
	thread->samples++;
}

static void take_event(struct analysis *analysis, const struct event_item *item)
{
	struct hot_spots *state = analysis->state;
	const char *name = item->task ? item->task : "";
	struct thread *thread;

	/* The id 0 is the idle task's, and that of all tasks outside a PID namespace. */
	if (!state->has_event || item->kind != ITEM_SAMPLE || !item->selected ||
	    !item->sample.tid ||
	    (state->clock ? item->type != state->clock : !tells_cpu_time(item->type)))
		return;
	thread = keyed_rows_get(&state->threads, item->sample.tid);
	if (!thread)
		return;
	/* Under a new name it is most likely another program. */
	if (strcmp(thread->name, name) != 0) {
		judge(analysis, thread);
		*thread = (struct thread){ .tid = thread->tid };
		text_copy(thread->name, sizeof(thread->name), name);
	}
	count_time(thread, item);
	count_place(thread, item);
}

static void finish(struct analysis *analysis)
{
	struct hot_spots *state = analysis->state;
	struct thread *threads = state->threads.rows;

	for (size_t i = 0; i < state->threads.count; i++)
		judge(analysis, &threads[i]);
	analysis->context->out_of_memory |= state->threads.out_of_memory;
	analysis_add_check(analysis,
			   (struct check){ "CPU hot spots", "cpu-clock", "cpu", state->has_event });
}

static void list_limits(struct analysis *analysis, sentence_writer *write, void *to)
{
	if (((struct hot_spots *)analysis->state)->threads.overflowed)
		write(to, "There were too many threads to look for hot spots in them all");
}

static void close_hot_spots(struct analysis *analysis)
{
	keyed_rows_free(&((struct hot_spots *)analysis->state)->threads);
}

const struct analysis_row hot_spots_analysis = {
	.finding_kinds = (const struct finding_kind *const[]){ &hot_spot, NULL },
	.state_bytes = sizeof(struct hot_spots),
	.open = open_hot_spots,
	.take_event = take_event,
	.finish = finish,
	.list_limits = list_limits,
	.close = close_hot_spots,
};
