// SPDX-License-Identifier: MIT
/* The real recorder, sender and receiver, joined by a model of a connection and of a disk. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "agent/node/recorder/recorder.h"
#include "proto/exchange/receiver.h"
#include "proto/exchange/sender.h"
#include "tests/helpers/unit/draw.h"

#define SCHEDULES    10000
#define PIECES	     24
#define SOURCES	     2
#define FIRST_SEQ    5
#define MAX_SEQ	     (FIRST_SEQ + PIECES + 1) /* A gap stands for at least one piece. */
#define MAX_DATA     90
#define MAX_FRAME    (FRAME_HEADER_BYTES + AUX_PLACE_BYTES + MAX_DATA)
#define PENDING_GAPS (PENDING_GAPS_SHARED + SOURCES)
#define RING_BYTES   1700
#define CHUNK_BYTES  500
#define MAX_STEPS    200000
#define FAULT_ODDS   30
#define RUN	     9

/* Bytes on their way in one direction. They go with the connection. */
struct path {
	uint8_t bytes[2 * CHUNK_BYTES];
	size_t count;
};

struct world {
	uint64_t seed, now_ns;
	uint8_t storage[RING_BYTES], description[FRAME_HEADER_BYTES], encoded[MAX_FRAME];
	struct pending_gap gaps[PENDING_GAPS];
	struct recorder recorder;
	uint64_t pieces, offered[SOURCES];
	struct sender sender;
	struct receiver receiver;

	struct path to_collector, to_agent;
	bool repeated; /* This connection has carried some bytes twice. */

	uint8_t file[(MAX_SEQ + 1) * MAX_FRAME];
	size_t file_bytes, durable_bytes;
	size_t syncing_bytes; /* 0 unless a sync is under way. */
	bool disk_failed;
	bool held[MAX_SEQ];  /* In sealed segments. */
	bool given[MAX_SEQ]; /* Held from the start, as if from an earlier delivery. */
	uint8_t store[MAX_SEQ][MAX_FRAME];
};

/* How often each fault has struck, over all schedules. */
static struct {
	uint64_t gaps, cuts, crashes, repeats, silences, failed_syncs, filled_holes;
} tally;

static size_t below(struct world *world, size_t limit)
{
	return draw(&world->seed, limit);
}

static void fill_trace(uint8_t *data, size_t bytes, uint16_t source, uint64_t offset)
{
	for (size_t i = 0; i < bytes; i++)
		data[i] = (uint8_t)((offset + i) % 251 + source);
}

static void wake_nobody(void *context)
{
	(void)context;
}

static void connect_both(struct world *world)
{
	world->file_bytes = world->durable_bytes = world->syncing_bytes = 0;
	world->to_collector.count = world->to_agent.count = 0;
	world->repeated = world->disk_failed = false;
	receiver_init(&world->receiver, world->now_ns);
	sender_connected(&world->sender, world->now_ns, 0);
}

/* The recorder is set up by hand, with a ring so small that a few pieces fill it. */
static void begin(struct world *world, unsigned int seed)
{
	struct frame description = {
		.header = { .type = FRAME_DESCRIPTION,
			    .flags = FRAME_ENDS_DESCRIPTION,
			    .run = RUN },
	};
	struct frame_ring *ring = &world->recorder.ring;
	struct delivery delivery = { .run = RUN, .first_seq = FIRST_SEQ, .ring = ring };

	*world = (struct world){ .seed = seed,
				 .recorder = { .piece_bytes = MAX_DATA,
					       .run = RUN,
					       .next_seq = FIRST_SEQ,
					       .wake = wake_nobody,
					       .pending = { world->gaps, PENDING_GAPS, 0 },
					       .frame = world->encoded } };
	frame_encode(&description, CODEC_HINT_BYTES, NULL, world->description);
	delivery.description = (struct span){ world->description, sizeof(world->description) };
	frame_ring_init(ring, world->storage, sizeof(world->storage));
	sender_init(&world->sender, &delivery);
	connect_both(world);
}

static uint64_t skip_while(const struct world *world, uint64_t seq, bool held)
{
	while (seq < MAX_SEQ && world->held[seq] == held)
		seq++;
	return seq;
}

static void welcome(struct world *world)
{
	struct hole hole = { .first_seq = skip_while(world, world->receiver.hello.seq, true) };

	hole.end_seq = skip_while(world, hole.first_seq, false);
	hole.held_end_seq = skip_while(world, hole.end_seq, true);
	if (hole.end_seq == MAX_SEQ)
		hole.end_seq = hole.held_end_seq = UINT64_MAX;
	receiver_welcome(&world->receiver, &hole);
}

