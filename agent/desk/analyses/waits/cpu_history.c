// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/waits/cpu_history.h"

#define MOST_NAMES 32 /* With more than these on one CPU, the latest are compared. */

struct share {
	const struct turn *turn;
	uint64_t ns;
	bool has_namesakes;
};

struct turn *cpu_history_last(struct cpu_history *history)
{
	return history->count ? &history->turns[(history->count - 1) % REMEMBERED_TURNS] : NULL;
}

static void add_turn(struct cpu_history *history, struct turn turn)
{
	history->turns[history->count++ % REMEMBERED_TURNS] = turn;
}

void cpu_history_switch(struct cpu_history *history, struct turn ending, struct turn next,
			uint64_t since_ns)
{
	struct turn *last = cpu_history_last(history);

	if (!last)
		history->first_switch_ns = next.begin_ns;
	/* A task may have changed its name or its priority during its turn. */
	if (last && last->task.tid == ending.task.tid) {
		ending.begin_ns = last->begin_ns;
		*last = ending;
	} else {
		/* Its switch is missing, or came before the capture or within a loss. */
		ending.begin_ns = MAX(since_ns, last ? last->begin_ns : 0);
		add_turn(history, ending);
	}
	add_turn(history, next);
}

static void add_share(struct share shares[MOST_NAMES], const struct turn *turn, uint64_t ns)
{
	for (struct share *share = shares; share < shares + MOST_NAMES; share++) {
		if (!share->turn)
			share->turn = turn;
		if (strcmp(share->turn->task.name, turn->task.name) != 0)
			continue;
		share->ns += ns;
		share->has_namesakes |= share->turn->task.tid != turn->task.tid;
		return;
	}
}

struct cpu_use cpu_history_use(const struct cpu_history *history, struct queueing queueing)
{
	uint64_t oldest = history->count - MIN(history->count, REMEMBERED_TURNS);
	struct share shares[MOST_NAMES] = { 0 }, *most = shares;
	uint64_t until_ns = queueing.until_ns;
	struct cpu_use use = { 0 };

	for (uint64_t i = history->count; i > oldest && until_ns > queueing.from_ns; i--) {
		const struct turn *turn = &history->turns[(i - 1) % REMEMBERED_TURNS];
		uint64_t ns;

		if (turn->begin_ns >= until_ns)
			continue;
		ns = until_ns - MAX(turn->begin_ns, queueing.from_ns);
		until_ns -= ns;
		use.seen_ns += ns;
		if (!turn->task.tid) {
			use.idle_ns += ns;
			continue;
		}
		use.real_time_ns += turn->priority < FIRST_FAIR_PRIORITY ? ns : 0;
		add_share(shares, turn, ns);
	}
	for (struct share *share = shares; share < shares + MOST_NAMES; share++)
		most = share->ns > most->ns ? share : most;
	if (most->turn) {
		use.holder = most->turn->task;
		use.priority = most->turn->priority;
		use.holder_ns = most->ns;
		use.has_namesakes = most->has_namesakes;
	}
	return use;
}
