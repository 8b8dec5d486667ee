/* SPDX-License-Identifier: MIT */
/*
 * Finds tasks in /proc. It numbers them as the PID namespace that mounted it does, and after
 * `unshare -p` or in some containers that is not ours. Here an "id" is a task's pid or tid in our
 * namespace, as samples have it, and a "number" names its folder in /proc. Nothing takes heap.
 */
#ifndef AUXTAP_PLATFORM_FS_PROCFS_H
#define AUXTAP_PLATFORM_FS_PROCFS_H

#include "platform/fs/folder.h"

/* Returns -ESRCH if there is no such process, and another error if /proc cannot show it. */
int procfs_number_of(int pid);
/* The id of a task of our namespace, or 0 for one that has ended or is of an outer namespace. */
int procfs_id_of(int number);
/* The id of a thread's process, or 0 if /proc does not show the thread. */
int procfs_process_of(int tid);
/* Whether this is a task's effective user. */
bool procfs_runs_as(int number, uint32_t uid);

/* The next task's number in a listing of /proc or of a process's threads, or 0 at the end. */
int procfs_next_number(struct folder *folder);
/* Lists a process's threads. Fails as procfs_number_of() does, and may be closed even then. */
int procfs_open_threads(struct folder *threads, int pid);
/* The next thread's id, or 0 at the end. */
int procfs_next_thread(struct folder *threads);

/* Whether /proc shows our namespace's tasks, and the kernel can tell their numbers. */
bool procfs_shows_our_tasks(void);
/* Whether there are tasks outside our PID namespace. Samples give all of them the id 0. */
bool in_pid_namespace(void);

#endif
