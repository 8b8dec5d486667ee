/* SPDX-License-Identifier: MIT */
/* Sets of CPUs, and the kernel's way to list them: "0-3,8". */
#ifndef AUXTAP_PROTO_BASE_CPU_SET_H
#define AUXTAP_PROTO_BASE_CPU_SET_H

#include "proto/base/bytes.h"

#define MAX_CPUS 4096

struct cpu_set {
	uint32_t words[MAX_CPUS / 32];
};

/* Returns 0, -EINVAL, or -ERANGE for a CPU past MAX_CPUS. Empty text is the empty set. */
int cpu_set_parse(struct cpu_set *set, const char *text);
/* Ends in "..." if it does not fit. Returns text. */
const char *cpu_set_text(const struct cpu_set *set, char *text, size_t text_size);

void cpu_set_add(struct cpu_set *set, int cpu);
bool cpu_set_has(const struct cpu_set *set, int cpu);
/* The lowest member above cpu, or -1. Start from -1. */
int cpu_set_next(const struct cpu_set *set, int cpu);
size_t cpu_set_count(const struct cpu_set *set);
void cpu_set_intersect(struct cpu_set *set, const struct cpu_set *other);

#define for_each_cpu(cpu, set) \
	for (int cpu = cpu_set_next(set, -1); (cpu) >= 0; (cpu) = cpu_set_next(set, cpu))

#endif
