// SPDX-License-Identifier: MIT
/* A capture file, through the search for frames, the description, info and the exports. */
#include "tests/fuzz/harness.h"

void fuzz(struct span input)
{
	uint8_t *file = with_mended_sums(input);

	read_every_way((struct span){ file, input.bytes });
	free(file);
}
