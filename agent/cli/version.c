// SPDX-License-Identifier: MIT
#include "agent/cli/version.h"

#include "board.h"
#include "platform/tls/libraries.h"
#include "proto/codec/lz4_version.h"

#define NAME(row) " " #row

void version_write(struct writer *out)
{
	write_format(out, "auxtap %s\nboard: %s\nPMUs:%s\nlibraries: %s, lz4 %s\n", AUXTAP_VERSION,
		     BOARD_NAME, BOARD_PMUS(NAME), library_versions, lz4_version);
}
