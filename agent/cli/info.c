// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "agent/cli/options/options.h"
#include "agent/desk/report/info/listing.h"
#include "agent/store/merge.h"
#include "platform/fs/file.h"

extern const struct command info_command;

struct info_settings {
	bool json;
};

static const struct option options[] = {
	{ "json", 0, NULL, "print JSON: an object, or a list of them for several captures",
	  option_flag, OPTION_FIELD(info_settings, json) },
	{ 0 },
};

struct ranked {
	struct file_group group;
	char agent[NAME_MAX + 1];
};

/* To json, to listing, or as text if both are NULL. */
static enum status show_capture(struct file_group group, struct json *json, struct listing *listing)
{
	struct summary summary;
	struct reader *reader;
	enum status status = reader_open_group(&reader, group);

	if (status)
		return status;
	if (listing && reader_merge(reader))
		merge_skip_data(reader_merge(reader));
	status = summary_gather(&summary, reader);
	if (status != STATUS_FAILED) {
		if (json)
			summary_write_json(&summary, json);
		else if (listing)
			status = listing_add(listing, &summary) ? STATUS_FAILED : status;
		else
			summary_write_text(&summary, standard_output());
	}
	if (summary.gaps.failed)
		status = STATUS_FAILED;
	summary_free(&summary);
	reader_close(reader);
	return status;
}

/* By agent, with those of none last, and then by time. */
static int compare_ranked(const void *left, const void *right)
{
	const struct ranked *a = left, *b = right;
	uint64_t a_ns = a->group.files->start_wall_ns, b_ns = b->group.files->start_wall_ns;
	int agents = strcmp(a->agent, b->agent);

	if (agents)
		return a->agent[0] && b->agent[0] ? agents : -agents;
	if (a_ns != b_ns)
		return a_ns < b_ns ? -1 : 1;
	return strcmp(a->group.files->path, b->group.files->path);
}

/* Retention may have taken all of a capture since it was listed. */
static bool remains(struct file_group group)
{
	for (size_t i = group.count; i--;) {
		struct seq_range range;

		if (capture_file_kind(&group.files[i], &range) != SEGMENT_SEALED ||
		    path_exists(group.files[i].path))
			return true;
	}
	return false;
}

/* One capture that cannot be read does not hide the others. */
static enum status list_captures(const struct catalog *catalog, struct json *json)
{
	struct ranked *ranked = calloc(catalog->capture_count, sizeof(*ranked));
	struct listing listing = { 0 };
	enum status worst = STATUS_OK;

	if (!ranked)
		return fail("out of memory");
	for (size_t i = 0; i < catalog->capture_count; i++) {
		ranked[i].group = catalog->captures[i];
		reader_find_agent(ranked[i].group, ranked[i].agent);
	}
	qsort(ranked, catalog->capture_count, sizeof(*ranked), compare_ranked);
	if (json)
		json_begin_array(json, NULL);
	for (size_t i = 0; i < catalog->capture_count && !writer_flush(standard_output()); i++) {
		enum status status = STATUS_OK;

		if (remains(ranked[i].group))
			status = show_capture(ranked[i].group, json, json ? NULL : &listing);
		if (status && worst != STATUS_FAILED)
			worst = status;
	}
	if (json)
		json_end_array(json);
	else
		listing_write(&listing, standard_output());
	listing_free(&listing);
	free(ranked);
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
		status = show_capture(catalog.captures[0], settings.json ? &json : NULL, NULL);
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
