// SPDX-License-Identifier: MIT
#include "platform/base/lock.h"

void lock_take(struct lock *lock)
{
	pthread_mutex_lock(&lock->mutex);
}

void lock_give(struct lock *lock)
{
	pthread_mutex_unlock(&lock->mutex);
}

void lock_wait(struct lock *lock)
{
	pthread_cond_wait(&lock->changed, &lock->mutex);
}

void lock_wake_one(struct lock *lock)
{
	pthread_cond_signal(&lock->changed);
}
