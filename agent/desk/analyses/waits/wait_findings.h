/* SPDX-License-Identifier: MIT */
/* Which waits are too long. docs/findings.md lists the thresholds. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_WAITS_WAIT_FINDINGS_H
#define AUXTAP_AGENT_DESK_ANALYSES_WAITS_WAIT_FINDINGS_H

#include "agent/desk/analyses/findings.h"
#include "agent/desk/analyses/waits/wait.h"

extern const struct finding_kind starved_task_finding, blocked_task_finding, lock_wait_finding;

/* Whether the task wanted to go on while it slept. */
bool wait_is_blocked(const struct wait *wait);

/* Each notes a finding if its part of an explained wait was too long. */
void judge_sleep(struct findings *findings, const struct wait *wait);
void judge_queueing(struct findings *findings, const struct wait *wait);

#endif
