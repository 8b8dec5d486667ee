// SPDX-License-Identifier: MIT
#include "agent/cli/version.h"

#include "board.h"
#include "platform/libraries.h"

#define NAME(row) " " #row

void version_write(struct writer *out)
{
	write_format(out, "auxtap %s\nboard: %s\nPMUs:%s\nlibraries: %s\n", AUXTAP_VERSION,
		     BOARD_NAME, BOARD_PMUS(NAME), library_versions);
}
