// SPDX-License-Identifier: MIT
/* A capture with a PCIe trace, through dump, the table of TLPs and every form of the report. */
#include "agent/desk/export/dump.h"
#include "agent/desk/export/tlp_export.h"
#include "tests/fuzz/readers.h"

static void write_dump(struct reader *reader, struct writer *out)
{
	dump_capture(reader, NULL, &everything,
		     (struct dump_style){ .has_words = true, .is_pretty = true }, out);
}

static void write_table(struct reader *reader, struct writer *out)
{
	tlp_table_export(reader, &everything, &(struct table){ .out = out });
}

void fuzz(struct span input)
{
	read_with(input, (capture_use *const[]){ write_report, write_dump, write_table,
						 write_perfetto, NULL });
}
