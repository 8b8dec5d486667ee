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

/* Where the limit is known, these take the place of the cause's own advice. */
static const struct {
	uint16_t cause;
	const char *text;
} by_limit[LIMITS] = {
	[LIMIT_COMPRESSION] = { GAP_HARDWARE_STOP,
				BOARD_MAX_WORKERS
					? "an AUX area was full, and the CPU was the limit: raise --workers if CPUs are free, or trace less; for bursts, raise --aux-size"
					: "an AUX area was full, and the CPU was the limit: trace less; for bursts, raise --aux-size" },
	[LIMIT_ENCRYPTION] = { GAP_RING_FULL,
			       "the ring was full, and the CPU that does TLS was the limit: record to a file and send it later, or trace less; for bursts, raise --ring" },
	[LIMIT_DISK] = { GAP_RING_FULL,
			 "the ring was full, and the disk was the limit: write to a faster one, or trace less; for bursts, raise --ring" },
	[LIMIT_NETWORK] = { GAP_RING_FULL,
			    "the ring was full, and the link was the limit: check the network, the collector and any --bandwidth, or trace less; for bursts, raise --ring" },
	[LIMIT_READER] = { GAP_RING_FULL,
			   "the ring was full, and the output's reader was the limit: write to a file, or trace less; for bursts, raise --ring" },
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

static const char *advice_text(size_t row, uint32_t limits)
{
	for (size_t limit = LIMIT_UNKNOWN + 1; limit < LIMITS; limit++)
		if (limits & 1u << limit && by_limit[limit].cause == advice[row].cause)
			return by_limit[limit].text;
	return advice[row].text;
}

void advise_on_loss(uint32_t causes, uint32_t limits)
{
	for (size_t row = 0; row < ARRAY_SIZE(advice); row++)
		if (causes & 1u << row)
			hint("%s", advice_text(row, limits));
}
