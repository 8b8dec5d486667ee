/* SPDX-License-Identifier: MIT */
/* Where the kernel and its modules lie, and which builds they are. */
#ifndef AUXTAP_AGENT_NODE_SOURCE_PERF_KERNEL_IMAGE_H
#define AUXTAP_AGENT_NODE_SOURCE_PERF_KERNEL_IMAGE_H

#include "agent/base/line_reader.h"
#include "agent/store/description.h"

#define KERNEL_IMAGE_NAME "[kernel.kallsyms]"

struct kernel_map {
	char name[96]; /* As perf names it in an MMAP record. */
	uint64_t start, bytes;
};

/* Returns false if the addresses are hidden from this user. */
bool kernel_text_find(struct kernel_map *text);

/* The next module in a reader of /proc/modules. */
bool kernel_module_next(struct line_reader *modules, struct kernel_map *module);

void describe_kernel_build_ids(struct description *description);

#endif
