/* SPDX-License-Identifier: MIT */
/*
 * Stores a list of byte-sized symbols in a Huffman code of its own. docs/internals/codec-tlps.md
 * has the format.
 */
#ifndef AUXTAP_PROTO_CODEC_HUFFMAN_H
#define AUXTAP_PROTO_CODEC_HUFFMAN_H

#include "proto/codec/bit_stream.h"

/* count is below 65,535. */
void huffman_encode(struct bit_writer *out, const uint8_t *symbols, size_t count);

/* Returns how many symbols there were, or -EBADMSG. The caller checks for an overrun. */
int huffman_decode(struct bit_reader *from, uint8_t *symbols, size_t capacity);

#endif
