// SPDX-License-Identifier: MIT
#include "agent/store/description.h"

#include <errno.h>
#include <stdlib.h>

#include "proto/base/crc32c.h"

static struct section *lookup(const struct description *description, uint32_t kind, uint32_t key)
{
	for (size_t i = 0; i < description->count; i++)
		if (description->sections[i].kind == kind && description->sections[i].key == key)
			return &description->sections[i];
	return NULL;
}

static struct section *lookup_or_add(struct description *description, uint32_t kind, uint32_t key)
{
	struct section *section = lookup(description, kind, key), *sections;

	if (section || description->error)
		return description->error ? NULL : section;
	if (description->count == DESCRIPTION_MAX_SECTIONS) {
		description->error = -EFBIG;
		return NULL;
	}
	sections = realloc(description->sections, (description->count + 1) * sizeof(*sections));
	if (!sections) {
		description->error = -ENOMEM;
		return NULL;
	}
	description->sections = sections;
	sections[description->count] = (struct section){ .kind = kind, .key = key };
	return &sections[description->count++];
}

/* Lengthens a section and returns the new bytes, or NULL after an error. */
static uint8_t *extend(struct description *description, struct section *section, size_t bytes)
{
	if (!section)
		return NULL;
	if (bytes > DESCRIPTION_MAX_BYTES - description->total_bytes) {
		description->error = -EFBIG;
		return NULL;
	}
	if (!section->data || bytes > section->capacity - section->bytes) {
		size_t capacity = section->bytes + MAX(bytes, section->bytes / 8) + 1;
		uint8_t *data = realloc(section->data, capacity);

		if (!data) {
			description->error = -ENOMEM;
			return NULL;
		}
		section->data = data;
		section->capacity = capacity;
	}
	description->total_bytes += bytes;
	section->bytes += bytes;
	return section->data + section->bytes - bytes;
}

void description_append(struct description *description, uint32_t kind, uint32_t key,
			struct span bytes)
{
	uint8_t *to = extend(description, lookup_or_add(description, kind, key), bytes.bytes);

	if (to && bytes.bytes)
		memcpy(to, bytes.data, bytes.bytes);
}

void description_pack(struct description *description, uint32_t kind, uint32_t key,
		      void (*put)(struct packer *packer, const void *context), const void *context)
{
	struct packer packer = packer_over(NULL, 0);
	uint8_t *to;

	put(&packer, context);
	to = extend(description, lookup_or_add(description, kind, key), packer.bytes);
	if (!to)
		return;
	packer = packer_over(to, packer.bytes);
	put(&packer, context);
}

static void put_event(struct packer *packer, const void *entry)
{
	event_entry_put(packer, entry);
}

void description_add_event(struct description *description, const struct event_entry *entry)
{
	description_pack(description, SECTION_EVENTS, 0, put_event, entry);
}

struct span description_find(const struct description *description, uint32_t kind, uint32_t key)
{
	const struct section *section = lookup(description, kind, key);

	if (!section || section->bytes < section->expected_bytes)
		return (struct span){ NULL, 0 };
	return (struct span){ section->data, section->bytes };
}

int description_absorb(struct description *description, const struct frame *frame)
{
	struct section_part part;
	struct section *section;

	if (section_part_decode(&part, frame->meta) || part.offset > part.section_bytes ||
	    frame->data.bytes > part.section_bytes - part.offset)
		return -EBADMSG;
	if (part.section_bytes > DESCRIPTION_MAX_BYTES)
		return -EFBIG;
	section = lookup_or_add(description, part.kind, part.key);
	if (!section)
		return description->error;
	if (!section->bytes)
		section->expected_bytes = part.section_bytes;
	if (section->expected_bytes != part.section_bytes)
		return -EBADMSG;
	if (part.offset == section->bytes)
		description_append(description, part.kind, part.key, frame->data);
	return description->error;
}

struct encoder {
	struct frame_header header;
	void *scratch;
	size_t frame_raw_bytes;
	uint8_t *frames;
	size_t bytes;
};

static bool encode_section(struct encoder *encoder, const struct section *section, bool last)
{
	struct section_part part = { section->kind, section->key, 0, (uint32_t)section->bytes };
	uint8_t meta[SECTION_PART_BYTES];

	do {
		size_t bytes = MIN(section->bytes - part.offset, encoder->frame_raw_bytes);
		struct frame frame = { encoder->header,
				       { meta, sizeof(meta) },
				       { section->data + part.offset, bytes } };
		uint8_t *frames = realloc(encoder->frames, encoder->bytes + FRAME_BOUND(bytes));

		if (!frames)
			return false;
		encoder->frames = frames;
		section_part_encode(&part, meta);
		part.offset += (uint32_t)bytes;
		if (last && part.offset == section->bytes)
			frame.header.flags = FRAME_ENDS_DESCRIPTION;
		encoder->bytes += frame_encode(&frame, CODEC_HINT_BYTES, encoder->scratch,
					       frames + encoder->bytes);
		encoder->header.seq++;
	} while (part.offset < section->bytes);
	return true;
}

uint8_t *description_encode(const struct description *description, const struct identity *identity,
			    uint32_t run, void *scratch, size_t frame_raw_bytes, size_t *bytes)
{
	struct encoder encoder = {
		.header = { .type = FRAME_DESCRIPTION, .run = run, .time_ns = identity->start_ns },
		.frame_raw_bytes = frame_raw_bytes,
	};
	uint8_t storage[2 * sizeof(*identity)];
	struct packer packer = packer_over(storage, sizeof(storage));
	struct section first = { .kind = SECTION_IDENTITY, .data = storage };
	bool done;

	identity_put(&packer, identity);
	first.bytes = packer.bytes;
	/* The identity stays uncompressed, so that it can be read with no codec at hand. */
	done = encode_section(&encoder, &first, !description->count);
	encoder.scratch = scratch;
	for (size_t i = 0; done && i < description->count; i++)
		done = encode_section(&encoder, &description->sections[i],
				      i + 1 == description->count);
	if (!done) {
		free(encoder.frames);
		return NULL;
	}
	*bytes = encoder.bytes;
	return encoder.frames;
}

void description_rewrite_identity(uint8_t *frames, const struct identity *identity)
{
	uint8_t *body = frames + FRAME_HEADER_BYTES;
	struct frame_header header;
	struct packer packer;

	frame_header_decode(&header, frames);
	packer = packer_over(body + header.meta_bytes, header.raw_bytes);
	identity_put(&packer, identity);
	header.body_crc = crc32c(0, body, header.body_bytes);
	frame_header_encode(&header, frames);
}

void description_empty(struct description *description)
{
	/* A damaged description may have left sections that no other has, or very large ones. */
	if (description->error || description->count > DESCRIPTION_MAX_SECTIONS / 2 ||
	    description->total_bytes > MIB)
		description_free(description);
	for (size_t i = 0; i < description->count; i++) {
		description->sections[i].bytes = 0;
		description->sections[i].expected_bytes = SIZE_MAX;
	}
	description->total_bytes = 0;
}

void description_free(struct description *description)
{
	for (size_t i = 0; i < description->count; i++)
		free(description->sections[i].data);
	free(description->sections);
	*description = (struct description){ 0 };
}
