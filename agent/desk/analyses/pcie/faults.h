/* SPDX-License-Identifier: MIT */
/* The findings that one TLP shows by itself. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_PCIE_FAULTS_H
#define AUXTAP_AGENT_DESK_ANALYSES_PCIE_FAULTS_H

#include "agent/desk/analyses/findings.h"
#include "agent/desk/decode/tlp_stream.h"

static inline bool tlp_is_faulty(const struct tlp *tlp)
{
	/* SC is zero. The product spares a branch that a busy link makes unpredictable. */
	bool failed = tlp_status(tlp) * (tlp->traits & TLP_IS_COMPLETION) != 0;

	return !tlp->type || failed || tlp_has(tlp, TLP_POISONED) || tlp_is_error_message(tlp);
}

/* Adds those of the stream's current TLP, which is faulty. */
void faults_add(struct findings *findings, const struct tlp_stream *stream);

void finding_place(struct finding *finding, uint16_t requester, uint64_t entry, uint64_t ticks);

#endif
