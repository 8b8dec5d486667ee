// SPDX-License-Identifier: MIT
#include "platform/perf/kernel_log.h"

#include <fcntl.h>
#include <unistd.h>

#include "platform/base/result.h"

int kernel_log_open(void)
{
	return result_of(open(KERNEL_LOG_PATH, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY));
}

int kernel_log_skip(int fd)
{
	return lseek(fd, 0, SEEK_END) < 0 ? -errno : 0;
}

int kernel_log_read(int fd, char *record, size_t record_size)
{
	int got = result_of(read(fd, record, record_size - 1));

	/* A container may have /dev/null in its place. */
	if (got <= 0)
		return got ? got : -ENODEV;
	record[got] = '\0';
	return 0;
}
