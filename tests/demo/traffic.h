/* SPDX-License-Identifier: MIT */
/* Synthetic PCIe traffic in both directions, the same on every run, with three faults planted. */
#ifndef AUXTAP_TESTS_DEMO_TRAFFIC_H
#define AUXTAP_TESTS_DEMO_TRAFFIC_H

#include "proto/pcie/pci_function.h"

#define TRAFFIC_TICKS 8000000

/* Appends an entry of SECTION_PCI for each device. */
void traffic_put_devices(struct packer *out, const void *unused);

/* Appends the 4DW entries. Their time field is the ticks since the entry before. */
void traffic_put_entries(struct packer *out);

#endif
