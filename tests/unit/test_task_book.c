// SPDX-License-Identifier: MIT
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "proto/task_book.h"

static uint8_t storage[16 << 10];

/* A FORK or EXIT of pid, or a COMM or MMAP, which start with pid and tid. */
static void add(struct task_book *book, uint32_t type, uint32_t pid, uint32_t parent,
		uint64_t time_ns)
{
	bool is_life = type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT;
	uint8_t bytes[64];
	struct packer packer = packer_over(bytes, sizeof(bytes));
	size_t mark = perf_record_begin(&packer, type, 0);
	struct perf_record record;
	struct cursor cursor;

	for (int i = 0; i < 2; i++) {
		put_u32(&packer, pid);
		put_u32(&packer, is_life ? parent : pid);
	}
	put_u64(&packer, time_ns);
	perf_record_end(&packer, mark);
	cursor = cursor_over(packer_span(&packer));
	assert_true(perf_record_take(&cursor, &record));
	task_book_add(book, &record);
}

static void begin(struct task_book *book, uint32_t pid, uint32_t parent, uint64_t time_ns)
{
	add(book, PERF_RECORD_FORK, pid, parent, time_ns);
	add(book, PERF_RECORD_COMM, pid, 0, time_ns);
	add(book, PERF_RECORD_MMAP2, pid, 0, time_ns);
}

static size_t maps_of(const struct task_book *book, uint32_t pid)
{
	struct cursor cursor = cursor_over(packer_span(&book->records));
	struct perf_record record;
	size_t count = 0;

	while (perf_record_take(&cursor, &record))
		count += record.type == PERF_RECORD_MMAP2 && load_le32(record.body.data) == pid;
	return count;
}

static void a_storm_of_short_lives_costs_the_living_nothing(void **state)
{
	struct task_book book = { .records = packer_over(storage, sizeof(storage)) };

	(void)state;
	begin(&book, 1, 0, 1);
	/* A daemon, whose maps are those of a parent that has ended. */
	begin(&book, 2, 1, 2);
	add(&book, PERF_RECORD_FORK, 3, 2, 3);
	add(&book, PERF_RECORD_EXIT, 2, 1, 4);
	/* A number that is used again. */
	begin(&book, 4, 1, 5);
	add(&book, PERF_RECORD_EXIT, 4, 1, 6);
	begin(&book, 4, 1, 7);
	for (uint32_t pid = 100; pid < 10000; pid++) {
		begin(&book, pid, 1, pid);
		add(&book, PERF_RECORD_EXIT, pid, 1, pid);
	}
	assert_false(book.overflowed);
	assert_int_equal(maps_of(&book, 1), 1);
	assert_int_equal(maps_of(&book, 2), 1);
	assert_int_equal(maps_of(&book, 4), 2);
	assert_int_equal(maps_of(&book, 100), 0);
	assert_int_equal(maps_of(&book, 9999), 1);
}

static void a_book_full_of_the_living_says_so_and_recovers(void **state)
{
	struct task_book book = { .records = packer_over(storage, sizeof(storage)) };

	(void)state;
	for (uint32_t pid = 2; pid < 1000; pid++)
		begin(&book, pid, 1, pid);
	assert_true(book.overflowed && maps_of(&book, 2) && !maps_of(&book, 999));
	add(&book, PERF_RECORD_EXIT, 2, 1, 2000);
	begin(&book, 5000, 1, 2001);
	assert_int_equal(maps_of(&book, 5000), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_storm_of_short_lives_costs_the_living_nothing),
		cmocka_unit_test(a_book_full_of_the_living_says_so_and_recovers),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
