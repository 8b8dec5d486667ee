/* SPDX-License-Identifier: MIT */
#ifndef AUXTAP_AGENT_CAPTURE_KERNEL_SYMBOLS_H
#define AUXTAP_AGENT_CAPTURE_KERNEL_SYMBOLS_H

#include "agent/description.h"
#include "agent/message.h"

/* Adds /proc/kallsyms to the description. */
enum status describe_kernel_symbols(struct description *description);

#endif
