// SPDX-License-Identifier: MIT
#include "agent/store/catalog.h"

#include <errno.h>
#include <stdlib.h>

#include "agent/base/input_path.h"
#include "agent/store/perf_head.h"
#include "platform/fs/folder.h"
#include "proto/base/text.h"

/* The walk remembers the folders above it, so that it does not follow a link back into one. */
struct ancestor {
	const struct ancestor *parent;
	struct file_status status;
	unsigned int depth;
};

/* The identity is never compressed, and starts with the id, the first number and the times. */
static void read_id(struct capture_file *file)
{
	const struct frame_header *header = &file->scan.header;
	struct span meta = { frame_scan_body(&file->scan), header->meta_bytes };
	struct section_part part;
	struct cursor identity;

	file->has_id = header->type == FRAME_DESCRIPTION && header->codec == CODEC_NONE &&
		       !section_part_decode(&part, meta) && part.kind == SECTION_IDENTITY &&
		       header->body_bytes - meta.bytes >= CAPTURE_ID_BYTES + sizeof(uint64_t);
	if (!file->has_id)
		return;
	identity = cursor_over(
		(struct span){ meta.data + meta.bytes, header->body_bytes - meta.bytes });
	capture_id_take(&identity, &file->id);
	file->first_seq = take_u64(&identity);
	take_u64(&identity);
	file->start_wall_ns = take_u64(&identity);
}

/*
 * Finds out what kind of file this is and which capture it belongs to. An .axt file that was found
 * in a folder is not refused for having no frame, because a crash may have cut it short.
 */
static enum status identify(struct capture_file *file, int *history)
{
	struct input *input = file->scan.input;
	const struct file_kind *kind = file_kind(input_peek(input, FILE_KIND_HEAD_BYTES));

	file->is_perf_data = kind->content == CONTENT_PERF_DATA;
	if (file->is_perf_data)
		return STATUS_OK;
	if (kind->content == CONTENT_FOREIGN && !file->in_folder &&
	    (!file->scan.growing || input->held))
		return input_refuse(input, kind);
	if (kind->content == CONTENT_RING && input_unroll_ring(input, history))
		return STATUS_FAILED;
	if (frame_scan_find(&file->scan)) {
		read_id(file);
	} else if (file->scan.other_version) {
		say("%s is a capture in another version of the format than %d", input->name,
		    FRAME_VERSION);
		hint("read it with the auxtap that recorded it, or a newer one");
		return STATUS_FAILED;
	} else if (kind->content != CONTENT_CAPTURE && !file->in_folder &&
		   (!file->scan.growing || file->scan.stray_bytes)) {
		return input_refuse(input, kind);
	}
	return input->error ? STATUS_FAILED : STATUS_OK;
}

static enum status append(struct catalog *catalog, const char *path, bool in_folder,
			  struct capture_file **file)
{
	if (catalog->list.count == CATALOG_MAX_FILES)
		return fail("more than %d files: name a folder further down", CATALOG_MAX_FILES);
	*file = file_list_add(&catalog->list, path, in_folder);
	return *file ? STATUS_OK : STATUS_FAILED;
}

/*
 * Adds the frames that follow a window in a ring file as a file of their own. It takes over fd,
 * which is a scratch copy of those frames and may be empty.
 */
static enum status add_history(struct catalog *catalog, const char *path, int fd)
{
	struct capture_file *file;

	if (append(catalog, path, false, &file)) {
		file_close(&fd);
		return STATUS_FAILED;
	}
	if (input_adopt(&file->scan.input, file->path, fd, FRAME_SCAN_BUFFER_BYTES))
		return STATUS_FAILED;
	file->scan.input->is_copy = true;
	file->vanished = !file->scan.input->file_bytes;
	return file->vanished ? STATUS_OK : identify(file, NULL);
}

static enum status add_file(struct catalog *catalog, const char *path, bool in_folder)
{
	struct capture_file *file;
	struct seq_range range;
	int history = -1;

	if (append(catalog, path, in_folder, &file) || capture_file_resume(file))
		return STATUS_FAILED;
	if (file->vanished)
		return STATUS_OK;
	file->scan.growing = catalog->followed ? capture_file_kind(file, &range) != SEGMENT_SEALED
					       : capture_file_is_arriving(file);
	if (identify(file, catalog->to_store ? &history : NULL)) {
		file_close(&history);
		return STATUS_FAILED;
	}
	capture_file_suspend(file);
	return history < 0 ? STATUS_OK : add_history(catalog, path, history);
}

