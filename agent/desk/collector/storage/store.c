// SPDX-License-Identifier: MIT
#include "agent/desk/collector/storage/store.h"

#include <errno.h>
#include <stdlib.h>

#include "agent/base/array.h"
#include "agent/desk/collector/base/name_hash.h"
#include "platform/base/clock.h"
#include "platform/fs/folder.h"
#include "platform/process/thread.h"

#define RECOVERY_THREADS 8
#define PROBE_NAME	 ".probe"
#define PROBE_BYTES	 MIB
#define BEGIN_TRIES	 3

struct holdings {
	struct seq_range *ranges;
	size_t count;
};

static int recover_capture(const char *path)
{
	struct seq_range range;
	struct folder folder;
	const char *name;
	int error = 0;

	folder_open(&folder, path);
	while (!error && (name = folder_next(&folder)))
		if (segment_kind(name, &range) == SEGMENT_OPEN)
			error = segment_recover(path, range.first);
	folder_close(&folder);
	return error;
}

/* Several threads share the captures, since a crash may leave thousands of files to sync. */
struct recovery {
	struct thread thread;
	const char *root;
	uint32_t share;
	int error;
};

/* A capture that cannot be recovered has been reported, and stops no other. */
static void recover_if_ours(void *context, const char *path, const char *name)
{
	const struct recovery *recovery = context;

	if (name_hash(name) % RECOVERY_THREADS == recovery->share)
		recover_capture(path);
}

static void recover_agent(void *recovery, const char *path, const char *name)
{
	(void)name;
	folder_visit(path, recover_if_ours, recovery);
}

static void recover_share(void *context)
{
	struct recovery *recovery = context;

	recovery->error = folder_visit(recovery->root, recover_agent, recovery);
}

static int recover_store(const char *root)
{
	struct recovery shares[RECOVERY_THREADS];
	int error = 0;

	for (uint32_t i = 0; i < RECOVERY_THREADS; i++) {
		shares[i] = (struct recovery){ .root = root, .share = i };
		if (thread_start(&shares[i].thread, recover_share, &shares[i]))
			recover_share(&shares[i]);
	}
	for (size_t i = 0; i < RECOVERY_THREADS; i++) {
		thread_join(&shares[i].thread);
		error = error ? error : shares[i].error;
	}
	return error;
}

enum status store_open(struct store *store, const char *root)
{
	int error;

	store->root = root;
	store->lock = folder_lock(root);
	if (store->lock == -EAGAIN)
		return fail("another collector is using %s; give each its own --dir", root);
	error = store->lock < 0 ? store->lock : path_resolve(root, store->absolute);
	if (!error)
		error = recover_store(root);
	return error ? fail("cannot use %s as a store: %s", root, error_text(error)) : STATUS_OK;
}

void store_probe(struct store *store)
{
	static const uint8_t block[KIB];
	char path[PATH_MAX];
	int fd, error;

	if (!store->unwritable || clock_steady_ns() < store->next_probe_ns ||
	    path_format(path, "%s/" PROBE_NAME, store->root))
		return;
	store->next_probe_ns = clock_steady_ns() + NS_PER_S;
	path_remove(path);
	fd = file_create(path);
	error = MIN(fd, 0);
	for (size_t at = 0; !error && at < PROBE_BYTES; at += sizeof(block))
		error = file_write(fd, block, sizeof(block));
	if (!error && !file_sync(fd))
		store->unwritable = false;
	file_close(&fd);
	path_remove(path);
}

void store_close(struct store *store)
{
	file_close(&store->lock);
}

char *store_folder(const struct store *store, const char *agent, const struct capture_id *id)
{
	char path[PATH_MAX], id_text[CAPTURE_ID_TEXT_SIZE];

	capture_id_text(id, id_text);
	if (path_format(path, "%s%s%s/%s", store->root, ends_with(store->root, "/") ? "" : "/",
			agent, id_text))
		return NULL;
	return strdup(path);
}

static int add_range(struct holdings *holdings, struct seq_range range)
{
	struct seq_range *ranges =
		array_with_room(holdings->ranges, holdings->count, sizeof(range));

	if (!ranges)
		return -ENOMEM;
	holdings->ranges = ranges;
	holdings->ranges[holdings->count++] = range;
	return 0;
}

static int compare_ranges(const void *a, const void *b)
{
	const struct seq_range *left = a, *right = b;

	return (left->first > right->first) - (left->first < right->first);
}

/* Lists the sealed ranges that reach past from_seq, in order. */
static int list_holdings(struct holdings *holdings, const char *path, uint64_t from_seq)
{
	struct seq_range range;
	struct folder folder;
	const char *name;
	int error = folder_open(&folder, path);

	while (!error && (name = folder_next(&folder)))
		if (segment_kind(name, &range) == SEGMENT_SEALED && range.end > from_seq)
			error = add_range(holdings, range);
	folder_close(&folder);
	if (holdings->count)
		qsort(holdings->ranges, holdings->count, sizeof(range), compare_ranges);
	return error ? error : folder.error;
}

/* The first frame from seq on that is not held. *index moves past the ranges before it. */
static uint64_t skip_held(const struct holdings *holdings, size_t *index, uint64_t seq)
{
	for (; *index < holdings->count && holdings->ranges[*index].first <= seq; ++*index)
		seq = MAX(seq, holdings->ranges[*index].end);
	return seq;
}

uint64_t store_first_lacking(const char *folder, uint64_t from_seq)
{
	struct holdings holdings = { 0 };
	size_t index = 0;

	if (!list_holdings(&holdings, folder, from_seq))
		from_seq = skip_held(&holdings, &index, from_seq);
	free(holdings.ranges);
	return from_seq;
}

/* Folders that exist are synced too: whoever made them may have failed at that, or not be done. */
static int make_capture_folder(const char *path)
{
	char agent[PATH_MAX];
	int error = folder_make(path);

	if (!error)
		error = path_parent(agent, path);
	if (!error)
		error = folder_sync(agent);
	return error ? error : folder_sync_parent(agent);
}

static int try_to_begin(struct segment *segment, uint64_t from_seq, struct hole *hole)
{
	struct holdings holdings = { 0 };
	int error = recover_capture(segment->folder);
	size_t index = 0;

	if (!error)
		error = make_capture_folder(segment->folder);
	if (!error)
		error = list_holdings(&holdings, segment->folder, from_seq);
	hole->first_seq = skip_held(&holdings, &index, from_seq);
	hole->end_seq = index < holdings.count ? holdings.ranges[index].first : UINT64_MAX;
	hole->held_end_seq = skip_held(&holdings, &index, hole->end_seq);
	free(holdings.ranges);
	segment->first_seq = hole->first_seq;
	return error ? error : segment_create(segment);
}

/* Deleting a capture's last file removes its folder, perhaps just after it was found here. */
int store_begin_segment(struct segment *segment, uint64_t from_seq, struct hole *hole)
{
	int error = -ENOENT;

	for (int tries = 0; tries < BEGIN_TRIES && error == -ENOENT && segment->fd < 0; tries++)
		error = try_to_begin(segment, from_seq, hole);
	return error;
}
