// SPDX-License-Identifier: MIT
/* Counters as a source. A pass reads all of them, and records their running totals. */
#include <errno.h>

#include "agent/node/plan/probe.h"
#include "agent/node/plan/refusal.h"
#include "agent/node/source/counter/counter_plan.h"
#include "agent/node/source/counter/counter_set.h"
#include "agent/node/source/counter/counting_pmu.h"
#include "agent/node/source/source.h"
#include "platform/process/child.h"
#include "platform/process/memory.h"
#include "platform/sandbox/syscall_filter.h"

#define READINGS_PER_PIECE 512
#define LOOK_EVERY_NS	   (200 * NS_PER_MS) /* For the end of the processes of -p. */
/* The kernel refuses to read a group at the moment that a task which inherits it starts or ends. */
#define READ_TRIES 4
/* No later pass makes up for the last one of a capture or a window, so that one tries this long. */
#define LAST_READ_NS (200 * NS_PER_MS)
/* A group that has not been read for this long gets a gap. */
#define UNREAD_GAP_NS NS_PER_S

struct counters {
	struct counter_set set;
	uint64_t interval_ns;
	uint64_t pass_at_ns, look_at_ns; /* On the steady clock. */
	bool is_counting;		 /* False until the delay of -D has passed. */
	bool in_window;			 /* A trigger has fired since the last flush. */
	uint8_t piece[READINGS_PER_PIECE * COUNTER_READING_BYTES];
};

static int read_with_retries(struct counter_handle *leader, uint64_t retry_until_ns)
{
	int error = -ECHILD;

	for (int i = 0; i < READ_TRIES && error == -ECHILD; i++)
		error = counter_group_read(leader);
	while (error == -ECHILD && clock_steady_ns() < retry_until_ns) {
		wait_for(NULL, 0, clock_steady_ns() + NS_PER_MS);
		error = counter_group_read(leader);
	}
	return error;
}

static void list_gap(struct source *source, const struct counter_handle *leader)
{
	recorder_gap(source->recorder, COUNTER_SOURCE,
		     (struct gap){ .cause = GAP_DETACHED,
				   .since_ns = leader->seen_ns,
				   .aux_offset = GAP_UNKNOWN,
				   .records = GAP_UNKNOWN });
}

/*
 * Tries to restart a group that has stopped. Returns 0, -ENODEV if it has nothing to count since
 * its CPU is offline or its thread had ended before it was opened, or another error.
 */
static int restart_group(struct counter_handle *leader)
{
	if (leader->cpu != ANY_CPU)
		return counter_group_restart(leader);
	return leader->fd < 0 ? -ENODEV : -EBUSY;
}

/* retry_until_ns is 0, unless this is the last pass of a capture or a window. */
static void read_group(struct source *source, struct counter_handle *leader, uint64_t now_ns,
		       uint64_t retry_until_ns)
{
	int error = read_with_retries(leader, retry_until_ns);

	if (!error) {
		leader->seen_ns = now_ns;
		leader->failing_since_ns = 0;
		return;
	}
	if (error == -ENODEV)
		error = restart_group(leader);
	/* What a CPU did between its return and the restart of its counters is lost. */
	if (!error)
		list_gap(source, leader);
	if (!error || error == -ENODEV)
		return;
	if (!leader->failing_since_ns) {
		leader->failing_since_ns = now_ns;
		leader->has_gap = false;
	}
	/* Its totals stand still meanwhile, which must not read as a count of zero. */
	if (retry_until_ns ||
	    (!leader->has_gap && now_ns - leader->failing_since_ns >= UNREAD_GAP_NS)) {
		list_gap(source, leader);
		leader->has_gap = true;
	}
}

static void record_totals(struct source *source, uint64_t time_ns)
{
	struct counters *counters = source->state;
	const struct counter_set *set = &counters->set;

	for (size_t first = 0; first < set->total_count; first += READINGS_PER_PIECE) {
		struct packer piece = packer_over(counters->piece, sizeof(counters->piece));

		for (size_t i = first; i < MIN(set->total_count, first + READINGS_PER_PIECE); i++) {
			set->totals[i].time_ns = time_ns;
			counter_reading_put(&piece, &set->totals[i]);
		}
		recorder_add(source->recorder, &(struct piece){ .type = FRAME_COUNTERS,
								.source = COUNTER_SOURCE,
								.data = packer_span(&piece) });
	}
}

static enum status take_pass(struct source *source, bool is_last)
{
	struct counters *counters = source->state;
	uint64_t now_ns = recorder_now(source->recorder);
	uint64_t retry_until_ns = is_last ? clock_steady_ns() + LAST_READ_NS : 0;

	if (!counters->is_counting)
		return STATUS_OK;
	for_each_counter_group(leader, &counters->set)
		read_group(source, leader, now_ns, retry_until_ns);
	record_totals(source, now_ns);
	return STATUS_OK;
}