/* Keeps the frames that would survive a power cut, judged from the file's bytes alone. */
static void seal(struct world *world)
{
	struct frame_header header;

	for (size_t at = sizeof(world->description);
	     at + FRAME_HEADER_BYTES <= world->durable_bytes; at += frame_bytes(&header)) {
		const uint8_t *frame = world->file + at;

		if (frame_header_decode(&header, frame) ||
		    at + frame_bytes(&header) > world->durable_bytes ||
		    !frame_body_intact(&header, frame + FRAME_HEADER_BYTES))
			return;
		assert_false(world->held[header.seq]);
		world->held[header.seq] = true;
		memcpy(world->store[header.seq], frame, frame_bytes(&header));
	}
}

static void reconnect(struct world *world)
{
	uint64_t stored_end_seq;

	seal(world);
	sender_disconnected(&world->sender);
	stored_end_seq = skip_while(world, FIRST_SEQ, true);
	assert_true(world->sender.oldest_seq <= stored_end_seq);
	connect_both(world);
}

/* All that was not synced is lost. */
static void crash(struct world *world)
{
	tally.crashes++;
	reconnect(world);
}

/* The collector lives, and syncs frames that the agent will never hear of. */
static void cut(struct world *world)
{
	tally.cuts++;
	if (!world->disk_failed)
		world->durable_bytes = world->file_bytes;
	reconnect(world);
}

static void delay(struct world *world)
{
	world->now_ns += below(world, WIRE_SILENCE_NS / NS_PER_MS) * NS_PER_MS;
	receiver_check_silence(&world->receiver, world->now_ns);
	if (world->now_ns < sender_silence_deadline(&world->sender))
		return;
	tally.silences++;
	reconnect(world);
}

static void repeat(struct world *world)
{
	struct path *path = below(world, 2) ? &world->to_collector : &world->to_agent;

	if (!path->count || 2 * path->count > sizeof(path->bytes))
		return;
	memcpy(path->bytes + path->count, path->bytes, path->count);
	path->count *= 2;
	world->repeated = true;
	tally.repeats++;
}

/* A frame that the store had from the start is the one that the recorder makes now. */
static void copy_given_frames(struct world *world, uint64_t at)
{
	const struct frame_ring *ring = &world->recorder.ring;
	struct frame_header header;

	for (; !frame_ring_header(ring, at, &header); at += frame_bytes(&header))
		for (size_t i = 0; world->given[header.seq] && i < frame_bytes(&header); i++)
			world->store[header.seq][i] = world->storage[(at + i) % RING_BYTES];
}

static void produce(struct world *world)
{
	uint64_t head = frame_ring_head(&world->recorder.ring);
	uint16_t source = (uint16_t)below(world, SOURCES);
	uint8_t data[MAX_DATA];
	struct piece piece = { .type = FRAME_AUX,
			       .source = source,
			       .place.offset = world->offered[source],
			       .data = { data, 1 + below(world, MAX_DATA) } };

	if (world->pieces == PIECES)
		return;
	fill_trace(data, piece.data.bytes, source, piece.place.offset);
	recorder_add(&world->recorder, &piece);
	world->offered[source] += piece.data.bytes;
	if (++world->pieces == PIECES)
		recorder_finish(&world->recorder, true, 0);
	copy_given_frames(world, head);
}

/* Puts some of the bytes on the path, and returns how many. */
static size_t enter(struct world *world, struct path *path, struct span span)
{
	size_t limit = 1 + below(world, CHUNK_BYTES);
	size_t bytes = MIN(MIN(span.bytes, limit), sizeof(path->bytes) - path->count);

	if (bytes)
		memcpy(path->bytes + path->count, span.data, bytes);
	path->count += bytes;
	return bytes;
}

static struct span leave(struct world *world, struct path *path, uint8_t out[CHUNK_BYTES])
{
	size_t limit = 1 + below(world, CHUNK_BYTES), bytes = MIN(path->count, limit);

	memcpy(out, path->bytes, bytes);
	path->count -= bytes;
	memmove(path->bytes, path->bytes + bytes, path->count);
	return (struct span){ out, bytes };
}

static void carry_to_collector(struct world *world)
{
	struct packer append = packer_over(world->file + world->file_bytes,
					   sizeof(world->file) - world->file_bytes);
	struct path *path = &world->to_collector;
	uint8_t arrived[CHUNK_BYTES];
	struct cursor input = cursor_over(leave(world, path, arrived));
	size_t sent = enter(world, path, sender_output(&world->sender, world->now_ns));

	if (sent)
		sender_sent(&world->sender, sent, world->now_ns);
	if (!input.left)
		return;
	receiver_input(&world->receiver, &input, &append, world->now_ns);
	assert_false(packer_full(&append));
	assert_true(world->receiver.refusal.code != REFUSE_PROTOCOL || world->repeated);
	world->file_bytes += append.bytes;
	receiver_written(&world->receiver);
}

