/* SPDX-License-Identifier: MIT */
/* Turns the pieces of a capture into TLPs, each with its number and its time. */
#ifndef AUXTAP_AGENT_DESK_DECODE_PTT_READER_H
#define AUXTAP_AGENT_DESK_DECODE_PTT_READER_H

#include "agent/store/capture.h"
#include "agent/store/piece.h"
#include "proto/format/tlp_places.h"
#include "proto/pcie/ptt_clock.h"
#include "proto/pcie/ptt_config.h"
#include "proto/pcie/ptt_entry.h"

#define MAX_TRACERS 64

/* One source of hisi_ptt entries. */
struct tracer {
	unsigned int index;
	uint16_t source;
	char name[SECTION_NAME_SIZE];
	bool has_config;
	struct ptt_config config;
	enum ptt_width width;
	struct ptt_clock clock;
	uint64_t entries;

	uint64_t next_offset;
	uint8_t partial_entry[PTT_WIDE]; /* An entry that the last piece began. */
	size_t partial_bytes;
};

static inline bool tracer_is_outbound(const struct tracer *tracer)
{
	return tracer->has_config && tracer->config.direction == PTT_OUTBOUND;
}

struct traced_tlp {
	struct tlp tlp;
	uint64_t entry; /* Counted from 0, over all tracers, in the order of the capture. */
	/* This counts from the tracer's start, and leaves out the time spent in gaps. */
	uint64_t ticks;
	const struct tracer *tracer;
	const uint8_t *bytes; /* Of the entry. */
};

/* Start with only capture and clock set. */
struct ptt_reader {
	const struct capture *capture;
	enum ptt_clock_kind clock;
	struct tracer tracers[MAX_TRACERS];
	unsigned int tracer_count;
	uint64_t entries;
	/* This counts the bytes of entries that a break in the trace left unfinished. */
	uint64_t cut_bytes;
	uint64_t broken; /* A bit for each tracer whose trace breaks before this piece's TLPs. */

	struct tracer *tracer;
	const uint8_t *at, *end;
	/*
	 * An entry that spans two pieces is put together in joined_entry. While at and end point
	 * there, this holds the piece's other entries.
	 */
	struct span rest;
	uint8_t joined_entry[PTT_WIDE];
	uint64_t truncated_at; /* An offset at which perf's recording breaks, or 0. */

	/*
	 * In a slice, end also stops at each entry that has a place, and rest holds those from
	 * there on. The copy of the places must outlast their piece.
	 */
	uint8_t place_bytes[FRAME_MAX_RAW_BYTES];
	struct cursor places;
	bool follows_places, has_place;
	struct tlp_place place, next_place; /* The last that was reached, and the one to come. */
};

bool capture_has_pcie_trace(const struct capture *capture);
/* How many tracers it describes. */
size_t capture_tracer_count(const struct capture *capture);

/* Pass every piece to this, each after ptt_reader_next() has returned false for the one before. */
enum status ptt_reader_take(struct ptt_reader *ptt, const struct piece *piece);
/* The time of the first tracer that the current piece breaks, or else the latest of any tracer. */
uint64_t ptt_reader_break_ticks(const struct ptt_reader *ptt);
/* Only for ptt_reader_next(): moves at and end on to what is in rest. */
void ptt_reader_go_on(struct ptt_reader *ptt);

static inline bool ptt_reader_has_tlps(const struct ptt_reader *ptt)
{
	return ptt->at != ptt->end;
}

PER_ENTRY void ptt_reader_decode(struct tracer *tracer, struct tlp *tlp, const uint8_t *entry,
				 enum ptt_width width)
{
	uint32_t field = ptt_entry_time(entry, width);

	if (ptt_entry_decode(tlp, entry, width))
		ptt_clock_advance(&tracer->clock, field);
}

PER_ENTRY bool ptt_reader_next(struct ptt_reader *ptt, struct traced_tlp *traced)
{
	struct tracer *tracer = ptt->tracer;
	const uint8_t *entry = ptt->at;

	if (entry == ptt->end) {
		if (!ptt->rest.bytes)
			return false;
		ptt_reader_go_on(ptt);
		entry = ptt->at;
	}
	traced->bytes = entry;
	ptt->at = entry + tracer->width;
	if (tracer->width == PTT_WIDE)
		ptt_reader_decode(tracer, &traced->tlp, entry, PTT_WIDE);
	else
		ptt_reader_decode(tracer, &traced->tlp, entry, PTT_NARROW);
	traced->entry = ptt->entries++;
	traced->ticks = tracer->clock.ticks;
	traced->tracer = tracer;
	return true;
}

#endif
