/* SPDX-License-Identifier: MIT */
/*
 * What the TLP filter knows about a link, and how each entry changes that. The encoder and the
 * decoder must predict alike, so any change here changes the format in
 * docs/internals/codec-tlps.md.
 */
#ifndef AUXTAP_PROTO_CODEC_TLP_MODEL_H
#define AUXTAP_PROTO_CODEC_TLP_MODEL_H

#include "proto/codec/bit_stream.h"
#include "proto/codec/ptt_lanes.h"

enum {
	TLP_BLOCK_ENTRIES = 8192,
	TLP_SLOTS = 256,
	TLP_DEVICES = 64,
	TLP_OPEN_READS = 128,
	TLP_SUCCESSORS = 4096,
	TLP_HASH_BITS = 10,
};

/* The lists of symbols in a block. An entry adds at most one symbol to each. */
enum tlp_list {
	LIST_REQUESTS,
	LIST_ANSWERS,	      /* Completions that come when no read is half answered. */
	LIST_FURTHER_ANSWERS, /* Completions that come after one that left its read open. */
	LIST_SLOTS,
	LIST_TAGS,
	LIST_JUMPS,
	LIST_JUMP_WIDTHS,
	LIST_LENGTHS,
	LIST_RANKS,
	LIST_GAPS,
	TLP_LISTS
};

/* Each entry has an op, a symbol in one of the first three lists. Its top bits lead to the next. */
enum {
	OP_NEXT_SHIFT = 6,
	NEXT_SAME = 0,
	NEXT_FOLLOWER = 1, /* The context that came after this one the last time. */
	NEXT_SLOT = 2,
	NEXT_PATCHED = 3, /* A slot, and corrections to its identity. */
};

/* The op of a request has three fields of two bits. */
enum {
	OP_FIELD_MASK = 3,
	OP_TAG_SHIFT = 0,
	TAG_SPELLED = 3, /* Lower values step through enum tag_rule. */
	OP_ADDRESS_SHIFT = 2,
	ADDRESS_EXPECTED = 0,
	ADDRESS_OTHER = 1,
	ADDRESS_JUMP = 2,
	OP_SIZE_SHIFT = 4,
	SIZE_EXPECTED = 0,
	SIZE_OTHER = 1,
	SIZE_LENGTH = 2,
	SIZE_SPELLED = 3,
};

/* The op of a completion starts with the rank of its read among the open ones. */
enum {
	OP_RANK_MASK = 0xf,
	RANK_FAR = 14,
	RANK_UNSEEN = 15,
	OP_READ_PATCHED = 0x10,
	OP_LENGTH_SPELLED = 0x20,
};

enum tag_rule {
	TAG_COUNTS,
	TAG_SUCCEEDS,
	TAG_LOWEST_FREE,
	TAG_RULES
};

/* The symbols of LIST_JUMPS. Those from JUMP_SHIFTED up count a distance's low zero bits. */
enum {
	JUMP_REPEATED,
	JUMP_RESUMED,
	JUMP_RECALLED,
	JUMP_NOWHERE,
	JUMP_SHIFTED
};

/* Numbers below these are their own symbols. */
enum {
	PLAIN_GAPS = 8,
	PLAIN_TAGS = 16,
	PLAIN_LENGTHS = 192,
};

enum {
	TAG_MASK = 0x3ff,
	TAG_BIAS = 4,	   /* This keeps a short step backwards a small number. */
	SIZE_ENABLES = 10, /* A size is a Length, with the byte enables above it. */
	PATCH_FIELD_BITS = 5,
	EXTRA_LENGTH_BITS = 24,
	/* An open read is one word: the bytes still due, the next lower address and the tag. */
	READ_LOWER = 12,
	READ_TAG = 19,
	LOWER_MASK = 0x7f,
};

struct tlp_tags {
	uint16_t last;
	uint16_t span; /* All ones, and as wide as the widest tag so far. */
	uint16_t base; /* Where its part of the successors starts. */
	uint16_t rule; /* enum tag_rule */
};

/* A requester. */
struct tlp_device {
	struct tlp_tags reads, others, unseen;
	uint16_t last_freed;
	uint64_t busy; /* A bit for each tag, modulo 64, of an open read. */
	uint32_t first, end;
	uint32_t open[TLP_OPEN_READS]; /* A ring, from first to end. */
};