static void carry_to_agent(struct world *world)
{
	struct path *path = &world->to_agent;
	uint8_t arrived[CHUNK_BYTES];
	struct span input = leave(world, path, arrived);
	size_t sent = enter(world, path, receiver_output(&world->receiver, world->now_ns));
	int error = input.bytes ? sender_input(&world->sender, input, world->now_ns) : 0;

	if (sent)
		receiver_sent(&world->receiver, sent, world->now_ns);
	if (!error)
		return;
	assert_true((error == -ECONNREFUSED && world->sender.refusal.retry) || world->repeated);
	tally.filled_holes += world->sender.refusal.code == REFUSE_HOLE_FILLED;
	reconnect(world);
}

/* As in Linux, a sync that follows a failed one may succeed, and yet the pages stay lost. */
static void end_sync(struct world *world)
{
	bool succeeds = below(world, 10);

	world->disk_failed |= !succeeds;
	tally.failed_syncs += !succeeds;
	if (!world->disk_failed)
		world->durable_bytes = world->syncing_bytes;
	if (!succeeds)
		receiver_refuse(&world->receiver, REFUSE_STORE, "the sync failed");
	receiver_sync_ended(&world->receiver, succeeds);
	world->syncing_bytes = 0;
}

static void work_disk(struct world *world)
{
	struct receiver *receiver = &world->receiver;

	if (receiver->state == RECEIVER_GREETED) {
		welcome(world);
	} else if (world->syncing_bytes) {
		end_sync(world);
	} else if (receiver_wants_sync(receiver)) {
		receiver_sync_begins(receiver);
		world->syncing_bytes = world->file_bytes;
	} else if (receiver->state == RECEIVER_REFUSING) {
		receiver_close(receiver);
	}
}

/* Returns how far the frame takes its source's trace, which stands at offset. */
static uint64_t check_frame(struct frame *frame, uint64_t offset)
{
	uint8_t expected[MAX_DATA];
	struct aux_place place;
	struct gap gap;

	if (frame->header.type == FRAME_GAP) {
		assert_int_equal(gap_decode(&gap, frame->meta), 0);
		assert_int_equal(gap.aux_offset, offset);
		tally.gaps++;
		return gap.aux_bytes;
	}
	assert_int_equal(aux_place_decode(&place, frame->meta), 0);
	assert_int_equal(place.offset, offset);
	fill_trace(expected, frame->data.bytes, frame->header.source, offset);
	assert_memory_equal(frame->data.data, expected, frame->data.bytes);
	return frame->data.bytes;
}

/* Each byte that was offered is in the store, or in one of its gaps. */
static void check_store(const struct world *world)
{
	uint64_t offsets[SOURCES] = { 0 };

	for (uint64_t seq = FIRST_SEQ;; seq++) {
		const uint8_t *stored = world->store[seq];
		struct frame frame;

		assert_int_equal(frame_header_decode(&frame.header, stored), 0);
		assert_int_equal(frame_decode(&frame, stored + FRAME_HEADER_BYTES, NULL, NULL), 0);
		if (frame.header.type == FRAME_END)
			break;
		offsets[frame.header.source] += check_frame(&frame, offsets[frame.header.source]);
	}
	assert_memory_equal(offsets, world->offered, sizeof(offsets));
}

static void run_schedule(struct world *world)
{
	static void (*const steps[])(struct world *) = { carry_to_collector, carry_to_agent,
							 work_disk };
	static void (*const faults[])(struct world *) = { crash, cut, delay, repeat };
	size_t pace = 2 + below(world, 12);

	for (size_t step = 0;
	     world->pieces < PIECES || frame_ring_room(&world->recorder.ring) < RING_BYTES;
	     step++) {
		assert_true(step < MAX_STEPS);
		if (!below(world, pace))
			produce(world);
		if (below(world, FAULT_ODDS))
			steps[below(world, ARRAY_SIZE(steps))](world);
		else
			faults[below(world, ARRAY_SIZE(faults))](world);
	}
	crash(world);
}

