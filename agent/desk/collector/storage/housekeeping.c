// SPDX-License-Identifier: MIT
#include "agent/desk/collector/storage/housekeeping.h"

#include <inttypes.h>
#include <stdlib.h>

#include "platform/base/clock.h"
#include "platform/process/wait.h"

#define TICK_NS		 (250 * NS_PER_MS)
#define LAST_SHIPPING_NS (5 * NS_PER_S)
#define DELETIONS_A_TURN 256
/*
 * Scans find what others changed in the store. In a large store they are spaced out, so that
 * routine scans take a hundredth of the time at most, and requested ones a fifth.
 */
#define SCAN_EVERY_NS	   (60 * NS_PER_S)
#define ROUTINE_SCAN_SHARE 100
#define WANTED_SCAN_SHARE  5

static bool shipping_is_idle(struct housekeeping *housekeeping)
{
	return !shipper_is_busy(housekeeping->shipper) &&
	       file_queue_is_empty(&housekeeping->inventory->to_ship);
}

static void scan(struct housekeeping *housekeeping)
{
	uint64_t start_ns = clock_steady_ns(), took_ns;

	inventory_scan(housekeeping->inventory, shipping_is_idle(housekeeping));
	took_ns = clock_steady_ns() - start_ns;
	housekeeping->may_scan_ns = start_ns + MAX(WANTED_SCAN_SHARE * took_ns, TICK_NS);
	housekeeping->next_scan_ns = start_ns + MAX(ROUTINE_SCAN_SHARE * took_ns, SCAN_EVERY_NS);
}

static bool is_overfull(const struct housekeeping *housekeeping)
{
	return housekeeping->retention.bytes &&
	       held_bytes(&housekeeping->inventory->accounts->totals) >
		       housekeeping->retention.bytes;
}

/* Files that were last written at this time or before are to be deleted. */
static uint64_t cutoff_ns(const struct housekeeping *housekeeping)
{
	uint64_t age_ns = housekeeping->retention.age_ns, now_ns = clock_wall_ns();

	if (is_overfull(housekeeping))
		return UINT64_MAX;
	return age_ns && now_ns > age_ns ? now_ns - age_ns : 0;
}

static void warn_if_stuck(struct housekeeping *housekeeping)
{
	const struct amounts *totals = &housekeeping->inventory->accounts->totals;

	/* Warn again only after a fall to half the limit, not at each crossing of it. */
	if (held_bytes(totals) < housekeeping->retention.bytes / 2)
		housekeeping->said_overfull = false;
	if (housekeeping->said_overfull || !is_overfull(housekeeping))
		return;
	housekeeping->said_overfull = true;
	say("the store is past --keep-size, and nothing can go: %s waits for --on-seal, and %s is not sealed yet",
	    size_text(amount_of(totals, AMOUNT_BACKLOG_BYTES)).text,
	    size_text(amount_of(totals, AMOUNT_OPEN_BYTES)).text);
}

/* Returns whether there may be more to delete. */
static bool delete_oldest(struct housekeeping *housekeeping)
{
	struct inventory *inventory = housekeeping->inventory;

	for (size_t i = 0; i < DELETIONS_A_TURN; i++) {
		struct sealed_file *file =
			file_queue_take(&inventory->to_delete, cutoff_ns(housekeeping));
		int error = file ? inventory_delete(inventory, file) : 0;

		if (error && !housekeeping->said_undeletable)
			say("cannot delete %s: %s", file->path, error_text(error));
		housekeeping->said_undeletable |= error;
		free(file);
		if (file)
			continue;
		if (file_queue_needs_refill(&inventory->to_delete, cutoff_ns(housekeeping)))
			inventory->scan_wanted = true;
		else
			warn_if_stuck(housekeeping);
		return false;
	}
	return true;
}

static void await_work(struct housekeeping *housekeeping, uint64_t deadline_ns)
{
	struct pollfd fds[1 + MAX_SHIPPING_JOBS] = { { housekeeping->inventory->wakeup, POLLIN,
						       0 } };

	wait_for(fds, 1 + shipper_watch(housekeeping->shipper, fds + 1), deadline_ns);
	wakeup_clear(housekeeping->inventory->wakeup);
}

static void finish_shipping(struct housekeeping *housekeeping)
{
	uint64_t deadline_ns = clock_steady_ns() + LAST_SHIPPING_NS, left;

	for (;; await_work(housekeeping, deadline_ns)) {
		shipper_turn(housekeeping->shipper, housekeeping->inventory);
		if (!shipper_is_busy(housekeeping->shipper) || clock_steady_ns() >= deadline_ns)
			break;
	}
	left = amount_of(&housekeeping->inventory->accounts->totals, AMOUNT_BACKLOG_FILES);
	if (left)
		say("sealed files that wait for --on-seal until the next start: %" PRIu64, left);
}

static void run_housekeeping(void *argument)
{
	struct housekeeping *housekeeping = argument;
	struct inventory *inventory = housekeeping->inventory;

	while (!housekeeping->stopping) {
		bool more;

		if (shipping_is_idle(housekeeping) &&
		    file_queue_needs_refill(&inventory->to_ship, UINT64_MAX))
			inventory->scan_wanted = true;
		if (clock_steady_ns() >= (inventory->scan_wanted ? housekeeping->may_scan_ns
								 : housekeeping->next_scan_ns))
			scan(housekeeping);
		shipper_turn(housekeeping->shipper, inventory);
		more = inventory->deletes && delete_oldest(housekeeping);
		store_probe(inventory->store);
		await_work(housekeeping, more ? 0 : clock_steady_ns() + TICK_NS);
	}
	finish_shipping(housekeeping);
	while (inventory->deletes && delete_oldest(housekeeping))
		continue;
}

int housekeeping_start(struct housekeeping *housekeeping, bool scan_first)
{
	if (scan_first)
		scan(housekeeping);
	return thread_start(&housekeeping->thread, run_housekeeping, housekeeping);
}

void housekeeping_stop(struct housekeeping *housekeeping)
{
	housekeeping->stopping = true;
	wakeup_send(housekeeping->inventory->wakeup);
	thread_join(&housekeeping->thread);
}
