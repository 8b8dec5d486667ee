// SPDX-License-Identifier: MIT
#include <errno.h>

#include "proto/codec/huffman.h"
#include "proto/codec/tlp_filter.h"

struct decoder {
	struct tlp_filter *filter;
	struct bit_reader extra;
	bool malformed;
};

/* A list has room for a symbol from each entry, so this is safe even past the list's end. */
PER_ENTRY uint32_t take_symbol(struct tlp_filter *filter, enum tlp_list list)
{
	return *filter->next[list]++;
}

/* The number for which spell() gave this symbol. */
static uint32_t take_spelled(struct decoder *from, uint32_t plain, uint32_t symbol, uint32_t most)
{
	uint32_t top = (symbol - plain) % 32, value = symbol;

	if (symbol >= plain)
		value = 1u << top | (uint32_t)take_bits(&from->extra, top);
	from->malformed |= symbol >= plain + 32 || value > most;
	return value & most;
}

static uint32_t take_length(struct decoder *from)
{
	return take_spelled(from, PLAIN_LENGTHS, take_symbol(from->filter, LIST_LENGTHS),
			    LENGTH_MASK);
}

static uint32_t take_patch(struct decoder *from)
{
	unsigned int low, top;

	if (!take_bits(&from->extra, 1))
		return 0;
	low = (unsigned int)take_bits(&from->extra, PATCH_FIELD_BITS);
	top = (unsigned int)take_bits(&from->extra, PATCH_FIELD_BITS);
	return (1u << top | (uint32_t)take_bits(&from->extra, top)) << low;
}

static uint64_t take_lane_patch(struct decoder *from)
{
	uint64_t low = take_patch(from);

	return low | (uint64_t)take_patch(from) << 32;
}

static uint32_t take_tag(struct decoder *from, struct tlp_tags *tags)
{
	uint32_t step =
		take_spelled(from, PLAIN_TAGS, take_symbol(from->filter, LIST_TAGS), TAG_MASK);

	return step > tags->span ? step : (tags->last + step - TAG_BIAS) & tags->span;
}

static uint64_t take_jump(struct decoder *from, const struct tlp_context *context)
{
	unsigned int jump = take_symbol(from->filter, LIST_JUMPS), low, top, bits;
	uint64_t field, distance;

	if (jump < JUMP_SHIFTED)
		return jump_target(&from->filter->model, context, jump);
	low = jump - JUMP_SHIFTED;
	top = take_symbol(from->filter, LIST_JUMP_WIDTHS);
	if (top < low || top > 63) {
		from->malformed = true;
		return 0;
	}
	bits = MAX(top - low, 1);
	field = take_bits(&from->extra, MIN(bits, BITS_AT_ONCE));
	if (bits > BITS_AT_ONCE)
		field |= take_bits(&from->extra, bits - BITS_AT_ONCE) << BITS_AT_ONCE;
	distance = (field | 1) << low | (uint64_t)1 << top;
	return context->start + (field & 1 ? -distance : distance);
}

PER_ENTRY void decode_request(struct decoder *from, struct tlp_model *model,
			      struct tlp_context *context, enum ptt_width width, unsigned int op,
			      struct ptt_lanes *lanes)
{
	unsigned int code = op >> OP_TAG_SHIFT & OP_FIELD_MASK;
	struct tlp_tags *tags = context->tags;
	uint32_t tag, size;
	uint64_t address;

	if (code == TAG_SPELLED) {
		tag = take_tag(from, tags);
	} else {
		if (code)
			tags->rule = (uint16_t)((tags->rule + code) % TAG_RULES);
		tag = tag_by_rule(model, context, tags->rule);
	}
	if (code)
		widen_span(tags, tag);

	code = op >> OP_ADDRESS_SHIFT & OP_FIELD_MASK;
	address = code < ADDRESS_JUMP ? expect_address(context, code) : take_jump(from, context);
	learn_address(model, context, address);

	code = op >> OP_SIZE_SHIFT & OP_FIELD_MASK;
	size = code < SIZE_LENGTH ? expect_size(context, code) : take_length(from);
	if (code == SIZE_LENGTH)
		size |= context->size & ~LENGTH_MASK;
	else if (code == SIZE_SPELLED)
		size |= (uint32_t)take_bits(&from->extra, CHAR_BIT) << SIZE_ENABLES;

	learn_request(model, context, tag, address, size);
	lanes->head |= tag_to_head(tag, width) | size_to_head(size, width);
	lanes->place = address;
}

PER_ENTRY uint32_t take_read(struct decoder *from, struct tlp_context *context, unsigned int op)
{
	struct tlp_device *device = context->device;
	uint32_t rank = op & OP_RANK_MASK, read = 0;
	bool unseen = rank == RANK_UNSEEN;

	if (rank == RANK_FAR)
		rank = take_symbol(from->filter, LIST_RANKS);
	if (unseen) {
		uint32_t tag = take_tag(from, &device->unseen);

		widen_span(&device->unseen, tag);
		device->unseen.last = (uint16_t)tag;
		read = tag << READ_TAG | (uint32_t)low_bits(context->unseen_read, READ_TAG);
	} else if (rank < device->end - device->first) {
		read = remove_read(device, rank);
	} else {
		from->malformed = true;
	}
	if (op & OP_READ_PATCHED)
		read ^= (uint32_t)low_bits(take_patch(from), READ_TAG);
	if (unseen)
		context->unseen_read = read;
	return read;
}

PER_ENTRY void decode_answer(struct decoder *from, struct tlp_model *model,
			     struct tlp_context *context, enum ptt_width width, unsigned int op,
			     struct ptt_lanes *lanes)
{
	uint32_t read = take_read(from, context, op), length = expect_length(context, read);

