// SPDX-License-Identifier: MIT
#include "agent/desk/export/dump.h"

#include <stdlib.h>

#include "agent/desk/decode/tlp_line.h"
#include "agent/desk/export/address_names.h"
#include "agent/desk/export/event_dump.h"
#include "proto/base/digits.h"

#define LINE_SIZE (TLP_LINE_SIZE + ADDRESS_NAME_SIZE)

struct dump {
	struct writer *out;
	struct tlp_decoder *tlps;
	struct event_dump *events;
	struct line_format format;
	struct address_names addresses;
	struct dump_style style;
	bool has_heading;

	/* For context: a ring of the TLPs since the last that was shown, and how many are due
	 * after. */
	char (*earlier)[LINE_SIZE];
	uint64_t earlier_count, later_due;
};

static void write_heading(struct dump *dump)
{
	const struct tracer *tracer = dump->tlps->traced.tracer;
	char *at = writer_reserve(dump->out, TLP_LINE_SIZE);

	writer_advance(dump->out, spell_tlp_heading(at, &dump->format, dump->tlps->selection));
	write_format(dump->out, " (the time field is taken as %s)\n",
		     ptt_clock_meaning(tracer->clock.kind));
	dump->has_heading = true;
}

static bool is_wanted(const struct dump *dump)
{
	const struct tlp_decoder *tlps = dump->tlps;

	return tlps->selected && (!dump->style.latency.given ||
				  (tlp_decoder_has_latency(tlps) &&
				   range_holds(dump->style.latency, tlp_decoder_latency(tlps))));
}

static void write_earlier(struct dump *dump)
{
	uint64_t count = dump->earlier_count, context = dump->style.context;

	if (count > context)
		write_string(dump->out, "# ...\n");
	for (uint64_t i = count - MIN(count, context); i < count; i++)
		write_format(dump->out, "%s\n", dump->earlier[i % context]);
	dump->earlier_count = 0;
}

static char *spell_line(char *at, struct dump *dump)
{
	at = spell_tlp_line(at, &dump->format, dump->tlps);
	return dump->style.is_pretty ? spell_address_name(at, &dump->addresses, dump->tlps) : at;
}

static void write_tlps(struct dump *dump)
{
	while (tlp_decoder_next(dump->tlps)) {
		char *at;

		if (is_wanted(dump)) {
			dump->later_due = dump->style.context;
		} else if (dump->later_due) {
			dump->later_due--;
		} else {
			if (dump->style.context)
				*spell_line(
					dump->earlier[dump->earlier_count++ % dump->style.context],
					dump) = '\0';
			continue;
		}
		if (!dump->has_heading)
			write_heading(dump);
		if (dump->earlier_count)
			write_earlier(dump);
		at = spell_line(writer_reserve(dump->out, LINE_SIZE), dump);
		writer_advance(dump->out, spell_literal(at, "\n"));
	}
}

static enum status dump_piece(struct dump *dump, const struct piece *piece)
{
	enum status status = tlp_decoder_take(dump->tlps, piece);

	if (status)
		return status;
	/* What came before a break is no context for what follows it. */
	if (dump->tlps->ptt.broken)
		dump->earlier_count = dump->later_due = 0;
	event_dump_take(dump->events, piece);
	if (ptt_reader_has_tlps(&dump->tlps->ptt)) {
		event_dump_flush(dump->events);
		write_tlps(dump);
	}
	return STATUS_OK;
}

enum status dump_capture(struct reader *reader, struct follow *follow,
			 const struct selection *selection, struct dump_style style,
			 struct writer *out)
{
	struct dump dump = { .out = out,
			     .style = style,
			     .earlier = calloc((size_t)style.context + 1, LINE_SIZE) };
	struct piece piece;
	enum status status = tlp_decoder_open(&dump.tlps, reader_capture(reader), selection);

	if (!status && !dump.earlier)
		status = fail("out of memory");
	if (!status)
		status = address_names_load(&dump.addresses, &dump.tlps->names);
	if (!status) {
		dump.format = line_format_for(dump.tlps, style.has_words);
		status = event_dump_open(&dump.events, reader_capture(reader), selection,
					 style.is_pretty, out);
	}
	while (!status) {
		while (!status && !out->error && !(follow && follow_is_stopped(follow)) &&
		       reader_next(reader, &piece))
			status = dump_piece(&dump, &piece);
		if (!status)
			event_dump_flush(dump.events);
		if (status || !follow || writer_flush(out) || !follow_await_more(follow, &status))
			break;
	}
	if (!status)
		event_dump_finish(dump.events);
	event_dump_close(dump.events);
	address_names_free(&dump.addresses);
	tlp_decoder_close(dump.tlps);
	free(dump.earlier);
	return status;
}
