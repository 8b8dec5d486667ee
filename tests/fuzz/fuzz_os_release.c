// SPDX-License-Identifier: MIT
/* A node's /etc/os-release. */
#include "proto/format/os_release.h"
#include "tests/fuzz/harness.h"

void fuzz(struct span input)
{
	char *text = text_of(input), name[OS_NAME_SIZE];

	os_release_name(text, name);
	assert(strlen(name) < sizeof(name) && !strpbrk(name, "\r\n"));
	free(text);
}
