/* SPDX-License-Identifier: MIT */
/* What the targets share whose input is a capture or a perf.data file. */
#ifndef AUXTAP_TESTS_FUZZ_READERS_H
#define AUXTAP_TESTS_FUZZ_READERS_H

#include "agent/base/writer.h"
#include "agent/desk/export/export.h"
#include "tests/fuzz/harness.h"

extern const struct export_row axt_export, folded_export, pcap_export, perf_export, pprof_export,
	raw_export;
extern const struct selection everything;
extern const struct export_target all_to_stdout;

struct memory_file {
	int fd;
	char *path;
};

/* The frames in it get sums that hold, as from with_mended_sums(). */
void memory_file_open(struct memory_file *file, struct span content);
/* It starts empty, and is stdout until the next call. */
void memory_file_open_as_stdout(struct memory_file *file);
/* Returns NULL if the reader refuses the file. */
struct reader *memory_file_read(struct memory_file *file);
void memory_file_close(struct memory_file *file);

/* Writes to stdout, in a format that takes a slice. */
enum status write_slice(struct reader *reader, const struct export_row *format,
			const struct selection *selection);

typedef void capture_use(struct reader *reader, struct writer *out);

capture_use write_report, write_perfetto;

/* The output of use is dropped. */
void read_once(struct memory_file *file, capture_use *use);
/* Does that with the input for each of uses, which ends in NULL. */
void read_with(struct span input, capture_use *const *uses);

#endif
