// SPDX-License-Identifier: MIT
/* The options that only the PMUs of a server can serve. */
#include "agent/base/option.h"
#include "agent/node/plan/event.h"

static enum status parse_tune(const struct option *option, const char *text, void *field)
{
	struct plan_settings *settings = field;

	if (settings->tune_count == ARRAY_SIZE(settings->tunes))
		return misuse("--tune: %s passes the limit of %d settings", text, PLAN_MAX_TUNES);
	return option_text(option, text, &settings->tunes[settings->tune_count++]);
}

const struct option pmu_options[] = {
	{ "mem", 0, NULL, "sample loads and stores, with address, latency and data source",
	  option_flag, OPTION_FIELD(plan_settings, memory), .topic = TOPIC_WHAT },
	{ "ldlat", 0, "CYCLES", "with --mem, only loads that take at least this long (default 30)",
	  option_number, OPTION_FIELD(plan_settings, min_latency), .topic = TOPIC_WHAT, .min = 1,
	  .max = UINT16_MAX },
	{ "tune", 0, "KNOB=VALUE", "set a tracer's knob until the capture ends; may repeat",
	  parse_tune, OPTION_ALL_FIELDS, .topic = TOPIC_WHAT },
	{ 0 },
};
