// SPDX-License-Identifier: MIT
#include "agent/node/source/perf/perf_source.h"

#include <errno.h>
#include <stdlib.h>

#include "agent/node/plan/refusal.h"
#include "agent/node/source/perf/aux_drain.h"
#include "agent/node/source/perf/changes.h"
#include "agent/node/source/perf/describe.h"
#include "agent/node/source/perf/drain.h"
#include "agent/node/source/perf/hotplug.h"
#include "agent/node/source/perf/task_snapshot.h"
#include "platform/fs/sysfs.h"
#include "platform/perf/perf_clock.h"
#include "platform/process/child.h"
#include "platform/process/machine.h"
#include "platform/process/memory.h"
#include "platform/sandbox/syscall_filter.h"

/* The kernel wakes us only at half a buffer, and a quiet trace should arrive too. */
#define DRAIN_EVERY_NS	     NS_PER_S
#define ARMED_DRAIN_EVERY_NS (2 * NS_PER_S)
#define MEASURE_EVERY_NS     (60 * NS_PER_S)
#define COUNT_TIME_SHARE     200 /* Reading the counts of losses takes at most this fraction. */
#define MAX_FAILED_STARTS    3	 /* In a row. Then the driver counts as refusing the event. */
#define SNAPSHOT_DRAIN_NS    NS_PER_MS
#define SNAPSHOT_BYTES	     ((size_t)32 << 10)

struct live {
	const struct plan *plan;
	struct buffer_set set;
	struct recorder *recorder;
	struct perf_clock clock;
	struct kernel_map kernel_text; /* Starts at 0 if it is unknown, or not traced. */
	struct task_snapshot snapshot;
	struct stack_watch stacks;
	uint8_t *scratch; /* piece_bytes for the drain, then SNAPSHOT_BYTES. */
	size_t piece_bytes;
	uint64_t pass_ns; /* When the last pass over the buffers began. */
	uint64_t measure_at_ns, count_at_ns;
	struct cpu_set online; /* As far as notes have told. */
	uint64_t cpus_seen_ns; /* The last look for CPUs that have been offline, by the capture's
				  clock. */
	enum status status;    /* The first failure. */
};

static void note_status(struct live *live, enum status status)
{
	live->status = live->status ? live->status : status;
}

/* A silence's buffer is drained like any other: its hits only put the trigger off. */
static bool fires_on_hit(const struct buffer *buffer)
{
	return buffer->trigger && buffer->handles->event->attr.wakeup_watermark == 1;
}

static void schedule_flush(const struct live *live, struct buffer *buffer)
{
	uint64_t asked_ns = live->plan->settings->flush_ns;

	buffer->flush_at_ns = buffer->tracer && asked_ns ? live->pass_ns + asked_ns : CLOCK_NEVER;
	if (buffer->tracer && buffer->tracer->flush_ns)
		buffer->flush_at_ns =
			MIN(buffer->flush_at_ns, live->pass_ns + buffer->tracer->flush_ns);
}

static void enable(struct live *live, struct buffer *buffer, bool first_time)
{
	if (!live->status && (first_time || hotplug_can_trace(buffer)))
		note_status(live, buffer_enable(buffer, live->plan, first_time));
	schedule_flush(live, buffer);
	if (buffer->tracer && buffer->tracer->removed)
		buffer->flush_at_ns = CLOCK_NEVER;
	buffer->paused = false;
}

/* A buffer whose CPU or PMU is gone stays closed, and the others go on. */
static void reopen_buffer(struct live *live, struct buffer *buffer)
{
	enum status status;

	buffer_close(buffer);
	hotplug_move_tracer(buffer, &live->set);
	if (!hotplug_can_trace(buffer))
		return;
	status = buffer_open(buffer, live->plan);
	if (status && !hotplug_can_trace(buffer))
		buffer_close(buffer);
	else
		note_status(live, status);
}

/*
 * All CPUs of a tracer that is flushed stop together, since a sink that they share delivers only
 * when its last user has stopped. Even one that has stopped by itself is disabled: enabling does
 * nothing to an event that the kernel still counts as active.
 */
static void pause_tracer(struct live *live, struct buffer *buffer)
{
	for_each_buffer(other, &live->set) {
		if (other != buffer &&
		    (other->tracer != buffer->tracer || !other->tracer->flush_ns))
			continue;
		buffer_disable(other);
		other->paused = true;
	}
}

