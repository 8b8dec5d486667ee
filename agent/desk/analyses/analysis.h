/* SPDX-License-Identifier: MIT */
/*
 * An analysis answers one question about a capture. Each is a file or a folder here with a row, and
 * a board's BOARD_ANALYSES lists the rows that it carries. The capture is decoded once for all of
 * them. docs/internals/porting.md has an example.
 */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_ANALYSIS_H
#define AUXTAP_AGENT_DESK_ANALYSES_ANALYSIS_H

#include "agent/base/json.h"
#include "agent/desk/analyses/findings.h"
#include "agent/desk/base/recording_loss.h"
#include "agent/desk/decode/event_decoder.h"
#include "agent/desk/decode/tlp_decoder.h"
#include "agent/store/reader.h"

#define MOST_CHECKS 32

/* Something that an analysis looks for. A report says which of these it could and could not do. */
struct check {
	const char *subject; /* "dropped packets" */
	const char *events;  /* What it needs: "skb:kfree_skb". */
	const char *preset;  /* The one that records those, or NULL. */
	bool is_done;	     /* The capture recorded them, even if they never fired. */
};

/* What all the analyses of one report share. */
struct analysis_context {
	struct reader *reader;
	const struct capture *capture;
	const struct selection *selection;
	bool for_page;
	/* Optional: the caller's own row, which runs after the board's and borrows its state. */
	const struct analysis_row *guest_row;
	void *guest_state;
	struct event_decoder *events;
	struct tlp_decoder *tlps;

	/* These are final by the time that finish() is called. */
	const struct recording_loss *recording_loss;
	struct range ticks; /* The times of the selected TLPs. It is not given if there are none. */
	uint64_t span_ns;   /* The length of the selected time, for samples and log lines. */
	bool has_events;    /* A sample, a log line or a count was selected. */
	bool has_hits_or_lines; /* There was a tracepoint's sample or a log line. */

	/* Analyses write to these. */
	struct findings findings;
	struct check checks[MOST_CHECKS];
	size_t check_count;
	/* The current log line is part of a finding, so later analyses need not report it. */
	bool line_is_explained;
	bool out_of_memory;    /* The report then fails. */
	bool table_overflowed; /* A tally met its limit. The report says so once. */

	struct analysis *analyses; /* They end with one that has no row. */
};

struct analysis {
	const struct analysis_row *row;
	struct analysis_context *context;
	void *state; /* The row's state_bytes, which start as zeros. */
	/* For each type of event, its index in the row's tracepoints plus one, or 0. */
	uint8_t *tracepoint_of;
};

/* A request to a disk or a bus that is no longer in flight. */
struct ended_request {
	const char *kind, *device; /* "block" and "vda" */
	const char *text;	   /* "read at sector 2048" */
	uint64_t time_ns, end_ns;  /* Its issue, and its result or the last that was known of it. */
	const char *outcome;	   /* "completed", "unfinished", "cut by a gap" and so on. */
	const char *failure;	   /* Empty unless its result was bad. */
	const char *task;	   /* Who submitted it, or NULL. */
};

struct call;
struct i2c_transaction;

typedef void sentence_writer(void *to, const char *sentence);

/* Any member may be left out. Each function is called for all rows, in the board's order. */
struct analysis_row {
	const struct finding_kind *const *finding_kinds; /* All that it adds, and then NULL. */
	const char *const *tracepoints;			 /* Globs for take_hit(), and then NULL. */
	size_t state_bytes;
	bool is_background; /* Its text follows that of the analyses that give answers. */

	void (*open)(struct analysis *analysis);

