/* SPDX-License-Identifier: MIT */
/* Each PCIe device's traffic over time, as counters. */
#ifndef AUXTAP_AGENT_DESK_EXPORT_PERFETTO_PCIE_RATES_H
#define AUXTAP_AGENT_DESK_EXPORT_PERFETTO_PCIE_RATES_H

#include "agent/desk/analyses/analysis.h"
#include "agent/desk/export/perfetto/tracks.h"

/* Call it in a second pass. It does nothing if no TLP was selected. */
enum status pcie_rates_write(struct tracks *tracks, const struct analysis_context *context);

#endif
