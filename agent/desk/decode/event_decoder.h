/* SPDX-License-Identifier: MIT */
/* Turns a capture's pieces into items, in order of time. */
#ifndef AUXTAP_AGENT_DESK_DECODE_EVENT_DECODER_H
#define AUXTAP_AGENT_DESK_DECODE_EVENT_DECODER_H

#include "agent/desk/base/selection.h"
#include "agent/desk/base/slice_info.h"
#include "agent/desk/decode/counter_decoder.h"
#include "agent/desk/decode/coverage.h"
#include "agent/desk/decode/event_item.h"
#include "agent/desk/decode/group_counts.h"
#include "agent/desk/decode/task_names.h"
#include "agent/desk/decode/time_order.h"

typedef void item_handler(void *context, const struct event_item *item);
typedef void count_handler(void *context, const struct count *count);
typedef void record_handler(void *context, const struct perf_record *record, uint64_t origin);

/* Start from all zeros. It is large: keep it off the stack. */
struct event_decoder {
	const struct capture *capture;
	const struct selection *selection;
	item_handler *handle;
	/* Optional: it gets the selected counts of --counter, in order among the items. */
	count_handler *handle_count;
	record_handler *handle_task_record; /* Optional too: the records of tasks and maps. */
	void *context;

	struct event_type *types; /* The last is for samples of no known event. */
	size_t type_count;
	const struct event_type *log_type;
	struct coverage coverage;
	struct slice_info slice;
	uint64_t compressed_records;
	uint64_t unreadable_samples;

	struct time_order order;
	/* The capture was recorded live, so its frames' times are on the clock of its samples. */
	bool is_live;
	bool has_start, has_lost_records, is_cut;
	uint64_t start_ns;
	uint64_t wall_ns, wall_at_ns; /* One moment on both clocks. */
	uint64_t whole_until_ns;      /* In a cut capture, records may be missing after this. */
	uint64_t rows;
	/* This is the origin of the item that is being queued: see struct event_item. */
	uint64_t origin;
	/* The time of the last sample from each source or, if perf recorded it, from each CPU. */
	uint64_t buffer_ns[SOURCE_NUMBERS];
	struct task_names tasks;
	struct keyed_rows group_totals;
	struct counter_decoder counters;
	struct symbols *symbols;
};

/* Close it even if this fails. */
enum status event_decoder_open(struct event_decoder *decoder, const struct capture *capture,
			       const struct selection *selection, item_handler *handle,
			       void *context);
void event_decoder_take(struct event_decoder *decoder, const struct piece *piece);
/* The same, but the origins of the piece's items count from here. */
void event_decoder_take_at(struct event_decoder *decoder, const struct piece *piece,
			   uint64_t frame_origin);
void event_decoder_flush(struct event_decoder *decoder);
/*
 * Warns of records that came out of order because the queue was full, and of records that are left
 * out because perf compressed them.
 */
void event_decoder_warn(const struct event_decoder *decoder);
void event_decoder_close(struct event_decoder *decoder);

/* Where the selected time starts, counted from the capture's start. */
uint64_t event_decoder_first_ns(const struct event_decoder *decoder);
/*
 * Call these after the last flush. The first returns when the capture ends, and the second up to
 * when no record is missing because of a cut. Both count from the capture's start.
 */
uint64_t event_decoder_end_ns(const struct event_decoder *decoder);
uint64_t event_decoder_whole_ns(const struct event_decoder *decoder);

/* These are the kinds of item that event_queue.c puts in the time_order, and the data of each. */
enum waiting_kind {
	WAITING_RECORD,	 /* A sample, or a record of a task or a map, with its header. */
	WAITING_LOG,	 /* A log line, encoded as in a frame. */
	WAITING_READING, /* struct counter_reading */
	WAITING_PIECE,	 /* struct waiting_piece, as far as the NUL of its text. */
	WAITING_LOSS,	 /* A u64 with the time at which the loss ends. */
};

struct waiting_piece {
	struct piece piece;
	bool has_time;
	char text[512];
};

#endif
