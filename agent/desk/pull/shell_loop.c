// SPDX-License-Identifier: MIT
#include "agent/desk/pull/shell_loop.h"

#include <inttypes.h>
#include <stdio.h>

#include "agent/desk/pull/bootstrap.h"
#include "agent/desk/pull/prompt.h"
#include "platform/base/clock.h"
#include "proto/base/text.h"
#include "shell_loop_text.h" /* Made from shell_loop.sh by embed.awk. */

/* S in shell_loop.sh has the same two. Their product fits a shell whose numbers have 32 bits. */
#define SUM_FACTOR	   127
#define SUM_MODULUS	   16777213
#define PART_BYTES	   40
#define LAUNCH_TRIES	   4
#define FIRST_ANSWER_TRIES 8
#define LEAVE_NS	   (5 * NS_PER_S)
#define LEAVE_SHARE	   3 /* Leaving may take this fraction of --timeout, if that is more. */
#define LEAVE		   "#0"

struct line_sum sum_of_numbers(struct span text)
{
	uint32_t sum = 1, number = 0;
	struct line_sum out;

	for (size_t i = 0; i <= text.bytes; i++) {
		if (i < text.bytes && text.data[i] != ' ') {
			number = number * 10 + (uint32_t)(text.data[i] - '0');
			continue;
		}
		sum = (sum * SUM_FACTOR + number) % SUM_MODULUS;
		number = 0;
	}
	snprintf(out.text, sizeof(out.text), "%" PRIu32, sum);
	return out;
}

/* Copies what R printed, if both copies agree. */
static bool unwrap(const char *text, char words[LOG_TEXT_CHARS / 2])
{
	const size_t mark = strlen(SHELL_LOOP_MARK);
	size_t half;

	text = strstr(text, SHELL_LOOP_MARK " ");
	if (!text || !ends_with(text, SHELL_LOOP_MARK))
		return false;
	half = (strlen(text) - mark) / 2;
	if (half <= mark || strlen(text) != 2 * half + mark || memcmp(text, text + half, half))
		return false;
	text_copy(words, half - mark, text + mark + 1);
	return true;
}

static void on_text(void *context, const char *text)
{
	struct shell_loop *loop = context;
	char words[sizeof(loop->answer)];
	const char *at = words;
	bool checked = unwrap(text, words);
	uint64_t number;

	if (!checked || take_number(&at, 10, &number)) {
		if (loop->other_text)
			loop->other_text(loop->context, checked ? words : text, checked);
	} else if (number == loop->number) {
		text_copy(loop->answer, sizeof(loop->answer), at + !!*at);
		loop->attempt = ATTEMPT_ANSWERED;
		loop->busy = false;
		loop->number++;
	} else if (!number && loop->attempt == ATTEMPT_LOST) {
		loop->attempt = ATTEMPT_DAMAGED;
	}
}

static void ask(struct shell_loop *loop, const char *text, unsigned int tries)
{
	uint64_t due_ns;

	loop->attempt = ATTEMPT_LOST;
	node_console_type(loop->console, text);
	due_ns = node_console_answer_due(loop->console, tries);
	while (loop->attempt == ATTEMPT_LOST && !loop->busy &&
	       node_console_listen(loop->console, due_ns))
		;
}

/* After a reset of the node, nothing more may be typed. */
static bool shell_is_gone(struct node_console *console)
{
	enum prompt prompt = prompt_pending(console);

	return prompt == PROMPT_LOGIN || prompt == PROMPT_PASSWORD || prompt == PROMPT_LOADER;
}

static uint64_t time_to_leave(const struct node_console *console)
{
	return MAX(console->timeout_ns / LEAVE_SHARE, LEAVE_NS);
}

static bool back_to_prompt(struct shell_loop *loop, uint64_t leave_ns)
{
	struct node_console *console = loop->console;
	uint64_t deadline_ns = clock_steady_ns() + leave_ns;

	for (unsigned int tries = 0; clock_steady_ns() < deadline_ns; tries++) {
		uint64_t due_ns = node_console_answer_due(console, tries),
			 newlines = console->newlines;

		if (!node_console_usable(console) || shell_is_gone(console))
			return false;
		if (loop->busy || prompt_pending(console) == PROMPT_OTHER)
			node_console_type(console, KEY_INTERRUPT);
		node_console_type(console, LEAVE KEY_ENTER);
		while (node_console_listen(console, due_ns))
			;
		if (console->newlines > newlines && prompt_pending(console) == PROMPT_SHELL)
			return true;
	}
	return false;
}

static enum status launch(struct shell_loop *loop)
{
	struct node_console *console = loop->console;

	console->listener = (struct log_listener){ .text = on_text, .context = loop };
	loop->launched = true;
	loop->number = 1;
	for (int launches = 0; launches < LAUNCH_TRIES; launches++) {
		if (!bootstrap_script(console, shell_loop_script))
			break;
		for (unsigned int tries = 0; tries < FIRST_ANSWER_TRIES && loop->number == 1;
		     tries++)
			ask(loop, KEY_ENTER, tries * tries);
		if (loop->number > 1)
			return STATUS_OK;
		if (!back_to_prompt(loop, time_to_leave(console)))
			break;
	}
	if (!node_console_usable(console))
		return node_console_fail(console);
	/* Without an echo no line was entered, so there is no loop to leave. */
	loop->launched = console->echoes;
	if (!console->echoes)
		return node_console_lacks_echo(console->last_text);
	say("the node's shell does not take commands: its echo is too damaged, "
	    "or it lacks sh or printf");
	hint("its last words: %s", console->last_text);
	return STATUS_FAILED;
}

