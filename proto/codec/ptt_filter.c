// SPDX-License-Identifier: MIT
#include "proto/codec/ptt_filter.h"

#include <errno.h>

/*
 * Returns how many entries are filtered, which is a multiple of four. Any bytes after them are
 * copied as they are.
 */
static size_t count_entries(size_t bytes, enum ptt_width width)
{
	return bytes / width / CODES_PER_BYTE * CODES_PER_BYTE;
}

/* The bytes from one sample to the next, or 0 if there are too few entries. */
static size_t sample_stride(struct span raw, enum ptt_width width)
{
	size_t count = count_entries(raw.bytes, width);

	return count >= PTT_SAMPLES ? count / PTT_SAMPLES * width : 0;
}

static bool looks_wide(struct span raw)
{
	size_t stride = sample_stride(raw, PTT_WIDE), marked = 0;

	for (size_t i = 0; stride && i < PTT_SAMPLES; i++)
		marked += load_le32(raw.data + i * stride) >= WIDE_MARKER;
	return marked > PTT_SAMPLES / 2;
}

/* Narrow entries have no marker, but a link carries few kinds of TLP, and noise has many. */
static bool looks_narrow(struct span raw)
{
	size_t stride = sample_stride(raw, PTT_NARROW), repeats = 0;
	bool seen[(UINT32_MAX >> NARROW_KIND_SHIFT) + 1] = { false };

	for (size_t i = 0; stride && i < PTT_SAMPLES; i++) {
		uint32_t kind = load_le32(raw.data + i * stride) >> NARROW_KIND_SHIFT;

		repeats += seen[kind];
		seen[kind] = true;
	}
	return repeats > PTT_SAMPLES / 2;
}

bool ptt_filter_detect(struct span raw, enum ptt_width *width)
{
	*width = looks_wide(raw) ? PTT_WIDE : PTT_NARROW;
	return *width == PTT_WIDE || looks_narrow(raw);
}

size_t ptt_filter_encode(union ptt_filter *filter, enum ptt_width width, struct span raw,
			 uint8_t *out)
{
	size_t count = count_entries(raw.bytes, width), whole = count * width,
	       tail = raw.bytes - whole;
	size_t bytes = ptt_headers_encode(&filter->headers, width, raw.data, count, out,
					  whole - ptt_times_bound(width, count));

	if (!bytes)
		return 0;
	bytes += ptt_times_encode(&filter->times, width, raw.data, count, out + bytes);
	memcpy(out + bytes, raw.data + whole, tail);
	return bytes + tail;
}

int ptt_filter_decode(union ptt_filter *filter, enum ptt_width width, struct span filtered,
		      uint8_t *raw, size_t raw_bytes)
{
	size_t count = count_entries(raw_bytes, width), whole = count * width;
	struct cursor in = cursor_over(filtered);

	if (count < PTT_SAMPLES || !ptt_headers_decode(&filter->headers, width, &in, raw, count) ||
	    !ptt_times_decode(&filter->times, width, &in, raw, count) ||
	    in.left != raw_bytes - whole)
		return -EBADMSG;
	memcpy(raw + whole, in.at, in.left);
	return 0;
}

bool ptt_filter_has_new_entries(union ptt_filter *filter, enum ptt_width width, struct span raw,
				size_t wanted)
{
	const uint8_t *entry = raw.data, *end = entry + raw.bytes / width * width;
	size_t header_at = width == PTT_WIDE ? WIDE_HEADER_AT : 0;

	if (wanted > raw.bytes / width)
		return false;
	memset(filter->seen, 0, sizeof(filter->seen));
	for (; wanted && entry < end; entry += width) {
		/*
		 * The hash leaves out some words. That can only make a new entry look old, which is
		 * safe.
		 */
		uint64_t head = load_le64(entry + header_at);
		uint64_t rest = load_le64(entry + header_at + sizeof(head)) ^
				load_le64(entry + width - sizeof(head)) << 1;
		uint32_t hash = hash_to_bits(head + (rest << 29 | rest >> 35), PTT_SEEN_BITS);
		uint64_t *word = &filter->seen[hash / 64], bit = (uint64_t)1 << hash % 64;

		wanted -= !(*word & bit);
		*word |= bit;
	}
	return !wanted;
}
