// SPDX-License-Identifier: MIT
#include "agent/store/merge.h"

#include <errno.h>
#include <stdlib.h>

#include "agent/store/preamble.h"
#include "proto/base/text.h"

struct merge {
	struct file_group group;
	struct capture *capture;
	struct file_heap waiting;
	struct capture_file *current;
	bool failed, started, finished;
	/*
	 * A followed capture lacked its next frame, and its files get one more listing before that
	 * counts as a gap.
	 */
	bool retrying;
	const struct capture_file *last; /* This is the file in which a frame was last found. */

	uint64_t next_seq;
	/* In a capture of one file, gaps have reported this many of its stray bytes. */
	uint64_t reported_stray;
	/* The description is damaged, and the gap that says so has not been yielded yet. */
	bool damage_due;

	struct decoder decoder;
};

/*
 * Decides at which frame the capture starts. If the first file begins later than the capture did
 * and shows no sign of loss, it is taken for a later segment. The capture is then partial, and the
 * frames before it are not a gap.
 */
static void choose_start(struct merge *merge, const struct capture_file *first)
{
	struct capture *capture = merge->capture;

	capture->first_seq = capture->identity.first_seq;
	capture->partial = first && first->scan.header.seq > capture->first_seq &&
			   !first->scan.stray_bytes && !first->starts_with_hole;
	if (capture->partial)
		capture->first_seq = first->scan.header.seq;
	merge->next_seq = capture->first_seq;
	merge->capture->last_ns = capture->identity.start_ns;
	merge->damage_due = capture->description_damaged;
}

enum status merge_open(struct merge **opened, struct file_group group, struct capture *capture)
{
	struct merge *merge = calloc(1, sizeof(*merge));

	*opened = merge;
	if (!merge)
		return fail("out of memory");
	merge->group = group;
	merge->capture = capture;
	merge->decoder.scratch = malloc(codec_scratch_bytes(FRAME_MAX_RAW_BYTES));
	if (!merge->decoder.scratch || !file_heap_init(&merge->waiting, group.count))
		return fail("out of memory");
	capture->run = group.files->scan.header.run;
	capture->arriving = group.followed;
	for (size_t i = 0; i < group.count; i++)
		capture->arriving |= group.files[i].scan.growing || group.files[i].has_next_segment;
	if (preambles_read(group, &merge->decoder, capture, &merge->waiting))
		return STATUS_FAILED;
	choose_start(merge, file_heap_top(&merge->waiting));
	return STATUS_OK;
}

/* Moves a file on to a frame that is still wanted. Returns false if it has none. */
static bool advance(struct merge *merge, struct capture_file *file)
{
	const struct frame_header *header = &file->scan.header;

	while (capture_file_find(file, &merge->failed)) {
		bool duplicate =
			header->seq >= merge->capture->first_seq && header->seq < merge->next_seq;

		if (!frame_is_numbered(header) || duplicate)
			frame_scan_accept(&file->scan);
		else if (header->seq < merge->next_seq || merge->capture->ended)
			frame_scan_reject(&file->scan);
		else
			return true;
	}
	if (file->vanished && merge->started)
		say("%s was deleted before it could be read", file->path);
	return false;
}

/*
 * Returns the file that has the lowest frame number still wanted, positioned at that frame, or NULL
 * if no file has one.
 */
static struct capture_file *nearest_file(struct merge *merge)
{
	while (!merge->failed) {
		struct capture_file *file = merge->current, *other;
		bool has_frame = file && advance(merge, file);

		other = file_heap_top(&merge->waiting);
		if (has_frame && (file->scan.header.seq == merge->next_seq || !other ||
				  file->scan.header.seq <= other->scan.header.seq))
			return file;
		merge->current = other;
		if (file)
			capture_file_suspend(file);
		if (!other)
			break;
		file_heap_pop(&merge->waiting);
		if (has_frame)
			file_heap_push(&merge->waiting, file);
	}
	return NULL;
}

/*
 * With several files, another copy may fill in for damage, so only missing frames make a gap. In a
 * capture of one file, stray bytes always make one.
 */
static bool has_unreported_stray(const struct merge *merge)
{
	return merge->group.count == 1 &&
	       merge->group.files->scan.stray_bytes > merge->reported_stray;
}

static void make_gap(struct merge *merge, struct piece *piece, enum gap_cause cause,
		     uint64_t frames, uint64_t until_ns)
{
	*piece = piece_of_unknown_gap(cause);
	piece->time_ns = until_ns;
	piece->gap.since_ns = merge->capture->last_ns;
	piece->gap.occurrences = (uint32_t)MIN(frames, UINT32_MAX);
	merge->reported_stray = merge->group.files->scan.stray_bytes;
	merge->damage_due = false;
}

