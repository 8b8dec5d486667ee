// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "agent/cli/options/options.h"
#include "agent/desk/base/wording.h"
#include "agent/desk/report/info/listing.h"
#include "agent/desk/report/info/search.h"
#include "agent/store/id_prefix.h"
#include "agent/store/skim.h"
#include "platform/base/clock.h"
#include "platform/fs/file.h"
#include "proto/base/moment.h"

#define MAX_PATTERNS 256

extern const struct command info_command;

struct info_settings {
	bool json;
};

static const struct option options[] = {
	{ "json", 0, NULL, "print JSON: an object, or a list of them for several captures",
	  option_flag, OPTION_FIELD(info_settings, json) },
	{ 0 },
};

static enum status read_moment(const struct option *option, const char *text, struct moment *moment)
{
	int error = moment_parse(moment, text, clock_wall_ns());

	if (!error)
		return STATUS_OK;
	say("--%s: got \"%s\", %s", option->name, text,
	    error == -ERANGE ? "but there is no such day or time"
			     : "which is no form of time that auxtap reads");
	hint("write YEAR-MONTH-DAY, as in 2026-03-02, '2026-03-02 04:00' or '2026-03-02 04:00:30'");
	hint("that is UTC, unless an offset follows, as in 2026-03-02T04:00+01:00");
	hint("or write today, yesterday, or how long ago: 90m, 12h, 3d");
	return STATUS_USAGE;
}

static enum status parse_since(const struct option *option, const char *text, void *field)
{
	struct moment moment;

	if (read_moment(option, text, &moment))
		return STATUS_USAGE;
	*(uint64_t *)field = moment.first_ns;
	return STATUS_OK;
}

static enum status parse_until(const struct option *option, const char *text, void *field)
{
	struct moment moment;

	if (read_moment(option, text, &moment))
		return STATUS_USAGE;
	*(uint64_t *)field = moment.last_ns;
	return STATUS_OK;
}

static const struct option filter_options[] = {
	{ "since", 0, "WHEN",
	  "list what ran at or after this time: 2026-03-02, '2026-03-02 04:00' (UTC), or 3d ago",
	  parse_since, OPTION_FIELD(search_filter, since_ns) },
	{ "until", 0, "WHEN", "list what began by this time; a date includes all of its day",
	  parse_until, OPTION_FIELD(search_filter, until_ns) },
	{ "agent", 0, "GLOB", "list the captures of these agents; may repeat", option_list,
	  OPTION_FIELD(search_filter, agents), .max = MAX_PATTERNS },
	{ "trigger", 0, "TEXT",
	  "list the windows with this text in their trigger or reason; may repeat", option_list,
	  OPTION_FIELD(search_filter, triggers), .max = MAX_PATTERNS },
	{ 0 },
};

struct ranked {
	struct file_group group;
	uint64_t wall_ns;
	char agent[NAME_MAX + 1];
};

/* To json, to listing, or as text if both are NULL. */
static enum status show_capture(struct file_group group, const char *agent, struct json *json,
				struct listing *listing)
{
	struct summary summary;
	struct reader *reader;
	enum status status = reader_open_group(&reader, group);

	if (status)
		return status;
	if (listing)
		reader_skip_data(reader);
	status = summary_gather(&summary, reader);
	if (status != STATUS_FAILED) {
		if (json)
			summary_write_json(&summary, json);
		else if (listing)
			status = listing_add(listing, &summary, agent) ? STATUS_FAILED : status;
		else
			summary_write_text(&summary, standard_output());
	}
	if (summary.gaps.failed)
		status = STATUS_FAILED;
	summary_free(&summary);
	reader_close(reader);
	return status;
}

/* What a skim cannot date goes by the node's clock. */
static uint64_t find_date(struct skim *skim, struct file_group group)
{
	const struct capture *capture = skim_capture(skim);

	if (skim_begin(skim, group, "") &&
	    (date_is_settled(capture_date_evidence(capture)) || skim_notes(skim, NULL, NULL)))
		return capture_date(capture).wall_ns;
	return group.files->start_wall_ns;
}

