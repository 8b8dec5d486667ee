/* SPDX-License-Identifier: MIT */
/* Notifies a service manager, as sd_notify(3) does. With no manager, these do nothing. */
#ifndef AUXTAP_PLATFORM_PROCESS_SERVICE_H
#define AUXTAP_PLATFORM_PROCESS_SERVICE_H

#include "proto/base/bytes.h"

#define SERVICE_READY	  "READY=1"
#define SERVICE_RELOADING "RELOADING=1"
#define SERVICE_STOPPING  "STOPPING=1"
#define SERVICE_STATUS	  "STATUS="

/*
 * Connects, and takes the manager's variables out of the environment that a command would inherit.
 * Call it before any thread or confinement. Returns 0 or a negative errno.
 */
int service_open(void);
void service_notify(const char *state);
/* For a line that starts with SERVICE_STATUS. From any thread; a busy manager misses it. */
void service_status(const char *line, size_t bytes);
/*
 * Call it at each wake-up. It feeds the watchdog early, so that a loop that wakes anyway need not
 * wake for it. Returns the latest time for the next call, on the steady clock.
 */
uint64_t service_feed_watchdog(void);

#endif
