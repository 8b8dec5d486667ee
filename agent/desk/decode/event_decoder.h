/* SPDX-License-Identifier: MIT */
/* Turns a capture's pieces into items, in order of time. */
#ifndef AUXTAP_AGENT_DESK_DECODE_EVENT_DECODER_H
#define AUXTAP_AGENT_DESK_DECODE_EVENT_DECODER_H

#include "agent/desk/base/selection.h"
#include "agent/desk/decode/coverage.h"
#include "agent/desk/decode/event_item.h"
#include "agent/desk/decode/task_names.h"
#include "agent/desk/decode/time_order.h"

typedef void item_handler(void *context, const struct event_item *item);

/* Start from all zeros. It is large: keep it off the stack. */
struct event_decoder {
	const struct capture *capture;
	const struct selection *selection;
	item_handler *handle;
	void *context;

	struct event_type *types; /* The last is for samples of no known event. */
	size_t type_count;
	const struct event_type *log_type;
	struct coverage coverage;
	uint64_t compressed_records;
	uint64_t unreadable_samples;

	struct time_order order;
	bool is_live; /* Its frames are on the clock of its samples. */
	bool has_start, has_lost_records, is_cut;
	uint64_t start_ns;
	uint64_t wall_ns, wall_at_ns; /* One moment on both clocks. */
	uint64_t whole_until_ns;      /* In a cut capture, records may be missing after this. */
	uint64_t rows;
	uint64_t origin; /* Of what is being queued; see struct event_item. */
	/* The last sample of each source or, in a recording of perf's, of each CPU. */
	uint64_t buffer_ns[SOURCE_NUMBERS];
	struct task_names tasks;
};

/* Close it even if this fails. */
enum status event_decoder_open(struct event_decoder *decoder, const struct capture *capture,
			       const struct selection *selection, item_handler *handle,
			       void *context);
void event_decoder_take(struct event_decoder *decoder, const struct piece *piece);
void event_decoder_flush(struct event_decoder *decoder);
/* Tells on stderr of records that are out of order for want of room, or that perf packed. */
void event_decoder_warn(const struct event_decoder *decoder);
void event_decoder_close(struct event_decoder *decoder);

/* After the last flush, since the start: the capture's end, and how far no record is missing. */
uint64_t event_decoder_end_ns(const struct event_decoder *decoder);
uint64_t event_decoder_whole_ns(const struct event_decoder *decoder);

/* For event_queue.c: what waits in the order. */
enum waiting_kind {
	WAITING_RECORD, /* A sample, COMM or FORK, with its header. */
	WAITING_LOG,	/* As in a frame. */
	WAITING_PIECE,	/* struct waiting_piece, as far as the NUL of its text. */
	WAITING_LOSS,	/* u64: until when. */
};

struct waiting_piece {
	struct piece piece;
	bool has_time;
	char text[512];
};

#endif
