// SPDX-License-Identifier: MIT
#include "proto/codec/ptt_times.h"

/*
 * The time field is either the ticks since the entry before, or a running counter. The hardware's
 * manual does not say which.
 */
enum clock {
	CLOCK_GAPS,
	CLOCK_RUNNING
};

/*
 * Codes 0 to 2 are the ticks by which a gap exceeds the usual one. This code means that the whole
 * gap is stored as a varint.
 */
#define CODE_SPELLED 3

enum {
	VARINT_BITS = 7,
	VARINT_MORE = 0x80,
	VARINT_MAX_BYTES = 5,
	VARINT_NARROW_BYTES = 2
};

/* The bits that say how long a TLP keeps the link busy, and some that seldom change. */
PER_ENTRY uint32_t entry_shape(const uint8_t *entry, enum ptt_width width)
{
	return width == PTT_WIDE ? load_le32(entry + WIDE_HEADER_AT)
				 : load_le32(entry) >> NARROW_TIME_BITS;
}

/*
 * The usual gap depends on the TLPs before and after it, because the hardware may take the time at
 * either end of a TLP.
 */
PER_ENTRY struct ptt_pace *pace_between(struct ptt_times *model, uint32_t before, uint32_t after)
{
	return &model->paces[hash_to_bits((uint64_t)before << 32 | after, PTT_PACE_BITS)];
}

/*
 * A shorter gap becomes the usual one at once. A longer one does so only after two misses in a row,
 * because a single long gap is just an idle link.
 */
static void learn_gap(struct ptt_pace *pace, uint32_t gap)
{
	if (!pace->trusted || gap < pace->gap)
		pace->gap = (uint16_t)gap;
	pace->trusted = false;
}

static uint8_t *put_varint(uint8_t *out, uint32_t value)
{
	for (; value >= VARINT_MORE; value >>= VARINT_BITS)
		*out++ = (uint8_t)(value | VARINT_MORE);
	*out++ = (uint8_t)value;
	return out;
}

static uint32_t take_varint(struct cursor *in)
{
	uint32_t value = 0;

	for (unsigned int i = 0; i < VARINT_MAX_BYTES; i++) {
		uint32_t byte = take_u8(in);

		value |= (byte & (VARINT_MORE - 1)) << i * VARINT_BITS;
		if (byte < VARINT_MORE)
			return value;
	}
	in->overrun = true;
	return 0;
}

/*
 * Picks the meaning of the time field that gives the smaller gaps. Gaps that are misread as a
 * counter often step back, which looks like a huge wrap.
 */
bool ptt_clock_runs(enum ptt_width width, const uint8_t *entries, size_t count)
{
	size_t stride = (count - 2) / (PTT_SAMPLES - 1) * width;
	uint64_t as_gaps = 0, as_running = 0;

	for (size_t i = 0; i < PTT_SAMPLES; i++, entries += stride) {
		uint32_t time = entry_time(entries + width, width);

		as_gaps += time;
		as_running += (time - entry_time(entries, width)) & time_mask(width);
	}
	return as_running < as_gaps;
}

size_t ptt_times_bound(enum ptt_width width, size_t count)
{
	return sizeof(uint8_t) + count / CODES_PER_BYTE +
	       count * (width == PTT_WIDE ? VARINT_MAX_BYTES : VARINT_NARROW_BYTES);
}

PER_ENTRY unsigned int encode_gap(struct ptt_pace *pace, uint32_t gap, uint8_t **spelled)
{
	uint32_t code = gap - pace->gap;

	if (code < CODE_SPELLED) {
		pace->trusted = true;
		return code;
	}
	*spelled = put_varint(*spelled, gap);
	learn_gap(pace, gap);
	return CODE_SPELLED;
}

PER_ENTRY uint8_t *encode_gaps(struct ptt_times *model, enum ptt_width width, enum clock clock,
			       const uint8_t *entry, size_t count, uint8_t *codes)
{
	uint32_t carried = clock == CLOCK_RUNNING ? UINT32_MAX : 0, origin = 0, before = 0;
	uint8_t *codes_end = codes + count / CODES_PER_BYTE, *spelled = codes_end;

	while (codes < codes_end) {
		unsigned int byte = 0;

		UNROLL_ENTRIES
		for (unsigned int i = 0; i < CODES_PER_BYTE; i++, entry += width) {
			uint32_t time = entry_time(entry, width), shape = entry_shape(entry, width);
			uint32_t gap = (time - origin) & time_mask(width);

			byte += encode_gap(pace_between(model, before, shape), gap, &spelled)
				<< i * CODE_BITS;
			origin = time & carried;
			before = shape;
		}
		*codes++ = (uint8_t)byte;
	}
	return spelled;
}

size_t ptt_times_encode(struct ptt_times *model, enum ptt_width width, const uint8_t *entries,
			size_t count, uint8_t *out)
{
	enum clock clock = ptt_clock_runs(width, entries, count) ? CLOCK_RUNNING : CLOCK_GAPS;
	uint8_t *codes = out + 1, *end;

	memset(model, 0, sizeof(*model));
	*out = (uint8_t)clock;
	/*
	 * Passing the width as a constant lets the compiler build a separate loop for each format.
	 */
	if (width == PTT_WIDE)
		end = encode_gaps(model, PTT_WIDE, clock, entries, count, codes);
	else
		end = encode_gaps(model, PTT_NARROW, clock, entries, count, codes);
	return (size_t)(end - out);
}

bool ptt_times_decode(struct ptt_times *model, enum ptt_width width, struct cursor *in,
		      uint8_t *entries, size_t count)
{
	uint8_t clock = take_u8(in);
	const uint8_t *codes = take_span(in, count / CODES_PER_BYTE).data;
	uint32_t carried = clock == CLOCK_RUNNING ? UINT32_MAX : 0, time = 0, before = 0;

	if (in->overrun || clock > CLOCK_RUNNING)
		return false;
	memset(model, 0, sizeof(*model));
	for (size_t i = 0; i < count; i++, entries += width) {
		uint32_t shape = entry_shape(entries, width), code = get_code(codes, i);
		struct ptt_pace *pace = pace_between(model, before, shape);
		uint32_t gap = pace->gap + code;

		if (code < CODE_SPELLED) {
			pace->trusted = true;
		} else {
			gap = take_varint(in);
			learn_gap(pace, gap);
		}
		time = (time & carried) + gap;
		set_entry_time(entries, width, time);
		before = shape;
	}
	return !in->overrun;
}