/* A series of TLPs that differ only in tag, size and address. */
struct tlp_context {
	struct ptt_lanes identity;
	struct tlp_device *device; /* NULL until the slot is first used. */
	struct tlp_tags *tags;
	struct tlp_context *follower;
	uint32_t list; /* Where its next op goes. */
	bool is_read;

	/* Requests come in runs of adjacent addresses, such as a packet or a page. */
	bool run_ends; /* The last request looked like the end of its run. */
	uint64_t start, end, stride, last_jump, last_end;
	uint32_t offset, size; /* Of the last request. */
	uint32_t body, tail, tail_offset;

	/* A completer cuts its answers into chunks that end on a boundary. Both are in dwords. */
	uint32_t chunk, boundary_mask;
	uint32_t unseen_read;
};

struct tlp_pace {
	uint16_t gap; /* This is the usual gap, at the low end of its jitter. */
	uint16_t trusted;
};

struct tlp_model {
	struct tlp_context contexts[TLP_SLOTS];
	struct tlp_device devices[TLP_DEVICES];
	uint16_t device_numbers[1 << TLP_HASH_BITS], device_count;
	uint16_t successors[TLP_SUCCESSORS];
	uint64_t next_starts[1 << TLP_HASH_BITS];
	struct tlp_pace paces[1 << TLP_HASH_BITS];
	uint32_t last_shape, last_time;
};

/* Where bits 8 and 9 of a tag are in DW0. */
PER_ENTRY unsigned int t8_shift(enum ptt_width width)
{
	return width == PTT_WIDE ? 19 : 23;
}

PER_ENTRY unsigned int t9_shift(enum ptt_width width)
{
	return width == PTT_WIDE ? 23 : 24;
}

PER_ENTRY uint64_t tag_to_head(uint32_t tag, enum ptt_width width)
{
	return (uint64_t)(tag & UINT8_MAX) << HEAD_TAG | (tag >> 8 & 1) << t8_shift(width) |
	       (tag >> 9 & 1) << t9_shift(width);
}

PER_ENTRY uint32_t head_tag(uint64_t head, enum ptt_width width)
{
	return (uint32_t)((head >> HEAD_TAG & UINT8_MAX) | (head >> t8_shift(width) & 1) << 8 |
			  (head >> t9_shift(width) & 1) << 9);
}

PER_ENTRY uint64_t size_to_head(uint32_t size, enum ptt_width width)
{
	return (size & LENGTH_MASK) << length_shift(width) |
	       (uint64_t)(size >> SIZE_ENABLES & UINT8_MAX) << HEAD_ID;
}

PER_ENTRY uint32_t head_size(uint64_t head, enum ptt_width width)
{
	return head_dwords(head, width) | (uint32_t)(head >> HEAD_ID & UINT8_MAX) << SIZE_ENABLES;
}

PER_ENTRY bool is_read(uint64_t head, enum ptt_width width)
{
	return !(head_kind(head, width) & ~KIND_LONG_HEADER);
}

/* A Length of 0 stands for 1024. */
PER_ENTRY uint32_t size_dwords(uint32_t size)
{
	return ((size - 1) & LENGTH_MASK) + 1;
}

/* Call this when a context's identity has changed. */
static inline void adopt_identity(struct tlp_model *model, struct tlp_context *context,
				  enum ptt_width width)
{
	enum {
		BASE_STEP = 331 /* Any odd number spreads the devices over the successors. */
	};
	uint64_t head = context->identity.head;
	uint16_t *number =
		&model->device_numbers[hash_to_bits(head >> HEAD_REQUESTER, TLP_HASH_BITS)];
	unsigned int index;

	if (!*number)
		*number = ++model->device_count;
	index = (*number - 1u) % TLP_DEVICES;
	context->device = &model->devices[index];
	context->device->reads.base = (uint16_t)(index * BASE_STEP);
	context->device->others.base = (uint16_t)(index * BASE_STEP + TLP_SUCCESSORS / 2);
	context->is_read = is_read(head, width);
	context->tags = context->is_read ? &context->device->reads : &context->device->others;
	context->list = is_completion(head, width) ? LIST_ANSWERS : LIST_REQUESTS;
}

