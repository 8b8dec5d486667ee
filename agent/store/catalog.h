/* SPDX-License-Identifier: MIT */
/* Sorts the files and folders on a command line into captures. */
#ifndef AUXTAP_AGENT_STORE_CATALOG_H
#define AUXTAP_AGENT_STORE_CATALOG_H

#include "agent/store/capture_file.h"

#define CATALOG_MAX_FILES 1000000
#define CATALOG_MAX_DEPTH 32

/* The files of one capture. A perf.data file is always alone. */
struct file_group {
	struct capture_file *files;
	size_t count;
	bool followed; /* More files may come. */
};

/* Sets *claimed to keep a folder's entry, and all beneath it, out of a catalog. */
typedef enum status entry_claim(void *claimant, const char *folder, const char *name,
				bool *claimed);

struct catalog {
	struct file_list list;
	struct file_group *captures; /* In the order of their paths. */
	size_t capture_count;
	bool followed, to_store;
	entry_claim *claim;
	void *claimant;
	size_t claimed;
};

/* Finds at least one capture, or fails. Free the catalog either way. */
enum status catalog_build(struct catalog *catalog, char *const *paths, size_t path_count);
/*
 * Like catalog_build(), but a window in a ring file keeps its id, and becomes a capture of its own
 * beside the history that follows it.
 */
enum status catalog_build_to_store(struct catalog *catalog, char *const *paths, size_t path_count);
/*
 * Like catalog_build(), for a reader that follows a capture as it arrives. Any file that is not
 * sealed may grow, and finding no capture yet is not an error.
 */
enum status catalog_build_followed(struct catalog *catalog, char *const *paths, size_t path_count);
/* Like catalog_build(), but it offers each entry of a folder to claim(), and may end up empty. */
enum status catalog_build_unclaimed(struct catalog *catalog, char *const *paths, size_t path_count,
				    entry_claim *claim, void *claimant);
/* Fails if the output path is one of the catalog's files. */
enum status catalog_protect(const struct catalog *catalog, const char *output);
void catalog_free(struct catalog *catalog);

#endif
