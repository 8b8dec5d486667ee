// SPDX-License-Identifier: MIT
#include "agent/store/preamble.h"

#include <errno.h>

#include "proto/base/text.h"

struct preambles {
	struct file_group group;
	struct decoder *decoder;
	struct capture *capture;
	bool failed;
	uint64_t description_frames, description_frames_seen;
	uint8_t description_seen[MAX_DESCRIPTION_FRAMES / 8];
};

static bool description_is_whole(const struct preambles *preambles)
{
	const struct description *description = &preambles->capture->description;

	for (size_t i = 0; i < description->count; i++)
		if (description->sections[i].bytes < description->sections[i].expected_bytes)
			return false;
	return preambles->description_frames &&
	       preambles->description_frames_seen == preambles->description_frames;
}

static void absorb_description_frame(struct preambles *preambles, struct frame_scan *scan)
{
	uint64_t seq = scan->header.seq;
	uint8_t bit = (uint8_t)(1 << seq % 8);
	struct frame frame;

	if (seq >= MAX_DESCRIPTION_FRAMES || !decoder_frame(preambles->decoder, scan, &frame) ||
	    description_absorb(&preambles->capture->description, &frame)) {
		frame_scan_reject(scan);
		return;
	}
	if (!(preambles->description_seen[seq / 8] & bit)) {
		preambles->description_seen[seq / 8] |= bit;
		preambles->description_frames_seen++;
		preambles->capture->stored_bytes += frame_bytes(&scan->header);
	}
	if (scan->header.flags & FRAME_ENDS_DESCRIPTION)
		preambles->description_frames = seq + 1;
	frame_scan_accept(scan);
}

/* Reads what precedes a file's numbered frames. Returns whether it has any. */
static bool read_preamble(struct preambles *preambles, struct capture_file *file)
{
	bool wanted = !description_is_whole(preambles),
	     wants_receipt = !preambles->capture->has_receipt;

	while (capture_file_find(file, &preambles->failed) &&
	       !frame_is_numbered(&file->scan.header)) {
		file->starts_with_hole |= file->scan.header.type == FRAME_HOLE;
		if (wants_receipt && file->scan.header.type == FRAME_RECEIPT)
			capture_take_receipt(preambles->capture,
					     (struct span){ frame_scan_body(&file->scan),
							    file->scan.header.meta_bytes });
		if (wanted && file->scan.header.type == FRAME_DESCRIPTION)
			absorb_description_frame(preambles, &file->scan);
		else
			frame_scan_accept(&file->scan);
	}
	return file->scan.found;
}

/*
 * A part of a section is accepted only after the parts before it. A later file may have supplied
 * those, so the earlier files are read again.
 */
static void reread_preambles(struct preambles *preambles)
{
	for (size_t i = 0; i < preambles->group.count && !description_is_whole(preambles); i++) {
		const struct capture_file *file = &preambles->group.files[i];
		struct capture_file again = { .path = file->path, .in_folder = file->in_folder };

		if (file->scan.input || preambles->failed)
			continue;
		read_preamble(preambles, &again);
		capture_file_suspend(&again);
	}
}

enum status preambles_read(struct file_group group, struct decoder *decoder,
			   struct capture *capture, struct file_heap *waiting)
{
	struct preambles preambles = { .group = group, .decoder = decoder, .capture = capture };
	struct cursor identity;
	size_t vanished = 0;

	for (size_t i = 0; i < group.count && !preambles.failed; i++) {
		struct capture_file *file = &group.files[i];

		if (read_preamble(&preambles, file))
			file_heap_push(waiting, file);
		capture_file_suspend(file);
		vanished += file->vanished;
	}
	reread_preambles(&preambles);
	if (vanished == group.count)
		return fail("%s was deleted before it could be read", capture->name);
	if (capture->description.error == -EFBIG)
		return fail("the description of %s is past the limit of %s or %d sections",
			    capture->name, size_text(DESCRIPTION_MAX_BYTES).text,
			    DESCRIPTION_MAX_SECTIONS);
	if (capture->description.error)
		return fail("out of memory for the description of %s", capture->name);
	identity = cursor_over(description_find(&capture->description, SECTION_IDENTITY, 0));
	capture->has_id = !identity_take(&identity, &capture->identity);
	capture->description_damaged = !description_is_whole(&preambles);
	return preambles.failed ? STATUS_FAILED : STATUS_OK;
}
