/* SPDX-License-Identifier: MIT */
/* record --tune, through the hooks of whichever rows have knobs. */
#ifndef AUXTAP_AGENT_NODE_PLAN_TUNING_H
#define AUXTAP_AGENT_NODE_PLAN_TUNING_H

#include "agent/node/plan/pmu.h"

enum status plan_check_tuning(const struct plan *plan);
/* Call it once the events are open, so that a tracer which is refused or busy is left alone. */
enum status plan_tune(const struct plan *plan, struct description *description);
/* Call it however the capture has ended. */
enum status plan_untune(void);

#endif
