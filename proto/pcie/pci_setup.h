/* SPDX-License-Identifier: MIT */
/* The entries of SECTION_PCI_SETUP: how a function was set up. Whatever is unknown is 0. */
#ifndef AUXTAP_PROTO_PCIE_PCI_SETUP_H
#define AUXTAP_PROTO_PCIE_PCI_SETUP_H

#include "proto/pcie/pci_function.h"

#define PCI_BARS 6

enum pci_setup_flag {
	PCI_FACES_DOWN = 1 << 0, /* A root port or a switch's downstream port: its link is below. */
	/* The hardware has changed the link's speed or width by choice, and not for errors. */
	PCI_LINK_AUTONOMOUS = 1 << 1,
	PCI_ASLEEP = 1 << 2,  /* It was left asleep, so nothing else is known. */
	PCI_VIRTUAL = 1 << 3, /* The limits and the link are those of its physical function. */
};

/* Addresses as TLPs have them, which need not be those that the CPU uses. */
struct pci_window {
	uint64_t start, bytes;
};

struct pci_link {
	uint8_t speed; /* The generation: 1 is 2.5 GT/s, 2 is 5, 3 is 8, and so on. */
	uint8_t width; /* In lanes. */
};

struct pci_setup {
	struct pci_address address;
	uint16_t flags; /* enum pci_setup_flag */
	/* In bytes. The first two are the limits in force, from Device Control. */
	uint16_t max_payload, max_read_request, capable_payload;
	struct pci_link link, capable_link;
	uint8_t target_speed;		  /* The most that software allows. */
	uint32_t nvme_queues;		  /* With the admin queue. */
	struct pci_window bars[PCI_BARS]; /* Only those of memory. */
	struct pci_window interrupts;	  /* Where it writes its MSI or MSI-X messages. */
	struct pci_window msix_table, msix_pending;
};

static inline bool pci_window_has(struct pci_window window, uint64_t address)
{
	return address >= window.start && address - window.start < window.bytes;
}

void pci_setup_put(struct packer *packer, const struct pci_setup *setup);
/* Returns 0 or -EBADMSG. */
int pci_setup_take(struct cursor *cursor, struct pci_setup *setup);

#endif
