// SPDX-License-Identifier: MIT
#include "agent/node/pmu/tracing_data.h"

#include <stdlib.h>

#include "agent/node/device/tracefs.h"
#include "platform/process/memory.h"

static const char magic[] = "\027\010\104tracing0.6";

struct tracing_data {
	struct description *description;
	bool has_string_pointers;
	enum status status;
};

static void append(struct tracing_data *out, const void *data, size_t bytes)
{
	description_append(out->description, SECTION_PERF_FEATURE, PERF_FEATURE_TRACING_DATA,
			   (struct span){ data, bytes });
}

/* The low bytes of a little-endian number. */
static void append_number(struct tracing_data *out, uint64_t value, size_t width)
{
	append(out, &value, width);
}

/* Takes over text, and writes it after its length. */
static void append_loaded(struct tracing_data *out, char *text, size_t bytes, size_t length_width)
{
	append_number(out, bytes, length_width);
	append(out, text, bytes);
	free(text);
}

/* Returns the kernel's sizeof(long), which a 32-bit agent cannot take from its own. */
static uint8_t kernel_long_bytes(void)
{
	const char *size;
	uint8_t bytes = sizeof(long);
	char *text = NULL;
	size_t length;

	tracefs_load("events/header_page", &text, &length);
	size = text_after(text_after(text, "commit;"), "size:");
	if (size)
		bytes = *size == '8' ? sizeof(uint64_t) : sizeof(uint32_t);
	free(text);
	return bytes;
}

static void append_header(struct tracing_data *out, const char *file)
{
	const char *name = strchr(file, '/') + 1;
	char *text = NULL;
	size_t bytes = 0;
	int error = tracefs_load(file, &text, &bytes);

	if (error && !out->status)
		out->status = tracefs_unreadable(file, error);
	append(out, name, strlen(name) + 1);
	append_loaded(out, text, bytes, sizeof(uint64_t));
}

static size_t system_length(const struct event *event)
{
	return strcspn(event->tracepoint, ":");
}

static bool same_system(const struct event *a, const struct event *b)
{
	return !strncmp(a->tracepoint, b->tracepoint, system_length(a) + 1);
}

static int by_name(const void *a, const void *b)
{
	const struct event *const *first = a, *const *second = b;

	return strcmp((*first)->tracepoint, (*second)->tracepoint);
}

/* Lists each tracepoint once, with those of one system together. Returns how many. */
static size_t list_tracepoints(const struct plan *plan, const struct event **list)
{
	size_t count = 0, kept = 0;

	for_each_event(event, plan)
		if (event->tracepoint[0])
			list[count++] = event;
	qsort(list, count, sizeof(const struct event *), by_name);
	for (size_t i = 0; i < count; i++)
		if (!kept || by_name(&list[kept - 1], &list[i]))
			list[kept++] = list[i];
	return kept;
}

static void append_format(struct tracing_data *out, const struct event *event)
{
	char *text = NULL;
	size_t bytes = 0;
	int error = tracepoint_load(event->tracepoint, "format", &text, &bytes);

	if (error && !out->status)
		out->status = tracefs_unreadable(event->tracepoint, error);
	if (text && strstr(text, "field:const char *"))
		out->has_string_pointers = true;
	append_loaded(out, text, bytes, sizeof(uint64_t));
}

static void append_systems(struct tracing_data *out, const struct event **list, size_t count)
{
	size_t systems = 0;

	for (size_t i = 0; i < count; i++)
		systems += !i || !same_system(list[i - 1], list[i]);
	append_number(out, systems, sizeof(uint32_t));
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && same_system(list[first], list[end]))
			end++;
		append(out, list[first]->tracepoint, system_length(list[first]));
		append(out, "", 1);
		append_number(out, end - first, sizeof(uint32_t));
		for (size_t i = first; i < end; i++)
			append_format(out, list[i]);
	}
}

enum status describe_tracing_data(const struct plan *plan, const struct event *first,
				  struct description *description)
{
	const struct event **list = calloc(plan->count, sizeof(const struct event *));
	struct tracing_data out = { .description = description };
	char *strings = NULL;
	size_t string_bytes = 0;

	(void)first;
	if (!list)
		return fail("out of memory");
	append(&out, magic, sizeof(magic));
	append_number(&out, false, 1); /* Big-endian. */
	append_number(&out, kernel_long_bytes(), 1);
	append_number(&out, memory_page_bytes(), sizeof(uint32_t));
	append_header(&out, "events/header_page");
	append_header(&out, "events/header_event");
	append_number(&out, 0, sizeof(uint32_t)); /* ftrace's own formats. */
	append_systems(&out, list, list_tracepoints(plan, list));
	append_number(&out, 0, sizeof(uint32_t)); /* kallsyms. */
	/*
	 * printk_formats has the text of the kernel strings of which some events hold only the
	 * address.
	 */
	if (out.has_string_pointers)
		tracefs_load("printk_formats", &strings, &string_bytes);
	append_loaded(&out, strings, string_bytes, sizeof(uint32_t));
	append_number(&out, 0, sizeof(uint64_t)); /* Saved command lines. */
	free(list);
	return out.status;
}
