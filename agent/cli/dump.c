// SPDX-License-Identifier: MIT
#include "agent/desk/export/dump.h"

#include <ctype.h>

#include "agent/cli/options/selection_options.h"
#include "agent/desk/decode/ptt_reader.h"
#include "agent/store/id_prefix.h"
#include "platform/fs/file.h"

extern const struct command dump_command;

struct dump_settings {
	struct dump_style style;
	const char *least_latency;
	bool follow;
};

static const struct option options[] = {
	{ "pretty", 0, NULL, "show wall time, symbols, stacks, and what fields and addresses mean",
	  option_flag, OPTION_FIELD(dump_settings, style.is_pretty) },
	{ "words", 0, NULL, "add the raw words of each TLP's entry", option_flag,
	  OPTION_FIELD(dump_settings, style.has_words) },
	{ "min-latency", 0, "TIME", "only completions this late: ticks, or 2us with --tick-ns",
	  option_text, OPTION_FIELD(dump_settings, least_latency) },
	{ "context", 0, "N", "also N TLPs before and after each selected one", option_number,
	  OPTION_FIELD(dump_settings, style.context), .max = MOST_CONTEXT_LINES },
	{ "follow", 0, NULL, "wait for more, until the capture ends", option_flag,
	  OPTION_FIELD(dump_settings, follow) },
	{ 0 },
};

static enum status settle_latency(struct range *latency, const char *text, double tick_ns)
{
	uint64_t ns;

	*latency = (struct range){ true, 0, UINT64_MAX };
	if (!parse_number(text, &latency->first))
		return STATUS_OK;
	if (!isalpha((unsigned char)text[MAX(strlen(text), 1) - 1]) || parse_duration(text, &ns))
		return misuse(
			"--min-latency: got \"%s\", expected ticks such as 500, or a time such as 2us",
			text);
	if (tick_ns <= 0)
		return misuse(
			"--min-latency %s: the length of the tracer's tick is not known; give --tick-ns, or a bare number for ticks",
			text);
	latency->first = (uint64_t)MIN((double)ns / tick_ns, (double)INT64_MAX);
	latency->first += (double)latency->first * tick_ns < (double)ns;
	return STATUS_OK;
}

static enum status dump_from(struct reader *reader, struct follow *follow,
			     struct selection_settings *selecting, struct dump_settings *settings)
{
	struct dump_style *style = &settings->style;
	struct writer *out = standard_output();
	enum status status = selection_settle(selecting, reader_capture(reader));

	style->is_pretty |= selecting->pmbus.count > 0;
	if (!status && (settings->least_latency || style->context) &&
	    !capture_has_pcie_trace(reader_capture(reader)))
		return misuse(
			"--min-latency and --context are about TLPs, and %s has no PCIe trace",
			reader_capture(reader)->name);
	if (!status && settings->least_latency)
		status = settle_latency(&style->latency, settings->least_latency,
					selecting->selection.tick_ns);
	if (!status)
		status = dump_capture(reader, follow, &selecting->selection, *style, out);
	/* If the reader of our output has exited, as head does, gaps are not reported. */
	if (status || writer_flush(out))
		return status;
	status = selection_check_matches(&selecting->selection);
	return status ? status : reader_report(reader);
}

static enum status run_dump(int argc, char **argv)
{
	struct dump_settings settings = { 0 };
	struct selection_settings selecting = { 0 };
	const struct option_table tables[] = { { options, &settings },
					       { selection_options, &selecting },
					       { 0 } };
	struct operands operands;
	struct follow *follow = NULL;
	struct reader *reader = NULL;
	enum status status = options_parse(&dump_command, tables, argc, argv, &operands);

	if (!status)
		status = id_prefixes_resolve(&operands.words, &operands.count);
	if (status)
		return status;
	status = settings.follow ? follow_open(&follow, &reader, operands.words, operands.count)
				 : reader_open(&reader, operands.words, operands.count);
	if (reader && !follow)
		reader_show_progress(reader, "-");
	if (reader)
		status = dump_from(reader, follow, &selecting, &settings);
	reader_close(reader);
	follow_close(follow);
	return status;
}

const struct command dump_command = {
	.name = "dump",
	.summary = "print a line for each TLP, sample and kernel log line",
	.usage = "CAPTURE... [OPTION]...",
	.examples = "auxtap dump auxtap.axt | head\n"
		    "auxtap dump auxtap.axt --pretty --task nginx\n"
		    "auxtap dump --follow store/node1/ID\n"
		    "auxtap dump perf.data --requester 03:00.0 --type MRd,completion\n"
		    "auxtap dump auxtap.axt --address 0x2080000000-0x2080ffffff --entries 0-99999\n"
		    "auxtap dump auxtap.axt --event 'i2c:*' --time 1.5s-2s",
	.run = run_dump,
};