static void what_is_stored_is_what_was_produced_less_the_gaps(void **state)
{
	static struct world world;

	(void)state;
	for (unsigned int seed = 0; seed < SCHEDULES; seed++) {
		begin(&world, seed);
		for (size_t seq = FIRST_SEQ; seed % 2 && seq < MAX_SEQ; seq++)
			world.held[seq] = world.given[seq] = !below(&world, 4);
		run_schedule(&world);
		check_store(&world);
	}
	assert_true(tally.gaps && tally.cuts && tally.crashes && tally.repeats && tally.silences &&
		    tally.failed_syncs && tally.filled_holes);
}

static void heartbeats_keep_an_idle_link_alive_and_silence_ends_it(void **state)
{
	static struct world world;
	struct packer nowhere = packer_over(NULL, 0);
	uint64_t now_ns = 0;

	(void)state;
	begin(&world, 0);
	for (; now_ns < 4 * WIRE_SILENCE_NS; now_ns += NS_PER_S) {
		struct span span = sender_output(&world.sender, now_ns);
		struct cursor input = cursor_over(span);

		receiver_input(&world.receiver, &input, &nowhere, now_ns);
		if (span.bytes)
			sender_sent(&world.sender, span.bytes, now_ns);
		if (world.receiver.state == RECEIVER_GREETED)
			welcome(&world);
		span = receiver_output(&world.receiver, now_ns);
		if (span.bytes) {
			assert_int_equal(sender_input(&world.sender, span, now_ns), 0);
			receiver_sent(&world.receiver, span.bytes, now_ns);
		}
		receiver_check_silence(&world.receiver, now_ns);
		assert_true(now_ns < sender_silence_deadline(&world.sender));
	}
	assert_int_equal(world.receiver.state, RECEIVER_FRAMES);
	now_ns += WIRE_SILENCE_NS;
	receiver_check_silence(&world.receiver, now_ns);
	assert_int_equal(world.receiver.refusal.code, REFUSE_SILENCE);
	assert_true(now_ns >= sender_silence_deadline(&world.sender));
}

static int tell(struct sender *sender, uint8_t type, uint64_t seq)
{
	struct wire_outbox outbox;

	wire_post(&outbox,
		  &(struct wire_message){ .type = type, .seq = seq, .version = WIRE_VERSION });
	return sender_input(sender, wire_unsent(&outbox), 0);
}

static void backs_off_until_something_is_acknowledged(void **state)
{
	static struct world world;
	struct sender *sender = &world.sender;

	(void)state;
	begin(&world, 0);
	assert_int_equal(sender_back_off(sender, 0), SENDER_FIRST_BACKOFF_NS / 2);
	assert_int_equal(sender_back_off(sender, UINT32_MAX), 2 * SENDER_FIRST_BACKOFF_NS);
	for (int i = 0; i < 100; i++)
		sender_back_off(sender, 0);
	connect_both(&world);
	assert_int_equal(tell(sender, WIRE_WELCOME, FIRST_SEQ), 0);
	assert_int_equal(sender_back_off(sender, UINT32_MAX), SENDER_MAX_BACKOFF_NS);
	connect_both(&world);
	assert_int_equal(tell(sender, WIRE_WELCOME, FIRST_SEQ), 0);
	assert_int_equal(tell(sender, WIRE_ACK, FIRST_SEQ + 1), 0);
	assert_int_equal(sender_back_off(sender, UINT32_MAX), SENDER_FIRST_BACKOFF_NS);
}

static void refuses_replies_out_of_order(void **state)
{
	static struct world world;

	(void)state;
	begin(&world, 0);
	assert_int_equal(tell(&world.sender, WIRE_ACK, FIRST_SEQ), -EPROTO);
	begin(&world, 0);
	assert_int_equal(tell(&world.sender, WIRE_WELCOME, FIRST_SEQ - 1), -EPROTO);
}

static void refuses_an_absurd_reply_at_its_header(void **state)
{
	struct frame_header header = { .type = WIRE_WELCOME,
				       .raw_bytes = UINT32_MAX,
				       .body_bytes = UINT32_MAX };
	uint8_t encoded[FRAME_HEADER_BYTES];
	static struct world world;

	(void)state;
	begin(&world, 0);
	frame_header_encode(&header, encoded);
	assert_int_equal(sender_input(&world.sender, (struct span){ encoded, sizeof(encoded) }, 0),
			 -EPROTO);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_is_stored_is_what_was_produced_less_the_gaps),
		cmocka_unit_test(heartbeats_keep_an_idle_link_alive_and_silence_ends_it),
		cmocka_unit_test(backs_off_until_something_is_acknowledged),
		cmocka_unit_test(refuses_replies_out_of_order),
		cmocka_unit_test(refuses_an_absurd_reply_at_its_header),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
