/* SPDX-License-Identifier: MIT */
/*
 * Merges the .axt files of one capture by sequence number. One file is open at a time: it is read
 * for as long as it has the next frame, and the others wait in a heap, by their next number.
 */
#ifndef AUXTAP_AGENT_STORE_MERGE_H
#define AUXTAP_AGENT_STORE_MERGE_H

#include "agent/store/capture.h"
#include "agent/store/catalog.h"
#include "agent/store/piece.h"

struct merge;

/* Fills in the capture's identity, description and counts. Close the merge even if this fails. */
enum status merge_open(struct merge **opened, struct file_group group, struct capture *capture);
/*
 * Yields a piece for each numbered frame, of whatever type, and for each gap that it finds.
 * Returns 1, 0 at the end, or a reported error.
 */
int merge_next(struct merge *merge, struct piece *piece);
/* From now on, AUX and record frames are only checksummed, and yield empty pieces. */
void merge_skip_data(struct merge *merge);
/* The number of the first frame that it still wants. */
uint64_t merge_wanted(const struct merge *merge);
/*
 * Continues a followed capture from a new list of files, once the old ones have run out. It borrows
 * the files.
 */
enum status merge_resume(struct merge *merge, struct capture_file *files, size_t count);
void merge_close(struct merge *merge);

#endif