static int compare_ranked(const void *left, const void *right)
{
	const struct ranked *a = left, *b = right;
	int order = rank_compare((struct rank){ a->agent, a->wall_ns },
				 (struct rank){ b->agent, b->wall_ns });

	return order ? order : strcmp(a->group.files->path, b->group.files->path);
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
	/* A table sorts its own rows, but JSON is written as it is read. */
	struct skim *skim = json ? skim_open() : NULL;
	struct listing listing = { 0 };
	enum status worst = STATUS_OK;

	if (!ranked || (json && !skim)) {
		free(ranked);
		skim_close(skim);
		return fail("out of memory");
	}
	for (size_t i = 0; i < catalog->capture_count; i++) {
		ranked[i].group = catalog->captures[i];
		reader_find_agent(ranked[i].group, ranked[i].agent);
		ranked[i].wall_ns = skim ? find_date(skim, ranked[i].group) : 0;
	}
	skim_close(skim);
	qsort(ranked, catalog->capture_count, sizeof(*ranked), compare_ranked);
	if (json)
		json_begin_array(json, NULL);
	for (size_t i = 0; i < catalog->capture_count && !writer_flush(standard_output()); i++) {
		enum status status = STATUS_OK;

		if (remains(ranked[i].group))
			status = show_capture(ranked[i].group, ranked[i].agent, json,
					      json ? NULL : &listing);
		if (status && worst != STATUS_FAILED)
			worst = status;
	}
	if (json)
		json_end_array(json);
	else if (listing_write(&listing, standard_output()))
		worst = STATUS_FAILED;
	listing_free(&listing);
	free(ranked);
	return worst;
}

/* A shell splits a date from its time of day, which then looks like a file's name. */
static enum status check_filter(const struct search_filter *filter, const struct operands *operands)
{
	for (size_t i = 0; i < operands->count; i++) {
		const char *word = operands->words[i];
		char text[PATH_MAX];
		struct moment moment;

		snprintf(text, sizeof(text), "2026-03-02 %s", word);
		if (strchr(word, ':') && !moment_parse(&moment, text, 0) && !path_exists(word))
			return misuse(
				"%s is no file: put a date and its time in quotes, as in '%s'",
				word, text);
	}
	if (filter->since_ns > filter->until_ns)
		return misuse("--since is %s UTC, which is after --until, %s UTC",
			      wall_text(filter->since_ns).text, wall_text(filter->until_ns).text);
	return STATUS_OK;
}

static enum status run_info(int argc, char **argv)
{
	struct info_settings settings = { 0 };
	struct search_filter filter = { .until_ns = UINT64_MAX };
	const struct option_table tables[] = { { options, &settings },
					       { filter_options, &filter },
					       { 0 } };
	struct json json = { .out = standard_output() };
	struct operands operands;
	struct catalog catalog;
	enum status status = options_parse(&info_command, tables, argc, argv, &operands);

	if (!status && operands.given[1])
		status = check_filter(&filter, &operands);
	if (!status)
		status = id_prefixes_resolve(&operands.words, &operands.count);
	if (status)
		return status;
	if (operands.given[1])
		return search_captures(operands.words, operands.count, &filter, settings.json);
	status = catalog_build(&catalog, operands.words, operands.count);
	if (!status && catalog.capture_count == 1)
		status =
			show_capture(catalog.captures[0], NULL, settings.json ? &json : NULL, NULL);
	else if (!status)
		status = list_captures(&catalog, settings.json ? &json : NULL);
	catalog_free(&catalog);
	return status;
}

const struct command info_command = {
	.name = "info",
	.summary = "verify a capture and summarise it, or list several",
	.usage = "CAPTURE... [--json]\n"
		 "STORE... [--since WHEN] [--until WHEN] [--agent GLOB] [--trigger TEXT] [--json]",
	.examples = "auxtap info auxtap.axt\n"
		    "auxtap info store\n"
		    "auxtap info store --since 3d --agent 'bmc*' --trigger timeout\n"
		    "auxtap info store 5f0c\n"
		    "auxtap info --json store-a/bmc7/ID store-b/bmc7/ID\n"
		    "auxtap info perf.data",
	.run = run_info,
};
