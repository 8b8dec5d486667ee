// SPDX-License-Identifier: MIT
#include "platform/fs/procfs.h"

#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "platform/base/result.h"
#include "proto/base/text.h"

#define MAX_PID_LEVELS		  33 /* The first namespace, and 32 within it. */
#define FIRST_PID_NAMESPACE_INODE 0xeffffffc
#define TEXT_SIZE		  4096
#define SHORT_PATH_SIZE		  48

/* Reads the numbers of a line such as "NSpid:\t4711\t2". Returns how many there are. */
static int read_ids(const char *path, const char *label, int ids[MAX_PID_LEVELS])
{
	int fd = file_open(path), count = 0;
	char text[TEXT_SIZE];
	const char *at;
	ssize_t got;
	uint64_t id;

	if (fd < 0)
		return fd;
	got = file_read(fd, text, sizeof(text) - 1);
	file_close(&fd);
	text[MAX(got, 0)] = '\0';
	at = text_after(text, label);
	if (!at)
		return 0;
	while (count < MAX_PID_LEVELS && *at++ == '\t' && !take_number(&at, 10, &id))
		ids[count++] = (int)id;
	return count;
}

/*
 * How many namespaces ours lies below that of /proc, or an error if /proc does not show us.
 * A kernel without PID namespaces has no NSpid line.
 */
static int own_level(void)
{
	static int level = INT_MIN;

	if (level == INT_MIN) {
		int ids[MAX_PID_LEVELS], count = read_ids("/proc/self/status", "\nNSpid:", ids);

		level = count > 0 ? count - 1 : count;
	}
	return level;
}

int procfs_number_of(int pid)
{
	int ids[MAX_PID_LEVELS], fd, count;
	char path[SHORT_PATH_SIZE];

	if (own_level() <= 0)
		return own_level() ? own_level() : pid;
	/* Since Linux 5.3, /proc describes a process's descriptor with its own number for it. */
	fd = result_of(syscall(SYS_pidfd_open, pid, 0));
	if (fd < 0)
		return fd;
	snprintf(path, sizeof(path), "/proc/self/fdinfo/%d", fd);
	count = read_ids(path, "\nPid:", ids);
	file_close(&fd);
	return count > 0 && ids[0] ? ids[0] : -ESRCH;
}

int procfs_id_of(int number)
{
	char path[SHORT_PATH_SIZE];
	int ids[MAX_PID_LEVELS];

	if (own_level() <= 0)
		return own_level() ? 0 : number;
	snprintf(path, sizeof(path), "/proc/%d/status", number);
	return read_ids(path, "\nNSpid:", ids) > own_level() ? ids[own_level()] : 0;
}

int procfs_process_of(int tid)
{
	char path[SHORT_PATH_SIZE];
	int ids[MAX_PID_LEVELS];

	snprintf(path, sizeof(path), "/proc/%d/status", procfs_number_of(tid));
	return read_ids(path, "\nTgid:", ids) > 0 ? procfs_id_of(ids[0]) : 0;
}

bool procfs_runs_as(int number, uint32_t uid)
{
	char path[SHORT_PATH_SIZE];
	int ids[MAX_PID_LEVELS];

	snprintf(path, sizeof(path), "/proc/%d/status", number);
	return read_ids(path, "\nUid:", ids) > 1 && (uint32_t)ids[1] == uid;
}

int procfs_next_number(struct folder *folder)
{
	const char *name;
	uint64_t number;

	while ((name = folder_next(folder)))
		if (!parse_number(name, &number))
			return (int)number;
	return 0;
}

int procfs_open_threads(struct folder *threads, int pid)
{
	int number = procfs_number_of(pid), error;
	char path[SHORT_PATH_SIZE];

	*threads = (struct folder){ .fd = -1, .error = MIN(number, 0) };
	if (number < 0)
		return number;
	snprintf(path, sizeof(path), "/proc/%d/task", number);
	error = folder_open(threads, path);
	return error == -ENOENT ? -ESRCH : error;
}

int procfs_next_thread(struct folder *threads)
{
	int number, tid = 0;

	while (!tid && (number = procfs_next_number(threads)))
		tid = procfs_id_of(number);
	return tid;
}

bool procfs_shows_our_tasks(void)
{
	return procfs_number_of(getpid()) > 0;
}

bool in_pid_namespace(void)
{
	struct file_status status;

	return !path_status("/proc/self/ns/pid", &status) &&
	       status.inode != FIRST_PID_NAMESPACE_INODE;
}
