// SPDX-License-Identifier: MIT
#include "agent/node/source/perf/restart.h"

#include <errno.h>

#include "agent/node/plan/refusal.h"
#include "agent/node/source/changes.h"
#include "agent/node/source/perf/aux_drain.h"
#include "agent/node/source/perf/drain.h"
#include "agent/node/source/perf/hotplug.h"
#include "platform/base/clock.h"
#include "platform/fs/sysfs.h"
#include "platform/process/machine.h"

/* After this many failed starts in a row, the driver counts as refusing the event. */
#define MAX_FAILED_STARTS 3

void perf_note_status(struct perf_source *perf, enum status status)
{
	perf->status = perf->status ? perf->status : status;
}

void perf_schedule_flush(const struct perf_source *perf, struct buffer *buffer)
{
	uint64_t asked_ns = perf->plan->settings->flush_ns;

	buffer->flush_at_ns = CLOCK_NEVER;
	if (!buffer_has_tracer(buffer))
		return;
	if (asked_ns)
		buffer->flush_at_ns = perf->pass_ns + asked_ns;
	if (buffer->tracer->flush_ns)
		buffer->flush_at_ns =
			MIN(buffer->flush_at_ns, perf->pass_ns + buffer->tracer->flush_ns);
}

void perf_enable_buffer(struct perf_source *perf, struct buffer *buffer, bool first_time)
{
	unsigned int choice =
		(first_time ? EVENTS_BUT_ON_EXEC : 0u) | (perf->idle ? EVENTS_BUT_ON_DEMAND : 0u);

	if (!perf->status && (first_time || hotplug_can_trace(buffer)))
		perf_note_status(perf, buffer_enable(buffer, perf->plan, choice));
	perf_schedule_flush(perf, buffer);
	if (buffer->tracer && (buffer->tracer->removed || perf->idle))
		buffer->flush_at_ns = CLOCK_NEVER;
	buffer->paused = false;
}

/* A buffer whose CPU or PMU is gone stays closed, and the others go on. */
static void reopen_buffer(struct perf_source *perf, struct buffer *buffer)
{
	enum status status;

	buffer_close(buffer);
	hotplug_move_tracer(buffer, &perf->set);
	if (!hotplug_can_trace(buffer))
		return;
	status = buffer_open(buffer, perf->plan);
	if (status && !hotplug_can_trace(buffer))
		buffer_close(buffer);
	else
		perf_note_status(perf, status);
}

/*
 * All CPUs of a tracer that is flushed stop together, since a sink that they share delivers only
 * when its last user has stopped. Even one that has stopped by itself is disabled: enabling does
 * nothing to an event that the kernel still counts as active.
 */
void perf_pause_tracer(struct perf_source *perf, struct buffer *buffer)
{
	for_each_buffer(other, &perf->set) {
		if (other != buffer &&
		    (other->tracer != buffer->tracer || !other->tracer->flush_ns))
			continue;
		buffer_disable(other, EVENTS_ALL);
		other->paused = true;
	}
}

static void resume_tracer(struct perf_source *perf, struct buffer *buffer)
{
	bool reopen = buffer_restarts_by_reopening(buffer);

	if (perf->pass_ns >= buffer->flush_at_ns && !aux_has_stopped(buffer) &&
	    !buffer->tracer->flush_ns)
		aux_flushed(buffer, perf->recorder);
	buffer_list_last_losses(buffer, perf->recorder, reopen);
	if (buffer->trace.failed_starts == MAX_FAILED_STARTS)
		perf_note_status(perf,
				 explain_refusal(perf->plan, buffer->tracer, STEP_START, -EIO));
	else if (reopen)
		reopen_buffer(perf, buffer);
	perf_enable_buffer(perf, buffer, false);
}

void perf_restart_tracers(struct perf_source *perf)
{
	for_each_buffer(buffer, &perf->set)
		if (!buffer->paused &&
		    (aux_has_stopped(buffer) || perf->pass_ns >= buffer->flush_at_ns))
			perf_pause_tracer(perf, buffer);
	for_each_buffer(buffer, &perf->set)
		if (buffer->paused)
			buffer_drain(buffer, perf->recorder, perf->scratch);
	for_each_buffer(buffer, &perf->set)
		if (buffer->tracer && buffer->paused && !perf->status)
			resume_tracer(perf, buffer);
}

/*
 * Reopens the events of CPUs that have been offline. Two kinds need no help: a task's events
 * outlive a CPU's absence, and a lone tracer is moved by its driver.
 */
static void follow_cpus(struct perf_source *perf, bool reopen)
{
	uint64_t since_ns = perf->cpus_seen_ns;
	struct cpu_look look = { 0 };

	perf->cpus_seen_ns = recorder_now(perf->recorder);
	machine_online_cpus(&look.online);
	for_each_buffer(buffer, &perf->set) {
		if (perf->plan->settings->scope != SCOPE_CPUS || buffer_has_lone_tracer(buffer))
			continue;
		cpu_set_add(&look.followed, buffer->cpu);
		if (!hotplug_cpu_returned(buffer))
			continue;
		cpu_set_add(&look.returned, buffer->cpu);
		buffer_drain(buffer, perf->recorder, perf->scratch);
		buffer_list_last_losses(buffer, perf->recorder, true);
		buffer_detached(buffer, perf->recorder, since_ns);
		if (reopen && !perf->status) {
			reopen_buffer(perf, buffer);
			perf_enable_buffer(perf, buffer, false);
		}
	}
	changes_of_cpus(perf->recorder, perf->plan, &perf->online, &look);
}

/* A lone tracer is closed while its node has no CPU for it. */
static void reopen_lone_tracers(struct perf_source *perf)
{
	for_each_buffer(buffer, &perf->set) {
		if (!buffer_has_lone_tracer(buffer) || buffer->map.control || perf->status)
			continue;
		hotplug_move_tracer(buffer, &perf->set);
		if (!hotplug_can_trace(buffer))
			continue;
		reopen_buffer(perf, buffer);
		perf_enable_buffer(perf, buffer, false);
	}
}

void perf_follow_machine(struct perf_source *perf, bool reopen)
{
	changes_of_devices(perf->recorder, perf->plan, !perf->cpus_seen_ns);
	follow_cpus(perf, reopen);
	if (reopen)
		reopen_lone_tracers(perf);
}

/* A CPU that goes offline loses its events. Only CPUs with a file "online" can go offline. */
bool buffer_may_be_reopened(const struct plan *plan, const struct buffer *buffer)
{
	return buffer_restarts_by_reopening(buffer) ||
	       (plan->settings->scope == SCOPE_CPUS &&
		sysfs_has("devices/system/cpu/cpu%d/online", buffer->cpu));
}
