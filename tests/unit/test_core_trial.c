// SPDX-License-Identifier: MIT
/* The core row's trial opens, against a kernel that answers differently on each of two CPUs. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail /* The agent has its own. */

#include "agent/node/plan/plan.h"
#include "agent/node/pmu/core.h"

#define CPUS	   2
#define FIRST_TYPE 8

static struct {
	uint64_t max_precision;
	bool refuses_extended_type, refuses_excludes, lacks_interrupt;
} pmus[CPUS];

static const struct plan_settings settings;
static struct plan plan;

/* tests.mk has the linker send the calls of perf_event_try() here. */
int fake_try(const struct perf_attr *attr, int tid, int cpu) __asm__("__wrap_perf_event_try");

int fake_try(const struct perf_attr *attr, int tid, int cpu)
{
	(void)tid;
	assert_in_range(cpu, 0, CPUS - 1);
	if (pmus[cpu].refuses_extended_type && attr->config >> EXTENDED_TYPE_SHIFT)
		return -ENOENT;
	if (pmus[cpu].refuses_excludes && attr->flags & (EXCLUDE_LEVELS | EXCLUDE_SIDES))
		return -EINVAL;
	if (pmus[cpu].lacks_interrupt ||
	    (attr->flags & ATTR_PRECISE_IP) >> ATTR_PRECISE_SHIFT > pmus[cpu].max_precision)
		return -EOPNOTSUPP;
	return 0;
}

static int plan_cycles_on_each_cpu(void **state)
{
	(void)state;
	memset(pmus, 0, sizeof(pmus));
	plan = (struct plan){ .settings = &settings };
	for (int cpu = 0; cpu < CPUS; cpu++) {
		uint32_t type = FIRST_TYPE + (uint32_t)cpu;
		struct event *event;

		if (event_add(&plan, &core_row, cpu ? "big" : "little", type, "cycles", &event))
			return -1;
		event->attr.type = PERF_TYPE_HARDWARE;
		event->attr.config = (uint64_t)type << EXTENDED_TYPE_SHIFT;
		event->siblings = 1;
		cpu_set_add(&event->cpus, cpu);
	}
	return 0;
}

static int free_plan(void **state)
{
	(void)state;
	plan_free(&plan);
	return 0;
}

static void only_the_best_precision_is_lowered(void **state)
{
	(void)state;
	pmus[0].max_precision = 1;
	pmus[1].max_precision = 2;
	for_each_event(event, &plan)
		event_set_precision(event, MAX_PRECISION);
	core_probe(&plan);
	assert_int_equal(plan.count, CPUS);
	for_each_event(event, &plan) {
		assert_int_equal(event_precision(event), MAX_PRECISION);
		assert_true(core_explain(event, STEP_OPEN, -EOPNOTSUPP));
		event->best_precision = true;
	}
	core_probe(&plan);
	assert_int_equal(event_precision(plan.events), 1);
	assert_int_equal(event_precision(plan.last), 2);
}

static void the_extended_type_goes_only_where_it_is_refused(void **state)
{
	(void)state;
	pmus[0].refuses_extended_type = true;
	core_probe(&plan);
	assert_int_equal(plan.events->attr.config, 0);
	assert_int_equal(plan.last->attr.config >> EXTENDED_TYPE_SHIFT, FIRST_TYPE + 1);
}

static void guests_are_counted_only_where_they_cannot_be_left_out(void **state)
{
	(void)state;
	pmus[0].refuses_excludes = true;
	core_probe(&plan);
	assert_int_equal(plan.count, CPUS);
	assert_false(plan.events->attr.flags & ATTR_EXCLUDE_GUEST);
	assert_true(plan.last->attr.flags & ATTR_EXCLUDE_GUEST);
}

static void a_pmu_may_refuse_both_excludes_and_the_extended_type(void **state)
{
	(void)state;
	pmus[0].refuses_excludes = pmus[0].refuses_extended_type = true;
	core_probe(&plan);
	assert_int_equal(plan.count, CPUS);
	assert_int_equal(perf_event_try(&plan.events->attr, OWN_TASK, 0), 0);
}

static void a_level_that_cannot_be_left_out_is_the_cause_given(void **state)
{
	struct transcript said = { 0 };

	(void)state;
	pmus[0].refuses_excludes = pmus[1].refuses_excludes = true;
	for_each_event(event, &plan)
		event->attr.flags |= ATTR_EXCLUDE_KERNEL;
	core_probe(&plan);
	messages_divert(&said);
	assert_true(core_explain(plan.events, STEP_OPEN, -EINVAL));
	messages_divert(NULL);
	assert_non_null(strstr(said.text, "cannot count user space, the kernel or guests apart"));
}

static void the_default_becomes_a_clock_only_where_it_must(void **state)
{
	(void)state;
	for_each_event(event, &plan)
		event->by_default = true;
	pmus[1].lacks_interrupt = true;
	core_probe(&plan);
	assert_int_equal(plan.events->attr.type, PERF_TYPE_HARDWARE);
	assert_int_equal(plan.last->attr.type, PERF_TYPE_SOFTWARE);
	assert_int_equal(plan.last->attr.config, PERF_COUNT_SW_CPU_CLOCK);
	assert_int_equal(cpu_set_count(&plan.last->cpus), 1);
}

static void an_event_that_all_refuse_stays_to_be_explained(void **state)
{
	(void)state;
	pmus[0].lacks_interrupt = pmus[1].lacks_interrupt = true;
	core_probe(&plan);
	assert_int_equal(plan.count, CPUS);
	assert_true(core_explain(plan.events, STEP_OPEN, -EOPNOTSUPP));
}

#define WITH_PLAN(test) cmocka_unit_test_setup_teardown(test, plan_cycles_on_each_cpu, free_plan)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_PLAN(only_the_best_precision_is_lowered),
		WITH_PLAN(the_extended_type_goes_only_where_it_is_refused),
		WITH_PLAN(guests_are_counted_only_where_they_cannot_be_left_out),
		WITH_PLAN(a_pmu_may_refuse_both_excludes_and_the_extended_type),
		WITH_PLAN(a_level_that_cannot_be_left_out_is_the_cause_given),
		WITH_PLAN(the_default_becomes_a_clock_only_where_it_must),
		WITH_PLAN(an_event_that_all_refuse_stays_to_be_explained),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
