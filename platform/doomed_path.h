/* SPDX-License-Identifier: MIT */
/* Removes unfinished files if Ctrl-C, SIGTERM or SIGHUP ends the process. For one thread. */
#ifndef AUXTAP_PLATFORM_DOOMED_PATH_H
#define AUXTAP_PLATFORM_DOOMED_PATH_H

struct doomed_path {
	const char *path;
	struct doomed_path *volatile next;
};

/* entry and its path must stay in place until it is spared. */
void path_doom(struct doomed_path *entry, const char *path);
/* Does nothing for an entry that is not doomed. */
void path_spare(struct doomed_path *entry);

#endif