/* Returns false for a frame whose checksums are right but whose content is malformed. */
static bool take_frame(struct merge *merge, struct frame_scan *scan, struct piece *piece)
{
	if (!decoder_piece(&merge->decoder, scan, piece)) {
		frame_scan_reject(scan);
		return false;
	}
	merge->next_seq++;
	merge->capture->last_ns = piece->time_ns;
	merge->capture->frames++;
	merge->capture->stored_bytes += frame_bytes(&scan->header);
	merge->capture->ended = piece->type == FRAME_END;
	if (merge->capture->ended)
		merge->waiting.count = 0;
	frame_scan_accept(scan);
	return true;
}

static void report_harmless_damage(const struct merge *merge)
{
	for (size_t i = 0; i < merge->group.count; i++) {
		const struct capture_file *file = &merge->group.files[i];

		if (file->scan.stray_bytes)
			say("%s has %s of damage, but no frame is missing from the capture",
			    file->path, size_text(file->scan.stray_bytes).text);
	}
}

/*
 * Whether files with no end frame stop at the end of a segment, and so have not been cut. A sealed
 * segment's name says where it should end, and only that tells a capture's first segment from a
 * truncated file. A folder that holds the start of a capture is expected to hold its end too.
 */
static bool ends_as_segment(const struct merge *merge)
{
	const struct capture_file *last = merge->last ? merge->last : merge->group.files;
	bool partial = merge->capture->partial;
	struct seq_range range;

	if (capture_file_kind(last, &range) == SEGMENT_SEALED)
		return range.end == merge->next_seq && (partial || !last->in_folder);
	return partial && merge->group.count == 1 && !last->in_folder;
}

/* This is called once no file has another frame. Returns true if it made piece a last gap. */
static bool finish(struct merge *merge, struct piece *piece)
{
	struct capture *capture = merge->capture;
	/* A description that is still arriving is incomplete, but not damaged. */
	bool damaged = (merge->damage_due && !capture->arriving) || has_unreported_stray(merge);

	merge->finished = true;
	capture->arriving &= !capture->ended;
	if (capture->arriving && !damaged)
		return false;
	if (damaged || (!capture->ended && !ends_as_segment(merge))) {
		make_gap(merge, piece,
			 capture->ended || capture->arriving ? GAP_DAMAGE : GAP_MISSING_TAIL, 0,
			 merge->capture->last_ns);
		return true;
	}
	capture->partial |= !capture->ended;
	if (!capture->damaged)
		report_harmless_damage(merge);
	return false;
}

int merge_next(struct merge *merge, struct piece *piece)
{
	struct capture_file *file;

	while (!merge->finished && (file = nearest_file(merge))) {
		const struct frame_header *header = &file->scan.header;
		uint64_t missing;

		/* The first segments may have been deleted since the merge was opened. */
		if (!merge->started)
			choose_start(merge, file);
		merge->started = true;
		missing = header->seq - merge->next_seq;
		/*
		 * The missing frames may have reached another store since it was listed, so list
		 * the files once more before reporting a gap.
		 */
		merge->retrying = missing && merge->group.followed && !merge->retrying;
		if (merge->retrying) {
			capture_file_suspend(file);
			return 0;
		}
		merge->last = file;
		if (missing || merge->damage_due || has_unreported_stray(merge)) {
			make_gap(merge, piece, GAP_DAMAGE, missing, header->time_ns);
			merge->next_seq = header->seq;
			return 1;
		}
		if (take_frame(merge, &file->scan, piece))
			return 1;
	}
	if (merge->failed)
		return -EIO;
	return !merge->finished && finish(merge, piece);
}

void merge_skip_data(struct merge *merge)
{
	merge->decoder.skips_data = true;
}

uint64_t merge_wanted(const struct merge *merge)
{
	return merge->next_seq;
}

enum status merge_resume(struct merge *merge, struct capture_file *files, size_t count)
{
	merge->last = merge->current = NULL;
	merge->finished = false;
	file_heap_free(&merge->waiting);
	if (!file_heap_init(&merge->waiting, count + 1))
		return fail("out of memory");
	for (size_t i = 0; i < count; i++) {
		if (advance(merge, &files[i]))
			file_heap_push(&merge->waiting, &files[i]);
		capture_file_suspend(&files[i]);
	}
	return merge->failed ? STATUS_FAILED : STATUS_OK;
}

void merge_close(struct merge *merge)
{
	if (!merge)
		return;
	if (merge->current)
		capture_file_suspend(merge->current);
	file_heap_free(&merge->waiting);
	free(merge->decoder.scratch);
	free(merge);
}
