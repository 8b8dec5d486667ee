// SPDX-License-Identifier: MIT
/* Holds a capture until it has ended, and then prints it on stdout or on a serial port. */
#include <errno.h>

#include "agent/base/port.h"
#include "agent/node/link/console/resend.h"
#include "agent/node/link/sink.h"
#include "platform/fs/file.h"
#include "platform/process/memory.h"

#define SERIAL_PREFIX "serial:"

struct console {
	struct printer printer;
	struct serial terminal;
	struct exit_cleanup unblocked;
	int request_fd;
	bool was_blocking;
};

static enum status open_port(struct sink *sink, const char *text)
{
	struct console *console = sink->state;
	struct file_status file;
	struct port port;
	enum status status = port_parse(&port, text);

	if (status)
		return status;
	/* Raw, the shell's own terminal would lose Ctrl-C. */
	if (!path_status(port.path, &file) && file_status_is_stdout(&file))
		return misuse("%s is this command's own output; use -o console", port.path);
	status = port_open(&console->terminal, &port);
	console->printer.fd = console->request_fd = console->terminal.fd;
	return status;
}

static void choose_stdout(struct sink *sink)
{
	struct console *console = sink->state;

	sink->name = "the console";
	sink->uses_stdout = true;
	console->printer.fd = FD_STDOUT;
	console->request_fd =
		!file_is_terminal(FD_STDIN) && file_is_terminal(FD_STDOUT) ? FD_STDOUT : FD_STDIN;
}

static unsigned int parity_rows(const struct link_settings *settings)
{
	const struct parity_setting *parity = &settings->console.parity;

	return parity->given ? parity->rows : ARMOUR_DEFAULT_PARITY;
}

static size_t encoder_bytes(const struct link_settings *settings)
{
	return armour_encoder_bytes(parity_rows(settings));
}

static enum status open_console(struct sink *sink, const struct link_settings *settings)
{
	const struct console_settings *wanted = &settings->console;
	struct console *console = sink->state;
	struct printer *printer = &console->printer;
	enum status status = STATUS_OK;

	if (settings->credentials.ca || settings->credentials.cert)
		return misuse("--ca and --cert apply only to -o tls://HOST:PORT");
	if (wanted->budget_ns && settings->stored)
		return misuse("--budget applies only to record; send prints the whole capture");
	if (starts_with(settings->destination, SERIAL_PREFIX))
		status = open_port(sink, settings->destination + strlen(SERIAL_PREFIX));
	else
		choose_stdout(sink);
	if (status)
		return status;
	printer->needs_return = file_is_terminal(printer->fd) && !serial_adds_return(printer->fd);
	printer->pace =
		wanted->pace ? wanted->pace : serial_baud(printer->fd) / SERIAL_BITS_PER_CHAR;
	printer->keeps_frames = wanted->resend;
	printer->budget_ns = wanted->budget_ns;
	if (wanted->budget_ns && !printer->pace)
		return misuse("--budget needs a speed, and %s tells none; give --pace", sink->name);
	printer->encoder.parity = parity_rows(settings);
	printer->encoder.rows = memory_reserve(encoder_bytes(settings));
	return printer->encoder.rows ? STATUS_OK : fail("out of memory");
}

/* The shell shares the open file. */
static void restore_blocking(const void *context)
{
	const struct console *console = context;

	if (console->was_blocking)
		file_set_blocking(console->printer.fd, true);
}

static enum status start_console(struct sink *sink, const struct delivery *delivery)
{
	struct console *console = sink->state;
	uint64_t bytes = printer_capacity(&console->printer);
	uint64_t least = delivery->description.bytes + FRAME_HEADER_BYTES;

	if (bytes <= least)
		return misuse("--budget %s prints %s, and the description alone takes %s; raise it",
			      duration_text(console->printer.budget_ns).text, size_text(bytes).text,
			      size_text(least).text);
	sink->one_shot_bytes = bytes - delivery->description.bytes;
	/* Requests may also come down a pipe, which has no settings. */
	if (console->printer.keeps_frames && sink->uses_stdout)
		serial_borrow(&console->terminal, console->request_fd);
	sink->confinement.needs = console->terminal.active ? NEED_TERMINAL : 0;
	exit_cleanup_add(&console->unblocked, restore_blocking, console);
	return STATUS_OK;
}

static int print_and_serve(struct console *console)
{
	struct printer *printer = &console->printer;
	struct frame_ring *ring = printer->feed->delivery.ring;
	int error;

	/* A console that has stalled must not keep a signal from working. */
	console->was_blocking = file_set_blocking(printer->fd, false);
	/* Already now, since the first request may follow the end line at once. */
	if (printer->keeps_frames && console->terminal.active)
		serial_listen(&console->terminal);
	error = printer_print_dump(printer);
	if (!error && printer->keeps_frames) {
		error = resend_serve(printer, console->request_fd);
		frame_ring_release(ring, frame_ring_head(ring));
	}
	restore_blocking(console);
	return error;
}

static enum status deliver_to_console(struct sink *sink, struct feed *feed)
{
	struct console *console = sink->state;
	char forecast[ARMOUR_LINE_CHARS];
	int error;

	/* A producer that waits for room has more than the ring holds, which streams through. */
	while (!feed->ending && !feed->room_wanted && !feed->abandoned)
		feed_wait(feed, -1, 0, CLOCK_NEVER);
	if (feed->abandoned)
		return STATUS_FAILED;
	if (!feed->ending && console->printer.keeps_frames)
		return fail(
			"--resend needs the whole capture in a ring of %s; leave it out, or raise record's --ring",
			size_text(feed->delivery.ring->capacity).text);
	printer_begin(&console->printer, feed);
	printer_forecast(&console->printer, forecast, sizeof(forecast));
	if (!sink->uses_stdout || !file_is_terminal(FD_STDOUT))
		say("printing %s", forecast);
	error = print_and_serve(console);
	if (error == -ECANCELED)
		return fail("the dump was cut short; auxtap recover keeps its whole frames");
	return error ? fail("cannot write to %s: %s", sink->name, error_text(error)) : STATUS_OK;
}

static void close_console(struct sink *sink)
{
	struct console *console = sink->state;
	struct armour_encoder *encoder = &console->printer.encoder;

	memory_release(encoder->rows, armour_encoder_bytes(encoder->parity));
	exit_cleanup_cancel(&console->unblocked);
	serial_close(&console->terminal);
}

#define CONSOLE_OPS                                                                       \
	.takes_several = true, .is_console = true, .state_bytes = sizeof(struct console), \
	.extra_bytes = encoder_bytes, .open = open_console, .start = start_console,       \
	.deliver = deliver_to_console, .close = close_console

const struct sink_ops console_sink = { .prefix = "console", .is_whole_name = true, CONSOLE_OPS };
const struct sink_ops serial_sink = { .prefix = SERIAL_PREFIX, CONSOLE_OPS };
