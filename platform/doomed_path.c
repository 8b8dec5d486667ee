// SPDX-License-Identifier: MIT
#include "platform/doomed_path.h"

#include <unistd.h>

static void remove_path(const void *path)
{
	unlink(path);
}

void path_doom(struct doomed_path *entry, const char *path)
{
	entry->path = path;
	last_act_add(&entry->removal, remove_path, path);
}

void path_spare(struct doomed_path *entry)
{
	last_act_cancel(&entry->removal);
}
