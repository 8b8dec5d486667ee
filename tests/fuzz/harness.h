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

#endif
