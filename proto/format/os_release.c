// SPDX-License-Identifier: MIT
#include "proto/format/os_release.h"

#include "proto/base/text.h"

#define VALUE_SIZE 160
#define BLANKS	   " \t"
#define LINE_ENDS  "\r\n"

/* Takes off the quotes, the backslashes, a comment, and blanks at the end. */
static void take_value(const char *at, const char *end, char value[VALUE_SIZE])
{
	size_t length = 0, solid = 0;
	char quote = 0;

	for (; at < end && length < VALUE_SIZE - 1; at++) {
		if (quote ? *at == quote : *at == '"' || *at == '\'') {
			quote = quote ? 0 : *at;
			continue;
		}
		if (!quote && *at == '#' && strchr(BLANKS, at[-1]))
			break;
		if (*at == '\\' && quote != '\'' && at + 1 < end &&
		    (!quote || strchr("\"\\$`", at[1])))
			at++;
		value[length++] = *at;
		solid = strchr(BLANKS, *at) ? solid : length;
	}
	value[solid] = '\0';
}

/* The last line with the key counts. Returns whether its value is not empty. */
static bool find_value(const char *text, const char *key, char value[VALUE_SIZE])
{
	value[0] = '\0';
	take_prefix(&text, BYTE_ORDER_MARK);
	while (*(text += strspn(text, BLANKS LINE_ENDS))) {
		const char *end = text + strcspn(text, LINE_ENDS);

		if (take_prefix(&text, key)) {
			text += strspn(text, BLANKS);
			if (*text++ == '=')
				take_value(text + strspn(text, BLANKS), end, value);
		}
		text = end;
	}
	return value[0];
}

void os_release_name(const char *text, char name[OS_NAME_SIZE])
{
	static const char *const details[] = { "VERSION_ID", "BUILD_ID" };
	char value[VALUE_SIZE];

	if (!find_value(text, "PRETTY_NAME", name))
		find_value(text, "NAME", name);
	for (size_t i = 0; i < ARRAY_SIZE(details); i++)
		if (find_value(text, details[i], value) && !strstr(name, value))
			list_append(name, OS_NAME_SIZE, value);
}
