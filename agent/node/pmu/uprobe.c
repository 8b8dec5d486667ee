// SPDX-License-Identifier: MIT
/* uprobe:FILE:SYMBOL and uretprobe:FILE:SYMBOL. An offset in the file may stand for the symbol. */
#include <elf.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "agent/node/pmu/function_probe.h"
#include "platform/fs/file.h"
#include "proto/perf/elf_file.h"

#define PMU "uprobe"

#define KERNEL_ENOTSUPP 524 /* The kernel's own code, which no C library names. */

extern const struct pmu_row uprobe_row;

struct search {
	struct span file;
	struct nearest nearest; /* Its word is the name to find. */
	uint64_t offset;	/* Of the last function of that name, or 0. */
	bool is_ambiguous, is_thumb, is_indirect;
	char offsets[160];
};

static bool owns(const char *pmu)
{
	return !strcmp(pmu, PMU);
}

static void explain_absence(void)
{
	hint("it takes Linux 4.17, built with CONFIG_UPROBE_EVENTS=y");
}

static void consider(struct search *search, const struct elf_symbol *symbol)
{
	char text[EVENT_TEXT_SIZE];
	struct elf_section home;
	uint64_t offset;

	if ((symbol->type != STT_FUNC && symbol->type != STT_GNU_IFUNC) || !symbol->name.bytes ||
	    !symbol->section || !elf_section_at(search->file, symbol->section, &home) ||
	    symbol->address - home.address >= home.content.bytes)
		return;
	snprintf(text, sizeof(text), "%.*s", (int)symbol->name.bytes, symbol->name.data);
	text[strcspn(text, "@")] = '\0'; /* A version may follow the name. */
	if (strcmp(text, search->nearest.word) != 0) {
		nearest_offer(&search->nearest, text);
		return;
	}
	search->is_thumb |= symbol->is_thumb;
	search->is_indirect |= symbol->type == STT_GNU_IFUNC;
	offset = (uint64_t)(home.content.data - search->file.data) + symbol->address - home.address;
	if (offset == search->offset)
		return;
	search->is_ambiguous = search->offset;
	search->offset = offset;
	snprintf(text, sizeof(text), "%#" PRIx64, offset);
	list_append(search->offsets, sizeof(search->offsets), text);
}

static void search_tables(struct search *search, uint32_t type)
{
	struct elf_section table;
	struct elf_symbol symbol;

	for (uint64_t i = 0; elf_section_at(search->file, i, &table); i++)
		for (uint64_t n = 0;
		     table.type == type && elf_symbol_at(search->file, &table, n, &symbol); n++)
			consider(search, &symbol);
}

static enum status find_function(struct plan *plan, const char *path, struct span file,
				 const char *name, uint64_t *offset)
{
	struct search search = { .file = file, .nearest.word = name };

	search_tables(&search, SHT_SYMTAB);
	if (!search.offset)
		search_tables(&search, SHT_DYNSYM);
	*offset = search.offset;
	plan->lacks_event = !search.offset;
	if (search.is_thumb)
		return misuse(
			"%s in %s is Thumb code, which ARM's uprobes would corrupt; build it with -marm",
			name, path);
	if (search.is_indirect)
		return misuse(
			"%s in %s only chooses among versions for each CPU (an IFUNC); probe one of those",
			name, path);
	if (search.is_ambiguous)
		return misuse("%s has several functions \"%s\"; give the offset of one: %s", path,
			      name, search.offsets);
	if (search.offset)
		return STATUS_OK;
	say("%s has no function \"%s\"", path, name);
	hint_nearest(search.nearest.best);
	hint("it may be inlined, stripped, or in a library; a C++ name must be mangled, as nm shows it");
	return STATUS_USAGE;
}

static enum status find_offset(struct plan *plan, const char *path, struct span file,
			       const char *symbol, uint64_t *offset)
{
	if (!elf_machine(file))
		return misuse("%s is no ELF program or library, so it cannot be probed", path);
	if (parse_number(symbol, offset))
		return find_function(plan, path, file, symbol, offset);
	if (elf_machine(file) == EM_ARM)
		return misuse(
			"%s in %s may be Thumb code, which ARM's uprobes would corrupt; give a symbol",
			symbol, path);
	if (*offset >= file.bytes)
		return misuse(
			"%s is past the end of %s; give an offset in the file, not an address",
			symbol, path);
	return STATUS_OK;
}

static enum status add(struct plan *plan, const struct event_spec *spec, bool at_return)
{
	char typed[EVENT_TEXT_SIZE], path[PATH_MAX], *symbol;
	struct probe_place place = { .target = path, .at_return = at_return };
	struct span file;
	enum status status;
	int error;

	text_copy(typed, sizeof(typed), strchr(spec->name, ':') + 1);
	symbol = strchr(typed, ':');
	if (!symbol || symbol == typed || !symbol[1])
		return misuse("got \"%s\", expected a file and a function, as in %s", spec->text,
			      uprobe_row.example);
	*symbol++ = '\0';
	status = function_probe_require(plan, &uprobe_row);
	if (status)
		return status;
	error = path_resolve(typed, path);
	if (!error)
		error = path_map(path, &file);
	plan->lacks_event = error == -ENOENT;
	if (error)
		return fail("%s: cannot read %s: %s", spec->text, typed, error_text(error));
	status = find_offset(plan, typed, file, symbol, &place.offset);
	path_unmap(&file);
	return status ? status : function_probe_add(plan, &uprobe_row, spec, &place);
}

static bool add_named(struct plan *plan, const struct event_spec *spec, enum status *status)
{
	bool at_return = starts_with(spec->name, "uretprobe:");

	if (!at_return && !starts_with(spec->name, "uprobe:"))
		return false;
	*status = add(plan, spec, at_return);
	return true;
}

static void offer_names(struct nearest *nearest)
{
	nearest_offer(nearest, "uprobe:FILE:SYMBOL");
	nearest_offer(nearest, "uretprobe:FILE:SYMBOL");
}

static bool explain(const struct event *event, enum open_step step, int error)
{
	if (step != STEP_OPEN || (error != -KERNEL_ENOTSUPP && error != -EOPNOTSUPP &&
				  error != -EINVAL && error != -EIO))
		return function_probe_explain(event, step, error);
	say("%s: the kernel cannot probe that instruction, or a file on that file system",
	    event->name);
	hint("try a caller, or a copy of the file in /tmp");
	return true;
}

const struct pmu_row uprobe_row = {
	.name = PMU,
	.example = "uprobe:/bin/bash:readline",
	.check = function_probe_check,
	.owns = owns,
	.explain_absence = explain_absence,
	.add_named = add_named,
	.offer_names = offer_names,
	.complete = function_probe_complete,
	.explain = explain,
};
