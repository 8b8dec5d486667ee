/* SPDX-License-Identifier: MIT */
/* Little-endian fields, and cursors that cannot leave their buffer. */
#ifndef AUXTAP_PROTO_BASE_BYTES_H
#define AUXTAP_PROTO_BASE_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define KIB		  ((uint64_t)1 << 10)
#define MIB		  ((uint64_t)1 << 20)
#define GIB		  ((uint64_t)1 << 30)
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b)	  ((a) < (b) ? (a) : (b))
#define MAX(a, b)	  ((a) > (b) ? (a) : (b))
#define ROUND_UP(n, step) (((n) + (step)-1) / (step) * (step))
#define PRINTF_LIKE(n)	  __attribute__((format(printf, n, (n) + 1)))

/* Kernel records are stored as they come, and the format says that they are little-endian. */
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "auxtap needs a little-endian CPU");

static inline uint16_t load_le16(const uint8_t *at)
{
	uint16_t value;

	memcpy(&value, at, sizeof(value));
	return value;
}

static inline uint32_t load_le32(const uint8_t *at)
{
	uint32_t value;

	memcpy(&value, at, sizeof(value));
	return value;
}

static inline uint64_t load_le64(const uint8_t *at)
{
	uint64_t value;

	memcpy(&value, at, sizeof(value));
	return value;
}

static inline void store_le16(uint8_t *at, uint16_t value)
{
	memcpy(at, &value, sizeof(value));
}

static inline void store_le32(uint8_t *at, uint32_t value)
{
	memcpy(at, &value, sizeof(value));
}

static inline void store_le64(uint8_t *at, uint64_t value)
{
	memcpy(at, &value, sizeof(value));
}

/* Borrowed bytes. */
struct span {
	const uint8_t *data;
	size_t bytes;
};

static inline bool spans_equal(struct span a, struct span b)
{
	return a.bytes == b.bytes && (!a.bytes || !memcmp(a.data, b.data, a.bytes));
}

/* A read past the end yields zeros and sets overrun, so a parser checks once, at its end. */
struct cursor {
	const uint8_t *at;
	size_t left;
	bool overrun;
};

struct cursor cursor_over(struct span span);
struct span take_span(struct cursor *cursor, uint64_t bytes); /* Empty on an overrun. */
/* Returns what lies before the next such byte, which it passes over, or else all that is left. */
struct span take_until(struct cursor *cursor, char end);
uint8_t take_u8(struct cursor *cursor);
uint16_t take_u16(struct cursor *cursor);
uint32_t take_u32(struct cursor *cursor);
uint64_t take_u64(struct cursor *cursor);
/* Reads a u32 length and that many bytes. The copy ends at a NUL, or where text is full. */
void take_text(struct cursor *cursor, char *text, size_t text_size);

/*
 * Writes that do not fit are dropped but still counted. A packer with no storage thus measures,
 * and packer_full() afterwards tells whether everything went in.
 */
struct packer {
	uint8_t *storage;
	size_t capacity, bytes;
};

struct packer packer_over(void *storage, size_t capacity);
bool packer_full(const struct packer *packer);
struct span packer_span(const struct packer *packer); /* Empty if the packer is full. */
void put_bytes(struct packer *packer, const void *data, size_t bytes);
void put_zeros(struct packer *packer, size_t bytes);
void put_u8(struct packer *packer, uint8_t value);
void put_u16(struct packer *packer, uint16_t value);
void put_u32(struct packer *packer, uint32_t value);
void put_u64(struct packer *packer, uint64_t value);
/* Writes a u32 length, then the text, NUL-padded to a multiple of four: a string to perf too. */
void put_text(struct packer *packer, const char *text);

#endif
