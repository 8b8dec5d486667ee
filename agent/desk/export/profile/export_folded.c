// SPDX-License-Identifier: MIT
/* A line for each stack, as flamegraph.pl reads it: "task;caller;function 12". */
#include <inttypes.h>

#include "agent/desk/export/profile/profile_export.h"
#include "proto/base/text.h"

#define NAME_SIZE 8192

/*
 * The format has no escapes. A semicolon would end the frame, and a number after a space at the
 * line's end would be taken for a count.
 */
static void write_frame(struct writer *out, const char *name, bool is_last)
{
	char text[NAME_SIZE], *space;

	text_copy(text, sizeof(text), name);
	for (char *at = text; (at = strchr(at, ';'));)
		*at = ':';
	space = strrchr(text, ' ');
	if (is_last && space && !space[1 + strspn(space + 1, "0123456789.")])
		*space = '_';
	write_printable(out, text, 0);
}

static bool write_folded(struct call_tree *tree, const struct profiled_event *event,
			 struct writer *out)
{
	const struct call_stack *stack;

	for (uint32_t next = 0; (stack = call_tree_next_stack(tree, event, &next));) {
		write_frame(out, stack->task, !stack->depth);
		for (size_t i = stack->depth; i--;) {
			write_string(out, ";");
			write_frame(out, function_label(stack->frames[i]), !i);
		}
		write_format(out, " %" PRIu64 "\n", stack->weight.samples);
	}
	return true;
}

static enum status export_folded(struct reader *reader, const struct export_target *target)
{
	return export_profile(reader, target, write_folded);
}

const struct export_row folded_export = {
	.name = "folded",
	.write = export_folded,
};
