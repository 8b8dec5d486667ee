/* SPDX-License-Identifier: MIT */
/* What the fuzz targets share. Buffers have their exact size, so that ASan sees an overrun. */
#ifndef AUXTAP_TESTS_FUZZ_HARNESS_H
#define AUXTAP_TESTS_FUZZ_HARNESS_H

#include <assert.h>
#include <stdlib.h>

#include "proto/base/bytes.h"

/* Each target defines this. */
void fuzz(struct span input);

/* The caller frees these three. */
char *text_of(struct span input);
/* Gives each frame sums that hold, except one that has the highest of its flags set. */
uint8_t *with_mended_sums(struct span input);
void *codec_scratch(size_t raw_bytes);

/* An empty part may be anywhere. */
void assert_within(struct span part, struct span whole);

/* Cuts a file with these bytes by time, rows, task or tag, and reports on the slice. */
void read_slice(struct span file);
/* Does that, and runs info and the exports to perf, to pcap and of raw bytes. */
void read_every_way(struct span file);

struct reader;
struct writer;
typedef void capture_use(struct reader *reader, struct writer *out);

capture_use write_report, write_perfetto;

/* Opens the file anew for each of uses, which ends in NULL. Their output is dropped. */
void read_with(struct span file, capture_use *const *uses);

#endif
