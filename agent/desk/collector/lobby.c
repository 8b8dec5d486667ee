// SPDX-License-Identifier: MIT
#include "agent/desk/collector/lobby.h"

#include <string.h>

#include "proto/base/crc32c.h"

struct lobby_bench *lobby_enter(struct lobby *lobby, const char *host)
{
	struct lobby_bench *bench = &lobby->benches[crc32c(0, host, strlen(host)) % LOBBY_BENCHES];

	if (bench->taken >= lobby->seats)
		return NULL;
	bench->taken++;
	return bench;
}

void lobby_leave(struct lobby_bench **bench)
{
	if (*bench)
		(*bench)->taken--;
	*bench = NULL;
}
