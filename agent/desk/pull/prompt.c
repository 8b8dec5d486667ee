// SPDX-License-Identifier: MIT
#include "agent/desk/pull/prompt.h"

#include <inttypes.h>

#include "agent/desk/pull/shell_loop.h"
#include "platform/base/clock.h"
#include "proto/base/text.h"

#define PROMPT_CHARS 256
#define SETTLE_NS    (50 * NS_PER_MS)
#define GREETING_NS  NS_PER_S
#define GARBLED_PART 4 /* One byte in so many. */

/* The first that matches counts. ASPEED's U-Boot looks much like a root shell. */
static const struct {
	const char *pattern;
	enum prompt prompt;
} patterns[] = {
	{ SHELL_LOOP_MARK " *", PROMPT_SHELL_LOOP },
	{ "*Last login:", PROMPT_NONE },
	{ "*[Ll]ogin:", PROMPT_LOGIN },
	{ "*[Uu]sername:", PROMPT_LOGIN },
	{ "*[Pp]assword*:", PROMPT_PASSWORD },
	{ "*[Pp]assphrase*:", PROMPT_PASSWORD },
	{ "*=>", PROMPT_LOADER },
	{ "ast#", PROMPT_LOADER },
	{ "ast2[0-9]00*[#>]", PROMPT_LOADER },
	{ "[Uu]-[Bb]oot*[#>]", PROMPT_LOADER },
	{ "[Uu][Bb]oot*[#>]", PROMPT_LOADER },
	{ "barebox*", PROMPT_LOADER },
	{ "grub*>", PROMPT_LOADER },
	{ "Shell>", PROMPT_LOADER },
	{ "FS[0-9]*:*>", PROMPT_LOADER },
	{ "*##", PROMPT_NONE },
	{ "*[0-9]%", PROMPT_NONE },
	{ "*[#$%]", PROMPT_SHELL },
	{ "(initramfs)", PROMPT_SHELL },
	{ "*[>?]", PROMPT_OTHER },
};

struct seen_prompt {
	enum prompt prompt;
	char text[PROMPT_CHARS];
};

/* A kernel message may follow on the prompt's own line. */
static struct seen_prompt classify(const char *text)
{
	struct seen_prompt seen = { PROMPT_NONE };
	size_t length = 0;

	while (text[length] && length + 1 < sizeof(seen.text) &&
	       !glob_matches("[[][ 0-9][ 0-9][ 0-9][ 0-9][0-9]*.[0-9]*", text + length))
		length++;
	while (length && text[length - 1] == ' ')
		length--;
	memcpy(seen.text, text, length);
	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++) {
		if (glob_matches(patterns[i].pattern, seen.text)) {
			seen.prompt = patterns[i].prompt;
			break;
		}
	}
	return seen;
}

enum prompt prompt_pending(struct node_console *console)
{
	const char *text = log_scanner_pending(&console->scanner);

	/* Part of an armour line may end in any sign, but never in a space. */
	if (text[0] == ARMOUR_MARK && !ends_with(text, " "))
		return PROMPT_NONE;
	return classify(text).prompt;
}

static void on_text(void *context, const char *text)
{
	struct seen_prompt seen = classify(text), *last = context;

	if (seen.prompt)
		*last = seen;
}

static struct seen_prompt press_enter(struct node_console *console, unsigned int tries)
{
	uint64_t due_ns = node_console_answer_due(console, tries * tries),
		 newlines = console->newlines;
	uint64_t until_ns = due_ns;
	struct seen_prompt seen = { PROMPT_NONE };

	/* End the line of the previous prompt first, so that it is not counted again. */
	log_scanner_feed(&console->scanner, (struct span){ (const uint8_t *)"\n", 1 });
	console->listener = (struct log_listener){ .text = on_text, .context = &seen };
	node_console_type(console, KEY_ENTER);
	while (node_console_listen(console, until_ns))
		if (until_ns == due_ns && console->newlines > newlines &&
		    (seen.prompt || prompt_pending(console)))
			until_ns = clock_steady_ns() + SETTLE_NS;
	console->listener = (struct log_listener){ 0 };
	on_text(&seen, log_scanner_pending(&console->scanner));
	return seen;
}

