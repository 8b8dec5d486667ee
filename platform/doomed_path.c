// SPDX-License-Identifier: MIT
#include "platform/doomed_path.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "proto/bytes.h"

static struct doomed_path *volatile doomed;

static void remove_and_die(int number)
{
	for (const struct doomed_path *entry = doomed; entry; entry = entry->next)
		unlink(entry->path);
	raise(number);
}

void path_doom(struct doomed_path *entry, const char *path)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };
	struct sigaction action = { .sa_handler = remove_and_die, .sa_flags = (int)SA_RESETHAND };
	struct sigaction old;

	*entry = (struct doomed_path){ path, doomed };
	atomic_signal_fence(memory_order_release);
	doomed = entry;
	/* A signal that nohup has turned off stays off. */
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		if (!sigaction(numbers[i], NULL, &old) && old.sa_handler == SIG_DFL)
			sigaction(numbers[i], &action, NULL);
}

void path_spare(struct doomed_path *entry)
{
	struct doomed_path *volatile *link = &doomed;

	while (*link && *link != entry)
		link = &(*link)->next;
	if (*link)
		*link = entry->next;
}
