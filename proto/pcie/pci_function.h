/* SPDX-License-Identifier: MIT */
/* PCI addresses, and the entries of SECTION_PCI. */
#ifndef AUXTAP_PROTO_PCIE_PCI_FUNCTION_H
#define AUXTAP_PROTO_PCIE_PCI_FUNCTION_H

#include "proto/base/text.h"

#define PCI_BUS_SHIFT	 8
#define PCI_DEVICE_SHIFT 3
#define PCI_NAMES_SIZE	 256

struct pci_address {
	uint32_t domain;
	uint16_t id; /* As in a TLP: bus << 8 | device << 3 | function. */
};

struct pci_function {
	struct pci_address address;
	struct pci_address parent; /* The port above it, or its own address on a root bus. */
	uint16_t vendor, device;
	uint32_t class_code;
	char driver[64];
	char names[PCI_NAMES_SIZE]; /* Of its drives and interfaces: "nvme0, nvme0n1". */
};

/* Takes "0000:01:00.0" or "01:00.0". Returns 0 or -EINVAL. */
int pci_address_parse(struct pci_address *address, const char *text);
struct short_text pci_address_text(struct pci_address address);

void pci_function_put(struct packer *packer, const struct pci_function *function);
/* Returns 0 or -EBADMSG. */
int pci_function_take(struct cursor *cursor, struct pci_function *function);

#endif
