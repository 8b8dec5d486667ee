// SPDX-License-Identifier: MIT
#include "agent/desk/pull/node_line.h"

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
	struct node_line *line = context;

	if (line->listener.line)
		line->listener.line(line->listener.context, found);
}

static void pass_text(void *context, const char *text)
{
	struct node_line *line = context;

	text_copy(line->last_text, sizeof(line->last_text), text);
	if (line->listener.text)
		line->listener.text(line->listener.context, text);
}

static enum status start_listening(struct node_line *line, const char *name, int fd)
{
	line->name = name;
	line->fd = fd;
	line->round_trip_ns = FIRST_ROUND_TRIP_NS;
	log_scanner_init(&line->scanner, (struct log_listener){ pass_line, pass_text, line });
	line->signals =
		signals_open((const int[]){ SIGINT, SIGTERM, SIGQUIT, hang_up_signal(), 0 });
	if (line->signals < 0)
		return fail("cannot watch for signals: %s", error_text(line->signals));
	return STATUS_OK;
}

enum status node_line_open_tty(struct node_line *line, const struct port *port)
{
	enum status status = port_open(&line->serial, port);

	return status ? status : start_listening(line, port->path, line->serial.fd);
}

enum status node_line_open_command(struct node_line *line, const char *command)
{
	int fd = subprocess_on_terminal(command, &line->via_pid);

	if (fd < 0)
		return fail("cannot start the --via command: %s", error_text(fd));
	return start_listening(line, "the --via command", fd);
}

void node_line_close(struct node_line *line)
{
	if (line->via_pid > 0)
		subprocess_hang_up(&line->fd, line->via_pid);
	serial_close(&line->serial);
	if (line->name)
		file_close(&line->signals);
}

bool node_line_usable(const struct node_line *line)
{
	return !line->closed && line->interrupts <= line->interrupts_allowed;
}

enum status node_line_fail(const struct node_line *line)
{
	if (!line->closed)
		return fail("interrupted");
	say("%s %s", line->name, line->via_pid ? "has ended" : "has hung up");
	if (line->last_text[0])
		hint("its last words: %s", line->last_text);
	return STATUS_FAILED;
}

enum status node_line_lacks_echo(const char *prompt)
{
	say("the node's shell (\"%s\") does not echo what is typed, which pull needs", prompt);
	hint("type stty sane there, between two Ctrl-J; if that changes nothing, check the line "
	     "towards the node");
	return STATUS_FAILED;
}

/* At the margin, line editors print a character and then go back over it with CR or backspace. */
static void note_echo(struct node_line *line, uint8_t c)
{
	size_t length = strlen(line->echo), half = sizeof(line->echo) / 2;

	if (length && (c == '\b' || (line->after_return && c >= ' ')))
		line->echo[--length] = '\0';
	line->after_return = c == '\r';
	if (c < ' ')
		return;
	if (length + 1 == sizeof(line->echo)) {
		length -= half;
		memmove(line->echo, line->echo + half, length);
	}
	line->echo[length] = (char)c;
	line->echo[length + 1] = '\0';
}

static void receive(struct node_line *line)
{
	uint8_t bytes[READ_BYTES];
	ssize_t count = file_read_some(line->fd, bytes, sizeof(bytes));

	if (count <= 0) {
		line->closed = count != -EAGAIN;
		return;
	}
	for (ssize_t i = 0; i < count; i++) {
		uint8_t c = bytes[i];

		line->newlines += c == '\n';
		line->garbled_bytes += c > '~' || (c < ' ' && c != ESC && (c < '\a' || c > '\r'));
		note_echo(line, c);
	}
	line->bytes += (uint64_t)count;
	log_scanner_feed(&line->scanner, (struct span){ bytes, (size_t)count });
}

static bool await(struct node_line *line, short events, uint64_t deadline_ns)
{
	struct pollfd fds[] = { { line->fd, events, 0 }, { line->signals, POLLIN, 0 } };

	if (!node_line_usable(line) || clock_steady_ns() >= deadline_ns)
		return false;
	wait_for(fds, ARRAY_SIZE(fds), deadline_ns);
	if (fds[0].revents & ~POLLOUT)
		receive(line);
	/* Only Ctrl-C may mean less than "give up". */
	for (int number; (number = signals_next(line->signals).number);)
		line->interrupts += number == SIGINT ? 1 : 2;
	return true;
}

bool node_line_listen(struct node_line *line, uint64_t deadline_ns)
{
	return await(line, POLLIN, deadline_ns);
}

/* What the line will not take is lost, like anything that it drops. */
void node_line_type(struct node_line *line, const char *text)
{
	uint64_t deadline_ns = clock_steady_ns() + line->patience_ns;

	do {
		ssize_t written = file_write_some(line->fd, text, strlen(text));

		if (written < 0 && written != -EAGAIN)
			return;
		text += MAX(written, 0);
	} while (*text && await(line, POLLIN | POLLOUT, deadline_ns));
}

void node_line_forget(struct node_line *line)
{
	line->echo[0] = '\0';
}

uint64_t node_line_answer_due(const struct node_line *line, unsigned int tries)
{
	return clock_steady_ns() + ROUND_TRIP_MARGIN * line->round_trip_ns +
	       (1 + tries) * LEAST_WAIT_NS;
}

/* After several tries the answer may be to any of them, so it only hints that the line is slow. */
void node_line_answered(struct node_line *line, uint64_t asked_ns, unsigned int earlier_tries)
{
	uint64_t *known_ns = &line->round_trip_ns;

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
