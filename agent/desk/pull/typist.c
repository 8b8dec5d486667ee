// SPDX-License-Identifier: MIT
/*
 * There are two guards. Enter is pressed only when the whole line has been echoed. And the script
 * travels as digits and commas, which mean nothing to a shell however they are cut; the two lines
 * that decode it hold no path and no redirection, and run it only if its length is right.
 */
#include "agent/desk/pull/typist.h"

#include <stdio.h>

#include "platform/base/clock.h"

#define TYPED_CHARS	   64
#define BYTES_PER_LINE	   10 /* With a prompt it should fit a row, or line editors scroll it. */
#define SIGN_OF_ECHO_CHARS 3
#define KILL_LINE	   "\025\025\025\025"

static void finish_line(struct node_line *line, const char *keys, uint64_t deadline_ns)
{
	uint64_t newlines = line->newlines;

	for (unsigned int tries = 0; line->newlines == newlines; tries++) {
		uint64_t due_ns = node_line_answer_due(line, tries);

		node_line_type(line, keys);
		while (line->newlines == newlines && node_line_listen(line, due_ns))
			;
		if (!node_line_usable(line) || due_ns > deadline_ns)
			return;
	}
}

/* What is typed before the prompt is echoed twice, which would spoil the check of the next try. */
static void await_prompt(struct node_line *line)
{
	uint64_t due_ns = node_line_answer_due(line, 0);

	while (!*log_scanner_pending(&line->scanner) && node_line_listen(line, due_ns))
		;
}

static bool enter(struct node_line *line, const char *text)
{
	uint64_t deadline_ns = clock_steady_ns() + line->patience_ns;

	for (unsigned int tries = 0; node_line_usable(line) && clock_steady_ns() < deadline_ns;
	     tries++) {
		uint64_t asked_ns, due_ns;

		await_prompt(line);
		asked_ns = clock_steady_ns();
		due_ns = node_line_answer_due(line, tries);
		node_line_forget(line);
		node_line_type(line, text);
		while (!strstr(line->echo, text) && node_line_listen(line, due_ns))
			;
		line->echoes |= !!memmem(line->echo, strlen(line->echo), text, SIGN_OF_ECHO_CHARS);
		if (strstr(line->echo, text)) {
			node_line_answered(line, asked_ns, 0);
			finish_line(line, KEY_ENTER, deadline_ns);
			return true;
		}
		finish_line(line, KILL_LINE KEY_ENTER, deadline_ns);
	}
	return false;
}

bool typist_launch(struct node_line *line, const char *script)
{
	char text[TYPED_CHARS], from = 'a', to = 'b';
	size_t format_chars = 0;

	/* Two variables take turns, so that entering a line twice does no harm. */
	for (const char *at = script; *at;) {
		int length = at == script ? sprintf(text, "_%c=", to)
					  : sprintf(text, "_%c=$_%c", to, from);
		char filled = to;

		for (size_t i = 0; i < BYTES_PER_LINE && *at; i++, at++) {
			int digits;

			if (at != script)
				text[length++] = ',';
			digits = sprintf(text + length, "%o", (unsigned int)*at);
			length += digits;
			format_chars += 1 + (size_t)digits;
		}
		if (!enter(line, text))
			return false;
		to = from;
		from = filled;
	}
	snprintf(text, sizeof(text), "_c=$(IFS=,;printf \\\\%%s $_%c)", from);
	if (!enter(line, text))
		return false;
	snprintf(text, sizeof(text), "[ ${#_c} = %zu ]&&sh -c \"$(printf $_c)\"", format_chars);
	return enter(line, text);
}

void typist_tidy(struct node_line *line)
{
	enter(line, "unset _a _b _c");
}
