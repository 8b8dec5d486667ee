/* SPDX-License-Identifier: MIT */
/* Reads symbols from text. Each fills an empty table, whose names then point into the text. */
#ifndef AUXTAP_AGENT_DESK_SYMBOLS_SYMBOL_LISTS_H
#define AUXTAP_AGENT_DESK_SYMBOLS_SYMBOL_LISTS_H

#include "agent/desk/symbols/symbol_table.h"

/* Lines such as "ffffffffc0a01000 t ext4_read_folio\t[ext4]". */
void kallsyms_read(struct span text, struct symbol_table *table);
/* The "[ext4]" after one of its symbols, which is empty for the kernel's own. */
struct span kallsyms_module(struct span text, const struct symbol *symbol);
/* The address of one of the kernel's own symbols, or 0. */
uint64_t kallsyms_address(struct span text, const char *name);

/* What a JIT compiler writes to /tmp/perf-PID.map: lines of a start, a size and a name. */
void jit_map_read(struct span text, struct symbol_table *table);

#endif
