// SPDX-License-Identifier: MIT
#include "platform/base/limits.h"

#include <limits.h>
#include <sched.h>
#include <sys/resource.h>

#include "proto/base/bytes.h"

size_t usable_cpu_count(void)
{
	cpu_set_t allowed;

	return sched_getaffinity(0, sizeof(allowed), &allowed) ? 1 : (size_t)CPU_COUNT(&allowed);
}

size_t stack_limit_bytes(void)
{
	struct rlimit limit = { RLIM_INFINITY, RLIM_INFINITY };

	getrlimit(RLIMIT_STACK, &limit);
	return (size_t)MIN(limit.rlim_cur, SIZE_MAX);
}

size_t raise_descriptor_limit(void)
{
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_NOFILE, &limit);
	/* musl's setrlimit() would bring in its code for stopping every thread. */
	if (!prlimit(0, RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max }, NULL))
		limit.rlim_cur = limit.rlim_max;
	return (size_t)MIN(limit.rlim_cur, INT_MAX);
}
