// SPDX-License-Identifier: MIT
/* The real sender and receiver, joined by a model of a connection and of a disk. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "proto/receiver.h"
#include "proto/sender.h"
#include "tests/unit/ptt_traffic.h"

#define SCHEDULES   1000
#define FRAMES	    40
#define FIRST_SEQ   5
#define END_SEQ	    (FIRST_SEQ + FRAMES)
#define MAX_DATA    90
#define RING_BYTES  700
#define CHUNK_BYTES 300
#define MAX_STEPS   200000
#define RUN	    9

struct world {
	uint64_t seed;
	uint8_t storage[RING_BYTES], description[FRAME_HEADER_BYTES];
	struct frame_ring ring;
	uint64_t produced_seq;
	struct sender sender;
	struct receiver receiver;

	uint8_t file[(FRAMES + 1) * (FRAME_HEADER_BYTES + MAX_DATA)];
	size_t file_bytes, durable_bytes;
	size_t syncing_bytes; /* 0 unless a sync is under way. */
	bool held[END_SEQ];   /* In sealed segments. */
};

static size_t below(struct world *world, size_t limit)
{
	return draw(&world->seed, limit);
}

static struct span make_frame(uint64_t seq, uint8_t out[FRAME_BOUND(MAX_DATA)])
{
	uint8_t data[MAX_DATA];
	struct frame frame = { .header = { .type = FRAME_RECORDS, .run = RUN, .seq = seq },
			       .data = { data, seq * 37 % MAX_DATA } };

	memset(data, (int)seq, sizeof(data));
	return (struct span){ out, frame_encode(&frame, CODEC_HINT_BYTES, NULL, out) };
}

static void connect_both(struct world *world)
{
	world->file_bytes = world->durable_bytes = world->syncing_bytes = 0;
	receiver_init(&world->receiver, 0);
	sender_connected(&world->sender, 0, 0);
}

static void begin(struct world *world, unsigned int seed)
{
	struct frame description = {
		.header = { .type = FRAME_DESCRIPTION,
			    .flags = FRAME_ENDS_DESCRIPTION,
			    .run = RUN },
	};
	struct delivery delivery = { .run = RUN, .first_seq = FIRST_SEQ, .ring = &world->ring };

	*world = (struct world){ .seed = seed, .produced_seq = FIRST_SEQ };
	frame_encode(&description, CODEC_HINT_BYTES, NULL, world->description);
	delivery.description = (struct span){ world->description, sizeof(world->description) };
	frame_ring_init(&world->ring, world->storage, sizeof(world->storage));
	sender_init(&world->sender, &delivery);
	connect_both(world);
}

static uint64_t skip_while(const struct world *world, uint64_t seq, bool held)
{
	while (seq < END_SEQ && world->held[seq] == held)
		seq++;
	return seq;
}

static void welcome(struct world *world)
{
	struct hole hole = { .first_seq = skip_while(world, world->receiver.hello.seq, true) };

	hole.end_seq = skip_while(world, hole.first_seq, false);
	hole.held_end_seq = skip_while(world, hole.end_seq, true);
	if (hole.end_seq == END_SEQ)
		hole.end_seq = hole.held_end_seq = UINT64_MAX;
	receiver_welcome(&world->receiver, &hole);
}

/* Where the frames that would survive a power cut end, judged from the file's bytes alone. */
static uint64_t durable_seq(const struct world *world)
{
	uint64_t seq = world->receiver.hole.first_seq;
	uint8_t out[FRAME_BOUND(MAX_DATA)];

	for (size_t at = sizeof(world->description);; seq++) {
		struct span frame = make_frame(seq, out);

		if (at + frame.bytes > world->durable_bytes)
			return seq;
		assert_memory_equal(world->file + at, frame.data, frame.bytes);
		at += frame.bytes;
	}
}

/* The worst end of a connection: all that was not synced is lost with it. */
static void crash(struct world *world)
{
	for (uint64_t seq = world->receiver.hole.first_seq, end = durable_seq(world); seq < end;
	     seq++) {
		assert_false(world->held[seq]);
		world->held[seq] = true;
	}
	assert_true(skip_while(world, FIRST_SEQ, true) >= world->sender.oldest_seq);
	sender_disconnected(&world->sender, 0);
	connect_both(world);
}

