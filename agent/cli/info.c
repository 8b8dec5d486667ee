// SPDX-License-Identifier: MIT
#include "agent/analyze/summary.h"
#include "agent/cli/options.h"

extern const struct command info_command;

struct info_settings {
	bool json;
};

static const struct option options[] = {
	{ .name = "json",
	  .help = "print JSON: an object, or a list of them for several captures",
	  .parse = option_flag,
	  .offset = offsetof(struct info_settings, json) },
	{ 0 },
};

/* json is NULL for text. */
static enum status show_capture(struct file_group group, struct json *json, bool as_row)
{
	struct summary summary;
	struct reader *reader;
	enum status status = reader_open_group(&reader, group);

	if (status)
		return status;
	status = summary_gather(&summary, reader);
	if (status != STATUS_FAILED) {
		if (json)
			summary_write_json(&summary, json);
		else if (as_row)
			summary_write_row(&summary, standard_output());
		else
			summary_write_text(&summary, standard_output());
	}
	if (summary.gaps.failed)
		status = STATUS_FAILED;
	summary_free(&summary);
	reader_close(reader);
	return status;
}

/* One capture that cannot be read does not hide the others. */
static enum status list_captures(const struct catalog *catalog, struct json *json)
{
	enum status worst = STATUS_OK;

	if (json)
		json_begin_array(json, NULL);
	else
		summary_write_heading(standard_output());
	for (size_t i = 0; i < catalog->capture_count; i++) {
		enum status status = show_capture(catalog->captures[i], json, true);

		if (status && worst != STATUS_FAILED)
			worst = status;
		if (writer_flush(standard_output()))
			break;
	}
	if (json)
		json_end_array(json);
	return worst;
}

static enum status run_info(int argc, char **argv)
{
	struct info_settings settings = { 0 };
	const struct option_table tables[] = { { options, &settings }, { 0 } };
	struct json json = { .out = standard_output() };
	struct operands operands;
	struct catalog catalog;
	enum status status = options_parse(&info_command, tables, argc, argv, &operands);

	if (status)
		return status;
	status = catalog_build(&catalog, operands.words, operands.count);
	if (!status && catalog.capture_count == 1)
		status = show_capture(catalog.captures[0], settings.json ? &json : NULL, false);
	else if (!status)
		status = list_captures(&catalog, settings.json ? &json : NULL);
	catalog_free(&catalog);
	return status;
}

const struct command info_command = {
	.name = "info",
	.summary = "verify a capture and summarise it, or list several",
	.usage = "CAPTURE... [--json]",
	.examples = "auxtap info auxtap.axt\n"
		    "auxtap info store\n"
		    "auxtap info --json store-a/bmc7/ID store-b/bmc7/ID\n"
		    "auxtap info perf.data",
	.run = run_info,
};
