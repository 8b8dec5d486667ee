// SPDX-License-Identifier: MIT
#include "proto/perf/register_set.h"

#include "proto/base/text.h"
#include "proto/perf/perf_abi.h"

static const struct register_set sets[] = {
	{ "x86_64", "ax bx cx dx si di bp sp ip flags cs ss - - - - r8 r9 r10 r11 r12 r13 r14 r15 ",
	  0xff0fff, 0 },
	{ "aarch64",
	  "x0 x1 x2 x3 x4 x5 x6 x7 x8 x9 x10 x11 x12 x13 x14 x15 x16 x17 x18 x19 x20 x21 x22 x23 "
	  "x24 x25 x26 x27 x28 x29 lr sp pc - - - - - - - - - - - - - vg ",
	  0x1ffffffff, PERF_BIT(46) },
	{ "arm", "r0 r1 r2 r3 r4 r5 r6 r7 r8 r9 r10 fp ip sp lr pc ", 0xffff, 0 },
};

const struct register_set *register_set_of(const char *arch)
{
	for (size_t i = 0; i < ARRAY_SIZE(sets); i++)
		if (starts_with(arch, sets[i].arch))
			return &sets[i];
	return NULL;
}

bool register_name(const struct register_set *set, unsigned int bit, char name[REGISTER_NAME_SIZE])
{
	const char *at = set->names;

	for (; bit && *at; at++)
		bit -= *at == ' ';
	text_copy(name, strcspn(at, " ") + 1, at);
	return *at && *at != '-';
}
