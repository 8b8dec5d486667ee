// SPDX-License-Identifier: MIT
#include "proto/format/mirror.h"

#include "proto/base/crc32c.h"

#define MAGIC	   "\211AXMIRR1"
#define COPIES	   2
#define COPY_BYTES 512
#define CHECKED_AT offsetof(struct mirror_header, generation)

/* A partition table starts at 440, and must not go unnoticed in a header's place. */
_Static_assert(sizeof(struct mirror_header) == 408, "docs/internals/format.md has the layout");

struct mirror_layout mirror_layout(const struct mirror_header *header)
{
	struct mirror_layout layout = { .cause = MIRROR_BLOCK_BYTES };
	uint64_t at = layout.cause + MIRROR_CAUSE_BYTES;

	for (size_t i = 0; i < MIRROR_DESCRIPTIONS; i++) {
		layout.descriptions[i] = at;
		at += header->descriptions[i].bytes;
	}
	layout.names = at;
	layout.ring = layout.names + header->names_capacity;
	layout.bytes = layout.ring + header->ring_bytes;
	return layout;
}

bool mirror_owns_block(const uint8_t block[MIRROR_BLOCK_BYTES])
{
	for (size_t at = 0; at < MIRROR_BLOCK_BYTES; at++)
		if (block[at] && (at >= (size_t)COPIES * COPY_BYTES ||
				  at % COPY_BYTES >= sizeof(struct mirror_header)))
			return false;
	return !memcmp(block, MAGIC, strlen(MAGIC)) &&
	       !memcmp(block + COPY_BYTES, MAGIC, strlen(MAGIC));
}

static uint64_t start_of(const struct mirror *mirror, const struct mirror_header *slot)
{
	uint64_t blocks = mirror->memory.bytes / MIRROR_BLOCK_BYTES;

	return slot == mirror->slots ? 0 : blocks / 2 * MIRROR_BLOCK_BYTES;
}

static void put(const struct mirror *mirror, const struct mirror_header *slot, uint64_t at,
		const void *from, size_t bytes)
{
	if (bytes)
		mirror->memory.write(mirror->memory.context, start_of(mirror, slot) + at, from,
				     bytes);
}

static void get(const struct mirror *mirror, const struct mirror_header *slot, uint64_t at,
		void *to, size_t bytes)
{
	mirror->memory.read(mirror->memory.context, start_of(mirror, slot) + at, to, bytes);
}

static uint32_t crc_of(const struct mirror_header *header)
{
	return crc32c(0, (const uint8_t *)header + CHECKED_AT, sizeof(*header) - CHECKED_AT);
}

static void sign(struct mirror_header *header)
{
	memcpy(header->magic, MAGIC, sizeof(header->magic));
	header->crc = crc_of(header);
}

static void commit(const struct mirror *mirror, struct mirror_header *slot)
{
	sign(slot);
	for (uint64_t copy = 0; copy < COPIES; copy++)
		put(mirror, slot, copy * COPY_BYTES, slot, sizeof(*slot));
}

static const struct mirror_part *oldest_part(const struct mirror_header *header)
{
	return &header->parts[header->has_part[MIRROR_WINDOW] ? MIRROR_WINDOW : MIRROR_HISTORY];
}

/* A checksum tells only that the header is as someone wrote it, so the sizes are checked too. */
static bool is_sound(const struct mirror_header *header, uint64_t room)
{
	uint64_t oldest = oldest_part(header)->at;

	if (memcmp(header->magic, MAGIC, sizeof(header->magic)) != 0 ||
	    header->crc != crc_of(header))
		return false;
	if (mirror_slot_is_free(header))
		return true;
	for (size_t i = 0; i < MIRROR_PARTS; i++) {
		const struct mirror_part *part = &header->parts[i];

		if (header->has_part[i] &&
		    (part->at < oldest || part->end < part->at ||
		     part->end - oldest > header->ring_bytes || part->seq > INT64_MAX ||
		     part->end_seq - part->seq > (part->end - part->at) / FRAME_HEADER_BYTES))
			return false;
	}
	room = MIN(room, SIZE_MAX / 4);
	return header->ring_bytes && header->ring_bytes <= room && header->names_capacity <= room &&
	       mirror_layout(header).bytes <= room &&
	       header->names.bytes <= header->names_capacity &&
	       header->cause_bytes <= MIRROR_CAUSE_BYTES &&
	       header->cause_frames <= header->cause_bytes / FRAME_HEADER_BYTES;
}

