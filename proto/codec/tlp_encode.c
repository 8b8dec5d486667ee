// SPDX-License-Identifier: MIT
#include "proto/codec/huffman.h"
#include "proto/codec/ptt_times.h"
#include "proto/codec/tlp_filter.h"

PER_ENTRY void put_symbol(struct tlp_filter *filter, enum tlp_list list, uint32_t symbol)
{
	*filter->next[list]++ = (uint8_t)symbol;
}

/* Returns a symbol for the number's magnitude, and puts its lower bits among the extra ones. */
PER_ENTRY uint32_t spell(struct tlp_filter *filter, uint32_t plain, uint32_t value)
{
	unsigned int top = top_bit(value | 1);

	if (value < plain)
		return value;
	put_bits(&filter->out, low_bits(value, top), top);
	return plain + top;
}

/* A patch gives the wrong bits of a word, from the lowest to the highest. */
static void put_patch(struct tlp_filter *filter, uint32_t wrong)
{
	unsigned int low, top;

	put_bits(&filter->out, wrong != 0, 1);
	if (!wrong)
		return;
	low = (unsigned int)__builtin_ctz(wrong);
	top = top_bit(wrong >> low);
	put_bits(&filter->out, low | top << PATCH_FIELD_BITS, 2 * PATCH_FIELD_BITS);
	put_bits(&filter->out, low_bits(wrong >> low, top), top);
}

static void put_lane_patch(struct tlp_filter *filter, uint64_t wrong)
{
	put_patch(filter, (uint32_t)wrong);
	put_patch(filter, (uint32_t)(wrong >> 32));
}

static void spell_tag(struct tlp_filter *filter, struct tlp_tags *tags, uint32_t tag)
{
	uint32_t step = tag > tags->span ? tag : (tag - tags->last + TAG_BIAS) & tags->span;

	put_symbol(filter, LIST_TAGS, spell(filter, PLAIN_TAGS, step));
	widen_span(tags, tag);
}

/* This and the next two return a field of the op, for a value that was not the expected one. */
static unsigned int put_tag(struct tlp_filter *filter, struct tlp_context *context, uint32_t tag)
{
	struct tlp_tags *tags = context->tags;
	unsigned int rule = tags->rule;

	for (unsigned int step = 1; step < TAG_RULES; step++) {
		rule = rule + 1 < TAG_RULES ? rule + 1 : 0;
		if (tag == tag_by_rule(&filter->model, context, rule)) {
			tags->rule = (uint16_t)rule;
			widen_span(tags, tag);
			return step;
		}
	}
	spell_tag(filter, tags, tag);
	return TAG_SPELLED;
}

static unsigned int put_address(struct tlp_filter *filter, const struct tlp_context *context,
				uint64_t address)
{
	uint64_t distance = address - context->start;
	unsigned int backwards = (unsigned int)(distance >> 63), low, top;

	if (address == expect_address(context, true))
		return ADDRESS_OTHER;
#pragma GCC unroll 4
	for (unsigned int jump = 0; jump < JUMP_SHIFTED; jump++) {
		if (address == jump_target(&filter->model, context, jump)) {
			put_symbol(filter, LIST_JUMPS, jump);
			return ADDRESS_JUMP;
		}
	}
	distance = backwards ? -distance : distance;
	low = (unsigned int)__builtin_ctzll(distance);
	top = top_bit(distance);
	put_symbol(filter, LIST_JUMPS, JUMP_SHIFTED + low);
	put_symbol(filter, LIST_JUMP_WIDTHS, top);
	/* The lowest bit that is set says nothing new, so the sign takes its place. */
	distance = (distance >> low ^ 1) | backwards;
	top = MAX(top - low, 1);
	if (top > BITS_AT_ONCE) {
		put_bits(&filter->out, low_bits(distance, BITS_AT_ONCE), BITS_AT_ONCE);
		distance >>= BITS_AT_ONCE;
		top -= BITS_AT_ONCE;
	}
	put_bits(&filter->out, low_bits(distance, top), top);
	return ADDRESS_JUMP;
}

static unsigned int put_size(struct tlp_filter *filter, const struct tlp_context *context,
			     uint32_t size)
{
	if (size == expect_size(context, true))
		return SIZE_OTHER;
	put_symbol(filter, LIST_LENGTHS, spell(filter, PLAIN_LENGTHS, size & LENGTH_MASK));
	if (size >> SIZE_ENABLES == context->size >> SIZE_ENABLES)
		return SIZE_LENGTH;
	put_bits(&filter->out, size >> SIZE_ENABLES, CHAR_BIT);
	return SIZE_SPELLED;
}

/* This and encode_answer() return the entry's op. */
PER_ENTRY unsigned int encode_request(struct tlp_filter *filter, struct tlp_context *context,
				      enum ptt_width width, uint64_t head, uint64_t address)
{
	uint32_t tag = head_tag(head, width), size = head_size(head, width);
	unsigned int op = 0;

