// SPDX-License-Identifier: MIT
#include "agent/cli/memory_options.h"

#include "agent/pmu/event.h"

#define FIELD(name) offsetof(struct plan_settings, name)

const struct option memory_options[] = {
	{ "mem", 0, NULL, "sample loads and stores, with address, latency and data source",
	  option_flag, FIELD(memory), 0, 0 },
	{ "ldlat", 0, "CYCLES", "with --mem, only loads that take at least this long (30)",
	  option_number, FIELD(min_latency), 1, UINT16_MAX },
	{ "data", 'd', NULL, "add each sample's data address and source", option_flag,
	  FIELD(with_data), 0, 0 },
	{ "weight", 'W', NULL, "add each sample's weight, such as a load's latency", option_flag,
	  FIELD(with_weight), 0, 0 },
	{ "transaction", 0, NULL, "add each sample's transaction flags", option_flag,
	  FIELD(with_transaction), 0, 0 },
	{ "raw-samples", 'R', NULL, "add the PMU's raw record, such as the registers of IBS",
	  option_flag, FIELD(with_raw), 0, 0 },
	{ 0 },
};
