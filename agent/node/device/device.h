/* SPDX-License-Identifier: MIT */
/* A device that the user named, with all that tracepoints may call it. */
#ifndef AUXTAP_AGENT_NODE_DEVICE_DEVICE_H
#define AUXTAP_AGENT_NODE_DEVICE_DEVICE_H

#include "agent/base/message.h"
#include "agent/node/device/devpath.h"

#define MAX_DEVICES	  64
#define DEVICE_MAX_TRAITS 4096

/*
 * A trait is a name or a number by which tracepoints may refer to a device. Each kind is one bit,
 * so that a tracepoint's field can accept several.
 */
enum trait_kind {
	TRAIT_FAMILY = 1 << 0,	 /* A bus, class, driver or file system that serves it. */
	TRAIT_BUS_NAME = 1 << 1, /* What its driver calls it, such as a PCI address. */
	TRAIT_FUNCTION = 1 << 2, /* The PCI function that it is, or that it hangs on. */
	/* That PCI function, any function below it, and the ports above it. */
	TRAIT_PCI = 1 << 3,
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
	/*
	 * This is 0 for the device and its parts. It is more for something that the device is a
	 * part of, and may share with others.
	 */
	unsigned int distance;
	uint32_t numbers[2];
	char name[DEVPATH_NAME_SIZE];
};

struct device {
	struct device *next;
	const char *text; /* As typed. */
	char devpath[PATH_MAX];
	uint64_t inode; /* Of the devpath, when a capture last looked; 0 if it was gone. */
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

/* Fills in the traits of a device that has its devpath, or sets its error. */
void device_gather(struct device *device);

#endif
