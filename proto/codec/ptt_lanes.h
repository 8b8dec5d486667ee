/* SPDX-License-Identifier: MIT */
/* The fields of a hisi_ptt entry, as its filters see them. */
#ifndef AUXTAP_PROTO_CODEC_PTT_LANES_H
#define AUXTAP_PROTO_CODEC_PTT_LANES_H

#include "proto/pcie/ptt_layout.h"

/* An entry without its time, arranged so that a field has one place in every kind of TLP. */
struct ptt_lanes {
	uint64_t head;	   /* DW0, then the word with the requester and the tag. */
	uint64_t place;	   /* The address, or a completion's DW1; then any spare word. */
	uint64_t prefix;   /* 8DW only: the marker, then the TLP prefix. */
	uint64_t reserved; /* 8DW only. */
};

/* Bit positions in the head lane. */
enum {
	HEAD_ID = 32,
	HEAD_TAG = 40,
	HEAD_REQUESTER = 48
};

#define HEAD_TAG_MASK	     ((uint64_t)UINT8_MAX << HEAD_TAG)
#define HEAD_LOWER_ADDRESS   ((uint64_t)0x7f << HEAD_ID)
#define LENGTH_MASK	     0x3ffu
#define BYTE_COUNT_MASK	     0xfffu
#define KIND_LONG_HEADER     0x20u
#define KIND_COMPLETION_MASK 0x3eu /* Leaves out "has data" and "locked". */
#define KIND_COMPLETION	     0x0au

PER_ENTRY unsigned int kind_shift(enum ptt_width width)
{
	return width == PTT_WIDE ? WIDE_KIND_SHIFT : NARROW_KIND_SHIFT;
}

/* Fmt and Type. */
PER_ENTRY uint32_t head_kind(uint64_t head, enum ptt_width width)
{
	return (uint32_t)head >> kind_shift(width);
}

PER_ENTRY unsigned int length_shift(enum ptt_width width)
{
	return width == PTT_WIDE ? 0 : NARROW_TIME_BITS;
}

PER_ENTRY uint32_t head_dwords(uint64_t head, enum ptt_width width)
{
	return (uint32_t)head >> length_shift(width) & LENGTH_MASK;
}

PER_ENTRY bool is_completion(uint64_t head, enum ptt_width width)
{
	return (head_kind(head, width) & KIND_COMPLETION_MASK) == KIND_COMPLETION;
}

/* Turns header DW0-3 into lanes, or lanes back into DW0-3. */
PER_ENTRY void arrange(struct ptt_lanes *lanes, enum ptt_width width)
{
	enum {
		HALF = 32,
		WHOLE = 64
	};

	if (is_completion(lanes->head, width)) {
		uint64_t swap = (uint32_t)(lanes->head >> HALF ^ lanes->place);

		lanes->head ^= swap << HALF;
		lanes->place ^= swap;
	} else {
		/* A 64-bit address comes high half first. */
		unsigned int turn = head_kind(lanes->head, width) & KIND_LONG_HEADER ? HALF : 0;

		lanes->place = lanes->place << turn | lanes->place >> (WHOLE - turn) % WHOLE;
	}
}

PER_ENTRY struct ptt_lanes load_lanes(const uint8_t *entry, enum ptt_width width)
{
	const uint8_t *header = width == PTT_WIDE ? entry + WIDE_HEADER_AT : entry;
	struct ptt_lanes lanes = { .head = load_le64(header),
				   .place = load_le64(header + sizeof(uint64_t)) };

	if (width == PTT_WIDE) {
		lanes.prefix = load_le64(entry);
		lanes.reserved = load_le32(entry + WIDE_RESERVED_AT);
	} else {
		lanes.head &= ~(uint64_t)NARROW_TIME_MASK;
	}
	arrange(&lanes, width);
	return lanes;
}

PER_ENTRY void store_lanes(uint8_t *entry, enum ptt_width width, struct ptt_lanes lanes)
{
	uint8_t *header = width == PTT_WIDE ? entry + WIDE_HEADER_AT : entry;

	arrange(&lanes, width);
	store_le64(header, lanes.head);
	store_le64(header + sizeof(uint64_t), lanes.place);
	if (width == PTT_WIDE) {
		store_le64(entry, lanes.prefix);
		store_le32(entry + WIDE_RESERVED_AT, (uint32_t)lanes.reserved);
	}
}

PER_ENTRY uint32_t time_mask(enum ptt_width width)
{
	return width == PTT_WIDE ? UINT32_MAX : NARROW_TIME_MASK;
}

PER_ENTRY uint32_t entry_time(const uint8_t *entry, enum ptt_width width)
{
	return load_le32(width == PTT_WIDE ? entry + WIDE_TIME_AT : entry) & time_mask(width);
}

PER_ENTRY void set_entry_time(uint8_t *entry, enum ptt_width width, uint32_t time)
{
	if (width == PTT_WIDE)
		store_le32(entry + WIDE_TIME_AT, time);
	else
		store_le32(entry, load_le32(entry) | (time & NARROW_TIME_MASK));
}

#endif
