// SPDX-License-Identifier: MIT
#include "proto/codec/ptt_headers.h"

/* Each entry has a 2-bit code. Each bit that is set in it adds one control byte, in this order. */
enum {
	/* The entry has another context than the one before. The byte is that context's slot. */
	CODE_SWITCH = 1,
	/*
	 * The prediction was wrong. The byte is the extent of a patch to the hot bytes, or
	 * EXTENT_LONG.
	 */
	CODE_MISS = 2,
	MAX_CONTROL_BYTES = 2,
};

/*
 * A patch is the XOR of the predicted and the actual word, from its first nonzero byte to its last.
 * Its extent is one byte that holds the index of that first byte and the number of bytes.
 */
enum {
	EXTENT_FIRST_SHIFT = 4,
	EXTENT_COUNT_MASK = 0xf,
	EXTENT_LONG = 0, /* An extent and a patch for each lane follow, in the patch stream. */
	MAX_PATCH_BYTES = sizeof(struct ptt_lanes) / sizeof(uint64_t) * (1 + sizeof(uint64_t)),
	PATCH_MARGIN = CODES_PER_BYTE * MAX_PATCH_BYTES, /* Room is checked once a byte of codes. */
};

/*
 * The hot bytes are those that often change. They are gathered into one word, in an order that
 * makes neighbours of those that change together. These are bit positions in that word.
 */
enum {
	HOT_PLACE = 8,
	HOT_ID = 48
};

#define PLACE_HOT_MASK (((uint64_t)1 << (HOT_ID - HOT_PLACE)) - 1)

PER_ENTRY uint64_t gather_hot(uint64_t head, uint64_t place, enum ptt_width width)
{
	return (uint8_t)(head >> length_shift(width)) | (place & PLACE_HOT_MASK) << HOT_PLACE |
	       head >> HEAD_ID << HOT_ID;
}

PER_ENTRY uint64_t hot_to_head(uint64_t hot, enum ptt_width width)
{
	return (hot & UINT8_MAX) << length_shift(width) | hot >> HOT_ID << HEAD_ID;
}

PER_ENTRY uint64_t hot_to_place(uint64_t hot)
{
	return hot >> HOT_PLACE & PLACE_HOT_MASK;
}

/*
 * Which context an entry goes to is the encoder's choice, and no part of the format. A device's
 * interrupts, descriptors and bulk data go to different places, and their sizes tell them apart.
 */
PER_ENTRY uint32_t context_key(uint64_t head, enum ptt_width width)
{
	enum {
		BULK_DWORDS = 20,
		STEP_DWORDS = 4
	};
	uint32_t kind_mask = UINT32_MAX << kind_shift(width);
	uint32_t size = MIN(head_dwords(head, width), BULK_DWORDS) / STEP_DWORDS;
	uint64_t who = head & (UINT64_MAX << HEAD_REQUESTER | kind_mask);

	return hash_to_bits(who + size, PTT_KEY_BITS);
}

/* Gives a new key the next slot. Once all slots are in use, they are reused in rotation. */
static size_t assign_slot(struct ptt_headers *headers, uint32_t key, size_t previous)
{
	size_t slot = headers->last_opened++ % (PTT_SLOTS - 1) + 1;

	if (headers->last_opened < PTT_SLOTS)
		open_context(&headers->model.contexts[slot], &headers->model.contexts[previous]);
	else
		headers->slot_of_key[headers->key_of_slot[slot]] = 0;
	headers->key_of_slot[slot] = (uint16_t)key;
	headers->slot_of_key[key] = (uint8_t)slot;
	return slot;
}

/*
 * Writes the patch for wrong, which must not be zero, and returns its end. It stores a whole word,
 * so out needs room for one.
 */
PER_ENTRY uint8_t *put_patch(uint8_t *out, uint8_t *extent, uint64_t wrong)
{
	unsigned int first = (unsigned int)__builtin_ctzll(wrong) / CHAR_BIT;
	size_t count = sizeof(wrong) - (unsigned int)__builtin_clzll(wrong) / CHAR_BIT - first;

	store_le64(out, wrong >> first * CHAR_BIT);
	*extent = (uint8_t)(first << EXTENT_FIRST_SHIFT | count);
	return out + count;
}

static uint8_t *put_lane_patch(uint8_t *out, uint64_t wrong)
{
	*out = 0;
	return wrong ? put_patch(out + 1, out, wrong) : out + 1;
}

