// SPDX-License-Identifier: MIT
#include "agent/node/session/flight/flight.h"

#include <inttypes.h>

#include "agent/node/session/flight/piece_times.h"
#include "agent/node/session/flight/window.h"
#include "platform/base/random.h"
#include "proto/base/text.h"

#define MAX_FLUSHES 3 /* At a window's end. Under overload, each of them finds a new loss. */

static struct frame_ring *ring_of(const struct flight *flight)
{
	return &flight->recorder->ring;
}

static uint64_t bytes_since_trigger(const struct flight *flight)
{
	return frame_ring_head(ring_of(flight)) - flight->window.trigger_at;
}

static bool keeps_data(const struct flight *flight)
{
	return flight->state != FLIGHT_FULL && flight->state != FLIGHT_SEALED &&
	       !flight->history.suspended;
}

/* What the source made while nothing was kept belongs to no window. */
static void restart_history(struct flight *flight)
{
	flight->history.at = frame_ring_head(ring_of(flight));
	flight->history.since_ns = MAX(flight->window.end_ns, flight->history.refused_ns);
	flight->history.suspended = flight->recorder->between_windows = false;
}

/* Frees what the link is done with, then as much history as it takes for any piece to fit. */
static void make_room(struct flight *flight)
{
	struct window_progress *windows = &flight->run->windows;
	struct frame_ring *ring = ring_of(flight);
	uint64_t kept_from =
		flight->state == FLIGHT_ARMED ? frame_ring_head(ring) : flight->window.trigger_at;
	struct frame_header header;

	if (flight->delivering && !link_is_busy(flight->run->session->link)) {
		windows->safe = windows->offered;
		flight->delivering = windows->pinned;
	}
	if (flight->delivering) {
		if (!windows->pinned)
			frame_ring_release(ring, frame_ring_tail(&flight->delivered));
		return;
	}
	if (flight->history.suspended)
		restart_history(flight);
	frame_ring_release(ring, flight->history.at);
	while (!recorder_has_room(flight->recorder) && flight->history.at < kept_from &&
	       !frame_ring_header(ring, flight->history.at, &header)) {
		flight->history.at += frame_bytes(&header);
		flight->history.since_ns = MAX(flight->history.since_ns, header.time_ns);
		frame_ring_release(ring, flight->history.at);
	}
}

/*
 * A trigger may fire in the middle of a drain, so this only marks its place in the ring and copies
 * its cause. note_trigger() writes the frames later.
 */
bool flight_open_window(struct flight *flight, const struct cause *cause)
{
	struct window *window = &flight->window;

	if (flight->state != FLIGHT_ARMED || flight_is_done(flight->run) ||
	    (cause->time_ns < flight->holdoff_until_ns && !cause->ignores_holdoff)) {
		flight->skipped++;
		return false;
	}
	/*
	 * The trigger's time had passed before it was known to be due, so mark_overdue() never saw
	 * it. Whatever has been discarded since that time counts as a loss in the window.
	 */
	if (cause->is_late &&
	    MAX(flight->history.since_ns, flight->history.refused_ns) > cause->time_ns)
		flight->overdue = (struct overdue){ .due_ns = cause->time_ns, .refused = true };
	/* From here on, what does not fit is loss. */
	if (flight->history.suspended)
		restart_history(flight);
	flight->state = FLIGHT_AFTER;
	*window = (struct window){ .trigger = cause->trigger,
				   .trigger_at = frame_ring_head(ring_of(flight)),
				   .trigger_ns = cause->time_ns,
				   .end_ns = cause->time_ns };
	random_fill(&window->id, sizeof(window->id));
	text_copy(window->reason, sizeof(window->reason), cause->reason ? cause->reason : "");
	flight->sample.bytes = 0;
	if (cause->sample.bytes && cause->sample.bytes <= flight->sample.capacity)
		put_bytes(&flight->sample, cause->sample.data, cause->sample.bytes);
	flight->holdoff_until_ns = cause->time_ns + flight->settings->holdoff_ns;
	/* Its events were off until now, however old the cause is, so the window starts here. */
	if (flight->settings->on_demand) {
		window->trigger_ns = window->end_ns = recorder_now(flight->recorder);
		flight->history.since_ns = window->trigger_ns;
		flight->history.at = window->trigger_at;
	}
	return true;
}

void flight_fire(void *context, const struct cause *cause)
{
	flight_open_window(context, cause);
}

/* A replay makes its data as it hands it over, and a trace has no times that we could read. */
static struct piece_times times_of(const struct flight *flight, const struct piece *piece)
{
	uint64_t now_ns = recorder_now(flight->recorder);

