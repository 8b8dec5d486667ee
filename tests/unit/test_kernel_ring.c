// SPDX-License-Identifier: MIT
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "proto/perf/kernel_ring.h"
#include "tests/helpers/unit/draw.h"

#define RING_BYTES 4096

/* The writer keeps 32-bit positions, as a 32-bit kernel does. */
static void bytes_come_out_in_order_across_4_gib(void **state)
{
	uint8_t storage[RING_BYTES], out[RING_BYTES];
	struct kernel_ring ring = { storage, RING_BYTES, 4 * GIB - 20 * KIB };
	uint64_t seed = 1, written = ring.tail;

	(void)state;
	while (ring.tail < 4 * GIB + 20 * KIB) {
		size_t bytes = draw(&seed, RING_BYTES + 1);

		for (size_t i = 0; i < bytes; i++, written++)
			storage[written % RING_BYTES] = (uint8_t)(written % 251);
		assert_int_equal(kernel_ring_widen(&ring, (uint32_t)written), written);
		kernel_ring_copy(&ring, out, bytes);
		for (size_t i = 0; i < bytes; i++)
			assert_int_equal(out[i], (ring.tail + i) % 251);
		ring.tail += bytes;
	}
}

/* An AUX record may be read after the data that it announces. */
static void widens_positions_on_either_side_of_the_tail(void **state)
{
	struct kernel_ring ring = { .bytes = KERNEL_RING_MAX_BYTES, .tail = 8 * GIB + 5 };

	(void)state;
	assert_int_equal(kernel_ring_widen(&ring, (uint32_t)(7 * GIB + 5)), 7 * GIB + 5);
	assert_int_equal(kernel_ring_widen(&ring, (uint32_t)(9 * GIB + 5)), 9 * GIB + 5);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(bytes_come_out_in_order_across_4_gib),
		cmocka_unit_test(widens_positions_on_either_side_of_the_tail),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
