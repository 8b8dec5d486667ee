/* SPDX-License-Identifier: MIT */
/* A count that threads wait on. Taking one also shows all that was written before it was given. */
#ifndef AUXTAP_PLATFORM_BASE_SEMAPHORE_H
#define AUXTAP_PLATFORM_BASE_SEMAPHORE_H

#include <semaphore.h>
#include <stdbool.h>

struct semaphore {
	sem_t count;
};

/* It starts at zero. */
void semaphore_init(struct semaphore *semaphore);
/* Never waits. */
void semaphore_give(struct semaphore *semaphore);
void semaphore_take(struct semaphore *semaphore);
/* Returns false rather than wait. */
bool semaphore_try_take(struct semaphore *semaphore);

#endif
