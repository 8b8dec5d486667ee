// SPDX-License-Identifier: MIT
#include "agent/base/message.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "platform/fs/file.h"
#include "platform/fs/terminal.h"
#include "platform/process/service.h"
#include "platform/process/wait.h"
#include "proto/base/text.h"

#define TEXT_BYTES 1024
#define ERASE_LINE "\r\033[K"
/* A serial terminal is often busy, and takes seconds to print what its driver holds. */
#define TERMINAL_WAIT_NS (5 * NS_PER_S)

static atomic_bool progress_shown;
static _Atomic uint64_t most_wait_ns = CLOCK_NEVER;
static atomic_uint dropped_lines; /* Since the last one that stderr took. */
static struct transcript *diverted_to;
static char place[TEXT_BYTES / 2];
static bool is_quiet;

void messages_set_quiet(bool quiet)
{
	is_quiet = quiet;
}

bool messages_are_quiet(void)
{
	return is_quiet;
}

void messages_locate(const char *file, unsigned int line)
{
	place[0] = '\0';
	if (file)
		snprintf(place, sizeof(place), "%s:%u: ", file, line);
}

void messages_wait_at_most(uint64_t wait_ns)
{
	most_wait_ns = file_is_terminal(FD_STDERR) ? TERMINAL_WAIT_NS : wait_ns;
}

void messages_join_service(void)
{
	int error = service_open();

	messages_wait_at_most(MESSAGE_WAIT_NS);
	if (error)
		say("cannot reach the service manager at NOTIFY_SOCKET: %s", error_text(error));
}

void messages_divert(struct transcript *transcript)
{
	diverted_to = transcript;
}

static bool divert(const char *text, bool is_message)
{
	struct transcript *to = diverted_to;

	if (to && text_copy(to->text + to->bytes, sizeof(to->text) - to->bytes, text) &&
	    to->bytes + strlen(text) + 1 < sizeof(to->text)) {
		to->last_message = is_message ? to->bytes : to->last_message;
		to->bytes += strlen(text) + 1;
	}
	return to;
}

static bool stderr_has_room(uint64_t wait_ns)
{
	return wait_ns == CLOCK_NEVER ||
	       wait_for(&(struct pollfd){ .fd = FD_STDERR, .events = POLLOUT }, 1,
			clock_steady_ns() + wait_ns);
}

/* One write for the whole line, so that threads do not interleave. */
static void write_line(const char *prefix, const char *text, const char *suffix)
{
	char line[2 * TEXT_BYTES];
	struct packer packer = packer_over(line, sizeof(line) - strlen(suffix));
	char notice[80] = "";
	unsigned int dropped;

	/* A reader that has stopped is waited for once, and not for each line. */
	if (!stderr_has_room(dropped_lines ? 0 : most_wait_ns)) {
		dropped_lines++;
		return;
	}
	dropped = atomic_exchange(&dropped_lines, 0);
	if (dropped)
		snprintf(notice, sizeof(notice),
			 "auxtap: %u line%s dropped here, as stderr was full\n", dropped,
			 dropped == 1 ? " was" : "s were");
	memset(line, '.', sizeof(line));
	if (atomic_exchange(&progress_shown, false))
		put_bytes(&packer, ERASE_LINE, strlen(ERASE_LINE));
	put_bytes(&packer, notice, strlen(notice));
	put_bytes(&packer, prefix, strlen(prefix));
	put_printable(&packer, text);
	packer.bytes = MIN(packer.bytes, packer.capacity);
	packer.capacity = sizeof(line);
	put_bytes(&packer, suffix, strlen(suffix));
	file_write(FD_STDERR, line, packer.bytes);
}

static void show_as_status(const char *text)
{
	char line[TEXT_BYTES];
	struct packer packer = packer_over(line, sizeof(line));

	memset(line, '.', sizeof(line));
	put_bytes(&packer, SERVICE_STATUS, strlen(SERVICE_STATUS));
	put_printable(&packer, text);
	service_status(line, MIN(packer.bytes, packer.capacity));
}

void say(const char *format, ...)
{
	char text[TEXT_BYTES];
	size_t placed = strlen(place);
	va_list arguments;

	text_copy(text, sizeof(text), place);
	va_start(arguments, format);
	vsnprintf(text + placed, sizeof(text) - placed, format, arguments);
	va_end(arguments);
	if (divert(text, true))
		return;
	write_line("auxtap: ", text, "\n");
	show_as_status(text);
}

void hint(const char *format, ...)
{
	char text[TEXT_BYTES];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	if (!divert(text, false))
		write_line("  ", text, "\n");
}

void hint_nearest(const char *suggestion)
{
	if (suggestion[0])
		hint("did you mean %s?", suggestion);
}

const char *error_text(long error)
{
	return error == -NOT_REGULAR_FILE ? "it is not a regular file" : strerror((int)-error);
}

bool progress_wanted(void)
{
	const char *terminal = getenv("TERM");

	return !is_quiet && file_is_terminal(FD_STDERR) && !(terminal && !strcmp(terminal, "dumb"));
}

void progress_show(const char *format, ...)
{
	char text[TEXT_BYTES];
	va_list arguments;

	if (!stderr_has_room(0))
		return;
	va_start(arguments, format);
	vsnprintf(text, MIN(sizeof(text), terminal_columns(FD_STDERR)), format, arguments);
	va_end(arguments);
	write_line("", text, "");
	atomic_store(&progress_shown, true);
}

void progress_clear(void)
{
	if (atomic_load(&progress_shown))
		write_line("", "", "");
}
