// SPDX-License-Identifier: MIT
#include "agent/node/plan/call_graph.h"

#include "agent/base/board_rows.h"
#include "platform/process/machine.h"
#include "proto/base/text.h"

#define DEFAULT_STACK_BYTES 8192
#define MAX_STACK_BYTES	    65528 /* A record's size has 16 bits. */

const struct register_set *own_registers(void)
{
	const struct register_set *set;
	struct identity identity;

	machine_names(&identity);
	set = register_set_of(identity.arch);
	if (!set)
		say("auxtap does not know the registers of %s", identity.arch);
	return set;
}

static enum status parse_stack_size(struct sample_settings *settings, const char *where,
				    const char *text)
{
	uint64_t bytes;

	if (parse_size(text, &bytes) || !bytes || bytes > MAX_STACK_BYTES)
		return misuse("%s: got \"%s\", expected a stack of 1 to %d bytes", where, text,
			      MAX_STACK_BYTES);
	settings->stack_bytes = (uint32_t)ROUND_UP(bytes, sizeof(uint64_t));
	return STATUS_OK;
}

static enum status parse_frames(struct sample_settings *settings, const char *where,
				const char *text)
{
	uint64_t frames;

	if (parse_number(text, &frames) || !frames || frames > UINT16_MAX)
		return misuse("%s: got \"%s\", expected 1 to %d frames", where, text, UINT16_MAX);
	settings->max_frames = (uint16_t)frames;
	return STATUS_OK;
}

static enum status choose_dwarf(struct sample_settings *settings)
{
	const struct register_set *set = own_registers();

	if (!set)
		return STATUS_FAILED;
	settings->call_graph = CALL_GRAPH_DWARF;
	settings->unwinding_registers = set->usual;
	if (!settings->stack_bytes)
		settings->stack_bytes = DEFAULT_STACK_BYTES;
	return STATUS_OK;
}

enum status call_graph_parse(struct sample_settings *settings, const char *where, const char *text)
{
	enum status status = STATUS_OK;

	if (!strcmp(text, "no")) {
		settings->call_graph = CALL_GRAPH_NONE;
	} else if (BOARD_HAS_CONTENT_OPTIONS && !strcmp(text, "lbr")) {
		settings->call_graph = CALL_GRAPH_LBR;
	} else if (!strcmp(text, "fp")) {
		settings->call_graph = CALL_GRAPH_FP;
	} else if (starts_with(text, "fp,")) {
		settings->call_graph = CALL_GRAPH_FP;
		status = parse_frames(settings, where, text + strlen("fp,"));
	} else if (!strcmp(text, "dwarf")) {
		status = choose_dwarf(settings);
	} else if (starts_with(text, "dwarf,")) {
		status = parse_stack_size(settings, where, text + strlen("dwarf,"));
		status = status ? status : choose_dwarf(settings);
	} else {
		status = misuse("%s: got \"%s\", expected fp, dwarf%s or no", where, text,
				BOARD_HAS_CONTENT_OPTIONS ? ", lbr" : "");
	}
	return status;
}

bool is_call_graph_term(const char *name)
{
	return !strcmp(name, "call-graph") || !strcmp(name, "stack-size") ||
	       !strcmp(name, "max-stack");
}

enum status call_graph_apply_terms(struct sample_settings *settings, const struct event_spec *spec)
{
	enum status status = STATUS_OK;
	bool has_size = false;

	for (size_t i = 0; i < spec->term_count && !status; i++) {
		const struct event_term *term = &spec->terms[i];

		if (!strcmp(term->name, "call-graph")) {
			status = call_graph_parse(settings, term->name, term->value);
		} else if (!strcmp(term->name, "stack-size")) {
			status = parse_stack_size(settings, term->name, term->value);
			has_size = true;
		} else if (!strcmp(term->name, "max-stack")) {
			status = parse_frames(settings, term->name, term->value);
			if (!settings->call_graph)
				settings->call_graph = CALL_GRAPH_FP;
		}
	}
	if (!status && has_size && settings->call_graph != CALL_GRAPH_DWARF)
		return misuse("%s: stack-size applies only with call-graph=dwarf", spec->text);
	return status;
}
