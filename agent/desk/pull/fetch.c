// SPDX-License-Identifier: MIT
#include "agent/desk/pull/fetch.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "agent/desk/pull/dump_output.h"
#include "agent/desk/pull/prompt.h"
#include "platform/base/clock.h"
#include "proto/base/text.h"

#define KEPT_MESSAGES	   200
#define PROMPTS_TO_GIVE_UP 3
#define POLL_SPACING	   4 /* The wait, as a part of the time so far. */
#define REQUEST_CHARS	   160
#define AFTER_END_NS	   (10 * NS_PER_MS)
#define REDRAW_NS	   (200 * NS_PER_MS)
#define INTERRUPT_WAIT_NS  (3 * NS_PER_S)
#define SHELL_CANNOT_RUN   126
#define SHELL_NOT_FOUND	   127
#define SHELL_SIGNALLED	   128
#define OUR_PREFIX	   "auxtap: "

#define SHELL_DIGITS(number) #number
#define SHELL_NUMBER(macro)  SHELL_DIGITS(macro)

/*
 * The script that goes around the record command. R and $m are shell_loop.sh's.
 *
 * It first prints "s" three times, to say that it has started. It then prints each line of record's
 * stderr as "m NUMBER TEXT", and keeps it in $o, where "G NUMBER" finds one that was lost on the
 * way. It stops reading at the line with record's exit status, and not at the end of the pipe,
 * which a daemon that the recorded command started may hold open. Its answer is "STATUS
 * MESSAGE_COUNT".
 */
/* clang-format off */
static const char before_command[] =
	"G(){ printf '%s\\n' \"$o\"|while IFS= read -r l;do "
	"case $l in \"$1 \"*)printf %s \"${l#* }\";esac;done;}\n"
	"trap : INT;exec 3>&1;R s;R s;R s;o=$(trap : INT;{ trap : INT;";
static const char after_command[] =
	" 2>&1 >&3 3>&-;echo \"$m=$?\";}|{ trap '' INT;i=0 e=\n"
	"until [ $e ]||! IFS= read -r l;do case $l in *$m=*)e=${l##*=} l=${l%$m=*};esac\n"
	"[ \"$l\" ]||continue;i=$((i+1));R m $i \"$l\" >&3\n"
	"[ $i -gt " SHELL_NUMBER(KEPT_MESSAGES) " ]||printf '%s\\n' \"$i $l\";done;echo \"= $e $i\";})\n"
	"trap '' INT;r=$(G =)";
/* clang-format on */

struct dump_size {
	uint32_t tag, lines;
};

/*
 * A fetch goes through these states. What the node prints moves it on:
 *
 *   (no flag)  the script has been sent
 *   started    record runs; we press Enter now and then, in case its end was missed
 *   dumping    lines of the dump arrive
 *   at_end     record has printed all that was asked for; we ask for what is missing, which clears
 *              this flag
 *   whole      nothing is missing; we type "done" until record exits and the shell loop answers
 */
struct fetcher {
	struct shell_loop *loop;
	struct node_console *console;
	struct assembler assembler;
	bool started, dumping, whole;
	bool at_end;	       /* The node awaits a request. */
	struct dump_size size; /* As last announced, in text that has no checksum. */
	bool size_confirmed;
	size_t lines_seen;
	unsigned int tries;
	unsigned int prompts;  /* Seen in a row. While record runs there should be none. */
	uint64_t due_ns;       /* When to type next. */
	uint64_t last_line_ns; /* When the last new line came. */
	uint64_t start_ns, redraw_ns, interrupt_ns;
	bool message_shown[KEPT_MESSAGES + 1];
};

static void note_start(struct fetcher *fetcher)
{
	if (fetcher->started)
		return;
	fetcher->started = fetcher->loop->busy = true;
	fetcher->start_ns = clock_steady_ns();
	fetcher->due_ns = fetcher->start_ns + NS_PER_S;
}

