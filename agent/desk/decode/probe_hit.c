// SPDX-License-Identifier: MIT
#include "agent/desk/decode/probe_hit.h"

#include <inttypes.h>
#include <stdio.h>

#include "proto/perf/kernel_names.h"

#define LEAST_ADDRESS 0x100000 /* Numbers below this are more likely sizes and counts. */

/* Registers have the numbers that proto/perf/register_set.c gives them. */
static const struct convention {
	const char *arch;
	uint8_t arguments[MOST_ARGUMENTS], argument_count;
	uint8_t result, stack_pointer;
	uint8_t popped_bytes; /* The return takes its address off the stack. */
	bool has_64_bits;
	uint64_t
		frame_registers; /* The stack pointer, the link register and the program counter. */
} conventions[] = {
	{ "x86_64", { 5, 4, 3, 2, 16, 17 }, 6, 0, 7, 8, true, (uint64_t)3 << 7 },
	{ "aarch64", { 0, 1, 2, 3, 4, 5, 6, 7 }, 8, 0, 31, 0, true, (uint64_t)7 << 30 },
	{ "arm", { 0, 1, 2, 3 }, 4, 0, 13, 0, false, (uint64_t)7 << 13 },
};

struct register_dump {
	uint64_t mask;
	struct sample_registers registers;
};

static const struct convention *convention_of(const char *arch)
{
	for (size_t i = 0; i < ARRAY_SIZE(conventions); i++)
		if (starts_with(arch, conventions[i].arch))
			return &conventions[i];
	return NULL;
}

/* In a kernel function, the user's registers are those of the system call, and of no use. */
static struct register_dump dump_of(const struct event_item *item)
{
	const struct perf_attr *attr = &item->type->attr;

	if (item->type->probe.in_kernel || item->sample.interrupt_registers.values.bytes)
		return (struct register_dump){ attr->sample_regs_intr,
					       item->sample.interrupt_registers };
	return (struct register_dump){ attr->sample_regs_user, item->sample.user_registers };
}

static bool read_register(const struct register_dump *dump, unsigned int bit, uint64_t *value)
{
	size_t at = (size_t)__builtin_popcountll(dump->mask & (PERF_BIT(bit) - 1)) * sizeof(*value);

	if (!(dump->mask & PERF_BIT(bit)) || at + sizeof(*value) > dump->registers.values.bytes)
		return false;
	*value = load_le64(dump->registers.values.data + at);
	return true;
}

static uint64_t needed_registers(const struct convention *convention)
{
	uint64_t mask = convention->frame_registers | PERF_BIT(convention->result);

	for (size_t i = 0; i < convention->argument_count; i++)
		mask |= PERF_BIT(convention->arguments[i]);
	return mask;
}

struct probe_hit probe_hit_of(const struct event_item *item)
{
	const struct probe *probe = &item->type->probe;
	const struct convention *convention =
		probe->target ? convention_of(item->type->arch) : NULL;
	struct probe_hit hit = { 0 };
	struct register_dump dump;

	if (!convention)
		return hit;
	dump = dump_of(item);
	/* A 32-bit program on a 64-bit kernel has another convention. */
	if (!probe->in_kernel && convention->has_64_bits &&
	    dump.registers.abi != REGISTERS_OF_64_BITS)
		return hit;
	if (probe->is_return)
		hit.count = read_register(&dump, convention->result, hit.values);
	while (!probe->is_return && hit.count < convention->argument_count &&
	       read_register(&dump, convention->arguments[hit.count], &hit.values[hit.count]))
		hit.count++;
	/* Before Linux 5.16, a kretprobe on 32-bit ARM does not save the stack pointer. */
	if ((convention->has_64_bits || !probe->in_kernel) &&
	    read_register(&dump, convention->stack_pointer, &hit.frame) && probe->is_return)
		hit.frame -= convention->popped_bytes;
	hit.has_other_registers = dump.mask & ~needed_registers(convention);
	return hit;
}

const char *probe_value_name(const struct event_type *type, size_t index)
{
	static const char *const arguments[MOST_ARGUMENTS] = { "arg1", "arg2", "arg3", "arg4",
							       "arg5", "arg6", "arg7", "arg8" };

	return type->probe.is_return ? "ret" : arguments[index];
}

struct short_text probe_value_text(const struct event_type *type, uint64_t value)
{
	/* An int fills only the lower half of a register. */
	uint64_t negated = value <= UINT32_MAX ? (uint32_t)-value : -value;
	char name[KERNEL_NAME_SIZE];
	struct short_text text;

	if (value < LEAST_ADDRESS)
		snprintf(text.text, sizeof(text.text), "%" PRIu64, value);
	else if (negated > KERNEL_MAX_ERRNO)
		snprintf(text.text, sizeof(text.text), "0x%" PRIx64, value);
	else if (type->probe.in_kernel && type->probe.is_return && negated != 1 &&
		 error_name(negated, name))
		snprintf(text.text, sizeof(text.text), "-%.30s", name);
	else
		snprintf(text.text, sizeof(text.text), "-%" PRIu64, negated);
	return text;
}