enum status shell_loop_start(struct shell_loop *loop)
{
	enum prompt prompt;
	enum status status = prompt_find(loop->console, &prompt);

	if (!status && prompt == PROMPT_SHELL_LOOP &&
	    !back_to_prompt(loop, time_to_leave(loop->console)))
		return fail("an earlier pull still holds the node's shell: type " LEAVE " there");
	return status ? status : launch(loop);
}

void shell_loop_leave(struct shell_loop *loop)
{
	struct node_console *console = loop->console;
	uint64_t leave_ns = time_to_leave(console);

	if (!loop->launched || console->closed || shell_is_gone(console))
		return;
	console->interrupts_allowed = console->interrupts;
	console->timeout_ns = MIN(console->timeout_ns, leave_ns);
	if (back_to_prompt(loop, leave_ns))
		bootstrap_clean_up(console);
	else
		say("the node's prompt has not come back: press Ctrl-C there, and type " LEAVE);
}

/*
 * Types all lines of data but the first as "#+" lines. The first is put into text, with the
 * checksum of them all, for the caller to type last.
 */
static void type_ahead(struct shell_loop *loop, char kind, line_summer *sum, const char *data,
		       char text[SHELL_LOOP_LINE_CHARS + 1])
{
	char summed[SHELL_LOOP_MAX_LINES * SHELL_LOOP_LINE_CHARS];
	int length = snprintf(summed, sizeof(summed), "%" PRIu32 " %s", loop->number, data);
	int first_chars = (int)strcspn(summed, "\n");

	for (char *at = summed + first_chars; *at;) {
		int chars = (int)strcspn(at + 1, "\n");

		*at++ = ' ';
		snprintf(text, SHELL_LOOP_LINE_CHARS + 1, "#+ - - %.*s" KEY_ENTER, chars, at);
		node_console_type(loop->console, text);
		at += chars;
	}
	snprintf(text, SHELL_LOOP_LINE_CHARS + 1, "#%c %s %.*s" KEY_ENTER, kind,
		 sum((struct span){ (const uint8_t *)summed, (size_t)length }).text, first_chars,
		 summed);
}

enum status shell_loop_try(struct shell_loop *loop, char kind, line_summer *sum, const char *data)
{
	char text[SHELL_LOOP_LINE_CHARS + 1];
	struct node_console *console = loop->console;
	uint64_t asked_ns = clock_steady_ns();

	if (!node_console_usable(console))
		return node_console_fail(console);
	if (!loop->tries)
		loop->first_try_ns = asked_ns;
	if (shell_is_gone(console))
		return fail("the node's shell is gone: the console is at \"%s\"",
			    log_scanner_pending(&console->scanner));
	if (asked_ns > loop->first_try_ns + console->timeout_ns)
		return fail("the node has taken no line intact for %s; --timeout waits longer",
			    duration_text(console->timeout_ns).text);
	type_ahead(loop, kind, sum, data, text);
	ask(loop, text, loop->tries);
	if (loop->attempt != ATTEMPT_ANSWERED && !loop->busy) {
		loop->tries++;
		return STATUS_OK;
	}
	node_console_answered(console, asked_ns, loop->tries);
	loop->tries = 0;
	return STATUS_OK;
}

static enum status send_part(struct shell_loop *loop, const char *text, size_t bytes)
{
	char data[PART_BYTES * sizeof("377") + 1];
	enum status status;
	int length = 0;

	for (size_t i = 0; i < bytes; i++)
		length += sprintf(data + length, i ? " %o" : "%o", (uint8_t)text[i]);
	do
		status = shell_loop_try(loop, 'c', sum_of_numbers, data);
	while (!status && loop->tries);
	return status;
}

static enum status send_parts(struct shell_loop *loop, const char *text, size_t bytes)
{
	enum status status = STATUS_OK;

	for (size_t at = 0; !status && at < bytes; at += PART_BYTES)
		status = send_part(loop, text + at, MIN(bytes - at, PART_BYTES));
	return status;
}

enum status shell_loop_add(struct shell_loop *loop, const char *text)
{
	return send_parts(loop, text, strlen(text));
}

enum status shell_loop_add_word(struct shell_loop *loop, const char *word)
{
	const char quoted_quote[] = "'\\''";
	char part[PART_BYTES + sizeof(quoted_quote)] = " '";
	enum status status = STATUS_OK;
	size_t length = strlen(part);

	for (; *word && !status; word++) {
		if (*word == '\'')
			length += (size_t)sprintf(part + length, "%s", quoted_quote);
		else
			part[length++] = *word;
		if (length + sizeof(quoted_quote) > PART_BYTES) {
			status = send_part(loop, part, length);
			length = 0;
		}
	}
	part[length++] = '\'';
	return status ? status : send_part(loop, part, length);
}

enum status shell_loop_run(struct shell_loop *loop, const char *text)
{
	return send_parts(loop, text, strlen(text) + 1);
}
