// SPDX-License-Identifier: MIT
/* Plays a schedule. */
#include "tests/helpers/simulation/world.h"

#include <assert.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>

#define LONGEST_EXIT_NS (600 * NS_PER_S)

struct world world;

static void pass_time(uint64_t length_ns)
{
	if (length_ns)
		process_run_until(world.now_ns + length_ns);
}

static void act(const struct action *action)
{
	if (world.is_verbose)
		fprintf(stderr, "%" PRIu64 " ns: action %d, CPU %u, %u samples, %" PRIu64 " ns\n",
			world.now_ns, action->kind, action->cpu, action->samples,
			action->length_ns);
	switch (action->kind) {
	case ACTION_BURST:
	case ACTION_TRICKLE:
		for (unsigned int i = 0; i < action->samples; i++) {
			kernel_sample(EVENT_SAMPLE, action->cpu);
			if (action->kind == ACTION_TRICKLE)
				pass_time(action->length_ns / action->samples);
		}
		break;
	case ACTION_HIT:
		kernel_sample(EVENT_HIT, action->cpu);
		break;
	case ACTION_SIGNAL:
		process_signal(SIGUSR2);
		break;
	case ACTION_REMOTE:
		collector_fire();
		break;
	case ACTION_FREEZE:
		process_freeze(action->length_ns);
		break;
	default:
		collector_become(action->collector);
	}
}

static void run_session(const struct session_schedule *session)
{
	world.session = session;
	collector_become(session->collector);
	reserved_boot();
	process_start();
	while (!kernel_is_recording() && !reserved_was_cut()) {
		assert(!process_has_exited());
		pass_time(NS_PER_MS);
	}
	for (size_t i = 0; i < session->action_count && !reserved_was_cut(); i++) {
		pass_time(session->actions[i].delay_ns);
		act(&session->actions[i]);
	}
	pass_time(session->end_delay_ns);
	assert(!process_has_exited());
	if (session->is_killed) {
		kernel_mark_unread();
		world.outcome.killed_ns[session - world.schedule.sessions] = world.now_ns;
	} else {
		process_signal(SIGTERM);
		pass_time(LONGEST_EXIT_NS);
		assert(process_has_exited());
	}
	process_end();
	kernel_close_all();
	disk_close_all();
	collector_disconnect();
}

void world_run(uint64_t seed)
{
	world.seed = seed;
	world.now_ns = NS_PER_S;
	world.outcome.sample_count = world.outcome.capture_count = world.outcome.request_count = 0;
	schedule_draw(&world.schedule, &world.seed);
	disk_erase();
	reserved_power_on();
	for (size_t i = 0; i < world.schedule.session_count; i++)
		run_session(&world.schedule.sessions[i]);
}