static void resume_tracer(struct live *live, struct buffer *buffer)
{
	bool reopen = buffer->tracer->row->aux->restart_by_reopening;

	if (live->pass_ns >= buffer->flush_at_ns && !aux_has_stopped(buffer) &&
	    !buffer->tracer->flush_ns)
		aux_flushed(buffer, live->recorder);
	buffer_settle(buffer, live->recorder, reopen);
	if (buffer->trace.failed_starts == MAX_FAILED_STARTS)
		note_status(live, explain_refusal(live->plan, buffer->tracer, STEP_START, -EIO));
	else if (reopen)
		reopen_buffer(live, buffer);
	enable(live, buffer, false);
}

/* The trigger's buffer that holds the oldest hit, if that is no later than *until_ns. */
static struct buffer *find_oldest_hit(const struct live *live, uint64_t *until_ns)
{
	struct buffer *oldest = NULL;

	for_each_buffer(buffer, &live->set) {
		uint64_t time_ns = fires_on_hit(buffer) ? buffer_oldest_ns(buffer, live->scratch)
							: CLOCK_NEVER;

		if (time_ns < *until_ns) {
			*until_ns = time_ns;
			oldest = buffer;
		}
	}
	return oldest;
}

/* A trace carries no time that we could read, so a tracer's backlog all counts as history. */
static void drain_history(struct live *live, uint64_t until_ns)
{
	for_each_buffer(buffer, &live->set) {
		uint64_t aux_tail = buffer->map.aux.tail;

		if (buffer->tracer)
			buffer_drain(buffer, live->recorder, live->scratch);
		else if (!fires_on_hit(buffer))
			buffer_drain_until(buffer, live->recorder, live->scratch, until_ns);
		/* A tracer that delivers by itself is not stopped. */
		if (buffer->tracer && buffer->map.aux.tail != aux_tail && !buffer->tracer->flush_ns)
			schedule_flush(live, buffer);
	}
}

/*
 * A trigger fires when its hit reaches the recorder. All that is older goes first and all that is
 * newer after it, on whichever CPU, so that the hit's place in the ring divides the two.
 */
static void drain_until(struct live *live, uint64_t until_ns)
{
	uint64_t hit_ns = until_ns;
	struct buffer *hit = find_oldest_hit(live, &hit_ns);

	if (hit) {
		drain_history(live, hit_ns);
		buffer_drain_until(hit, live->recorder, live->scratch, hit_ns);
		for_each_buffer(buffer, &live->set)
			if (fires_on_hit(buffer))
				buffer_drain_until(buffer, live->recorder, live->scratch, until_ns);
	}
	drain_history(live, until_ns);
}

static void drain_all(struct live *live)
{
	live->pass_ns = clock_steady_ns();
	drain_until(live, CLOCK_NEVER);
	for_each_buffer(buffer, &live->set)
		if (!buffer->paused &&
		    (aux_has_stopped(buffer) || live->pass_ns >= buffer->flush_at_ns))
			pause_tracer(live, buffer);
	for_each_buffer(buffer, &live->set)
		if (buffer->paused)
			buffer_drain(buffer, live->recorder, live->scratch);
	for_each_buffer(buffer, &live->set)
		if (buffer->tracer && buffer->paused && !live->status)
			resume_tracer(live, buffer);
}

/* A task's events outlive a CPU's absence, and a lone tracer's driver moves it to another CPU. */
static void follow_cpus(struct live *live, bool reopen)
{
	uint64_t since_ns = live->cpus_seen_ns;
	struct cpu_look look = { 0 };

	live->cpus_seen_ns = recorder_now(live->recorder);
	machine_online_cpus(&look.online);
	for_each_buffer(buffer, &live->set) {
		if (live->plan->settings->scope != SCOPE_CPUS || buffer_has_lone_tracer(buffer))
			continue;
		cpu_set_add(&look.followed, buffer->cpu);
		if (!hotplug_cpu_returned(buffer))
			continue;
		cpu_set_add(&look.returned, buffer->cpu);
		buffer_drain(buffer, live->recorder, live->scratch);
		buffer_settle(buffer, live->recorder, true);
		buffer_detached(buffer, live->recorder, since_ns);
		if (reopen && !live->status) {
			reopen_buffer(live, buffer);
			enable(live, buffer, false);
		}
	}
	changes_of_cpus(live->recorder, live->plan, &live->online, &look);
}

/* A lone tracer is closed while its node has no CPU for it. */
static void revive_tracers(struct live *live)
{
	for_each_buffer(buffer, &live->set) {
		if (!buffer_has_lone_tracer(buffer) || buffer->map.control || live->status)
			continue;
		hotplug_move_tracer(buffer, &live->set);
		if (!hotplug_can_trace(buffer))
			continue;
		reopen_buffer(live, buffer);
		enable(live, buffer, false);
	}
}

