// SPDX-License-Identifier: MIT
#include "tests/fuzz/harness.h"

#include <signal.h>
#include <sys/time.h>

#include "proto/base/crc32c.h"
#include "proto/format/frame.h"

#define FLAGS_AT      7
#define BODY_BYTES_AT 36
#define BODY_CRC_AT   40
#define HEADER_CRC_AT 44
#define LEAVE_SUMS    0x80

/* libFuzzer's own limit is on the wall clock, which a loaded machine uses up too. */
#define HANG_CPU_SECONDS 60

static void report_hang(int number)
{
	(void)number;
	abort();
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	(void)argc;
	(void)argv;
	signal(SIGPROF, report_hang);
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	setitimer(ITIMER_PROF, &(struct itimerval){ .it_value.tv_sec = HANG_CPU_SECONDS }, NULL);
	fuzz((struct span){ data, size });
	return 0;
}

char *text_of(struct span input)
{
	return strndup((const char *)input.data, input.bytes);
}

uint8_t *with_mended_sums(struct span input)
{
	uint8_t *copy = memcpy(malloc(input.bytes), input.data, input.bytes);

	/* Backwards, since a frame's body may hold frames. */
	for (size_t end = input.bytes; end >= FRAME_HEADER_BYTES; end--) {
		uint8_t *header = copy + end - FRAME_HEADER_BYTES;
		size_t body_bytes;

		if (load_le32(header) != FRAME_SYNC || header[FLAGS_AT] & LEAVE_SUMS)
			continue;
		body_bytes = MIN(load_le32(header + BODY_BYTES_AT), input.bytes - end);
		store_le32(header + BODY_CRC_AT, crc32c(0, copy + end, body_bytes));
		store_le32(header + HEADER_CRC_AT, crc32c(0, header, HEADER_CRC_AT));
	}
	return copy;
}

void *codec_scratch(size_t raw_bytes)
{
	return malloc(codec_scratch_bytes(raw_bytes));
}

void assert_within(struct span part, struct span whole)
{
	assert(!part.bytes || (part.data >= whole.data && part.bytes <= whole.bytes &&
			       (size_t)(part.data - whole.data) <= whole.bytes - part.bytes));
}
