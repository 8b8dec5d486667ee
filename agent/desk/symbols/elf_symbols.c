// SPDX-License-Identifier: MIT
#include "agent/desk/symbols/elf_symbols.h"

#include <elf.h>

#include "proto/base/text.h"

#define MOST_UNDERSCORES 15

/* The sizes of the parts of a PLT, as linkers lay it out. */
static const struct plt_layout {
	const char *section;
	uint16_t machine;
	uint8_t header_bytes, entry_bytes;
	uint8_t tls_bytes; /* At its end, if it serves TLS descriptors. */
} plt_layouts[] = {
	{ ".plt", EM_X86_64, 16, 16, 16 },  { ".plt.sec", EM_X86_64, 0, 16, 0 },
	{ ".plt", EM_386, 16, 16, 0 },	    { ".plt.sec", EM_386, 0, 16, 0 },
	{ ".plt", EM_AARCH64, 32, 16, 32 }, { ".plt", EM_AARCH64, 32, 24, 32 },
	{ ".plt", EM_ARM, 20, 12, 0 },	    { ".plt", EM_ARM, 32, 16, 0 },
};

struct elf_contents elf_contents_of(struct span file)
{
	struct elf_contents contents = { 0 };
	struct elf_section section;

	for (uint64_t i = 0; elf_section_at(file, i, &section); i++) {
		if (section.type == SHT_NOTE && !contents.id.size)
			build_id_from_notes(section.content, &contents.id);
		contents.has_code |= section.flags & SHF_EXECINSTR && section.content.bytes;
		contents.has_symbols |= section.type == SHT_SYMTAB && section.content.bytes;
	}
	if (!contents.id.size)
		build_id_from_elf(file, &contents.id);
	/* sstrip removes the whole list of sections. */
	contents.has_code |= elf_machine(file) && !elf_section_at(file, 0, &section);
	return contents;
}

static bool find_section_named(struct span file, const char *name, struct elf_section *section)
{
	for (uint64_t i = 0; elf_section_at(file, i, section); i++)
		if (span_is(section->name, name))
			return true;
	return false;
}

/* Labels count too, but not Arm's marks of code and data, such as $t and $d. */
static bool names_code(const struct elf_symbol *symbol)
{
	if (!symbol->name.bytes || symbol->section == SHN_UNDEF || symbol->section >= SHN_LORESERVE)
		return false;
	if (symbol->type == STT_NOTYPE)
		return symbol->name.data[0] != '$' && symbol->visibility != STV_HIDDEN &&
		       symbol->visibility != STV_INTERNAL;
	return symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC;
}

/*
 * Of the names for one address, perf prefers one with a size, then one that is not weak, a global
 * one, the one with the fewest leading underscores, the longest, and the first.
 */
static uint64_t rank_of(const struct elf_symbol *symbol, size_t order)
{
	uint64_t rank = symbol->bytes > 0;
	size_t underscores = 0;

	while (underscores < MIN(symbol->name.bytes, MOST_UNDERSCORES) &&
	       symbol->name.data[underscores] == '_')
		underscores++;
	rank = rank * 2 + (symbol->binding != STB_WEAK);
	rank = rank * 2 + (symbol->binding == STB_GLOBAL);
	rank = rank * (MOST_UNDERSCORES + 1) + MOST_UNDERSCORES - underscores;
	rank = rank * SYMBOL_NAME_SIZE + symbol->name.bytes;
	return rank * (MOST_SYMBOLS + 1) + MOST_SYMBOLS - order;
}

static void add_symbols_of_type(struct span file, uint32_t type, struct symbol_table *table)
{
	struct elf_section list, home;
	struct elf_symbol found;

	if (!elf_section_of_type(file, type, &list))
		return;
	for (uint64_t i = 0; elf_symbol_at(file, &list, i, &found); i++) {
		struct symbol symbol;

		if (!names_code(&found) || !elf_section_at(file, found.section, &home) ||
		    !(home.flags & SHF_EXECINSTR) || found.address - home.address >= home.bytes)
			continue;
		symbol = symbol_named(found.name, found.address, found.bytes,
				      rank_of(&found, table->count));
		/* Among exported symbols alone, the next one may be many functions away. */
		symbol.is_open = !found.bytes;
		if (symbol.is_open && type == SHT_SYMTAB)
			symbol.bytes = (uint32_t)MIN(home.address + home.bytes - found.address,
						     UINT32_MAX);
		symbol_table_add(table, symbol);
	}
}