	if (tag != tag_by_rule(&filter->model, context, context->tags->rule))
		op = put_tag(filter, context, tag) << OP_TAG_SHIFT;
	if (address != expect_address(context, false))
		op |= put_address(filter, context, address) << OP_ADDRESS_SHIFT;
	learn_address(&filter->model, context, address);
	if (size != expect_size(context, false))
		op |= put_size(filter, context, size) << OP_SIZE_SHIFT;
	learn_request(&filter->model, context, tag, address, size);
	return op;
}

/* The rank of the first open read that is alike from this bit up, or else the number of them. */
PER_ENTRY uint32_t find_read(struct tlp_device *device, uint32_t read, unsigned int from_bit)
{
	uint32_t rank = 0, count = device->end - device->first;

	while (rank < count && (*open_read(device, rank) ^ read) >> from_bit)
		rank++;
	return rank;
}

/* Says which read a completion answers, and removes it from the open ones. */
static unsigned int put_read(struct tlp_filter *filter, struct tlp_context *context, uint32_t read)
{
	struct tlp_device *device = context->device;
	uint32_t rank = find_read(device, read, 0), count = device->end - device->first, known, op;

	if (rank == count)
		rank = find_read(device, read, READ_TAG);
	if (rank < count) {
		op = MIN(rank, RANK_FAR);
		if (op == RANK_FAR)
			put_symbol(filter, LIST_RANKS, rank);
		known = remove_read(device, rank);
	} else {
		op = RANK_UNSEEN;
		spell_tag(filter, &device->unseen, read >> READ_TAG);
		device->unseen.last = (uint16_t)(read >> READ_TAG);
		known = context->unseen_read;
		context->unseen_read = read;
	}
	known = (uint32_t)low_bits(known ^ read, READ_TAG);
	if (!known)
		return op;
	put_patch(filter, known);
	return op | OP_READ_PATCHED;
}

PER_ENTRY unsigned int encode_answer(struct tlp_filter *filter, struct tlp_context *context,
				     enum ptt_width width, uint64_t head, uint64_t place)
{
	struct tlp_device *device = context->device;
	uint32_t length = head_dwords(head, width), op = 0;
	uint32_t read = head_tag(head, width) << READ_TAG | (uint32_t)(place & BYTE_COUNT_MASK) |
			(uint32_t)(head >> HEAD_ID & LOWER_MASK) << READ_LOWER;

	if (device->first != device->end && *open_read(device, 0) == read)
		device->first++;
	else
		op = put_read(filter, context, read);
	if (length != expect_length(context, read)) {
		put_symbol(filter, LIST_LENGTHS, spell(filter, PLAIN_LENGTHS, length));
		learn_chunk(context, read, length);
		op |= OP_LENGTH_SPELLED;
	}
	learn_answer(&filter->model, context, read, length);
	return op;
}

/* An entry without the fields that its op gives. */
PER_ENTRY struct ptt_lanes identity_of(struct ptt_lanes lanes, enum ptt_width width)
{
	lanes.head &= ~tag_to_head(TAG_MASK, width);
	if (is_completion(lanes.head, width)) {
		lanes.head &= ~(size_to_head(LENGTH_MASK, width) | HEAD_LOWER_ADDRESS);
		lanes.place &= ~(uint64_t)BYTE_COUNT_MASK;
	} else {
		lanes.head &= ~size_to_head(UINT32_MAX, width);
		lanes.place = 0;
	}
	return lanes;
}

/*
 * Which context an entry goes to is the encoder's choice, and no part of the format. A device's
 * interrupts, descriptors and bulk data go to different places, and their sizes tell them apart.
 */
PER_ENTRY uint8_t *slot_for(struct tlp_filter *filter, uint64_t identity, uint32_t dwords)
{
	enum {
		BULK_DWORDS = 20,
		STEP_DWORDS = 4
	};

	return &filter->slot_of_key[hash_to_bits(identity + MIN(dwords, BULK_DWORDS) / STEP_DWORDS,
						 TLP_KEY_BITS)];
}

/* Gives the entry a context of its identity. Once all slots are in use, they are shared in turn. */
static struct tlp_context *patch_context(struct tlp_filter *filter, enum ptt_width width,
					 const struct tlp_context *previous, const uint8_t *entry,
					 uint8_t *slot)
{
	struct ptt_lanes identity = identity_of(load_lanes(entry, width), width);
	struct tlp_context *context;

	if (!*slot)
		*slot = (uint8_t)(filter->slots_given++ % (TLP_SLOTS - 1) + 1);
	context = &filter->model.contexts[*slot];
	if (!context->device)
		*context = *previous;
	put_symbol(filter, LIST_SLOTS, *slot);
	put_lane_patch(filter, identity.head ^ context->identity.head);
	put_lane_patch(filter, identity.place ^ context->identity.place);
	if (width == PTT_WIDE) {
		put_lane_patch(filter, identity.prefix ^ context->identity.prefix);
		put_patch(filter, (uint32_t)(identity.reserved ^ context->identity.reserved));
	}
	context->identity = identity;
	adopt_identity(&filter->model, context, width);
	return context;
}

PER_ENTRY bool has_identity(const struct tlp_context *context, struct ptt_lanes identity,
			    enum ptt_width width)
{
	const struct ptt_lanes *own = &context->identity;

