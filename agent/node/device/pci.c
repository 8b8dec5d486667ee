// SPDX-License-Identifier: MIT
#include "agent/node/device/pci.h"

#include "agent/node/device/pci_config.h"
#include "platform/fs/sysfs.h"

#define SYSFS_PCI      "bus/pci/devices"
#define CLASS_BRIDGE   0x0604
#define INTERFACE_BITS 8 /* The lowest of a class code. */

static bool find_node(const char *address, char devpath[PATH_MAX])
{
	char place[PATH_MAX];

	return !path_format(place, "%s/" SYSFS_PCI, sysfs_root()) &&
	       devpath_follow(place, address, devpath);
}

static bool address_of(const char *devpath, struct pci_address *address)
{
	return !pci_address_parse(address, devpath_name(devpath));
}

static bool note_requester(const char *devpath, void *context)
{
	struct pci_place *place = context;

	place->has_requester = place->has_requester || address_of(devpath, &place->requester);
	return false;
}

bool pci_place_find(const char *address, struct pci_place *place)
{
	char devpath[PATH_MAX];

	*place = (struct pci_place){ 0 };
	if (!find_node(address, devpath) || !address_of(devpath, &place->function))
		return false;
	place->root_port = place->requester = place->function;
	place->is_bridge = devpath_number(devpath, "class") >> INTERFACE_BITS == CLASS_BRIDGE;
	while (devpath_to_parent(devpath) && address_of(devpath, &place->root_port))
		place->has_requester = true;
	if (!place->has_requester && find_node(address, devpath))
		devpath_walk(devpath, note_requester, place);
	return true;
}

static bool note_name(const char *devpath, void *context)
{
	struct pci_function *function = context;
	bool is_leaf = devpath_is(devpath, "block") || devpath_is(devpath, "net") ||
		       devpath_is(devpath, "ieee80211");

	if (is_leaf || devpath_is(devpath, "nvme"))
		list_append(function->names, sizeof(function->names), devpath_name(devpath));
	return !is_leaf && !devpath_is(devpath, "pci");
}

static void put_function(struct packer *packer, const void *function)
{
	pci_function_put(packer, function);
}

static void put_setup(struct packer *packer, const void *setup)
{
	pci_setup_put(packer, setup);
}

static void describe_setup(struct description *description, const char *devpath,
			   struct pci_address address)
{
	struct pci_setup setup = { .address = address };

	pci_config_read(devpath, &setup);
	description_pack(description, SECTION_PCI_SETUP, 0, put_setup, &setup);
}

void describe_pci(struct description *description, pci_port_test *wanted, const void *context)
{
	struct folder folder;
	char devpath[PATH_MAX];
	const char *name;

	sysfs_folder(&folder, SYSFS_PCI);
	while ((name = folder_next(&folder))) {
		struct pci_function function = { 0 };
		struct pci_place place;

		if (!pci_place_find(name, &place) || !wanted(place.root_port, context) ||
		    !find_node(name, devpath))
			continue;
		function.address = place.function;
		function.vendor = (uint16_t)devpath_number(devpath, "vendor");
		function.device = (uint16_t)devpath_number(devpath, "device");
		function.class_code = devpath_number(devpath, "class");
		devpath_link(devpath, "driver", function.driver);
		devpath_walk(devpath, note_name, &function);
		describe_setup(description, devpath, function.address);
		if (!devpath_to_parent(devpath) || !address_of(devpath, &function.parent))
			function.parent = function.address;
		description_pack(description, SECTION_PCI, 0, put_function, &function);
	}
	folder_close(&folder);
}
