// SPDX-License-Identifier: MIT
#include "agent/desk/decode/event_choice.h"

#include "agent/desk/decode/event_types.h"
#include "proto/base/text.h"

#define NAMES_SIZE 256

/* The extra type at index count stands for samples of no known event. */
static enum status check_glob(const char *glob, const struct event_type *types, size_t count)
{
	char names[NAMES_SIZE] = "";

	for (size_t i = 0; i <= count; i++)
		if (event_name_matches(glob, types[i].name))
			return STATUS_OK;
	for (size_t i = 0; i < count; i++)
		list_append(names, sizeof(names), types[i].name);
	return misuse("--event: \"%s\" matches no event of the capture, which has %s", glob,
		      count ? names : "none");
}

enum status choose_events(struct selection *selection, struct name_list globs,
			  const struct capture *capture)
{
	enum status status = STATUS_OK;
	struct event_type *types;

	selection->events = globs;
	if (!globs.count)
		return STATUS_OK;
	types = event_types_build(capture);
	if (!types)
		return fail("out of memory for the events of %s", capture->name);
	for (size_t i = 0; i < globs.count && !status; i++)
		status = check_glob(globs.items[i], types, capture->events.event_count);
	event_types_free(types, capture->events.event_count);
	return status;
}
