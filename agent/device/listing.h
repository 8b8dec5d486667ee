/* SPDX-License-Identifier: MIT */
/* What list --device shows. */
#ifndef AUXTAP_AGENT_DEVICE_LISTING_H
#define AUXTAP_AGENT_DEVICE_LISTING_H

#include "agent/device/device.h"

enum status devices_list(const struct device *devices, bool as_json);

#endif
