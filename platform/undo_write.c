// SPDX-License-Identifier: MIT
#include "platform/undo_write.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "platform/file.h"

#define EXIT_BY_SIGNAL 128 /* Plus its number, as a shell reports it. */

static struct undo_write *volatile pending;
static void (*earlier[NSIG])(int number);

int undo_write_now(const struct undo_write *entry)
{
	return file_write_at(entry->fd, entry->text, strlen(entry->text), 0);
}

static void undo_and_die(int number)
{
	for (const struct undo_write *entry = pending; entry; entry = entry->next)
		undo_write_now(entry);
	if (earlier[number] != SIG_DFL)
		earlier[number](number);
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

void undo_write_on_signal(struct undo_write *entry)
{
	struct sigaction action = { .sa_handler = undo_and_die,
				    .sa_flags = (int)(SA_RESETHAND | SA_NODEFER) };
	struct sigaction old;

	entry->next = pending;
	atomic_signal_fence(memory_order_release);
	pending = entry;
	for (int number = 1; number < NSIG; number++) {
		if (!is_fatal(number) || sigaction(number, NULL, &old) ||
		    old.sa_handler == SIG_IGN || old.sa_handler == undo_and_die)
			continue;
		earlier[number] = old.sa_handler;
		sigaction(number, &action, NULL);
	}
}

void undo_writes_forget(void)
{
	pending = NULL;
}