static void produce(struct world *world)
{
	uint8_t out[FRAME_BOUND(MAX_DATA)];

	if (world->produced_seq < END_SEQ &&
	    !frame_ring_push(&world->ring, make_frame(world->produced_seq, out)))
		world->produced_seq++;
}

static struct span some_of(struct world *world, struct span span)
{
	size_t limit = 1 + below(world, CHUNK_BYTES);

	return (struct span){ span.data, MIN(span.bytes, limit) };
}

static void carry_to_collector(struct world *world)
{
	struct span span = some_of(world, sender_output(&world->sender, 0));
	struct packer append = packer_over(world->file + world->file_bytes,
					   sizeof(world->file) - world->file_bytes);
	struct cursor input = cursor_over(span);

	receiver_input(&world->receiver, &input, &append, 0);
	sender_sent(&world->sender, span.bytes, 0);
	assert_false(packer_full(&append));
	assert_int_not_equal(world->receiver.refusal.code, REFUSE_PROTOCOL);
	world->file_bytes += append.bytes;
	receiver_written(&world->receiver);
}

static void carry_to_agent(struct world *world)
{
	struct span span = some_of(world, receiver_output(&world->receiver, 0));
	int error = sender_input(&world->sender, span, 0);

	receiver_sent(&world->receiver, span.bytes, 0);
	if (!error)
		return;
	assert_int_equal(error, -ECONNREFUSED);
	assert_true(world->sender.refusal.retry);
	crash(world);
}

static void work_disk(struct world *world)
{
	struct receiver *receiver = &world->receiver;
	bool succeeds = below(world, 10);

	if (receiver->state == RECEIVER_GREETED) {
		welcome(world);
	} else if (world->syncing_bytes) {
		if (succeeds)
			world->durable_bytes = world->syncing_bytes;
		else
			receiver_refuse(receiver, REFUSE_STORE, "the sync failed");
		receiver_sync_ended(receiver, succeeds);
		world->syncing_bytes = 0;
	} else if (receiver_wants_sync(receiver)) {
		receiver_sync_begins(receiver);
		world->syncing_bytes = world->file_bytes;
	} else if (receiver->state == RECEIVER_REFUSING) {
		receiver_close(receiver);
	}
}

static void only_what_is_on_disk_is_released_and_all_arrives_once(void **state)
{
	static void (*const steps[])(struct world *) = { produce, carry_to_collector,
							 carry_to_agent, work_disk };
	static struct world world;

	(void)state;
	for (unsigned int seed = 0; seed < SCHEDULES; seed++) {
		begin(&world, seed);
		/* Half of the stores start with frames from some earlier delivery. */
		for (size_t seq = FIRST_SEQ; seed % 2 && seq < END_SEQ; seq++)
			world.held[seq] = !below(&world, 3);
		for (size_t step = 0; world.sender.oldest_seq < END_SEQ; step++) {
			assert_true(step < MAX_STEPS);
			if (below(&world, 60))
				steps[below(&world, ARRAY_SIZE(steps))](&world);
			else
				crash(&world);
		}
		crash(&world);
		assert_int_equal(frame_ring_room(&world.ring), RING_BYTES);
	}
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
	assert_int_equal(sender_disconnected(sender, 0), SENDER_FIRST_BACKOFF_NS / 2);
	assert_int_equal(sender_disconnected(sender, UINT32_MAX), 2 * SENDER_FIRST_BACKOFF_NS);
	for (int i = 0; i < 100; i++)
		sender_disconnected(sender, 0);
	connect_both(&world);
	assert_int_equal(tell(sender, WIRE_WELCOME, FIRST_SEQ), 0);
	assert_int_equal(sender_disconnected(sender, UINT32_MAX), SENDER_MAX_BACKOFF_NS);
	connect_both(&world);
	assert_int_equal(tell(sender, WIRE_WELCOME, FIRST_SEQ), 0);
	assert_int_equal(tell(sender, WIRE_ACK, FIRST_SEQ + 1), 0);
	assert_int_equal(sender_disconnected(sender, UINT32_MAX), SENDER_FIRST_BACKOFF_NS);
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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_what_is_on_disk_is_released_and_all_arrives_once),
		cmocka_unit_test(heartbeats_keep_an_idle_link_alive_and_silence_ends_it),
		cmocka_unit_test(backs_off_until_something_is_acknowledged),
		cmocka_unit_test(refuses_replies_out_of_order),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
