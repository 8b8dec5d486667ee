// SPDX-License-Identifier: MIT
#include "proto/elf_note.h"

#include <elf.h>

#define NOTE_ALIGN 4

void build_id_from_notes(struct span notes, struct build_id *id)
{
	struct cursor cursor = cursor_over(notes);

	*id = (struct build_id){ 0 };
	while (cursor.left) {
		uint64_t name_bytes = take_u32(&cursor), bytes = take_u32(&cursor);
		uint32_t type = take_u32(&cursor);
		struct span name = take_span(&cursor, ROUND_UP(name_bytes, NOTE_ALIGN));
		struct span value = take_span(&cursor, ROUND_UP(bytes, NOTE_ALIGN));

		if (!cursor.overrun && type == NT_GNU_BUILD_ID && bytes &&
		    name_bytes == sizeof("GNU") && !memcmp(name.data, "GNU", sizeof("GNU"))) {
			id->size = (uint8_t)MIN(bytes, sizeof(id->bytes));
			memcpy(id->bytes, value.data, id->size);
			return;
		}
	}
}

static struct span part_of(struct span file, uint64_t offset, uint64_t bytes)
{
	struct cursor cursor = cursor_over(file);

	take_span(&cursor, offset);
	return take_span(&cursor, bytes);
}

/* Reads a field of an ELF structure in the file's own width, or 0 past the end. */
#define FIELD(wide, bytes, type, name)                                                         \
	((wide) ? field(bytes, offsetof(Elf64_##type, name), sizeof((Elf64_##type){ 0 }.name)) \
		: field(bytes, offsetof(Elf32_##type, name), sizeof((Elf32_##type){ 0 }.name)))

static uint64_t field(struct span structure, size_t offset, size_t bytes)
{
	struct span found = part_of(structure, offset, bytes);
	uint64_t value = 0;

	if (found.bytes)
		memcpy(&value, found.data, found.bytes);
	return value;
}

void build_id_from_elf(struct span file, struct build_id *id)
{
	uint64_t table, entry_bytes, entries;
	bool wide;

	*id = (struct build_id){ 0 };
	if (file.bytes < EI_NIDENT || memcmp(file.data, ELFMAG, SELFMAG) != 0 ||
	    file.data[EI_DATA] != ELFDATA2LSB)
		return;
	wide = file.data[EI_CLASS] == ELFCLASS64;
	table = FIELD(wide, file, Ehdr, e_phoff);
	entry_bytes = FIELD(wide, file, Ehdr, e_phentsize);
	entries = FIELD(wide, file, Ehdr, e_phnum);
	for (uint64_t i = 0; i < entries && !id->size; i++) {
		struct span segment = part_of(file, table + i * entry_bytes, entry_bytes);

		if (!segment.bytes)
			break;
		if (FIELD(wide, segment, Phdr, p_type) == PT_NOTE)
			build_id_from_notes(part_of(file, FIELD(wide, segment, Phdr, p_offset),
						    FIELD(wide, segment, Phdr, p_filesz)),
					    id);
	}
}
