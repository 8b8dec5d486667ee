/* SPDX-License-Identifier: MIT */
/*
 * CoreSight's formatter cuts a trace into frames of 16 bytes, and moves the lowest bit of every
 * other byte into the last. A run of packets thus looks different at each of 15 alignments. This
 * puts the bits back and the last bytes aside, so that lz4 finds the repeats.
 */
#ifndef AUXTAP_PROTO_CODEC_CORESIGHT_FILTER_H
#define AUXTAP_PROTO_CODEC_CORESIGHT_FILTER_H

#include "proto/base/bytes.h"

/*
 * Looks at a few frames' worth of raw, and returns whether the formatter seems to have written it.
 */
bool coresight_filter_suits(struct span raw);

/* Both write as many bytes as they read, and take any bytes. */
void coresight_filter_encode(struct span raw, uint8_t *filtered);
void coresight_filter_decode(struct span filtered, uint8_t *raw);

#endif
