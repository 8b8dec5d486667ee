// SPDX-License-Identifier: MIT
#include "agent/node/plan/preset.h"

static const struct preset_event events[] = {
	{ "ras:aer_event", PRESET_ESSENTIAL },
	/* The AER driver, DPC and firmware all log their errors, so this answers alone too. */
	{ "kmsg", PRESET_ESSENTIAL },
	{ 0 },
};

const struct preset_row pcie_preset = {
	.name = "pcie",
	.question = "which PCIe device had errors? With --device: what did it send?",
	.events = events,
	.takes_tracers = true,
};
