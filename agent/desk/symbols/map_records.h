/* SPDX-License-Identifier: MIT */
/* Learns from a capture which code lies where. */
#ifndef AUXTAP_AGENT_DESK_SYMBOLS_MAP_RECORDS_H
#define AUXTAP_AGENT_DESK_SYMBOLS_MAP_RECORDS_H

#include "agent/desk/symbols/naming.h"

/* Reads the build ids in the capture's description. Returns false if memory runs out. */
bool map_records_start(struct naming *naming);
/* Takes any record, and ignores those that change no map. */
void map_records_take(struct naming *naming, const struct perf_record *record);
/* Reads the path that ends a map or a build id's entry. Returns NULL if the text has no end. */
const char *take_last_text(const struct cursor *cursor);

#endif
