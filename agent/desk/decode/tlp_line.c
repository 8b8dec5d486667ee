// SPDX-License-Identifier: MIT
#include "agent/desk/decode/tlp_line.h"

#include <stdio.h>

#include "proto/base/digits.h"
#include "proto/pcie/tlp_text.h"

#define ENTRY_COLUMNS	  10
#define TIME_COLUMNS	  13
#define TRACER_COLUMNS	  14
#define REQUESTER_COLUMNS 10

struct line_layout line_layout_for(const struct tlp_stream *stream, bool has_words)
{
	size_t label = stream->names.label_columns;

	return (struct line_layout){
		.has_words = has_words,
		.tracer_columns =
			capture_tracer_count(stream->walk.capture) > 1 ? TRACER_COLUMNS : 0,
		.device_columns = label ? MAX(label, strlen("DEVICE")) + 1 : 0,
	};
}

char *spell_tlp_heading(char *at, const struct line_layout *layout,
			const struct selection *selection)
{
	return at + snprintf(at, TLP_LINE_SIZE, "#%*s %*s %-*s%-*s %-*s%-*s" TLP_FIELDS_HEADING,
			     ENTRY_COLUMNS - 1, "ENTRY", TIME_COLUMNS,
			     selection_knows_tick(selection) ? "NS" : "TICKS",
			     (int)layout->tracer_columns, layout->tracer_columns ? "TRACER" : "",
			     TLP_TYPE_COLUMNS, "TYPE", REQUESTER_COLUMNS, "REQUESTER",
			     (int)layout->device_columns, layout->device_columns ? "DEVICE" : "");
}

static char *spell_tracer(char *at, const char *name)
{
	const char *end = at + TRACER_COLUMNS;

	for (; *name && at < end - 1; name++)
		*at++ = *name > ' ' && *name <= '~' ? *name : '?';
	return spell_padding(at, end);
}

static char *spell_requester(char *at, const struct line_layout *layout,
			     const struct tlp_stream *stream)
{
	const struct tlp *tlp = &stream->traced.tlp;
	const char *device = at + REQUESTER_COLUMNS, *end = device + layout->device_columns;

	if (!tlp->type)
		return spell_padding(spell_literal(at, "-"), end);
	at = spell_padding(spell_pci_id(at, tlp_requester(tlp)), device);
	return spell_padding(spell_text(at, pci_label(&stream->names, tlp_requester(tlp))), end);
}

char *spell_tlp_line(char *at, const struct line_layout *layout, const struct tlp_stream *stream)
{
	const struct traced_tlp *traced = &stream->traced;

	at = spell_literal(spell_decimal(at, traced->entry, ENTRY_COLUMNS), " ");
	at = spell_decimal(at, shown_time(stream->selection, traced->ticks), TIME_COLUMNS);
	at = spell_literal(at, " ");
	if (layout->tracer_columns)
		at = spell_tracer(at, traced->tracer->name);
	at = spell_padding(tlp_spell_type(at, &traced->tlp), at + TLP_TYPE_COLUMNS + 1);
	at = tlp_spell_fields(spell_requester(at, layout, stream), &traced->tlp);
	if (traced->tlp.reduced && traced->tlp.type && load_le32(traced->bytes) & NARROW_SO)
		at = spell_literal(at, " so");
	if (stream->pair.step == PAIR_LAST)
		at = spell_decimal(spell_literal(at, " latency="),
				   shown_time(stream->selection, tlp_stream_latency(stream)), 0);
	if (layout->has_words || !traced->tlp.type) {
		at = spell_words(spell_literal(at, " ["),
				 (struct span){ traced->bytes, traced->tracer->width });
		at = spell_literal(at, "]");
	}
	return at;
}