	if (!flight->run->session->sources.is_live || piece->type == FRAME_AUX)
		return (struct piece_times){ .newest_ns = now_ns, .oldest_ns = now_ns };
	return piece_times(piece, flight->window.end_ns);
}

/*
 * Buffers are drained in turn, so one may still hold data from before the window's end. A trace has
 * no times to tell by. It simply ends there only if it is the one trace, and reaches past the
 * trigger.
 */
static void list_refused(struct flight *flight, const struct piece *piece)
{
	const struct sources *sources = &flight->run->session->sources;
	struct piece_times times = times_of(flight, piece);
	bool trace_may_end = sources->trace_count == 1 && flight->window.has_commit;

	if (piece->type == FRAME_AUX && sources->is_live && !trace_may_end)
		recorder_drop(flight->recorder, piece);
	else if (times.within_limit)
		recorder_gap(flight->recorder, piece->source,
			     (struct gap){ .cause = GAP_RING_FULL,
					   .since_ns = times.oldest_ns,
					   .aux_offset = GAP_UNKNOWN,
					   .records = times.within_limit });
}

bool flight_divert(void *context, const struct piece *piece)
{
	struct flight *flight = context;

	return names_take(&flight->names, piece);
}

static void mark_overdue(struct flight *flight, const struct piece *piece)
{
	struct overdue *overdue = &flight->overdue;
	uint64_t due_ns = CLOCK_NEVER;

	for_each_trigger(trigger, flight->matcher.triggers)
		due_ns = MIN(due_ns, trigger->due_ns);
	if (due_ns == CLOCK_NEVER || piece->type == FRAME_AUX ||
	    recorder_now(flight->recorder) < due_ns || times_of(flight, piece).newest_ns <= due_ns)
		return;
	if (overdue->due_ns != due_ns)
		*overdue = (struct overdue){ due_ns, frame_ring_head(ring_of(flight)), false };
	overdue->refused |= !keeps_data(flight);
}

bool flight_admit(void *context, const struct piece *piece, size_t stored_bytes)
{
	struct flight *flight = context;

	trigger_matcher_see(&flight->matcher, piece, recorder_now(flight->recorder));
	make_room(flight);
	if (flight->state == FLIGHT_CLOSING || piece_is_about_recording(piece))
		return true;
	/* A window that has ended still needs the names of its tasks. */
	if (flight->names.writing &&
	    (flight->state == FLIGHT_FULL || flight->state == FLIGHT_SEALED))
		return recorder_fits(flight->recorder, stored_bytes);
	if (flight->state == FLIGHT_ARMED && !recorder_fits(flight->recorder, stored_bytes))
		flight->history.suspended = flight->recorder->between_windows = true;
	if (flight->state == FLIGHT_AFTER &&
	    bytes_since_trigger(flight) + stored_bytes > ring_of(flight)->capacity / 2) {
		flight->state = FLIGHT_FULL;
		flight->window.cut_short = true;
	}
	if (flight->state == FLIGHT_FULL)
		list_refused(flight, piece);
	if (flight->state == FLIGHT_AFTER && piece->flags & FRAME_ENDS_COMMIT)
		flight->window.has_commit = true;
	if (flight->state == FLIGHT_AFTER)
		flight->window.end_ns =
			MAX(flight->window.end_ns, times_of(flight, piece).newest_ns);
	if (flight->state == FLIGHT_ARMED)
		mark_overdue(flight, piece);
	if (keeps_data(flight))
		return true;
	flight->history.refused_ns = recorder_now(flight->recorder);
	if (piece->type == FRAME_AUX && flight->state == FLIGHT_ARMED)
		flight->history.trace_refused_ns = flight->history.refused_ns;
	return false;
}

/* While an earlier window fills the ring, the notes wait. */
static void note_trigger(struct flight *flight)
{
	struct recorder *recorder = flight->recorder;
	struct window *window = &flight->window;
	uint64_t time_ns = window->trigger_ns;
	size_t bytes;

	if (!window->trigger)
		return;
	if (!window->announced)
		say_progress("triggered by %s, with %s of history%s%s", window->trigger,
			     duration_text(time_ns - MIN(flight->history.since_ns, time_ns)).text,
			     window->reason[0] ? ": " : "", window->reason);
	window->announced = true;
	make_room(flight);
	bytes = FRAME_BOUND(strlen(window->trigger)) + FRAME_BOUND(strlen(window->reason)) +
		FRAME_BOUND(flight->sample.bytes);
	if (flight->delivering && !recorder_fits(recorder, bytes))
		return;
	recorder_note(recorder, (struct note){ NOTE_TRIGGER, time_ns, 0 }, window->trigger);
	if (window->reason[0])
		recorder_note(recorder, (struct note){ NOTE_REASON, time_ns, 0 }, window->reason);
	if (flight->sample.bytes)
		recorder_add(recorder, &(struct piece){ .type = FRAME_TRIGGER_HIT,
							.data = packer_span(&flight->sample) });
	window->trigger = NULL;
}

