// SPDX-License-Identifier: MIT
#include "proto/base/cpu_set.h"

#include <errno.h>
#include <stdio.h>

#include "proto/base/text.h"

#define WORD_BITS 32

int cpu_set_parse(struct cpu_set *set, const char *text)
{
	*set = (struct cpu_set){ 0 };
	while (*text) {
		uint64_t first, last;
		int error = take_range(&text, &first, &last);

		if (error)
			return error;
		if (last >= MAX_CPUS)
			return -ERANGE;
		while (first <= last)
			cpu_set_add(set, (int)first++);
	}
	return 0;
}

const char *cpu_set_text(const struct cpu_set *set, char *text, size_t text_size)
{
	size_t used = 0;

	text[0] = '\0';
	for_each_cpu(cpu, set) {
		int first = cpu;

		if (text_size - used < sizeof(",4095-4095...")) {
			snprintf(text + used, text_size - used, "...");
			break;
		}
		while (cpu_set_has(set, cpu + 1))
			cpu++;
		used += (size_t)snprintf(text + used, text_size - used,
					 first == cpu ? "%s%d" : "%s%d-%d", used ? "," : "", first,
					 cpu);
	}
	return text;
}

void cpu_set_add(struct cpu_set *set, int cpu)
{
	set->words[cpu / WORD_BITS] |= 1u << cpu % WORD_BITS;
}

bool cpu_set_has(const struct cpu_set *set, int cpu)
{
	return cpu >= 0 && cpu < MAX_CPUS && set->words[cpu / WORD_BITS] >> cpu % WORD_BITS & 1;
}

int cpu_set_next(const struct cpu_set *set, int cpu)
{
	for (cpu++; cpu < MAX_CPUS; cpu = (cpu / WORD_BITS + 1) * WORD_BITS) {
		uint32_t rest = set->words[cpu / WORD_BITS] >> cpu % WORD_BITS;

		if (rest)
			return cpu + __builtin_ctz(rest);
	}
	return -1;
}

size_t cpu_set_count(const struct cpu_set *set)
{
	size_t count = 0;

	for_each_cpu(cpu, set)
		count++;
	return count;
}

void cpu_set_intersect(struct cpu_set *set, const struct cpu_set *other)
{
	for (size_t i = 0; i < ARRAY_SIZE(set->words); i++)
		set->words[i] &= other->words[i];
}
