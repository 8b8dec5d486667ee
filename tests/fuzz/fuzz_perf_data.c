// SPDX-License-Identifier: MIT
/* A perf.data file in either layout, through info and the exports. */
#include "tests/fuzz/harness.h"

void fuzz(struct span input)
{
	read_every_way(input);
}
