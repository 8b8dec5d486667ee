/* SPDX-License-Identifier: MIT */
/* Finds the kernel symbol that an event names. */
#ifndef AUXTAP_AGENT_NODE_PMU_KERNEL_SYMBOL_H
#define AUXTAP_AGENT_NODE_PMU_KERNEL_SYMBOL_H

#include "agent/node/plan/event.h"

/*
 * Refuses a name that /proc/kallsyms has not exactly once, and sets the plan's lacks_event if it is
 * absent. The address is 0 if the kernel hides it from this user.
 */
enum status kernel_symbol_find(struct plan *plan, const char *name, bool is_function,
			       uint64_t *address);

/* Cuts any "+OFFSET" off a symbol. Returns false if that is no number, or no symbol is left. */
bool symbol_cut_offset(char *symbol, uint64_t *offset);

#endif
