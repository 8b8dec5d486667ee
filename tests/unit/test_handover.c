// SPDX-License-Identifier: MIT
/* The states that the capture thread and the link thread share. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "agent/node/link/handover.h"

static void a_window_goes_to_the_link_and_back(void **state)
{
	struct handover handover = { 0 };

	(void)state;
	for (uint64_t seq = 1; seq <= 2; seq++) {
		assert_int_equal(handover_next_task(&handover), TASK_WAIT);
		handover_offer_window(&handover, &(struct delivery){ .first_seq = seq });
		assert_int_equal(handover_next_task(&handover), TASK_DELIVER_WINDOW);
		assert_int_equal(handover.window.first_seq, seq);
		handover_return_window(&handover);
		assert_false(handover_has_window(&handover));
		/* Waiting for one window leaves the link ready for the next. */
		handover_await(&handover);
		assert_true(handover_is_awaited(&handover));
	}
}

static void the_last_window_comes_before_the_end(void **state)
{
	void (*const endings[])(struct handover *) = { handover_finish, handover_stop };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
		struct handover handover = { 0 };

		handover_offer_window(&handover, &(struct delivery){ 0 });
		endings[i](&handover);
		assert_int_equal(handover_next_task(&handover), TASK_DELIVER_WINDOW);
		handover_return_window(&handover);
		assert_int_equal(handover_next_task(&handover), TASK_END);
	}
}

static void the_capture_thread_never_moves_backwards(void **state)
{
	static const enum capture_state after[][3] = {
		[CAPTURE_RECORDING] = { CAPTURE_WAITING, CAPTURE_FINISHED, CAPTURE_CANCELLED },
		[CAPTURE_WAITING] = { CAPTURE_WAITING, CAPTURE_FINISHED, CAPTURE_CANCELLED },
		[CAPTURE_FINISHED] = { CAPTURE_FINISHED, CAPTURE_FINISHED, CAPTURE_ABANDONED },
		[CAPTURE_ABANDONED] = { CAPTURE_ABANDONED, CAPTURE_ABANDONED, CAPTURE_ABANDONED },
		[CAPTURE_CANCELLED] = { CAPTURE_CANCELLED, CAPTURE_CANCELLED, CAPTURE_CANCELLED },
	};
	void (*const moves[])(struct handover *) = { handover_await, handover_finish,
						     handover_stop };

	(void)state;
	for (enum capture_state from = 0; from < ARRAY_SIZE(after); from++) {
		for (size_t move = 0; move < ARRAY_SIZE(moves); move++) {
			struct handover handover = { .capture = from };

			moves[move](&handover);
			assert_int_equal(handover.capture, after[from][move]);
		}
	}
}

static void a_cancelled_capture_does_not_pass_for_a_whole_one(void **state)
{
	struct handover cancelled = { 0 }, finished = { 0 };

	(void)state;
	handover_stop(&cancelled);
	assert_true(handover_must_stop(&cancelled));
	assert_false(handover_is_finished(&cancelled));
	handover_finish(&finished);
	assert_false(handover_must_stop(&finished));
	handover_stop(&finished);
	assert_true(handover_must_stop(&finished));
	assert_true(handover_is_finished(&finished));
}

static void each_request_for_room_is_answered_once(void **state)
{
	struct handover handover = { 0 };

	(void)state;
	assert_false(handover_grant_room(&handover));
	handover_ask_for_room(&handover);
	assert_true(handover_wants_room(&handover));
	assert_true(handover_grant_room(&handover));
	assert_false(handover_grant_room(&handover));
}

static void a_failure_shows_while_the_link_still_saves(void **state)
{
	struct handover handover = { 0 };

	(void)state;
	handover_link_started(&handover);
	assert_false(handover_link_has_failed(&handover));
	handover_link_saves(&handover);
	assert_true(handover_link_has_failed(&handover));
	assert_false(handover_link_has_ended(&handover));
	assert_false(handover_must_stop(&handover));
	handover_link_ended(&handover, true);
	assert_true(handover_link_has_failed(&handover));
	assert_true(handover_link_has_ended(&handover));
}

static void a_link_ends_refused_done_or_failed(void **state)
{
	struct handover refused = { 0 }, done = { 0 }, failed = { 0 };

	(void)state;
	handover_link_ended(&refused, true);
	assert_int_equal(refused.link, LINK_REFUSED);
	handover_link_started(&done);
	handover_link_ended(&done, false);
	assert_true(handover_link_has_ended(&done));
	assert_false(handover_link_has_failed(&done));
	handover_link_started(&failed);
	handover_link_gives_up(&failed);
	assert_true(handover_must_stop(&failed));
	handover_link_ended(&failed, true);
	assert_int_equal(failed.link, LINK_FAILED);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_window_goes_to_the_link_and_back),
		cmocka_unit_test(the_last_window_comes_before_the_end),
		cmocka_unit_test(the_capture_thread_never_moves_backwards),
		cmocka_unit_test(a_cancelled_capture_does_not_pass_for_a_whole_one),
		cmocka_unit_test(each_request_for_room_is_answered_once),
		cmocka_unit_test(a_failure_shows_while_the_link_still_saves),
		cmocka_unit_test(a_link_ends_refused_done_or_failed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
