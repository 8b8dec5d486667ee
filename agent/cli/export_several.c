// SPDX-License-Identifier: MIT
#include "agent/cli/export_several.h"

#include <stdlib.h>

struct several {
	struct catalog catalog;
	char **paths; /* Of all files, with each capture's together. Its reader borrows them. */
	struct export_input inputs[MOST_EXPORT_INPUTS];
	const struct capture *captures[MOST_EXPORT_INPUTS + 1];
	struct selection selections[MOST_EXPORT_INPUTS];
};

static enum status open_readers(struct several *several, const struct operands *operands)
{
	const struct catalog *catalog = &several->catalog;
	char **paths;

	/* A folder is better than its files' names, which change when a collector seals one. */
	if (catalog->capture_count == 1)
		return reader_open(&several->inputs[0].reader, operands->words, operands->count);
	paths = several->paths = calloc(catalog->list.count, sizeof(*paths));
	if (!paths)
		return fail("out of memory");
	for (size_t i = 0; i < catalog->capture_count; i++) {
		struct file_group group = catalog->captures[i];

		for (size_t file = 0; file < group.count; file++)
			paths[file] = group.files[file].path;
		if (reader_open(&several->inputs[i].reader, paths, group.count))
			return STATUS_FAILED;
		paths += group.count;
	}
	return STATUS_OK;
}

/* The selections share their matches, so a task or a CPU need be in only one of the captures. */
static enum status settle_selections(struct several *several, struct selection_settings *selecting)
{
	size_t count = several->catalog.capture_count;
	enum status status = STATUS_OK;

	for (size_t i = 0; i < count; i++)
		several->captures[i] = reader_capture(several->inputs[i].reader);
	selecting->together = several->captures;
	for (size_t i = 0; i < count && !status; i++) {
		struct selection unsettled = selecting->selection;

		status = selection_settle(selecting, several->captures[i]);
		several->selections[i] = selecting->selection;
		several->inputs[i].selection = &several->selections[i];
		selecting->selection = unsettled;
	}
	selecting->together = NULL;
	return status;
}

static enum status open_several(struct several *several, const struct operands *operands,
				struct selection_settings *selecting, const char *output)
{
	enum status status = reader_keep_pipe(operands->words, operands->count);

	if (!status)
		status = catalog_build(&several->catalog, operands->words, operands->count);
	if (!status && several->catalog.capture_count > MOST_EXPORT_INPUTS) {
		status = fail("these files hold %zu captures, and one export takes at most %d",
			      several->catalog.capture_count, MOST_EXPORT_INPUTS);
		hint("name the folders of those that you want; auxtap info lists them");
	}
	if (!status)
		status = catalog_protect(&several->catalog, output);
	if (!status)
		status = open_readers(several, operands);
	return status ? status : settle_selections(several, selecting);
}

static enum status report_losses(const struct several *several)
{
	size_t count = several->catalog.capture_count;
	enum status worst = STATUS_OK;

	for (size_t i = 0; i < count; i++) {
		const struct capture *capture = several->captures[i];

		if (count > 1 && (capture->gaps || capture->arriving || capture->partial))
			say("about %s:", capture->name);
		if (reader_report(several->inputs[i].reader))
			worst = STATUS_LOSS;
	}
	return worst;
}

enum status export_several(const struct operands *operands, struct selection_settings *selecting,
			   joint_exporter *write, const struct export_target *target)
{
	struct several *several = calloc(1, sizeof(*several));
	enum status status;

	if (!several)
		return fail("out of memory");
	status = open_several(several, operands, selecting, target->path);
	if (!status)
		status = write(several->inputs, several->catalog.capture_count, target);
	if (!status)
		status = report_losses(several);
	for (size_t i = 0; i < MOST_EXPORT_INPUTS; i++)
		reader_close(several->inputs[i].reader);
	catalog_free(&several->catalog);
	free(several->paths);
	free(several);
	return status;
}
