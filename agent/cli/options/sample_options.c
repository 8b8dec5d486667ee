// SPDX-License-Identifier: MIT
#include "agent/cli/options/sample_options.h"

#include <strings.h>

#include "agent/base/board_rows.h"
#include "agent/node/plan/call_graph.h"
#include "agent/node/plan/event.h"
#include "platform/process/machine.h"
#include "proto/base/text.h"
#include "proto/perf/perf_abi.h"

static enum status parse_stacks(const struct option *option, const char *text, void *field)
{
	struct sample_settings *settings = field;

	(void)option;
	(void)text;
	if (!settings->call_graph)
		settings->call_graph = CALL_GRAPH_FP;
	return STATUS_OK;
}

static enum status parse_call_graph(const struct option *option, const char *text, void *field)
{
	(void)option;
	return call_graph_parse(field, "--call-graph", text);
}

/* Returns the bit of the register whose name is the first length characters of word, or 0. */
static uint64_t find_register(const struct option *option, const struct register_set *set,
			      const char *word, size_t length)
{
	char name[REGISTER_NAME_SIZE], known[REGISTER_BITS * REGISTER_NAME_SIZE] = "";

	for (unsigned int bit = 0; bit < REGISTER_BITS; bit++) {
		if (!register_name(set, bit, name))
			continue;
		if (strlen(name) == length && !strncasecmp(name, word, length))
			return PERF_BIT(bit);
		if (PERF_BIT(bit) != set->vg || machine_has_sve())
			list_append(known, sizeof(known), name);
	}
	say("--%s: this machine has no register \"%.*s\"", option->name, (int)length, word);
	hint("it has %s", known);
	return 0;
}

enum status option_registers(const struct option *option, const char *text, void *field)
{
	const struct register_set *set = own_registers();
	uint64_t *registers = field;

	if (!set)
		return STATUS_FAILED;
	if (!text) {
		*registers |= set->usual;
		return STATUS_OK;
	}
	do {
		size_t length = strcspn(text, ",");
		uint64_t bit = find_register(option, set, text, length);

		if (!bit)
			return STATUS_USAGE;
		*registers |= bit;
		text += length;
	} while (*text++);
	return STATUS_OK;
}

static enum status parse_user_registers(const struct option *option, const char *text, void *field)
{
	struct sample_settings *settings = field;
	enum status status = option_registers(option, text, &settings->registers);

	if (status || !BOARD_HAS_SERVER_PMUS)
		return status;
	if (!text && machine_has_sve())
		settings->vg = own_registers()->vg;
	settings->vg |= settings->registers & own_registers()->vg;
	if (settings->vg && !machine_has_sve()) {
		say("--user-regs: vg is the length of SVE's vectors, and this CPU or kernel has no SVE");
		hint("leave vg out; the Features in /proc/cpuinfo have \"sve\" where it works");
		return STATUS_FAILED;
	}
	return STATUS_OK;
}

const struct option sample_options[] = {
	{ "stacks", 'g', NULL, "record call stacks, as --call-graph fp does", parse_stacks,
	  OPTION_FIELD(plan_settings, samples), .topic = TOPIC_SAMPLES },
	{ "call-graph", 0, "fp|dwarf|lbr[,N]",
	  "follow N frame pointers, copy N bytes of stack (default 8K), or ask the CPU",
	  parse_call_graph, OPTION_FIELD(plan_settings, samples), .topic = TOPIC_SAMPLES },
	{ "kallsyms", 0, NULL, "put the kernel's symbols in the capture", option_flag,
	  OPTION_FIELD(plan_settings, samples.kallsyms), .topic = TOPIC_SAMPLES },
	{ "no-kallsyms", 0, NULL,
	  "leave them out though a preset wants them, for a slow link or little memory",
	  option_flag, OPTION_FIELD(plan_settings, samples.no_kallsyms), .topic = TOPIC_SAMPLES },
	{ "data", 'd', NULL, "add each sample's data address and source", option_flag,
	  OPTION_FIELD(plan_settings, with_data), .topic = TOPIC_SAMPLES },
	{ "weight", 'W', NULL, "add each sample's weight, such as a load's latency", option_flag,
	  OPTION_FIELD(plan_settings, with_weight), .topic = TOPIC_SAMPLES },
	{ "transaction", 0, NULL, "add each sample's transaction flags", option_flag,
	  OPTION_FIELD(plan_settings, with_transaction), .topic = TOPIC_SAMPLES },
	{ "raw-samples", 'R', NULL, "add the PMU's raw record, such as the registers of IBS",
	  option_flag, OPTION_FIELD(plan_settings, with_raw), .topic = TOPIC_SAMPLES },
	{ "user-regs", 0, "[=LIST]", "record user space's registers, such as sp,lr (default: all)",
	  parse_user_registers, OPTION_FIELD(plan_settings, samples), .topic = TOPIC_SAMPLES },
	{ 0 },
};
