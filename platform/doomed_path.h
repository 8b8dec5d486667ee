/* SPDX-License-Identifier: MIT */
/* Removes unfinished files if a signal ends the process. For one thread. */
#ifndef AUXTAP_PLATFORM_DOOMED_PATH_H
#define AUXTAP_PLATFORM_DOOMED_PATH_H

#include "platform/last_act.h"

struct doomed_path {
	const char *path;
	struct last_act removal;
};

/* entry and its path must stay in place until it is spared. */
void path_doom(struct doomed_path *entry, const char *path);
/* Does nothing for an entry that is not doomed. */
void path_spare(struct doomed_path *entry);

#endif