static void note_dump(struct fetcher *fetcher, bool at_end)
{
	note_start(fetcher);
	if (!fetcher->dumping)
		fetcher->start_ns = fetcher->last_line_ns = clock_steady_ns();
	fetcher->dumping = true;
	fetcher->at_end = at_end;
	fetcher->tries = fetcher->prompts = 0;
	fetcher->due_ns = at_end ? clock_steady_ns() + AFTER_END_NS
				 : node_console_answer_due(fetcher->console, 0);
}

static void take_line(void *context, const struct found_line *found)
{
	struct shell_loop *loop = context;
	struct fetcher *fetcher = loop->context;

	assembler_add(&fetcher->assembler, found);
	if (fetcher->assembler.line_count == fetcher->lines_seen)
		return;
	fetcher->lines_seen = fetcher->assembler.line_count;
	fetcher->last_line_ns = clock_steady_ns();
	note_dump(fetcher, false);
}

/* Returns whether text is the line before a dump, or the one after it. */
static bool take_announcement(struct fetcher *fetcher, const char *text)
{
	const char *at = strstr(text, OUR_PREFIX "dump ");
	uint64_t tag, lines;
	bool is_end;

	if (!at || !take_prefix(&at, OUR_PREFIX "dump ") || take_number(&at, 16, &tag) ||
	    !take_prefix(&at, ": "))
		return false;
	is_end = take_prefix(&at, "end of ");
	if (take_number(&at, 10, &lines) || !take_prefix(&at, " lines") || tag > ARMOUR_TAG_MASK ||
	    lines > ARMOUR_MAX_LINES)
		return false;
	if (!fetcher->size_confirmed) {
		fetcher->size_confirmed = fetcher->size.tag == tag && fetcher->size.lines == lines;
		fetcher->size = (struct dump_size){ (uint32_t)tag, (uint32_t)lines };
	}
	if (!fetcher->dumping && !is_end)
		say("fetching %" PRIu64 " lines%s", lines, at);
	note_dump(fetcher, is_end);
	return true;
}

static void show_message(const char *text)
{
	take_prefix(&text, OUR_PREFIX);
	say("node: %s", text);
}

static void other_text(void *context, const char *text, bool checked)
{
	struct fetcher *fetcher = context;
	uint64_t number;

	if (!checked) {
		take_announcement(fetcher, text);
		return;
	}
	note_start(fetcher);
	if (!take_prefix(&text, "m ") || take_number(&text, 10, &number) ||
	    !take_prefix(&text, " "))
		return;
	if (number <= KEPT_MESSAGES)
		fetcher->message_shown[number] = true;
	show_message(text);
}

/* The dump with the most lines: the recorded command may have printed lines of another one. */
static const struct dump *our_dump(const struct fetcher *fetcher)
{
	const struct assembler *assembler = &fetcher->assembler;
	const struct dump *best = NULL;

	for (size_t i = 0; i < assembler->dump_count; i++)
		if (!best || assembler->dumps[i].lines > best->lines)
			best = &assembler->dumps[i];
	return best;
}

static enum status format_wanted(struct fetcher *fetcher, uint32_t tag, char *text)
{
	struct line_ranges wanted = { 0 };
	enum status status = dump_wanted(&fetcher->assembler, tag, fetcher->size.lines, &wanted);
	int length = 0;

	fetcher->whole = !status && !wanted.count;
	if (fetcher->whole)
		sprintf(text, "done");
	for (size_t i = 0; i < wanted.count && length < REQUEST_CHARS; i++) {
		struct line_range range = wanted.items[i];

		length += sprintf(text + length, "%s%" PRIu32, i ? "," : "", range.first);
		if (range.last != range.first)
			length += sprintf(text + length, "-%" PRIu32, range.last);
	}
	free(wanted.items);
	return status;
}

static enum status request(struct fetcher *fetcher)
{
	char wanted[REQUEST_CHARS + sizeof(",4294967295-4294967295")] = "?";
	char text[sizeof(wanted) + sizeof("ffffffff " KEY_ENTER)];
	const struct dump *dump;
	uint32_t tag;

