/* SPDX-License-Identifier: MIT */
/* What the traced machine called its disks. The desk's own names would be wrong ones. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_REQUESTS_DISK_NAMES_H
#define AUXTAP_AGENT_DESK_ANALYSES_REQUESTS_DISK_NAMES_H

#include "agent/store/capture.h"
#include "proto/base/text.h"

/* Gives "vda" for "254:0", or an empty text if the capture does not say. It is a linear search. */
struct short_text disk_name(const struct capture *capture, const char *device);

#endif
