// SPDX-License-Identifier: MIT
#include "agent/desk/export/profile/profile_export.h"

#include <inttypes.h>
#include <stdlib.h>

#include "agent/base/output_file.h"

struct profile_export {
	struct event_decoder decoder;
	struct call_tree tree;
	struct output_file file;
};

static void take_item(void *tree, const struct event_item *item)
{
	call_tree_add(tree, item);
}

static enum status read_stacks(struct profile_export *export, struct reader *reader,
			       const struct selection *selection)
{
	struct piece piece;

	if (event_decoder_open(&export->decoder, reader_capture(reader), selection, take_item,
			       &export->tree))
		return STATUS_FAILED;
	if (!call_tree_init(&export->tree, &export->decoder, true))
		return fail("out of memory");
	while (reader_next(reader, &piece))
		event_decoder_take(&export->decoder, &piece);
	event_decoder_flush(&export->decoder);
	event_decoder_warn(&export->decoder);
	if (reader_status(reader) == STATUS_FAILED)
		return STATUS_FAILED;
	if (call_tree_out_of_memory(&export->tree))
		return fail("out of memory for the profile");
	return selection_check_matches(selection);
}

static bool lacks_files(const struct call_tree *tree)
{
	const struct call_node *nodes = tree->nodes.rows;

	for (size_t i = 0; i < tree->nodes.count; i++)
		if (nodes[i].function && !nodes[i].function->name &&
		    binary_lack(nodes[i].function->binary))
			return true;
	return false;
}

static void tell_what_is_left_out(const struct call_tree *tree, const struct profiled_event *event)
{
	for (size_t i = 0; i < tree->decoder->type_count; i++) {
		if (tree->events[i].total.samples && &tree->events[i] != event) {
			say("writing the samples of %s; --event picks another event",
			    event->type->name);
			break;
		}
	}
	if (tree->cut_samples)
		say("the callers of %" PRIu64 " samples did not fit", tree->cut_samples);
	if (lacks_files(tree))
		say("some functions have no name; auxtap report lists the files for --symfs");
}

static enum status write_stacks(struct profile_export *export, profile_writer *write)
{
	const struct profiled_event *event = call_tree_main_event(&export->tree);

	if (!event) {
		say("%s has no %ssamples with an address of code", export->decoder.capture->name,
		    export->decoder.selection->text[0] ? "selected " : "");
		hint("auxtap record --preset cpu records a profile");
		return STATUS_FAILED;
	}
	tell_what_is_left_out(&export->tree, event);
	if (!write(&export->tree, event, &export->file.writer))
		return fail("out of memory for the profile");
	return output_file_commit(&export->file);
}

enum status export_profile(struct reader *reader, const struct export_target *target,
			   profile_writer *write)
{
	struct profile_export *export = calloc(1, sizeof(*export));
	enum status status;

	if (!export)
		return fail("out of memory");
	status = output_file_open(&export->file, target->path, target->flags);
	if (!status)
		status = read_stacks(export, reader, target->selection);
	if (!status)
		status = write_stacks(export, write);
	output_file_close(&export->file);
	call_tree_free(&export->tree);
	event_decoder_close(&export->decoder);
	free(export);
	return status;
}
