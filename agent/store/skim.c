// SPDX-License-Identifier: MIT
#include "agent/store/skim.h"

#include <stdlib.h>

#include "agent/store/decoder.h"
#include "platform/fs/file.h"

/* A read of this much costs little more than a read of one header, and holds many small frames. */
#define READ_AHEAD_BYTES ((size_t)16 << 10)

struct skim {
	struct capture capture;
	struct file_group group;
	uint64_t end_seq; /* After the highest number that was seen. */

	/* One file is open at a time. The buffer has its held bytes from buffer_at on. */
	const struct capture_file *file;
	int fd;
	uint64_t file_bytes, buffer_at;
	size_t held;

	/* The frame that was found last, and where the next one starts. */
	struct frame_header header;
	uint64_t next_at;

	struct decoder decoder;
	uint8_t buffer[FRAME_MAX_BYTES];
};

struct skim *skim_open(void)
{
	struct skim *skim = calloc(1, sizeof(*skim));

	if (!skim)
		return NULL;
	skim->fd = -1;
	skim->decoder.scratch = malloc(codec_scratch_bytes(FRAME_MAX_RAW_BYTES));
	if (skim->decoder.scratch)
		return skim;
	free(skim);
	return NULL;
}

void skim_close(struct skim *skim)
{
	if (!skim)
		return;
	file_close(&skim->fd);
	event_table_free(&skim->capture.events);
	description_free(&skim->capture.description);
	free(skim->decoder.scratch);
	free(skim);
}

const struct capture *skim_capture(const struct skim *skim)
{
	return &skim->capture;
}

/* Goes to the start of the file. A pipe or a ring file, which the catalog holds open, will not do.
 */
static bool rewind_to(struct skim *skim, const struct capture_file *file)
{
	struct file_status status;

	skim->header.body_bytes = 0;
	skim->next_at = 0;
	if (file == skim->file)
		return true;
	file_close(&skim->fd);
	skim->file = NULL;
	skim->held = 0;
	if (file->scan.input)
		return false;
	skim->fd = file_open_still_regular(file->path, &status);
	if (skim->fd < 0)
		return false;
	skim->file = file;
	skim->file_bytes = status.bytes;
	return true;
}

/* Returns these bytes of the file, or NULL. If it must read them, it reads at least ahead_bytes. */
static const uint8_t *bytes_at(struct skim *skim, uint64_t at, size_t bytes, size_t ahead_bytes)
{
	ssize_t got;

	if (at >= skim->buffer_at && at + bytes <= skim->buffer_at + skim->held)
		return skim->buffer + (at - skim->buffer_at);
	if (at + bytes > skim->file_bytes)
		return NULL;
	got = file_read_at(skim->fd, skim->buffer,
			   (size_t)MIN(MAX(bytes, ahead_bytes), skim->file_bytes - at), at);
	skim->buffer_at = at;
	skim->held = (size_t)MAX(got, 0);
	return skim->held >= bytes ? skim->buffer : NULL;
}

/* Returns false at the end of the file, and at a header that is damaged or of another run. */
static bool next_frame(struct skim *skim)
{
	/* Large frames come in rows, and reading ahead among them would read all of the file. */
	size_t ahead_bytes = skim->header.body_bytes < READ_AHEAD_BYTES / 4 ? READ_AHEAD_BYTES : 0;
	const uint8_t *encoded = bytes_at(skim, skim->next_at, FRAME_HEADER_BYTES, ahead_bytes);

	if (!encoded || frame_header_decode(&skim->header, encoded) ||
	    (skim->capture.has_id && skim->header.run != skim->capture.run) ||
	    skim->next_at + frame_bytes(&skim->header) > skim->file_bytes)
		return false;
	skim->next_at += frame_bytes(&skim->header);
	return true;
}

