/* SPDX-License-Identifier: MIT */
/* PCIe errors reach ras:aer_event from ports that the kernel's AER driver serves. */
#ifndef AUXTAP_AGENT_NODE_PMU_AER_H
#define AUXTAP_AGENT_NODE_PMU_AER_H

#define AER_TRACEPOINT "ras:aer_event"

/* Warns if it serves none, since an empty trace would pass for a healthy link. */
void aer_warn_if_unserved(void);

#endif
