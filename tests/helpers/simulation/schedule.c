// SPDX-License-Identifier: MIT
#include "tests/helpers/simulation/schedule.h"

#include "tests/helpers/unit/draw.h"

static const unsigned int weights[ACTION_KINDS] = {
	[ACTION_BURST] = 4,  [ACTION_TRICKLE] = 3,   [ACTION_HIT] = 3,	  [ACTION_SIGNAL] = 1,
	[ACTION_FREEZE] = 1, [ACTION_COLLECTOR] = 1, [ACTION_REMOTE] = 2,
};

static enum action_kind draw_kind(uint64_t *seed)
{
	enum action_kind kind = 0;
	unsigned int total = 0;

	for (size_t i = 0; i < ACTION_KINDS; i++)
		total += weights[i];
	for (unsigned int left = draw(seed, total); left >= weights[kind]; kind++)
		left -= weights[kind];
	return kind;
}

/* From a microsecond to four seconds, with each order of magnitude about as likely. */
static uint64_t draw_time(uint64_t *seed)
{
	return 1000 + (uint64_t)draw(seed, DRAW_ANY >> 2 * draw(seed, 8));
}

static void draw_action(struct action *action, uint64_t *seed)
{
	action->kind = draw_kind(seed);
	action->delay_ns = draw(seed, 3) ? draw_time(seed) : 0;
	action->length_ns = draw_time(seed);
	action->cpu = draw(seed, CPUS);
	action->samples = 1 + draw(seed, draw(seed, 4) ? 8 : 100);
	action->collector = draw(seed, COLLECTOR_KINDS);
}

/* Chance alone seldom has the agent frozen past a silence, with more waiting than its ring holds.
 */
static void start_with_backlog(struct session_schedule *session)
{
	session->silence_ns = NS_PER_S;
	session->buffer_bytes = 256 * KIB;
	session->actions[0] = (struct action){ ACTION_FREEZE, .length_ns = 3 * NS_PER_S };
	for (unsigned int cpu = 0; cpu < CPUS; cpu++)
		session->actions[1 + cpu] =
			(struct action){ ACTION_BURST, NS_PER_S, .cpu = cpu, .samples = 60 };
}

/* Nor does it often bring more than the ring holds in the middle of the drain before a signal. */
static void start_with_signal_in_flood(struct session_schedule *session)
{
	session->buffer_bytes = 256 * KIB;
	session->actions[0] = (struct action){ ACTION_BURST, .samples = 100 };
	session->actions[1] = (struct action){ .kind = ACTION_SIGNAL };
	session->actions[2] = (struct action){ ACTION_BURST, 1000, .cpu = 1, .samples = 100 };
}

static void draw_session(struct session_schedule *session, uint64_t *seed)
{
	session->buffer_bytes = (size_t)(64 * KIB) << draw(seed, 3);
	session->sample_bytes = (size_t)8 * (8 + draw(seed, 500));
	session->after_ns = draw_time(seed);
	session->silence_ns = draw(seed, 4) ? 0 : (1 + draw(seed, 3)) * NS_PER_S;
	session->has_ring_file = draw(seed, 4);
	session->takes_fire = draw(seed, 4);
	session->counts_losses = draw(seed, 8);
	session->is_killed = draw(seed, 2);
	session->collector = draw(seed, COLLECTOR_KINDS);
	session->end_delay_ns = draw_time(seed);
	session->action_count = 1 + draw(seed, MAX_ACTIONS);
	for (size_t i = 0; i < session->action_count; i++)
		draw_action(&session->actions[i], seed);
	if (session->action_count > CPUS && !draw(seed, 32))
		start_with_backlog(session);
	else if (session->action_count > 2 && !draw(seed, 32))
		start_with_signal_in_flood(session);
}

static void add_resets(struct schedule *schedule, uint64_t *seed)
{
	schedule->has_mirror = true;
	schedule->has_spool = draw(seed, 2);
	for (size_t i = 0; i < schedule->session_count; i++) {
		struct session_schedule *session = &schedule->sessions[i];

		session->has_ring_file = false;
		if (session->is_killed && draw(seed, 2))
			session->cut_write = 1 + draw(seed, draw(seed, 2) ? 16 : 128);
	}
}

void schedule_draw(struct schedule *schedule, uint64_t *seed)
{
	bool has_resets = *seed >= FIRST_SEED_WITH_RESETS;
	size_t last = !has_resets && draw(seed, 4) ? 1 : 1 + draw(seed, MAX_SESSIONS - 1);

	*schedule = (struct schedule){ .session_count = last + 1, .has_spool = true };
	/* Under the sanitizers the codec would take most of the time, and it has its own tests. */
	schedule->compresses = !draw(seed, 64);
	for (size_t i = 0; i < last; i++)
		draw_session(&schedule->sessions[i], seed);
	schedule->sessions[last] = (struct session_schedule){ .buffer_bytes = 4 * KIB,
							      .has_ring_file = true,
							      .collector = COLLECTOR_FAST };
	if (has_resets)
		add_resets(schedule, seed);
}
