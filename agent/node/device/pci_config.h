/* SPDX-License-Identifier: MIT */
/*
 * Learns how a PCI function is set up, from sysfs. It reads only standard registers of the
 * configuration space, never a BAR, and leaves a function that is asleep alone.
 */
#ifndef AUXTAP_AGENT_NODE_DEVICE_PCI_CONFIG_H
#define AUXTAP_AGENT_NODE_DEVICE_PCI_CONFIG_H

#include "proto/pcie/pci_setup.h"

/* Fills in what it can of a setup that is zero but for its address. */
void pci_config_read(const char *devpath, struct pci_setup *setup);

#endif
