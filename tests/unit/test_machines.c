// SPDX-License-Identifier: MIT
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "agent/desk/collector/base/machines.h"
#include "platform/base/clock.h"

/* tests.mk has the linker send the calls of clock_steady_ns() here. */
uint64_t fake_clock_ns(void) __asm__("__wrap_clock_steady_ns");

static uint64_t now_ns;

uint64_t fake_clock_ns(void)
{
	return ++now_ns;
}

static struct machine *arm(struct machines *machines, uint64_t id)
{
	return machines_join(machines, &(struct machine_label){ .said.id = id }, true);
}

static void hear(struct machines *machines, struct machine *machine)
{
	struct machine_label other;

	machines_hear(machines, machine, clock_steady_ns(), &other);
}

static bool counts(struct machines *machines, uint64_t id)
{
	return machines_share_with(machines, &(struct wire_machine){ .id = id });
}

static void makes_room_by_forgetting_the_ended_and_then_the_missing(void **state)
{
	struct machines machines = { .lock = LOCK_INITIALIZER };
	struct machine *each[MAX_MACHINES];

	(void)state;
	for (size_t i = 0; i < MAX_MACHINES; i++)
		each[i] = arm(&machines, i + 1);
	for (size_t i = 0; i < MAX_MACHINES; i++)
		hear(&machines, each[i]);
	assert_null(arm(&machines, 1000));
	assert_int_equal(machines_count(&machines), MAX_MACHINES);

	assert_true(machines_leave(&machines, each[0], true, false));
	assert_false(machines_leave(&machines, each[1], true, true));
	assert_non_null(arm(&machines, 1000));
	assert_true(counts(&machines, 1));
	assert_non_null(arm(&machines, 1001));
	assert_false(counts(&machines, 1));
	assert_int_equal(machines_count(&machines), MAX_MACHINES);
	machines_free(&machines);
}

static void one_that_is_replaced_for_ever_stays_one(void **state)
{
	struct machines machines = { .lock = LOCK_INITIALIZER };

	(void)state;
	for (uint64_t id = 1; id <= 2 * MAX_MACHINES; id++) {
		struct machine *machine = arm(&machines, id);

		hear(&machines, machine);
		assert_false(machines_leave(&machines, machine, true, false));
		assert_int_equal(machines_count(&machines), 1);
	}
	machines_free(&machines);
}

static void one_that_comes_back_was_not_replaced(void **state)
{
	struct machines machines = { .lock = LOCK_INITIALIZER };

	(void)state;
	machines_leave(&machines, arm(&machines, 1), true, false);
	arm(&machines, 2);
	assert_int_equal(machines_count(&machines), 1);
	hear(&machines, arm(&machines, 1));
	assert_int_equal(machines_count(&machines), 2);
	machines_free(&machines);
}

static void a_missing_one_is_forgotten_after_a_week(void **state)
{
	struct machines machines = { .lock = LOCK_INITIALIZER };
	struct machine *missing = arm(&machines, 1);

	(void)state;
	arm(&machines, 2);
	hear(&machines, missing);
	machines_leave(&machines, missing, true, false);
	now_ns += 7 * NS_PER_DAY - NS_PER_S;
	assert_int_equal(machines_count(&machines), 2);
	now_ns += NS_PER_S;
	assert_int_equal(machines_count(&machines), 1);
	assert_null(machines.newest->older);
	machines_free(&machines);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(makes_room_by_forgetting_the_ended_and_then_the_missing),
		cmocka_unit_test(one_that_is_replaced_for_ever_stays_one),
		cmocka_unit_test(one_that_comes_back_was_not_replaced),
		cmocka_unit_test(a_missing_one_is_forgotten_after_a_week),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
