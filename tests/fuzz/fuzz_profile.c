// SPDX-License-Identifier: MIT
/* A capture with maps and stacks, through the report and the exports of a profile. */
#include "agent/desk/export/export.h"
#include "tests/fuzz/harness.h"

extern const struct export_row pprof_export, folded_export;

static const struct selection everything;
static const struct export_target nowhere = { .path = "/dev/null", .selection = &everything };

static void write_pprof(struct reader *reader, struct writer *out)
{
	(void)out;
	pprof_export.write(reader, &nowhere);
}

static void write_folded(struct reader *reader, struct writer *out)
{
	(void)out;
	folded_export.write(reader, &nowhere);
}

void fuzz(struct span input)
{
	uint8_t *file = with_mended_sums(input);

	read_with((struct span){ file, input.bytes },
		  (capture_use *const[]){ write_report, write_pprof, write_folded, NULL });
	read_slice((struct span){ file, input.bytes });
	free(file);
}
