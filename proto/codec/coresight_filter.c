// SPDX-License-Identifier: MIT
#include "proto/codec/coresight_filter.h"

#define FRAME_BYTES   16
#define PAYLOAD_BYTES 15
#define SAMPLES	      16
/*
 * The lowest bit of an even byte marks a change of source, which is rare in a formatted trace. In
 * other data it is set half of the time.
 */
#define MOST_MARKS_A_FRAME 2

bool coresight_filter_suits(struct span raw)
{
	size_t stride = raw.bytes / FRAME_BYTES / SAMPLES * FRAME_BYTES, marks = 0;

	for (size_t i = 0; stride && i < SAMPLES; i++)
		for (size_t at = 0; at < FRAME_BYTES; at += 2)
			marks += raw.data[i * stride + at] & 1;
	return stride && marks <= SAMPLES * MOST_MARKS_A_FRAME;
}

/* Exchanges the lowest bits of a word's four even bytes with four bits. Returns those it had. */
static unsigned int exchange_bits(uint64_t *word, unsigned int bits)
{
	const uint64_t places = 0x0001000100010001, shifts = 0x0000200040008001;
	uint64_t had = *word & places;

	*word ^= had ^ ((bits & 0xf) * shifts & places);
	return (unsigned int)(had * shifts >> 45 & 0xf);
}

/*
 * Exchanges the lowest bits of the payload's even bytes with the bits of last, and returns the new
 * last byte. Doing it twice restores the frame. It reads and writes one byte past the payload.
 */
static uint8_t exchange(const uint8_t *from, uint8_t last, uint8_t *to)
{
	uint64_t low = load_le64(from), high = load_le64(from + sizeof(low));
	unsigned int bits = exchange_bits(&low, last) | exchange_bits(&high, last >> 4) << 4;

	store_le64(to, low);
	store_le64(to + sizeof(low), high);
	return (uint8_t)bits;
}

void coresight_filter_encode(struct span raw, uint8_t *filtered)
{
	size_t frames = raw.bytes / FRAME_BYTES, whole = frames * FRAME_BYTES;
	uint8_t *lasts = filtered + frames * PAYLOAD_BYTES, first = 0;

	for (size_t i = 0; i < frames; i++) {
		const uint8_t *frame = raw.data + i * FRAME_BYTES;
		uint8_t last = exchange(frame, frame[PAYLOAD_BYTES], filtered + i * PAYLOAD_BYTES);

		*(i ? &lasts[i] : &first) = last;
	}
	/*
	 * The first frame's last byte is stored only now, because writing the final payload
	 * overwrites its place.
	 */
	if (frames)
		*lasts = first;
	memcpy(filtered + whole, raw.data + whole, raw.bytes - whole);
}

void coresight_filter_decode(struct span filtered, uint8_t *raw)
{
	size_t frames = filtered.bytes / FRAME_BYTES, whole = frames * FRAME_BYTES;
	const uint8_t *lasts = filtered.data + frames * PAYLOAD_BYTES;

	for (size_t i = 0; i < frames; i++) {
		uint8_t *frame = raw + i * FRAME_BYTES;

		frame[PAYLOAD_BYTES] = exchange(filtered.data + i * PAYLOAD_BYTES, lasts[i], frame);
	}
	memcpy(raw + whole, filtered.data + whole, filtered.bytes - whole);
}
