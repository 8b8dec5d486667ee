// SPDX-License-Identifier: MIT
#include "agent/cli/options/flight_options.h"

#include "proto/base/text.h"

#define MAX_TIME_NS (365 * NS_PER_DAY)

static enum status parse_trigger(const struct option *option, const char *text, void *field)
{
	(void)option;
	return trigger_add(field, text);
}

const struct option flight_options[] = {
	{ "flight", 0, NULL,
	  "keep only the newest data; a trigger or SIGUSR2 delivers it as a window", option_flag,
	  OPTION_FIELD(flight_settings, enabled), .topic = TOPIC_FLIGHT },
	{ "trigger", 0, "WHAT",
	  "'EVENT [if FILTER]', aer, kmsg:TEXT, silence:EVENT,5s, slow:A..B,1s, remote or stop; may repeat",
	  parse_trigger, OPTION_FIELD(flight_settings, triggers), .topic = TOPIC_FLIGHT },
	{ "after", 0, "TIME", "go on this long after a trigger (default 1s)", option_duration,
	  OPTION_FIELD(flight_settings, after_ns), .topic = TOPIC_FLIGHT, .max = MAX_TIME_NS },
	{ "on-demand", 0, NULL, "keep the events off until a trigger, and record only --after it",
	  option_flag, OPTION_FIELD(flight_settings, on_demand), .topic = TOPIC_FLIGHT },
	{ "holdoff", 0, "TIME", "skip triggers this soon after one that fired", option_duration,
	  OPTION_FIELD(flight_settings, holdoff_ns), .topic = TOPIC_FLIGHT, .max = MAX_TIME_NS },
	{ "dumps", 0, "N", "end after N windows", option_number,
	  OPTION_FIELD(flight_settings, dumps), .topic = TOPIC_FLIGHT, .min = 1,
	  .max = UINT32_MAX },
	{ 0 },
};