static void follow_machine(struct live *live, bool reopen)
{
	changes_of_devices(live->recorder, live->plan, !live->cpus_seen_ns);
	follow_cpus(live, reopen);
	if (reopen)
		revive_tracers(live);
}

/* Not after every process, or the samples would come in as many small frames. */
static void drain_during_snapshot(void *state)
{
	struct live *live = state;

	if (live->recorder && clock_steady_ns() - live->pass_ns >= SNAPSHOT_DRAIN_NS)
		drain_all(live);
}

/* No round ends meanwhile, so perf has every name before it lets any sample through. */
static void take_snapshot(struct live *live)
{
	const struct plan_settings *settings = live->plan->settings;

	if (live->kernel_text.start)
		snapshot_of_kernel(&live->snapshot, &live->kernel_text);
	/* A command's exec announces all that it has. */
	if (live->plan->sideband && settings->scope != SCOPE_COMMAND)
		snapshot_of_tasks(&live->snapshot, live->plan);
}

static enum status live_start(struct source *source, struct recorder *recorder)
{
	struct live *live = source->state;

	live->recorder = live->snapshot.recorder = recorder;
	live->pass_ns = clock_steady_ns();
	live->measure_at_ns = live->pass_ns + MEASURE_EVERY_NS;
	live->count_at_ns = live->pass_ns + DRAIN_EVERY_NS;
	machine_online_cpus(&live->online);
	follow_machine(live, true);
	for_each_buffer(buffer, &live->set)
		enable(live, buffer, true);
	if (!live->status)
		take_snapshot(live);
	return live->status;
}

static bool has_tasks_left(const struct buffer *buffer)
{
	return buffer->watched < buffer->handle_count;
}

static uint64_t live_arm(struct source *source, struct pollfd *polls)
{
	struct live *live = source->state;
	const struct plan_settings *settings = live->plan->settings;
	uint64_t every_ns = settings->flight ? ARMED_DRAIN_EVERY_NS : DRAIN_EVERY_NS;
	uint64_t deadline_ns =
		live->pass_ns + (settings->flush_ns ? MIN(settings->flush_ns, every_ns) : every_ns);

	for_each_buffer(buffer, &live->set) {
		deadline_ns = MIN(deadline_ns, buffer->flush_at_ns);
		polls[buffer->source] = (struct pollfd){
			.fd = has_tasks_left(buffer) ? buffer->handles[buffer->watched].fd : -1,
			.events = POLLIN,
		};
	}
	return deadline_ns;
}

/* A handle hangs up when its thread and all its children have ended. Returns whether any is left.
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
static void notice_escape(struct live *live)
{
	const struct plan_settings *settings = live->plan->settings;

	for (size_t i = 0; i < settings->pid_count; i++) {
		if (!process_lives_on(settings->pids[i]))
			continue;
		say("process %d ran a set-id program, and the kernel stopped tracing it",
		    settings->pids[i]);
		hint("run auxtap as root, or trace whole CPUs with -a");
		buffer_detached(live->set.buffers, live->recorder, 0);
	}
}

/* Each read may interrupt the event's CPU, so a buffer that has had no record is left alone. */
static void count_losses(struct live *live)
{
	uint64_t began_ns = clock_steady_ns();

	for_each_buffer(buffer, &live->set)
		if (buffer->map.data.tail != buffer->lost.counted_tail)
			lost_records_count(buffer, live->recorder);
	live->count_at_ns =
		began_ns + MAX(DRAIN_EVERY_NS, (clock_steady_ns() - began_ns) * COUNT_TIME_SHARE);
}

static void live_drain_until(struct source *source, uint64_t until_ns)
{
	drain_until(source->state, until_ns);
}

static enum status live_drain(struct source *source, const struct pollfd *polls)
{
	struct live *live = source->state;
	bool tasks_left = false;

	for_each_buffer(buffer, &live->set)
		tasks_left |= follow_tasks(buffer, &polls[buffer->source]);
	drain_all(live);
	if (live->pass_ns >= live->count_at_ns)
		count_losses(live);
	if (recorder_now(live->recorder) >= live->cpus_seen_ns + DRAIN_EVERY_NS / 2)
		follow_machine(live, true);
	recorder_end_round(live->recorder);
	if (live->clock.fd >= 0 && clock_steady_ns() >= live->measure_at_ns) {
		perf_clock_measure(&live->clock);
		live->recorder->clock_offset_ns = live->clock.offset_ns;
		live->measure_at_ns = clock_steady_ns() + MEASURE_EVERY_NS;
	}
	if (!source->finished && live->plan->settings->scope != SCOPE_CPUS &&
	    live->plan->sideband && !tasks_left) {
		source->finished = true;
		notice_escape(live);
	}
	return live->status;
}

