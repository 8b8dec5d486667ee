// SPDX-License-Identifier: MIT
/* The plan's perf events as a source. */
#include <stdlib.h>

#include "agent/node/plan/scope.h"
#include "agent/node/source/perf/describe.h"
#include "agent/node/source/perf/drain.h"
#include "agent/node/source/perf/drain_order.h"
#include "agent/node/source/perf/hotplug.h"
#include "agent/node/source/perf/restart.h"
#include "agent/node/source/source.h"
#include "platform/process/child.h"
#include "platform/process/machine.h"
#include "platform/process/memory.h"
#include "platform/sandbox/syscall_filter.h"

/* The kernel wakes us only at half a buffer, and a quiet trace should arrive too. */
#define DRAIN_EVERY_NS	     NS_PER_S
#define ARMED_DRAIN_EVERY_NS (2 * NS_PER_S)
#define COUNT_TIME_SHARE     200 /* Reading the counts of losses takes at most this fraction. */
#define SHORTEST_NAP_NS	     NS_PER_MS
#define POLL_EVERY_NS	     (50 * NS_PER_MS) /* See is_polled in struct event. */
#define SNAPSHOT_DRAIN_NS    NS_PER_MS
#define SNAPSHOT_BYTES	     ((size_t)32 << 10)

static struct drain drain_of(struct perf_source *perf)
{
	return (struct drain){ perf->plan, &perf->set, perf->recorder, perf->scratch };
}

/*
 * Nothing wakes us for a buffer that naps, so it must not fill meanwhile. After a quiet time the
 * naps start short, and each lasts until at most a quarter would be full at the rate that was just
 * seen.
 */
static void start_nap(struct buffer *buffer, uint64_t now_ns)
{
	uint64_t passed_ns = now_ns - buffer->nap_since_ns, nap_ns = SHORTEST_NAP_NS;
	uint64_t taken = buffer->map.data.tail - buffer->seen_tail;

	if (passed_ns < 2 * buffer->nap_ns)
		nap_ns = MAX(nap_ns,
			     MIN(2 * passed_ns, passed_ns * (buffer->data_bytes / 4) / taken));
	buffer->nap_since_ns = now_ns;
	buffer->nap_until_ns = now_ns + MIN(nap_ns, buffer->nap_ns);
}

static void drain_until(struct perf_source *perf, uint64_t until_ns)
{
	struct drain drain = drain_of(perf);

	drain_in_order(&drain, until_ns);
	for_each_buffer(buffer, &perf->set) {
		/* A tracer that delivers by itself is not stopped. */
		if (buffer->map.aux.tail != buffer->seen_aux_tail && !buffer->tracer->flush_ns)
			perf_schedule_flush(perf, buffer);
		if (buffer->nap_ns && buffer->map.data.tail != buffer->seen_tail)
			start_nap(buffer, perf->pass_ns);
		buffer->seen_tail = buffer->map.data.tail;
		buffer->seen_aux_tail = buffer->map.aux.tail;
	}
}

static void drain_all(struct perf_source *perf, uint64_t until_ns)
{
	perf->pass_ns = clock_steady_ns();
	drain_until(perf, until_ns);
	if (BOARD_HAS_TRACERS)
		perf_restart_tracers(perf);
}

/*
 * The buffers fill while the snapshot is taken. They are not drained after every process, or the
 * samples would come in many small frames.
 */
static void drain_during_snapshot(void *state)
{
	struct perf_source *perf = state;

	if (perf->recorder && clock_steady_ns() - perf->pass_ns >= SNAPSHOT_DRAIN_NS)
		drain_all(perf, CLOCK_NEVER);
}

/* No round ends during the snapshot, so perf reads every name before it lets any sample through. */
static void take_snapshot(struct perf_source *perf)
{
	const struct plan_settings *settings = perf->plan->settings;

	if (perf->kernel_text.start)
		snapshot_of_kernel(&perf->snapshot, &perf->kernel_text);
	/*
	 * A command needs no snapshot, since the kernel reports its name and its maps at its exec.
	 */
	if (perf->plan->sideband && settings->scope != SCOPE_COMMAND)
		snapshot_of_tasks(&perf->snapshot, perf->plan);
}

static enum status perf_start(struct source *source)
{
	struct perf_source *perf = source->state;

	perf->recorder = perf->snapshot.recorder = source->recorder;
	perf->pass_ns = clock_steady_ns();
	perf->count_at_ns = perf->pass_ns + DRAIN_EVERY_NS;
	if (BOARD_HAS_SCOPE_OPTIONS && perf->plan->settings->delay_ns)
		perf->delay_until_ns = perf->pass_ns + perf->plan->settings->delay_ns;
	perf->idle = perf->plan->settings->on_demand || perf->delay_until_ns;
	machine_online_cpus(&perf->online);
	perf_follow_machine(perf, true);
	for_each_buffer(buffer, &perf->set)
		perf_enable_buffer(perf, buffer, true);
	if (!perf->status)
		take_snapshot(perf);
	return perf->status;
}

static bool has_tasks_left(const struct buffer *buffer)
{
	return buffer->watched < buffer->handle_count;
}