static bool covers_both(const struct mirror *mirror, const struct mirror_header *header)
{
	return mirror_layout(header).bytes > start_of(mirror, &mirror->slots[1]);
}

/* The other copy is mended at once, so that the next write to either can be cut short safely. */
static void read_header(struct mirror *mirror, struct mirror_header *slot)
{
	uint8_t block[MIRROR_BLOCK_BYTES] = { 0 };

	for (uint64_t copy = 0; copy < COPIES; copy++) {
		get(mirror, slot, copy * COPY_BYTES, slot, sizeof(*slot));
		if (is_sound(slot, mirror->memory.bytes - start_of(mirror, slot))) {
			put(mirror, slot, (1 - copy) * COPY_BYTES, slot, sizeof(*slot));
			return;
		}
	}
	memset(slot, 0, sizeof(*slot));
	sign(slot);
	for (size_t copy = 0; copy < COPIES; copy++)
		memcpy(block + copy * COPY_BYTES, slot, sizeof(*slot));
	put(mirror, slot, 0, block, sizeof(block));
}

void mirror_open(struct mirror *mirror, struct mirror_memory memory)
{
	struct mirror_header *first = mirror->slots;

	*mirror = (struct mirror){ .memory = memory };
	read_header(mirror, first);
	if (mirror_slot_is_free(first) || !covers_both(mirror, first))
		read_header(mirror, first + 1);
}

struct mirror_header *mirror_slot_by_age(struct mirror *mirror, size_t age)
{
	return &mirror->slots[age ^ (mirror->slots[0].generation > mirror->slots[1].generation)];
}

void mirror_read(const struct mirror *mirror, const struct mirror_header *slot, uint8_t *image)
{
	size_t ring_at = (size_t)mirror_layout(slot).ring;
	size_t turn = (size_t)(oldest_part(slot)->at % slot->ring_bytes);
	size_t rest = (size_t)slot->ring_bytes - turn;

	get(mirror, slot, 0, image, ring_at);
	get(mirror, slot, ring_at + turn, image + ring_at, rest);
	get(mirror, slot, ring_at, image + ring_at + rest, turn);
}

static struct mirror_header *free_slot(struct mirror *mirror, const struct mirror_header *wanted)
{
	struct mirror_header *first = mirror->slots, *second = first + 1;

	if (covers_both(mirror, wanted))
		return mirror_slot_is_free(first) && mirror_slot_is_free(second) ? first : NULL;
	if (mirror_slot_is_free(first))
		return first;
	return mirror_slot_is_free(second) && !covers_both(mirror, first) ? second : NULL;
}

static bool take_slot(struct mirror *mirror, const struct mirror_original *original)
{
	struct mirror_header *slot = free_slot(mirror, &original->header);
	uint32_t newest = MAX(mirror->slots[0].generation, mirror->slots[1].generation);

	if (!slot)
		return false;
	mirror->own = slot;
	*slot = (struct mirror_header){ .generation = newest + 1 };
	for (size_t i = 0; i < MIRROR_DESCRIPTIONS; i++) {
		struct span frames = original->descriptions[i];

		slot->descriptions[i] = (struct mirror_sum){ (uint32_t)frames.bytes,
							     crc32c(0, frames.data, frames.bytes) };
		put(mirror, slot, mirror_layout(slot).descriptions[i], frames.data, frames.bytes);
	}
	return true;
}