static uint8_t *put_long_patch(uint8_t *out, const struct ptt_model *model,
			       struct ptt_context *context, const uint8_t *entry,
			       enum ptt_width width)
{
	struct ptt_lanes actual = load_lanes(entry, width);

	out = put_lane_patch(out, actual.head ^ predict_head(model, context));
	out = put_lane_patch(out, actual.place ^ context->next.place);
	if (width == PTT_WIDE) {
		out = put_lane_patch(out, actual.prefix ^ context->next.prefix);
		out = put_lane_patch(out, actual.reserved ^ context->next.reserved);
	}
	learn_identity(context, width, &actual);
	return out;
}

struct encoder {
	uint8_t *control, *patches;
	const uint8_t *patch_limit;
	size_t slot; /* The previous entry's. */
};

/* Writes nothing, and returns false, if the prediction was right. */
PER_ENTRY bool put_miss(struct ptt_model *model, struct ptt_context *context, enum ptt_width width,
			const uint8_t *entry, struct ptt_lanes actual, struct encoder *to)
{
	uint64_t head = actual.head ^ predict_head(model, context);
	uint64_t place = actual.place ^ context->next.place, cold = 0;

	if (width == PTT_WIDE)
		cold = (actual.prefix ^ context->next.prefix) |
		       (actual.reserved ^ context->next.reserved);
	if (!(head | place | cold))
		return false;
	if (cold | (head & ~hot_to_head(UINT64_MAX, width)) | (place & ~PLACE_HOT_MASK)) {
		*to->control++ = EXTENT_LONG;
		to->patches = put_long_patch(to->patches, model, context, entry, width);
	} else {
		to->patches = put_patch(to->patches, to->control++, gather_hot(head, place, width));
	}
	learn_miss(model, context, width, actual.head, actual.place);
	return true;
}

/* Returns the entry's code. */
PER_ENTRY unsigned int encode_entry(struct ptt_headers *headers, enum ptt_width width,
				    const uint8_t *entry, struct encoder *to)
{
	struct ptt_lanes actual = load_lanes(entry, width);
	uint32_t key = context_key(actual.head, width);
	size_t slot = headers->slot_of_key[key];
	struct ptt_context *context;
	unsigned int code;

	if (!slot)
		slot = assign_slot(headers, key, to->slot);
	context = &headers->model.contexts[slot];
	/*
	 * Context switches are unpredictable, so always storing the slot is cheaper than a branch.
	 */
	code = slot != to->slot ? CODE_SWITCH : 0;
	*to->control = (uint8_t)slot;
	to->control += code;
	to->slot = slot;
	if (put_miss(&headers->model, context, width, entry, actual, to))
		code |= CODE_MISS;
	advance(&headers->model, context, width, actual.head, actual.place);
	return code;
}

PER_ENTRY bool encode_entries(struct ptt_headers *headers, enum ptt_width width,
			      const uint8_t *entry, size_t count, uint8_t *codes,
			      struct encoder *encoder)
{
	const uint8_t *end = entry + count * width;
	struct encoder to = *encoder;

	while (entry < end && to.patches <= to.patch_limit) {
		unsigned int byte = 0;

		UNROLL_ENTRIES
		for (unsigned int i = 0; i < CODES_PER_BYTE; i++, entry += width)
			byte += encode_entry(headers, width, entry, &to) << i * CODE_BITS;
		*codes++ = (uint8_t)byte;
	}
	*encoder = to;
	return entry == end;
}

size_t ptt_headers_encode(struct ptt_headers *headers, enum ptt_width width, const uint8_t *entries,
			  size_t count, uint8_t *out, size_t capacity)
{
	size_t control_at = sizeof(uint32_t) + count / CODES_PER_BYTE;
	size_t patches_at = control_at + count * MAX_CONTROL_BYTES, control_bytes, patch_bytes;
	uint8_t *codes = out + sizeof(uint32_t);
	struct encoder to;

	if (capacity < patches_at + PATCH_MARGIN)
		return 0;
	to = (struct encoder){ .control = out + control_at,
			       .patches = out + patches_at,
			       .patch_limit = out + capacity - PATCH_MARGIN };
	memset(headers, 0, sizeof(*headers));
	/*
	 * Passing the width as a constant lets the compiler build a separate loop for each format.
	 */
	if (width == PTT_WIDE ? !encode_entries(headers, PTT_WIDE, entries, count, codes, &to)
			      : !encode_entries(headers, PTT_NARROW, entries, count, codes, &to))
		return 0;
	control_bytes = (size_t)(to.control - out) - control_at;
	patch_bytes = (size_t)(to.patches - out) - patches_at;
	store_le32(out, (uint32_t)control_bytes);
	memmove(to.control, out + patches_at, patch_bytes);
	return control_at + control_bytes + patch_bytes;
}

