// SPDX-License-Identifier: MIT
#include "agent/node/session/flight/mirror_row.h"

#include "agent/node/session/flight/flight.h"
#include "board.h"

/* Each of the two slots needs room besides its ring. */
#define RING_SHARE 4

#define DECLARE(name) extern const struct mirror_row name##_mirror;
#define ADDRESS(name) &name##_mirror,

BOARD_MIRRORS(DECLARE)
static const struct mirror_row *const rows[] = { BOARD_MIRRORS(ADDRESS) NULL };

enum status mirror_refuse(const char *path, const char *why)
{
	return fail("--ring-file: cannot use %s: %s", path, why);
}

enum status mirror_place_open(struct mirror_place *place, const char *path, bool is_live_flight,
			      bool force)
{
	const struct mirror_row *const *row = rows;

	while (*row && !(*row)->takes(path))
		row++;
	*place = (struct mirror_place){ *row, path, .memory.fd = -1 };
	/* Otherwise a file of that name would be made, and be gone after a reset. */
	if (!*row &&
	    (starts_with(path, MIRROR_RESERVED_PREFIX) || starts_with(path, MIRROR_PMEM_PREFIX)))
		return mirror_refuse(path, "this " BOARD_NAME " build lacks that kind of memory");
	if (!*row)
		return STATUS_OK;
	if (!is_live_flight)
		return misuse("--ring-file %s applies only to --flight with a live trace", path);
	return (*row)->open(&place->memory, path, force);
}

void mirror_place_close(struct mirror_place *place)
{
	if (rows[0] && place->row)
		lasting_memory_close(&place->memory);
}

uint64_t mirror_place_ring_bytes(const struct mirror_place *place, uint64_t usual_bytes)
{
	if (!place->row)
		return usual_bytes;
	return MIN(usual_bytes, MAX(place->memory.bytes / RING_SHARE, FLIGHT_MIN_RING_BYTES));
}
