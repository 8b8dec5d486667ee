// SPDX-License-Identifier: MIT
#include "agent/desk/decode/event_choice.h"

#include "agent/desk/decode/event_types.h"
#include "proto/base/text.h"
#include "proto/format/counter.h"

#define NAMES_SIZE 256

static void search_counters(const struct capture *capture, const char *glob, bool *is_found,
			    char names[NAMES_SIZE])
{
	struct cursor cursor =
		cursor_over(description_find(&capture->description, SECTION_COUNTERS, 0));
	struct counter_entry entry;

	while (counter_entry_take(&cursor, &entry)) {
		*is_found |= event_name_matches(glob, entry.name);
		list_append(names, NAMES_SIZE, entry.name);
	}
}

/* Sets is_found if the capture has an event that matches, and adds its events to a list. */
static enum status search_capture(const struct capture *capture, const char *glob, bool *is_found,
				  char names[NAMES_SIZE])
{
	struct event_type *types = event_types_build(capture);
	size_t count = capture->events.event_count;

	if (!types)
		return fail("out of memory for the events of %s", capture->name);
	/* The extra type at index count stands for samples of no known event. */
	for (size_t i = 0; i <= count; i++)
		*is_found |= event_name_matches(glob, types[i].name);
	for (size_t i = 0; i < count; i++)
		list_append(names, NAMES_SIZE, types[i].name);
	search_counters(capture, glob, is_found, names);
	event_types_free(types, count);
	return STATUS_OK;
}

static enum status check_glob(const char *glob, const struct capture *const *captures)
{
	char names[NAMES_SIZE] = "";
	bool is_found = false;

	for (size_t i = 0; captures[i] && !is_found; i++)
		if (search_capture(captures[i], glob, &is_found, names))
			return STATUS_FAILED;
	if (is_found)
		return STATUS_OK;
	return misuse("--event: \"%s\" matches no event of the %s %s", glob,
		      captures[1] ? "captures, which have" : "capture, which has",
		      names[0] ? names : "none");
}

enum status choose_events(struct selection *selection, struct name_list globs,
			  const struct capture *const *captures)
{
	enum status status = STATUS_OK;

	selection->events = globs;
	for (size_t i = 0; i < globs.count && !status; i++)
		status = check_glob(globs.items[i], captures);
	return status;
}
