// SPDX-License-Identifier: MIT
/* What happened to a recording: its trigger, and the like. */
#include <inttypes.h>

#include "agent/desk/decode/hit_text.h"
#include "agent/desk/report/info/summary.h"
#include "proto/base/text.h"

/*
 * Only this many trigger hits are described, because each takes a pass over the description. A
 * window has one, and a ring file at most three.
 */
#define MAX_HITS 4

static void copy_note(struct listed_note *listed, const struct piece *piece)
{
	memset(listed, 0, sizeof(*listed));
	listed->note = piece->note;
	if (piece->data.bytes)
		memcpy(listed->text, piece->data.data,
		       MIN(piece->data.bytes, sizeof(listed->text) - 1));
}

void summary_take_cause(struct summary *summary, const struct piece *piece)
{
	struct listed_note listed;

	copy_note(&listed, piece);
	if (listed.note.kind == NOTE_TRIGGER) {
		summary->trigger = listed;
		summary->reason[0] = '\0';
	} else if (listed.note.kind == NOTE_REASON) {
		text_copy(summary->reason, sizeof(summary->reason), listed.text);
	}
}

void summary_count_note(struct summary *summary, const struct piece *piece)
{
	struct listed_note listed;

	summary_take_cause(summary, piece);
	copy_note(&listed, piece);
	spill_append(&summary->notes, &listed, sizeof(listed));
}

void summary_count_hit(struct summary *summary, const struct piece *piece)
{
	char text[NOTE_TEXT_SIZE];

	if (summary->hits++ >= MAX_HITS)
		return;
	hit_text(summary->capture, piece->data, text, sizeof(text));
	if (text[0])
		summary_count_note(
			summary,
			&(struct piece){ .note = { NOTE_REASON, summary->trigger.note.time_ns, 0 },
					 .data = { (const uint8_t *)text, strlen(text) } });
}

static bool next_note(struct summary *summary, uint64_t *at, struct listed_note *listed)
{
	if (*at >= summary->notes.bytes)
		return false;
	spill_read_at(&summary->notes, *at, listed, sizeof(*listed));
	*at += sizeof(*listed);
	return true;
}

void summary_write_notes(struct summary *summary, struct writer *out)
{
	struct listed_note listed;

	for (uint64_t at = 0; next_note(summary, &at, &listed) && !out->error;) {
		uint64_t ms =
			capture_since_start(summary->capture, listed.note.time_ns) / NS_PER_MS;

		write_format(out, SUMMARY_LABEL "at %" PRIu64 ".%03u s, %s", "note", ms / 1000,
			     (unsigned int)(ms % 1000), note_kind_name(listed.note.kind));
		if (listed.note.kind == NOTE_SKIPPED)
			write_format(out, ": %" PRIu64, listed.note.value);
		write_string(out, listed.text[0] ? ": " : "");
		write_printable(out, listed.text, 0);
		write_string(out, "\n");
	}
}

void summary_write_cause_json(const struct summary *summary, struct json *json)
{
	const struct listed_note *trigger = &summary->trigger;

	json_string(json, "trigger", trigger->note.kind ? trigger->text : NULL);
	json_number_or_null(json, "trigger_ns", trigger->note.time_ns, trigger->note.kind);
	json_string(json, "reason", summary->reason[0] ? summary->reason : NULL);
}

void summary_write_notes_json(struct summary *summary, struct json *json)
{
	struct listed_note listed;

	summary_write_cause_json(summary, json);
	json_begin_array(json, "notes");
	for (uint64_t at = 0; next_note(summary, &at, &listed) && !json->out->error;) {
		json_begin_object(json, NULL);
		json_string(json, "kind", note_kind_name(listed.note.kind));
		json_number(json, "time_ns", listed.note.time_ns);
		json_number(json, "value", listed.note.value);
		json_string(json, "text", listed.text);
		json_end_object(json);
	}
	json_end_array(json);
}
