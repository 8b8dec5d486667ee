// SPDX-License-Identifier: MIT
#include "agent/node/device/match.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "agent/node/device/tracefs.h"
#include "proto/base/text.h"
#include "proto/perf/tracepoint_format.h"

#define ANY_NAME (TRAIT_INTERFACE | TRAIT_BUS_NAME)

/* Layers whose tracepoints go by another name than the family that they serve. */
static const struct {
	char family[10], tracepoints[14];
} companions[] = {
	{ "net", "napi:*" },	       { "net", "qdisc:*" },	      { "net", "xdp:*" },
	{ "ext4", "jbd2:*" },	       { "i2c", "smbus:*" },	      { "pci", "ras:aer_event" },
	{ "ieee80211", "cfg80211:*" }, { "ieee80211", "mac80211:*" },
};

enum value {
	VALUE_NAME,
	VALUE_DEV_T,
	/* If the rule has a second field, the two fields hold the trait's two numbers. */
	VALUE_NUMBER,
};

/*
 * Each rule says what a field of a given name holds, and the first rule that fits a field decides.
 * Of the fields of one tracepoint, the filter uses the one that covers the least besides the
 * device, and of two equal ones the earlier.
 */
static const struct rule {
	char tracepoints[16], field[12], second[10];
	uint16_t value, kinds;
} rules[] = {
	{ "block:*_buffer", "dev", "", VALUE_DEV_T, TRAIT_VOLUME },
	{ "block:*", "dev", "", VALUE_DEV_T, TRAIT_DISK },
	{ "kyber:*", "dev", "", VALUE_DEV_T, TRAIT_DISK },
	{ "*", "dev", "", VALUE_DEV_T, TRAIT_VOLUME },
	{ "*", "s_dev", "", VALUE_DEV_T, TRAIT_VOLUME },
	{ "*", "dev_major", "dev_minor", VALUE_NUMBER, TRAIT_VOLUME },
	{ "nvme:*", "ctrl_id", "", VALUE_NUMBER, TRAIT_NVME },
	{ "*", "disk", "", VALUE_NAME, TRAIT_DISK },
	{ "*", "adapter_nr", "", VALUE_NUMBER, TRAIT_I2C_BUS },
	{ "*", "adapter_nr", "addr", VALUE_NUMBER, TRAIT_I2C_CLIENT },
	{ "*", "wiphy_name", "", VALUE_NAME, TRAIT_RADIO },
	{ "*", "vif_name", "", VALUE_NAME, TRAIT_INTERFACE },
	{ "net:*", "name", "", VALUE_NAME, TRAIT_INTERFACE },
	{ "cfg80211:*", "name", "", VALUE_NAME, TRAIT_INTERFACE },
	{ "napi:*", "dev_name", "", VALUE_NAME, TRAIT_INTERFACE },
	{ "qdisc:*", "dev", "", VALUE_NAME, TRAIT_INTERFACE },
	{ "*", "ifindex", "", VALUE_NUMBER, TRAIT_INTERFACE },
	{ "ras:aer_event", "dev_name", "", VALUE_NAME, TRAIT_PCI },
	{ "pci:*", "port_name", "", VALUE_NAME, TRAIT_PCI },
	{ "rpm:*", "name", "", VALUE_NAME, TRAIT_BUS_NAME },
	{ "iwlwifi*", "dev", "", VALUE_NAME, TRAIT_BUS_NAME },
	{ "*", "device", "", VALUE_NAME, TRAIT_BUS_NAME },
	{ "*", "dev", "", VALUE_NAME, ANY_NAME },
	{ "*", "dev_name", "", VALUE_NAME, ANY_NAME },
	{ "*", "devname", "", VALUE_NAME, ANY_NAME },
};

/* The driver mlx5_core has the system mlx5, and iwlwifi has iwlwifi_io. */
static bool same_stem(const char *family, const char *tracepoint)
{
	size_t length = strcspn(family, "_-");

	/* pci_controller is about host bridges, and not about what is on the bus. */
	if (!strcmp(family, "pci"))
		return starts_with(tracepoint, "pci:");
	return length == strcspn(tracepoint, "_-:") && !strncmp(family, tracepoint, length);
}

static bool family_owns(const char *family, const char *tracepoint)
{
	for (size_t i = 0; i < ARRAY_SIZE(companions); i++)
		if (!strcmp(family, companions[i].family) &&
		    glob_matches(companions[i].tracepoints, tracepoint))
			return true;
	return same_stem(family, tracepoint);
}