static uint64_t perf_arm(struct source *source, struct pollfd *polls)
{
	struct perf_source *perf = source->state;
	const struct plan_settings *settings = perf->plan->settings;
	uint64_t every_ns = settings->flight ? ARMED_DRAIN_EVERY_NS : DRAIN_EVERY_NS;
	uint64_t deadline_ns =
		perf->pass_ns + (settings->flush_ns ? MIN(settings->flush_ns, every_ns) : every_ns);

	if (BOARD_HAS_SCOPE_OPTIONS && perf->delay_until_ns)
		deadline_ns = MIN(deadline_ns, perf->delay_until_ns);
	for_each_buffer(buffer, &perf->set) {
		bool naps = buffer->nap_until_ns > perf->pass_ns;

		deadline_ns = MIN(deadline_ns, buffer->flush_at_ns);
		deadline_ns = MIN(deadline_ns, naps ? buffer->nap_until_ns : CLOCK_NEVER);
		if (buffer->is_polled)
			deadline_ns = MIN(deadline_ns, perf->pass_ns + POLL_EVERY_NS);
		polls[buffer->source] = (struct pollfd){
			.fd = has_tasks_left(buffer) && !naps ? buffer->handles[buffer->watched].fd
							      : -1,
			.events = POLLIN,
		};
	}
	return deadline_ns;
}

/*
 * A handle hangs up when its thread and all its children have ended. Returns whether any is left.
 */
static bool follow_tasks(struct buffer *buffer, const struct pollfd *poll)
{
	if (poll->revents & (POLLHUP | POLLERR)) {
		do
			buffer->watched++;
		while (has_tasks_left(buffer) &&
		       (buffer->handles[buffer->watched].fd < 0 ||
			buffer->handles[buffer->watched].tid == ANY_TASK));
	}
	return has_tasks_left(buffer) && buffer->handles->tid != ANY_TASK;
}

/* The exec of a set-id program ends a task's events, while the task lives on out of our sight. */
static void notice_set_id_exec(struct perf_source *perf)
{
	size_t count;
	const int *ids = traced_tasks(perf->plan->settings, &count);

	for (size_t i = 0; i < count; i++) {
		if (!process_is_alive(ids[i]))
			continue;
		say("process %d ran a set-id program, and the kernel stopped tracing it", ids[i]);
		hint("run auxtap as root, or trace whole CPUs with -a");
		buffer_detached(perf->set.buffers, perf->recorder, 0);
	}
}

/* Each read may interrupt the event's CPU, so a buffer that has had no record is left alone. */
static void count_losses(struct perf_source *perf)
{
	uint64_t began_ns = clock_steady_ns();

	for_each_buffer(buffer, &perf->set)
		if (buffer->map.data.tail != buffer->lost.counted_tail)
			lost_records_count(buffer, perf->recorder);
	perf->count_at_ns =
		began_ns + MAX(DRAIN_EVERY_NS, (clock_steady_ns() - began_ns) * COUNT_TIME_SHARE);
}

static uint64_t perf_next_trigger_ns(struct source *source)
{
	struct drain drain = drain_of(source->state);

	return drain_next_trigger_ns(&drain);
}

static void perf_drain_until(struct source *source, uint64_t until_ns)
{
	drain_until(source->state, until_ns);
}

static enum status perf_demand(struct source *source)
{
	struct perf_source *perf = source->state;

	if (!perf->idle)
		return STATUS_OK;
	perf->idle = false;
	for_each_buffer(buffer, &perf->set) {
		if (!perf->status && hotplug_can_trace(buffer))
			perf_note_status(perf,
					 buffer_enable(buffer, perf->plan, EVENTS_ONLY_ON_DEMAND));
		perf_schedule_flush(perf, buffer);
	}
	return perf->status;
}

static enum status perf_drain(struct source *source, const struct pollfd *polls)
{
	struct perf_source *perf = source->state;
	bool tasks_left = false;

	for_each_buffer(buffer, &perf->set)
		tasks_left |= follow_tasks(buffer, &polls[buffer->source]);
	drain_all(perf, CLOCK_NEVER);
	if (BOARD_HAS_SCOPE_OPTIONS && perf->delay_until_ns &&
	    perf->pass_ns >= perf->delay_until_ns) {
		perf->delay_until_ns = 0;
		perf_demand(source);
	}
	if (perf->pass_ns >= perf->count_at_ns)
		count_losses(perf);
	if (recorder_now(perf->recorder) >= perf->cpus_seen_ns + DRAIN_EVERY_NS / 2)
		perf_follow_machine(perf, true);
	if (!source->finished && perf->plan->settings->scope != SCOPE_CPUS &&
	    perf->plan->sideband && !tasks_left) {
		source->finished = true;
		notice_set_id_exec(perf);
	}
	return perf->status;
}

/* What a tracer misses meanwhile falls between two flight windows, and is no gap in either. */
static enum status perf_flush(struct source *source, uint64_t until_ns)
{
	struct perf_source *perf = source->state;