	log_scanner_settle(&fetcher->console->scanner);
	dump = our_dump(fetcher);
	tag = dump ? dump->tag : fetcher->size.tag;
	if (fetcher->size_confirmed && (fetcher->at_end || fetcher->whole) &&
	    format_wanted(fetcher, tag, wanted))
		return STATUS_FAILED;
	snprintf(text, sizeof(text), "%06" PRIx32 " %s" KEY_ENTER, tag, wanted);
	node_console_type(fetcher->console, text);
	fetcher->at_end = false;
	fetcher->due_ns = node_console_answer_due(fetcher->console, fetcher->tries++);
	return STATUS_OK;
}

/*
 * If record has failed and the answer was lost, Enter makes the loop repeat it. It is pressed more
 * rarely, because nobody reads it while a capture runs, and the terminal's queue is short.
 */
static void poll_node(struct fetcher *fetcher)
{
	uint64_t now_ns = clock_steady_ns();

	node_console_type(fetcher->console, KEY_ENTER);
	fetcher->due_ns = fetcher->prompts ? node_console_answer_due(fetcher->console, 0)
					   : now_ns + (now_ns - fetcher->start_ns) / POLL_SPACING;
}

/* A second Ctrl-C would end the dump too, so it is typed again only if the first had no echo. */
static void pass_interrupt(struct fetcher *fetcher)
{
	struct node_console *console = fetcher->console;

	if (!fetcher->interrupt_ns) {
		say("%s; Ctrl-C again gives up",
		    fetcher->dumping ? "the capture has ended, and is on its way"
				     : "ending the capture");
		node_console_clear_echo(console);
	}
	if (fetcher->dumping || strstr(console->echo, "^C")) {
		fetcher->interrupt_ns = CLOCK_NEVER;
	} else if (clock_steady_ns() >= fetcher->interrupt_ns) {
		node_console_type(console, KEY_INTERRUPT);
		fetcher->interrupt_ns = clock_steady_ns() + INTERRUPT_WAIT_NS;
	}
}

static void redraw(struct fetcher *fetcher)
{
	uint64_t now_ns = clock_steady_ns(), passed_ns = now_ns - fetcher->start_ns;

	fetcher->redraw_ns = now_ns + REDRAW_NS;
	if (!progress_wanted())
		return;
	if (!fetcher->dumping)
		progress_show("recording for %s; Ctrl-C ends the capture and fetches it",
			      duration_text(passed_ns - passed_ns % NS_PER_S).text);
	else if (fetcher->size.lines)
		transfer_show("fetching", fetcher->lines_seen, fetcher->size.lines,
			      fetcher->start_ns);
	else
		progress_show("fetching: %zu lines", fetcher->lines_seen);
}

static enum status poll_or_request(struct fetcher *fetcher)
{
	struct node_console *console = fetcher->console;
	enum prompt prompt = prompt_pending(console);

	if (prompt == PROMPT_NONE || prompt == PROMPT_OTHER || prompt == PROMPT_SHELL_LOOP)
		fetcher->prompts = 0;
	else if (++fetcher->prompts == PROMPTS_TO_GIVE_UP)
		return fail("record is gone, as after a reset: the console is at \"%s\"",
			    log_scanner_pending(&console->scanner));
	if (!fetcher->dumping || fetcher->prompts) {
		poll_node(fetcher);
		return STATUS_OK;
	}
	if (clock_steady_ns() > fetcher->last_line_ns + console->timeout_ns)
		return fail("no new line has come for %s; --timeout waits longer",
			    duration_text(console->timeout_ns).text);
	return request(fetcher);
}

static enum status follow(struct fetcher *fetcher)
{
	struct node_console *console = fetcher->console;
	enum status status = STATUS_OK;