static void copy_names(struct mirror *mirror, const struct mirror_original *original)
{
	struct mirror_sum *sum = &mirror->own->names;
	struct span added;

	if (mirror->names_edition != original->names_edition)
		*sum = (struct mirror_sum){ 0 };
	mirror->names_edition = original->names_edition;
	added = (struct span){ original->names.data + sum->bytes,
			       original->names.bytes - sum->bytes };
	put(mirror, mirror->own, mirror_layout(mirror->own).names + sum->bytes, added.data,
	    added.bytes);
	sum->bytes += (uint32_t)added.bytes;
	sum->crc = crc32c(sum->crc, added.data, added.bytes);
}

/*
 * The frames that are about to be overwritten leave the header first, or they would count as
 * damage.
 */
static void give_up_oldest(struct mirror *mirror, const struct mirror_part *oldest)
{
	struct mirror_header *slot = mirror->own;
	struct mirror_part *history = &slot->parts[MIRROR_HISTORY];

	if (mirror_slot_is_free(slot) || oldest_part(slot)->at >= oldest->at)
		return;
	for (struct mirror_part *part = slot->parts; part <= history; part++) {
		part->at = MAX(part->at, MIN(oldest->at, part->end));
		part->seq = MAX(part->seq, MIN(oldest->seq, part->end_seq));
	}
	slot->has_part[MIRROR_WINDOW] &= oldest->at < slot->parts[MIRROR_WINDOW].end;
	if (history->seq > history->first_seq) {
		uint64_t start_ns = MIN(oldest->start_ns, slot->time_ns);

		history->first_seq = history->seq;
		history->start_wall_ns += start_ns - history->start_ns;
		history->start_ns = start_ns;
	}
	commit(mirror, slot);
}

static void copy_frames(struct mirror *mirror, const struct frame_ring *ring)
{
	struct mirror_header *slot = mirror->own;
	uint64_t from = MAX(mirror->copied_head, oldest_part(slot)->at);
	struct frame_header frame;

	mirror->copied_head = frame_ring_head(ring);
	for (uint64_t at = from; !frame_ring_header(ring, at, &frame); at += frame_bytes(&frame))
		if (frame.type == FRAME_LOG)
			slot->logged_ns = frame.time_ns;
	while (from < mirror->copied_head) {
		struct span bytes = frame_ring_peek(ring, from, mirror->copied_head);

		put(mirror, slot, mirror_layout(slot).ring + from % ring->capacity, bytes.data,
		    bytes.bytes);
		from += bytes.bytes;
	}
}

bool mirror_write(struct mirror *mirror, const struct mirror_original *original)
{
	struct mirror_header next = original->header;

	if (!mirror->own && !take_slot(mirror, original))
		return false;
	give_up_oldest(mirror, oldest_part(&next));
	next.generation = mirror->own->generation;
	memcpy(next.descriptions, mirror->own->descriptions, sizeof(next.descriptions));
	next.names = mirror->own->names;
	next.logged_ns = mirror->own->logged_ns;
	*mirror->own = next;
	copy_names(mirror, original);
	copy_frames(mirror, original->ring);
	commit(mirror, mirror->own);
	return true;
}

void mirror_seal(struct mirror *mirror, struct mirror_header *slot, const struct capture_id *id,
		 const struct mirror_cause *cause)
{
	put(mirror, slot, mirror_layout(slot).cause, cause->frames.data, cause->frames.bytes);
	slot->cause_bytes = (uint32_t)cause->frames.bytes;
	slot->cause_frames = cause->count;
	slot->cause_has_log = cause->has_log;
	slot->time_ns = cause->time_ns;
	slot->parts[MIRROR_HISTORY].id = *id;
	slot->is_sealed = true;
	commit(mirror, slot);
}

void mirror_drop(struct mirror *mirror, struct mirror_header *slot, enum mirror_part_kind part)
{
	slot->has_part[part] = false;
	commit(mirror, slot);
}
