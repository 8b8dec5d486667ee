/* SPDX-License-Identifier: MIT */
/* The text of /etc/os-release, whose lines are assignments as a shell has them. */
#ifndef AUXTAP_PROTO_FORMAT_OS_RELEASE_H
#define AUXTAP_PROTO_FORMAT_OS_RELEASE_H

#include "proto/base/bytes.h"

#define OS_RELEASE_MAX_BYTES 4096
#define OS_NAME_SIZE	     512

/*
 * Names the system for people, such as "Debian GNU/Linux 12 (bookworm)". The version and the build
 * are added where the name lacks them. The result is empty if the text has none of the three.
 */
void os_release_name(const char *text, char name[OS_NAME_SIZE]);

#endif
