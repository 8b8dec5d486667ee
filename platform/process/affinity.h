/* SPDX-License-Identifier: MIT */
/* The CPUs that the calling thread may run on. */
#ifndef AUXTAP_PLATFORM_PROCESS_AFFINITY_H
#define AUXTAP_PLATFORM_PROCESS_AFFINITY_H

#include "proto/base/cpu_set.h"

/* The set is empty if the kernel does not say. */
void affinity_get(struct cpu_set *cpus);
int affinity_set(const struct cpu_set *cpus);

#endif
