/* SPDX-License-Identifier: MIT */
/* Threads for whatever waits on the disk, so that no loop does. */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_CONNECTION_DISK_POOL_H
#define AUXTAP_AGENT_DESK_COLLECTOR_CONNECTION_DISK_POOL_H

#include "agent/desk/collector/connection/mailbox.h"
#include "platform/process/thread.h"

/* Syncs that run at the same time share one commit of the file system's journal. */
#define DISK_THREADS 16

struct disk_job {
	void (*run)(void *owner);
	int written_fd;	   /* A file that it will sync, or -1. */
	struct mail *mail; /* Its owner is passed to run(), and then gets MAIL_JOB_DONE. */
	struct disk_job *next;
};

struct disk_pool {
	struct lock lock;
	struct disk_job *first, *last;
	size_t waiting;
	bool stopping;
	struct thread threads[DISK_THREADS];
};

int disk_pool_start(struct disk_pool *pool);
void disk_pool_submit(struct disk_pool *pool, struct disk_job *job);
/* Waits for the submitted jobs. Call it after every start, even a failed one. */
void disk_pool_stop(struct disk_pool *pool);

#endif
