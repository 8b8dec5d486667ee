// SPDX-License-Identifier: MIT
/* The options of counters. A board that lists them also lists the source "counter". */
#include "agent/cli/options/options.h"
#include "agent/node/plan/event.h"
#include "proto/base/text.h"

static enum status parse_counter(const struct option *option, const char *text, void *field)
{
	struct counter_settings *settings = field;

	if (settings->count == ARRAY_SIZE(settings->texts))
		return misuse("--counter may be given %zu times; join more events with commas",
			      ARRAY_SIZE(settings->texts));
	if (!text[strspn(text, " \t")])
		return misuse("--%s: got an empty value, expected an event", option->name);
	settings->texts[settings->count++] = text;
	return STATUS_OK;
}

const struct option counter_options[] = {
	{ "counter", 0, "EVENT", "count it as perf stat does, and record the counts; may repeat",
	  parse_counter, OPTION_FIELD(plan_settings, counters), .topic = TOPIC_WHAT },
	{ "interval", 0, "TIME", "how often to read the counters (default 100ms)", option_duration,
	  OPTION_FIELD(plan_settings, counters.interval_ns), .topic = TOPIC_WHAT, .min = NS_PER_MS,
	  .max = NS_PER_DAY },
	{ 0 },
};