	if (op & OP_LENGTH_SPELLED) {
		length = take_length(from);
		learn_chunk(context, read, length);
	}
	learn_answer(model, context, read, length);
	lanes->head |= tag_to_head(read >> READ_TAG, width) | size_to_head(length, width) |
		       (uint64_t)(read >> READ_LOWER & LOWER_MASK) << HEAD_ID;
	lanes->place |= read & BYTE_COUNT_MASK;
}

/* Returns the next entry's context, or NULL if there is none such. */
static struct tlp_context *switch_context(struct decoder *from, enum ptt_width width,
					  struct tlp_context *previous, unsigned int next)
{
	struct tlp_model *model = &from->filter->model;
	struct tlp_context *context;

	if (next == NEXT_FOLLOWER)
		return previous->follower;
	context = &model->contexts[take_symbol(from->filter, LIST_SLOTS)];
	if (next == NEXT_PATCHED) {
		if (!context->device)
			*context = *previous;
		context->identity.head ^= take_lane_patch(from);
		context->identity.place ^= take_lane_patch(from);
		if (width == PTT_WIDE) {
			context->identity.prefix ^= take_lane_patch(from);
			context->identity.reserved ^= take_patch(from);
		}
		adopt_identity(model, context, width);
	}
	previous->follower = context;
	return context->device ? context : NULL;
}

PER_ENTRY bool decode_headers(struct decoder *from, enum ptt_width width, uint8_t *entry,
			      const uint8_t *end)
{
	struct tlp_filter *filter = from->filter;
	struct tlp_context *context = filter->model.contexts;
	unsigned int op = NEXT_PATCHED << OP_NEXT_SHIFT;

	for (; entry < end; entry += width) {
		struct ptt_lanes lanes;

		if (op >> OP_NEXT_SHIFT != NEXT_SAME) {
			context = switch_context(from, width, context, op >> OP_NEXT_SHIFT);
			if (!context)
				return false;
		}
		lanes = context->identity;
		op = take_symbol(filter, context->list);
		if (context->list == LIST_REQUESTS)
			decode_request(from, &filter->model, context, width, op, &lanes);
		else
			decode_answer(from, &filter->model, context, width, op, &lanes);
		store_lanes(entry, width, lanes);
	}
	return true;
}

PER_ENTRY void decode_times(struct decoder *from, enum ptt_width width, bool running,
			    uint8_t *entry, const uint8_t *end)
{
	struct tlp_model *model = &from->filter->model;
	uint32_t carried = running ? UINT32_MAX : 0, time = model->last_time,
		 shape = model->last_shape;
	uint8_t *symbol = from->filter->next[LIST_GAPS];

	for (; entry < end; entry += width) {
		struct tlp_pace *pace = pace_before(model, width, entry, &shape);
		uint32_t late = *symbol++, gap = pace->gap + late;

		if (late < PLAIN_GAPS) {
			pace->trusted = true;
		} else {
			gap = take_spelled(from, 1, late - PLAIN_GAPS, UINT32_MAX);
			learn_pace(pace, gap);
		}
		time = (time & carried) + gap;
		set_entry_time(entry, width, time);
	}
	from->filter->next[LIST_GAPS] = symbol;
	model->last_time = time;
	model->last_shape = shape;
}

PER_ENTRY bool decode_entries(struct decoder *from, enum ptt_width width, bool running,
			      uint8_t *entries, const uint8_t *end)
{
	if (!decode_headers(from, width, entries, end))
		return false;
	decode_times(from, width, running, entries, end);
	return !from->malformed && bytes_taken(&from->extra) == from->extra.in.bytes;
}

static bool decode_block(struct tlp_filter *filter, enum ptt_width width, bool running,
			 struct cursor *in, uint8_t *entries, const uint8_t *end)
{
	struct bit_reader length = { .in = take_span(in, EXTRA_LENGTH_BITS / CHAR_BIT) };
	struct decoder from = { .filter = filter, .extra.in = take_span(in, peek_bits(&length)) };
	struct bit_reader lists = { .in = { in->at, in->left } };
	int counts[TLP_LISTS];

	for (size_t list = 0; list < TLP_LISTS; list++) {
		filter->next[list] = filter->lists[list];
		counts[list] = huffman_decode(&lists, filter->lists[list], TLP_BLOCK_ENTRIES);
		if (counts[list] < 0)
			return false;
	}
	take_span(in, bytes_taken(&lists));
	if (in->overrun ||
	    !(width == PTT_WIDE ? decode_entries(&from, PTT_WIDE, running, entries, end)
				: decode_entries(&from, PTT_NARROW, running, entries, end)))
		return false;
	for (size_t list = 0; list < TLP_LISTS; list++)
		if (filter->next[list] != filter->lists[list] + counts[list])
			return false;
	return true;
}

int tlp_filter_decode(struct tlp_filter *filter, enum ptt_width width, struct span filtered,
		      uint8_t *raw, size_t raw_bytes)
{
	size_t whole = raw_bytes / width * width, block = TLP_BLOCK_ENTRIES * width;
	struct cursor in = cursor_over(filtered);
	uint8_t clock = take_u8(&in);

	if (!whole || clock > 1)
		return -EBADMSG;
	memset(&filter->model, 0, sizeof(filter->model));
	for (size_t at = 0; at < whole; at += block)
		if (!decode_block(filter, width, clock, &in, raw + at,
				  raw + MIN(at + block, whole)))
			return -EBADMSG;
	if (in.left != raw_bytes - whole)
		return -EBADMSG;
	memcpy(raw + whole, in.at, in.left);
	return 0;
}
