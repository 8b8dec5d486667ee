// SPDX-License-Identifier: MIT
/* Walks sysfs below, above and beside a device, for the names and numbers that it goes by. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "agent/node/device/device.h"
#include "platform/fs/sysfs.h"
#include "proto/base/text.h"

#define I2C_ADDRESS_MASK 0x3ff /* The name of a ten-bit client has flags above it. */

struct search {
	struct device *device;
	unsigned int distance;
};

static void add(const struct search *search, enum trait_kind kind, const char *name, uint64_t first,
		uint64_t second)
{
	struct device *device = search->device;
	struct trait *traits;

	for_each_trait(trait, device, kind)
		if (!strcmp(trait->name, name))
			return;
	if (device->trait_count == DEVICE_MAX_TRAITS) {
		device->error = -E2BIG;
		return;
	}
	traits = realloc(device->traits, (device->trait_count + 1) * sizeof(*traits));
	if (!traits) {
		device->error = -ENOMEM;
		return;
	}
	device->traits = traits;
	traits += device->trait_count++;
	*traits =
		(struct trait){ kind, search->distance, { (uint32_t)first, (uint32_t)second }, "" };
	text_copy(traits->name, sizeof(traits->name), name);
}

static void add_name(const struct search *search, enum trait_kind kind, const char *name)
{
	add(search, kind, name, 0, 0);
}

/* A mounted file system has a folder such as fs/ext4/sda1. */
static void add_file_system(const struct search *search, const char *volume)
{
	struct folder folder;
	const char *type;

	sysfs_folder(&folder, "fs");
	while ((type = folder_next(&folder)))
		if (sysfs_has("fs/%s/%s", type, volume))
			add_name(search, TRAIT_FAMILY, type);
	folder_close(&folder);
}

static void add_block(const struct search *search, const char *devpath)
{
	char text[32];
	const char *at = text, *name = devpath_name(devpath);
	uint64_t major = 0, minor = 0;

	/* One path to a multipath NVMe namespace has a name, but shows no number. */
	if (devpath_text(devpath, "dev", text, sizeof(text)) && !take_number(&at, 10, &major) &&
	    *at++ == ':')
		take_number(&at, 10, &minor);
	if (!devpath_has(devpath, "partition"))
		add(search, TRAIT_DISK, name, major, minor);
	if (major && !search->distance) {
		add(search, TRAIT_VOLUME, name, major, minor);
		add_file_system(search, name);
	}
}

/* A bus is "i2c-1", and a client on it "1-0050". */
static void add_i2c(const struct search *search, const char *name)
{
	const char *at = name;
	bool is_bus = take_prefix(&at, "i2c-");
	uint64_t bus, address;

	if (take_number(&at, 10, &bus))
		return;
	if (is_bus)
		add(search, TRAIT_I2C_BUS, name, bus, 0);
	else if (*at++ == '-' && !take_number(&at, 16, &address))
		add(search, TRAIT_I2C_CLIENT, name, bus, address & I2C_ADDRESS_MASK);
}

static void add_node(const struct search *search, const char *devpath)
{
	const char *name = devpath_name(devpath);
	char subsystem[DEVPATH_NAME_SIZE], other[DEVPATH_NAME_SIZE];
	uint64_t number;

	if (!devpath_link(devpath, "subsystem", subsystem))
		return;
	add_name(search, TRAIT_FAMILY, subsystem);
	if (devpath_link(devpath, "driver", other))
		add_name(search, TRAIT_FAMILY, other);
	if (devpath_link(devpath, "driver/module", other))
		add_name(search, TRAIT_FAMILY, other);
	if (devpath_has(devpath, "driver"))
		add_name(search, TRAIT_BUS_NAME, name);

	if (!strcmp(subsystem, "net"))
		add(search, TRAIT_INTERFACE, name, devpath_number(devpath, "ifindex"), 0);
	else if (!strcmp(subsystem, "pci"))
		add_name(search, TRAIT_PCI, name);
	else if (!strcmp(subsystem, "block"))
		add_block(search, devpath);
	else if (!strcmp(subsystem, "ieee80211"))
		add_name(search, TRAIT_RADIO, name);
	else if (!strcmp(subsystem, "i2c"))
		add_i2c(search, name);
	else if (!strcmp(subsystem, "nvme") && starts_with(name, "nvme") &&
		 !parse_number(name + strlen("nvme"), &number))
		add(search, TRAIT_NVME, name, number, 0);
}

