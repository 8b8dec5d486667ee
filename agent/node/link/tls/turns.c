// SPDX-License-Identifier: MIT
#include "agent/node/link/tls/turns.h"

#include <errno.h>

#define TURN_NS	     (2 * NS_PER_S)
#define URGENT_SHARE 4 /* With this fraction of its ring in use, the recording goes first. */

static void claim_parcel(struct turns *turns)
{
	struct spool_folder *spool = turns->feed->spool;

	turns->has_parcel = spool && spool_claim(spool);
	if (turns->has_parcel)
		sender_init(&turns->spooled, &spool->parcel.delivery);
}

static void hand_to(struct turns *turns, struct sender *sender)
{
	turns->sender = sender;
	turns->seen_seq = sender->oldest_seq;
	turns->served = false;
	turns->began_ns = clock_steady_ns();
}

void turns_init(struct turns *turns, struct feed *feed)
{
	turns->feed = feed;
	sender_init(&turns->own, &feed->delivery);
	claim_parcel(turns);
	hand_to(turns, turns->has_parcel ? &turns->spooled : &turns->own);
}

static uint64_t backlog(const struct sender *sender)
{
	return frame_ring_head(sender->delivery.ring) - frame_ring_tail(sender->delivery.ring);
}

uint64_t turns_own_backlog(const struct turns *turns)
{
	return backlog(&turns->own);
}

static bool own_is_urgent(const struct turns *turns)
{
	return backlog(&turns->own) >= turns->own.delivery.ring->capacity / URGENT_SHARE;
}

static bool parcel_is_finished(const struct turns *turns)
{
	return turns->has_parcel && (!backlog(&turns->spooled) || turns->feed->spool->parcel.error);
}

/* A turn lasts until a frame is through, or a slow link would never finish one. */
bool turns_is_over(const struct turns *turns)
{
	bool due = clock_steady_ns() - turns->began_ns >= TURN_NS;

	if (turns->sender == &turns->spooled)
		return !turns->has_parcel || parcel_is_finished(turns) ||
		       (turns->served && (own_is_urgent(turns) || (due && backlog(&turns->own))));
	return turns->has_parcel && !own_is_urgent(turns) &&
	       (feed_exhausted(turns->feed) || (due && (turns->served || !backlog(&turns->own))));
}

/* A file that gets nowhere must not keep the recording from trying. */
void turns_begin(struct turns *turns)
{
	bool was_spooled = turns->sender == &turns->spooled;
	bool due = clock_steady_ns() - turns->began_ns >= TURN_NS;

	if (was_spooled &&
	    (!turns->has_parcel || own_is_urgent(turns) || (due && backlog(&turns->own))))
		hand_to(turns, &turns->own);
	else if (!was_spooled && turns_is_over(turns))
		hand_to(turns, &turns->spooled);
}

static void next_parcel(struct turns *turns)
{
	struct spool_folder *spool = turns->feed->spool;

	if (spool->parcel.error)
		say("cannot read %s: %s", spool->parcel.path, error_text(spool->parcel.error));
	spool_settle(spool);
	claim_parcel(turns);
	turns->seen_seq = turns->sender->oldest_seq;
}

void turns_end(struct turns *turns)
{
	if (parcel_is_finished(turns))
		next_parcel(turns);
}

bool turns_drop_parcel(struct turns *turns)
{
	if (turns->sender != &turns->spooled)
		return false;
	turns->feed->spool->parcel.error = -EBADMSG;
	return true;
}

bool turns_advanced(struct turns *turns)
{
	bool advanced = turns->seen_seq != turns->sender->oldest_seq;

	turns->seen_seq = turns->sender->oldest_seq;
	turns->served |= advanced;
	return advanced;
}

bool turns_done(const struct turns *turns)
{
	return feed_exhausted(turns->feed) && !turns->has_parcel;
}