static void hand_over(struct flight *flight)
{
	make_room(flight);
	flight->state = FLIGHT_CLOSING;
	flight->recorder->between_windows = false;
	note_trigger(flight);
	window_deliver(flight);
	restart_history(flight);
	flight->delivering = true;
	flight->state = FLIGHT_ARMED;
}

/* For sources that have been flushed or stopped. The window may yet have to wait for the link. */
static void seal(struct flight *flight, uint64_t end_ns)
{
	if (flight->state == FLIGHT_AFTER)
		flight->window.end_ns = MAX(flight->window.end_ns, end_ns);
	flight->state = FLIGHT_SEALED;
	flight->recorder->between_windows = true;
}

/*
 * The end is fixed before the flush, or the window would claim samples that came after their buffer
 * was read. A loss that the flush lists may have come after that end, so the window then goes on to
 * cover it. A trace cannot be cut at a time, and is flushed once and in full.
 */
static enum status flush_and_seal(struct flight *flight)
{
	const struct recorder_totals *totals = &flight->recorder->totals;
	struct sources *sources = &flight->run->session->sources;
	unsigned int flushes_left = MAX_FLUSHES;
	uint64_t until_ns, losses;
	enum status status;

	do {
		until_ns = sources->trace_count ? CLOCK_NEVER : recorder_now(flight->recorder);
		losses = totals->gaps + totals->lost_records;
		status = sources_flush(sources, until_ns);
	} while (!status && until_ns != CLOCK_NEVER && flight->state == FLIGHT_AFTER &&
		 losses != totals->gaps + totals->lost_records && --flushes_left);
	seal(flight, MIN(until_ns, recorder_now(flight->recorder)));
	return status;
}

/* It ends a little short of half the ring, to leave room for what the hardware still holds. */
static enum status end_when_due(struct flight *flight, uint64_t end_ns)
{
	bool is_due = recorder_now(flight->recorder) >= end_ns;

	if (flight->state == FLIGHT_AFTER && !is_due &&
	    bytes_since_trigger(flight) < ring_of(flight)->capacity / 8 * 3)
		return STATUS_OK;
	flight->window.cut_short |= !is_due;
	return flush_and_seal(flight);
}

enum status flight_step(struct run *run, uint64_t drained_ns, uint64_t *deadline_ns)
{
	struct flight *flight = run->state;
	uint64_t next_ns = trigger_matcher_check_time(&flight->matcher, drained_ns);
	uint64_t end_ns = flight->window.trigger_ns + flight->settings->after_ns;
	enum status status = STATUS_OK;

	if (flight->state == FLIGHT_AFTER)
		status = sources_demand(&run->session->sources);
	note_trigger(flight);
	if (!status && (flight->state == FLIGHT_AFTER || flight->state == FLIGHT_FULL))
		status = end_when_due(flight, end_ns);
	make_room(flight);
	if (flight->mirror)
		flight->mirror_ops->step(flight);
	if (flight->state == FLIGHT_SEALED && !flight->delivering && !flight->recovering)
		hand_over(flight);
	if (flight->state == FLIGHT_AFTER)
		next_ns = MIN(next_ns, end_ns);
	*deadline_ns =
		next_ns == CLOCK_NEVER ? next_ns : next_ns - flight->recorder->clock_offset_ns;
	return status;
}

bool flight_is_done(const struct run *run)
{
	const struct flight *flight = run->state;

	return flight->most_windows && run->windows.offered == flight->most_windows;
}

/* An open window is delivered even after a failure, unless a signal ends the wait for the link. */
void flight_finish(struct run *run, bool complete)
{
	struct flight *flight = run->state;

	(void)complete;
	note_trigger(flight);
	if (flight->state != FLIGHT_ARMED)
		seal(flight, recorder_now(flight->recorder));
	if (flight->mirror)
		flight->mirror_ops->finish(flight);
	if (flight->state == FLIGHT_ARMED)
		return;
	if (link_await(run->session->link, run->stop_signals) && !flight->recovering)
		hand_over(flight);
	else if (!flight->mirror || !flight->mirror_ops->has_copy(flight))
		say("window %" PRIu64 " is lost, since the one before it was still being delivered",
		    run->windows.offered + 1);
}
