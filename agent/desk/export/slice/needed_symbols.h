/* SPDX-License-Identifier: MIT */
/* Cuts a capture's kallsyms down to the lines that name the kept samples' addresses as before. */
#ifndef AUXTAP_AGENT_DESK_EXPORT_SLICE_NEEDED_SYMBOLS_H
#define AUXTAP_AGENT_DESK_EXPORT_SLICE_NEEDED_SYMBOLS_H

#include "agent/desk/decode/event_item.h"
#include "agent/desk/symbols/symbol_table.h"

struct needed_symbols {
	struct span text;
	struct symbol_table table;
	bool *is_needed; /* For each symbol of the table. */
};

/* Returns false if memory runs out. Free it either way. */
bool needed_symbols_init(struct needed_symbols *needed, const struct capture *capture);
void needed_symbols_free(struct needed_symbols *needed);

void needed_symbols_take_sample(struct needed_symbols *needed, const struct event_item *item);
/* Takes any record. A module's first symbol shows that the list has that module. */
void needed_symbols_take_map(struct needed_symbols *needed, const struct perf_record *record);

/* Puts the needed lines, for description_pack(). The context is a struct needed_symbols. */
void needed_symbols_put(struct packer *packer, const void *context);

#endif
