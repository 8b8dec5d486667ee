// SPDX-License-Identifier: MIT
#include "proto/base/bytes.h"

#define NOT_INLINED __attribute__((noinline))

struct cursor cursor_over(struct span span)
{
	return (struct cursor){ .at = span.data, .left = span.bytes };
}

struct span take_span(struct cursor *cursor, uint64_t bytes)
{
	struct span span = { cursor->at, 0 };

	if (bytes > cursor->left) {
		cursor->overrun = true;
		cursor->left = 0;
	} else if (bytes) {
		span.bytes = (size_t)bytes;
		cursor->at += span.bytes;
		cursor->left -= span.bytes;
	}
	return span;
}

struct span take_until(struct cursor *cursor, char end)
{
	const uint8_t *found = cursor->left ? memchr(cursor->at, end, cursor->left) : NULL;
	struct span part = take_span(cursor, found ? (size_t)(found - cursor->at) : cursor->left);

	take_span(cursor, found ? 1 : 0);
	return part;
}

uint8_t take_u8(struct cursor *cursor)
{
	struct span field = take_span(cursor, sizeof(uint8_t));

	return field.bytes ? field.data[0] : 0;
}

uint16_t take_u16(struct cursor *cursor)
{
	struct span field = take_span(cursor, sizeof(uint16_t));

	return field.bytes ? load_le16(field.data) : 0;
}

uint32_t take_u32(struct cursor *cursor)
{
	struct span field = take_span(cursor, sizeof(uint32_t));

	return field.bytes ? load_le32(field.data) : 0;
}

uint64_t take_u64(struct cursor *cursor)
{
	struct span field = take_span(cursor, sizeof(uint64_t));

	return field.bytes ? load_le64(field.data) : 0;
}

void take_text(struct cursor *cursor, char *text, size_t text_size)
{
	struct span field = take_span(cursor, take_u32(cursor));
	size_t kept = MIN(field.bytes, text_size - 1);

	if (kept)
		memcpy(text, field.data, kept);
	text[kept] = '\0';
}

struct packer packer_over(void *storage, size_t capacity)
{
	return (struct packer){ .storage = storage, .capacity = capacity };
}

bool packer_full(const struct packer *packer)
{
	return packer->bytes > packer->capacity;
}

struct span packer_span(const struct packer *packer)
{
	return (struct span){ packer->storage, packer_full(packer) ? 0 : packer->bytes };
}

/* Returns where the next bytes go, or NULL if they are only counted. */
static uint8_t *claim(struct packer *packer, size_t bytes)
{
	packer->bytes += bytes;
	return bytes && !packer_full(packer) ? packer->storage + packer->bytes - bytes : NULL;
}

void put_bytes(struct packer *packer, const void *data, size_t bytes)
{
	uint8_t *to = claim(packer, bytes);

	if (to)
		memcpy(to, data, bytes);
}

void put_zeros(struct packer *packer, size_t bytes)
{
	uint8_t *to = claim(packer, bytes);

	if (to)
		memset(to, 0, bytes);
}

/*
 * Inlined, these would put each value on its caller's stack, which then needs a canary of its own.
 * That would cost a BMC 1 KB.
 */
NOT_INLINED void put_u8(struct packer *packer, uint8_t value)
{
	put_bytes(packer, &value, sizeof(value));
}

NOT_INLINED void put_u16(struct packer *packer, uint16_t value)
{
	put_bytes(packer, &value, sizeof(value));
}

NOT_INLINED void put_u32(struct packer *packer, uint32_t value)
{
	put_bytes(packer, &value, sizeof(value));
}

NOT_INLINED void put_u64(struct packer *packer, uint64_t value)
{
	put_bytes(packer, &value, sizeof(value));
}

void put_text(struct packer *packer, const char *text)
{
	size_t length = strlen(text), padded = ROUND_UP(length + 1, sizeof(uint32_t));

	put_u32(packer, (uint32_t)padded);
	put_bytes(packer, text, length);
	put_zeros(packer, padded - length);
}
