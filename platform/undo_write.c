// SPDX-License-Identifier: MIT
#include "platform/undo_write.h"

#include <signal.h>
#include <stdatomic.h>

#include "platform/file.h"

static struct undo_write *volatile pending;
static struct sigaction earlier[NSIG];

int undo_write_now(const struct undo_write *entry)
{
	return file_write_at(entry->fd, entry->text, strlen(entry->text), 0);
}

static void undo_and_die(int number)
{
	for (const struct undo_write *entry = pending; entry; entry = entry->next)
		undo_write_now(entry);
	sigaction(number, &earlier[number], NULL);
	raise(number);
}

static bool is_fatal(int number)
{
	static const char harmless[] = { SIGCHLD, SIGCONT, SIGTSTP, SIGTTIN,
					 SIGTTOU, SIGURG,  SIGWINCH };

	return !memchr(harmless, number, sizeof(harmless));
}

void undo_write_on_signal(struct undo_write *entry)
{
	struct sigaction action = { .sa_handler = undo_and_die }, old;

	entry->next = pending;
	atomic_signal_fence(memory_order_release);
	pending = entry;
	for (int number = 1; number < NSIG; number++) {
		if (!is_fatal(number) || sigaction(number, NULL, &old) ||
		    old.sa_handler == SIG_IGN || old.sa_handler == undo_and_die)
			continue;
		earlier[number] = old;
		sigaction(number, &action, NULL);
	}
}

void undo_writes_forget(void)
{
	pending = NULL;
}