PER_ENTRY uint16_t *successor(struct tlp_model *model, const struct tlp_tags *tags, uint32_t tag)
{
	return &model->successors[(tags->base + tag) % TLP_SUCCESSORS];
}

PER_ENTRY uint32_t tag_by_rule(struct tlp_model *model, const struct tlp_context *context,
			       unsigned int rule)
{
	const struct tlp_tags *tags = context->tags;

	if (rule == TAG_SUCCEEDS)
		return *successor(model, tags, tags->last);
	if (rule == TAG_COUNTS)
		return (tags->last + 1u) & tags->span;
	return (uint32_t)__builtin_ctzll(~context->device->busy | (uint64_t)1 << 63);
}

/* Call this for a tag that was spelled out. */
PER_ENTRY void widen_span(struct tlp_tags *tags, uint32_t tag)
{
	tags->span |= (uint16_t)((2u << top_bit(tag | 1)) - 1);
}

/* The likelier of the two addresses that a request may have without a jump, or the other one. */
PER_ENTRY uint64_t expect_address(const struct tlp_context *context, bool other)
{
	return context->run_ends != other ? context->start + context->stride : context->end;
}

PER_ENTRY uint64_t *next_start(struct tlp_model *model, const struct tlp_context *context)
{
	return &model->next_starts[hash_to_bits(context->start, TLP_HASH_BITS)];
}

/* jump is below JUMP_SHIFTED. */
PER_ENTRY uint64_t jump_target(struct tlp_model *model, const struct tlp_context *context,
			       unsigned int jump)
{
	if (jump == JUMP_REPEATED)
		return context->start + context->last_jump;
	if (jump == JUMP_RESUMED)
		return context->last_end;
	return jump == JUMP_RECALLED ? *next_start(model, context) : context->start;
}

/* A run ends at a jump, or with a request that is shorter than the one before it. */
PER_ENTRY void learn_address(struct tlp_model *model, struct tlp_context *context, uint64_t address)
{
	uint64_t jump = address - context->start;

	if (address == context->end &&
	    (!context->offset || size_dwords(context->size) >= size_dwords(context->body))) {
		context->body = context->size;
		context->offset = (uint32_t)jump;
		return;
	}
	/* One jump alone usually means a new buffer, so a stride must come twice in a row. */
	context->stride = jump == context->last_jump ? jump : context->stride;
	context->last_jump = jump;
	*next_start(model, context) = address;
	context->last_end = context->end;
	context->tail = context->size;
	context->tail_offset = context->offset;
	context->start = address;
	context->offset = 0;
}

/* Call this after learn_address(). */
PER_ENTRY uint32_t expect_size(const struct tlp_context *context, bool other)
{
	return (context->offset == context->tail_offset) != other ? context->tail : context->body;
}

/* What a read's first completion will say, from its address and byte enables. */
PER_ENTRY uint32_t read_of_request(uint32_t tag, uint64_t address, uint32_t size)
{
	uint32_t first = size >> SIZE_ENABLES & 0xf, last = size >> (SIZE_ENABLES + 4);
	uint32_t before = (uint32_t)__builtin_ctz(first | 0x10) % 4;
	uint32_t after = 3 - top_bit((last ? last : first) | 1);

	return tag << READ_TAG | ((uint32_t)(address & 0x7c) | before) << READ_LOWER |
	       ((4 * size - before - after) & BYTE_COUNT_MASK);
}

PER_ENTRY uint32_t *open_read(struct tlp_device *device, uint32_t rank)
{
	return &device->open[(device->first + rank) % TLP_OPEN_READS];
}

PER_ENTRY void learn_request(struct tlp_model *model, struct tlp_context *context, uint32_t tag,
			     uint64_t address, uint32_t size)
{
	struct tlp_device *device = context->device;

	*successor(model, context->tags, context->tags->last) = (uint16_t)tag;
	context->tags->last = (uint16_t)tag;
	context->size = size;
	context->end = address + 4 * size_dwords(size);
	context->run_ends = size == context->tail ? context->offset == context->tail_offset
						  : size != context->body;
	if (!context->is_read)
		return;
	device->first += device->end - device->first == TLP_OPEN_READS;
	device->open[device->end++ % TLP_OPEN_READS] = read_of_request(tag, address, size);
	device->busy |= (uint64_t)1 << tag % 64;
}

