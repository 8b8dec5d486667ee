// SPDX-License-Identifier: MIT
/*
 * No checksum protects this stage, so it has two other guards against a damaged command:
 *
 * - Enter is pressed only when the whole line has been echoed.
 * - The script travels as digits and commas, which mean nothing to a shell however they are cut.
 *   The two lines that decode it hold no path and no redirection, and run it only if its length
 *   is right.
 */
#include "agent/desk/pull/bootstrap.h"

#include <stdio.h>

#include "platform/base/clock.h"

#define TYPED_CHARS	   64
#define BYTES_PER_LINE	   10 /* With a prompt it should fit a row, or line editors scroll it. */
#define SIGN_OF_ECHO_CHARS 3
#define KILL_LINE	   "\025\025\025\025"

static void finish_line(struct node_console *console, const char *keys, uint64_t deadline_ns)
{
	uint64_t newlines = console->newlines;

	for (unsigned int tries = 0; console->newlines == newlines; tries++) {
		uint64_t due_ns = node_console_answer_due(console, tries);

		node_console_type(console, keys);
		while (console->newlines == newlines && node_console_listen(console, due_ns))
			;
		if (!node_console_usable(console) || due_ns > deadline_ns)
			return;
	}
}

/* What is typed before the prompt is echoed twice, which would spoil the check of the next try. */
static void await_prompt(struct node_console *console)
{
	uint64_t due_ns = node_console_answer_due(console, 0);

	while (!*log_scanner_pending(&console->scanner) && node_console_listen(console, due_ns))
		;
}

static bool enter(struct node_console *console, const char *text)
{
	uint64_t deadline_ns = clock_steady_ns() + console->timeout_ns;

	for (unsigned int tries = 0;
	     node_console_usable(console) && clock_steady_ns() < deadline_ns; tries++) {
		uint64_t asked_ns, due_ns;

		await_prompt(console);
		asked_ns = clock_steady_ns();
		due_ns = node_console_answer_due(console, tries);
		node_console_clear_echo(console);
		node_console_type(console, text);
		while (!strstr(console->echo, text) && node_console_listen(console, due_ns))
			;
		console->echoes |=
			!!memmem(console->echo, strlen(console->echo), text, SIGN_OF_ECHO_CHARS);
		if (strstr(console->echo, text)) {
			node_console_answered(console, asked_ns, 0);
			finish_line(console, KEY_ENTER, deadline_ns);
			return true;
		}
		finish_line(console, KILL_LINE KEY_ENTER, deadline_ns);
	}
	return false;
}

bool bootstrap_script(struct node_console *console, const char *script)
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
		if (!enter(console, text))
			return false;
		to = from;
		from = filled;
	}
	snprintf(text, sizeof(text), "_c=$(IFS=,;printf \\\\%%s $_%c)", from);
	if (!enter(console, text))
		return false;
	snprintf(text, sizeof(text), "[ ${#_c} = %zu ]&&sh -c \"$(printf $_c)\"", format_chars);
	return enter(console, text);
}

void bootstrap_clean_up(struct node_console *console)
{
	/* If Enter arrives as another character, that must not change the last name. */
	enter(console, "unset _a _b _c #");
}
