/* SPDX-License-Identifier: MIT */
/* What record --dry-run prints. */
#ifndef AUXTAP_AGENT_CLI_DRY_RUN_H
#define AUXTAP_AGENT_CLI_DRY_RUN_H

#include "agent/node/source/source.h"

/* cost has all the memory but the ring. tried tells whether the kernel has opened the events. */
void dry_run_show(const struct plan *plan, const struct source_cost *cost, bool tried,
		  bool as_json);

#endif