/* What a tracer misses meanwhile falls between two flight windows, and is no gap in either. */
static enum status live_flush(struct source *source)
{
	struct live *live = source->state;

	for_each_buffer(buffer, &live->set) {
		if (buffer->tracer && !buffer->paused)
			pause_tracer(live, buffer);
		buffer->flush_at_ns = CLOCK_NEVER;
	}
	drain_all(live);
	for_each_buffer(buffer, &live->set)
		lost_records_count(buffer, live->recorder);
	return live->status;
}

static enum status live_stop(struct source *source)
{
	struct live *live = source->state;

	follow_machine(live, false);
	/* Backwards: the tracers first, and the sideband that explains them last. */
	for (size_t i = live->set.buffer_count; i--;)
		buffer_disable(&live->set.buffers[i]);
	drain_until(live, CLOCK_NEVER);
	for_each_buffer(buffer, &live->set)
		buffer_settle(buffer, live->recorder, true);
	stack_watch_judge(&live->stacks);
	return STATUS_OK;
}

static void live_close(struct source *source)
{
	struct live *live = source->state;

	for_each_buffer(buffer, &live->set)
		buffer_close(buffer);
	buffer_set_free(&live->set);
	perf_clock_close(&live->clock);
	memory_release(live->scratch, live->piece_bytes + SNAPSHOT_BYTES);
	free(live);
}

static void find_kernel(struct live *live)
{
	bool traced = false;

	for_each_event(event, live->plan)
		traced |= !event->cpu_wide && !(event->attr.flags & ATTR_EXCLUDE_KERNEL);
	if (traced && !kernel_text_find(&live->kernel_text)) {
		say("kernel addresses are hidden from this user, so perf will not name kernel code");
		hint("run as root, or: sudo sysctl kernel.kptr_restrict=0");
	}
}

size_t live_memory_bytes(size_t piece_bytes)
{
	return memory_taken(piece_bytes + SNAPSHOT_BYTES);
}

/* A CPU that goes offline takes its events along, and only some CPUs can. */
static bool may_be_reopened(const struct plan *plan, const struct buffer *buffer)
{
	return (buffer->tracer && buffer->tracer->row->aux->restart_by_reopening) ||
	       (plan->settings->scope == SCOPE_CPUS &&
		sysfs_has("devices/system/cpu/cpu%d/online", buffer->cpu));
}

enum status live_open(struct source *source, struct plan *plan, size_t piece_bytes,
		      struct description *description, struct identity *identity)
{
	static const struct source_ops ops = {
		.start = live_start,
		.arm = live_arm,
		.drain = live_drain,
		.drain_until = live_drain_until,
		.flush = live_flush,
		.stop = live_stop,
		.close = live_close,
	};
	struct live *live = malloc(sizeof(*live));
	enum status status;

	if (!live)
		return fail("out of memory");
	*live = (struct live){ .plan = plan, .piece_bytes = piece_bytes };
	*source = (struct source){ .ops = &ops, .state = live };
	/* If this is refused, so are the events, which say why. */
	perf_clock_open(&live->clock);
	live->scratch = memory_reserve(piece_bytes + SNAPSHOT_BYTES);
	if (!live->scratch)
		return fail("out of memory");
	live->snapshot.records = packer_over(live->scratch + piece_bytes, SNAPSHOT_BYTES);
	live->snapshot.between_tasks = drain_during_snapshot;
	live->snapshot.context = live;

	status = buffer_set_build(&live->set, plan);
	if (!status)
		status = buffer_set_open(&live->set, plan);
	if (status)
		return status;
	if (plan->settings->samples.call_graph == CALL_GRAPH_FP)
		for_each_buffer(buffer, &live->set)
			buffer->stacks = &live->stacks;
	find_kernel(live);
	for_each_event(event, plan)
		if (event->flush_ns)
			say("%s stops briefly every %s to deliver, and misses what happens meanwhile",
			    event->pmu, duration_text(event->flush_ns).text);
	if (plan->settings->flight)
		take_snapshot(live);
	source->names_bytes = plan->names_bytes = live->snapshot.counted_bytes;
	source->needs = NEED_EVENTS;
	for_each_buffer(buffer, &live->set)
		source->needs |= may_be_reopened(plan, buffer) ? NEED_REOPEN : 0;
	source->poll_count = live->set.buffer_count;
	source->clock_offset_ns = live->clock.offset_ns;
	return describe_live(plan, &live->set, description, identity);
}
