// SPDX-License-Identifier: MIT
#include "platform/base/random.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/random.h>

#include "platform/base/clock.h"
#include "proto/base/crc32c.h"

#define AT_RANDOM_BYTES 16

bool random_is_ready(void)
{
	uint8_t byte;

	return getrandom(&byte, sizeof(byte), GRND_NONBLOCK) >= 0 || errno != EAGAIN;
}

void random_await(void)
{
	uint8_t byte;

	while (getrandom(&byte, sizeof(byte), 0) < 0 && errno == EINTR)
		continue;
}

void random_fill(void *out, size_t bytes)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the auxiliary vector holds it as a number. */
	const void *exec_seed = (const void *)getauxval(AT_RANDOM);
	uint8_t *to = out;
	uint32_t mix;

	if (getrandom(out, bytes, GRND_NONBLOCK) == (ssize_t)bytes)
		return;
	mix = crc32c(0, exec_seed, AT_RANDOM_BYTES);
	for (size_t i = 0; i < bytes; i++) {
		uint64_t now = clock_steady_ns() ^ clock_wall_ns() << 1;

		mix = crc32c(mix, &now, sizeof(now));
		to[i] = (uint8_t)mix;
	}
}
