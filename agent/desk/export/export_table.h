/* SPDX-License-Identifier: MIT */
/* What CSV and JSON Lines share. A file holds one table, so that its columns are fixed. */
#ifndef AUXTAP_AGENT_DESK_EXPORT_EXPORT_TABLE_H
#define AUXTAP_AGENT_DESK_EXPORT_EXPORT_TABLE_H

#include "agent/desk/base/table.h"
#include "agent/desk/export/export.h"

enum status export_table(struct reader *reader, const struct export_target *target,
			 enum table_format format);

#endif
