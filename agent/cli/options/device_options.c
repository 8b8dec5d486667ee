// SPDX-License-Identifier: MIT
#include "agent/cli/options/device_options.h"

#include "agent/node/device/device.h"
#include "agent/node/plan/event.h"

enum status option_device(const struct option *option, const char *text, void *field)
{
	const char *name;
	enum status status = option_text(option, text, &name);

	return status ? status : device_add(field, name);
}

static enum status parse_tune(const struct option *option, const char *text, void *field)
{
	struct plan_settings *settings = field;

	if (settings->tune_count == ARRAY_SIZE(settings->tunes))
		return misuse("--tune: %s passes the limit of %d settings", text, PLAN_MAX_TUNES);
	return option_text(option, text, &settings->tunes[settings->tune_count++]);
}

const struct option device_options[] = {
	{ "device", 0, "DEV", "trace an interface, drive, mount point or PCI address; may repeat",
	  option_device, OPTION_FIELD(plan_settings, devices) },
	{ "tune", 0, "KNOB=VALUE", "set a tracer's knob until the capture ends; may repeat",
	  parse_tune, OPTION_ALL_FIELDS },
	{ 0 },
};
