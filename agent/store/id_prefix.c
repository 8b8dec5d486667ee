// SPDX-License-Identifier: MIT
#include "agent/store/id_prefix.h"

#include <stdlib.h>
#include <strings.h>

#include "agent/store/store_index.h"
#include "platform/fs/folder.h"

#define MAX_FOLDERS	 64 /* Of one capture. Each store that has it has one. */
#define SHOWN_CANDIDATES 10

struct path_list {
	char **paths; /* It ends in NULL. */
	size_t count;
	bool failed;
};

struct search {
	const char *prefix;
	struct path_list *found;
	size_t first; /* Its own paths in found start here. */
	size_t matches;
	bool is_ambiguous;
};

static void add_path(struct path_list *list, const char *path)
{
	char **paths = reallocarray(list->paths, list->count + 2, sizeof(*paths));
	char *copy = paths ? strdup(path) : NULL;

	list->paths = paths ? paths : list->paths;
	list->failed |= !copy;
	if (copy) {
		paths[list->count++] = copy;
		paths[list->count] = NULL;
	}
}

/* Copies a path without the slashes at its end, which a shell's completion leaves. */
static const char *trimmed(char copy[PATH_MAX], const char *path)
{
	text_copy(copy, PATH_MAX, path);
	for (size_t end = strlen(copy); end > 1 && copy[end - 1] == '/';)
		copy[--end] = '\0';
	return copy;
}

static bool ends_in_prefix(const char *path)
{
	const char *name = path_name(path);
	size_t digits = strspn(name, "0123456789abcdefABCDEF");

	return digits && digits < CAPTURE_ID_TEXT_SIZE && !name[digits] && !path_exists(path);
}

static bool is_place_to_search(const char *path)
{
	struct file_status status;

	return !path_status(path, &status) && status.type == FILE_FOLDER &&
	       !is_capture_folder(path);
}

static void add_match(struct search *search, const char *path)
{
	struct path_list *found = search->found;

	if (found->count > search->first)
		search->is_ambiguous |=
			strcmp(path_name(found->paths[search->first]), path_name(path)) != 0;
	if (search->matches++ < MAX_FOLDERS)
		add_path(found, path);
}

/* The place may be a store or an agent's folder. Only what matches is looked into. */
static enum status search_place(struct search *search, const char *place, bool may_be_store)
{
	enum status status = STATUS_OK;
	char path[PATH_MAX];
	struct folder folder;
	struct capture_id id;
	const char *name;

	folder_open(&folder, place);
	while (!status && (name = folder_next(&folder))) {
		bool matches = !strncasecmp(name, search->prefix, strlen(search->prefix));

		if ((!matches && !may_be_store) || !strcmp(name, "lost+found") ||
		    path_join(path, place, name))
			continue;
		if (capture_id_of_name(name, &id) && is_capture_folder(path)) {
			may_be_store = false;
			if (matches)
				add_match(search, path);
		} else if (may_be_store && is_place_to_search(path)) {
			status = search_place(search, path, false);
		}
	}
	folder_close(&folder);
	if (folder.error)
		return fail("cannot list %s: %s", place, error_text(folder.error));
	return status;
}

static enum status check_matches(const struct search *search, const char *word, const char *place)
{
	const struct path_list *found = search->found;

	if (!search->matches) {
		say("cannot open %s: there is no such file, and no capture in %s has an id that starts with %s",
		    word, place, search->prefix);
		hint("name a store or an agent's folder, and then the id; auxtap info STORE lists them");
		return STATUS_FAILED;
	}
	if (!search->is_ambiguous && search->matches <= MAX_FOLDERS)
		return STATUS_OK;
	say("%s starts the ids of %zu captures; give more of its digits", search->prefix,
	    search->matches);
	for (size_t i = search->first; i < MIN(found->count, search->first + SHOWN_CANDIDATES); i++)
		hint("%s", found->paths[i]);
	if (search->matches > SHOWN_CANDIDATES)
		hint("and %zu more", search->matches - SHOWN_CANDIDATES);
	return STATUS_FAILED;
}

/* A prefix that has no folder before it is sought in the places, or else in the working folder. */
static enum status resolve(struct path_list *found, const char *word,
			   const struct path_list *places)
{
	struct search search = { path_name(word), found, .first = found->count };
	char parent[PATH_MAX];
	bool is_whole_id = strlen(search.prefix) == CAPTURE_ID_TEXT_SIZE - 1;

	if (search.prefix == word && places->count) {
		for (size_t i = 0; i < places->count; i++)
			if (search_place(&search, places->paths[i], true))
				return STATUS_FAILED;
		return check_matches(&search, word,
				     places->count == 1 ? places->paths[0] : "these folders");
	}
	path_parent(parent, word);
	if (is_place_to_search(parent) && search_place(&search, parent, true))
		return STATUS_FAILED;
	/* The reader will say that it is missing, or wait for it if it follows the capture. */
	if (!search.matches && (is_whole_id || !path_exists(parent))) {
		add_path(found, word);
		return STATUS_OK;
	}
	return check_matches(&search, word, parent);
}

enum status id_prefixes_resolve(char ***paths, size_t *path_count)
{
	static struct path_list found;
	struct path_list places = { 0 };
	bool has_prefix = false, has_bare_prefix = false;
	enum status status = STATUS_OK;
	char word[PATH_MAX];

	for (size_t i = 0; i < *path_count; i++) {
		if (ends_in_prefix(trimmed(word, (*paths)[i]))) {
			has_prefix = true;
			has_bare_prefix |= !strchr(word, '/');
		}
	}
	if (!has_prefix)
		return STATUS_OK;
	for (size_t i = 0; i < *path_count; i++) {
		trimmed(word, (*paths)[i]);
		if (has_bare_prefix && is_place_to_search(word))
			add_path(&places, word);
		else if (!ends_in_prefix(word))
			add_path(&found, (*paths)[i]);
	}
	for (size_t i = 0; i < *path_count && !status; i++)
		if (ends_in_prefix(trimmed(word, (*paths)[i])))
			status = resolve(&found, word, &places);
	while (places.count)
		free(places.paths[--places.count]);
	free(places.paths);
	*paths = found.paths;
	*path_count = found.count;
	if (found.failed || places.failed)
		return fail("out of memory");
	return status;
}
