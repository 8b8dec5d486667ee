/* SPDX-License-Identifier: MIT */
/* Sorts the files and folders on a command line into captures. */
#ifndef AUXTAP_AGENT_ANALYZE_CATALOG_H
#define AUXTAP_AGENT_ANALYZE_CATALOG_H

#include "agent/analyze/frame_scan.h"
#include "proto/section.h"

#define CATALOG_MAX_FILES 1000000
#define CATALOG_MAX_DEPTH 32

struct capture_file {
	char *path;
	bool in_folder; /* Found beneath a folder, and not named itself. */
	bool starts_with_hole;
	bool is_perf_data;
	bool has_id;
	struct capture_id id;
	uint64_t first_seq; /* Of its capture, if it has an id. */
	/* scan.input is NULL while the file is parked. A stream cannot be, and stays open. */
	struct frame_scan scan;
	uint64_t parked_at;
};

/* The files of one capture. A perf.data file is always alone. */
struct file_group {
	struct capture_file *files;
	size_t count;
};

struct catalog {
	struct capture_file *files;
	size_t count, capacity;
	struct file_group *captures; /* In the order of their paths. */
	size_t capture_count;
};

/* Finds at least one capture, or fails. Free the catalog either way. */
enum status catalog_build(struct catalog *catalog, char *const *paths, size_t path_count);
void catalog_free(struct catalog *catalog);

/* Parking gives up the descriptor and the window, but keeps the place and scan.header. */
void capture_file_park(struct capture_file *file);
enum status capture_file_resume(struct capture_file *file);

#endif
