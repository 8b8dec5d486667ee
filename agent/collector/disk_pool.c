// SPDX-License-Identifier: MIT
#include "agent/collector/disk_pool.h"

static struct disk_job *next_job(struct disk_pool *pool)
{
	struct disk_job *job;

	lock_take(&pool->lock);
	while (!pool->first && !pool->stopping)
		lock_wait(&pool->lock);
	job = pool->first;
	if (job)
		pool->first = job->next;
	lock_give(&pool->lock);
	return job;
}

static void work(void *pool)
{
	for (struct disk_job *job; (job = next_job(pool));) {
		job->run(job->mail->owner);
		mail_post(job->mail, NEWS_JOB_DONE);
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
