// SPDX-License-Identifier: MIT
#include "platform/fs/file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "platform/base/result.h"
#include "proto/base/text.h"

#define AT_CURRENT_OFFSET UINT64_MAX

/* musl's open() follows O_CLOEXEC with a second call, for kernels before 2.6.23. */
int file_open(const char *path)
{
	return result_of(openat(AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NOCTTY));
}

/* Opening a device may do more than read it, so the path is looked at first. */
int file_open_regular(const char *path)
{
	struct file_status status = { 0 };

	if (!path_status(path, &status) && status.type != FILE_REGULAR)
		return -NOT_REGULAR_FILE;
	return file_open_still_regular(path, &status);
}

/* Another user may have put a FIFO there, and a plain open() would wait for its writer. */
int file_open_still_regular(const char *path, struct file_status *status)
{
	int fd = result_of(openat(AT_FDCWD, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY));

	if (fd < 0 || (!file_status(fd, status) && status->type == FILE_REGULAR))
		return fd;
	close(fd);
	return -NOT_REGULAR_FILE;
}

int file_open_for_writing(const char *path)
{
	return result_of(open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY));
}

int file_create(const char *path)
{
	return result_of(open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
}

void file_reserve_standard(void)
{
	for (int fd = FD_STDIN; fd <= FD_STDERR; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/", O_PATH | O_CLOEXEC);
}

int file_duplicate(int fd, int to)
{
	return dup2(fd, to) < 0 ? -errno : 0;
}

void file_close(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

/* Whether to repeat a failed call. A parent may have left stdin or stdout non-blocking. */
static bool worth_retrying(int fd, short readiness)
{
	struct pollfd wanted = { .fd = fd, .events = readiness };

	return errno == EINTR || (errno == EAGAIN && (poll(&wanted, 1, -1) > 0 || errno == EINTR));
}

static ssize_t read_once(int fd, void *buffer, size_t bytes, uint64_t offset)
{
	ssize_t got;

	do {
		got = offset == AT_CURRENT_OFFSET ? read(fd, buffer, bytes)
						  : pread(fd, buffer, bytes, (off_t)offset);
	} while (got < 0 && worth_retrying(fd, POLLIN));
	return got < 0 ? -errno : got;
}

ssize_t file_read_at(int fd, void *buffer, size_t bytes, uint64_t offset)
{
	size_t done = 0;

	while (done < bytes) {
		ssize_t got = read_once(fd, (uint8_t *)buffer + done, bytes - done,
					offset == AT_CURRENT_OFFSET ? offset : offset + done);

		if (got < 0)
			return got;
		if (!got)
			break;
		done += (size_t)got;
	}
	return (ssize_t)done;
}

ssize_t file_read(int fd, void *buffer, size_t bytes)
{
	return file_read_at(fd, buffer, bytes, AT_CURRENT_OFFSET);
}

ssize_t file_read_some(int fd, void *buffer, size_t bytes)
{
	return read_once(fd, buffer, bytes, AT_CURRENT_OFFSET);
}

int file_write_at(int fd, const void *data, size_t bytes, uint64_t offset)
{
	for (size_t done = 0; done < bytes;) {
		const uint8_t *from = (const uint8_t *)data + done;
		ssize_t put = offset == AT_CURRENT_OFFSET
				      ? write(fd, from, bytes - done)
				      : pwrite(fd, from, bytes - done, (off_t)(offset + done));

		if (put >= 0)
			done += (size_t)put;
		else if (!worth_retrying(fd, POLLOUT))
			return -errno;
	}
	return 0;
}

int file_write(int fd, const void *data, size_t bytes)
{
	return file_write_at(fd, data, bytes, AT_CURRENT_OFFSET);
}

ssize_t file_write_some(int fd, const void *data, size_t bytes)
{
	ssize_t put = write(fd, data, bytes);

	return put >= 0 ? put : errno == EINTR ? -EAGAIN : -errno;
}

bool file_set_blocking(int fd, bool blocking)
{
	int flags = fcntl(fd, F_GETFL);

	fcntl(fd, F_SETFL, blocking ? flags & ~O_NONBLOCK : flags | O_NONBLOCK);
	return !(flags & O_NONBLOCK);
}

bool file_lock(int fd)
{
	return !flock(fd, LOCK_EX | LOCK_NB) || errno != EAGAIN;
}

bool file_is_locked(int fd)
{
	if (flock(fd, LOCK_SH | LOCK_NB))
		return errno == EAGAIN;
	flock(fd, LOCK_UN);
	return false;
}

int file_give(int fd, uint32_t uid, uint32_t gid)
{
	return result_of(fchown(fd, uid, gid));
}

void file_copy_access(int fd, const char *path)
{
	struct stat model;

	if (stat(path, &model))
		return;
	/* The group's rights must not pass to another group. */
	if (file_give(fd, model.st_uid, model.st_gid) && file_give(fd, UINT32_MAX, model.st_gid))
		model.st_mode &= ~(mode_t)S_IRWXG;
	fchmod(fd, model.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
}

int file_sync(int fd)
{
	return result_of(fdatasync(fd));
}

void file_start_writeback(int fd)
{
	sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
}

void file_drop_cache(int fd, uint64_t offset, uint64_t bytes)
{
	posix_fadvise(fd, (off_t)offset, (off_t)bytes, POSIX_FADV_DONTNEED);
}

int file_truncate(int fd, uint64_t bytes)
{
	return result_of(ftruncate(fd, (off_t)bytes));
}

static int convert_status(int result, const struct stat *from, struct file_status *status)
{
	if (result < 0)
		return -errno;
	*status = (struct file_status){
		.type = S_ISREG(from->st_mode)	 ? FILE_REGULAR
			: S_ISDIR(from->st_mode) ? FILE_FOLDER
						 : FILE_OTHER,
		.bytes = (uint64_t)from->st_size,
		.device = from->st_dev,
		.inode = from->st_ino,
		.modified_ns =
			(uint64_t)from->st_mtim.tv_sec * NS_PER_S + (uint64_t)from->st_mtim.tv_nsec,
	};
	return 0;
}

int file_status(int fd, struct file_status *status)
{
	struct stat from;

	return convert_status(fstat(fd, &from), &from, status);
}

int path_status(const char *path, struct file_status *status)
{
	struct stat from;

	return convert_status(stat(path, &from), &from, status);
}

bool file_is_terminal(int fd)
{
	return isatty(fd);
}

bool file_is_rewritable(int fd)
{
	struct stat status;

	return !fstat(fd, &status) && S_ISREG(status.st_mode) && !lseek(fd, 0, SEEK_CUR) &&
	       !(fcntl(fd, F_GETFL) & O_APPEND);
}

bool file_status_is_stdout(const struct file_status *status)
{
	struct stat out;

	return !fstat(FD_STDOUT, &out) && out.st_dev == status->device &&
	       out.st_ino == status->inode;
}