static enum status start_counting(struct source *source)
{
	struct counters *counters = source->state;

	for_each_counter_group(leader, &counters->set) {
		bool waits = leader->fd < 0 || leader->event->attr.flags & ATTR_ENABLE_ON_EXEC;
		int error = waits ? 0 : perf_event_enable(leader->fd);

		if (error)
			return explain_refusal(counters->set.plan, leader->event, STEP_START,
					       error);
	}
	counters->is_counting = true;
	counters->pass_at_ns = clock_steady_ns() + counters->interval_ns;
	return take_pass(source, false);
}

static enum status start(struct source *source)
{
	struct counters *counters = source->state;
	uint64_t delay_ns = counters->set.plan->settings->delay_ns;

	counters->pass_at_ns = clock_steady_ns() + delay_ns;
	return delay_ns ? STATUS_OK : start_counting(source);
}

static uint64_t arm(struct source *source, struct pollfd *polls)
{
	const struct counters *counters = source->state;

	(void)polls;
	return MIN(counters->pass_at_ns, counters->look_at_ns);
}

static bool has_processes_left(const struct plan_settings *settings)
{
	size_t count;
	const int *ids = traced_tasks(settings, &count);

	for (size_t i = 0; i < count; i++)
		if (process_is_alive(ids[i]))
			return true;
	return false;
}

/* The passes keep their rhythm. Those that it is too late for are left out. */
static enum status drain(struct source *source, const struct pollfd *polls)
{
	struct counters *counters = source->state;
	uint64_t now_ns = clock_steady_ns(), interval_ns = counters->interval_ns;

	(void)polls;
	if (now_ns >= counters->look_at_ns) {
		source->finished = !has_processes_left(counters->set.plan->settings);
		counters->look_at_ns = now_ns + LOOK_EVERY_NS;
	}
	if (now_ns < counters->pass_at_ns)
		return STATUS_OK;
	if (!counters->is_counting)
		return start_counting(source);
	counters->pass_at_ns = now_ns + interval_ns - (now_ns - counters->pass_at_ns) % interval_ns;
	return take_pass(source, false);
}

/* With a pass at the trigger and one at the end, even a short window has a count. */
static enum status demand(struct source *source)
{
	struct counters *counters = source->state;

	if (counters->in_window)
		return STATUS_OK;
	counters->in_window = true;
	return take_pass(source, false);
}

static enum status flush(struct source *source, uint64_t until_ns)
{
	struct counters *counters = source->state;

	(void)until_ns;
	counters->in_window = false;
	return take_pass(source, true);
}

static enum status stop(struct source *source)
{
	const struct counters *counters = source->state;

	if (!counters->is_counting)
		say("the capture ended within the delay of -D, so nothing was counted");
	return take_pass(source, true);
}

static void close_counters(struct source *source)
{
	struct counters *counters = source->state;

	counter_set_free(&counters->set);
	memory_release(counters, sizeof(*counters));
}

static enum status open_counters(struct source *source, const struct source_setup *setup)
{
	static const struct source_ops ops = {
		.start = start,
		.arm = arm,
		.drain = drain,
		.demand = demand,
		.flush = flush,
		.stop = stop,
		.close = close_counters,
	};
	struct counters *counters = memory_reserve(sizeof(*counters));
	struct plan *plan = setup->plan->counters;
	const struct plan_settings *settings = plan->settings;

	if (!counters)
		return fail("out of memory");
	*source = (struct source){ .ops = &ops, .state = counters, .needs = NEED_EVENTS };
	counters->interval_ns = counters_interval_ns(plan);
	/*
	 * A counter has no buffer to hang up. Beside events that have one, those tell of the end.
	 */
	if (settings->scope != SCOPE_TASKS || setup->plan->sideband)
		counters->look_at_ns = CLOCK_NEVER;
	plan_keep_to_allowed_levels(plan);
	for_each_event(event, plan)
		source->needs |= event_follows_tasks(plan, event) ? 0 : NEED_REOPEN;
	counters_describe(plan, setup->description);
	return counter_set_open(&counters->set, plan);
}

static bool is_needed(const struct source_setup *setup)
{
	return setup->plan && setup->plan->counters;
}

static enum status estimate(const struct source_setup *setup, struct source_cost *cost)
{
	struct counter_set set;
	enum status status = counter_set_build(&set, setup->plan->counters);

	cost->working_bytes +=
		memory_taken(sizeof(struct counters)) + memory_taken(counter_set_bytes(&set));
	cost->descriptors += set.handle_count;
	counter_set_free(&set);
	return status;
}

const struct source_row counter_source = {
	.is_needed = is_needed,
	.estimate = estimate,
	.open = open_counters,
	.counting = &(const struct counting){ &counting_row, counting_pmu_exists, counters_plan },
};
