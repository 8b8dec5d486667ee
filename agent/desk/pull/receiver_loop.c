// SPDX-License-Identifier: MIT
#include "agent/desk/pull/receiver_loop.h"

#include <inttypes.h>
#include <stdio.h>

#include "agent/desk/pull/prompt.h"
#include "agent/desk/pull/typist.h"
#include "platform/base/clock.h"
#include "proto/base/text.h"

/* The product of these two fits a shell whose numbers have 32 bits. */
#define SUM_FACTOR   127
#define SUM_MODULUS  16777213
#define PART_BYTES   40
#define LAUNCH_TRIES 4
#define GREET_TRIES  8
#define LEAVE_NS     (5 * NS_PER_S)
#define LEAVE_SHARE  3 /* Leaving may take this fraction of --timeout, if that is more. */
#define LEAVE	     "#0"
#define COMPLAINT    "0 to leave auxtap, type " LEAVE

/*
 * The check runs in a subshell, because arithmetic on a damaged number ends the shell. It takes
 * only digits, because a letter would count as a variable, and so as 0.
 */
/* clang-format off */
static const char loop_script[] =
	"set -f;N=1 r= t= u= m=" RECEIVER_MARK "\n"
	"R(){ printf '\\n%s %.480s%s %.480s%s\\n' $m \"$*\" $m \"$*\" $m;}\n"
	"S(){ case $n$p in *[!0-9\\ ]*)exit 1;esac;s=1;for b in $n $p;do "
		"s=$(((s*" SHELL_NUMBER(SUM_FACTOR) "+b)%" SHELL_NUMBER(SUM_MODULUS) "));"
		"done;[ $s = $c ];}\n"
	"X(){ t=\"$t $p\";case $t in *\\ 0)"
		"p=$t t=;eval \"$(printf \"$(printf '\\\\%s' ${p% 0})\")\";esac;}\n"
	"while R $N \"$r\";read -r k c n p;do v=false\n"
	"case $k in '')continue;;\\" LEAVE ")exit;;\\#c)v=S x=X;;"
		"\\#+)u=\"$u $p\";continue;;\\#p)v=V x=W p=$p$u u=;esac\n"
	"if($v)2>/dev/null;then [ $n = $N ]||{ N=$n r=;$x;};else R '" COMPLAINT "';fi;done";
/* clang-format on */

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
	const size_t mark = strlen(RECEIVER_MARK);
	size_t half;

	text = strstr(text, RECEIVER_MARK " ");
	if (!text || !ends_with(text, RECEIVER_MARK))
		return false;
	half = (strlen(text) - mark) / 2;
	if (half <= mark || strlen(text) != 2 * half + mark || memcmp(text, text + half, half))
		return false;
	text_copy(words, half - mark, text + mark + 1);
	return true;
}

static void hear(void *context, const char *text)
{
	struct receiver_loop *loop = context;
	char words[sizeof(loop->answer)];
	const char *at = words;
	bool checked = unwrap(text, words);
	uint64_t number;

	if (!checked || take_number(&at, 10, &number)) {
		if (loop->overhear)
			loop->overhear(loop->context, checked ? words : text, checked);
	} else if (number == loop->number) {
		text_copy(loop->answer, sizeof(loop->answer), at + !!*at);
		loop->attempt = ATTEMPT_ANSWERED;
		loop->busy = false;
		loop->number++;
	} else if (!number && loop->attempt == ATTEMPT_LOST) {
		loop->attempt = ATTEMPT_DAMAGED;
	}
}

static void ask(struct receiver_loop *loop, const char *text, unsigned int tries)
{
	uint64_t due_ns;

	loop->attempt = ATTEMPT_LOST;
	node_line_type(loop->line, text);
	due_ns = node_line_answer_due(loop->line, tries);
	while (loop->attempt == ATTEMPT_LOST && !loop->busy && node_line_listen(loop->line, due_ns))
		;
}

/* After a reset of the node, nothing more may be typed. */
static bool shell_is_gone(struct node_line *line)
{
	enum prompt prompt = prompt_pending(line);

	return prompt == PROMPT_LOGIN || prompt == PROMPT_PASSWORD || prompt == PROMPT_LOADER;
}

static uint64_t time_to_leave(const struct node_line *line)
{
	return MAX(line->patience_ns / LEAVE_SHARE, LEAVE_NS);
}

static bool back_to_prompt(struct receiver_loop *loop, uint64_t leave_ns)
{
	struct node_line *line = loop->line;
	uint64_t deadline_ns = clock_steady_ns() + leave_ns;

	for (unsigned int tries = 0; clock_steady_ns() < deadline_ns; tries++) {
		uint64_t due_ns = node_line_answer_due(line, tries), newlines = line->newlines;

		if (!node_line_usable(line) || shell_is_gone(line))
			return false;
		if (loop->busy || prompt_pending(line) == PROMPT_OTHER)
			node_line_type(line, KEY_INTERRUPT);
		node_line_type(line, LEAVE KEY_ENTER);
		while (node_line_listen(line, due_ns))
			;
		if (line->newlines > newlines && prompt_pending(line) == PROMPT_SHELL)
			return true;
	}
	return false;
}

static enum status launch(struct receiver_loop *loop)
{
	struct node_line *line = loop->line;

