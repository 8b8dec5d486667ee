// SPDX-License-Identifier: MIT
#include "agent/desk/report/report.h"

#include "agent/base/output_file.h"
#include "agent/cli/options/selection_options.h"
#include "agent/store/id_prefix.h"

extern const struct command report_command;

struct report_settings {
	const char *page;
	bool json, force;
};

static const struct option options[] = {
	{ "json", 0, NULL, "print JSON", option_flag, OPTION_FIELD(report_settings, json) },
	{ "html", 0, "FILE", "write one page that loads nothing, or - for stdout", option_text,
	  OPTION_FIELD(report_settings, page) },
	{ "force", 0, NULL, "replace FILE if it exists", option_flag,
	  OPTION_FIELD(report_settings, force) },
	{ 0 },
};

/* page is NULL for text and JSON. */
static enum status write_report(struct reader *reader, const struct selection *selection, bool json,
				struct output_file *page)
{
	struct report *report;
	enum status status = report_gather(&report, reader, selection, page != NULL);

	progress_clear();
	if (!status)
		status = selection_check_matches(selection);
	if (!status && page) {
		report_write_page(report, &page->writer);
		status = output_file_commit(page);
	} else if (!status) {
		(json ? report_write_json : report_write_text)(report, standard_output());
	}
	report_close(report);
	return status;
}

static enum status write_page(struct reader *reader, const struct selection *selection,
			      const struct report_settings *settings)
{
	struct output_file file;
	enum status status;

	if (reader_protect(reader, settings->page))
		return STATUS_FAILED;
	status = output_file_open(&file, settings->page, settings->force ? OUTPUT_FORCE : 0);
	if (!status)
		status = write_report(reader, selection, false, &file);
	output_file_close(&file);
	return status;
}

static enum status run_report(int argc, char **argv)
{
	struct report_settings settings = { 0 };
	struct selection_settings selecting = { 0 };
	const struct option_table tables[] = { { options, &settings },
					       { selection_options, &selecting },
					       { 0 } };
	struct operands operands;
	struct reader *reader = NULL;
	enum status status = options_parse(&report_command, tables, argc, argv, &operands);

	if (!status && settings.json && settings.page)
		return misuse("report writes one form at a time: give --json or --html");
	if (!status)
		status = id_prefixes_resolve(&operands.words, &operands.count);
	if (!status)
		status = reader_open_for_passes(&reader, operands.words, operands.count);
	if (!status)
		status = selection_settle(&selecting, reader_capture(reader));
	if (!status) {
		reader_show_progress(reader, NULL);
		status = settings.page
				 ? write_page(reader, &selecting.selection, &settings)
				 : write_report(reader, &selecting.selection, settings.json, NULL);
	}
	if (!status)
		status = settings.page ? reader_report(reader) : reader_status(reader);
	reader_close(reader);
	return status;
}

const struct command report_command = {
	.name = "report",
	.summary = "say what went wrong, who uses the link and what is slow",
	.usage = "CAPTURE... [--json | --html FILE] [OPTION]...",
	.examples = "auxtap report auxtap.axt\n"
		    "auxtap report perf.data --tick-ns 2.5 --html report.html\n"
		    "auxtap report store 5f0c --requester nvme0 --json",
	.run = run_report,
};
