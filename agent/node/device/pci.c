// SPDX-License-Identifier: MIT
#include "agent/node/device/pci.h"

#include "platform/fs/sysfs.h"

#define SYSFS_PCI      "bus/pci/devices"
#define CLASS_BRIDGE   0x0604
#define INTERFACE_BITS 8 /* The lowest of a class code. */

static bool find_node(const char *address, char node[PATH_MAX])
{
	char place[PATH_MAX];

	return !path_format(place, "%s/" SYSFS_PCI, sysfs_root()) &&
	       node_follow(place, address, node);
}

static bool address_of(const char *node, struct pci_address *address)
{
	return !pci_address_parse(address, node_name(node));
}

static bool note_requester(const char *node, void *context)
{
	struct pci_place *place = context;

	place->has_requester = place->has_requester || address_of(node, &place->requester);
	return false;
}

bool pci_place_find(const char *address, struct pci_place *place)
{
	char node[PATH_MAX];

	*place = (struct pci_place){ 0 };
	if (!find_node(address, node) || !address_of(node, &place->function))
		return false;
	place->root_port = place->requester = place->function;
	place->is_bridge = node_number(node, "class") >> INTERFACE_BITS == CLASS_BRIDGE;
	while (node_to_parent(node) && address_of(node, &place->root_port))
		place->has_requester = true;
	if (!place->has_requester && find_node(address, node))
		node_walk(node, note_requester, place);
	return true;
}

static bool note_name(const char *node, void *context)
{
	struct pci_function *function = context;
	bool is_leaf = node_is(node, "block") || node_is(node, "net") || node_is(node, "ieee80211");

	if (is_leaf || node_is(node, "nvme"))
		list_append(function->names, sizeof(function->names), node_name(node));
	return !is_leaf && !node_is(node, "pci");
}

static void put_function(struct packer *packer, const void *function)
{
	pci_function_put(packer, function);
}

void describe_pci(struct description *description, pci_port_test *wanted, const void *context)
{
	struct folder folder;
	char node[PATH_MAX];
	const char *name;

	sysfs_folder(&folder, SYSFS_PCI);
	while ((name = folder_next(&folder))) {
		struct pci_function function = { 0 };
		struct pci_place place;

		if (!pci_place_find(name, &place) || !wanted(place.root_port, context) ||
		    !find_node(name, node))
			continue;
		function.address = place.function;
		function.vendor = (uint16_t)node_number(node, "vendor");
		function.device = (uint16_t)node_number(node, "device");
		function.class_code = node_number(node, "class");
		node_link(node, "driver", function.driver);
		node_walk(node, note_name, &function);
		if (!node_to_parent(node) || !address_of(node, &function.parent))
			function.parent = function.address;
		description_pack(description, SECTION_PCI, 0, put_function, &function);
	}
	folder_close(&folder);
}
