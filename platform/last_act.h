/* SPDX-License-Identifier: MIT */
/* What to do first if any signal but SIGKILL ends the process. For one thread. */
#ifndef AUXTAP_PLATFORM_LAST_ACT_H
#define AUXTAP_PLATFORM_LAST_ACT_H

struct last_act {
	void (*run)(const void *context); /* In a signal handler. */
	const void *context;
	struct last_act *volatile next;
};

/* Call it before the thread is confined. act must stay in place until it is cancelled. */
void last_act_add(struct last_act *act, void (*run)(const void *context), const void *context);
/* Does nothing for an act that was not added. */
void last_act_cancel(struct last_act *act);

#endif
