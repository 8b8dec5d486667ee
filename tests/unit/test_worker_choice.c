// SPDX-License-Identifier: MIT
/* The default number of workers, on machines of any size. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail /* The agent has its own. */

#include "agent/node/plan/pmu.h"
#include "agent/node/session/worker_choice.h"
#include "proto/codec/trace_kind.h"

static const char *allowed_cpus;

void get_allowed_cpus(struct cpu_set *cpus) __asm__("__wrap_affinity_get");

void get_allowed_cpus(struct cpu_set *cpus)
{
	assert_int_equal(cpu_set_parse(cpus, allowed_cpus), 0);
}

static size_t chosen(uint64_t workers, uint32_t kind, const char *cpus, size_t ring_bytes)
{
	struct aux_rules rules = { .trace_kind = kind };
	struct pmu_row row = { .aux = &rules };
	struct event event = { .row = &row, .aux_bytes = kind == TRACE_NONE ? 0 : 16 * MIB };
	struct session session = { .ring_bytes = ring_bytes, .workers = workers };
	struct worker_settings settings;

	allowed_cpus = cpus;
	workers_choose(&settings, &session, &(struct plan){ .events = &event });
	if (workers == WORKERS_BY_DEFAULT)
		assert_in_range(workers_memory_bytes(&settings), 0, ring_bytes);
	return settings.count;
}

static void the_default_suits_the_trace(void **state)
{
	(void)state;
	assert_int_equal(chosen(WORKERS_BY_DEFAULT, TRACE_HISI_PTT, "0-127", 16 * MIB), 8);
	assert_int_equal(chosen(WORKERS_BY_DEFAULT, TRACE_INTEL_PT, "0-127", 16 * MIB), 4);
	assert_int_equal(chosen(WORKERS_BY_DEFAULT, TRACE_NONE, "0-127", 16 * MIB), 0);
}

static void the_default_suits_the_machine(void **state)
{
	(void)state;
	assert_int_equal(chosen(WORKERS_BY_DEFAULT, TRACE_HISI_PTT, "0-2,9-11", 16 * MIB), 3);
	assert_int_equal(chosen(WORKERS_BY_DEFAULT, TRACE_HISI_PTT, "0-2", 16 * MIB), 0);
	assert_int_equal(chosen(WORKERS_BY_DEFAULT, TRACE_HISI_PTT, "0-127", 256 * KIB), 0);
}

static void a_number_that_is_given_holds(void **state)
{
	(void)state;
	assert_int_equal(chosen(0, TRACE_HISI_PTT, "0-127", 16 * MIB), 0);
	assert_int_equal(chosen(20, TRACE_HISI_PTT, "0", 256 * KIB), 20);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_default_suits_the_trace),
		cmocka_unit_test(the_default_suits_the_machine),
		cmocka_unit_test(a_number_that_is_given_holds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
