/* SPDX-License-Identifier: MIT */
/* What lies behind symbols.h: map_records.c follows the maps, and naming.c finds the names. */
#ifndef AUXTAP_AGENT_DESK_SYMBOLS_NAMING_H
#define AUXTAP_AGENT_DESK_SYMBOLS_NAMING_H

#include "agent/desk/symbols/address_spaces.h"
#include "agent/desk/symbols/demangler.h"
#include "agent/desk/symbols/image_search.h"
#include "agent/desk/symbols/image_set.h"

struct naming {
	struct image_search search;
	struct address_spaces spaces;
	struct image_set images;
	struct image *kernel, *unknown;
	struct keyed_rows listed_ids; /* Of files whose maps have no build id. */
	struct demangler demangler;
};

/* Returns false if memory runs out. Close it either way. */
bool naming_open(struct naming *naming, const struct capture *capture, const char *symfs);
void naming_close(struct naming *naming);

/* Each takes the process that has the maps, or NULL. The kernel's is that of KERNEL_PID. */
struct code_place name_in_kernel(struct naming *naming, const struct process *kernel,
				 uint64_t address);
struct code_place name_in_process(struct naming *naming, const struct process *process,
				  uint64_t address);

#endif
