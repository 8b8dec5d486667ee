// SPDX-License-Identifier: MIT
#include "agent/node/session/flight.h"

#include <inttypes.h>

#include "agent/node/plan/event.h"
#include "agent/node/recorder/loss_advice.h"
#include "platform/base/random.h"
#include "proto/base/text.h"
#include "proto/format/log_line.h"

#define LEAST_SPARE_NAMES_BYTES ((size_t)32 << 10)

size_t flight_names_bytes(size_t ring_bytes, size_t source_names_bytes)
{
	return source_names_bytes + source_names_bytes / 2 +
	       MAX(ring_bytes / 32, LEAST_SPARE_NAMES_BYTES);
}

static struct frame_ring *ring_of(const struct flight *flight)
{
	return &flight->recorder->ring;
}

static uint64_t bytes_since_trigger(const struct flight *flight)
{
	return frame_ring_head(ring_of(flight)) - flight->trigger_at;
}

static bool keeps_data(const struct flight *flight)
{
	return flight->state != FLIGHT_FULL && flight->state != FLIGHT_SEALED && !flight->blind;
}

/* What the source made while nothing was kept belongs to no window. */
static void restart_history(struct flight *flight)
{
	flight->history_at = frame_ring_head(ring_of(flight));
	flight->history_ns = MAX(flight->end_ns, flight->refused_ns);
	flight->blind = flight->recorder->between_windows = false;
}

/* Frees what the link is done with, then as much history as it takes for any piece to fit. */
static void make_room(struct flight *flight)
{
	struct frame_ring *ring = ring_of(flight);
	uint64_t kept_from =
		flight->state == FLIGHT_ARMED ? frame_ring_head(ring) : flight->trigger_at;
	struct frame_header header;

	flight->delivering = flight->delivering && link_is_busy(flight->link);
	if (flight->delivering) {
		frame_ring_release(ring, frame_ring_tail(&flight->window));
		return;
	}
	if (flight->blind)
		restart_history(flight);
	frame_ring_release(ring, flight->history_at);
	while (!recorder_has_room(flight->recorder) && flight->history_at < kept_from &&
	       !frame_ring_header(ring, flight->history_at, &header)) {
		flight->history_at += frame_bytes(&header);
		flight->history_ns = MAX(flight->history_ns, header.time_ns);
		frame_ring_release(ring, flight->history_at);
	}
}

/* It may come in the middle of a drain, so it only marks the place. */
static void fire(void *context, const char *what, uint64_t time_ns)
{
	struct flight *flight = context;

	if (flight->state != FLIGHT_ARMED || time_ns < flight->holdoff_until_ns ||
	    flight_is_done(flight)) {
		flight->skipped++;
		return;
	}
	flight->state = FLIGHT_AFTER;
	flight->trigger_at = frame_ring_head(ring_of(flight));
	flight->fired = what;
	flight->fired_ns = flight->end_ns = time_ns;
	flight->holdoff_until_ns = time_ns + flight->settings->holdoff_ns;
	flight->cut_short = flight->announced = false;
	/* From here on, what does not fit is loss. */
	if (flight->blind)
		restart_history(flight);
}

/* The times of a piece's records or lines: the newest, and those up to a limit. */
struct times {
	uint64_t newest_ns, oldest_ns, within_limit;
};

static void add_time(struct times *times, uint64_t time_ns, uint64_t limit_ns)
{
	times->newest_ns = MAX(times->newest_ns, time_ns);
	times->oldest_ns = MIN(times->oldest_ns, time_ns);
	times->within_limit += time_ns <= limit_ns;
}

/* A replay makes its data as it hands it over, and a trace has no times that we could read. */
static struct times times_of(const struct flight *flight, const struct piece *piece)
{
	struct times times = { .oldest_ns = CLOCK_NEVER };
	struct cursor cursor = cursor_over(piece->data);
	struct perf_record record;
	struct log_line line;

	if (!flight->source->ops->flush || piece->type == FRAME_AUX)
		add_time(&times, recorder_now(flight->recorder), flight->end_ns);
	else if (piece->type == FRAME_LOG)
		while (log_line_take(&cursor, &line))
			add_time(&times, line.time_ns, flight->end_ns);
	else
		while (perf_record_take(&cursor, &record))
			add_time(&times, live_record_time_ns(&record), flight->end_ns);
	return times;
}

/* Buffers are drained in turn, so one may still hold data from before the window's end. */
static void list_refused(struct flight *flight, const struct piece *piece)
{
	struct times times = times_of(flight, piece);

	if (piece->type == FRAME_AUX && flight->source->ops->flush)
		recorder_drop(flight->recorder, piece);
	else if (times.within_limit)
		recorder_gap(flight->recorder, piece->source,
			     (struct gap){ .cause = GAP_RING_FULL,
					   .since_ns = times.oldest_ns,
					   .aux_offset = GAP_UNKNOWN,
					   .records = times.within_limit });
}

