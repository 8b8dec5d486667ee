// SPDX-License-Identifier: MIT
#include "platform/process/unfinished_file.h"

#include <unistd.h>

static void remove_path(const void *path)
{
	unlink(path);
}

void unfinished_file_add(struct unfinished_file *entry, const char *path)
{
	entry->path = path;
	exit_cleanup_add(&entry->removal, remove_path, path);
}

void unfinished_file_keep(struct unfinished_file *entry)
{
	exit_cleanup_cancel(&entry->removal);
}