/* Whether next_frame() has stopped where the file should end. */
static bool ends_well(struct skim *skim)
{
	uint64_t left = skim->file_bytes - skim->next_at;
	const uint8_t *encoded = bytes_at(skim, skim->next_at, FRAME_HEADER_BYTES, 0);
	struct frame_header header;
	struct seq_range range;
	enum segment_kind kind = capture_file_kind(skim->file, &range);

	/* A collector may be in the middle of a frame. */
	if (kind == SEGMENT_OPEN)
		return left < FRAME_HEADER_BYTES ||
		       (encoded && !frame_header_decode(&header, encoded) &&
			left < frame_bytes(&header));
	if (kind == SEGMENT_SEALED)
		return !left && skim->header.seq + 1 == range.end;
	return !left && skim->header.type == FRAME_END;
}

static bool decode_frame(struct skim *skim, struct frame *frame)
{
	size_t bytes = skim->header.body_bytes;
	const uint8_t *body = bytes_at(skim, skim->next_at - bytes, bytes, READ_AHEAD_BYTES);

	frame->header = skim->header;
	return body && frame_body_intact(&skim->header, body) &&
	       !frame_decode(frame, body, skim->decoder.scratch, skim->decoder.raw);
}

/* Returns the kind of the section that the frame is a part of, or 0. */
static uint32_t section_of_frame(struct skim *skim)
{
	size_t bytes = MIN(skim->header.meta_bytes, SECTION_PART_BYTES);
	const uint8_t *meta = bytes_at(skim, skim->next_at - skim->header.body_bytes, bytes, 0);
	struct section_part part;

	return meta && !section_part_decode(&part, (struct span){ meta, bytes }) ? part.kind : 0;
}

static bool absorb_frame(struct skim *skim)
{
	struct frame frame;

	return decode_frame(skim, &frame) &&
	       !description_absorb(&skim->capture.description, &frame);
}

static bool read_identity(struct skim *skim)
{
	struct capture *capture = &skim->capture;
	struct cursor cursor;
	struct frame frame;

	if (!rewind_to(skim, skim->group.files) || !next_frame(skim) ||
	    skim->header.type != FRAME_DESCRIPTION || section_of_frame(skim) != SECTION_IDENTITY ||
	    !decode_frame(skim, &frame))
		return false;
	cursor = cursor_over(frame.data);
	capture->run = skim->header.run;
	capture->has_id = !identity_take(&cursor, &capture->identity);
	capture->last_ns = capture->identity.start_ns;
	return capture->has_id;
}

static bool read_preamble(struct skim *skim)
{
	bool may_be_events = true;
	struct frame frame;

	while (!(skim->header.flags & FRAME_ENDS_DESCRIPTION)) {
		if (!next_frame(skim) || frame_is_numbered(&skim->header))
			return false;
		if (skim->header.type == FRAME_RECEIPT) {
			if (!decode_frame(skim, &frame))
				return false;
			capture_take_receipt(&skim->capture, frame.meta);
		} else if (skim->header.type == FRAME_DESCRIPTION && may_be_events) {
			if (section_of_frame(skim) != SECTION_EVENTS)
				may_be_events = !skim->capture.description.total_bytes;
			else if (!absorb_frame(skim))
				return false;
		}
	}
	return true;
}

static void see_numbered_frame(struct skim *skim)
{
	if (skim->header.seq < skim->end_seq)
		return;
	skim->end_seq = skim->header.seq + 1;
	skim->capture.last_ns = skim->header.time_ns;
}

/* An end frame has no body, so the last bytes of a finished capture are its header. */
static bool find_end_frame(struct skim *skim)
{
	skim->next_at = skim->file_bytes - MIN(skim->file_bytes, FRAME_HEADER_BYTES);
	skim->capture.ended = next_frame(skim) && skim->header.type == FRAME_END;
	if (skim->capture.ended)
		see_numbered_frame(skim);
	return skim->capture.ended;
}

