// SPDX-License-Identifier: MIT
/* A model of the kernel's buffer, for the kernels and the causes that this machine lacks. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "agent/node/recorder/loss_advice.h"
#include "agent/node/source/perf/drain.h"
#include "tests/helpers/unit/draw.h"

#define DATA_BYTES   4096
#define RECORD_BYTES 56
#define HEAD_WORD    128
#define TAIL_WORD    129

struct world {
	struct recorder recorder;
	struct event event;
	struct handle handle;
	struct buffer buffer;
	uint64_t control[512]; /* The control page. */
	uint8_t data[DATA_BYTES], scratch[FRAME_MAX_RAW_BYTES];
	uint64_t head, made, unannounced, counted;
};

static void put_record(struct world *world, uint32_t type, uint64_t count)
{
	uint8_t record[RECORD_BYTES] = { 0 };

	store_le32(record, type);
	record[6] = RECORD_BYTES;
	store_le64(record + 16, count);
	for (size_t i = 0; i < sizeof(record); i++)
		world->data[world->head++ % DATA_BYTES] = record[i];
	world->control[HEAD_WORD] = world->head;
}

/* As __perf_output_begin() does. */
static void sample(struct world *world, uint64_t count)
{
	for (; count; count--, world->made++) {
		uint64_t room = DATA_BYTES - 1 - (world->head - world->control[TAIL_WORD]);

		if (room < (world->unannounced ? 2u : 1u) * RECORD_BYTES) {
			world->unannounced++;
			world->counted++;
			continue;
		}
		if (world->unannounced)
			put_record(world, PERF_RECORD_LOST, world->unannounced);
		world->unannounced = 0;
		put_record(world, PERF_RECORD_SAMPLE, 0);
	}
}

static void drop(struct world *world, uint64_t count)
{
	world->made += count;
	world->counted += count;
}

static void drain(struct world *world)
{
	buffer_drain(&world->buffer, &world->recorder, world->scratch);
	frame_ring_release(&world->recorder.ring, frame_ring_head(&world->recorder.ring));
}

/* A file stands for the event's descriptor. */
static void drain_and_count(struct world *world)
{
	const uint64_t values[] = { world->made, 1, world->counted };

	drain(world);
	assert_int_equal(pwrite(world->handle.fd, values, sizeof(values), 0), sizeof(values));
	lseek(world->handle.fd, 0, SEEK_SET);
	lost_records_count(&world->buffer, &world->recorder);
}

static int set_up(void **state)
{
	struct world *world = *state = calloc(1, sizeof(*world));

	world->event.attr.read_format = PERF_FORMAT_ID | PERF_FORMAT_LOST;
	world->handle = (struct handle){ .event = &world->event, .fd = memfd_create("counts", 0) };
	world->buffer = (struct buffer){
		.handles = &world->handle,
		.handle_count = 1,
		.map = { .control = (void *)world->control,
			 .data = { .storage = world->data, .bytes = DATA_BYTES } },
	};
	return recorder_init(&world->recorder, false, MIB, 1);
}

static int tear_down(void **state)
{
	struct world *world = *state;

	close(world->handle.fd);
	recorder_free(&world->recorder);
	free(world);
	return 0;
}

static uint32_t bit_of(uint16_t flags)
{
	return gap_cause_bit(&(struct gap){ .cause = GAP_KERNEL_LOSS, .flags = flags });
}

static void each_loss_is_listed_once(void **state)
{
	struct world *world = *state;
	uint64_t seed = 13;

	for (int step = 0; step < 20000; step++) {
		uint64_t choice = draw(&seed, 8);

		if (choice < 4) {
			sample(world, draw(&seed, 60));
		} else if (choice == 4) {
			drop(world, draw(&seed, 3));
		} else if (choice == 5) {
			drain(world);
		} else {
			drain_and_count(world);
			assert_int_equal(world->recorder.totals.lost_records, world->counted);
		}
	}
	assert_true(world->counted > 1000);
}

static void the_cause_is_the_true_one(void **state)
{
	struct world *world = *state;

	assert_int_not_equal(bit_of(GAP_HAD_ROOM), bit_of(0));
	sample(world, 10);
	drop(world, 3);
	drain_and_count(world);
	assert_int_equal(world->recorder.totals.causes, bit_of(GAP_HAD_ROOM));
	world->recorder.totals.causes = 0;
	sample(world, 100);
	drain_and_count(world);
	assert_int_equal(world->recorder.totals.causes, bit_of(0));
}

static void with_no_counts_a_last_loss_has_no_size(void **state)
{
	struct world *world = *state;

	world->event.attr.read_format = PERF_FORMAT_ID;
	sample(world, 100);
	drain(world);
	sample(world, 1);
	drain_and_count(world);
	assert_int_equal(world->recorder.totals.lost_records, world->counted);
	assert_false(world->recorder.totals.lost_unknown);
	sample(world, 100);
	drain_and_count(world);
	assert_true(world->recorder.totals.lost_unknown);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(each_loss_is_listed_once, set_up, tear_down),
		cmocka_unit_test_setup_teardown(the_cause_is_the_true_one, set_up, tear_down),
		cmocka_unit_test_setup_teardown(with_no_counts_a_last_loss_has_no_size, set_up,
						tear_down),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
