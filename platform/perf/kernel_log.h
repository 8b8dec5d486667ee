/* SPDX-License-Identifier: MIT */
/* The kernel's log, through /dev/kmsg. */
#ifndef AUXTAP_PLATFORM_PERF_KERNEL_LOG_H
#define AUXTAP_PLATFORM_PERF_KERNEL_LOG_H

#include <stddef.h>

#define KERNEL_LOG_PATH "/dev/kmsg"

/* Returns a descriptor that never blocks. */
int kernel_log_open(void);
/* Passes over all that has been logged so far. */
int kernel_log_skip(int fd);
/*
 * Reads one record, as a string. Returns 0, -EAGAIN if none waits, or -EPIPE once if the kernel
 * has overwritten records that were not read.
 */
int kernel_log_read(int fd, char *record, size_t record_size);

#endif
