/* SPDX-License-Identifier: MIT */
/* Which waits are too long. docs/findings.md lists the thresholds. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_WAITS_WAIT_FINDINGS_H
#define AUXTAP_AGENT_DESK_ANALYSES_WAITS_WAIT_FINDINGS_H

#include "agent/desk/analyses/findings.h"
#include "agent/desk/analyses/waits/wait.h"

extern const struct finding_kind starved_task_finding, blocked_task_finding, lock_wait_finding;

/* Start with only findings set. */
struct wait_judge {
	struct findings *findings;
	/* For how long some kernel thread has been starved, and when that last ended. */
	uint64_t kernel_lost_ns, kernel_until_ns;
};

/* Whether the task wanted to go on while it slept. */
bool wait_is_blocked(const struct wait *wait);

/* Each notes a finding if its part of an explained wait was too long. */
void judge_sleep(struct wait_judge *judge, const struct wait *wait);
void judge_queueing(struct wait_judge *judge, const struct wait *wait);
/* Call it after the last wait. */
void judge_finish(struct wait_judge *judge);

#endif
