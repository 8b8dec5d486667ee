// SPDX-License-Identifier: MIT
#include "agent/desk/decode/tlp_line.h"

#include <stdio.h>

#include "proto/base/digits.h"
#include "proto/pcie/tlp_text.h"

#define ENTRY_COLUMNS	  10
#define TIME_COLUMNS	  13
#define TRACER_COLUMNS	  14
#define REQUESTER_COLUMNS 10

struct line_format line_format_for(const struct tlp_decoder *decoder, bool has_words)
{
	size_t label = decoder->names.label_columns;

	return (struct line_format){
		.has_words = has_words,
		.tracer_columns =
			capture_tracer_count(decoder->ptt.capture) > 1 ? TRACER_COLUMNS : 0,
		.device_columns = label ? MAX(label, strlen("DEVICE")) + 1 : 0,
	};
}

char *spell_tlp_heading(char *at, const struct line_format *format,
			const struct selection *selection)
{
	return at + snprintf(at, TLP_LINE_SIZE, "#%*s %*s %-*s%-*s %-*s%-*s" TLP_FIELDS_HEADING,
			     ENTRY_COLUMNS - 1, "ENTRY", TIME_COLUMNS,
			     selection_knows_tick(selection) ? "NS" : "TICKS",
			     (int)format->tracer_columns, format->tracer_columns ? "TRACER" : "",
			     TLP_TYPE_COLUMNS, "TYPE", REQUESTER_COLUMNS, "REQUESTER",
			     (int)format->device_columns, format->device_columns ? "DEVICE" : "");
}

static char *spell_tracer(char *at, const char *name)
{
	const char *end = at + TRACER_COLUMNS;

	for (; *name && at < end - 1; name++)
		*at++ = *name > ' ' && *name <= '~' ? *name : '?';
	return spell_padding(at, end);
}

static char *spell_requester(char *at, const struct line_format *format,
			     const struct tlp_decoder *decoder)
{
	const struct tlp *tlp = &decoder->traced.tlp;
	const char *device = at + REQUESTER_COLUMNS, *end = device + format->device_columns;

	if (!tlp->type)
		return spell_padding(spell_literal(at, "-"), end);
	at = spell_padding(spell_pci_id(at, tlp_requester(tlp)), device);
	return spell_padding(spell_text(at, pci_label(&decoder->names, tlp_requester(tlp))), end);
}

char *spell_tlp_line(char *at, const struct line_format *format, const struct tlp_decoder *decoder)
{
	const struct traced_tlp *traced = &decoder->traced;

	at = spell_literal(spell_decimal(at, traced->entry, ENTRY_COLUMNS), " ");
	at = spell_decimal(at, shown_time(decoder->selection, traced->ticks), TIME_COLUMNS);
	at = spell_literal(at, " ");
	if (format->tracer_columns)
		at = spell_tracer(at, traced->tracer->name);
	at = spell_padding(tlp_spell_type(at, &traced->tlp), at + TLP_TYPE_COLUMNS + 1);
	at = tlp_spell_fields(spell_requester(at, format, decoder), &traced->tlp);
	if (traced->tlp.reduced && traced->tlp.type && load_le32(traced->bytes) & NARROW_SO)
		at = spell_literal(at, " so");
	if (tlp_decoder_ends_request(decoder))
		at = spell_decimal(spell_literal(at, " latency="),
				   shown_time(decoder->selection, tlp_decoder_latency(decoder)), 0);
	if (format->has_words || !traced->tlp.type) {
		at = spell_words(spell_literal(at, " ["),
				 (struct span){ traced->bytes, traced->tracer->width });
		at = spell_literal(at, "]");
	}
	return at;
}