static bool is_own_ancestor(const struct ancestor *folder)
{
	for (const struct ancestor *above = folder->parent; above; above = above->parent)
		if (above->status.device == folder->status.device &&
		    above->status.inode == folder->status.inode)
			return true;
	return false;
}

/*
 * A segment that a collector has only just created has no frame, so the catalog drops it. It still
 * shows that the capture goes on, and this records that in the folder's other files.
 */
static void notice_new_segment(struct catalog *catalog, size_t from)
{
	bool has_new_segment = false;

	for (size_t i = from; i < catalog->list.count; i++)
		has_new_segment |= catalog->list.files[i].scan.growing &&
				   !catalog->list.files[i].scan.run_known;
	for (size_t i = from; i < catalog->list.count; i++)
		catalog->list.files[i].has_next_segment = has_new_segment;
}

static enum status add_folder(struct catalog *catalog, const char *path,
			      const struct ancestor *self);

static enum status add_entry(struct catalog *catalog, const char *path, const char *name,
			     const struct ancestor *parent)
{
	struct ancestor entry = { .parent = parent, .depth = parent->depth + 1 };
	char child[PATH_MAX];
	bool claimed = false;
	int error;

	if (catalog->claim && catalog->claim(catalog->claimant, path, name, &claimed))
		return STATUS_FAILED;
	catalog->claimed += claimed;
	if (claimed)
		return STATUS_OK;
	error = path_join(child, path, name);
	if (!error)
		error = path_status(child, &entry.status);
	if (!error && entry.status.type == FILE_FOLDER)
		return is_own_ancestor(&entry) || !strcmp(name, "lost+found")
			       ? STATUS_OK
			       : add_folder(catalog, child, &entry);
	if (!ends_with(name, ".axt") || (!error && entry.status.type != FILE_REGULAR))
		return STATUS_OK;
	if (error && error != -ENOENT)
		return fail("cannot open %s: %s", child, error_text(error));
	return add_file(catalog, child, true);
}

static enum status add_folder(struct catalog *catalog, const char *path,
			      const struct ancestor *self)
{
	enum status status = STATUS_OK;
	size_t before = catalog->list.count;
	bool has_open = false;
	struct seq_range range;
	char *names;
	int error;

	if (self->depth > CATALOG_MAX_DEPTH)
		return fail("%s is more than %d folders deep", path, CATALOG_MAX_DEPTH);
	error = folder_snapshot(path, &names);
	if (error && error != -ENOENT)
		status = fail("cannot list %s: %s", path, error_text(error));
	for (const char *name = names; !error && !status && *name; name += strlen(name) + 1) {
		has_open |= segment_kind(name, &range) == SEGMENT_OPEN;
		status = add_entry(catalog, path, name, self);
	}
	free(names);
	if (has_open)
		notice_new_segment(catalog, before);
	return status;
}

static enum status add_path(struct catalog *catalog, const char *path)
{
	struct ancestor top = { 0 };
	size_t before = catalog->list.count + catalog->claimed;
	int error = strcmp(path, "-") ? path_status(path, &top.status) : -ESPIPE;

	if (error == -ENOENT && catalog->followed)
		return STATUS_OK;
	if (error || top.status.type != FILE_FOLDER)
		return add_file(catalog, path, false);
	if (perf_folder_refused(path) || add_folder(catalog, path, &top))
		return STATUS_FAILED;
	if (catalog->list.count + catalog->claimed == before && !catalog->followed)
		return fail("%s holds no capture: there is no .axt file beneath it", path);
	return STATUS_OK;
}

static bool has_content(const struct capture_file *file)
{
	return file->is_perf_data || file->scan.run_known;
}

/* A file with no frame belongs to no known capture. It is read only if there is no other. */
static void drop_frameless(struct catalog *catalog)
{
	size_t kept = 0;

	for (size_t i = 0; i < catalog->list.count; i++) {
		struct capture_file *file = &catalog->list.files[i];

		if (has_content(file) || (!kept && i + 1 == catalog->list.count &&
					  !catalog->followed && !catalog->claimed)) {
			catalog->list.files[kept++] = *file;
		} else {
			if (!file->vanished && !file->scan.growing)
				say("%s holds no intact frame, and is left out", file->path);
			capture_file_free(file);
		}
	}
	catalog->list.count = kept;
}

