// SPDX-License-Identifier: MIT
#include "agent/desk/base/protobuf.h"

#include <stdlib.h>

#include "proto/base/text.h"

#define VARINT_MAX_BYTES 10
#define VARINT_BITS	 7
#define VARINT_MORE	 0x80
#define WIRE_TYPE_BITS	 3

enum wire_type {
	WIRE_VARINT,
	WIRE_FIXED64,
	WIRE_SIZED,
};

static bool make_room(struct protobuf *message, size_t bytes)
{
	if (!message->out_of_memory && bytes > message->capacity - message->bytes) {
		size_t capacity = 2 * (message->bytes + bytes);
		uint8_t *data = realloc(message->data, capacity);

		message->out_of_memory = !data;
		if (data) {
			message->data = data;
			message->capacity = capacity;
		}
	}
	return !message->out_of_memory;
}

static void append(struct protobuf *message, const void *data, size_t bytes)
{
	if (!bytes || !make_room(message, bytes))
		return;
	memcpy(message->data + message->bytes, data, bytes);
	message->bytes += bytes;
}

static size_t encode_varint(uint8_t *to, uint64_t value)
{
	size_t bytes = 0;

	for (; value >= VARINT_MORE; value >>= VARINT_BITS)
		to[bytes++] = (uint8_t)(value | VARINT_MORE);
	to[bytes++] = (uint8_t)value;
	return bytes;
}

void protobuf_varint(struct protobuf *message, uint64_t value)
{
	if (make_room(message, VARINT_MAX_BYTES))
		message->bytes += encode_varint(message->data + message->bytes, value);
}

static void put_key(struct protobuf *message, uint32_t field, enum wire_type type)
{
	protobuf_varint(message, (uint64_t)field << WIRE_TYPE_BITS | type);
}

void protobuf_number(struct protobuf *message, uint32_t field, uint64_t value)
{
	put_key(message, field, WIRE_VARINT);
	protobuf_varint(message, value);
}

void protobuf_double(struct protobuf *message, uint32_t field, double value)
{
	put_key(message, field, WIRE_FIXED64);
	append(message, &value, sizeof(value));
}

void protobuf_string(struct protobuf *message, uint32_t field, const char *text)
{
	size_t mark = protobuf_begin(message, field), most_bytes = strlen(text) * strlen("\\xHH");

	if (make_room(message, most_bytes)) {
		struct packer packer = packer_over(message->data + message->bytes, most_bytes);

		put_printable(&packer, text);
		message->bytes += packer.bytes;
	}
	protobuf_end(message, mark);
}

/* One byte is kept for the size, which is enough for most. Longer content is moved at its end. */
size_t protobuf_begin(struct protobuf *message, uint32_t field)
{
	put_key(message, field, WIRE_SIZED);
	protobuf_varint(message, 0);
	return message->bytes;
}

void protobuf_end(struct protobuf *message, size_t mark)
{
	uint8_t size[VARINT_MAX_BYTES];
	size_t bytes = message->bytes - mark, extra = encode_varint(size, bytes) - 1;

	if (!make_room(message, extra))
		return;
	if (extra)
		memmove(message->data + mark + extra, message->data + mark, bytes);
	memcpy(message->data + mark - 1, size, extra + 1);
	message->bytes += extra;
}

void protobuf_flush(struct protobuf *message, struct writer *out)
{
	if (message->bytes && !message->out_of_memory)
		write_bytes(out, message->data, message->bytes);
	message->bytes = 0;
}

void protobuf_free(struct protobuf *message)
{
	free(message->data);
	*message = (struct protobuf){ 0 };
}
