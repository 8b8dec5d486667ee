// SPDX-License-Identifier: MIT
#include "proto/perf/tracing_formats.h"

/* Magic and version, then the byte order, the size of a long and the size of a page. */
#define FIXED_HEADER_BYTES (sizeof("\027\010\104tracing0.6") + 2 + sizeof(uint32_t))

static struct span take_file(struct cursor *cursor)
{
	return take_span(cursor, take_u64(cursor));
}

/* Leaves the cursor at the count of ftrace's own formats. */
static void skip_headers(struct cursor *cursor)
{
	take_span(cursor, FIXED_HEADER_BYTES + sizeof("header_page"));
	take_file(cursor);
	take_span(cursor, sizeof("header_event"));
	take_file(cursor);
}

void tracing_formats_skip_to_systems(struct cursor *cursor)
{
	skip_headers(cursor);
	for (uint32_t formats = take_u32(cursor); formats && !cursor->overrun; formats--)
		take_file(cursor);
}

struct tracing_formats tracing_formats_over(struct span data)
{
	struct tracing_formats formats = { .cursor = cursor_over(data), .system = "ftrace" };

	skip_headers(&formats.cursor);
	formats.formats_left = take_u32(&formats.cursor);
	return formats;
}

static bool enter_system(struct tracing_formats *formats)
{
	size_t length = 0;

	if (!formats->has_system_count)
		formats->systems_left = take_u32(&formats->cursor);
	formats->has_system_count = true;
	if (!formats->systems_left)
		return false;
	formats->systems_left--;
	for (char c; (c = (char)take_u8(&formats->cursor));)
		if (length < sizeof(formats->system) - 1)
			formats->system[length++] = c;
	formats->system[length] = '\0';
	formats->formats_left = take_u32(&formats->cursor);
	return !formats->cursor.overrun;
}

bool tracing_formats_next(struct tracing_formats *formats, struct span *text)
{
	while (!formats->formats_left)
		if (!enter_system(formats))
			return false;
	formats->formats_left--;
	*text = take_file(&formats->cursor);
	return !formats->cursor.overrun;
}
