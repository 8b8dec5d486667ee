// SPDX-License-Identifier: MIT
#include "agent/node/session/mirror/flight_mirror.h"

#include <stdlib.h>

#include "agent/node/session/flight/flight.h"
#include "agent/node/session/mirror/recovery.h"
#include "agent/node/session/mirror/reset_cause.h"
#include "agent/node/source/kmsg.h"
#include "platform/base/clock.h"
#include "platform/process/memory.h"

struct flight_mirror {
	const struct mirror_place *place;
	struct mirror mirror;
	struct mirror_original original;
	struct recovery recovery;
	uint8_t *log_description;
	bool has_ended;		     /* No history follows the next window. */
	bool has_failed, has_waited; /* The user has been told of each. */
};

static void read_memory(void *context, uint64_t at, void *to, size_t bytes)
{
	const struct flight_mirror *state = context;

	lasting_memory_read(&state->place->memory, at, to, bytes);
}

static void write_memory(void *context, uint64_t at, const void *from, size_t bytes)
{
	struct flight_mirror *state = context;
	int error = lasting_memory_write(&state->place->memory, at, from, bytes);

	if (error && !state->has_failed)
		say("cannot write to %s, so the history may not outlast a reset: %s",
		    state->place->path, error_text(error));
	state->has_failed |= error != 0;
}

/* The lines that pstore adds to a window need an event, also where the log is not recorded. */
static uint8_t *describe_with_log(struct run *run, size_t *bytes)
{
	struct session *session = run->session;

	kmsg_describe(&session->description, session->plan);
	if (session->description.error)
		return NULL;
	return description_encode(&session->description, &session->identity, run->recorder.run,
				  run->recorder.scratch, run->recorder.piece_bytes, bytes);
}

/*
 * Fills in the sizes and descriptions, which never change, and checks that the memory can hold
 * them.
 */
static enum status lay_out(struct flight_mirror *state, struct run *run, size_t names_bytes)
{
	struct mirror_original *original = &state->original;
	struct span *with_log = &original->descriptions[MIRROR_WITH_LOG];
	uint64_t needed;

	state->place = &run->session->flight->mirror;
	with_log->data = state->log_description = describe_with_log(run, &with_log->bytes);
	if (!with_log->data)
		return fail("out of memory for the capture's description");
	original->descriptions[MIRROR_AS_RECORDED] = run->delivery.description;
	for (size_t i = 0; i < MIRROR_DESCRIPTIONS; i++)
		original->header.descriptions[i].bytes = (uint32_t)original->descriptions[i].bytes;
	original->ring = &run->recorder.ring;
	original->header.run = run->recorder.run;
	original->header.ring_bytes = run->session->ring_bytes;
	original->header.names_capacity = names_bytes;
	needed = mirror_layout(&original->header).bytes;
	if (needed <= state->place->memory.bytes)
		return STATUS_OK;
	say("--ring-file: %s has %s, and a ring of %s needs %s there", state->place->path,
	    size_text(state->place->memory.bytes).text, size_text(run->session->ring_bytes).text,
	    size_text(needed).text);
	hint("give a smaller --ring, or set more memory aside");
	return STATUS_FAILED;
}

static enum status check(struct run *run, size_t names_bytes)
{
	struct flight_mirror state = { 0 };
	enum status status = lay_out(&state, run, names_bytes);

	free(state.log_description);
	return status;
}

static enum status open_mirror(struct flight *flight)
{
	struct flight_mirror *state = flight->mirror = memory_reserve(sizeof(*state));

	if (!state)
		return fail("out of memory");
	if (lay_out(state, flight->run, flight->names.kept.records.capacity))
		return STATUS_FAILED;
	reset_cause_note_start(&state->original.header);
	mirror_open(&state->mirror, (struct mirror_memory){ state->place->memory.bytes, read_memory,
							    write_memory, state });
	state->recovery = (struct recovery){ &state->mirror, state->place->path, .count = 0 };
	return recovery_open(&state->recovery, &state->original.header);
}

/* From a frame of the ring to its head. */
static void set_extent(struct mirror_part *part, const struct recorder *recorder, uint64_t at)
{
	struct frame_header first;

	part->at = at;
	part->end = frame_ring_head(&recorder->ring);
	part->end_seq = recorder->next_seq;
	part->seq = frame_ring_header(&recorder->ring, at, &first) ? part->end_seq : first.seq;
}

/*
 * A file is not safe before it is whole, so the window's start is kept until the ring has
 * overwritten it, and not only until the link has taken it.
 */
static void follow_window(struct mirror_header *header, const struct recorder *recorder)
{
	struct mirror_part *window = &header->parts[MIRROR_WINDOW], rest;

	if (frame_ring_head(&recorder->ring) - window->at <= recorder->ring.capacity)
		return;
	set_extent(&rest, recorder, frame_ring_tail(&recorder->ring));
	window->at = rest.at;
	window->seq = rest.seq;
	header->has_part[MIRROR_WINDOW] &= window->at < window->end;
}

