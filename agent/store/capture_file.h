/* SPDX-License-Identifier: MIT */
/* One file of a capture. In a live store it may grow, be renamed or be deleted at any time. */
#ifndef AUXTAP_AGENT_STORE_CAPTURE_FILE_H
#define AUXTAP_AGENT_STORE_CAPTURE_FILE_H

#include "agent/store/frame_scan.h"
#include "agent/store/segment_name.h"
#include "proto/format/section.h"

struct capture_file {
	char *path; /* The path is rewritten in place when the segment is sealed. */
	/* The file was found in a folder, and was not named on the command line. */
	bool in_folder;
	/* The file was deleted after it was listed. It reads as if it had ended. */
	bool vanished;
	bool has_next_segment; /* A collector has just begun another segment beside it. */
	bool starts_with_hole;
	bool is_perf_data;
	bool has_id;
	struct capture_id id;
	/* These are the capture's, and are set only with has_id. */
	uint64_t first_seq, start_wall_ns;
	/*
	 * scan.input is NULL while the file is suspended. Pipes, stdin and scratch copies cannot be
	 * opened again, so they are never suspended.
	 */
	struct frame_scan scan;
	uint64_t suspended_at;
};

/* Start from all zeros. */
struct file_list {
	struct capture_file *files;
	size_t count;
};

/* Adds a suspended file. Returns it, or NULL after an error that it has reported. */
struct capture_file *file_list_add(struct file_list *list, const char *path, bool in_folder);
/* Frees the files, and keeps the list for others. */
void file_list_empty(struct file_list *list);
void file_list_free(struct file_list *list);
void capture_file_free(struct capture_file *file);

/* Tells from the file's name whether it is a segment, and which frames it holds. */
enum segment_kind capture_file_kind(const struct capture_file *file, struct seq_range *range);
/* Whether a collector is still writing the file. The file must not be suspended. */
bool capture_file_is_arriving(const struct capture_file *file);

/* Closes the descriptor and frees the read buffer, but keeps the position and scan.header. */
void capture_file_suspend(struct capture_file *file);
/* Opens a suspended file again at its position. A file that was deleted stays suspended. */
enum status capture_file_resume(struct capture_file *file);
/*
 * Resumes the file and moves to its next frame. Returns false at the end of the file, and also
 * after an error, which sets *failed.
 */
bool capture_file_find(struct capture_file *file, bool *failed);

#endif
