/* SPDX-License-Identifier: MIT */
/* Each thread of an agent gives up all that its own job does not take.
 * docs/internals/confinement.md has more.
 */
#ifndef AUXTAP_AGENT_BASE_CONFINE_H
#define AUXTAP_AGENT_BASE_CONFINE_H

#include "agent/base/option.h"
#include "platform/sandbox/privilege.h"
#include "platform/sandbox/syscall_filter.h"

struct confinement {
	unsigned int needs; /* enum need */
	const char *folder; /* With NEED_FILES, the one that it may change. */
};

/* struct user, from a name in /etc/passwd, a uid, or uid:gid. */
option_parser option_user;

/* For the calling thread. A kernel that lacks seccomp gets a notice, and no failure. */
enum status confine_thread(const struct user *user, const struct confinement *confinement);

/* The first step of that alone. */
enum status drop_privileges(const struct user *user, uint64_t kept_capabilities);

#endif
