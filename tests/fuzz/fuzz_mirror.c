// SPDX-License-Identifier: MIT
/* Memory after a reset. Whatever it holds, it yields whole frames in order, or nothing. */
#include "proto/base/crc32c.h"
#include "proto/format/mirror_capture.h"
#include "tests/fuzz/harness.h"

#define MEMORY_BYTES (96 * KIB)
#define CHECKED_AT   offsetof(struct mirror_header, generation)

static void read_memory(void *memory, uint64_t at, void *to, size_t bytes)
{
	memcpy(to, (uint8_t *)memory + at, bytes);
}

static void write_memory(void *memory, uint64_t at, const void *from, size_t bytes)
{
	memcpy((uint8_t *)memory + at, from, bytes);
}

static void mend_sum(struct mirror_sum *sum, const uint8_t *memory, uint64_t at)
{
	if (at <= MEMORY_BYTES && sum->bytes <= MEMORY_BYTES - at)
		sum->crc = crc32c(0, memory + at, sum->bytes);
}

/* The input is a header, and then both the cause and all that follows the cause's room. */
static uint8_t *memory_of(struct span input)
{
	uint8_t *memory = calloc(1, MEMORY_BYTES), *mended = with_mended_sums(input);
	struct mirror_header header;
	struct mirror_layout layout;
	size_t rest = MIN(input.bytes - sizeof(header), MIRROR_CAUSE_BYTES);

	memcpy(&header, mended, sizeof(header));
	layout = mirror_layout(&header);
	memcpy(memory + layout.cause, mended + sizeof(header), rest);
	memcpy(memory + layout.descriptions[0], mended + sizeof(header), rest);
	for (size_t i = 0; i < MIRROR_DESCRIPTIONS; i++)
		mend_sum(&header.descriptions[i], memory, layout.descriptions[i]);
	mend_sum(&header.names, memory, layout.names);
	header.crc = crc32c(0, (uint8_t *)&header + CHECKED_AT, sizeof(header) - CHECKED_AT);
	memcpy(memory, &header, sizeof(header));
	free(mended);
	return memory;
}

static void check_part(const struct mirror_header *slot, const uint8_t *image,
		       enum mirror_part_kind part)
{
	struct packer out = packer_over(NULL, 0);
	size_t at = mirror_capture_put(&out, slot, image, part).description_bytes;
	uint64_t seq = slot->parts[part].seq;
	struct frame_header header;

	assert(out.bytes <= 3 * MEMORY_BYTES && (at || !out.bytes));
	out = packer_over(malloc(out.bytes + 1), out.bytes);
	mirror_capture_put(&out, slot, image, part);
	for (; at < out.bytes; at += frame_bytes(&header)) {
		assert(!frame_header_decode(&header, out.storage + at));
		assert(frame_body_intact(&header, out.storage + at + FRAME_HEADER_BYTES));
		assert(header.seq == seq++ && header.run == slot->run);
	}
	assert(at == out.capacity);
	free(out.storage);
}

static void check_slot(struct mirror *mirror, struct mirror_header *slot)
{
	uint8_t *image = malloc(mirror_layout(slot).bytes), frames[MIRROR_CAUSE_BYTES];
	struct mirror_cause cause = mirror_cause_encode(
		slot, &(struct mirror_ending){ "reset", .reason = "why" }, frames);

	if (!slot->is_sealed)
		mirror_seal(mirror, slot, &(struct capture_id){ 0 }, &cause);
	mirror_read(mirror, slot, image);
	for (enum mirror_part_kind part = 0; part < MIRROR_PARTS; part++)
		if (slot->has_part[part])
			check_part(slot, image, part);
	free(image);
}

void fuzz(struct span input)
{
	struct mirror mirror;
	uint8_t *memory;

	if (input.bytes < sizeof(struct mirror_header))
		return;
	memory = memory_of(input);
	mirror_open(&mirror,
		    (struct mirror_memory){ MEMORY_BYTES, read_memory, write_memory, memory });
	for (size_t i = 0; i < MIRROR_SLOTS; i++)
		if (!mirror_slot_is_free(&mirror.slots[i]))
			check_slot(&mirror, &mirror.slots[i]);
	free(memory);
}
