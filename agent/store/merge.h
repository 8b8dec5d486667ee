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

/* Fills in capture's identity, description and counts. Close it even if this fails. */
enum status merge_open(struct merge **opened, struct file_group group, struct capture *capture);
/*
 * Yields a piece for each numbered frame, of whatever type, and for each gap that it finds.
 * Returns 1, 0 at the end, or a reported error.
 */
int merge_next(struct merge *merge, struct piece *piece);
/* From now on, trace and records are checked by their sums alone, and come as empty pieces. */
void merge_skim(struct merge *merge);
/* The number of the first frame that it still wants. */
uint64_t merge_wanted(const struct merge *merge);
/* After the end of a followed capture's files: goes on with these, which it borrows instead. */
enum status merge_resume(struct merge *merge, struct capture_file *files, size_t count);
void merge_close(struct merge *merge);

#endif
