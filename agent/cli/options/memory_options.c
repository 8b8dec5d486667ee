// SPDX-License-Identifier: MIT
#include "agent/cli/options/memory_options.h"

#include "agent/node/plan/event.h"

const struct option memory_options[] = {
	{ "mem", 0, NULL, "sample loads and stores, with address, latency and data source",
	  option_flag, OPTION_FIELD(plan_settings, memory) },
	{ "ldlat", 0, "CYCLES", "with --mem, only loads that take at least this long (30)",
	  option_number, OPTION_FIELD(plan_settings, min_latency), .min = 1, .max = UINT16_MAX },
	{ "data", 'd', NULL, "add each sample's data address and source", option_flag,
	  OPTION_FIELD(plan_settings, with_data) },
	{ "weight", 'W', NULL, "add each sample's weight, such as a load's latency", option_flag,
	  OPTION_FIELD(plan_settings, with_weight) },
	{ "transaction", 0, NULL, "add each sample's transaction flags", option_flag,
	  OPTION_FIELD(plan_settings, with_transaction) },
	{ "raw-samples", 'R', NULL, "add the PMU's raw record, such as the registers of IBS",
	  option_flag, OPTION_FIELD(plan_settings, with_raw) },
	{ 0 },
};
