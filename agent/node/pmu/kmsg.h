/* SPDX-License-Identifier: MIT */
#ifndef AUXTAP_AGENT_NODE_PMU_KMSG_H
#define AUXTAP_AGENT_NODE_PMU_KMSG_H

#include "agent/base/message.h"

/* Says why the kernel's log cannot be read, and returns STATUS_FAILED. */
enum status kmsg_explain(int error);

#endif
