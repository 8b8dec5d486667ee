/* SPDX-License-Identifier: MIT */
/* A session's dealings with the store: it opens, fills, syncs and seals one segment after another.
 */
#ifndef AUXTAP_AGENT_DESK_COLLECTOR_DEPOSIT_H
#define AUXTAP_AGENT_DESK_COLLECTOR_DEPOSIT_H

#include "agent/desk/collector/session.h"

/* After the hello of a capture. */
void deposit_claim(struct session *session);
/* How much to read next, with pending bytes not yet appended. With 0, a job must come first. */
size_t deposit_appetite(const struct session *session, size_t pending, uint64_t now_ns);
void deposit_append(struct session *session, struct span bytes, uint64_t now_ns);

/* Starts the disk work that is called for, if any. No job may be running. */
void deposit_plan_job(struct session *session, unsigned int news, uint64_t now_ns);

#endif
