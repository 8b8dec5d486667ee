/* SPDX-License-Identifier: MIT */
/* Threads whose stacks are resident from the start. Signals never go to them. */
#ifndef AUXTAP_PLATFORM_PROCESS_THREAD_H
#define AUXTAP_PLATFORM_PROCESS_THREAD_H

#include <pthread.h>

#define THREAD_STACK_BYTES ((size_t)64 << 10)

struct thread {
	pthread_t handle;
	void *stack; /* NULL unless the thread has started. */
	size_t memory_bytes;
	void (*run)(void *argument);
	void *argument;
};

size_t thread_memory_bytes(void);
/* thread must stay in place until it is joined. */
int thread_start(struct thread *thread, void (*run)(void *argument), void *argument);
/* The same with more stack, in whole pages, for a thread that runs a recursive parser. */
int thread_start_deep(struct thread *thread, void (*run)(void *argument), void *argument,
		      size_t more_bytes);
/* Does nothing for a zeroed thread, or one that failed to start. */
void thread_join(struct thread *thread);

#endif