void elf_add_symbols(struct span file, struct symbol_table *table)
{
	add_symbols_of_type(file, SHT_SYMTAB, table);
	add_symbols_of_type(file, SHT_DYNSYM, table);
}

static bool is_tls_descriptor(uint16_t machine, const struct elf_relocation *relocation)
{
	return (machine == EM_X86_64 && relocation->type == R_X86_64_TLSDESC) ||
	       (machine == EM_AARCH64 && relocation->type == R_AARCH64_TLSDESC);
}

/* The PLT's entries are in the order of the slots that they jump through. */
struct plt_slots {
	struct elf_section relocations, symbols;
	uint64_t first_address, count;
};

static bool find_slots(struct span file, struct plt_slots *slots)
{
	struct elf_relocation relocation;

	*slots = (struct plt_slots){ .first_address = UINT64_MAX };
	if (!find_section_named(file, ".rela.plt", &slots->relocations) &&
	    !find_section_named(file, ".rel.plt", &slots->relocations))
		return false;
	for (uint64_t i = 0; elf_relocation_at(file, &slots->relocations, i, &relocation); i++) {
		if (is_tls_descriptor(elf_machine(file), &relocation))
			continue;
		slots->first_address = MIN(slots->first_address, relocation.address);
		slots->count++;
	}
	return elf_section_at(file, slots->relocations.link, &slots->symbols);
}

static void add_entries(struct span file, const struct plt_slots *slots, uint64_t start,
			uint64_t entry_bytes, struct symbol_table *table)
{
	struct elf_relocation relocation;
	struct elf_symbol target;

	for (uint64_t i = 0; elf_relocation_at(file, &slots->relocations, i, &relocation); i++) {
		uint64_t index = (relocation.address - slots->first_address) / elf_word_bytes(file);
		struct symbol stub;

		if (index >= slots->count ||
		    !elf_symbol_at(file, &slots->symbols, relocation.symbol, &target) ||
		    !target.name.bytes)
			continue;
		stub = symbol_named(target.name, start + index * entry_bytes, entry_bytes, 0);
		stub.is_stub = true;
		symbol_table_add(table, stub);
	}
}

/* A PLT whose size fits no layout gets no names, since its entries could be anywhere. */
void elf_add_stubs(struct span file, struct symbol_table *table)
{
	struct plt_slots slots;
	struct elf_section plt;

	if (!find_slots(file, &slots))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(plt_layouts); i++) {
		const struct plt_layout *layout = &plt_layouts[i];
		uint64_t bytes = layout->header_bytes + slots.count * layout->entry_bytes;
		struct elf_relocation other;
		bool has_tls = elf_relocation_at(file, &slots.relocations, slots.count, &other);

		if (layout->machine == elf_machine(file) &&
		    find_section_named(file, layout->section, &plt) &&
		    (plt.bytes == bytes || (has_tls && plt.bytes == bytes + layout->tls_bytes)))
			add_entries(file, &slots, plt.address + layout->header_bytes,
				    layout->entry_bytes, table);
	}
}

static bool is_code_segment(const struct elf_segment *segment)
{
	return segment->type == PT_LOAD && segment->flags & PF_X;
}

bool elf_address_of_offset(struct span file, uint64_t offset, uint64_t *address)
{
	struct elf_segment segment;

	for (uint64_t i = 0; elf_segment_at(file, i, &segment); i++) {
		*address = offset - segment.offset + segment.address;
		if (is_code_segment(&segment) && offset - segment.offset < segment.file_bytes)
			return true;
	}
	return false;
}

/* An offset and its address differ by a multiple of the alignment, which is at least a page. */
bool elf_bias_of_map(struct span debug, struct code_range map, uint64_t *bias)
{
	struct elf_segment segment, code = { 0 };
	size_t count = 0;
	uint64_t lead;

	for (uint64_t i = 0; elf_segment_at(debug, i, &segment); i++) {
		if (is_code_segment(&segment)) {
			code = segment;
			count++;
		}
	}
	if (count != 1 || !code.alignment)
		return false;
	lead = (code.address - map.start) % code.alignment;
	*bias = code.address - map.start - lead;
	return lead + code.memory_bytes <= map.bytes;
}

uint64_t elf_address_of_symbol(struct span file, const char *name)
{
	struct elf_section list;
	struct elf_symbol symbol;

	if (!elf_section_of_type(file, SHT_SYMTAB, &list))
		return 0;
	for (uint64_t i = 0; elf_symbol_at(file, &list, i, &symbol); i++)
		if (span_is(symbol.name, name))
			return symbol.address;
	return 0;
}
