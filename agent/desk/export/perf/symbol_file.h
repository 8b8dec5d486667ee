/* SPDX-License-Identifier: MIT */
/* The kernel's symbols, in a file beside an exported perf.data. */
#ifndef AUXTAP_AGENT_DESK_EXPORT_PERF_SYMBOL_FILE_H
#define AUXTAP_AGENT_DESK_EXPORT_PERF_SYMBOL_FILE_H

#include "agent/base/output_file.h"
#include "agent/desk/export/export.h"

/* Start from all zeros. */
struct symbol_file {
	struct output_file file;
	/* The path is empty if there are no symbols, or the export does not go to a file. */
	char path[PATH_MAX];
};

/*
 * If the capture has symbols, writes them under a temporary name. Close the file even if this
 * fails.
 */
enum status symbol_file_open(struct symbol_file *symbols, const struct capture *capture,
			     const struct export_target *target, const struct output_file *beside);
/* Gives the file its final name, and prints the perf command that reads perf_data with it. */
enum status symbol_file_commit(struct symbol_file *symbols, const char *perf_data);
void symbol_file_close(struct symbol_file *symbols);

#endif
