/* SPDX-License-Identifier: MIT */
/* A mutex with one condition, for the desk. The agent's data path takes no lock. */
#ifndef AUXTAP_PLATFORM_BASE_LOCK_H
#define AUXTAP_PLATFORM_BASE_LOCK_H

#include <pthread.h>

struct lock {
	pthread_mutex_t mutex;
	pthread_cond_t changed;
};

#define LOCK_INITIALIZER                                            \
	{                                                           \
		PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER \
	}

void lock_take(struct lock *lock);
void lock_give(struct lock *lock);
/* Gives the lock up until woken, which may be for no reason. */
void lock_wait(struct lock *lock);
void lock_wake_one(struct lock *lock);

#endif
