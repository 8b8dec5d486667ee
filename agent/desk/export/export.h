/* SPDX-License-Identifier: MIT */
/*
 * A format that a capture can be written in. Each is a file or a folder here with a row, and a
 * board's BOARD_EXPORTS lists the rows that it carries.
 */
#ifndef AUXTAP_AGENT_DESK_EXPORT_EXPORT_H
#define AUXTAP_AGENT_DESK_EXPORT_EXPORT_H

#include "agent/desk/base/selection.h"
#include "agent/store/reader.h"

enum export_table {
	EXPORT_MAIN_TABLE, /* The TLPs if there are any, or else the events or the counters. */
	EXPORT_TLPS,
	EXPORT_EVENTS,
	EXPORT_GAPS,
	EXPORT_COUNTERS,
};

struct export_target {
	const char *path;
	unsigned int flags; /* enum output_flag */
	/* These are empty for a format that does not take them. */
	const struct selection *selection;
	enum export_table table;
};

/*
 * Reads the capture to its end and commits the output, unless the reader fails. Gaps are no
 * failure here: the caller learns of them from the reader.
 */
typedef enum status exporter(struct reader *reader, const struct export_target *target);

struct slicer;

/* Like an exporter, for a format that holds the selected part as a capture: see slice/slicer.h. */
typedef enum status slice_exporter(struct slicer *slicer, const struct export_target *target);

#define MOST_EXPORT_INPUTS 100

struct export_input {
	struct reader *reader; /* It can be opened again. */
	const struct selection *selection;
};

/* Like an exporter, for a format that holds one capture or several. */
typedef enum status joint_exporter(const struct export_input *inputs, size_t count,
				   const struct export_target *target);

struct export_row {
	const char *name;   /* As --to takes it. */
	unsigned int flags; /* enum output_flag */
	bool is_table;	    /* It takes --table. */
	bool is_whole;	    /* It takes no selection. */
	/* A row has one of these. */
	exporter *write;
	slice_exporter *write_slice;
	joint_exporter *write_several;
};

#endif
