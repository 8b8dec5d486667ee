// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/requests/disk_names.h"

#include <stdio.h>

#include "agent/base/line_reader.h"

#define LINE_SIZE 128

/* A line is the major number, the minor, the size and the name. Returns the name if it matches. */
static const char *name_in(char *line, const char *device)
{
	const char *major = next_word(&line), *minor = next_word(&line);
	char number[LINE_SIZE];

	snprintf(number, sizeof(number), "%s:%s", major, minor);
	next_word(&line);
	return strcmp(number, device) ? NULL : next_word(&line);
}

struct short_text disk_name(const struct capture *capture, const char *device)
{
	struct span text = description_find(&capture->description, SECTION_DISKS, 0);
	struct short_text name = { "" };
	char line[LINE_SIZE];

	for (size_t at = 0, length = 0; at < text.bytes; at++) {
		const char *found;

		if (text.data[at] != '\n') {
			line[length] = (char)text.data[at];
			length = MIN(length + 1, sizeof(line) - 1);
			continue;
		}
		line[length] = '\0';
		length = 0;
		found = name_in(line, device);
		if (found) {
			text_copy(name.text, sizeof(name.text), found);
			break;
		}
	}
	return name;
}
