// SPDX-License-Identifier: MIT
#include "agent/store/follow.h"

#include <errno.h>
#include <stdlib.h>

#include "agent/store/merge.h"
#include "platform/fs/folder.h"
#include "platform/process/wait.h"

#define POLL_NS	      (100 * NS_PER_MS)
#define START_POLL_NS (250 * NS_PER_MS)
/*
 * Some file systems keep modification times only to 2 s. A folder is therefore listed again at each
 * poll for that long after it was seen to change.
 */
#define POLLS_TO_SETTLE 20
/* A path may name the capture's folder, its agent's folder or the whole store. */
#define PLACES_PER_PATH 3

struct follow {
	char *const *paths;
	size_t path_count;
	int signals_fd;
	bool stopped;
	struct reader *reader;
	struct catalog catalog;
	struct file_list list; /* These are the files that the last listing found. */
	/* This points to the catalog's files at first, and to those of list afterwards. */
	const struct file_list *previous;
	uint64_t fingerprint;
	unsigned int unsettled_polls;
};

/* Waits for up to ns. Returns false once following has been stopped. */
static bool pause_for(struct follow *follow, uint64_t ns)
{
	struct pollfd fds[] = { { follow->signals_fd, POLLIN, 0 }, { FD_STDOUT, 0, 0 } };

	if (!follow->stopped)
		follow->stopped = wait_for(fds, ARRAY_SIZE(fds), clock_steady_ns() + ns) > 0;
	return !follow->stopped;
}

bool follow_is_stopped(struct follow *follow)
{
	return !pause_for(follow, 0);
}

/* Some paths may not exist yet, as a store may not have the capture so far. At least one must. */
static enum status check_paths(char *const *paths, size_t path_count)
{
	size_t absent = 0;

	for (size_t i = 0; i < path_count; i++) {
		struct file_status status;
		int error = path_status(paths[i], &status);

		if (!strcmp(paths[i], "-") || (!error && status.type == FILE_OTHER))
			return misuse("--follow: \"%s\" is a stream; name a file or a folder",
				      paths[i]);
		if (error == -ENOENT && ++absent == path_count)
			return fail("cannot open %s: %s", paths[0], error_text(error));
	}
	for (size_t i = 0; i < path_count; i++)
		if (!path_exists(paths[i]))
			say("%s does not exist yet", paths[i]);
	return STATUS_OK;
}

static bool is_described(const struct capture_file *file, bool *failed)
{
	struct capture_file copy = { .path = file->path,
				     .in_folder = file->in_folder,
				     .scan.growing = true };
	const struct frame_header *header = &copy.scan.header;
	bool described = false;

	for (; !described && capture_file_find(&copy, failed); frame_scan_accept(&copy.scan))
		described = frame_is_numbered(header) || (header->type == FRAME_DESCRIPTION &&
							  header->flags & FRAME_ENDS_DESCRIPTION);
	capture_file_suspend(&copy);
	return described;
}

static enum status try_to_start(struct follow *follow)
{
	const struct catalog *catalog = &follow->catalog;
	bool described = false, failed = false;

	catalog_free(&follow->catalog);
	if (catalog_build_followed(&follow->catalog, follow->paths, follow->path_count) ||
	    reader_check_single(catalog))
		return STATUS_FAILED;
	for (size_t i = 0; i < catalog->list.count; i++) {
		const struct capture_file *file = &catalog->list.files[i];

		if (file->is_perf_data || file->scan.input)
			return misuse("--follow: %s is a %s file, which cannot be followed",
				      file->path, file->is_perf_data ? "perf.data" : "ring");
		described = described || is_described(file, &failed);
	}
	if (failed)
		return STATUS_FAILED;
	follow->previous = &catalog->list;
	return described ? reader_open_group(&follow->reader, catalog->captures[0]) : STATUS_OK;
}

enum status follow_open(struct follow **opened, struct reader **reader, char *const *paths,
			size_t path_count)
{
	struct follow *follow = calloc(1, sizeof(*follow));
	enum status status;

	*opened = follow;
	if (!follow)
		return fail("out of memory");
	follow->paths = paths;
	follow->path_count = path_count;
	follow->signals_fd = signals_open((const int[]){ SIGINT, 0 });
	status = check_paths(paths, path_count);
	while (!status && !(status = try_to_start(follow)) && !follow->reader &&
	       pause_for(follow, START_POLL_NS))
		continue;
	*reader = follow->reader;
	return status;
}

/*
 * Builds the path of one folder in which new segments may appear, and returns false if there is
 * none. index is below PLACES_PER_PATH times the number of paths.
 */
