/* SPDX-License-Identifier: MIT */
/* The formats that a capture can be written in. A new one is a file, and a row in cli/export.c. */
#ifndef AUXTAP_AGENT_DESK_EXPORT_EXPORT_H
#define AUXTAP_AGENT_DESK_EXPORT_EXPORT_H

#include "agent/desk/base/selection.h"
#include "agent/store/reader.h"

enum export_table {
	EXPORT_MAIN_TABLE, /* The TLPs if there are any, or else the events. */
	EXPORT_TLPS,
	EXPORT_EVENTS,
	EXPORT_GAPS,
};

struct export_target {
	const char *path;
	unsigned int flags; /* enum output_flag */
	/* Only for CSV and JSON Lines. */
	const struct selection *selection;
	enum export_table table;
};

/*
 * Reads the capture to its end and commits the output, unless the reader fails. Gaps are no
 * failure here: the caller learns of them from the reader.
 */
typedef enum status exporter(struct reader *reader, const struct export_target *target);

exporter export_perf;
exporter export_raw;
exporter export_csv;
exporter export_jsonl;

#endif
