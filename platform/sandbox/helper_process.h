/* SPDX-License-Identifier: MIT */
/*
 * A forked process that does what its confined parent may not, such as looking up a host name.
 * Fork it while there is one thread. It has none of the memory from memory_reserve(), and no
 * descriptor but its channel and, if asked, stderr.
 */
#ifndef AUXTAP_PLATFORM_SANDBOX_HELPER_PROCESS_H
#define AUXTAP_PLATFORM_SANDBOX_HELPER_PROCESS_H

#include "platform/sandbox/privilege.h"

struct helper_process {
	int pid;     /* 0 for none. */
	int channel; /* Each write is one message. It reads as ended once the other side is gone. */
	bool keeps_stderr; /* Set before the fork. Its stdout then goes there too. */
};

/* The helper becomes user, with no capability, and runs serve. It dies with its parent. */
int helper_process_fork(struct helper_process *helper, const struct user *user,
			void (*serve)(int channel, const void *argument), const void *argument);
/* Ends the channel, and waits briefly for the helper to follow. Does nothing for a zeroed one. */
void helper_process_close(struct helper_process *helper);

#endif
