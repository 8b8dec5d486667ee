// SPDX-License-Identifier: MIT
#include "agent/node/session/flight/window.h"

#include <inttypes.h>

#include "agent/node/recorder/loss_advice.h"

void window_say_skipped(const struct flight *flight)
{
	if (flight->skipped)
		say("%" PRIu64 " more trigger%s skipped", flight->skipped,
		    flight->skipped == 1 ? " was" : "s were");
}

/* Nothing tells how much of the discarded history came after the trigger. */
static void list_discarded_history(struct flight *flight)
{
	const struct overdue *overdue = &flight->overdue;

	if ((overdue->due_ns == flight->window.trigger_ns &&
	     (overdue->refused || flight->history.at > overdue->at)) ||
	    (flight->noticed_ns == flight->window.trigger_ns &&
	     flight->history.since_ns > flight->window.trigger_ns) ||
	    flight->history.trace_refused_ns > flight->window.trigger_ns)
		recorder_gap(flight->recorder, GAP_SEVERAL_SOURCES,
			     (struct gap){ .cause = GAP_RING_FULL,
					   .since_ns = flight->window.trigger_ns,
					   .aux_offset = GAP_UNKNOWN,
					   .records = GAP_UNKNOWN });
}

static void write_last_frames(struct flight *flight)
{
	uint64_t end_ns = flight->window.end_ns;

	if (flight->window.cut_short) {
		say("the window ends early, since what followed the trigger fills half the ring");
		recorder_note(flight->recorder, (struct note){ NOTE_CUT_SHORT, end_ns, 0 }, "");
	}
	window_say_skipped(flight);
	if (flight->skipped)
		recorder_note(flight->recorder,
			      (struct note){ NOTE_SKIPPED, end_ns, flight->skipped }, "");
	flight->skipped = 0;
	/*
	 * The tasks' names need repeating only if they never entered the ring, or were overwritten.
	 */
	if (flight->names.apart || flight->history.at)
		names_repeat(&flight->names);
	list_discarded_history(flight);
	recorder_finish(flight->recorder, true, end_ns);
}

/* Returns gap_cause_bit() of each. */
static uint32_t gap_causes_of_history(const struct flight *flight)
{
	const struct frame_ring *ring = &flight->recorder->ring;
	struct frame_header header;
	uint8_t meta[GAP_BYTES];
	uint32_t causes = 0;
	struct gap gap;

	for (uint64_t at = flight->history.at; !frame_ring_header(ring, at, &header);
	     at += frame_bytes(&header)) {
		if (header.type != FRAME_GAP)
			continue;
		frame_ring_copy(ring, at + FRAME_HEADER_BYTES, meta, sizeof(meta));
		gap_decode(&gap, (struct span){ meta, sizeof(meta) });
		causes |= gap_cause_bit(&gap);
	}
	return causes;
}

/* After a kill, what is left of the window must be delivered under the same id as its start. */
static void keep_identity(struct ring_image_window *kept, const struct identity *identity,
			  uint64_t end)
{
	kept->end = 0;
	kept->id = identity->id;
	kept->first_seq = identity->first_seq;
	kept->start_ns = identity->start_ns;
	kept->start_wall_ns = identity->start_wall_ns;
	kept->end = end;
}

static struct identity give_identity(const struct flight *flight)
{
	const struct frame_ring *ring = &flight->recorder->ring;
	struct run *run = flight->run;
	struct identity identity = run->session->identity;
	struct frame_header first;

	frame_ring_header(ring, flight->history.at, &first);
	identity.id = flight->window.id;
	identity.first_seq = first.seq;
	identity.start_ns = MIN(flight->history.since_ns, flight->window.trigger_ns);
	identity.start_wall_ns =
		clock_wall_ns() - (recorder_now(flight->recorder) - identity.start_ns);
	description_rewrite_identity(run->description_frames, &identity);
	if (run->ring_file.header)
		keep_identity(&run->ring_file.header->window, &identity, frame_ring_head(ring));
	return identity;
}

void window_deliver(struct flight *flight)
{
	const struct frame_ring *ring = &flight->recorder->ring;
	struct window_progress *windows = &flight->run->windows;
	struct delivery delivery = flight->run->delivery;
	char id[CAPTURE_ID_TEXT_SIZE];
	struct identity identity;
	uint32_t gap_causes;

	write_last_frames(flight);
	identity = give_identity(flight);
	if (flight->mirror)
		flight->mirror_ops->see_window(flight, &identity);
	gap_causes = gap_causes_of_history(flight);
	windows->offered++;
	windows->at = flight->history.at;
	windows->end = frame_ring_head(ring);
	flight->windows_with_gaps += gap_causes != 0;
	flight->gap_causes |= gap_causes;
	capture_id_text(&identity.id, id);
	say_progress("window %" PRIu64 " is capture %s: %s, in %s%s", windows->offered, id,
		     duration_text(flight->window.end_ns - identity.start_ns).text,
		     size_text(frame_ring_head(ring) - flight->history.at).text,
		     gap_causes ? ", with gaps" : "");

	frame_ring_view(&flight->delivered, ring, flight->history.at);
	delivery.id = identity.id;
	delivery.first_seq = identity.first_seq;
	delivery.ring = &flight->delivered;
	link_offer(flight->run->session->link, &delivery);
}
