/* SPDX-License-Identifier: MIT */
/* The names of a traced kernel's system calls and error numbers, whatever machine reads them. */
#ifndef AUXTAP_PROTO_PERF_KERNEL_NAMES_H
#define AUXTAP_PROTO_PERF_KERNEL_NAMES_H

#include "proto/base/bytes.h"

#define KERNEL_NAME_SIZE 32

/* These error numbers are the same on every architecture that auxtap runs on. */
#define KERNEL_ENXIO	 6
#define KERNEL_EAGAIN	 11
#define KERNEL_EBADMSG	 74
#define KERNEL_ETIMEDOUT 110
#define KERNEL_EREMOTEIO 121
#define KERNEL_MAX_ERRNO 4095

/*
 * arch is as uname gives it. This knows x86-64, arm64 and ARM, and only their native calls: a
 * 32-bit task on a 64-bit kernel has other numbers.
 */
bool system_call_name(const char *arch, uint64_t number, char name[KERNEL_NAME_SIZE]);
/* "EIO" for 5. It also knows those that never leave the kernel, such as ERESTARTSYS. */
bool error_name(uint64_t number, char name[KERNEL_NAME_SIZE]);

#endif
