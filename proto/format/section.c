// SPDX-License-Identifier: MIT
#include "proto/format/section.h"

#include <errno.h>

#include "proto/base/text.h"

static int verdict(const struct cursor *cursor)
{
	return cursor->overrun ? -EBADMSG : 0;
}

static void put_counted(struct packer *packer, struct span span)
{
	put_u32(packer, (uint32_t)span.bytes);
	put_bytes(packer, span.data, span.bytes);
}

void capture_id_take(struct cursor *cursor, struct capture_id *id)
{
	for (size_t i = 0; i < CAPTURE_ID_BYTES; i++)
		id->bytes[i] = take_u8(cursor);
}

void capture_id_text(const struct capture_id *id, char text[CAPTURE_ID_TEXT_SIZE])
{
	hex_text(text, (struct span){ id->bytes, CAPTURE_ID_BYTES });
}

bool capture_id_of_name(const char *name, struct capture_id *id)
{
	return parse_hex(name, id->bytes, CAPTURE_ID_BYTES) == CAPTURE_ID_BYTES &&
	       !strpbrk(name, "ABCDEF");
}

void section_part_encode(const struct section_part *part, uint8_t out[SECTION_PART_BYTES])
{
	struct packer packer = packer_over(out, SECTION_PART_BYTES);

	put_u32(&packer, part->kind);
	put_u32(&packer, part->key);
	put_u32(&packer, part->offset);
	put_u32(&packer, part->section_bytes);
}

int section_part_decode(struct section_part *part, struct span meta)
{
	struct cursor cursor = cursor_over(meta);

	part->kind = take_u32(&cursor);
	part->key = take_u32(&cursor);
	part->offset = take_u32(&cursor);
	part->section_bytes = take_u32(&cursor);
	return verdict(&cursor);
}

void identity_put(struct packer *packer, const struct identity *identity)
{
	put_bytes(packer, identity->id.bytes, CAPTURE_ID_BYTES);
	put_u64(packer, identity->first_seq);
	put_u64(packer, identity->start_ns);
	put_u64(packer, identity->start_wall_ns);
	put_u32(packer, identity->origin);
	put_text(packer, identity->host);
	put_text(packer, identity->kernel);
	put_text(packer, identity->arch);
	put_text(packer, identity->tool);
}

int identity_take(struct cursor *cursor, struct identity *identity)
{
	capture_id_take(cursor, &identity->id);
	identity->first_seq = take_u64(cursor);
	identity->start_ns = take_u64(cursor);
	identity->start_wall_ns = take_u64(cursor);
	identity->origin = take_u32(cursor);
	take_text(cursor, identity->host, sizeof(identity->host));
	take_text(cursor, identity->kernel, sizeof(identity->kernel));
	take_text(cursor, identity->arch, sizeof(identity->arch));
	take_text(cursor, identity->tool, sizeof(identity->tool));
	return verdict(cursor);
}

void event_entry_put(struct packer *packer, const struct event_entry *entry)
{
	put_text(packer, entry->name);
	put_u32(packer, entry->trace_kind);
	put_counted(packer, entry->attr);
	put_counted(packer, entry->ids);
}

int event_entry_take(struct cursor *cursor, struct event_entry *entry)
{
	take_text(cursor, entry->name, sizeof(entry->name));
	entry->trace_kind = take_u32(cursor);
	entry->attr = take_span(cursor, take_u32(cursor));
	entry->ids = take_span(cursor, take_u32(cursor));
	return entry->ids.bytes % sizeof(uint64_t) ? -EBADMSG : verdict(cursor);
}

void filter_entry_put(struct packer *packer, const struct filter_entry *entry)
{
	put_u32(packer, entry->event);
	put_u32(packer, entry->by_device);
	put_counted(packer, (struct span){ (const uint8_t *)entry->text, strlen(entry->text) + 1 });
}

int filter_entry_take(struct cursor *cursor, struct filter_entry *entry)
{
	struct span text;

	entry->event = take_u32(cursor);
	entry->by_device = take_u32(cursor) == 1;
	text = take_span(cursor, take_u32(cursor));
	entry->text = (const char *)text.data;
	return text.bytes && !text.data[text.bytes - 1] ? verdict(cursor) : -EBADMSG;
}

void source_entry_put(struct packer *packer, const struct source_entry *entry)
{
	put_text(packer, entry->name);
	put_u16(packer, entry->number);
	put_u32(packer, entry->trace_kind);
	put_u32(packer, entry->cpu);
	put_u64(packer, entry->id);
}

int source_entry_take(struct cursor *cursor, struct source_entry *entry)
{
	take_text(cursor, entry->name, sizeof(entry->name));
	entry->number = take_u16(cursor);
	entry->trace_kind = take_u32(cursor);
	entry->cpu = take_u32(cursor);
	entry->id = take_u64(cursor);
	return verdict(cursor);
}