	return own->head == identity.head && own->place == identity.place &&
	       (width != PTT_WIDE ||
		(own->prefix == identity.prefix && own->reserved == identity.reserved));
}

PER_ENTRY void encode_headers(struct tlp_filter *filter, enum ptt_width width, const uint8_t *entry,
			      const uint8_t *end)
{
	struct tlp_context *contexts = filter->model.contexts, *previous = contexts;
	uint8_t no_op = 0, *last_op = &no_op;

	for (; entry < end; entry += width) {
		struct ptt_lanes lanes = load_lanes(entry, width),
				 identity = identity_of(lanes, width);
		bool answers = is_completion(lanes.head, width);
		uint8_t *slot = slot_for(filter, identity.head,
					 answers ? 0 : head_dwords(lanes.head, width));
		struct tlp_context *context = &contexts[*slot];

		/* A block's first entry has no op before it, and is always patched. */
		if (!*slot || previous == contexts || !has_identity(context, identity, width)) {
			context = patch_context(filter, width, previous, entry, slot);
			*last_op |= NEXT_PATCHED << OP_NEXT_SHIFT;
			previous->follower = context;
		} else if (context != previous) {
			unsigned int named = context != previous->follower;

			/* Which of the two it is cannot be foreseen, so a branch would be slow. */
			*filter->next[LIST_SLOTS] = *slot;
			filter->next[LIST_SLOTS] += named;
			*last_op |= (uint8_t)((NEXT_FOLLOWER + named) << OP_NEXT_SHIFT);
			previous->follower = context;
		}
		previous = context;
		last_op = filter->next[context->list]++;
		*last_op = (uint8_t)(answers ? encode_answer(filter, context, width, lanes.head,
							     lanes.place)
					     : encode_request(filter, context, width, lanes.head,
							      lanes.place));
	}
}

PER_ENTRY void encode_times(struct tlp_filter *filter, enum ptt_width width, bool running,
			    const uint8_t *entry, const uint8_t *end)
{
	uint32_t carried = running ? UINT32_MAX : 0;
	uint32_t origin = filter->model.last_time, shape = filter->model.last_shape;
	uint8_t *symbol = filter->next[LIST_GAPS];

	for (; entry < end; entry += width) {
		struct tlp_pace *pace = pace_before(&filter->model, width, entry, &shape);
		uint32_t time = entry_time(entry, width), gap = (time - origin) & time_mask(width);
		uint32_t late = gap - pace->gap;

		if (late < PLAIN_GAPS) {
			pace->trusted = true;
		} else {
			late = PLAIN_GAPS + spell(filter, 1, gap);
			learn_pace(pace, gap);
		}
		*symbol++ = (uint8_t)late;
		origin = time & carried;
	}
	filter->next[LIST_GAPS] = symbol;
	filter->model.last_time = origin;
	filter->model.last_shape = shape;
}

static void encode_block(struct tlp_filter *filter, enum ptt_width width, bool running,
			 const uint8_t *entries, const uint8_t *end)
{
	struct bit_writer *out = &filter->out;
	uint8_t *length_at = out->at;
	uint32_t length;

	put_bits(out, 0, EXTRA_LENGTH_BITS);
	for (size_t list = 0; list < TLP_LISTS; list++)
		filter->next[list] = filter->lists[list];
	/*
	 * Passing the width as a constant lets the compiler build separate loops for each format.
	 */
	if (width == PTT_WIDE) {
		encode_headers(filter, PTT_WIDE, entries, end);
		encode_times(filter, PTT_WIDE, running, entries, end);
	} else {
		encode_headers(filter, PTT_NARROW, entries, end);
		encode_times(filter, PTT_NARROW, running, entries, end);
	}
	pad_to_byte(out);
	length = (uint32_t)(out->at - length_at) - EXTRA_LENGTH_BITS / CHAR_BIT;
	memcpy(length_at, &length, EXTRA_LENGTH_BITS / CHAR_BIT);
	for (size_t list = 0; list < TLP_LISTS; list++)
		huffman_encode(out, filter->lists[list],
			       (size_t)(filter->next[list] - filter->lists[list]));
	pad_to_byte(out);
}

size_t tlp_filter_encode(struct tlp_filter *filter, enum ptt_width width, struct span raw,
			 uint8_t *out)
{
	size_t count = raw.bytes / width, whole = count * width, block = TLP_BLOCK_ENTRIES * width;
	bool running = ptt_clock_runs(width, raw.data, count);

	memset(&filter->model, 0, sizeof(filter->model));
	memset(filter->slot_of_key, 0, sizeof(filter->slot_of_key));
	filter->slots_given = 0;
	filter->out = (struct bit_writer){ .at = out, .limit = out + whole - sizeof(uint64_t) };
	put_bits(&filter->out, running, CHAR_BIT);
	for (size_t at = 0; at < whole; at += block)
		encode_block(filter, width, running, raw.data + at,
			     raw.data + MIN(at + block, whole));
	if (filter->out.at == filter->out.limit)
		return 0;
	memcpy(filter->out.at, raw.data + whole, raw.bytes - whole);
	return (size_t)(filter->out.at - out) + raw.bytes - whole;
}