/* Sorts by run and then by id. Files that lost their identity come last in their run. */
static int compare_files(const void *left, const void *right)
{
	const struct capture_file *a = left, *b = right;
	int ids = memcmp(&a->id, &b->id, sizeof(a->id));

	if (a->is_perf_data != b->is_perf_data)
		return a->is_perf_data - b->is_perf_data;
	if (a->scan.header.run != b->scan.header.run)
		return a->scan.header.run < b->scan.header.run ? -1 : 1;
	if (a->has_id != b->has_id)
		return b->has_id - a->has_id;
	return ids ? ids : strcmp(a->path, b->path);
}

static int compare_groups(const void *left, const void *right)
{
	const struct file_group *a = left, *b = right;

	return strcmp(a->files->path, b->files->path);
}

static bool same_run(const struct capture_file *a, const struct capture_file *b)
{
	return !a->is_perf_data && !b->is_perf_data && a->scan.header.run == b->scan.header.run;
}

static bool joins_last_group(const struct catalog *catalog, const struct capture_file *file)
{
	const struct capture_file *first = catalog->captures[catalog->capture_count - 1].files;

	if (!same_run(first, file))
		return false;
	if (file->has_id)
		return !memcmp(&first->id, &file->id, sizeof(file->id));
	/*
	 * A file that lost its identity joins the capture of its run, unless that run has several.
	 */
	return !first->has_id || first == catalog->list.files || !same_run(first - 1, file);
}

static enum status group_files(struct catalog *catalog)
{
	catalog->captures = calloc(catalog->list.count + 1, sizeof(*catalog->captures));
	if (!catalog->captures)
		return fail("out of memory");
	if (catalog->list.count)
		qsort(catalog->list.files, catalog->list.count, sizeof(*catalog->list.files),
		      compare_files);
	for (size_t i = 0; i < catalog->list.count; i++) {
		if (!i || !joins_last_group(catalog, &catalog->list.files[i]))
			catalog->captures[catalog->capture_count++] =
				(struct file_group){ &catalog->list.files[i], 0,
						     catalog->followed };
		catalog->captures[catalog->capture_count - 1].count++;
	}
	qsort(catalog->captures, catalog->capture_count, sizeof(*catalog->captures),
	      compare_groups);
	return STATUS_OK;
}

static enum status build(struct catalog *catalog, char *const *paths, size_t path_count)
{
	size_t from_stdin = 0;

	if (!path_count)
		return misuse("name a capture: an .axt file, a folder, a perf.data file, or -");
	for (size_t i = 0; i < path_count; i++)
		from_stdin += !strcmp(paths[i], "-");
	if (from_stdin > 1)
		return misuse("- is named %zu times, but stdin can be read only once", from_stdin);
	for (size_t i = 0; i < path_count; i++)
		if (add_path(catalog, paths[i]))
			return STATUS_FAILED;
	drop_frameless(catalog);
	return group_files(catalog);
}

enum status catalog_build(struct catalog *catalog, char *const *paths, size_t path_count)
{
	*catalog = (struct catalog){ 0 };
	return build(catalog, paths, path_count);
}

enum status catalog_build_to_store(struct catalog *catalog, char *const *paths, size_t path_count)
{
	*catalog = (struct catalog){ .to_store = true };
	return build(catalog, paths, path_count);
}

enum status catalog_build_followed(struct catalog *catalog, char *const *paths, size_t path_count)
{
	*catalog = (struct catalog){ .followed = true };
	return build(catalog, paths, path_count);
}

enum status catalog_build_unclaimed(struct catalog *catalog, char *const *paths, size_t path_count,
				    entry_claim *claim, void *claimant)
{
	*catalog = (struct catalog){ .claim = claim, .claimant = claimant };
	return build(catalog, paths, path_count);
}

enum status catalog_protect(const struct catalog *catalog, const char *output)
{
	for (size_t i = 0; i < catalog->list.count; i++)
		if (input_path_protect(catalog->list.files[i].path, output))
			return STATUS_FAILED;
	return STATUS_OK;
}

void catalog_free(struct catalog *catalog)
{
	file_list_free(&catalog->list);
	free(catalog->captures);
	*catalog = (struct catalog){ 0 };
}
