// SPDX-License-Identifier: MIT
/* From what a user types to a devpath in sysfs. */
#include "agent/node/device/device.h"

#include <errno.h>
#include <stdlib.h>

#include "platform/fs/device_node.h"
#include "platform/fs/sysfs.h"
#include "proto/pcie/pci_function.h"

/* Where a bare name is looked for, in this order. */
static const char *const places[] = {
	"class/net",	   "class/block",     "class/nvme",
	"class/ieee80211", "bus/pci/devices", "bus/i2c/devices",
};

static bool find_name(const char *name, char devpath[PATH_MAX])
{
	char place[PATH_MAX];

	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		if (!path_format(place, "%s/%s", sysfs_root(), places[i]) &&
		    devpath_follow(place, name, devpath))
			return true;
	return false;
}

static enum status refuse_unknown(const char *text)
{
	struct nearest nearest = { .word = text };
	struct folder folder;
	const char *name;

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		sysfs_folder(&folder, "%s", places[i]);
		while ((name = folder_next(&folder)))
			nearest_offer(&nearest, name);
		folder_close(&folder);
	}
	say("--device: this machine has no device \"%s\"", text);
	hint_nearest(nearest.best);
	hint("give an interface, a block device, a mount point, a PCI address or a sysfs path");
	return STATUS_USAGE;
}

static enum status find_path(const char *text, char devpath[PATH_MAX])
{
	struct device_number number;
	char path[PATH_MAX];
	int error = path_resolve(text, devpath);

	if (!error && devpath_is_device(devpath) && strstr(devpath, "/devices/"))
		return STATUS_OK;
	if (!error)
		error = device_number_of(devpath, &number);
	if (error == -ENOENT)
		return refuse_unknown(text);
	if (error == -ENOTBLK)
		return misuse("--device: the file system at %s is on no block device", text);
	if (error == -ENODEV)
		return misuse("--device: %s is no mount point, device node or device in sysfs",
			      text);
	if (!error)
		error = path_format(path, "%s/dev/%s/%u:%u", sysfs_root(),
				    number.is_block ? "block" : "char", number.major, number.minor);
	if (!error)
		error = path_resolve(path, devpath);
	if (error)
		return fail("--device: cannot find %s in sysfs: %s", text, error_text(error));
	/* A node such as /dev/i2c-1 belongs to a child of the bus, and the bus is what is meant. */
	if (devpath_is(devpath, "i2c-dev"))
		devpath_to_parent(devpath);
	return STATUS_OK;
}

static enum status find(const char *text, char devpath[PATH_MAX])
{
	struct pci_address address;

	if (!strchr(text, '/') && find_name(text, devpath))
		return STATUS_OK;
	if (!pci_address_parse(&address, text) &&
	    find_name(pci_address_text(address).text, devpath))
		return STATUS_OK;
	return find_path(text, devpath);
}

enum status device_add(struct device **list, const char *text)
{
	struct device *device;
	enum status status;

	for (int count = 1; *list; list = &(*list)->next)
		if (++count > MAX_DEVICES)
			return misuse("--device: %s passes the limit of %d devices", text,
				      MAX_DEVICES);
	device = calloc(1, sizeof(*device));
	if (!device)
		return fail("out of memory");
	*list = device;
	device->text = text;
	status = find(text, device->devpath);
	if (status)
		return status;
	device_gather(device);
	if (device->error == -E2BIG)
		return misuse("--device: %s passes the limit of %d names; give a device below it",
			      text, DEVICE_MAX_TRAITS);
	return device->error ? fail("out of memory") : STATUS_OK;
}
