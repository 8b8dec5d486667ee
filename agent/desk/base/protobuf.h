/* SPDX-License-Identifier: MIT */
/* Writes Protocol Buffers into memory that grows. */
#ifndef AUXTAP_AGENT_DESK_BASE_PROTOBUF_H
#define AUXTAP_AGENT_DESK_BASE_PROTOBUF_H

#include "agent/base/writer.h"
#include "proto/base/bytes.h"

/* Start from all zeros. Once memory has run out nothing more is written, so check at the end. */
struct protobuf {
	uint8_t *data;
	size_t bytes, capacity;
	bool out_of_memory;
};

/* Any integer, bool or enum. Cast a negative one from int64_t. */
void protobuf_number(struct protobuf *message, uint32_t field, uint64_t value);
void protobuf_double(struct protobuf *message, uint32_t field, double value);
/* A string must be UTF-8, so control characters and stray bytes are spelled as \xHH. */
void protobuf_string(struct protobuf *message, uint32_t field, const char *text);

/* These enclose a nested message or a packed list. Begin returns a mark for end. */
size_t protobuf_begin(struct protobuf *message, uint32_t field);
void protobuf_end(struct protobuf *message, size_t mark);
/* An element of a packed list. */
void protobuf_varint(struct protobuf *message, uint64_t value);

/* Writes what it holds, and empties it. Every nested message must have ended. */
void protobuf_flush(struct protobuf *message, struct writer *out);
void protobuf_free(struct protobuf *message);

#endif
