/* SPDX-License-Identifier: MIT */
/* What one pass over a capture adds up to, and how info shows it. */
#ifndef AUXTAP_AGENT_DESK_REPORT_INFO_SUMMARY_H
#define AUXTAP_AGENT_DESK_REPORT_INFO_SUMMARY_H

#include "agent/base/json.h"
#include "agent/desk/base/recording_loss.h"
#include "agent/desk/base/spill_buffer.h"
#include "agent/desk/decode/event_types.h"
#include "agent/store/reader.h"
#include "proto/base/text.h"

#define NOTE_TEXT_SIZE 512
#define SUMMARY_LABEL  "%-10s"

struct listed_gap {
	struct gap gap;
	uint64_t time_ns;
	uint16_t source;
};

struct listed_note {
	struct note note;
	char text[NOTE_TEXT_SIZE];
};

/* How each enum dated_by is shown. */
extern const struct dating_words {
	const char *key;  /* In JSON. */
	const char *mark; /* After a date in a listing. */
	const char *meaning;
} dating_words[DATINGS];

struct summary {
	const struct capture *capture;
	uint64_t aux_bytes, record_bytes;
	uint64_t samples, exact_samples, compressed_records, log_lines;
	uint64_t *event_samples; /* In the order of the capture's events. */
	/* They are built only if an event was recorded without a name. */
	struct event_type *types;
	size_t type_count;
	uint32_t trace_kinds;		   /* A bit for each enum trace_kind_id. */
	uint64_t lost_bytes, lost_records; /* As far as they are known. */
	uint64_t unsized_gaps;
	bool has_damage;
	struct recording_loss recording_loss;
	struct spill_buffer gaps, notes;
	struct listed_note trigger;  /* Its kind is 0 unless this is a flight window. */
	char reason[NOTE_TEXT_SIZE]; /* This says why the trigger fired, or is empty. */
	size_t hits;		     /* This counts the FRAME_TRIGGER_HIT pieces. */
	/* Only the capture's identity, events, size, trigger and reason are known, from a skim. */
	bool is_skimmed;
	bool trigger_is_unknown; /* The skim did not look for one. */
};

/* Free the summary even if this fails. */
enum status summary_begin(struct summary *summary, const struct capture *capture);
void summary_take(struct summary *summary, const struct piece *piece);
/*
 * Calls summary_begin(), and then summary_take() for each remaining piece. Returns the reader's
 * status.
 */
enum status summary_gather(struct summary *summary, struct reader *reader);
void summary_free(struct summary *summary);

/* Whether an event was recorded without a name, so that a summary has to make one. */
bool summary_lacks_names(const struct capture *capture);
const char *summary_event_name(const struct summary *summary, size_t index);
/* index is below the capture's count of gaps. */
struct listed_gap summary_gap(struct summary *summary, uint64_t index);
/* "complete", "partial", "receiving", "unfinished", "damaged" or "unverified". */
const char *summary_state(const struct summary *summary);
uint64_t summary_duration_ns(const struct summary *summary);

/* Keeps a note if it is the trigger or its reason. */
void summary_take_cause(struct summary *summary, const struct piece *piece);
void summary_count_note(struct summary *summary, const struct piece *piece);
/* Lists the sample that fired a trigger as a NOTE_REASON. */
void summary_count_hit(struct summary *summary, const struct piece *piece);
void summary_write_notes(struct summary *summary, struct writer *out);
void summary_write_cause_json(const struct summary *summary, struct json *json);
void summary_write_notes_json(struct summary *summary, struct json *json);

void summary_write_text(struct summary *summary, struct writer *out);
void summary_write_json(struct summary *summary, struct json *json);
/* Only as much as a skim finds. */
void summary_write_brief_json(const struct summary *summary, struct json *json);
/* These write parts of the text and of the JSON. */
void summary_write_identity_json(const struct summary *summary, struct json *json);
void summary_write_system(const struct summary *summary, struct writer *out);
void summary_write_system_json(const struct summary *summary, struct json *json);
/* A line of text from a capture, escaped. Nothing if it is empty. */
void summary_write_foreign_line(struct writer *out, const char *label, const char *text);
void summary_write_knobs(const struct summary *summary, struct writer *out);
void summary_write_hardware_json(const struct summary *summary, struct json *json);

#endif