static enum status report_prompt(const struct seen_prompt *seen)
{
	if (seen->prompt == PROMPT_LOADER)
		return fail("the console is at a boot loader (\"%s\"): boot Linux and log in first",
			    seen->text);
	if (seen->prompt == PROMPT_OTHER)
		return fail("the console is at \"%s\", which is not a shell's prompt: "
			    "leave that program, or end the unfinished command",
			    seen->text);
	say("the console is at a %s prompt (\"%s\")",
	    seen->prompt == PROMPT_LOGIN ? "login" : "password", seen->text);
	hint("log in with a terminal program, leave the shell open, and try again");
	hint("pull types no password: a --via command needs a key, or one from a file");
	return STATUS_FAILED;
}

static bool is_garbled(const struct node_console *console)
{
	return console->garbled_bytes * GARBLED_PART > console->bytes;
}

/* newlines: how many had come when Enter was last pressed. */
static enum status report_no_prompt(struct node_console *console, uint64_t newlines)
{
	struct seen_prompt seen = classify(console->last_text);

	if (!node_console_usable(console))
		return node_console_fail(console);
	if (!console->bytes) {
		say("%s is silent: nothing came in %s", console->name,
		    duration_text(console->timeout_ns).text);
		hint("check the port, the cable, the baud rate and that the node is up");
	} else if (is_garbled(console)) {
		say("%s gives garbage, which points to a wrong baud rate", console->name);
		if (!console->via_pid)
			hint("it was read at %" PRIu32 " baud: give the node's speed as %s,BAUD",
			     serial_baud(console->fd), console->name);
	} else if (seen.prompt == PROMPT_SHELL && console->newlines == newlines) {
		return node_console_lacks_echo(seen.text);
	} else if (seen.prompt == PROMPT_SHELL) {
		say("%s shows \"%s\", but Enter does not bring that prompt twice in a row",
		    console->name, seen.text);
		hint("a program may still be running there; on a slow line, raise --timeout");
	} else {
		say("%s shows no shell prompt, which would end in #, $ or %%", console->name);
		if (console->last_text[0])
			hint("its last words: %s", console->last_text);
		hint("a program may still be running there");
	}
	return STATUS_FAILED;
}

/* A prompt may show the time, or the number of the command. */
static bool same_but_for_digits(const char *a, const char *b)
{
	for (;; a++, b++) {
		a += strspn(a, "0123456789");
		b += strspn(b, "0123456789");
		if (*a != *b || !*a)
			return *a == *b;
	}
}

enum status prompt_find(struct node_console *console, enum prompt *found)
{
	uint64_t start_ns = clock_steady_ns(), newlines = 0;
	struct seen_prompt last = { PROMPT_NONE };

	/* Enter would count as a wrong answer to ssh's own question. */
	while (console->via_pid && !console->bytes &&
	       node_console_listen(console, start_ns + GREETING_NS))
		;
	if (prompt_pending(console) == PROMPT_PASSWORD) {
		last = classify(log_scanner_pending(&console->scanner));
		return report_prompt(&last);
	}
	for (unsigned int tries = 0;
	     node_console_usable(console) && clock_steady_ns() < start_ns + console->timeout_ns;) {
		struct seen_prompt seen;

		newlines = console->newlines;
		seen = press_enter(console, tries);
		*found = seen.prompt;
		if (seen.prompt == PROMPT_SHELL_LOOP)
			return STATUS_OK;
		if (seen.prompt == PROMPT_LOGIN || seen.prompt == PROMPT_PASSWORD ||
		    seen.prompt == PROMPT_LOADER)
			return report_prompt(&seen);
		if (!seen.prompt || is_garbled(console)) {
			tries++;
			continue;
		}
		/* Damaged text can look like a prompt, so the same one must come twice in a row. */
		if (last.prompt && same_but_for_digits(seen.text, last.text))
			return seen.prompt == PROMPT_SHELL ? STATUS_OK : report_prompt(&seen);
		last = seen;
	}
	return report_no_prompt(console, newlines);
}
