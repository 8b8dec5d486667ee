// SPDX-License-Identifier: MIT
/* What does the capture hold that only perf can decode, and with which commands? */
#include <inttypes.h>
#include <stdio.h>

#include "agent/base/shell_word.h"
#include "agent/desk/analyses/analysis.h"
#include "agent/desk/base/wording.h"
#include "proto/codec/trace_kind.h"

#define COMMAND_SIZE (2 * SHELL_WORD_SIZE + 128)
#define EXPORTED     "perf.data"

static void take_piece(struct analysis *analysis, const struct piece *piece)
{
	uint64_t *bytes = analysis->state;

	if (piece->type == FRAME_AUX)
		bytes[piece->place.kind < TRACE_KINDS ? piece->place.kind : TRACE_NONE] +=
			piece->data.bytes;
}

/* The report decodes a PCIe trace itself. */
static bool is_listed(const uint64_t bytes[TRACE_KINDS], uint32_t kind)
{
	return bytes[kind] && kind != TRACE_HISI_PTT;
}

/* The files of one capture are named by their folder. */
static const char *capture_word(const struct capture *capture, char quoted[SHELL_WORD_SIZE],
				char path[PATH_MAX])
{
	char *slash;

	snprintf(path, PATH_MAX, "%s%s", capture->name[0] == '-' ? "./" : "", capture->name);
	slash = strrchr(path, '/');
	if (capture->files > 1 && !slash)
		return ".";
	if (capture->files > 1)
		slash[1] = '\0';
	return strcmp(path, "stdin") ? shell_word(path, quoted) : "-";
}

/* Lists the export that perf needs first, if any, and then perf with each of these arguments. */
static void list_perf(const struct capture *capture, uint32_t kind, const char *const *uses,
		      sentence_writer *write, void *to)
{
	char quoted[SHELL_WORD_SIZE], path[PATH_MAX], command[COMMAND_SIZE];
	const char *file = capture_word(capture, quoted, path);
	size_t kinds = 0;

	for (uint32_t other = TRACE_NONE + 1; other < TRACE_KINDS; other++)
		kinds +=
			description_find(&capture->description, SECTION_PERF_PRELUDE, other).bytes >
			0;
	if (!capture->is_perf_data) {
		snprintf(command, sizeof(command), "auxtap export %s --to perf -o " EXPORTED, file);
		write(to, command);
		snprintf(path, sizeof(path), EXPORTED ".%s", trace_kind(kind)->name);
		file = kinds > 1 && kind ? path : EXPORTED;
	}
	for (; *uses; uses++) {
		snprintf(command, sizeof(command), "perf %s -i %s", *uses, file);
		write(to, command);
	}
}

static void list_decoding(const struct capture *capture, uint32_t kind, sentence_writer *write,
			  void *to)
{
	bool has_branches =
		kind == TRACE_INTEL_PT || kind == TRACE_INTEL_BTS || kind == TRACE_CS_ETM;
	const char *const uses[] = { has_branches ? "script --itrace=be" : "script", "report -D",
				     NULL };

	list_perf(capture, kind, uses, write, to);
}

static void list_unpacking(const struct capture *capture, sentence_writer *write, void *to)
{
	const char *const uses[] = { "script", NULL };

	list_perf(capture, TRACE_NONE, uses, write, to);
}

/* Whether samples hold a copy of the user's stack, in which only DWARF finds the callers. */
static bool has_stacks_to_unwind(const struct event_decoder *events)
{
	for (size_t i = 0; i < events->type_count; i++)
		if (events->types[i].selected &&
		    events->types[i].attr.sample_type & PERF_SAMPLE_STACK_USER)
			return true;
	return false;
}

static void list_unwinding(const struct analysis_context *context, sentence_writer *write, void *to)
{
	char quoted[SHELL_WORD_SIZE], use[SHELL_WORD_SIZE + sizeof("report --symfs ")] = "report";
	const char *const uses[] = { use, NULL };

	if (context->selection->symfs)
		snprintf(use, sizeof(use), "report --symfs %s",
			 shell_word(context->selection->symfs, quoted));
	list_perf(context->capture, TRACE_NONE, uses, write, to);
}

static void write_command(void *out, const char *line)
{
	write_string(out, "    ");
	write_printable(out, line, 0);
	write_string(out, "\n");
}

static void write_text(struct analysis *analysis, struct writer *out)
{
	const struct capture *capture = analysis->context->capture;
	uint64_t compressed = analysis->context->events->compressed_records;
	const uint64_t *bytes = analysis->state;

	for (uint32_t kind = 0; kind < TRACE_KINDS; kind++) {
		if (!is_listed(bytes, kind))
			continue;
		write_format(out, "\nTrace of %s: %s. perf decodes it, or shows its packets:\n",
			     trace_kind(kind)->name, size_text(bytes[kind]).text);
		list_decoding(capture, kind, write_command, out);
	}
	if (has_stacks_to_unwind(analysis->context->events)) {
		write_string(out,
			     "\nCallers in user space were recorded for DWARF, and are left out "
			     "here. perf unwinds them:\n");
		list_unwinding(analysis->context, write_command, out);
	}
	if (compressed) {
		write_format(out,
			     "\nperf record -z hid records in %" PRIu64
			     " compressed block%s, which are not counted here.\n"
			     "Record without -z for a full report. perf unpacks and prints them:\n",
			     compressed, plural(compressed));
		list_unpacking(capture, write_command, out);
	}
}

static void write_json(struct analysis *analysis, struct json *json, size_t most_rows)
{
	const struct capture *capture = analysis->context->capture;
	uint64_t compressed = analysis->context->events->compressed_records;
	const uint64_t *bytes = analysis->state;

	(void)most_rows;
	json_begin_array(json, "traces");
	for (uint32_t kind = 0; kind < TRACE_KINDS; kind++) {
		if (!is_listed(bytes, kind))
			continue;
		json_begin_object(json, NULL);
		json_string(json, "kind", trace_kind(kind)->name);
		json_number(json, "bytes", bytes[kind]);
		json_begin_array(json, "commands");
		list_decoding(capture, kind, write_json_sentence, json);
		json_end_array(json);
		json_end_object(json);
	}
	json_end_array(json);
	json_begin_array(json, "unwinding_commands");
	if (has_stacks_to_unwind(analysis->context->events))
		list_unwinding(analysis->context, write_json_sentence, json);
	json_end_array(json);
	if (compressed) {
		json_begin_object(json, "compressed");
		json_number(json, "records", compressed);
		json_begin_array(json, "commands");
		list_unpacking(capture, write_json_sentence, json);
		json_end_array(json);
		json_end_object(json);
	} else {
		json_string(json, "compressed", NULL);
	}
}

const struct analysis_row left_to_perf_analysis = {
	.state_bytes = sizeof(uint64_t[TRACE_KINDS]), /* The bytes of each kind of trace. */
	.is_background = true,
	.take_piece = take_piece,
	.write_text = write_text,
	.write_json = write_json,
};
