/* SPDX-License-Identifier: MIT */
/* Gives up privileges. Each call changes only the calling thread, and those it starts later. */
#ifndef AUXTAP_PLATFORM_SANDBOX_PRIVILEGE_H
#define AUXTAP_PLATFORM_SANDBOX_PRIVILEGE_H

#include "platform/process/machine.h"

#define CAPABILITY_BIT(capability) ((uint64_t)1 << (capability))

struct user {
	const char *name; /* NULL to stay who we are. */
	uint32_t uid, gid;
};

/* Becomes the user, keeps only those capabilities, and makes sure that no exec brings any back. */
int privilege_drop(const struct user *user, uint64_t kept_capabilities);

/*
 * With Landlock, forbids all changes to files outside the writable folder. Given a list of readable
 * folders, which ends in NULL, it also forbids reading outside them all.
 * Returns -EOPNOTSUPP where the kernel has no Landlock.
 */
int privilege_confine_files(const char *writable, const char *const *readable);

#endif
