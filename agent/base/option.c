// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <stdlib.h>

#include "agent/base/option.h"
#include "proto/base/text.h"

static enum status text_list_add(struct text_list *list, const char *text)
{
	const char **items = realloc(list->items, (list->count + 1) * sizeof(*items));

	if (!items)
		return fail("out of memory");
	items[list->count++] = text;
	list->items = items;
	return STATUS_OK;
}

enum status option_flag(const struct option *option, const char *text, void *field)
{
	(void)option;
	(void)text;
	*(bool *)field = true;
	return STATUS_OK;
}

enum status option_text(const struct option *option, const char *text, void *field)
{
	if (!*text)
		return misuse("--%s: got an empty value, expected %s", option->name, option->value);
	/* A user who gives two outputs may well expect both to be written. */
	if (option->letter == 'o' && *(const char **)field)
		say("there is only one output: %s counts, and %s does not", text,
		    *(const char **)field);
	*(const char **)field = text;
	return STATUS_OK;
}

enum status option_list(const struct option *option, const char *text, void *field)
{
	struct text_list *list = field;
	enum status status = option_text(option, text, &text);

	if (!status && list->count == option->max)
		return misuse("--%s may be given at most %" PRIu64 " times", option->name,
			      option->max);
	return status ? status : text_list_add(list, text);
}

static bool in_range(const struct option *option, uint64_t value)
{
	return value >= option->min && value <= option->max;
}

enum status option_number(const struct option *option, const char *text, void *field)
{
	uint64_t *value = field;

	if (parse_number(text, value) || !in_range(option, *value))
		return misuse("--%s: got \"%s\", expected a whole number from %" PRIu64
			      " to %" PRIu64,
			      option->name, text, option->min, option->max);
	return STATUS_OK;
}

enum status option_size(const struct option *option, const char *text, void *field)
{
	uint64_t *bytes = field;

	if (parse_size(text, bytes) || !in_range(option, *bytes))
		return misuse("--%s: got \"%s\", expected a size from %s to %s (units: K, M, G)",
			      option->name, text, size_text(option->min).text,
			      size_text(option->max).text);
	return STATUS_OK;
}

enum status option_duration(const struct option *option, const char *text, void *field)
{
	uint64_t *ns = field;

	if (parse_duration(text, ns) || !in_range(option, *ns))
		return misuse(
			"--%s: got \"%s\", expected a time from %s to %s (units: ms, s, m, h, d)",
			option->name, text, duration_text(option->min).text,
			duration_text(option->max).text);
	return STATUS_OK;
}

enum status option_refuse(const struct option *option, const char *text, void *field)
{
	(void)text;
	(void)field;
	if (option->letter)
		say("record does not take perf's -%c (--%s)", option->letter, option->name);
	else
		say("record does not take perf's --%s", option->name);
	hint("%s", option->help);
	return STATUS_USAGE;
}
