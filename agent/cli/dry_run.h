/* SPDX-License-Identifier: MIT */
/* What record --dry-run prints. */
#ifndef AUXTAP_AGENT_CLI_DRY_RUN_H
#define AUXTAP_AGENT_CLI_DRY_RUN_H

#include "agent/node/link/link.h"
#include "agent/node/plan/event.h"

/* tried: whether the kernel has opened and mapped it all. */
enum status dry_run_show(const struct plan *plan, const struct link_settings *link, bool tried,
			 bool as_json);

#endif