	console->interrupts_allowed = 1;
	while (!status && fetcher->loop->busy) {
		if (!node_console_usable(console))
			return node_console_fail(console);
		if (console->interrupts)
			pass_interrupt(fetcher);
		if (clock_steady_ns() >= fetcher->redraw_ns)
			redraw(fetcher);
		if (clock_steady_ns() >= fetcher->due_ns)
			status = poll_or_request(fetcher);
		node_console_listen(console, MIN(fetcher->due_ns, fetcher->redraw_ns));
		status = status ? status : fetcher->assembler.status;
	}
	return status;
}

static enum status show_lost_messages(struct fetcher *fetcher, uint64_t count)
{
	for (uint64_t number = 1; number <= MIN(count, KEPT_MESSAGES); number++) {
		struct short_text script;

		if (fetcher->message_shown[number])
			continue;
		snprintf(script.text, sizeof(script.text), "r=$(G %" PRIu64 ")", number);
		if (shell_loop_run(fetcher->loop, script.text))
			return STATUS_FAILED;
		show_message(fetcher->loop->answer);
	}
	return STATUS_OK;
}

static enum status report_exit_status(struct fetcher *fetcher)
{
	const char *at = fetcher->loop->answer;
	uint64_t code, messages;

	if (take_number(&at, 10, &code) || !take_prefix(&at, " ") ||
	    take_number(&at, 10, &messages))
		return fail("record has ended on the node, and its shell does not say how");
	if (show_lost_messages(fetcher, messages))
		return STATUS_FAILED;
	if (code == SHELL_NOT_FOUND || code == SHELL_CANNOT_RUN) {
		say("the node has no auxtap that it can run");
		hint("upload one with --push build/BOARD/auxtap");
		return STATUS_FAILED;
	}
	if (code > SHELL_SIGNALLED)
		return fail("record was killed on the node by signal %" PRIu64,
			    code - SHELL_SIGNALLED);
	if (code && code != STATUS_LOSS)
		say("record failed on the node, with status %" PRIu64, code);
	return code <= STATUS_LOSS ? (enum status)code : STATUS_FAILED;
}

static enum status start_record(struct fetcher *fetcher, bool pushed, char *const *words)
{
	struct shell_loop *loop = fetcher->loop;
	enum status status = shell_loop_add(loop, before_command);

	if (!status)
		status = shell_loop_add(loop, pushed ? "\"$A\" record -o console --resend"
						     : "auxtap record -o console --resend");
	for (; *words && !status; words++)
		status = shell_loop_add_word(loop, *words);
	if (status)
		return status;
	loop->other_text = other_text;
	loop->context = fetcher;
	fetcher->console->listener.line = take_line;
	return shell_loop_run(loop, after_command);
}

/* Writes the lines that have come, even if the fetch failed. */
static enum status write_dump(struct fetcher *fetcher, enum status ending, struct output_file *file)
{
	struct rebuilt rebuilt = { 0 };
	const struct dump *dump;
	enum status status;

	log_scanner_settle(&fetcher->console->scanner);
	dump = our_dump(fetcher);
	if (!dump && (!ending || ending == STATUS_LOSS))
		return fail("no line of a dump has come");
	if (!dump)
		return ending;
	status = dump_rebuild(&fetcher->assembler, dump, &rebuilt);
	if (!status)
		status = dump_write(&rebuilt, file);
	if (!rebuilt.frames)
		status = STATUS_FAILED;
	rebuilt_free(&rebuilt);
	return status ? status : ending;
}

enum status fetch(struct shell_loop *loop, bool pushed, char *const *words,
		  struct output_file *file)
{
	struct fetcher fetcher = { .loop = loop, .console = loop->console };
	enum status status = start_record(&fetcher, pushed, words);

	if (!status)
		status = follow(&fetcher);
	if (!status)
		status = report_exit_status(&fetcher);
	status = write_dump(&fetcher, status, file);
	loop->other_text = NULL;
	loop->console->listener.line = NULL;
	assembler_free(&fetcher.assembler);
	return status;
}
