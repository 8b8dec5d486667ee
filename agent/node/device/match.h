/* SPDX-License-Identifier: MIT */
/* Which tracepoints belong to a device, and the filter that keeps each to it. */
#ifndef AUXTAP_AGENT_NODE_DEVICE_MATCH_H
#define AUXTAP_AGENT_NODE_DEVICE_MATCH_H

#include "agent/node/device/device.h"

#define FILTER_SIZE 4096 /* The kernel's limit, with the NUL. */

struct match {
	char filter[FILTER_SIZE]; /* Empty if no field of the tracepoint names a device. */
	/*
	 * If the fields can name only something larger than the device, such as its bus, this says
	 * what. Otherwise it is NULL.
	 */
	const char *covers;
};

/* Whether a tracepoint's system is that of a bus, class, driver or file system of the devices. */
bool devices_own(const struct device *devices, const char *tracepoint);

/* Reads the tracepoint's format. Call tracefs_require() first. */
enum status devices_match(const struct device *devices, const char *tracepoint,
			  struct match *match);

#endif
