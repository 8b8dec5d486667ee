// SPDX-License-Identifier: MIT
#include "agent/desk/collector/connection/disk_pool.h"

#include "platform/fs/file.h"

#define MAX_GROUP 64

/* Takes one job, or this thread's share if many wait. Returns how many it took. */
static size_t take_group(struct disk_pool *pool, struct disk_job *group[MAX_GROUP])
{
	size_t share, count = 0;

	lock_take(&pool->lock);
	while (!pool->first && !pool->stopping)
		lock_wait(&pool->lock);
	share = MIN((pool->waiting + DISK_THREADS - 1) / DISK_THREADS, MAX_GROUP);
	for (; count < share && pool->first; pool->first = pool->first->next)
		group[count++] = pool->first;
	pool->waiting -= count;
	lock_give(&pool->lock);
	return count;
}

/*
 * Starts the writeback of all of a group's files before it syncs any. The first sync then commits
 * the file system's journal for the others too.
 */
static void work(void *pool)
{
	struct disk_job *group[MAX_GROUP];

	for (size_t count; (count = take_group(pool, group));) {
		for (size_t i = 1; i < count; i++)
			if (group[i]->written_fd >= 0)
				file_start_writeback(group[i]->written_fd);
		for (size_t i = 0; i < count; i++) {
			group[i]->run(group[i]->mail->owner);
			mail_post(group[i]->mail, MAIL_JOB_DONE);
		}
	}
}

int disk_pool_start(struct disk_pool *pool)
{
	int error = 0;

	*pool = (struct disk_pool){ .lock = LOCK_INITIALIZER };
	for (size_t i = 0; !error && i < DISK_THREADS; i++)
		error = thread_start(&pool->threads[i], work, pool);
	return error;
}

void disk_pool_submit(struct disk_pool *pool, struct disk_job *job)
{
	job->next = NULL;
	lock_take(&pool->lock);
	*(pool->first ? &pool->last->next : &pool->first) = job;
	pool->last = job;
	pool->waiting++;
	lock_wake_one(&pool->lock);
	lock_give(&pool->lock);
}

void disk_pool_stop(struct disk_pool *pool)
{
	lock_take(&pool->lock);
	pool->stopping = true;
	for (size_t i = 0; i < DISK_THREADS; i++)
		lock_wake_one(&pool->lock);
	lock_give(&pool->lock);
	for (size_t i = 0; i < DISK_THREADS; i++)
		thread_join(&pool->threads[i]);
}