/* This is take_u8(), inlined for speed. */
PER_ENTRY uint8_t next_byte(struct cursor *in)
{
	if (!in->left) {
		in->overrun = true;
		return 0;
	}
	in->left--;
	return *in->at++;
}

/*
 * This needs a whole word of input even for a short patch. Valid input always has one, because the
 * time section follows the last patch.
 */
PER_ENTRY uint64_t take_patch(struct cursor *in, unsigned int extent)
{
	size_t first = extent >> EXTENT_FIRST_SHIFT, count = extent & EXTENT_COUNT_MASK;
	uint64_t word;

	if (!count || first + count > sizeof(word) || in->left < sizeof(word)) {
		in->overrun = true;
		return 0;
	}
	word = load_le64(in->at) & UINT64_MAX >> (sizeof(word) - count) * CHAR_BIT;
	in->at += count;
	in->left -= count;
	return word << first * CHAR_BIT;
}

static uint64_t take_lane_patch(struct cursor *in)
{
	unsigned int extent = take_u8(in);

	return extent ? take_patch(in, extent) : 0;
}

static struct ptt_lanes take_long_patch(struct cursor *in, struct ptt_context *context,
					enum ptt_width width, struct ptt_lanes lanes)
{
	lanes.head ^= take_lane_patch(in);
	lanes.place ^= take_lane_patch(in);
	if (width == PTT_WIDE) {
		lanes.prefix ^= take_lane_patch(in);
		lanes.reserved ^= take_lane_patch(in);
	}
	learn_identity(context, width, &lanes);
	return lanes;
}

PER_ENTRY void decode_entry(struct ptt_model *model, struct ptt_context *context,
			    enum ptt_width width, struct cursor *control, struct cursor *patches,
			    bool missed, uint8_t *entry)
{
	struct ptt_lanes lanes = context->next;

	lanes.head = predict_head(model, context);
	if (missed) {
		unsigned int extent = next_byte(control);

		if (extent == EXTENT_LONG) {
			lanes = take_long_patch(patches, context, width, lanes);
		} else {
			uint64_t hot = take_patch(patches, extent);

			lanes.head ^= hot_to_head(hot, width);
			lanes.place ^= hot_to_place(hot);
		}
		learn_miss(model, context, width, lanes.head, lanes.place);
	}
	store_lanes(entry, width, lanes);
	advance(model, context, width, lanes.head, lanes.place);
}

PER_ENTRY bool decode_entries(struct ptt_headers *headers, enum ptt_width width,
			      const uint8_t *codes, struct cursor control, struct cursor *patches,
			      uint8_t *entry, size_t count)
{
	struct ptt_context *contexts = headers->model.contexts, *context = contexts;

	for (size_t i = 0; i < count; i++, entry += width) {
		unsigned int code = get_code(codes, i);

		if (code & CODE_SWITCH) {
			size_t slot = next_byte(&control);

			if (slot > headers->last_opened) {
				if (slot != ++headers->last_opened)
					return false;
				open_context(&contexts[slot], context);
			}
			context = &contexts[slot];
		}
		decode_entry(&headers->model, context, width, &control, patches, code & CODE_MISS,
			     entry);
	}
	return !patches->overrun && !control.overrun && !control.left;
}

bool ptt_headers_decode(struct ptt_headers *headers, enum ptt_width width, struct cursor *in,
			uint8_t *entries, size_t count)
{
	uint32_t control_bytes = take_u32(in);
	const uint8_t *codes = take_span(in, count / CODES_PER_BYTE).data;
	struct cursor control = cursor_over(take_span(in, control_bytes));

	if (in->overrun)
		return false;
	memset(headers, 0, sizeof(*headers));
	if (width == PTT_WIDE)
		return decode_entries(headers, PTT_WIDE, codes, control, in, entries, count);
	return decode_entries(headers, PTT_NARROW, codes, control, in, entries, count);
}
