// SPDX-License-Identifier: MIT
#include "agent/node/plan/preset.h"

static const struct preset_event events[] = {
	{ "thermal:thermal_zone_trip", 0 },
	{ "thermal:cdev_update", 0 },
	{ "power:cpu_frequency_limits", 0 },
	{ "kmsg", 0 },
	{ 0 },
};

const struct preset_row cpu_preset = {
	.name = "cpu",
	.question = "where does the CPUs' time go?",
	.events = events,
	.needs_symbols = true,
	.samples_cpus = true,
};