/* Gaps wait while the ring is full, and nothing is kept while a window that has ended waits. */
static uint64_t unlisted_loss_ns(const struct flight *flight)
{
	const struct pending_gaps *pending = &flight->recorder->pending;

	if (pending->count)
		return pending->entries->gap.since_ns;
	return flight->state == FLIGHT_FULL || flight->state == FLIGHT_SEALED
		       ? flight->window.end_ns
		       : 0;
}

static void write_mirror(struct flight *flight, uint64_t history_at, uint64_t since_ns)
{
	struct flight_mirror *state = flight->mirror;
	struct mirror_header *header = &state->original.header;
	struct mirror_part *history = &header->parts[MIRROR_HISTORY];

	header->time_ns = recorder_now(flight->recorder);
	header->lossy_ns = unlisted_loss_ns(flight);
	set_extent(history, flight->recorder, history_at);
	history->first_seq = history->seq;
	history->start_ns = MIN(since_ns, header->time_ns);
	history->start_wall_ns = clock_wall_ns() - (header->time_ns - history->start_ns);
	state->original.names = packer_span(&flight->names.kept.records);
	state->original.names_edition = flight->names.kept.sweeps;
	if (mirror_write(&state->mirror, &state->original) || state->has_waited)
		return;
	say("%s is full of undelivered windows, so new history outlasts a reset only once they have gone",
	    state->place->path);
	state->has_waited = true;
}

static void step(struct flight *flight)
{
	struct flight_mirror *state = flight->mirror;
	struct mirror_header *header = &state->original.header;
	bool keeps_nothing = flight->history.suspended ||
			     (flight->settings->on_demand && flight->state == FLIGHT_ARMED);

	flight->recovering = recovery_step(&state->recovery, flight->run->session->link);
	header->has_part[MIRROR_WINDOW] &= flight->delivering;
	if (header->has_part[MIRROR_WINDOW])
		follow_window(header, flight->recorder);
	header->has_part[MIRROR_HISTORY] = true;
	/* Whoever fired a window that is still open may have been told its id. */
	header->parts[MIRROR_HISTORY].id =
		flight->state == FLIGHT_ARMED ? (struct capture_id){ 0 } : flight->window.id;
	write_mirror(flight, flight->history.at,
		     keeps_nothing ? CLOCK_NEVER : flight->history.since_ns);
}

/* The windows that were found count towards --dumps. Any beyond that stay for the next start. */
static void start(struct flight *flight)
{
	struct recovery *recovery = &flight->mirror->recovery;

	if (flight->most_windows)
		recovery->count = (size_t)MIN(recovery->count, flight->most_windows);
	flight->run->windows.offered = flight->run->windows.safe = recovery->count;
	step(flight);
}

/* The mirror must know the id before anyone else, or a reset would deliver the frames under two. */
static void see_window(struct flight *flight, const struct identity *identity)
{
	struct mirror_header *header = &flight->mirror->original.header;
	struct mirror_part *window = &header->parts[MIRROR_WINDOW];

	*window = (struct mirror_part){ identity->id, identity->first_seq, identity->start_ns,
					.start_wall_ns = identity->start_wall_ns };
	set_extent(window, flight->recorder, flight->history.at);
	header->has_part[MIRROR_WINDOW] = true;
	header->has_part[MIRROR_HISTORY] = !flight->mirror->has_ended;
	header->parts[MIRROR_HISTORY].id = (struct capture_id){ 0 };
	write_mirror(flight, window->end, MAX(flight->window.end_ns, flight->history.refused_ns));
}

/*
 * At an orderly end, history with no trigger is dropped from the mirror. The next recorder would
 * otherwise take it for the sign of a reset.
 */
static void end_history(struct flight *flight)
{
	struct mirror *mirror = &flight->mirror->mirror;

	if (mirror->own && flight->state == FLIGHT_ARMED)
		mirror_drop(mirror, mirror->own, MIRROR_HISTORY);
	else if (mirror->own)
		mirror_seal(mirror, mirror->own, &flight->window.id,
			    &(struct mirror_cause){ .time_ns = flight->window.end_ns });
}

/* The waits that follow may be long, and a kill or a reboot may end them. */
static void finish(struct flight *flight)
{
	struct link *link = flight->run->session->link;

	flight->mirror->has_ended = true;
	do {
		step(flight);
		end_history(flight);
	} while (flight->recovering && link_await(link, flight->run->stop_signals) &&
		 !link_failed(link));
}

static bool has_copy(const struct flight *flight)
{
	return flight->mirror->mirror.own;
}

static void close_mirror(struct flight *flight)
{
	struct flight_mirror *state = flight->mirror;
	struct mirror *mirror = &state->mirror;

	recovery_close(&state->recovery);
	if (mirror->own &&
	    frame_ring_tail(&flight->delivered) == frame_ring_head(&flight->delivered))
		mirror_drop(mirror, mirror->own, MIRROR_WINDOW);
	if (!mirror_slot_is_free(&mirror->slots[0]) || !mirror_slot_is_free(&mirror->slots[1]))
		say("%s keeps what was not delivered", state->place->path);
	free(state->log_description);
	memory_release(state, sizeof(*state));
}

const struct mirror_ops flight_mirror_ops = {
	.check = check,
	.open = open_mirror,
	.start = start,
	.step = step,
	.see_window = see_window,
	.finish = finish,
	.has_copy = has_copy,
	.close = close_mirror,
};
