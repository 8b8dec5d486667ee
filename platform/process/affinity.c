// SPDX-License-Identifier: MIT
#include "platform/process/affinity.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "platform/base/result.h"

/* On a little-endian machine, a struct cpu_set has the layout of the kernel's mask. */

void affinity_get(struct cpu_set *cpus)
{
	*cpus = (struct cpu_set){ 0 };
	syscall(SYS_sched_getaffinity, 0, sizeof(*cpus), cpus);
}

int affinity_set(const struct cpu_set *cpus)
{
	return result_of(syscall(SYS_sched_setaffinity, 0, sizeof(*cpus), cpus));
}
