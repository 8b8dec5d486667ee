/* SPDX-License-Identifier: MIT */
/* The I2C buses and their clients, which the tracepoints know only by number. */
#ifndef AUXTAP_AGENT_NODE_DEVICE_I2C_H
#define AUXTAP_AGENT_NODE_DEVICE_I2C_H

#include "agent/store/description.h"

/* Adds SECTION_I2C. It holds sysfs's own words, and the desk makes a tree of them. */
void describe_i2c(struct description *description);

#endif
