/* SPDX-License-Identifier: MIT */
/* One file of a capture. In a live store it may grow, be renamed or be deleted at any time. */
#ifndef AUXTAP_AGENT_STORE_CAPTURE_FILE_H
#define AUXTAP_AGENT_STORE_CAPTURE_FILE_H

#include "agent/store/frame_scan.h"
#include "agent/store/segment_name.h"
#include "proto/format/section.h"

struct capture_file {
	char *path;	 /* It changes in place when the segment is sealed. */
	bool in_folder;	 /* Found beneath a folder, and not named itself. */
	bool vanished;	 /* Deleted since it was found. It reads as ended. */
	bool has_sequel; /* A collector has just begun another segment beside it. */
	bool starts_with_hole;
	bool is_perf_data;
	bool has_id;
	struct capture_id id;
	uint64_t first_seq, start_wall_ns; /* Of its capture, if it has an id. */
	/* scan.input is NULL while the file is suspended. A stream cannot be, and stays open. */
	struct frame_scan scan;
	uint64_t suspended_at;
};

/* It starts suspended. Free it either way. */
enum status capture_file_init(struct capture_file *file, const char *path, bool in_folder);
void capture_file_free(struct capture_file *file);

/* What its name says. */
enum segment_kind capture_file_kind(const struct capture_file *file, struct seq_range *range);
/* Whether a collector is writing it. It must not be suspended. */
bool capture_file_is_arriving(const struct capture_file *file);

/* Suspending gives up the descriptor and the window, but keeps the place and scan.header. */
void capture_file_suspend(struct capture_file *file);
#define capture_file_park capture_file_suspend
/* One that has vanished stays suspended. */
enum status capture_file_resume(struct capture_file *file);
/* Resumes it, and stops at a frame. Returns false at the end, with *failed set for an error. */
bool capture_file_find(struct capture_file *file, bool *failed);

#endif
