/* SPDX-License-Identifier: MIT */
/* Functions that run before any signal but SIGKILL ends the process. For one thread. */
#ifndef AUXTAP_PLATFORM_PROCESS_EXIT_CLEANUP_H
#define AUXTAP_PLATFORM_PROCESS_EXIT_CLEANUP_H

struct exit_cleanup {
	void (*run)(const void *context); /* In a signal handler. */
	const void *context;
	struct exit_cleanup *volatile next;
};

/* Call it before the thread is confined. cleanup must stay in place until it is cancelled. */
void exit_cleanup_add(struct exit_cleanup *cleanup, void (*run)(const void *context),
		      const void *context);
/* Does nothing for a cleanup that was not added. */
void exit_cleanup_cancel(struct exit_cleanup *cleanup);

#endif
