// SPDX-License-Identifier: MIT
#include "agent/node/pmu/aer.h"

#include "agent/base/message.h"
#include "platform/fs/sysfs.h"

#define PORT_DRIVER "bus/pci/drivers/pcieport"
#define AER_DRIVER  "bus/pci_express/drivers/aer"

/* A driver's folder has a link for each device, named by its PCI address. */
static bool has_devices(const char *driver)
{
	struct folder folder;
	const char *name;

	sysfs_folder(&folder, "%s", driver);
	while ((name = folder_next(&folder)) && !strchr(name, ':'))
		;
	folder_close(&folder);
	return name;
}

void aer_warn_if_unserved(void)
{
	if (has_devices(AER_DRIVER))
		return;
	if (!has_devices(PORT_DRIVER)) {
		say(AER_TRACEPOINT " may stay empty: the kernel drives no PCIe port here");
		hint("if there are some, it needs CONFIG_PCIEPORTBUS=y, and no pcie_ports=compat on its command line");
	} else if (!sysfs_has(AER_DRIVER)) {
		say(AER_TRACEPOINT " may stay empty: this kernel's AER driver is off");
		hint("it needs CONFIG_PCIEAER=y, and no pci=noaer or pci=nomsi on its command line");
	} else {
		say(AER_TRACEPOINT
		    " will show only the errors that firmware passes on: firmware owns AER, or no port has it");
		hint("give AER to the OS in the firmware's setup, or boot with pcie_ports=native");
	}
}
