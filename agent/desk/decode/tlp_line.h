/* SPDX-License-Identifier: MIT */
/* A TLP as one aligned line, for dump and for the page. */
#ifndef AUXTAP_AGENT_DESK_DECODE_TLP_LINE_H
#define AUXTAP_AGENT_DESK_DECODE_TLP_LINE_H

#include "agent/desk/decode/tlp_decoder.h"
#include "proto/pcie/tlp_text.h"

#define TLP_LINE_SIZE (TLP_FIELDS_BYTES + 256)

struct line_format {
	bool has_words;
	size_t tracer_columns, device_columns; /* 0 leaves the column out. */
};

struct line_format line_format_for(const struct tlp_decoder *decoder, bool has_words);

/* Each writes less than TLP_LINE_SIZE, with no end of line, and returns the end. */
char *spell_tlp_heading(char *at, const struct line_format *format,
			const struct selection *selection);
char *spell_tlp_line(char *at, const struct line_format *format, const struct tlp_decoder *decoder);

#endif
