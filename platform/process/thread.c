// SPDX-License-Identifier: MIT
#include "platform/process/thread.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <sys/mman.h>

#include "platform/process/memory.h"
#include "proto/base/bytes.h"

/* The lowest page is a guard. glibc asks for more than musl does. */
size_t thread_memory_bytes(void)
{
	return memory_page_bytes() + MAX(THREAD_STACK_BYTES, (size_t)PTHREAD_STACK_MIN);
}

static void *enter(void *argument)
{
	struct thread *thread = argument;

	thread->run(thread->argument);
	return NULL;
}

int thread_start(struct thread *thread, void (*run)(void *argument), void *argument)
{
	return thread_start_deep(thread, run, argument, 0);
}

int thread_start_deep(struct thread *thread, void (*run)(void *argument), void *argument,
		      size_t more_bytes)
{
	size_t guard_bytes = memory_page_bytes(), bytes = thread_memory_bytes() + more_bytes;
	uint8_t *stack = memory_reserve(bytes);
	pthread_attr_t attributes;
	sigset_t all, before;
	int error;

	if (!stack)
		return -ENOMEM;
	*thread = (struct thread){
		.stack = stack, .memory_bytes = bytes, .run = run, .argument = argument
	};
	mprotect(stack, guard_bytes, PROT_NONE);
	pthread_attr_init(&attributes);
	pthread_attr_setstack(&attributes, stack + guard_bytes, bytes - guard_bytes);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	error = -pthread_create(&thread->handle, &attributes, enter, thread);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	pthread_attr_destroy(&attributes);
	if (error) {
		memory_release(stack, bytes);
		thread->stack = NULL;
	}
	return error;
}

void thread_join(struct thread *thread)
{
	if (!thread->stack)
		return;
	pthread_join(thread->handle, NULL);
	memory_release(thread->stack, thread->memory_bytes);
	thread->stack = NULL;
}
