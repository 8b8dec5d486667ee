/* SPDX-License-Identifier: MIT */
/* A device that the user named, with all that tracepoints may call it. */
#ifndef AUXTAP_AGENT_NODE_DEVICE_DEVICE_H
#define AUXTAP_AGENT_NODE_DEVICE_DEVICE_H

#include "agent/base/message.h"
#include "agent/node/device/sysfs_device.h"

#define MAX_DEVICES	  64
#define DEVICE_MAX_TRAITS 4096

/* One bit each, so that a field can take several. */
enum trait_kind {
	TRAIT_FAMILY = 1 << 0,	  /* A bus, class, driver or file system that serves it. */
	TRAIT_BUS_NAME = 1 << 1,  /* What its driver calls it, such as a PCI address. */
	TRAIT_FUNCTION = 1 << 2,  /* The PCI function that it is, or that it hangs on. */
	TRAIT_PCI = 1 << 3,	  /* That one, any below it, and the ports above. */
	TRAIT_INTERFACE = 1 << 4, /* With its index. */
	TRAIT_RADIO = 1 << 5,
	TRAIT_DISK = 1 << 6,   /* With its major and minor. */
	TRAIT_VOLUME = 1 << 7, /* The same for what can be mounted: a disk or a partition. */
	TRAIT_NVME = 1 << 8,   /* With the controller's number. */
	TRAIT_I2C_BUS = 1 << 9,
	TRAIT_I2C_CLIENT = 1 << 10, /* With its bus and address. */
};

struct trait {
	enum trait_kind kind;
	/* 0 for the device and its parts; more for what it is a part of, and so may share. */
	unsigned int distance;
	uint32_t numbers[2];
	char name[NODE_NAME_SIZE];
};

struct device {
	struct device *next;
	const char *text; /* As typed. */
	char node[PATH_MAX];
	uint64_t inode; /* Of the node, when a capture last looked; 0 if it was gone. */
	struct trait *traits;
	size_t trait_count;
	int error; /* -ENOMEM, or -E2BIG past the limit. */
};

#define for_each_device(device, first) \
	for (const struct device *device = (first); (device); (device) = (device)->next)

#define for_each_trait(trait, device, kinds)                                 \
	for (const struct trait *trait = (device)->traits;                   \
	     (trait) != (device)->traits + (device)->trait_count; (trait)++) \
		if ((trait)->kind & (kinds))

/* Looks text up and appends it to a list, which lasts as long as the process. */
enum status device_add(struct device **list, const char *text);

/* Fills in the traits of a device that has its node, or sets its error. */
void device_gather(struct device *device);

#endif