static bool admit(void *context, const struct piece *piece, size_t stored_bytes)
{
	struct flight *flight = context;

	if (flight->state != FLIGHT_CLOSING)
		trigger_matcher_see(&flight->matcher, piece, recorder_now(flight->recorder));
	make_room(flight);
	if (flight->state == FLIGHT_CLOSING || piece->type == FRAME_NOTE)
		return true;
	if (flight->state == FLIGHT_ARMED && !recorder_fits(flight->recorder, stored_bytes))
		flight->blind = flight->recorder->between_windows = true;
	if (flight->state == FLIGHT_AFTER &&
	    bytes_since_trigger(flight) + stored_bytes > ring_of(flight)->capacity / 2) {
		flight->state = FLIGHT_FULL;
		flight->cut_short = true;
	}
	if (flight->state == FLIGHT_FULL)
		list_refused(flight, piece);
	else if (flight->state == FLIGHT_AFTER)
		flight->end_ns = MAX(flight->end_ns, times_of(flight, piece).newest_ns);
	if (!keeps_data(flight))
		flight->refused_ns = recorder_now(flight->recorder);
	return keeps_data(flight);
}

void flight_start(struct flight *flight, const struct identity *identity,
		  uint8_t *description_frames, const struct delivery *delivery)
{
	flight->identity = *identity;
	flight->description_frames = description_frames;
	flight->delivery = *delivery;
	flight->matcher.fire = fire;
	flight->matcher.context = flight;
	flight->recorder->wake = NULL;
	flight->recorder->one_round = true;
	flight->recorder->admit = admit;
	flight->recorder->admit_context = flight;
	flight->most_windows = flight->settings->dumps;
	if (flight->most_windows != 1 && link_uses_stdout(flight->link) &&
	    !link_prints_on_stdout(flight->link)) {
		say("stdout takes one capture, so this ends after the first window");
		flight->most_windows = 1;
	}
	flight->history_ns = recorder_now(flight->recorder);
	trigger_matcher_start(&flight->matcher, recorder_now(flight->recorder));
}

void flight_fire(struct flight *flight, const char *what, uint64_t time_ns)
{
	fire(flight, what, time_ns);
}

/* While an earlier window fills the ring, the note waits. */
static void note_trigger(struct flight *flight)
{
	if (!flight->fired)
		return;
	if (!flight->announced)
		say("triggered by %s, with %s of history", flight->fired,
		    duration_text(flight->fired_ns - MIN(flight->history_ns, flight->fired_ns))
			    .text);
	flight->announced = true;
	make_room(flight);
	if (flight->delivering &&
	    !recorder_fits(flight->recorder, FRAME_BOUND(strlen(flight->fired))))
		return;
	recorder_note(flight->recorder, (struct note){ NOTE_TRIGGER, flight->fired_ns, 0 },
		      flight->fired);
	flight->fired = NULL;
}

/* Their first records were overwritten, or went with an earlier window. */
static void repeat_names(struct flight *flight)
{
	struct cursor rest = cursor_over(packer_span(&flight->matcher.book.records));
	struct piece piece = { .type = FRAME_RECORDS };

	while (flight->history_at && rest.left) {
		piece.data = perf_records_take(&rest, flight->recorder->piece_bytes);
		recorder_add(flight->recorder, &piece);
	}
}

static void say_skipped(const struct flight *flight)
{
	if (flight->skipped)
		say("%" PRIu64 " more trigger%s skipped", flight->skipped,
		    flight->skipped == 1 ? " was" : "s were");
}

static void write_last_frames(struct flight *flight)
{
	uint64_t end_ns = flight->end_ns;

	flight->state = FLIGHT_CLOSING;
	flight->recorder->between_windows = false;
	note_trigger(flight);
	if (flight->cut_short) {
		say("the window ends early, since what followed the trigger fills half the ring");
		recorder_note(flight->recorder, (struct note){ NOTE_CUT_SHORT, end_ns, 0 }, "");
	}
	say_skipped(flight);
	if (flight->skipped)
		recorder_note(flight->recorder,
			      (struct note){ NOTE_SKIPPED, end_ns, flight->skipped }, "");
	flight->skipped = 0;
	repeat_names(flight);
	recorder_finish(flight->recorder, true, end_ns);
}

/* Returns gap_cause_bit() of each. */
static uint32_t gap_causes_of_history(const struct flight *flight)
{
	struct frame_header header;
	uint8_t meta[GAP_BYTES];
	uint32_t causes = 0;
	struct gap gap;

	for (uint64_t at = flight->history_at; !frame_ring_header(ring_of(flight), at, &header);
	     at += frame_bytes(&header)) {
		if (header.type != FRAME_GAP)
			continue;
		frame_ring_copy(ring_of(flight), at + FRAME_HEADER_BYTES, meta, sizeof(meta));
		gap_decode(&gap, (struct span){ meta, sizeof(meta) });
		causes |= gap_cause_bit(&gap);
	}
	return causes;
}

