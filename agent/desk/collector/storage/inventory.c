// SPDX-License-Identifier: MIT
#include "agent/desk/collector/storage/inventory.h"

#include <errno.h>
#include <stdlib.h>

#include "platform/fs/folder.h"
#include "platform/process/wait.h"

#define FILE_ENDING ".axt"
#define MARK_ENDING ".shipped"

int inventory_init(struct inventory *inventory)
{
	inventory->to_ship.lock = inventory->to_delete.lock = (struct lock)LOCK_INITIALIZER;
	file_queue_clear(&inventory->to_ship);
	file_queue_clear(&inventory->to_delete);
	inventory->wakeup = wakeup_open();
	return MIN(inventory->wakeup, 0);
}

void inventory_free(struct inventory *inventory)
{
	file_queue_clear(&inventory->to_ship);
	file_queue_clear(&inventory->to_delete);
	file_close(&inventory->wakeup);
}

static int change_ending(char changed[PATH_MAX], const char *path, const char *from, const char *to)
{
	return path_format(changed, "%.*s%s", (int)(strlen(path) - strlen(from)), path, to);
}

static void remove_mark(const char *path)
{
	char mark[PATH_MAX];

	if (!change_ending(mark, path, FILE_ENDING, MARK_ENDING))
		path_remove(mark);
}

static void add_to_backlog(struct account *account, uint64_t bytes, int sign)
{
	account_add(account, AMOUNT_BACKLOG_BYTES, sign * (int64_t)bytes);
	account_add(account, AMOUNT_BACKLOG_FILES, sign);
}

/* within is the path below the store. */
static void enter_sealed(struct inventory *inventory, struct account *account, const char *within)
{
	struct file_queue *queue = inventory->ships ? &inventory->to_ship : &inventory->to_delete;
	struct file_status status;
	char path[PATH_MAX];

	if (path_format(path, "%s/%s", inventory->store->absolute, within) ||
	    path_status(path, &status))
		return;
	inventory->counters->sealed_files++;
	account_add(account, AMOUNT_SEALED_BYTES, (int64_t)status.bytes);
	if (inventory->ships)
		add_to_backlog(account, status.bytes, 1);
	if (inventory->ships || inventory->deletes) {
		file_queue_put(queue,
			       sealed_file_new(account, path, status.bytes, status.modified_ns));
		wakeup_send(inventory->wakeup);
	}
}

int inventory_seal(struct inventory *inventory, struct account *account, struct segment *segment,
		   uint64_t end_seq)
{
	char path[PATH_MAX];
	int error;

	if (end_seq == segment->first_seq)
		return segment_seal(segment, end_seq);
	/* An earlier file of this name may have been shipped, and then removed by hand. */
	if (!segment_sealed_path(segment, end_seq, path))
		remove_mark(path);
	lock_take(&account->files);
	error = segment_rename(segment, end_seq);
	if (!error)
		enter_sealed(inventory, account, path + store_prefix_length(inventory->store));
	lock_give(&account->files);
	if (error)
		return error;
	/* The file may have been shipped or deleted already, and its folder has then gone too. */
	error = folder_sync(segment->folder);
	return error == -ENOENT ? 0 : error;
}

struct scan {
	struct inventory *inventory;
	bool queue_for_shipping;
	struct account *account;
	int64_t found[AMOUNTS];
};

static void scan_file(struct scan *scan, const char *path)
{
	struct inventory *inventory = scan->inventory;
	struct file_status status;
	char mark[PATH_MAX];
	bool waits;

	if (path_status(path, &status) || status.type != FILE_REGULAR ||
	    change_ending(mark, path, FILE_ENDING, MARK_ENDING))
		return;
	waits = inventory->ships && !path_exists(mark);
	scan->found[AMOUNT_SEALED_BYTES] += (int64_t)status.bytes;
	scan->found[AMOUNT_BACKLOG_BYTES] += waits ? (int64_t)status.bytes : 0;
	scan->found[AMOUNT_BACKLOG_FILES] += waits;
	if (waits ? scan->queue_for_shipping : inventory->deletes)
		file_queue_put(
			waits ? &inventory->to_ship : &inventory->to_delete,
			sealed_file_new(scan->account, path, status.bytes, status.modified_ns));
}

static void scan_entry(void *scan, const char *path, const char *name)
{
	struct seq_range range;
	char file[PATH_MAX];

	if (segment_kind(name, &range) == SEGMENT_SEALED)
		scan_file(scan, path);
	else if (ends_with(name, MARK_ENDING) &&
		 !change_ending(file, path, MARK_ENDING, FILE_ENDING) &&
		 segment_kind(file + (name - path), &range) == SEGMENT_SEALED && !path_exists(file))
		path_remove(path);
}

static void scan_capture(void *scan, const char *path, const char *name)
{
	struct capture_id id;

	if (capture_id_of_name(name, &id))
		folder_visit(path, scan_entry, scan);
}

static void scan_account(struct scan *scan, struct account *account)
{
	char path[PATH_MAX];

	scan->account = account;
	memset(scan->found, 0, sizeof(scan->found));
	lock_take(&account->files);
	if (!path_format(path, "%s/%s", scan->inventory->store->absolute, account->name))
		folder_visit(path, scan_capture, scan);
	for (enum amount amount = AMOUNT_SEALED_BYTES; amount <= AMOUNT_BACKLOG_FILES; amount++)
		account_add(account, amount, scan->found[amount] - account->amounts.of[amount]);
	lock_give(&account->files);
}

static void open_account(void *accounts, const char *path, const char *name)
{
	(void)path;
	if (agent_name_valid(name))
		account_of(accounts, name);
}

void inventory_scan(struct inventory *inventory, bool queue_for_shipping)
{
	struct scan scan = { .inventory = inventory, .queue_for_shipping = queue_for_shipping };

	inventory->scan_wanted = false;
	file_queue_clear(&inventory->to_delete);
	if (queue_for_shipping)
		file_queue_clear(&inventory->to_ship);
	folder_visit(inventory->store->absolute, open_account, inventory->accounts);
	for (struct account *account = inventory->accounts->newest;
	     account && !inventory->counters->stopping; account = account->older)
		scan_account(&scan, account);
}

/* The capture's folder goes with its last file. */
static void forget(const struct sealed_file *file)
{
	char folder[PATH_MAX];

	account_add(file->account, AMOUNT_SEALED_BYTES, -(int64_t)file->bytes);
	remove_mark(file->path);
	if (!path_parent(folder, file->path))
		folder_remove(folder);
}

/* The mark is not synced: a crash that takes it only has the file shipped again. */
int inventory_shipped(struct inventory *inventory, struct sealed_file *file)
{
	bool exists = path_exists(file->path);
	char mark[PATH_MAX];
	int fd = change_ending(mark, file->path, FILE_ENDING, MARK_ENDING);
	int error;

	fd = fd || !exists ? -ENOENT : file_create(mark);
	error = exists && fd != -EEXIST ? MIN(fd, 0) : 0;
	file_close(&fd);
	add_to_backlog(file->account, file->bytes, -1);
	if (!exists)
		forget(file);
	/* Queue it even if the mark failed: on a full disk, deleting it is what makes room. */
	if (exists && inventory->deletes) {
		file->due_ns = file->modified_ns;
		file_queue_put(&inventory->to_delete, file);
	} else {
		free(file);
	}
	return error;
}

int inventory_delete(struct inventory *inventory, const struct sealed_file *file)
{
	int error = path_remove(file->path);

	if (error && error != -ENOENT)
		return error;
	inventory->counters->deleted_files += !error;
	forget(file);
	return 0;
}
