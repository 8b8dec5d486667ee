// SPDX-License-Identifier: MIT
#include "agent/desk/base/text_cells.h"

#include <inttypes.h>

#include "proto/base/text.h"

void write_cell(struct writer *out, const char *text, size_t columns)
{
	write_string(out, "  ");
	write_printable(out, text[0] ? text : "-", columns);
}

void write_percentiles(struct writer *out, struct distribution *distribution, bool is_time)
{
	struct percentiles percentiles = distribution_percentiles(distribution);
	const uint64_t values[] = { distribution->min, percentiles.p50, percentiles.p90,
				    percentiles.p99, distribution->max };

	for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
		if (distribution->count && !is_time)
			write_format(out, " %9" PRIu64, values[i]);
		else
			write_format(out, " %9s",
				     distribution->count ? duration_text(values[i]).text : "-");
	}
	write_string(out, "\n");
}

void write_rest_count(struct writer *out, size_t count, size_t shown)
{
	if (count > shown)
		write_format(out, "  and %zu more; --json lists them\n", count - shown);
}
