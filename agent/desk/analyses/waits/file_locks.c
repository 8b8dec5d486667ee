// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/waits/file_locks.h"

#define LOCK_DEFERRED  1 /* The result of a lock that another task has. */
#define LOCK_TYPE_NONE 2 /* F_UNLCK */

struct file {
	uint64_t key;
	struct locked_file locked;
};

struct keyed_rows file_locks_table(void)
{
	return KEYED_ROWS(struct file, MOST_LOCKED_FILES);
}

struct lock_attempt file_locks_take(struct keyed_rows *files, const struct event_item *item,
				    const struct wait_event *event, struct task_label taker)
{
	uint32_t device = (uint32_t)wait_field_number(item, event, FIELD_DEVICE);
	uint64_t inode = wait_field_number(item, event, FIELD_INODE);
	uint64_t result = wait_field_number(item, event, FIELD_RESULT);
	struct lock_attempt attempt = { inode ^ (uint64_t)device << 32, result == LOCK_DEFERRED };
	struct file *file = keyed_rows_get(files, attempt.file);

	if (!file)
		return attempt;
	if (file->locked.inode != inode)
		file->locked = (struct locked_file){ .device = device, .inode = inode };
	if (!result && wait_field_number(item, event, FIELD_LOCK_TYPE) != LOCK_TYPE_NONE)
		file->locked.holder = taker;
	else if (!result && file->locked.holder.tid == taker.tid)
		file->locked.holder = (struct task_label){ 0 };
	return attempt;
}

struct locked_file file_locks_find(const struct keyed_rows *files, uint64_t file)
{
	const struct file *found = keyed_rows_find(files, file);

	return found ? found->locked : (struct locked_file){ 0 };
}
