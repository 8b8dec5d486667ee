/* SPDX-License-Identifier: MIT */
/* The table of TLPs. */
#ifndef AUXTAP_AGENT_DESK_EXPORT_TLP_EXPORT_H
#define AUXTAP_AGENT_DESK_EXPORT_TLP_EXPORT_H

#include "agent/desk/base/selection.h"
#include "agent/desk/base/table.h"
#include "agent/store/reader.h"

/* Begins the table, and reads to the capture's end or to an error of the table's writer. */
enum status tlp_table_export(struct reader *reader, const struct selection *selection,
			     struct table *table);

#endif