/* After a kill, what is left of the window must be delivered under the same id as its start. */
static void keep_identity(const struct flight *flight)
{
	struct ring_image_window *kept = flight->kept_window;

	if (!kept)
		return;
	kept->end = 0;
	kept->id = flight->identity.id;
	kept->first_seq = flight->identity.first_seq;
	kept->start_ns = flight->identity.start_ns;
	kept->start_wall_ns = flight->identity.start_wall_ns;
	kept->end = frame_ring_head(ring_of(flight));
}

static void hand_over(struct flight *flight)
{
	struct identity *identity = &flight->identity;
	struct frame_ring *ring = ring_of(flight);
	char id[CAPTURE_ID_TEXT_SIZE];
	struct frame_header first;
	uint32_t gap_causes;

	make_room(flight);
	write_last_frames(flight);
	gap_causes = gap_causes_of_history(flight);
	frame_ring_header(ring, flight->history_at, &first);
	random_fill(&identity->id, sizeof(identity->id));
	identity->first_seq = first.seq;
	identity->start_ns = MIN(flight->history_ns, flight->fired_ns);
	identity->start_wall_ns =
		clock_wall_ns() - (recorder_now(flight->recorder) - identity->start_ns);
	description_rewrite_identity(flight->description_frames, identity);
	keep_identity(flight);

	frame_ring_view(&flight->window, ring, flight->history_at);
	flight->delivery.id = identity->id;
	flight->delivery.first_seq = first.seq;
	flight->delivery.ring = &flight->window;
	flight->windows++;
	flight->windows_with_gaps += gap_causes != 0;
	flight->gap_causes |= gap_causes;
	capture_id_text(&identity->id, id);
	say("window %" PRIu64 " is capture %s: %s, in %s%s", flight->windows, id,
	    duration_text(flight->end_ns - identity->start_ns).text,
	    size_text(frame_ring_head(ring) - flight->history_at).text,
	    gap_causes ? ", with gaps" : "");
	link_offer(flight->link, &flight->delivery);
	restart_history(flight);
	flight->delivering = true;
	flight->state = FLIGHT_ARMED;
}

/* For a source that has been flushed or stopped. The window may yet have to wait for the link. */
static void seal(struct flight *flight)
{
	if (flight->state == FLIGHT_AFTER)
		flight->end_ns = MAX(flight->end_ns, recorder_now(flight->recorder));
	flight->state = FLIGHT_SEALED;
	flight->recorder->between_windows = true;
}

/* It ends a little short of half the ring, to leave room for what the hardware still holds. */
static enum status end_when_due(struct flight *flight, uint64_t end_ns)
{
	struct source *source = flight->source;
	bool is_due = recorder_now(flight->recorder) >= end_ns;
	enum status status = STATUS_OK;

	if (flight->state == FLIGHT_AFTER && !is_due &&
	    bytes_since_trigger(flight) < ring_of(flight)->capacity / 8 * 3)
		return STATUS_OK;
	flight->cut_short |= !is_due;
	if (source->ops->flush)
		status = source->ops->flush(source);
	seal(flight);
	return status;
}

enum status flight_step(struct flight *flight, uint64_t drained_ns, uint64_t *deadline_ns)
{
	uint64_t next_ns = trigger_matcher_check_silence(&flight->matcher, drained_ns);
	uint64_t end_ns = flight->fired_ns + flight->settings->after_ns;
	enum status status = STATUS_OK;

	note_trigger(flight);
	if (flight->state == FLIGHT_AFTER || flight->state == FLIGHT_FULL)
		status = end_when_due(flight, end_ns);
	make_room(flight);
	if (flight->state == FLIGHT_SEALED && !flight->delivering)
		hand_over(flight);
	if (flight->state == FLIGHT_AFTER)
		next_ns = MIN(next_ns, end_ns);
	*deadline_ns =
		next_ns == CLOCK_NEVER ? next_ns : next_ns - flight->recorder->clock_offset_ns;
	return status;
}

bool flight_has_window_open(const struct flight *flight)
{
	return flight->state != FLIGHT_ARMED;
}

bool flight_is_done(const struct flight *flight)
{
	return flight->most_windows && flight->windows == flight->most_windows;
}

uint64_t flight_history_ns(const struct flight *flight)
{
	uint64_t now_ns = recorder_now(flight->recorder);

	return flight->blind ? 0 : now_ns - MIN(flight->history_ns, now_ns);
}

void flight_land(struct flight *flight, int signals_fd)
{
	note_trigger(flight);
	if (!flight_has_window_open(flight))
		return;
	seal(flight);
	if (link_await(flight->link, signals_fd))
		hand_over(flight);
	else
		say("window %" PRIu64 " is lost, since the one before it was still being delivered",
		    flight->windows + 1);
}

enum status flight_summarise(const struct flight *flight)
{
	if (flight->windows)
		say("delivered %" PRIu64 " window%s to %s", flight->windows,
		    plural(flight->windows), link_name(flight->link));
	else
		say("no trigger fired, so nothing was delivered");
	say_skipped(flight);
	if (!flight->windows_with_gaps)
		return STATUS_OK;
	say("%" PRIu64 " of them had gaps, which auxtap info lists", flight->windows_with_gaps);
	advise_on_loss(flight->gap_causes);
	return STATUS_LOSS;
}
