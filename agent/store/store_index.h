/* SPDX-License-Identifier: MIT */
/* The captures of stores, known by the names of their folders alone: STORE/AGENT/ID. */
#ifndef AUXTAP_AGENT_STORE_STORE_INDEX_H
#define AUXTAP_AGENT_STORE_STORE_INDEX_H

#include <limits.h>

#include "agent/store/catalog.h"

#define STORE_INDEX_MAX_FOLDERS 10000000

struct agent_folder {
	struct agent_folder *next;
	char name[NAME_MAX + 1];
	char path[];
};

struct capture_folder {
	const struct agent_folder *agent;
	struct capture_id id;
};

struct store_index {
	/* By the agent's name and the id, so that the folders of one capture are together. */
	struct capture_folder *folders;
	size_t count;
	struct agent_folder *agents;
	struct catalog others; /* Whatever lies in no such folder. */
};

/* Finds at least one capture, or fails. Free the index either way. */
enum status store_index_build(struct store_index *index, char *const *paths, size_t path_count);
void store_index_free(struct store_index *index);

/* How many folders hold the capture whose first folder this is, or 0 if it is not the first. */
size_t store_index_copies(const struct store_index *index, size_t at);
/*
 * Sets list to the .axt files of those folders, in the order of their names. Returns false, and
 * leaves the message to a catalog, if a folder cannot be listed or holds more than segments.
 */
bool store_index_list(const struct store_index *index, size_t at, struct file_list *list);
/* Like catalog_build() for those folders. It is empty if retention has deleted them. */
enum status store_index_catalog(const struct store_index *index, size_t at,
				struct catalog *catalog);

/*
 * Whether the path ends in an id and has an .axt file. An agent's folder has none, though it may be
 * named by a machine id, which looks the same.
 */
bool is_capture_folder(const char *path);

#endif
