// SPDX-License-Identifier: MIT
#include "agent/node/pmu/address_filter.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "agent/node/device/kallsyms.h"
#include "platform/fs/sysfs.h"
#include "proto/base/text.h"
#include "proto/perf/elf_file.h"

#define SEPARATORS " ,\t\n"
#define WORD_SIZE  512

struct clause {
	char action[16], start[WORD_SIZE], size[WORD_SIZE], file[WORD_SIZE];
	struct span image; /* The file's content. */
};

static bool take_word(const char **text, const char *ends, char *word, size_t word_size)
{
	size_t length;

	*text += strspn(*text, " \t");
	length = strcspn(*text, ends);
	if (!length || length >= word_size)
		return false;
	snprintf(word, word_size, "%.*s", (int)length, *text);
	*text += length;
	*text += strspn(*text, " \t");
	return true;
}

static bool take_mark(const char **text, char mark)
{
	bool found = **text == mark;

	*text += found;
	return found;
}

static bool take_clause(const char **text, struct clause *clause)
{
	*clause = (struct clause){ 0 };
	return take_word(text, SEPARATORS, clause->action, sizeof(clause->action)) &&
	       take_word(text, SEPARATORS "/@", clause->start, WORD_SIZE) &&
	       (!take_mark(text, '/') ||
		take_word(text, SEPARATORS "@", clause->size, WORD_SIZE)) &&
	       (!take_mark(text, '@') || take_word(text, SEPARATORS, clause->file, WORD_SIZE));
}

/* kallsyms is in order of address, so a function ends where the next one starts. */
static int find_kernel_function(const char *name, struct code_range *range)
{
	struct line_reader symbols;
	struct kallsyms_line symbol;
	int matches = 0;

	*range = (struct code_range){ 0 };
	line_reader_open(&symbols, KALLSYMS_PATH);
	while (kallsyms_next(&symbols, &symbol)) {
		if (matches && !range->bytes && symbol.address > range->start)
			range->bytes = symbol.address - range->start;
		if (symbol.is_function && !strcmp(symbol.name, name)) {
			range->start = symbol.address;
			matches++;
		}
	}
	line_reader_close(&symbols);
	return matches > 1 ? -ENOTUNIQ : range->start ? 0 : -ENOENT;
}

static enum status find_function(const struct clause *clause, const char *name,
				 struct code_range *range)
{
	const char *place = clause->file[0] ? clause->file : "the kernel, as this user sees it,";
	int error = clause->file[0] ? elf_find_function(clause->image, name, range)
				    : find_kernel_function(name, range);

	if (error == -ENOTUNIQ)
		return misuse(
			"--filter: %s has several functions \"%s\"; give an address and a size",
			place, name);
	if (error)
		return misuse("--filter: %s has no function \"%s\"%s", place, name,
			      clause->file[0] ? "" : "; a program's needs @ FILE");
	return STATUS_OK;
}

static enum status find_range(const struct clause *clause, struct code_range *range)
{
	enum status status = STATUS_OK;
	struct code_range last;

	*range = (struct code_range){ 0 };
	if (!strcmp(clause->start, "*") && clause->file[0])
		range->bytes = clause->image.bytes;
	else if (parse_number(clause->start, &range->start))
		status = find_function(clause, clause->start, range);
	if (status || !clause->size[0] || !parse_number(clause->size, &range->bytes))
		return status;
	status = find_function(clause, clause->size, &last);
	if (!status && last.start < range->start)
		return misuse("--filter: %s comes before %s; swap them", clause->size,
			      clause->start);
	if (!status)
		range->bytes = last.start + last.bytes - range->start;
	return status;
}

static enum status put_clause(struct packer *out, struct clause *clause)
{
	bool is_range = !strcmp(clause->action, "filter") || !strcmp(clause->action, "tracestop");
	const char *action = strcmp(clause->action, "tracestop") ? clause->action : "stop";
	char path[PATH_MAX] = "", numbers[64];
	struct code_range range;
	enum status status;
	int error = clause->file[0] ? path_resolve(clause->file, path) : 0;

	if (!is_range && strcmp(action, "start") != 0 && strcmp(action, "stop") != 0)
		return misuse("--filter: got \"%s\", expected filter, start, stop or tracestop",
			      action);
	if (!error && path[0])
		error = path_map(path, &clause->image);
	if (error)
		return fail("--filter: cannot read %s: %s", clause->file, error_text(error));
	status = find_range(clause, &range);
	path_unmap(&clause->image);
	if (status)
		return status;
	if (is_range && !range.bytes)
		return misuse("--filter: the size of %s is not known; add one, as in %s/0x100",
			      clause->start, clause->start);
	snprintf(numbers, sizeof(numbers),
		 is_range || clause->size[0] ? "%s%.8s 0x%" PRIx64 "/0x%" PRIx64
					     : "%s%.8s 0x%" PRIx64,
		 out->bytes ? "," : "", action, range.start, range.bytes);
	put_bytes(out, numbers, strlen(numbers));
	put_bytes(out, "@", path[0] != '\0');
	put_bytes(out, path, strlen(path));
	return STATUS_OK;
}

enum status address_filter_resolve(const struct plan *plan, struct event *event)
{
	char resolved[ADDRESS_FILTER_SIZE] = "";
	struct packer out = packer_over(resolved, sizeof(resolved) - 1);
	uint64_t count = 0, most = 0;
	const char *text = event->filter;

	sysfs_number(&most, SYSFS_PMUS "/%s/nr_addr_filters", event->pmu);
	for (; *(text += strspn(text, SEPARATORS)); count++) {
		struct clause clause;
		enum status status;

		if (!take_clause(&text, &clause))
			return misuse(
				"--filter: got \"%s\", expected clauses such as \"filter main @ /bin/ls\" or \"filter 0x400/0x20\"",
				event->filter);
		if (count == most)
			return misuse("--filter: %s has %" PRIu64
				      " address filters, too few for \"%s\"",
				      event->pmu, most, event->filter);
		if (clause.file[0] && !event_follows_tasks(plan, event))
			return misuse(
				"--filter: the kernel finds %s only in a traced task; give a command or -p, without -a",
				clause.file);
		status = put_clause(&out, &clause);
		if (status)
			return status;
	}
	if (packer_full(&out))
		return misuse("--filter: the kernel takes at most %zu characters", out.capacity);
	return event_take_filter(event, strdup(resolved));
}