bool devices_own(const struct device *devices, const char *tracepoint)
{
	for_each_device(device, devices)
		for_each_trait(trait, device, TRAIT_FAMILY)
			if (family_owns(trait->name, tracepoint))
				return true;
	return false;
}

static bool fits(const struct rule *rule, const char *tracepoint,
		 const struct tracepoint_format *format)
{
	struct tracepoint_field field;

	if (!glob_matches(rule->tracepoints, tracepoint) ||
	    (rule->second[0] && !tracepoint_field_find(format, rule->second, &field)) ||
	    !tracepoint_field_find(format, rule->field, &field))
		return false;
	if (rule->value == VALUE_NAME)
		return field.is_text;
	return field.shape == FIELD_SCALAR &&
	       (rule->value == VALUE_NUMBER || !strcmp(field.type, "dev_t"));
}

/* Lists the rules that decide the tracepoint's fields, and ends the list with NULL. */
static void find_rules(const char *tracepoint, const struct tracepoint_format *format,
		       const struct rule **found)
{
	size_t count = 0;

	for (const struct rule *rule = rules; rule < rules + ARRAY_SIZE(rules); rule++) {
		bool decided = false;

		for (size_t i = 0; i < count; i++)
			decided |= !strcmp(found[i]->field, rule->field) &&
				   !strcmp(found[i]->second, rule->second);
		if (!decided && fits(rule, tracepoint, format))
			found[count++] = rule;
	}
	found[count] = NULL;
}

static enum status add_comparison(struct match *match, const struct rule *rule,
				  const struct trait *trait)
{
	size_t used = strlen(match->filter), room = sizeof(match->filter) - used;
	char quote = strchr(trait->name, '"') ? '\'' : '"', value[2 * DEVPATH_NAME_SIZE];
	const uint32_t *numbers = trait->numbers;

	if (rule->value == VALUE_DEV_T && !numbers[0])
		return STATUS_OK;
	/* The kernel's filters have no escapes. */
	if (rule->value == VALUE_NAME && strchr(trait->name, quote))
		return misuse("--device: no filter can hold the name %s; rename it", trait->name);
	if (rule->value == VALUE_NAME)
		snprintf(value, sizeof(value), "%c%s%c", quote, trait->name, quote);
	else if (rule->second[0])
		snprintf(value, sizeof(value), "%" PRIu32 " && %s == %" PRIu32, numbers[0],
			 rule->second, numbers[1]);
	else
		snprintf(value, sizeof(value), "%" PRIu32,
			 rule->value == VALUE_DEV_T ? numbers[0] << KERNEL_MINOR_BITS | numbers[1]
						    : numbers[0]);
	if ((size_t)snprintf(match->filter + used, room, "%s%s == %s", used ? " || " : "",
			     rule->field, value) >= room)
		return misuse(
			"--device: the filter passes the kernel's %d characters at %s; name fewer or smaller devices",
			FILTER_SIZE - 1, trait->name);
	return STATUS_OK;
}

static enum status match_device(const struct device *device, const struct rule *const *found,
				struct match *match)
{
	const struct trait *nearest = NULL;
	const struct rule *best = NULL;
	enum status status = STATUS_OK;

	for (; *found; found++) {
		for_each_trait(trait, device, (*found)->kinds) {
			if (nearest && nearest->distance <= trait->distance)
				continue;
			nearest = trait;
			best = *found;
		}
	}
	if (!best)
		return STATUS_OK;
	for_each_trait(trait, device, best->kinds) {
		if (!status)
			status = add_comparison(match, best, trait);
		/* Besides its own number, a stacked volume has those of the disks under it. */
		if (trait->distance && (trait == nearest || trait->kind == TRAIT_DISK))
			match->covers = trait->name;
	}
	return status;
}

enum status devices_match(const struct device *devices, const char *tracepoint, struct match *match)
{
	const struct rule *found[ARRAY_SIZE(rules) + 1];
	struct tracepoint_format format;
	enum status status = STATUS_OK;
	char *text = NULL;
	size_t bytes;
	int error = tracepoint_load(tracepoint, "format", &text, &bytes);

	if (!error)
		error = tracepoint_format_parse(&format, (struct span){ (uint8_t *)text, bytes });
	if (!error)
		find_rules(tracepoint, &format, found);
	free(text);
	if (error)
		return fail("cannot read the format of %s in tracefs: %s", tracepoint,
			    error_text(error));
	match->filter[0] = '\0';
	match->covers = NULL;
	for_each_device(device, devices)
		if (!status)
			status = match_device(device, found, match);
	return status;
}
