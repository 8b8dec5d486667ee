// SPDX-License-Identifier: MIT
#include "platform/base/semaphore.h"

#include <errno.h>

void semaphore_init(struct semaphore *semaphore)
{
	sem_init(&semaphore->count, 0, 0);
}

void semaphore_give(struct semaphore *semaphore)
{
	sem_post(&semaphore->count);
}

void semaphore_take(struct semaphore *semaphore)
{
	while (sem_wait(&semaphore->count) && errno == EINTR)
		continue;
}

bool semaphore_try_take(struct semaphore *semaphore)
{
	return !sem_trywait(&semaphore->count);
}
