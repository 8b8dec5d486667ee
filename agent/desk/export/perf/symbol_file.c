// SPDX-License-Identifier: MIT
#include "agent/desk/export/perf/symbol_file.h"

#include "agent/base/shell_word.h"

enum status symbol_file_open(struct symbol_file *symbols, const struct capture *capture,
			     const struct export_target *target, const struct output_file *beside)
{
	struct span text = description_find(&capture->description, SECTION_KALLSYMS, 0);
	enum status status;
	int error;

	if (!text.data)
		return STATUS_OK;
	if (!beside->path[0]) {
		say("the capture's kernel symbols are left out; name a file with -o to get them beside it");
		return STATUS_OK;
	}
	error = path_format(symbols->path, "%s.kallsyms", target->path);
	if (error) {
		symbols->path[0] = '\0';
		return fail("cannot create %s.kallsyms: %s", target->path, error_text(error));
	}
	status = output_file_open(&symbols->file, symbols->path, target->flags);
	if (!status)
		write_bytes(&symbols->file.writer, text.data, text.bytes);
	return status;
}

enum status symbol_file_commit(struct symbol_file *symbols, const char *perf_data)
{
	char data_word[SHELL_WORD_SIZE], symbols_word[SHELL_WORD_SIZE];

	if (!symbols->path[0])
		return STATUS_OK;
	if (output_file_commit(&symbols->file))
		return STATUS_FAILED;
	say("the kernel's symbols are in %s. With SYSROOT set to a copy of the traced machine's files:",
	    symbols->path);
	hint("perf report -i %s --kallsyms %s --symfs \"${SYSROOT:-/}\"",
	     shell_word(perf_data, data_word), shell_word(symbols->path, symbols_word));
	return STATUS_OK;
}

void symbol_file_close(struct symbol_file *symbols)
{
	if (symbols->path[0])
		output_file_close(&symbols->file);
}
