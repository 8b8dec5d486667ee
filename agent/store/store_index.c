// SPDX-License-Identifier: MIT
#include "agent/store/store_index.h"

#include <errno.h>
#include <stdlib.h>

#include "agent/base/array.h"
#include "platform/fs/folder.h"

bool is_capture_folder(const char *path)
{
	struct capture_id id;
	struct folder folder;
	const char *name;

	if (!capture_id_of_name(path_name(path), &id))
		return false;
	folder_open(&folder, path);
	while ((name = folder_next(&folder)) && !ends_with(name, ".axt"))
		continue;
	folder_close(&folder);
	return name;
}

static enum status add_agent(struct store_index *index, const char *path)
{
	struct agent_folder *agent = calloc(1, sizeof(*agent) + strlen(path) + 1);
	char resolved[PATH_MAX];

	if (!agent)
		return fail("out of memory listing %s", path);
	memcpy(agent->path, path, strlen(path) + 1);
	text_copy(agent->name, sizeof(agent->name),
		  path_name(path_resolve(path, resolved) ? path : resolved));
	agent->next = index->agents;
	index->agents = agent;
	return STATUS_OK;
}

/* Once a folder is seen to hold one capture, its other ids are not looked into. */
static enum status claim_entry(void *context, const char *path, const char *name, bool *claimed)
{
	struct store_index *index = context;
	struct capture_folder *folders;
	struct capture_id id;
	char child[PATH_MAX];

	if (!capture_id_of_name(name, &id))
		return STATUS_OK;
	if (!index->agents || strcmp(index->agents->path, path) != 0) {
		if (path_join(child, path, name) || !is_capture_folder(child))
			return STATUS_OK;
		if (add_agent(index, path))
			return STATUS_FAILED;
	}
	if (index->count == STORE_INDEX_MAX_FOLDERS)
		return fail("more than %d captures: name a folder further down",
			    STORE_INDEX_MAX_FOLDERS);
	folders = array_with_room(index->folders, index->count, sizeof(*folders));
	if (!folders)
		return fail("out of memory listing %s", path);
	index->folders = folders;
	index->folders[index->count++] = (struct capture_folder){ index->agents, id };
	*claimed = true;
	return STATUS_OK;
}

static int compare_folders(const void *left, const void *right)
{
	const struct capture_folder *a = left, *b = right;
	int agents = a->agent == b->agent ? 0 : strcmp(a->agent->name, b->agent->name);

	return agents ? agents : memcmp(&a->id, &b->id, sizeof(a->id));
}

enum status store_index_build(struct store_index *index, char *const *paths, size_t path_count)
{
	enum status status;

	*index = (struct store_index){ 0 };
	status = catalog_build_unclaimed(&index->others, paths, path_count, claim_entry, index);
	if (!status && index->count)
		qsort(index->folders, index->count, sizeof(*index->folders), compare_folders);
	return status;
}

void store_index_free(struct store_index *index)
{
	while (index->agents) {
		struct agent_folder *agent = index->agents;

		index->agents = agent->next;
		free(agent);
	}
	free(index->folders);
	catalog_free(&index->others);
}

size_t store_index_copies(const struct store_index *index, size_t at)
{
	const struct capture_folder *first = &index->folders[at];
	size_t copies = 1;

	if (at && !compare_folders(first - 1, first))
		return 0;
	while (at + copies < index->count && !compare_folders(first, first + copies))
		copies++;
	return copies;
}

static int name_folder(char path[PATH_MAX], const struct capture_folder *folder)
{
	char id[CAPTURE_ID_TEXT_SIZE];

	capture_id_text(&folder->id, id);
	return path_join(path, folder->agent->path, id);
}

static bool add_segments(struct file_list *list, const char *path)
{
	struct seq_range range;
	struct capture_id id;
	struct folder folder;
	char child[PATH_MAX];
	const char *name;

	folder_open(&folder, path);
	while ((name = folder_next(&folder)) && !capture_id_of_name(name, &id))
		if (ends_with(name, ".axt") &&
		    (segment_kind(name, &range) == SEGMENT_NONE || path_join(child, path, name) ||
		     !file_list_add(list, child, true)))
			break;
	folder_close(&folder);
	return !name && !folder.error;
}

static int compare_names(const void *left, const void *right)
{
	const struct capture_file *a = left, *b = right;
	int names = strcmp(path_name(a->path), path_name(b->path));

	return names ? names : strcmp(a->path, b->path);
}

bool store_index_list(const struct store_index *index, size_t at, struct file_list *list)
{
	char path[PATH_MAX];

	file_list_empty(list);
	for (size_t end = at + store_index_copies(index, at); at < end; at++)
		if (name_folder(path, &index->folders[at]) || !add_segments(list, path))
			return false;
	if (list->count > 1)
		qsort(list->files, list->count, sizeof(*list->files), compare_names);
	return true;
}

enum status store_index_catalog(const struct store_index *index, size_t at, struct catalog *catalog)
{
	size_t copies = store_index_copies(index, at), count = 0;
	char(*names)[PATH_MAX] = calloc(copies + 1, sizeof(*names));
	char **paths = calloc(copies + 1, sizeof(*paths));
	enum status status = names && paths ? STATUS_OK : fail("out of memory");

	*catalog = (struct catalog){ 0 };
	for (size_t i = 0; i < copies && !status; i++) {
		struct file_status unused;

		if (name_folder(names[i], &index->folders[at + i]) ||
		    path_status(names[i], &unused) != -ENOENT)
			paths[count++] = names[i];
	}
	if (count)
		status = catalog_build(catalog, paths, count);
	free(names);
	free(paths);
	return status;
}
