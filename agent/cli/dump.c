// SPDX-License-Identifier: MIT
#include "agent/desk/export/dump.h"
#include "agent/cli/options/selection_options.h"
#include "platform/fs/file.h"

extern const struct command dump_command;

struct dump_settings {
	struct dump_style style;
	bool follow;
};

static const struct option options[] = {
	{ "pretty", 0, NULL, "show wall time, symbols, stacks, and fields as the kernel means them",
	  option_flag, OPTION_FIELD(dump_settings, style.is_pretty) },
	{ "words", 0, NULL, "add the raw words of each TLP's entry", option_flag,
	  OPTION_FIELD(dump_settings, style.has_words) },
	{ "follow", 0, NULL, "wait for more, until the capture ends", option_flag,
	  OPTION_FIELD(dump_settings, follow) },
	{ 0 },
};

static enum status dump_from(struct reader *reader, struct follow *follow,
			     struct selection_settings *selecting, struct dump_style style)
{
	struct writer *out = standard_output();
	enum status status = selection_settle(selecting, reader_capture(reader));

	if (!status)
		status = dump_capture(reader, follow, &selecting->selection, style, out);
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

	if (status)
		return status;
	status = settings.follow ? follow_open(&follow, &reader, operands.words, operands.count)
				 : reader_open(&reader, operands.words, operands.count);
	if (reader && !follow)
		reader_show_progress(reader, "-");
	if (reader)
		status = dump_from(reader, follow, &selecting, settings.style);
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
