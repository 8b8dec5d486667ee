/* SPDX-License-Identifier: MIT */
/* The kinds of AUX trace. Replay and the readers know them all, whatever PMUs a board has. */
#ifndef AUXTAP_PROTO_CODEC_TRACE_KIND_H
#define AUXTAP_PROTO_CODEC_TRACE_KIND_H

#include "proto/codec/codec.h"
#include "proto/perf/auxtrace.h"

struct trace_kind {
	const char *name;
	enum codec_hint hint;
	uint32_t cut_bytes; /* Frames are cut at multiples of this, to keep entries whole. */
	/* perf's decoder skips a chunk's last entry, so the export appends this many zeros. */
	uint32_t null_entry_bytes;
	bool needs_code; /* It is decoded by following the instructions that ran. */
	uint8_t workers; /* How many threads compress it by default, on a machine with room. */
};

/* Never NULL: a kind that is newer than this table is plain bytes. */
const struct trace_kind *trace_kind(uint32_t id);

#endif
