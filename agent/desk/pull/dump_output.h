/* SPDX-License-Identifier: MIT */
/* Writes a rebuilt dump, and tells the user what came of it. */
#ifndef AUXTAP_AGENT_DESK_PULL_DUMP_OUTPUT_H
#define AUXTAP_AGENT_DESK_PULL_DUMP_OUTPUT_H

#include "agent/base/output_file.h"
#include "agent/desk/pull/rebuild.h"

/*
 * Writes and commits the file, which the caller opens and closes. Returns STATUS_LOSS unless the
 * dump was whole. With no frame to write it leaves the file alone, which may then be NULL.
 */
enum status dump_write(const struct rebuilt *rebuilt, struct output_file *file);

#endif
