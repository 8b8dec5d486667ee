/* SPDX-License-Identifier: MIT */
/*
 * An item is one parsed sample, log line, gap, note or loss. What it points to is valid only during
 * the call to its handler.
 */
#ifndef AUXTAP_AGENT_DESK_DECODE_EVENT_ITEM_H
#define AUXTAP_AGENT_DESK_DECODE_EVENT_ITEM_H

#include "agent/desk/decode/event_types.h"
#include "agent/desk/decode/task_names.h"
#include "agent/desk/symbols/symbols.h"
#include "agent/store/piece.h"
#include "proto/format/log_line.h"
#include "proto/perf/perf_sample.h"

#define DEVICE_NAME_SIZE 64

enum item_kind {
	ITEM_SAMPLE,
	ITEM_LOG,
	ITEM_GAP,
	ITEM_NOTE,
	ITEM_LOSS, /* Samples may be missing from here to until_ns. A gap or a note says why. */
};

struct event_item {
	enum item_kind kind;
	bool has_time;
	uint64_t clock_ns; /* On the capture's clock. */
	uint64_t time_ns;  /* Since the capture's start, or its first sample. */
	uint64_t wall_ns;  /* Since 1970, or 0 if that is not known. */
	uint64_t until_ns; /* Like time_ns: where a gap or a loss ends. */
	uint64_t origin;   /* Its frame's number * FRAME_MAX_RAW_BYTES + its offset in the data. */

	/* Samples and log lines. */
	const struct event_type *type;
	uint64_t row;
	bool selected;
	uint64_t fields; /* The PERF_SAMPLE_ bits that sample holds. */
	struct perf_sample sample;
	const char *task;  /* Or NULL. */
	enum task_abi abi; /* Only in a tracepoint's sample. */
	struct log_line line;
	struct symbols *symbols; /* Names addresses and walks the stack, as of this moment. */

	/* Gaps and notes. */
	const struct piece *piece;
	const char *text; /* A gap's source, or a note's text. */
};

/* A field's number, or 0 if the sample lacks it. The field may be NULL. */
uint64_t field_number(const struct event_item *item, const struct event_field *field);
uint64_t item_number(const struct event_item *item, enum known_field known);
/* The same by name. Returns false if the sample lacks it. */
bool item_field(const struct event_item *item, const char *name, uint64_t *value);
/* A field's bytes, which are empty if the sample lacks it. */
struct span item_bytes(const struct event_item *item, enum known_field known);
struct span item_field_bytes(const struct event_item *item, const char *name);
/* The device that a tracepoint is about. Returns false if it names none. */
bool item_device(const struct event_item *item, char name[DEVICE_NAME_SIZE]);

/* The task that was running when a tracepoint fired, and whether an interrupt had cut in. */
uint32_t tracepoint_tid(const struct event_item *item);
bool tracepoint_in_interrupt(const struct event_item *item);

/* The kernel's own dev_t, as "259:0". Adds no NUL, and returns the end. */
char *spell_dev_t(char *at, uint64_t dev);

#endif