/* nvme0c1n2 is controller 1's path to nvme0n2, which sits elsewhere in sysfs. */
static bool namespace_of_path(const char *name, char head[DEVPATH_NAME_SIZE])
{
	const char *controller = strchr(name, 'c'), *index = strrchr(name, 'n');

	if (!starts_with(name, "nvme") || !controller || index < controller)
		return false;
	snprintf(head, DEVPATH_NAME_SIZE, "%.*s%s", (int)(controller - name), name, index);
	return true;
}

static bool add_part(const char *devpath, void *context)
{
	const struct search *search = context;

	add_node(search, devpath);
	return !search->device->error;
}

/*
 * Adds the devices above this one, up to the first PCI function. Above that, only the ports matter.
 */
static void add_ancestors(struct search search, const char *start)
{
	bool past_function = false;
	char devpath[PATH_MAX];

	text_copy(devpath, sizeof(devpath), start);
	do {
		if (!past_function)
			add_node(&search, devpath);
		if (devpath_is(devpath, "pci")) {
			add_name(&search, past_function ? TRAIT_PCI : TRAIT_FUNCTION,
				 devpath_name(devpath));
			past_function = true;
		}
		search.distance++;
	} while (devpath_to_parent(devpath));
}

/*
 * Adds the devices that are related in other ways than as parent and child, such as the disks under
 * a volume.
 */
static void add_relatives(struct device *device, struct trait trait)
{
	struct search same = { device, trait.distance }, wider = { device, trait.distance + 1 };
	const char *class = trait.kind == TRAIT_DISK ? "block" : "net", *name;
	char place[PATH_MAX], devpath[PATH_MAX], tie[PATH_MAX], other[DEVPATH_NAME_SIZE];
	struct folder folder;

	path_format(place, "%s/class/%s", sysfs_root(), class);
	if (trait.kind == TRAIT_INTERFACE) {
		if (!path_format(tie, "%s/phy80211", trait.name) &&
		    devpath_follow(place, tie, devpath))
			add_node(&wider, devpath);
		return;
	}
	folder_open(&folder, place);
	while ((name = folder_next(&folder))) {
		if (trait.kind == TRAIT_RADIO) {
			if (!trait.distance && devpath_follow(place, name, devpath) &&
			    devpath_link(devpath, "phy80211", other) && !strcmp(other, trait.name))
				add_node(&same, devpath);
		} else if (namespace_of_path(trait.name, other) && !strcmp(other, name)) {
			if (devpath_follow(place, name, devpath) && add_part(devpath, &same))
				devpath_walk(devpath, add_part, &same);
		} else if (namespace_of_path(name, other) && !strcmp(other, trait.name)) {
			if (devpath_follow(place, name, devpath))
				add_ancestors(same, devpath);
		} else if (sysfs_has("class/block/%s/slaves/%s", trait.name, name)) {
			if (devpath_follow(place, name, devpath))
				add_ancestors(wider, devpath);
		}
	}
	folder_close(&folder);
}

void device_gather(struct device *device)
{
	struct search search = { device, 0 };

	add_ancestors(search, device->devpath);
	devpath_walk(device->devpath, add_part, &search);
	/*
	 * The list grows during this loop, which thus follows a stack of volumes down to its
	 * drives.
	 */
	for (size_t i = 0; i < device->trait_count && !device->error; i++)
		if (device->traits[i].kind & (TRAIT_DISK | TRAIT_INTERFACE | TRAIT_RADIO))
			add_relatives(device, device->traits[i]);
}
