/* SPDX-License-Identifier: MIT */
/* What list --device shows. */
#ifndef AUXTAP_AGENT_NODE_DEVICE_LISTING_H
#define AUXTAP_AGENT_NODE_DEVICE_LISTING_H

#include "agent/node/device/device.h"

enum status devices_list(const struct device *devices, bool as_json);

#endif
