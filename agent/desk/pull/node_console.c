// SPDX-License-Identifier: MIT
#include "agent/desk/pull/node_console.h"

#include <errno.h>
#include <inttypes.h>

#include "agent/base/stop_signal.h"
#include "platform/fs/file.h"
#include "platform/process/subprocess.h"
#include "platform/process/wait.h"
#include "proto/base/text.h"

#define LEAST_WAIT_NS	    (40 * NS_PER_MS)
#define FIRST_ROUND_TRIP_NS (100 * NS_PER_MS)
#define ROUND_TRIP_MARGIN   3
#define ROUND_TRIP_INERTIA  4
#define READ_BYTES	    4096
#define ESC		    0x1b

static void pass_line(void *context, const struct found_line *found)
{
	struct node_console *console = context;

	if (console->listener.line)
		console->listener.line(console->listener.context, found);
}

static void pass_text(void *context, const char *text)
{
	struct node_console *console = context;

	text_copy(console->last_text, sizeof(console->last_text), text);
	if (console->listener.text)
		console->listener.text(console->listener.context, text);
}

static enum status start_listening(struct node_console *console, const char *name, int fd)
{
	console->name = name;
	console->fd = fd;
	console->round_trip_ns = FIRST_ROUND_TRIP_NS;
	log_scanner_init(&console->scanner, (struct log_listener){ pass_line, pass_text, console });
	console->signals =
		signals_open((const int[]){ SIGINT, SIGTERM, SIGQUIT, hang_up_signal(), 0 });
	if (console->signals < 0)
		return fail("cannot watch for signals: %s", error_text(console->signals));
	return STATUS_OK;
}

enum status node_console_open_tty(struct node_console *console, const struct port *port)
{
	enum status status = port_open(&console->serial, port);

	return status ? status : start_listening(console, port->path, console->serial.fd);
}

enum status node_console_open_command(struct node_console *console, const char *command)
{
	int fd = subprocess_on_terminal(command, &console->via_pid);

	if (fd < 0)
		return fail("cannot start the --via command: %s", error_text(fd));
	return start_listening(console, "the --via command", fd);
}

void node_console_close(struct node_console *console)
{
	if (console->via_pid > 0)
		subprocess_hang_up(&console->fd, console->via_pid);
	serial_close(&console->serial);
	if (console->name)
		file_close(&console->signals);
}

bool node_console_usable(const struct node_console *console)
{
	return !console->closed && console->interrupts <= console->interrupts_allowed;
}

enum status node_console_fail(const struct node_console *console)
{
	if (!console->closed)
		return fail("interrupted");
	say("%s %s", console->name, console->via_pid ? "has ended" : "has hung up");
	if (console->last_text[0])
		hint("its last words: %s", console->last_text);
	return STATUS_FAILED;
}

enum status node_console_lacks_echo(const char *prompt)
{
	say("the node's shell (\"%s\") does not echo what is typed, which pull needs", prompt);
	hint("type stty sane there, between two Ctrl-J; if that changes nothing, check the line "
	     "towards the node");
	return STATUS_FAILED;
}

/* At the margin, line editors print a character and then go back over it with CR or backspace. */
static void note_echo(struct node_console *console, uint8_t c)
{
	size_t length = strlen(console->echo), half = sizeof(console->echo) / 2;

	if (length && (c == '\b' || (console->after_return && c >= ' ')))
		console->echo[--length] = '\0';
	console->after_return = c == '\r';
	if (c < ' ')
		return;
	if (length + 1 == sizeof(console->echo)) {
		length -= half;
		memmove(console->echo, console->echo + half, length);
	}
	console->echo[length] = (char)c;
	console->echo[length + 1] = '\0';
}

static void receive(struct node_console *console)
{
	uint8_t bytes[READ_BYTES];
	ssize_t count = file_read_some(console->fd, bytes, sizeof(bytes));

	if (count <= 0) {
		console->closed = count != -EAGAIN;
		return;
	}
	for (ssize_t i = 0; i < count; i++) {
		uint8_t c = bytes[i];

		console->newlines += c == '\n';
		console->garbled_bytes +=
			c > '~' || (c < ' ' && c != ESC && (c < '\a' || c > '\r'));
		note_echo(console, c);
	}
	console->bytes += (uint64_t)count;
	log_scanner_feed(&console->scanner, (struct span){ bytes, (size_t)count });
}

static bool await(struct node_console *console, short events, uint64_t deadline_ns)
{
	struct pollfd fds[] = { { console->fd, events, 0 }, { console->signals, POLLIN, 0 } };

	if (!node_console_usable(console) || clock_steady_ns() >= deadline_ns)
		return false;
	wait_for(fds, ARRAY_SIZE(fds), deadline_ns);
	if (fds[0].revents & ~POLLOUT)
		receive(console);
	/* A first Ctrl-C may only end the capture. Any other signal counts twice, and so ends pull.
	 */
	for (int number; (number = signals_next(console->signals).number);)
		console->interrupts += number == SIGINT ? 1 : 2;
	return true;
}

bool node_console_listen(struct node_console *console, uint64_t deadline_ns)
{
	return await(console, POLLIN, deadline_ns);
}

/* What the console does not take in time is lost, like any other character that it drops. */
void node_console_type(struct node_console *console, const char *text)
{
	uint64_t deadline_ns = clock_steady_ns() + console->timeout_ns;

	do {
		ssize_t written = file_write_some(console->fd, text, strlen(text));

		if (written < 0 && written != -EAGAIN)
			return;
		text += MAX(written, 0);
	} while (*text && await(console, POLLIN | POLLOUT, deadline_ns));
}

void node_console_clear_echo(struct node_console *console)
{
	console->echo[0] = '\0';
}

uint64_t node_console_answer_due(const struct node_console *console, unsigned int tries)
{
	return clock_steady_ns() + ROUND_TRIP_MARGIN * console->round_trip_ns +
	       (1 + tries) * LEAST_WAIT_NS;
}

/* After several tries the answer may be to any of them, so the estimate only grows a little. */
void node_console_answered(struct node_console *console, uint64_t asked_ns,
			   unsigned int earlier_tries)
{
	uint64_t *known_ns = &console->round_trip_ns;

	if (earlier_tries)
		*known_ns += *known_ns < NS_PER_S ? *known_ns / ROUND_TRIP_INERTIA : 0;
	else
		*known_ns = (*known_ns * (ROUND_TRIP_INERTIA - 1) + clock_steady_ns() - asked_ns) /
			    ROUND_TRIP_INERTIA;
}

void transfer_show(const char *what, uint64_t done, uint64_t total, uint64_t start_ns)
{
	uint64_t left_ns;

	if (!progress_wanted() || !done || done > total)
		return;
	left_ns = (clock_steady_ns() - start_ns) / done * (total - done);
	progress_show("%s: %" PRIu64 "%%, %s left", what, 100 * done / total,
		      duration_text(ROUND_UP(left_ns + 1, NS_PER_S)).text);
}
