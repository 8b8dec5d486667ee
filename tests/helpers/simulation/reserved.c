// SPDX-License-Identifier: MIT
/* Reserved memory with room for two slots, on a machine that has no pstore and no watchdog. */
#include <assert.h>
#include <stdio.h>

#include "agent/node/session/mirror/flight_mirror.h"
#include "platform/fs/folder.h"
#include "platform/process/wait.h"
#include "proto/format/mirror.h"
#include "tests/helpers/simulation/world.h"
#include "tests/helpers/unit/draw.h"

static uint8_t memory[3 * RING_BYTES];
static unsigned int writes, boots;

/* Where a header would be, it is random. The rest has the frames of earlier schedules. */
void reserved_power_on(void)
{
	for (size_t at = 0; world.schedule.has_mirror && at < sizeof(memory);
	     at += sizeof(memory) / MIRROR_SLOTS)
		fill_noise(&world.seed, memory + at, MIRROR_BLOCK_BYTES);
}

void reserved_boot(void)
{
	writes = 0;
	boots++;
}

void reserved_open(struct mirror_place *place)
{
	static const struct mirror_row row = { .ops = &flight_mirror_ops };

	*place = (struct mirror_place){ &row, "reserved:auxtap", .memory.bytes = sizeof(memory) };
}

bool reserved_was_cut(void)
{
	return writes && writes == world.session->cut_write;
}

FAKE(int, lasting_memory_read)
(const struct lasting_memory *unused, uint64_t at, void *to, size_t bytes)
{
	(void)unused;
	assert(at + bytes <= sizeof(memory));
	memcpy(to, memory + at, bytes);
	return 0;
}

FAKE(int, lasting_memory_write)
(const struct lasting_memory *unused, uint64_t at, const void *from, size_t bytes)
{
	(void)unused;
	assert(at + bytes <= sizeof(memory));
	writes++;
	memcpy(memory + at, from, reserved_was_cut() ? draw(&world.seed, bytes + 1) : bytes);
	if (reserved_was_cut())
		wait_for(NULL, 0, CLOCK_NEVER);
	return 0;
}

FAKE(int, path_read_text)(const char *path, char *text, size_t text_size)
{
	return ends_with(path, "boot_id") ? snprintf(text, text_size, "%u", boots)
					  : __real_path_read_text(path, text, text_size);
}

FAKE(int, folder_visit)
(const char *path, void (*visit)(void *context, const char *path, const char *name), void *context)
{
	(void)path;
	(void)visit;
	(void)context;
	return 0;
}
