// SPDX-License-Identifier: MIT
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "proto/perf/task_records.h"

static uint8_t storage[16 << 10];

static void end_and_add(struct task_records *book, struct packer *packer, size_t mark)
{
	struct perf_record record;
	struct cursor cursor;

	perf_record_end(packer, mark);
	cursor = cursor_over(packer_span(packer));
	assert_true(perf_record_take(&cursor, &record));
	task_records_add(book, &record);
}

/* A FORK or EXIT of pid, or a COMM or MMAP, which start with pid and tid. */
static void add(struct task_records *book, uint32_t type, uint32_t pid, uint32_t parent,
		uint64_t time_ns)
{
	bool is_life = type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT;
	uint8_t bytes[64];
	struct packer packer = packer_over(bytes, sizeof(bytes));
	size_t mark = perf_record_begin(&packer, type, 0);

	for (int i = 0; i < 2; i++) {
		put_u32(&packer, pid);
		put_u32(&packer, is_life ? parent : pid);
	}
	put_u64(&packer, time_ns);
	end_and_add(book, &packer, mark);
}

static void begin(struct task_records *book, uint32_t pid, uint32_t parent, uint64_t time_ns)
{
	add(book, PERF_RECORD_FORK, pid, parent, time_ns);
	add(book, PERF_RECORD_COMM, pid, 0, time_ns);
	add(book, PERF_RECORD_MMAP2, pid, 0, time_ns);
}

static size_t maps_of(const struct task_records *book, uint32_t pid)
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
	struct task_records book = { .records = packer_over(storage, sizeof(storage)) };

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
	struct task_records book = { .records = packer_over(storage, sizeof(storage)) };

	(void)state;
	for (uint32_t pid = 2; pid < 1000; pid++)
		begin(&book, pid, 1, pid);
	assert_true(book.overflowed && maps_of(&book, 2) && !maps_of(&book, 999));
	add(&book, PERF_RECORD_EXIT, 2, 1, 2000);
	begin(&book, 5000, 1, 2001);
	assert_int_equal(maps_of(&book, 5000), 1);
}

static void add_code(struct task_records *book, uint64_t address, uint16_t flags, uint64_t time_ns)
{
	uint8_t bytes[64];
	struct packer packer = packer_over(bytes, sizeof(bytes));
	size_t mark = perf_record_begin(&packer, PERF_RECORD_KSYMBOL, 0);

	put_u64(&packer, address);
	put_u32(&packer, 64);
	put_u16(&packer, PERF_KSYMBOL_TYPE_BPF);
	put_u16(&packer, flags);
	perf_put_string(&packer, "bpf");
	perf_put_sample_id(&packer, PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER,
			   &(struct sample_id){ .time_ns = time_ns });
	end_and_add(book, &packer, mark);
}

/* The sum of the times of all records about an address. */
static uint64_t times_of(const struct task_records *book, uint64_t address)
{
	struct cursor cursor = cursor_over(packer_span(&book->records));
	struct perf_record record;
	uint64_t sum = 0;

	while (perf_record_take(&cursor, &record))
		if (load_le64(record.body.data) == address)
			sum += load_le64(record.body.data + 24);
	return sum;
}

static void code_is_kept_until_it_is_removed_and_room_runs_out(void **state)
{
	const uint64_t lasting = 0xffffffffc0000040, reused = lasting + 64, brief = reused + 64;
	struct task_records book = { .records = packer_over(storage, sizeof(storage)) };

	(void)state;
	add_code(&book, lasting, 0, 1);
	add_code(&book, reused, 0, 2);
	add_code(&book, reused, PERF_KSYMBOL_UNREGISTER, 3);
	add_code(&book, reused, 0, 4);
	assert_int_equal(times_of(&book, reused), 2 + 3 + 4);
	for (uint64_t time_ns = 10; time_ns < 10000; time_ns += 2) {
		add_code(&book, brief + time_ns % 6 * 64, 0, time_ns);
		add_code(&book, brief + time_ns % 6 * 64, PERF_KSYMBOL_UNREGISTER, time_ns + 1);
	}
	assert_false(book.overflowed);
	assert_int_equal(times_of(&book, lasting), 1);
	assert_int_equal(times_of(&book, reused), 4);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_storm_of_short_lives_costs_the_living_nothing),
		cmocka_unit_test(a_book_full_of_the_living_says_so_and_recovers),
		cmocka_unit_test(code_is_kept_until_it_is_removed_and_room_runs_out),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
