// SPDX-License-Identifier: MIT
#include "agent/base/input_path.h"

const char *input_path_name(const char *path)
{
	return strcmp(path, "-") ? path : "stdin";
}

int input_path_status(const char *path, struct file_status *status)
{
	return strcmp(path, "-") ? path_status(path, status) : file_status(FD_STDIN, status);
}

enum status input_path_protect(const char *path, const char *output)
{
	struct file_status in, out;

	if (path_status(output, &out) || out.type != FILE_REGULAR || input_path_status(path, &in) ||
	    in.device != out.device || in.inode != out.inode)
		return STATUS_OK;
	return fail("%s is the file being read: name another for the output", output);
}
