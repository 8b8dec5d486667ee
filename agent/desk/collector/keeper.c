// SPDX-License-Identifier: MIT
#include "agent/desk/collector/keeper.h"

#include <inttypes.h>
#include <stdlib.h>

#include "platform/base/clock.h"
#include "platform/process/wait.h"

#define TICK_NS		 (250 * NS_PER_MS)
#define LAST_SHIPPING_NS (5 * NS_PER_S)
#define DELETIONS_A_TURN 256
/* Surveys find what others changed in the store. However large it is, they take little time. */
#define SURVEY_EVERY_NS	     (60 * NS_PER_S)
#define ROUTINE_SURVEY_SHARE 100
#define WANTED_SURVEY_SHARE  5

static bool shipping_is_idle(struct keeper *keeper)
{
	struct pollfd fds[MAX_SHIPPING_JOBS];

	return !shipper_watch(keeper->shipper, fds) &&
	       file_queue_is_empty(&keeper->inventory->to_ship);
}

static void survey(struct keeper *keeper)
{
	uint64_t start_ns = clock_steady_ns(), took_ns;

	inventory_survey(keeper->inventory, shipping_is_idle(keeper));
	took_ns = clock_steady_ns() - start_ns;
	keeper->may_survey_ns = start_ns + MAX(WANTED_SURVEY_SHARE * took_ns, TICK_NS);
	keeper->next_survey_ns = start_ns + MAX(ROUTINE_SURVEY_SHARE * took_ns, SURVEY_EVERY_NS);
}

static bool is_overfull(const struct keeper *keeper)
{
	return keeper->retention.bytes &&
	       held_bytes(&keeper->inventory->accounts->totals) > keeper->retention.bytes;
}

/* Files that were last written at this time or before are to go. */
static uint64_t cutoff_ns(const struct keeper *keeper)
{
	uint64_t age_ns = keeper->retention.age_ns, now_ns = clock_wall_ns();

	if (is_overfull(keeper))
		return UINT64_MAX;
	return age_ns && now_ns > age_ns ? now_ns - age_ns : 0;
}

static void tell_if_stuck(struct keeper *keeper)
{
	const struct amounts *totals = &keeper->inventory->accounts->totals;

	/* Half the limit lets it be said again, so a store that hovers there does not repeat it. */
	if (held_bytes(totals) < keeper->retention.bytes / 2)
		keeper->said_overfull = false;
	if (keeper->said_overfull || !is_overfull(keeper))
		return;
	keeper->said_overfull = true;
	say("the store is past --keep-size, and nothing can go: %s waits for --on-seal, and %s is not sealed yet",
	    size_text(amount_of(totals, AMOUNT_BACKLOG_BYTES)).text,
	    size_text(amount_of(totals, AMOUNT_OPEN_BYTES)).text);
}

/* Returns whether more is to go. */
static bool delete_oldest(struct keeper *keeper)
{
	struct inventory *inventory = keeper->inventory;

	for (size_t i = 0; i < DELETIONS_A_TURN; i++) {
		struct sealed_file *file =
			file_queue_take(&inventory->to_delete, cutoff_ns(keeper));
		int error = file ? inventory_delete(inventory, file) : 0;

		if (error && !keeper->said_undeletable)
			say("cannot delete %s: %s", file->path, error_text(error));
		keeper->said_undeletable |= error;
		free(file);
		if (file)
			continue;
		if (file_queue_is_starved(&inventory->to_delete, cutoff_ns(keeper)))
			inventory->survey_wanted = true;
		else
			tell_if_stuck(keeper);
		return false;
	}
	return true;
}

static void await_news(struct keeper *keeper, uint64_t deadline_ns)
{
	struct pollfd fds[1 + MAX_SHIPPING_JOBS] = { { keeper->inventory->wakeup, POLLIN, 0 } };

	wait_for(fds, 1 + shipper_watch(keeper->shipper, fds + 1), deadline_ns);
	wakeup_clear(keeper->inventory->wakeup);
}

static void finish_shipping(struct keeper *keeper)
{
	uint64_t deadline_ns = clock_steady_ns() + LAST_SHIPPING_NS, left;
	struct pollfd fds[MAX_SHIPPING_JOBS];

	for (;; await_news(keeper, deadline_ns)) {
		shipper_turn(keeper->shipper, keeper->inventory);
		if (!shipper_watch(keeper->shipper, fds) || clock_steady_ns() >= deadline_ns)
			break;
	}
	left = amount_of(&keeper->inventory->accounts->totals, AMOUNT_BACKLOG_FILES);
	if (left)
		say("sealed files that wait for --on-seal until the next start: %" PRIu64, left);
}

static void keep(void *argument)
{
	struct keeper *keeper = argument;
	struct inventory *inventory = keeper->inventory;

	while (!keeper->stopping) {
		bool more;

		if (shipping_is_idle(keeper) &&
		    file_queue_is_starved(&inventory->to_ship, UINT64_MAX))
			inventory->survey_wanted = true;
		if (clock_steady_ns() >=
		    (inventory->survey_wanted ? keeper->may_survey_ns : keeper->next_survey_ns))
			survey(keeper);
		shipper_turn(keeper->shipper, inventory);
		more = inventory->deletes && delete_oldest(keeper);
		store_probe(inventory->store);
		await_news(keeper, more ? 0 : clock_steady_ns() + TICK_NS);
	}
	finish_shipping(keeper);
	while (inventory->deletes && delete_oldest(keeper))
		continue;
}

int keeper_start(struct keeper *keeper, bool survey_first)
{
	if (survey_first)
		survey(keeper);
	return thread_start(&keeper->thread, keep, keeper);
}

void keeper_stop(struct keeper *keeper)
{
	keeper->stopping = true;
	wakeup_send(keeper->inventory->wakeup);
	thread_join(&keeper->thread);
}
