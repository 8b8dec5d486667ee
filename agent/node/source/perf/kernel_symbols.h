/* SPDX-License-Identifier: MIT */
#ifndef AUXTAP_AGENT_NODE_SOURCE_PERF_KERNEL_SYMBOLS_H
#define AUXTAP_AGENT_NODE_SOURCE_PERF_KERNEL_SYMBOLS_H

#include "agent/node/plan/event.h"
#include "agent/store/description.h"

/* Adds /proc/kallsyms to the description, if --kallsyms or a preset asks for it. */
enum status describe_kernel_symbols(const struct plan *plan, struct description *description);

#endif
