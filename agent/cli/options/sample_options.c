// SPDX-License-Identifier: MIT
#include "agent/cli/options/sample_options.h"

#include <strings.h>

#include "agent/node/plan/sample_settings.h"
#include "platform/process/machine.h"
#include "proto/base/text.h"
#include "proto/perf/perf_abi.h"

#define DEFAULT_STACK_BYTES 8192
#define MAX_STACK_BYTES	    65528 /* A record's size has 16 bits. */

/*
 * Returns the registers of the kernel's architecture, which may be a 64-bit one under a 32-bit
 * auxtap.
 */
static const struct register_set *own_registers(const struct option *option)
{
	const struct register_set *set;
	struct identity identity;

	machine_names(&identity);
	set = register_set_of(identity.arch);
	if (!set)
		say("--%s: auxtap does not know the registers of %s", option->name, identity.arch);
	return set;
}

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
	struct sample_settings *settings = field;
	uint64_t bytes = DEFAULT_STACK_BYTES;
	const struct register_set *set;

	if (!strcmp(text, "fp")) {
		settings->call_graph = CALL_GRAPH_FP;
		return STATUS_OK;
	}
	if (strcmp(text, "dwarf") != 0 &&
	    (!starts_with(text, "dwarf,") || parse_size(text + strlen("dwarf,"), &bytes) ||
	     !bytes || bytes > MAX_STACK_BYTES))
		return misuse(
			"--%s: got \"%s\", expected fp, dwarf or dwarf,SIZE with 1 to %d bytes",
			option->name, text, MAX_STACK_BYTES);
	set = own_registers(option);
	if (!set)
		return STATUS_FAILED;
	settings->call_graph = CALL_GRAPH_DWARF;
	settings->stack_bytes = (uint32_t)ROUND_UP(bytes, sizeof(uint64_t));
	settings->registers |= set->usual;
	return STATUS_OK;
}

/* Returns the bit of the register whose name is the first length characters of word, or 0. */
static uint64_t find_register(const struct register_set *set, const char *word, size_t length)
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
	say("--user-regs: this machine has no register \"%.*s\"", (int)length, word);
	hint("it has %s", known);
	return 0;
}

static enum status parse_registers(const struct option *option, const char *text, void *field)
{
	const struct register_set *set = own_registers(option);
	struct sample_settings *settings = field;

	if (!set)
		return STATUS_FAILED;
	if (!text) {
		settings->registers |= set->usual;
		settings->vg = machine_has_sve() ? set->vg : 0;
		return STATUS_OK;
	}
	do {
		size_t length = strcspn(text, ",");
		uint64_t bit = find_register(set, text, length);

		if (!bit)
			return STATUS_USAGE;
		settings->registers |= bit;
		text += length;
	} while (*text++);
	settings->vg |= settings->registers & set->vg;
	if (settings->vg && !machine_has_sve()) {
		say("--user-regs: vg is the length of SVE's vectors, and this CPU or kernel has no SVE");
		hint("leave vg out; the Features in /proc/cpuinfo have \"sve\" where it works");
		return STATUS_FAILED;
	}
	return STATUS_OK;
}

const struct option sample_options[] = {
	{ "stacks", 'g', NULL, "record call stacks, as --call-graph fp does", parse_stacks,
	  OPTION_ALL_FIELDS },
	{ "call-graph", 0, "fp|dwarf[,SIZE]", "follow frame pointers, or copy 8K of user stack",
	  parse_call_graph, OPTION_ALL_FIELDS },
	{ "user-regs", 0, "[=LIST]", "record user space's registers, such as sp,lr (all)",
	  parse_registers, OPTION_ALL_FIELDS },
	{ "kallsyms", 0, NULL, "put the kernel's symbols in the capture", option_flag,
	  OPTION_FIELD(sample_settings, kallsyms) },
	{ "no-kallsyms", 0, NULL, "leave them out of a preset, for a slow link or little memory",
	  option_flag, OPTION_FIELD(sample_settings, no_kallsyms) },
	{ 0 },
};
