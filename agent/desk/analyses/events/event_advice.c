// SPDX-License-Identifier: MIT
/* What the report leaves to perf, and what it had to leave out. */
#include <inttypes.h>
#include <stdio.h>

#include "agent/base/shell_word.h"
#include "agent/desk/analyses/events/event_totals.h"
#include "agent/desk/base/wording.h"

#define COMMAND_SIZE  (SHELL_WORD_SIZE + 128)
#define SENTENCE_SIZE 160
#define EXPORTED      "perf.data"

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

/* Emits the export that perf needs first, if any, and then perf with each of these arguments. */
static void list_perf(const struct event_report *report, uint32_t kind, const char *const *uses,
		      line_taker *emit, void *context)
{
	const struct capture *capture = report->stream.capture;
	char quoted[SHELL_WORD_SIZE], path[PATH_MAX], command[COMMAND_SIZE];
	const char *file = capture_word(capture, quoted, path);
	size_t kinds = 0;

	for (uint32_t other = TRACE_NONE + 1; other < TRACE_KINDS; other++)
		kinds +=
			description_find(&capture->description, SECTION_PERF_PRELUDE, other).bytes >
			0;
	if (!capture->is_perf_data) {
		snprintf(command, sizeof(command), "auxtap export %s --to perf -o " EXPORTED, file);
		emit(context, command);
		snprintf(path, sizeof(path), EXPORTED ".%s", trace_kind(kind)->name);
		file = kinds > 1 && kind ? path : EXPORTED;
	}
	for (; *uses; uses++) {
		snprintf(command, sizeof(command), "perf %s -i %s", *uses, file);
		emit(context, command);
	}
}

void report_list_decoding(const struct event_report *report, uint32_t kind, line_taker *emit,
			  void *context)
{
	bool has_branches =
		kind == TRACE_INTEL_PT || kind == TRACE_INTEL_BTS || kind == TRACE_CS_ETM;
	const char *const uses[] = { has_branches ? "script --itrace=be" : "script", "report -D",
				     NULL };

	list_perf(report, kind, uses, emit, context);
}

void report_list_unpacking(const struct event_report *report, line_taker *emit, void *context)
{
	const char *const uses[] = { "script", NULL };

	list_perf(report, TRACE_NONE, uses, emit, context);
}

static void list_count(uint64_t count, const char *what, line_taker *emit, void *context)
{
	char sentence[SENTENCE_SIZE];

	snprintf(sentence, sizeof(sentence), "%s: %" PRIu64, what, count);
	if (count)
		emit(context, sentence);
}

void report_list_limits(const struct event_report *report, line_taker *emit, void *context)
{
	const struct event_stream *stream = &report->stream;
	bool overflowed =
		tally_overflowed(&report->memory) || tally_overflowed(&report->requests.rows);
	uint64_t untracked = 0;

	for (size_t i = 0; i < BREAKDOWNS; i++)
		overflowed |= tally_overflowed(&report->by[i]);
	for (size_t i = 0; i < report->requests.rows.count; i++)
		untracked += report->requests.devices[i].counts[REQUESTS_UNTRACKED];
	list_count(stream->unreadable_samples, "Samples that are too short, or of no known event",
		   emit, context);
	list_count(stream->order.overflowed ? stream->order.late : 0,
		   "Records that came too late to be put in order, which may spoil pairs", emit,
		   context);
	list_count(
		untracked,
		"Requests not followed, because not all results were recorded or too many were open",
		emit, context);
	if (overflowed)
		emit(context,
		     "A table met its limit, and its later rows are added up as \"" TALLY_REST
		     "\"");
}
