// SPDX-License-Identifier: MIT
/* A capture or a perf.data file, through info and the exports to perf, to pcap and of raw bytes. */
#include <fcntl.h>
#include <unistd.h>

#include "agent/desk/report/info/listing.h"
#include "tests/fuzz/readers.h"

static void write_info(struct reader *reader, struct writer *out)
{
	struct summary summary;

	if (summary_gather(&summary, reader) != STATUS_FAILED) {
		struct listing listing = { 0 };

		if (!listing_add(&listing, &summary, "node"))
			listing_write(&listing, out);
		listing_free(&listing);
		summary_write_text(&summary, out);
		summary_write_json(&summary, &(struct json){ .out = out });
	}
	summary_free(&summary);
}

static void write_perf(struct reader *reader, struct writer *out)
{
	(void)out;
	write_slice(reader, &perf_export, &everything);
}

/* An output that appends cannot seek, and so counts as a pipe. */
static void write_perf_pipe(struct reader *reader, struct writer *out)
{
	fcntl(STDOUT_FILENO, F_SETFL, O_APPEND);
	write_perf(reader, out);
}

static void write_raw(struct reader *reader, struct writer *out)
{
	(void)out;
	raw_export.write(reader, &all_to_stdout);
}

static void write_pcap(struct reader *reader, struct writer *out)
{
	(void)out;
	pcap_export.write(reader, &all_to_stdout);
}

void fuzz(struct span input)
{
	read_with(input, (capture_use *const[]){ write_info, write_perf, write_perf_pipe, write_raw,
						 write_pcap, NULL });
}
