/* SPDX-License-Identifier: MIT */
/* Fits a capture's buffers to the memory that the kernel lets this user lock. */
#ifndef AUXTAP_AGENT_CAPTURE_LOCKED_MEMORY_H
#define AUXTAP_AGENT_CAPTURE_LOCKED_MEMORY_H

#include "agent/capture/layout.h"

/* Halves the largest data rings until all fit this user's limit. If that cannot be, changes none.
 */
void locked_memory_fit(struct layout *layout, const struct plan *plan);

#endif