	/*
	 * The capture comes in these forms. They include what the user did not select, so that a
	 * request can be paired with a result outside the selection: look at `selected`.
	 */
	/* Every sample, log line, gap, note and loss, in order of time. */
	void (*take_event)(struct analysis *analysis, const struct event_item *item);
	/* Only the samples of the row's tracepoints[which], in the same order. */
	void (*take_hit)(struct analysis *analysis, const struct event_item *item, size_t which);
	/* Every TLP, as the decoder's current one. Each row that has this slows a PCIe report. */
	void (*take_tlp)(struct analysis *analysis, const struct tlp_decoder *decoder);
	/* Only the selected TLPs for which tlp_is_faulty() holds. It costs far less than
	 * take_tlp(). */
	void (*take_faulty_tlp)(struct analysis *analysis, const struct tlp_decoder *decoder);
	/* A PCIe request that still had no answer at a gap or at the end. */
	void (*take_open_request)(struct analysis *analysis, const struct flow *flow,
				  const struct request *request);
	/* Each selected request to a disk or a bus, when it ends or is given up. */
	void (*take_ended_request)(struct analysis *analysis, const struct ended_request *request);
	/* Every I2C transaction, when it ends or is given up: see bus/i2c_transaction.h. */
	void (*take_transaction)(struct analysis *analysis,
				 const struct i2c_transaction *transaction);
	/* Each selected call of a probed function, when it returns: see probes/call_pairing.h. */
	void (*take_returned_call)(struct analysis *analysis, const struct call *call);
	/* Each selected count of a --counter on a CPU, in order of time. */
	void (*take_count)(struct analysis *analysis, const struct count *count);
	/* Every piece as it is stored, ahead of its TLPs and events. */
	void (*take_piece)(struct analysis *analysis, const struct piece *piece);

	void (*finish)(struct analysis *analysis);
	/* Once all have finished, it may call analysis_reread_tlps() or open the reader again. */
	enum status (*second_pass)(struct analysis *analysis);

	/* What the recording could not show, and what the analysis had to leave out. */
	void (*list_not_seen)(struct analysis *analysis, sentence_writer *write, void *to);
	void (*list_limits)(struct analysis *analysis, sentence_writer *write, void *to);
	/* Each section starts with an empty line. With nothing to say, it writes nothing. */
	void (*write_text)(struct analysis *analysis, struct writer *out);
	/*
	 * These add members to an open object, with at most most_rows in a list: to the report, to
	 * the report of a page alone, and to any analysis's finding. They are called repeatedly
	 * until a page fits its limit.
	 */
	void (*write_json)(struct analysis *analysis, struct json *json, size_t most_rows);
	void (*write_page_json)(struct analysis *analysis, struct json *json, size_t most_rows);
	void (*write_finding_json)(struct analysis *analysis, const struct finding *finding,
				   struct json *json);

	/* Frees what the state points to. It is called even if open() was not. */
	void (*close)(struct analysis *analysis);
};

/* Visits the analyses whose rows have this member. */
#define for_each_analysis(each, context, member)                                 \
	for (struct analysis *each = (context)->analyses; (each)->row; (each)++) \
		if ((each)->row->member)

/* Call it from finish(). The texts are borrowed. */
void analysis_add_check(struct analysis *analysis, struct check check);
/* Whether the capture recorded a selected event whose name matches the glob, with hits or none. */
bool analysis_has_event(const struct analysis *analysis, const char *glob);
/* The same, if it was recorded on every CPU and for all tasks, with no filter and no period. */
bool analysis_has_every_hit(const struct analysis *analysis, const char *glob);
bool analysis_has_log(const struct analysis *analysis);

/* The state of another analysis, or NULL if the board does not carry it. */
void *analysis_state_of(const struct analysis_context *context, const struct analysis_row *row);

/* The decoder has taken the piece, and the visitor reads its TLPs. */
typedef void piece_visitor(void *state, struct tlp_decoder *decoder, const struct piece *piece);
/* Reads the capture again, as far as the first pass came. */
enum status analysis_reread_tlps(const struct analysis_context *context, piece_visitor *visit,
				 void *state);

/* Writes "WHAT: COUNT" and then ending, unless the count is 0. */
void list_count(sentence_writer *write, void *to, const char *what, uint64_t count,
		const char *ending);
/* A sentence_writer that adds to the open array of a struct json. */
sentence_writer write_json_sentence;

#endif
