// SPDX-License-Identifier: MIT
/* The linker swaps these in, since ThreadSanitizer needs more than auxtap allows its threads. */
#include <pthread.h>

#include "agent/base/confine.h"

enum status allow_any_call(const struct user *user,
			   const struct confinement *confinement) __asm__("__wrap_confine_thread");
int keep_default_stack(pthread_attr_t *attr, void *stack,
		       size_t bytes) __asm__("__wrap_pthread_attr_setstack");

enum status allow_any_call(const struct user *user, const struct confinement *confinement)
{
	(void)user;
	(void)confinement;
	return STATUS_OK;
}

int keep_default_stack(pthread_attr_t *attr, void *stack, size_t bytes)
{
	(void)attr;
	(void)stack;
	(void)bytes;
	return 0;
}
