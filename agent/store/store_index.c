// SPDX-License-Identifier: MIT
#include "agent/store/store_index.h"

#include <errno.h>
#include <stdlib.h>

#include "platform/fs/folder.h"

bool capture_id_of_name(const char *name, struct capture_id *id)
{
	if (strspn(name, "0123456789abcdef") != CAPTURE_ID_TEXT_SIZE - 1 ||
	    name[CAPTURE_ID_TEXT_SIZE - 1])
		return false;
	for (size_t i = 0; i < CAPTURE_ID_BYTES; i++) {
		const char *digits = (char[]){ name[2 * i], name[2 * i + 1], '\0' };
		uint64_t byte;

		take_number(&digits, 16, &byte);
		id->bytes[i] = (uint8_t)byte;
	}
	return true;
}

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
	memcpy(agent->path, path, strlen(path));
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
	if (index->count == index->capacity) {
		struct capture_folder *folders;

		if (index->count >= STORE_INDEX_MAX_FOLDERS)
			return fail("more than %d captures: name a folder further down",
				    STORE_INDEX_MAX_FOLDERS);
		index->capacity = MIN(2 * index->capacity + 1, STORE_INDEX_MAX_FOLDERS);
		folders = reallocarray(index->folders, index->capacity, sizeof(*folders));
		if (!folders)
			return fail("out of memory listing %s", path);
		index->folders = folders;
	}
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
	size_t end = at + 1;

	while (end < index->count && !compare_folders(&index->folders[at], &index->folders[end]))
		end++;
	return end - at;
}

enum status capture_folder_list(const struct capture_folder *folder, struct file_list *list)
{
	char id[CAPTURE_ID_TEXT_SIZE], path[PATH_MAX], child[PATH_MAX], *names = NULL;
	enum status status = STATUS_OK;
	int error;

	capture_id_text(&folder->id, id);
	error = path_join(path, folder->agent->path, id);
	if (!error)
		error = folder_snapshot(path, &names);
	if (!error)
		for_each_folder_name(name, names)
			if (!status && ends_with(name, ".axt") &&
			    !(error = path_join(child, path, name)) &&
			    !file_list_add(list, child, true))
				status = STATUS_FAILED;
	free(names);
	if (error && error != -ENOENT && error != -ENOTDIR)
		return fail("cannot list %s: %s", path, error_text(error));
	return status;
}
