// SPDX-License-Identifier: MIT
#include "agent/node/link/console/console.h"

#include <errno.h>

#include "agent/node/link/console/resend.h"
#include "platform/fs/file.h"
#include "platform/process/memory.h"

static unsigned int parity_rows(const struct link_settings *settings)
{
	const struct parity_setting *parity = &settings->console.parity;

	return parity->given ? parity->rows : ARMOUR_DEFAULT_PARITY;
}

size_t console_extra_bytes(const struct link_settings *settings)
{
	return armour_encoder_bytes(parity_rows(settings));
}

enum status console_open(struct sink *sink, const struct link_settings *settings,
			 enum status (*open_terminal)(struct sink *sink, const char *destination))
{
	const struct console_settings *wanted = &settings->console;
	struct console *console = sink->state;
	struct printer *printer = &console->printer;
	enum status status;

	if (settings->credentials.ca || settings->credentials.cert)
		return misuse("--ca and --cert apply only to -o tls://HOST:PORT");
	if (wanted->budget_ns && settings->stored)
		return misuse("--budget applies only to record; send prints the whole capture");
	status = open_terminal(sink, settings->destination);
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
	printer->encoder.rows = memory_reserve(console_extra_bytes(settings));
	return printer->encoder.rows ? STATUS_OK : fail("out of memory");
}

/* The shell shares the open file, and must find it as it left it. */
static void restore_blocking(const void *context)
{
	const struct console *console = context;

	if (console->was_blocking)
		file_set_blocking(console->printer.fd, true);
}

enum status console_start(struct sink *sink, const struct delivery *delivery)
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
	struct frame_ring *ring = printer->io->delivery.ring;
	int error;

	/* A console that has stalled must not keep a signal from working. */
	console->was_blocking = file_set_blocking(printer->fd, false);
	/* Listening starts now, since the first request may follow the end line at once. */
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

enum status console_deliver(struct sink *sink, struct sink_io *io)
{
	struct console *console = sink->state;
	char estimate[ARMOUR_LINE_CHARS];
	int error;

	/*
	 * Printing starts when the capture has ended. It starts earlier if the capture thread asks
	 * for room, since the capture is then larger than the ring.
	 */
	while (!sink_io_is_complete(io) && !handover_wants_room(&io->handover) &&
	       !sink_io_must_stop(io))
		sink_io_wait(io, -1, 0, CLOCK_NEVER);
	if (sink_io_must_stop(io))
		return STATUS_FAILED;
	if (!sink_io_is_complete(io) && console->printer.keeps_frames)
		return fail(
			"--resend needs the whole capture in a ring of %s; leave it out, or raise record's --ring",
			size_text(io->delivery.ring->capacity).text);
	printer_begin(&console->printer, io);
	printer_estimate(&console->printer, estimate, sizeof(estimate));
	if (!sink->uses_stdout || !file_is_terminal(FD_STDOUT))
		say("printing %s", estimate);
	error = print_and_serve(console);
	if (error == -ECANCELED)
		return fail("the dump was cut short; auxtap recover keeps its whole frames");
	return error ? fail("cannot write to %s: %s", sink->name, error_text(error)) : STATUS_OK;
}

void console_close(struct sink *sink)
{
	struct console *console = sink->state;
	struct armour_encoder *encoder = &console->printer.encoder;

	memory_release(encoder->rows, armour_encoder_bytes(encoder->parity));
	exit_cleanup_cancel(&console->unblocked);
	serial_close(&console->terminal);
}
