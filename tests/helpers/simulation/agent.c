// SPDX-License-Identifier: MIT
/* Runs a flight recorder as record would, but with events that need no tracefs. */
#include <assert.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "agent/node/plan/lookup.h"
#include "agent/node/plan/plan.h"
#include "agent/node/session/flight/flight.h"
#include "agent/node/source/perf/describe.h"
#include "platform/process/machine.h"
#include "platform/process/memory.h"
#include "tests/helpers/simulation/world.h"

static enum status add_triggers(struct trigger **triggers, char *silence, size_t silence_size)
{
	enum status status = trigger_add(triggers, "simulated:hit");

	snprintf(silence, silence_size, "silence:simulated:hit,%" PRIu64 "s",
		 world.session->silence_ns / NS_PER_S);
	if (!status && world.session->silence_ns)
		status = trigger_add(triggers, silence);
	if (!status && world.session->takes_fire)
		status = trigger_add(triggers, "remote");
	return status ? status : triggers_complete(triggers);
}

void agent_main(void *unused)
{
	const struct session_schedule *schedule = world.session;
	struct flight_settings flight = { .enabled = true, .after_ns = schedule->after_ns };
	struct plan_settings events = { .flight = true, .buffer_bytes = schedule->buffer_bytes };
	struct plan plan = { .settings = &events, .buffer_bytes = schedule->buffer_bytes };
	struct link_settings link = { .destination = "tls://127.0.0.1:7433",
				      .spool = world.schedule.has_spool ? "spool" : NULL,
				      .takes_fire = schedule->takes_fire,
				      .windows = true };
	struct session session = { .ring_bytes = RING_BYTES,
				   .ring_path = schedule->has_ring_file ? "ring" : NULL,
				   .flight = &flight };
	char silence[48];

	(void)unused;
	machine_online_cpus(&plan.cpus);
	if (add_triggers(&flight.triggers, silence, sizeof(silence)))
		abort();
	events.triggers = flight.triggers;
	if (world.schedule.has_mirror)
		reserved_open(&flight.mirror);
	if (lookup_name(&plan, "simulated:sample") || plan_add_triggers(&plan))
		abort();
	if (world.schedule.has_mirror)
		plan_limit_waits(&plan, MIRROR_NAP_NS);
	if (link_open(&session.link, &link) || session_open_sources(&session, &plan, NULL))
		abort();
	session_run(&session);
	session_close(&session);
	plan_free(&plan);
}

FAKE(enum status, lookup_name)(struct plan *plan, const char *name)
{
	struct event *event = calloc(1, sizeof(*event));

	assert(event);
	event->leader = event;
	event->number = plan->count++;
	event->cpus = plan->cpus;
	event->cpu_wide = true;
	event->attr.config = strcmp(name, "simulated:hit") ? EVENT_SAMPLE : EVENT_HIT;
	event->attr.sample_type = COMMON_SAMPLE_TYPE;
	event->attr.read_format = world.session->counts_losses ? PERF_FORMAT_LOST : 0;
	text_copy(event->tracepoint, sizeof(event->tracepoint), name);
	*plan_end(plan) = event;
	plan->last = event;
	return STATUS_OK;
}

/* The triggers need the events' ids. The rest of a description comes from the real machine. */
FAKE(enum status, describe_live)
(const struct plan *plan, const struct buffer_set *set, struct description *description,
 const struct identity *identity)
{
	(void)identity;
	for_each_event(event, plan) {
		uint64_t ids[CPUS];
		size_t count = 0;

		for (size_t i = 0; i < set->handle_count; i++)
			if (set->handles[i].event == event)
				ids[count++] = set->handles[i].id;
		description_add_event(description,
				      &(struct event_entry){ .ids = { (const uint8_t *)ids,
								      count * sizeof(*ids) } });
	}
	return STATUS_OK;
}

/* This only takes note of each window, so that one that never arrives is missed. */
FAKE(void, link_offer)(struct link *link, const struct delivery *delivery)
{
	struct stored_capture *capture = outcome_capture(&world.outcome, &delivery->id);

	/* One from a mirror is in a ring of its own size, and belongs to an earlier session. */
	if (delivery->ring->capacity == RING_BYTES) {
		capture->session = (size_t)(world.session - world.schedule.sessions);
		capture->offered_ns = world.now_ns;
	}
	__real_link_offer(link, delivery);
}

FAKE(struct compressed_piece, piece_compress)
(const struct piece *piece, void *scratch, uint8_t *out)
{
	return __real_piece_compress(piece, world.schedule.compresses ? scratch : NULL, out);
}

FAKE(enum status, confine_thread)(const struct user *user, const struct confinement *confinement)
{
	(void)user;
	(void)confinement;
	return STATUS_OK;
}

/* The real one would touch more stack than a coroutine has. */
FAKE(void, memory_prefault)(void)
{
}

FAKE(bool, progress_wanted)(void)
{
	return false;
}

FAKE(void, say)(const char *format, ...)
{
	va_list arguments;

	if (!world.is_verbose)
		return;
	va_start(arguments, format);
	fprintf(stderr, "%" PRIu64 " ns: ", world.now_ns);
	vfprintf(stderr, format, arguments);
	fputc('\n', stderr);
	va_end(arguments);
}

FAKE(void, hint)(const char *format, ...)
{
	(void)format;
}
