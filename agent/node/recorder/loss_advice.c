// SPDX-License-Identifier: MIT
#include "agent/node/recorder/loss_advice.h"

#include "agent/base/message.h"
#include "board.h"

/* A gap takes the first row that has its cause, and no flag that it lacks. */
static const struct {
	uint16_t cause, flags;
	const char *text;
} advice[] = {
	{ GAP_RING_FULL, 0,
	  "the ring was full: raise --ring, or trace less than the destination takes" },
	{ GAP_KERNEL_LOSS, GAP_HAD_ROOM,
	  "the kernel dropped samples though its buffer had room: sample less often, with a larger -c or a smaller -F" },
	{ GAP_KERNEL_LOSS, 0, "a kernel buffer was full: raise --buffer-size" },
	{ GAP_HARDWARE_STOP, 0, "an AUX area was full: raise --aux-size" },
	{ GAP_LOG_OVERRUN, 0,
	  "the kernel's log wrapped before it was read: boot with a larger log_buf_len" },
	{ GAP_RESTART, 0,
	  "the kernel restarted a tracer: its CPU went offline or, before Linux 6.12, another program started a pinned event there" },
	{ GAP_FAILED_START, 0,
	  "a tracer could not start: its sink may be in use, or it may lack what a term asks for" },
	{ GAP_FLUSH, 0, "a tracer misses a moment each time that --flush stops it" },
};

static const struct {
	const char *name, *remedy;
} limit_words[LIMITS] = {
	[LIMIT_COMPRESSION] = { "CPU", BOARD_MAX_WORKERS ? "raise --workers if CPUs are free"
							 : "free a CPU" },
	[LIMIT_ENCRYPTION] = { "CPU that does TLS", "write to a file" },
	[LIMIT_DISK] = { "disk", "use a faster one" },
	[LIMIT_NETWORK] = { "link", "check the network, collector and --bandwidth" },
	[LIMIT_READER] = { "output's reader", "write to a file" },
};

uint32_t gap_cause_bit(const struct gap *gap)
{
	uint16_t cause = gap->cause == GAP_AUX_TRUNCATED ? GAP_HARDWARE_STOP : gap->cause;
	size_t row = 0;

	while (row < ARRAY_SIZE(advice) &&
	       (advice[row].cause != cause || advice[row].flags & ~gap->flags))
		row++;
	return 1u << row;
}

/* Slow compression fills an AUX area, and every other limit fills the ring. */
static bool blame_limit(uint16_t cause, uint32_t limits)
{
	for (size_t limit = LIMIT_UNKNOWN + 1; limit < LIMITS; limit++) {
		bool in_area = limit == LIMIT_COMPRESSION;

		if (limits & 1u << limit &&
		    cause == (in_area ? GAP_HARDWARE_STOP : GAP_RING_FULL)) {
			hint("%s was full, and the %s was the limit: %s, or trace less; for bursts, raise --%s",
			     in_area ? "an AUX area" : "the ring", limit_words[limit].name,
			     limit_words[limit].remedy, in_area ? "aux-size" : "ring");
			return true;
		}
	}
	return false;
}

void advise_on_loss(uint32_t causes, uint32_t limits)
{
	for (size_t row = 0; row < ARRAY_SIZE(advice); row++)
		if (causes & 1u << row && !blame_limit(advice[row].cause, limits))
			hint("%s", advice[row].text);
}
