// SPDX-License-Identifier: MIT
/* What perf record can add to a capture, beyond stacks. */

#include <strings.h>
#include <time.h>

#include "agent/cli/options/sample_options.h"
#include "agent/node/plan/event.h"
#include "proto/perf/perf_abi.h"

/* perf's names for the bits of branch_sample_type, from bit 0 up. */
static const char *const branch_names[] = {
	"u",	    "k",	 "hv",	      "any",	  "any_call", "any_ret", "ind_call",
	"abort_tx", "in_tx",	 "no_tx",     "cond",	  "stack",    "ind_jmp", "call",
	"no_flags", "no_cycles", "save_type", "hw_index", "priv",     "counter",
};

/* Returns the bit whose name is the first length characters of word, or 0. */
static uint64_t find_branch_kind(const char *word, size_t length)
{
	char known[256] = "";

	for (size_t bit = 0; bit < ARRAY_SIZE(branch_names); bit++) {
		if (strlen(branch_names[bit]) == length &&
		    !strncasecmp(branch_names[bit], word, length))
			return PERF_BIT(bit);
		list_append(known, sizeof(known), branch_names[bit]);
	}
	say("--branch-filter: there is no kind of branch \"%.*s\"", (int)length, word);
	hint("the kinds are %s", known);
	return 0;
}

static enum status parse_branches(const struct option *option, const char *text, void *field)
{
	uint64_t *branches = field;

	if (*branches)
		return misuse("--%s: the branches are chosen already; list all kinds in one -j",
			      option->name);
	text = text ? text : "any";
	do {
		size_t length = strcspn(text, ",");
		uint64_t bit = find_branch_kind(text, length);

		if (!bit)
			return STATUS_USAGE;
		*branches |= bit;
		text += length;
	} while (*text++);
	if (!(*branches & ~PERF_SAMPLE_BRANCH_LEVELS))
		*branches |= PERF_SAMPLE_BRANCH_ANY;
	return STATUS_OK;
}

/* Windows and deadlines need a clock that never goes back, which rules out the wall clock. */
static enum status parse_clock(const struct option *option, const char *text, void *field)
{
	static const struct {
		int id;
		const char *name, *short_name;
	} clocks[] = {
		{ CLOCK_MONOTONIC, "monotonic", "mono" },
		{ CLOCK_MONOTONIC_RAW, "monotonic_raw", "raw" },
		{ CLOCK_BOOTTIME, "boottime", "boot" },
	};
	const char *name =
		text + (strncasecmp(text, "CLOCK_", strlen("CLOCK_")) ? 0 : strlen("CLOCK_"));
	uint64_t number;

	for (size_t i = 0; i < ARRAY_SIZE(clocks); i++) {
		if (!strcasecmp(name, clocks[i].name) || !strcasecmp(name, clocks[i].short_name) ||
		    (!parse_number(text, &number) && number == (uint64_t)clocks[i].id)) {
			*(int *)field = clocks[i].id;
			return STATUS_OK;
		}
	}
	say("--%s: got \"%s\", expected a clock that is never set: mono, raw or boot", option->name,
	    text);
	hint("a capture has the time of day too: with -k mono, perf script -F +tod shows it");
	return STATUS_USAGE;
}

const struct option content_options[] = {
	{ "branch-any", 'b', NULL, "add the CPU's last taken branches to each sample",
	  parse_branches, OPTION_FIELD(plan_settings, samples.branches), .topic = TOPIC_SAMPLES },
	{ "branch-filter", 'j', "KIND,...", "add only these branches, such as any_call,u",
	  parse_branches, OPTION_FIELD(plan_settings, samples.branches), .topic = TOPIC_SAMPLES },
	{ "intr-regs", 'I', "[=LIST]",
	  "record the registers at the sample, in the kernel too (default: all)", option_registers,
	  OPTION_FIELD(plan_settings, samples.interrupt_registers), .topic = TOPIC_SAMPLES },
	{ "phys-data", 0, NULL, "add each sample's physical data address", option_flag,
	  OPTION_FIELD(plan_settings, samples.physical_addresses), .topic = TOPIC_SAMPLES },
	{ "switch-events", 0, NULL, "record when tasks go on and off a CPU", option_flag,
	  OPTION_FIELD(plan_settings, samples.switches), .topic = TOPIC_WHAT },
	{ "namespaces", 0, NULL, "record the namespaces of tasks that start or change them",
	  option_flag, OPTION_FIELD(plan_settings, samples.namespaces), .topic = TOPIC_WHAT },
	{ "clockid", 'k', "mono|raw|boot",
	  "stamp everything by this clock; perf inject --jit needs mono", parse_clock,
	  OPTION_FIELD(plan_settings, samples.clock_id), .topic = TOPIC_SAMPLES },
	{ 0 },
};