	perf->idle = perf->plan->settings->on_demand;
	for_each_buffer(buffer, &perf->set) {
		if (buffer_has_tracer(buffer) && !buffer->paused)
			perf_pause_tracer(perf, buffer);
		else if (perf->idle)
			buffer_disable(buffer, EVENTS_ONLY_ON_DEMAND);
		buffer->flush_at_ns = CLOCK_NEVER;
	}
	drain_all(perf, until_ns);
	for_each_buffer(buffer, &perf->set)
		lost_records_count(buffer, perf->recorder);
	return perf->status;
}

static enum status perf_stop(struct source *source)
{
	struct perf_source *perf = source->state;

	perf_follow_machine(perf, false);
	/*
	 * This goes backwards, so that the tracers stop first, and the sideband that explains them
	 * last.
	 */
	for (size_t i = perf->set.buffer_count; i--;)
		buffer_disable(&perf->set.buffers[i], EVENTS_ALL);
	drain_until(perf, CLOCK_NEVER);
	for_each_buffer(buffer, &perf->set)
		buffer_list_last_losses(buffer, perf->recorder, true);
	stack_watch_judge(&perf->stacks);
	if (!BOARD_HAS_SCOPE_OPTIONS || !perf->delay_until_ns)
		return STATUS_OK;
	say("the capture ended within the delay of -D, so the events were never on");
	/* A complete capture of the whole machine with no hit would read as an all-clear. */
	return perf->plan->settings->scope == SCOPE_COMMAND ? STATUS_OK : STATUS_FAILED;
}

static void perf_close(struct source *source)
{
	struct perf_source *perf = source->state;

	for_each_buffer(buffer, &perf->set)
		buffer_close(buffer);
	buffer_set_free(&perf->set);
	memory_release(perf->scratch, perf->piece_bytes + SNAPSHOT_BYTES);
	free(perf);
}

static void find_kernel(struct perf_source *perf)
{
	bool traced = false;

	for_each_event(event, perf->plan)
		traced |= event_shows_tasks(event) && !(event->attr.flags & ATTR_EXCLUDE_KERNEL);
	if (traced && !kernel_text_find(&perf->kernel_text)) {
		say("kernel addresses are hidden from this user, so perf will not name kernel code");
		hint("run as root, or: sudo sysctl kernel.kptr_restrict=0");
	}
}

static enum status perf_open(struct source *source, const struct source_setup *setup)
{
	static const struct source_ops ops = {
		.start = perf_start,
		.arm = perf_arm,
		.drain = perf_drain,
		.next_trigger_ns = perf_next_trigger_ns,
		.drain_until = perf_drain_until,
		.demand = perf_demand,
		.flush = perf_flush,
		.stop = perf_stop,
		.close = perf_close,
	};
	struct plan *plan = setup->plan;
	size_t piece_bytes = setup->piece_bytes;
	struct perf_source *perf = malloc(sizeof(*perf));
	enum status status;

	if (!perf)
		return fail("out of memory");
	*perf = (struct perf_source){ .plan = plan, .piece_bytes = piece_bytes };
	*source = (struct source){ .ops = &ops, .state = perf };
	perf->scratch = memory_reserve(piece_bytes + SNAPSHOT_BYTES);
	if (!perf->scratch)
		return fail("out of memory");
	perf->snapshot.records = packer_over(perf->scratch + piece_bytes, SNAPSHOT_BYTES);
	perf->snapshot.between_tasks = drain_during_snapshot;
	perf->snapshot.context = perf;

	status = buffer_set_build(&perf->set, plan);
	if (!status)
		status = buffer_set_open(&perf->set, plan);
	if (status)
		return status;
	if (plan->settings->samples.call_graph == CALL_GRAPH_FP)
		for_each_buffer(buffer, &perf->set)
			buffer->stacks = &perf->stacks;
	find_kernel(perf);
	for_each_event(event, plan)
		if (BOARD_HAS_TRACERS && event->flush_ns)
			say("%s stops briefly every %s to deliver, and misses what happens meanwhile",
			    event->pmu, duration_text(event->flush_ns).text);
	if (plan->settings->flight)
		take_snapshot(perf);
	source->names_bytes = perf->snapshot.counted_bytes;
	source->needs = NEED_EVENTS;
	for_each_buffer(buffer, &perf->set) {
		source->needs |= buffer_may_be_reopened(plan, buffer) ? NEED_REOPEN : 0;
		source->trace_count += buffer->tracer != NULL;
	}
	source->poll_count = perf->set.buffer_count;
	return describe_live(plan, &perf->set, setup->description, setup->identity);
}

static bool is_needed(const struct source_setup *setup)
{
	return setup->plan && setup->plan->count;
}

static enum status estimate(const struct source_setup *setup, struct source_cost *cost)
{
	struct buffer_set set;
	enum status status = buffer_set_build(&set, setup->plan);

	cost->kernel_bytes += buffer_set_bytes(&set);
	cost->working_bytes += memory_taken(setup->piece_bytes + SNAPSHOT_BYTES);
	cost->buffers += set.buffer_count;
	cost->descriptors += set.handle_count;
	buffer_set_free(&set);
	return status;
}

const struct source_row perf_source = {
	.is_needed = is_needed,
	.estimate = estimate,
	.open = perf_open,
};
