// SPDX-License-Identifier: MIT
#include "proto/perf/elf_file.h"

#include <elf.h>
#include <errno.h>

#include "proto/base/text.h"

#define NOTE_ALIGN	   4
#define LONGEST_NAME_BYTES 4095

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

static bool is_wide(struct span file)
{
	return file.data[EI_CLASS] == ELFCLASS64;
}

static bool is_elf(struct span file)
{
	return file.bytes >= EI_NIDENT && !memcmp(file.data, ELFMAG, SELFMAG) &&
	       file.data[EI_DATA] == ELFDATA2LSB;
}

/* An entry of one of the header's two tables, or nothing past its end. */
#define TABLE_ENTRY(file, table, index)                                     \
	table_entry(file, FIELD(is_wide(file), file, Ehdr, e_##table##off), \
		    FIELD(is_wide(file), file, Ehdr, e_##table##entsize),   \
		    FIELD(is_wide(file), file, Ehdr, e_##table##num), index)

static struct span table_entry(struct span file, uint64_t at, uint64_t entry_bytes,
			       uint64_t entries, uint64_t index)
{
	return part_of(file, at + index * entry_bytes, index < entries ? entry_bytes : 0);
}

void build_id_from_elf(struct span file, struct build_id *id)
{
	struct span segment;

	*id = (struct build_id){ 0 };
	if (!is_elf(file))
		return;
	for (uint64_t i = 0; !id->size && (segment = TABLE_ENTRY(file, ph, i)).bytes; i++)
		if (FIELD(is_wide(file), segment, Phdr, p_type) == PT_NOTE)
			build_id_from_notes(part_of(file,
						    FIELD(is_wide(file), segment, Phdr, p_offset),
						    FIELD(is_wide(file), segment, Phdr, p_filesz)),
					    id);
}

static struct span section_content(struct span file, struct span section)
{
	return part_of(file, FIELD(is_wide(file), section, Shdr, sh_offset),
		       FIELD(is_wide(file), section, Shdr, sh_size));
}

uint16_t elf_machine(struct span file)
{
	return is_elf(file) ? (uint16_t)FIELD(is_wide(file), file, Ehdr, e_machine) : 0;
}

size_t elf_word_bytes(struct span file)
{
	if (!is_elf(file))
		return 0;
	return is_wide(file) ? sizeof(uint64_t) : sizeof(uint32_t);
}

static struct span name_at(struct span file, uint64_t section_index, uint64_t offset)
{
	struct span names = section_content(file, TABLE_ENTRY(file, sh, section_index));

	if (offset >= names.bytes)
		return (struct span){ NULL, 0 };
	return part_of(names, offset,
		       strnlen((const char *)names.data + offset,
			       (size_t)MIN(names.bytes - offset, LONGEST_NAME_BYTES)));
}

bool elf_section_at(struct span file, uint64_t index, struct elf_section *section)
{
	struct span entry = is_elf(file) ? TABLE_ENTRY(file, sh, index) : (struct span){ NULL, 0 };
	bool wide = entry.bytes && is_wide(file);

	if (!entry.bytes)
		return false;
	*section = (struct elf_section){
		.name = name_at(file, FIELD(wide, file, Ehdr, e_shstrndx),
				FIELD(wide, entry, Shdr, sh_name)),
		.flags = FIELD(wide, entry, Shdr, sh_flags),
		.offset = FIELD(wide, entry, Shdr, sh_offset),
		.address = FIELD(wide, entry, Shdr, sh_addr),
		.bytes = FIELD(wide, entry, Shdr, sh_size),
		.type = (uint32_t)FIELD(wide, entry, Shdr, sh_type),
		.link = (uint32_t)FIELD(wide, entry, Shdr, sh_link),
	};
	if (section->type != SHT_NOBITS)
		section->content = section_content(file, entry);
	return true;
}

bool elf_section_of_type(struct span file, uint32_t type, struct elf_section *section)
{
	for (uint64_t i = 0; elf_section_at(file, i, section); i++)
		if (section->type == type)
			return true;
	return false;
}

bool elf_segment_at(struct span file, uint64_t index, struct elf_segment *segment)
{
	struct span entry = is_elf(file) ? TABLE_ENTRY(file, ph, index) : (struct span){ NULL, 0 };
	bool wide = entry.bytes && is_wide(file);

	*segment = (struct elf_segment){
		.offset = FIELD(wide, entry, Phdr, p_offset),
		.address = FIELD(wide, entry, Phdr, p_vaddr),
		.file_bytes = FIELD(wide, entry, Phdr, p_filesz),
		.memory_bytes = FIELD(wide, entry, Phdr, p_memsz),
		.alignment = FIELD(wide, entry, Phdr, p_align),
		.type = (uint32_t)FIELD(wide, entry, Phdr, p_type),
		.flags = (uint32_t)FIELD(wide, entry, Phdr, p_flags),
	};
	return entry.bytes;
}

bool elf_symbol_at(struct span file, const struct elf_section *table, uint64_t index,
		   struct elf_symbol *symbol)
{
	bool wide = is_wide(file);
	size_t bytes = wide ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
	struct span entry = part_of(table->content, index * bytes, bytes);
	uint8_t info = (uint8_t)FIELD(wide, entry, Sym, st_info);

	*symbol = (struct elf_symbol){
		.name = name_at(file, table->link, FIELD(wide, entry, Sym, st_name)),
		.address = FIELD(wide, entry, Sym, st_value),
		.bytes = FIELD(wide, entry, Sym, st_size),
		.section = (uint16_t)FIELD(wide, entry, Sym, st_shndx),
		.type = ELF64_ST_TYPE(info),
		.binding = ELF64_ST_BIND(info),
		.visibility = ELF64_ST_VISIBILITY(FIELD(wide, entry, Sym, st_other)),
	};
	symbol->is_thumb = elf_machine(file) == EM_ARM && symbol->address & 1;
	symbol->address -= symbol->is_thumb;
	return entry.bytes;
}

bool elf_relocation_at(struct span file, const struct elf_section *table, uint64_t index,
		       struct elf_relocation *relocation)
{
	bool wide = is_wide(file);
	size_t bytes = (table->type == SHT_RELA ? 3 : 2) * elf_word_bytes(file);
	struct span entry = part_of(table->content, index * bytes, bytes);
	uint64_t info = FIELD(wide, entry, Rel, r_info);

	*relocation = (struct elf_relocation){
		.address = FIELD(wide, entry, Rel, r_offset),
		.type = (uint32_t)(wide ? ELF64_R_TYPE(info) : ELF32_R_TYPE(info)),
		.symbol = (uint32_t)(wide ? ELF64_R_SYM(info) : ELF32_R_SYM(info)),
	};
	return entry.bytes;
}

static int search_symbols(struct span file, const struct elf_section *table, const char *name,
			  struct code_range *range)
{
	struct elf_symbol symbol;
	struct elf_section home;
	int result = -ENOENT;

	for (uint64_t i = 0; elf_symbol_at(file, table, i, &symbol); i++) {
		uint64_t start;

		if (symbol.type != STT_FUNC || !span_is(symbol.name, name) || !symbol.section ||
		    !elf_section_at(file, symbol.section, &home))
			continue;
		start = symbol.address - home.address + home.offset;
		if (!result && start != range->start)
			return -ENOTUNIQ;
		*range = (struct code_range){ start, symbol.bytes };
		result = 0;
	}
	return result;
}

int elf_find_function(struct span file, const char *name, struct code_range *range)
{
	struct elf_section table;

	if (!elf_section_of_type(file, SHT_SYMTAB, &table) &&
	    !elf_section_of_type(file, SHT_DYNSYM, &table))
		return -ENOENT;
	return search_symbols(file, &table, name, range);
}
