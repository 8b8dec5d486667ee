// SPDX-License-Identifier: MIT
/* A capture with maps and stacks, through the report and the exports of a profile. */
#include "tests/fuzz/readers.h"

static void write_pprof(struct reader *reader, struct writer *out)
{
	(void)out;
	pprof_export.write(reader, &all_to_stdout);
}

static void write_folded(struct reader *reader, struct writer *out)
{
	(void)out;
	folded_export.write(reader, &all_to_stdout);
}

void fuzz(struct span input)
{
	read_with(input, (capture_use *const[]){ write_report, write_pprof, write_folded, NULL });
}
