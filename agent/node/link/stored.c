// SPDX-License-Identifier: MIT
#include "agent/node/link/stored.h"

#include <stdlib.h>

#include "proto/exchange/receiver.h"

static struct span found_frame(const struct frame_scan *scan)
{
	return (struct span){ scan->input->unread, frame_bytes(&scan->header) };
}

static void append(struct stored *stored, struct stored_description *description, struct span frame)
{
	size_t bytes = description->bytes + frame.bytes;

	if (stored->failed)
		return;
	if (bytes > description->capacity) {
		uint8_t *grown = bytes > RECEIVER_MAX_DESCRIPTION_BYTES
					 ? NULL
					 : realloc(description->frames, 2 * bytes);

		if (!grown) {
			say("the description of %s is too large", stored->group.files->path);
			stored->failed = true;
			return;
		}
		description->frames = grown;
		description->capacity = 2 * bytes;
	}
	memcpy(description->frames + description->bytes, frame.data, frame.bytes);
	description->bytes = bytes;
}

/*
 * Adds an empty frame in the place of a lost part of the description. A collector refuses a
 * description with a part missing, and readers report an empty part as damage.
 */
static void add_placeholder(struct stored *stored, struct stored_description *description,
			    uint8_t flags)
{
	struct frame_header header = { .type = FRAME_DESCRIPTION,
				       .flags = flags,
				       .run = stored->run,
				       .seq = description->count++ };
	uint8_t encoded[FRAME_HEADER_BYTES];

	frame_header_encode(&header, encoded);
	append(stored, description, (struct span){ encoded, sizeof(encoded) });
	description->lost++;
}

static struct stored_description read_description(struct stored *stored, struct capture_file *file)
{
	const struct frame_header *header = &file->scan.header;
	struct stored_description description = { 0 };
	bool ended = false;

	for (; capture_file_find(file, &stored->failed) && !frame_is_numbered(header);
	     frame_scan_accept(&file->scan)) {
		if (ended || header->type >= FRAME_FIRST_MESSAGE)
			continue;
		if (header->type == FRAME_DESCRIPTION) {
			if (header->seq < description.count ||
			    header->seq >= MAX_DESCRIPTION_FRAMES)
				continue;
			while (description.count < header->seq)
				add_placeholder(stored, &description, 0);
			description.count++;
			ended = header->flags & FRAME_ENDS_DESCRIPTION;
		}
		append(stored, &description, found_frame(&file->scan));
	}
	if (!ended)
		add_placeholder(stored, &description, FRAME_ENDS_DESCRIPTION);
	return description;
}

static void keep_better(struct stored_description *best, struct stored_description other)
{
	bool better = !best->count || other.count - other.lost > best->count - best->lost;

	free(better ? best->frames : other.frames);
	if (better)
		*best = other;
}

enum status stored_open(struct stored *stored, struct file_group group)
{
	const struct capture_file *first;

	*stored = (struct stored){ .group = group, .run = group.files->scan.header.run };
	if (group.files->has_id)
		stored->id = group.files->id;
	else
		memcpy(stored->id.bytes, &stored->run, sizeof(stored->run));
	if (!file_heap_init(&stored->waiting, group.count))
		return fail("out of memory");
	for (size_t i = 0; i < group.count && !stored->failed; i++) {
		keep_better(&stored->description, read_description(stored, &group.files[i]));
		if (group.files[i].scan.found)
			file_heap_push(&stored->waiting, &group.files[i]);
		/* A lone file stays open, so that it is sent whole even if it is removed now. */
		if (group.count > 1)
			capture_file_suspend(&group.files[i]);
	}
	first = file_heap_top(&stored->waiting);
	stored->first_seq = stored->next_seq = first ? first->scan.header.seq : 0;
	return stored->failed ? STATUS_FAILED : STATUS_OK;
}

bool stored_has_vanished(const struct stored *stored)
{
	for (size_t i = 0; i < stored->group.count; i++)
		if (!stored->group.files[i].vanished)
			return false;
	return true;
}

/* Whether the file has a frame that is still wanted. */
static bool skip_to_wanted(struct stored *stored, struct capture_file *file)
{
	const struct frame_header *header = &file->scan.header;

	for (; capture_file_find(file, &stored->failed); frame_scan_accept(&file->scan))
		if (frame_is_numbered(header) && header->seq >= stored->next_seq &&
		    header->seq != UINT64_MAX)
			return true;
	return false;
}

struct span stored_next(struct stored *stored)
{
	while (!stored->failed && !stored->ended) {
		struct capture_file *file = stored->current,
				    *other = file_heap_top(&stored->waiting);
		bool wanted = file && skip_to_wanted(stored, file);
		uint64_t seq = wanted ? file->scan.header.seq : 0;

		if (wanted &&
		    (seq == stored->next_seq || !other || seq <= other->scan.header.seq)) {
			stored->missing += seq - stored->next_seq;
			stored->next_seq = seq + 1;
			stored->ended = file->scan.header.type == FRAME_END;
			return found_frame(&file->scan);
		}
		if (!other)
			break;
		file_heap_pop(&stored->waiting);
		stored->current = other;
		if (file)
			capture_file_suspend(file);
		if (wanted)
			file_heap_push(&stored->waiting, file);
	}
	return (struct span){ 0 };
}

/* Whether the file is a segment or a spooled part, which rightly lacks the capture's end. */
static bool is_segment(const struct stored *stored)
{
	struct seq_range range;

	if (stored->current && capture_file_kind(stored->current, &range) == SEGMENT_SEALED)
		return range.end == stored->next_seq;
	return (stored->current && stored->current->scan.growing) ||
	       stored->first_seq > stored->group.files->first_seq;
}

enum status stored_report(const struct stored *stored, const char *name)
{
	/* Among several files, damage that another copy fills is no loss. */
	bool stray = stored->group.count == 1 && stored->group.files->scan.stray_bytes;
	bool cut = !stored->ended && !is_segment(stored);

	if (stored->failed)
		return STATUS_FAILED;
	if (!stray && !cut && !stored->missing && !stored->description.lost)
		return STATUS_OK;
	say("%s is cut or damaged, and only its intact frames were sent; auxtap info has more",
	    name);
	return STATUS_LOSS;
}

void stored_close(struct stored *stored)
{
	for (size_t i = 0; i < stored->group.count; i++)
		capture_file_suspend(&stored->group.files[i]);
	file_heap_free(&stored->waiting);
	free(stored->description.frames);
}
