/* SPDX-License-Identifier: MIT */
/* Puts a setting back if any signal but SIGKILL ends the process. For one thread. */
#ifndef AUXTAP_PLATFORM_UNDO_WRITE_H
#define AUXTAP_PLATFORM_UNDO_WRITE_H

struct undo_write {
	int fd;
	char text[24];
	struct undo_write *next;
};

/* entry must stay in place until undo_writes_forget(). */
void undo_write_on_signal(struct undo_write *entry);
void undo_writes_forget(void);
/* Writes the text now. */
int undo_write_now(const struct undo_write *entry);

#endif
