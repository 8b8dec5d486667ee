// SPDX-License-Identifier: MIT
#include "platform/process/exit_cleanup.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#define EXIT_BY_SIGNAL 128 /* Plus its number, as a shell reports it. */

static struct exit_cleanup *volatile pending;

static void clean_up_and_die(int number)
{
	for (const struct exit_cleanup *cleanup = pending; cleanup; cleanup = cleanup->next)
		cleanup->run(cleanup->context);
	raise(number);
	/* A confined process may send no signal, even to itself. */
	_exit(EXIT_BY_SIGNAL + number);
}

static bool is_fatal(int number)
{
	static const char harmless[] = { SIGCHLD, SIGCONT, SIGTSTP, SIGTTIN,
					 SIGTTOU, SIGURG,  SIGWINCH };

	return !memchr(harmless, number, sizeof(harmless));
}

void exit_cleanup_add(struct exit_cleanup *cleanup, void (*run)(const void *context),
		      const void *context)
{
	struct sigaction action = { .sa_handler = clean_up_and_die,
				    .sa_flags = (int)(SA_RESETHAND | SA_NODEFER) };
	struct sigaction old;

	*cleanup = (struct exit_cleanup){ run, context, pending };
	atomic_signal_fence(memory_order_release);
	pending = cleanup;
	/* A signal that nohup has turned off stays off. */
	for (int number = 1; number < NSIG; number++)
		if (is_fatal(number) && !sigaction(number, NULL, &old) && old.sa_handler == SIG_DFL)
			sigaction(number, &action, NULL);
}

void exit_cleanup_cancel(struct exit_cleanup *cleanup)
{
	struct exit_cleanup *volatile *link = &pending;

	while (*link && *link != cleanup)
		link = &(*link)->next;
	if (*link)
		*link = cleanup->next;
}
