/* SPDX-License-Identifier: MIT */
/* Removes unfinished files if a signal ends the process. For one thread. */
#ifndef AUXTAP_PLATFORM_PROCESS_UNFINISHED_FILE_H
#define AUXTAP_PLATFORM_PROCESS_UNFINISHED_FILE_H

#include "platform/process/exit_cleanup.h"

struct unfinished_file {
	const char *path;
	struct exit_cleanup removal;
};

/* entry and its path must stay in place until unfinished_file_keep(). */
void unfinished_file_add(struct unfinished_file *entry, const char *path);
/* Cancels the removal. Does nothing for an entry that was not added. */
void unfinished_file_keep(struct unfinished_file *entry);

#endif
