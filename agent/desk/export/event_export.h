/* SPDX-License-Identifier: MIT */
/* The tables of events and of gaps. */
#ifndef AUXTAP_AGENT_DESK_EXPORT_EVENT_EXPORT_H
#define AUXTAP_AGENT_DESK_EXPORT_EVENT_EXPORT_H

#include "agent/desk/base/selection.h"
#include "agent/desk/base/table.h"
#include "agent/store/reader.h"

/* Each begins the table, and reads to the capture's end or to an error of the table's writer. */
enum status event_table_export(struct reader *reader, const struct selection *selection,
			       struct table *table);
enum status gap_table_export(struct reader *reader, const struct selection *selection,
			     struct table *table);
enum status counter_table_export(struct reader *reader, const struct selection *selection,
				 struct table *table);

#endif
