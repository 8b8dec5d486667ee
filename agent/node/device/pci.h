/* SPDX-License-Identifier: MIT */
/* The PCI tree, as sysfs shows it. */
#ifndef AUXTAP_AGENT_NODE_DEVICE_PCI_H
#define AUXTAP_AGENT_NODE_DEVICE_PCI_H

#include "agent/node/device/devpath.h"
#include "agent/store/description.h"
#include "proto/pcie/pci_function.h"

/* Where a function sits. */
struct pci_place {
	struct pci_address function;
	struct pci_address root_port; /* The function itself, if that is on a root bus. */
	bool is_bridge;
	bool has_requester;
	struct pci_address requester; /* A function below the root port: this one, if it is. */
};

bool pci_place_find(const char *address, struct pci_place *place);

typedef bool pci_port_test(struct pci_address root_port, const void *context);

/* Adds both PCI sections, for the root ports that are wanted and every function below them. */
void describe_pci(struct description *description, pci_port_test *wanted, const void *context);

#endif
