// SPDX-License-Identifier: MIT
#include "platform/fs/scratch_file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "platform/base/result.h"
#include "platform/fs/file.h"

const char *scratch_file_folder(void)
{
	const char *folder = getenv("TMPDIR");

	if (folder && *folder)
		return folder;
	return access("/var/tmp", W_OK) ? "/tmp" : "/var/tmp";
}

int scratch_file_open(void)
{
	char path[PATH_MAX];
	int fd = path_format(path, "%s/auxtap-XXXXXX", scratch_file_folder());

	if (!fd)
		fd = result_of(mkostemp(path, O_CLOEXEC));
	if (fd >= 0)
		unlink(path);
	return fd;
}