	line->listener = (struct log_listener){ .text = hear, .context = loop };
	loop->launched = true;
	loop->number = 1;
	for (int launches = 0; launches < LAUNCH_TRIES; launches++) {
		if (!typist_launch(line, loop_script))
			break;
		for (unsigned int tries = 0; tries < GREET_TRIES && loop->number == 1; tries++)
			ask(loop, KEY_ENTER, tries * tries);
		if (loop->number > 1)
			return STATUS_OK;
		if (!back_to_prompt(loop, time_to_leave(line)))
			break;
	}
	if (!node_line_usable(line))
		return node_line_fail(line);
	/* Without an echo no line was entered, so there is no loop to leave. */
	loop->launched = line->echoes;
	if (!line->echoes)
		return node_line_lacks_echo(line->last_text);
	say("the node's shell does not take commands: its echo is too damaged, "
	    "or it lacks sh or printf");
	hint("its last words: %s", line->last_text);
	return STATUS_FAILED;
}

enum status receiver_loop_start(struct receiver_loop *loop)
{
	enum prompt prompt;
	enum status status = prompt_find(loop->line, &prompt);

	if (!status && prompt == PROMPT_RECEIVER &&
	    !back_to_prompt(loop, time_to_leave(loop->line)))
		return fail("an earlier pull still holds the node's shell: type " LEAVE " there");
	return status ? status : launch(loop);
}

void receiver_loop_leave(struct receiver_loop *loop)
{
	struct node_line *line = loop->line;
	uint64_t leave_ns = time_to_leave(line);

	if (!loop->launched || line->closed || shell_is_gone(line))
		return;
	line->interrupts_allowed = line->interrupts;
	line->patience_ns = MIN(line->patience_ns, leave_ns);
	if (back_to_prompt(loop, leave_ns))
		typist_tidy(line);
	else
		say("the node's prompt has not come back: press Ctrl-C there, and type " LEAVE);
}

/* Types all lines of data but the first, and spells that one, which comes last and has the sum. */
static void type_ahead(struct receiver_loop *loop, char kind, line_summer *sum, const char *data,
		       char text[RECEIVER_LINE_CHARS + 1])
{
	char summed[RECEIVER_MAX_LINES * RECEIVER_LINE_CHARS];
	int length = snprintf(summed, sizeof(summed), "%" PRIu32 " %s", loop->number, data);
	int first_chars = (int)strcspn(summed, "\n");

	for (char *at = summed + first_chars; *at;) {
		int chars = (int)strcspn(at + 1, "\n");

		*at++ = ' ';
		snprintf(text, RECEIVER_LINE_CHARS + 1, "#+ - - %.*s" KEY_ENTER, chars, at);
		node_line_type(loop->line, text);
		at += chars;
	}
	snprintf(text, RECEIVER_LINE_CHARS + 1, "#%c %s %.*s" KEY_ENTER, kind,
		 sum((struct span){ (const uint8_t *)summed, (size_t)length }).text, first_chars,
		 summed);
}

enum status receiver_loop_try(struct receiver_loop *loop, char kind, line_summer *sum,
			      const char *data)
{
	char text[RECEIVER_LINE_CHARS + 1];
	struct node_line *line = loop->line;
	uint64_t asked_ns = clock_steady_ns();

	if (!node_line_usable(line))
		return node_line_fail(line);
	if (!loop->tries)
		loop->first_try_ns = asked_ns;
	if (shell_is_gone(line))
		return fail("the node's shell is gone: the console is at \"%s\"",
			    log_scanner_pending(&line->scanner));
	if (asked_ns > loop->first_try_ns + line->patience_ns)
		return fail("the node has taken no line intact for %s; --timeout waits longer",
			    duration_text(line->patience_ns).text);
	type_ahead(loop, kind, sum, data, text);
	ask(loop, text, loop->tries);
	if (loop->attempt != ATTEMPT_ANSWERED && !loop->busy) {
		loop->tries++;
		return STATUS_OK;
	}
	node_line_answered(line, asked_ns, loop->tries);
	loop->tries = 0;
	return STATUS_OK;
}

static enum status send_part(struct receiver_loop *loop, const char *text, size_t bytes)
{
	char data[PART_BYTES * sizeof("377") + 1];
	enum status status;
	int length = 0;

	for (size_t i = 0; i < bytes; i++)
		length += sprintf(data + length, i ? " %o" : "%o", (uint8_t)text[i]);
	do
		status = receiver_loop_try(loop, 'c', sum_of_numbers, data);
	while (!status && loop->tries);
	return status;
}

static enum status send_parts(struct receiver_loop *loop, const char *text, size_t bytes)
{
	enum status status = STATUS_OK;

	for (size_t at = 0; !status && at < bytes; at += PART_BYTES)
		status = send_part(loop, text + at, MIN(bytes - at, PART_BYTES));
	return status;
}

enum status receiver_loop_add(struct receiver_loop *loop, const char *text)
{
	return send_parts(loop, text, strlen(text));
}

enum status receiver_loop_add_word(struct receiver_loop *loop, const char *word)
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

enum status receiver_loop_run(struct receiver_loop *loop, const char *text)
{
	return send_parts(loop, text, strlen(text) + 1);
}
