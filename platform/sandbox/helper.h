/* SPDX-License-Identifier: MIT */
/*
 * A process that does for a confined agent what the agent may not. Fork it while there is one
 * thread. It has none of the memory from memory_reserve(), and no descriptor but its channel
 * and, if asked, stderr.
 */
#ifndef AUXTAP_PLATFORM_SANDBOX_HELPER_H
#define AUXTAP_PLATFORM_SANDBOX_HELPER_H

#include "platform/sandbox/privilege.h"

struct helper {
	int pid;     /* 0 for none. */
	int channel; /* Each write is one message. It reads as ended once the other side is gone. */
	bool keeps_stderr; /* Set before the fork. Its stdout then goes there too. */
};

/* The helper becomes user, with no capability, and runs serve. It dies with its parent. */
int helper_fork(struct helper *helper, const struct user *user,
		void (*serve)(int channel, const void *argument), const void *argument);
/* Ends the channel, and waits briefly for the helper to follow. Does nothing for a zeroed one. */
void helper_close(struct helper *helper);

#endif
