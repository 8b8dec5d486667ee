/* SPDX-License-Identifier: MIT */
#ifndef AUXTAP_AGENT_NODE_SOURCE_PERF_KERNEL_SYMBOLS_H
#define AUXTAP_AGENT_NODE_SOURCE_PERF_KERNEL_SYMBOLS_H

#include "agent/base/message.h"
#include "agent/store/description.h"

/* Adds /proc/kallsyms to the description. */
enum status describe_kernel_symbols(struct description *description);

#endif