static bool name_place(const struct follow *follow, size_t index, char place[PATH_MAX])
{
	const struct capture *capture = reader_capture(follow->reader);
	const char *path = follow->paths[index / PLACES_PER_PATH];
	size_t depth = index % PLACES_PER_PATH;
	char id[CAPTURE_ID_TEXT_SIZE];

	capture_id_text(&capture->identity.id, id);
	if (depth > 1)
		return capture->agent[0] &&
		       !path_format(place, "%s/%s/%s", path, capture->agent, id);
	return !(depth ? path_join(place, path, id) : path_format(place, "%s", path));
}

static uint64_t stamp_of(const char *path)
{
	struct file_status status;

	return path_status(path, &status) ? 0 : status.modified_ns + status.bytes;
}

static uint64_t take_fingerprint(const struct follow *follow)
{
	uint64_t sum = merge_wanted(reader_merge(follow->reader));
	char place[PATH_MAX];

	for (size_t i = 0; i < PLACES_PER_PATH * follow->path_count; i++)
		if (name_place(follow, i, place))
			sum += stamp_of(place);
	for (size_t i = 0; i < follow->previous->count; i++)
		if (follow->previous->files[i].scan.growing)
			sum += stamp_of(follow->previous->files[i].path);
	return sum;
}

static enum status append(const struct follow *follow, struct file_list *list, const char *path,
			  bool in_folder)
{
	struct capture_file *file = file_list_add(list, path, in_folder);
	struct seq_range range;

	if (!file)
		return STATUS_FAILED;
	file->scan.growing = capture_file_kind(file, &range) != SEGMENT_SEALED;
	file->scan.run_known = true;
	file->scan.header.run = reader_capture(follow->reader)->run;
	return STATUS_OK;
}

/*
 * A segment that is still open resumes where it stopped. One that was sealed meanwhile is read once
 * more from its start.
 */
static void keep_place(const struct follow *follow, struct capture_file *file)
{
	for (size_t i = 0; file->scan.growing && i < follow->previous->count; i++) {
		const struct capture_file *old = &follow->previous->files[i];

		if (frame_is_numbered(&old->scan.header) && !strcmp(old->path, file->path)) {
			file->suspended_at = old->suspended_at;
			file->scan.header = old->scan.header;
		}
	}
}

static enum status list_place(const struct follow *follow, struct file_list *list,
			      const char *place)
{
	uint64_t wanted = merge_wanted(reader_merge(follow->reader));
	enum status status = STATUS_OK;
	char path[PATH_MAX], *names;
	int error = folder_snapshot(place, &names);

	if (!error)
		for_each_folder_name(name, names) {
			struct seq_range range;
			enum segment_kind kind = segment_kind(name, &range);

			if (!status &&
			    (kind == SEGMENT_OPEN ||
			     (kind == SEGMENT_SEALED && range.end > wanted)) &&
			    !path_join(path, place, name))
				status = append(follow, list, path, true);
		}
	free(names);
	if (error && error != -ENOENT && error != -ENOTDIR)
		return fail("cannot list %s: %s", place, error_text(error));
	return status;
}

static enum status look_again(struct follow *follow)
{
	struct file_list list = { 0 };
	enum status status = STATUS_OK;
	char place[PATH_MAX];

	for (size_t i = 0; i < PLACES_PER_PATH * follow->path_count && !status; i++)
		if (name_place(follow, i, place))
			status = list_place(follow, &list, place);
	for (size_t i = 0; i < follow->previous->count && !status; i++) {
		const struct capture_file *old = &follow->previous->files[i];
		struct seq_range range;

		if (!old->in_folder || capture_file_kind(old, &range) == SEGMENT_NONE)
			status = append(follow, &list, old->path, old->in_folder);
	}
	if (status) {
		file_list_free(&list);
		return status;
	}
	for (size_t i = 0; i < list.count; i++)
		keep_place(follow, &list.files[i]);
	status = merge_resume(reader_merge(follow->reader), list.files, list.count);
	file_list_free(&follow->list);
	follow->list = list;
	follow->previous = &follow->list;
	return status;
}

bool follow_await_more(struct follow *follow, enum status *status)
{
	if (reader_capture(follow->reader)->ended || reader_status(follow->reader) == STATUS_FAILED)
		return false;
	while (pause_for(follow, POLL_NS)) {
		uint64_t fingerprint = take_fingerprint(follow);

		if (fingerprint != follow->fingerprint)
			follow->unsettled_polls = POLLS_TO_SETTLE;
		follow->fingerprint = fingerprint;
		if (follow->unsettled_polls) {
			follow->unsettled_polls--;
			*status = look_again(follow);
			return !*status;
		}
	}
	return false;
}

void follow_close(struct follow *follow)
{
	if (!follow)
		return;
	file_close(&follow->signals_fd);
	file_list_free(&follow->list);
	catalog_free(&follow->catalog);
	free(follow);
}