/* Takes a read out of the ring. rank is below the number of open reads. */
PER_ENTRY uint32_t remove_read(struct tlp_device *device, uint32_t rank)
{
	uint32_t read = *open_read(device, rank);

	for (; rank; rank--)
		*open_read(device, rank) = *open_read(device, rank - 1);
	device->first++;
	return read;
}

/* A byte count of 0 stands for 4096. */
PER_ENTRY uint32_t dwords_due(uint32_t read)
{
	return (((read - 1) & BYTE_COUNT_MASK) + (read >> READ_LOWER & 3)) / 4 + 1;
}

PER_ENTRY uint32_t read_dword(uint32_t read)
{
	return (read >> READ_LOWER & LOWER_MASK) / 4;
}

/* The Length of the completion that continues this read. */
PER_ENTRY uint32_t expect_length(const struct tlp_context *context, uint32_t read)
{
	uint32_t due = dwords_due(read),
		 room = context->chunk - (read_dword(read) & context->boundary_mask);

	return (due <= context->chunk ? due : room) & LENGTH_MASK;
}

/* Call this for a Length that was spelled out. PCIe's boundaries are at 128 or 64 bytes. */
static inline void learn_chunk(struct tlp_context *context, uint32_t read, uint32_t length)
{
	uint32_t dwords = size_dwords(length), end = read_dword(read) + dwords;

	context->boundary_mask = end % 32 == 0 ? 31 : end % 16 == 0 ? 15 : 0;
	context->chunk = dwords + (read_dword(read) & context->boundary_mask);
}

/* What is left of the read becomes the first open one. If nothing is, its tag is free again. */
PER_ENTRY void learn_answer(struct tlp_model *model, struct tlp_context *context, uint32_t read,
			    uint32_t length)
{
	struct tlp_device *device = context->device;
	uint32_t dwords = size_dwords(length), tag = read >> READ_TAG;

	if (dwords < dwords_due(read)) {
		uint32_t count = read - 4 * dwords + (read >> READ_LOWER & 3);
		uint32_t lower = 4 * (read_dword(read) + dwords) & LOWER_MASK;

		device->end -= device->end - device->first == TLP_OPEN_READS;
		device->first--;
		*open_read(device, 0) =
			tag << READ_TAG | lower << READ_LOWER | (count & BYTE_COUNT_MASK);
		context->list = LIST_FURTHER_ANSWERS;
		return;
	}
	/* A device that queues its free tags uses them again in this order. */
	*successor(model, &device->reads, device->last_freed) = (uint16_t)tag;
	device->last_freed = (uint16_t)tag;
	device->busy &= ~((uint64_t)1 << tag % 64);
	context->list = LIST_ANSWERS;
}

/*
 * The usual gap depends on the TLPs before and after it, because the hardware may take the time at
 * either end of a TLP. A shape is DW0 without time or tag.
 */
PER_ENTRY struct tlp_pace *pace_before(struct tlp_model *model, enum ptt_width width,
				       const uint8_t *entry, uint32_t *last_shape)
{
	uint32_t dw0 = width == PTT_WIDE ? load_le32(entry + WIDE_HEADER_AT)
					 : load_le32(entry) & ~NARROW_TIME_MASK;
	uint32_t shape = dw0 & ~(uint32_t)tag_to_head(TAG_MASK, width);
	uint64_t pair = (uint64_t)*last_shape << 32 | shape;

	*last_shape = shape;
	return &model->paces[hash_to_bits(pair, TLP_HASH_BITS)];
}

/*
 * Call this for a gap that was spelled out. A shorter gap becomes the usual one at once. A longer
 * one does so only at the second miss in a row, because a single long gap is just an idle link.
 */
PER_ENTRY void learn_pace(struct tlp_pace *pace, uint32_t gap)
{
	pace->gap = !pace->trusted || gap < pace->gap ? (uint16_t)gap : pace->gap;
	pace->trusted = false;
}

#endif
