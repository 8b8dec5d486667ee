// SPDX-License-Identifier: MIT
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail /* The agent has its own. */

#include "agent/desk/analyses/event_chart.h"
#include "agent/desk/decode/time_order.h"
#include "tests/helpers/unit/draw.h"

#define BUFFERS	 7
#define ROUNDS	 40
#define ROUND_NS 100

struct seen {
	uint64_t count, sum, last_ns, last_number, unordered;
};

static void see(void *context, const struct ordered_item *item)
{
	uint64_t number = load_le64(item->data.data);
	struct seen *seen = context;

	seen->unordered += item->time_ns < seen->last_ns ||
			   (item->time_ns == seen->last_ns && number < seen->last_number);
	seen->last_ns = item->time_ns;
	seen->last_number = number;
	seen->count++;
	seen->sum += number;
}

/* Each buffer is drained a little later than the one before it. Returns the order's late count. */
static uint64_t feed(struct seen *seen, size_t capacity)
{
	struct time_order order = { .deliver = see, .context = seen };
	uint64_t next_ns[BUFFERS] = { 0 }, number = 0, seed = 1;

	assert_true(time_order_init(&order, capacity));
	for (uint64_t round = 1; round <= ROUNDS; round++) {
		for (size_t i = 0; i < BUFFERS; i++) {
			while (next_ns[i] < round * ROUND_NS + i) {
				uint64_t data[4] = { ++number };

				time_order_add(&order, &(struct ordered_item){
							       next_ns[i],
							       0,
							       { (uint8_t *)data,
								 sizeof(*data) + draw(&seed, 16) },
							       number });
				next_ns[i] += draw(&seed, 4);
			}
		}
		time_order_end_round(&order);
	}
	assert_true(seen->count > number * (ROUNDS - 2) / ROUNDS);
	time_order_release(&order, UINT64_MAX);
	assert_int_equal(seen->count, number);
	assert_int_equal(seen->sum, number * (number + 1) / 2);
	assert_int_equal(order.overflowed, order.late > 0);
	time_order_free(&order);
	return order.late;
}

static void rounds_come_out_in_a_stable_order(void **state)
{
	struct seen seen = { 0 };

	(void)state;
	assert_int_equal(feed(&seen, 64 << 10), 0);
	assert_int_equal(seen.unordered, 0);
}

static void too_little_room_loses_nothing_and_is_told(void **state)
{
	struct seen seen = { 0 };

	(void)state;
	assert_true(feed(&seen, 4 << 10) > 0);
}

static void a_chart_keeps_every_count_as_its_steps_grow(void **state)
{
	static struct event_chart chart;

	(void)state;
	for (uint64_t us = 0; us < 4 * CHART_STEPS; us++)
		event_chart_add(&chart, 1, us * 1000);
	assert_int_equal(chart.step_count, CHART_STEPS);
	for (size_t i = 0; i < CHART_STEPS; i++)
		assert_int_equal(chart.counts[1][i], 4);
	event_chart_add(&chart, CHART_EVENTS + 9, UINT64_MAX);
	assert_int_equal(chart.counts[1][0], 4 * CHART_STEPS);
	assert_int_equal(chart.counts[CHART_EVENTS][chart.step_count - 1], 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(rounds_come_out_in_a_stable_order),
		cmocka_unit_test(too_little_room_loses_nothing_and_is_told),
		cmocka_unit_test(a_chart_keeps_every_count_as_its_steps_grow),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