static bool take_note(struct skim *skim, void (*take)(void *context, const struct piece *piece),
		      void *context)
{
	struct piece piece = { .type = skim->header.type };
	struct frame frame;

	if (!decode_frame(skim, &frame) ||
	    (piece.type == FRAME_NOTE && note_decode(&piece.note, frame.meta)))
		return false;
	piece.data = frame.data;
	capture_take_note(&skim->capture, &piece.note);
	if (take)
		take(context, &piece);
	return true;
}

/* Steps through a file's frames. Of those before *next_seq it takes no notice, and moves that on.
 */
static bool walk_file(struct skim *skim, const struct capture_file *file, uint64_t *next_seq,
		      void (*take)(void *context, const struct piece *piece), void *context)
{
	const struct frame_header *header = &skim->header;

	if (!rewind_to(skim, file))
		return false;
	while (next_frame(skim)) {
		if (!frame_is_numbered(header) || header->seq < *next_seq)
			continue;
		if (*next_seq && header->seq > *next_seq)
			return false;
		if ((header->type == FRAME_NOTE || header->type == FRAME_TRIGGER_HIT) &&
		    !take_note(skim, take, context))
			return false;
		*next_seq = header->seq + 1;
		see_numbered_frame(skim);
	}
	return ends_well(skim);
}

/* It goes from the last file back. Copies from several stores may overlap, so any may be the end.
 */
static bool find_last_time(struct skim *skim)
{
	for (size_t i = skim->group.count; i--;) {
		const struct capture_file *file = &skim->group.files[i];
		uint64_t next_seq = 0;
		struct seq_range range;

		if (capture_file_kind(file, &range) == SEGMENT_SEALED && range.end <= skim->end_seq)
			continue;
		if (!rewind_to(skim, file))
			return false;
		if (find_end_frame(skim))
			break;
		if (!walk_file(skim, file, &next_seq, NULL, NULL))
			return false;
	}
	return true;
}

static bool add_up_sizes(struct skim *skim)
{
	struct file_status status;

	skim->capture.stored_bytes = skim->file_bytes;
	for (size_t i = 1; i < skim->group.count; i++) {
		if (path_status(skim->group.files[i].path, &status))
			return false;
		skim->capture.stored_bytes += status.bytes;
	}
	return true;
}

bool skim_begin(struct skim *skim, struct file_group group, const char *agent)
{
	struct capture *capture = &skim->capture;
	struct description description = capture->description;
	struct event_table last_events = capture->events;
	bool is_sound;

	description_empty(&description);
	*capture = (struct capture){ .name = group.files->path,
				     .files = group.count,
				     .description = description };
	text_copy(capture->agent, sizeof(capture->agent), agent);
	skim->group = group;
	skim->end_seq = 0;
	skim->file = NULL;
	is_sound = read_identity(skim) && read_preamble(skim) && add_up_sizes(skim) &&
		   find_last_time(skim) &&
		   !event_table_build(&capture->events, &capture->description, capture->name);
	/* Freed any sooner, its pages would go back to the kernel after each capture. */
	event_table_free(&last_events);
	return is_sound;
}

bool skim_notes(struct skim *skim, void (*take)(void *context, const struct piece *piece),
		void *context)
{
	uint64_t next_seq = 0;

	for (size_t i = 0; i < skim->group.count; i++)
		if (!walk_file(skim, &skim->group.files[i], &next_seq, take, context))
			return false;
	return true;
}

bool skim_description(struct skim *skim)
{
	if (!rewind_to(skim, skim->group.files))
		return false;
	while (next_frame(skim)) {
		uint32_t kind;

		if (skim->header.type != FRAME_DESCRIPTION)
			continue;
		kind = section_of_frame(skim);
		if (kind != SECTION_EVENTS && kind != SECTION_KALLSYMS && kind != SECTION_VDSO &&
		    !absorb_frame(skim))
			return false;
		if (skim->header.flags & FRAME_ENDS_DESCRIPTION)
			return true;
	}
	return false;
}
