/* SPDX-License-Identifier: MIT */
/* The kernel's symbols, line by line. */
#ifndef AUXTAP_AGENT_NODE_DEVICE_KALLSYMS_H
#define AUXTAP_AGENT_NODE_DEVICE_KALLSYMS_H

#include "agent/base/line_reader.h"

#define KALLSYMS_PATH "/proc/kallsyms"

/* Its texts lie in the reader, until the next line is read. */
struct kallsyms_line {
	const char *name;
	const char *digits; /* The address as the kernel spells it. */
	uint64_t address;   /* 0 if the kernel hides it from this user. */
	bool is_function;
};

/* Returns false after the last. */
bool kallsyms_next(struct line_reader *symbols, struct kallsyms_line *symbol);

#endif
