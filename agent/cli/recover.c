// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <stdlib.h>

#include "agent/base/capture_name.h"
#include "agent/base/input_path.h"
#include "agent/cli/options/options.h"
#include "agent/desk/pull/dump_output.h"
#include "agent/store/input.h"
#include "proto/base/text.h"
#include "proto/serial/log_scanner.h"

#define READ_BYTES ((size_t)(256 * KIB))
/* With fewer lines than this and no frame, a tag is the remnant of some other dump. */
#define MIN_DUMP_LINES 4
#define MAX_FILES      1000

extern const struct command recover_command;

struct recover_settings {
	const char *output;
	bool force;
};

static const struct option options[] = {
	{ "output", 'o', "FILE",
	  "where to write, or - for stdout; further dumps get -2, -3... in the name", option_text,
	  OPTION_FIELD(recover_settings, output) },
	{ "force", 0, NULL, "replace files that exist", option_flag,
	  OPTION_FIELD(recover_settings, force) },
	{ 0 },
};

struct recovery {
	struct recover_settings settings;
	struct operands logs;
	struct output_file first; /* Opened before the logs are read, which may take long. */
	struct assembler assembler;
	size_t lines_found; /* Repeats too. */
	size_t dumps, files, stray_lines;
	struct log_scanner scanner;
};

static unsigned int output_flags(const struct recovery *recovery)
{
	return OUTPUT_BINARY | (recovery->settings.force ? OUTPUT_FORCE : 0);
}

static enum status protect_logs(const struct recovery *recovery, const char *output)
{
	for (size_t i = 0; i < recovery->logs.count; i++)
		if (input_path_protect(recovery->logs.words[i], output))
			return STATUS_FAILED;
	return STATUS_OK;
}

static void take_line(void *context, const struct found_line *found)
{
	struct recovery *recovery = context;

	recovery->lines_found++;
	assembler_add(&recovery->assembler, found);
}

static void explain_no_lines(const char *name, const struct file_kind *kind)
{
	if (kind->content == CONTENT_UNKNOWN || kind == file_kind((struct span){ 0 })) {
		say("%s holds no line of a dump", name);
		return;
	}
	say("%s is %s, not a console log", name, kind->name);
	hint("%s", kind->content == CONTENT_FOREIGN ? kind->fix : "auxtap info reads it as it is");
}

static enum status read_log(struct recovery *recovery, const char *path)
{
	const struct file_kind *kind;
	struct input *input;
	struct span bytes;
	enum status status = input_open(&input, path, READ_BYTES);

	if (status)
		return status;
	kind = file_kind(input_peek(input, FILE_KIND_HEAD_BYTES));
	recovery->lines_found = 0;
	log_scanner_init(&recovery->scanner,
			 (struct log_listener){ .line = take_line, .context = recovery });
	while (!recovery->assembler.status && (bytes = input_peek(input, READ_BYTES)).bytes) {
		log_scanner_feed(&recovery->scanner, bytes);
		input_skip(input, bytes.bytes);
		if (progress_wanted())
			progress_show("%s: %s read, %zu lines of dumps", input->name,
				      size_text(input->position).text,
				      recovery->assembler.line_count);
	}
	log_scanner_settle(&recovery->scanner);
	status = input->error ? STATUS_FAILED : recovery->assembler.status;
	if (!status && !recovery->lines_found)
		explain_no_lines(input->name, kind);
	input_close(input);
	return status;
}

static enum status write_numbered(struct recovery *recovery, const struct rebuilt *rebuilt)
{
	struct output_file file;
	char path[PATH_MAX];
	enum status status;

	if (!recovery->first.path[0])
		return fail("dump %06" PRIx32 " is not written, as %s takes only one: name a file "
			    "with -o",
			    rebuilt->dump.tag, recovery->first.name);
	if (path_numbered(path, recovery->settings.output, recovery->files))
		return fail("%s is too long a name to number", recovery->settings.output);
	if (protect_logs(recovery, path))
		return STATUS_FAILED;
	status = output_file_open(&file, path, output_flags(recovery));
	if (!status)
		status = dump_write(rebuilt, &file);
	output_file_close(&file);
	return status;
}

static enum status recover_dump(struct recovery *recovery, const struct dump *dump)
{
	struct rebuilt rebuilt;
	enum status status = dump_rebuild(&recovery->assembler, dump, &rebuilt);

	if (!status && !rebuilt.frames && dump->lines < MIN_DUMP_LINES) {
		recovery->stray_lines += dump->lines;
	} else if (!status) {
		recovery->dumps++;
		recovery->files += rebuilt.frames > 0;
		status = rebuilt.frames && recovery->files > 1
				 ? write_numbered(recovery, &rebuilt)
				 : dump_write(&rebuilt, &recovery->first);
	}
	rebuilt_free(&rebuilt);
	return status;
}

/* If one dump fails, the others are still written. */
static enum status recover_dumps(struct recovery *recovery)
{
	enum status worst = STATUS_OK;

	for (size_t i = 0; i < recovery->assembler.dump_count; i++) {
		enum status status;

		if (recovery->files == MAX_FILES)
			return fail("stopped after %d dumps: split the log for the rest",
				    MAX_FILES);
		status = recover_dump(recovery, &recovery->assembler.dumps[i]);
		if (status && worst != STATUS_FAILED)
			worst = status;
	}
	if (recovery->stray_lines)
		say("passed over %zu stray line%s, too few of any one dump to hold a frame",
		    recovery->stray_lines, plural(recovery->stray_lines));
	if (recovery->dumps)
		return worst;
	say("found no dump: looked for lines of %c and %d more characters whose checksum holds",
	    ARMOUR_MARK, ARMOUR_LINE_CHARS - 1);
	hint("auxtap record -o console prints them; was the log being saved by then, and at the "
	     "right baud rate?");
	return STATUS_FAILED;
}

static enum status recover(struct recovery *recovery, int argc, char **argv)
{
	const struct option_table tables[] = { { options, &recovery->settings }, { 0 } };
	const struct operands *logs = &recovery->logs;
	enum status status = options_parse(&recover_command, tables, argc, argv, &recovery->logs);

	if (status)
		return status;
	if (!logs->count)
		return misuse("recover needs a console log, or - for stdin");
	if (!recovery->settings.output)
		return misuse("recover needs somewhere to write: -o FILE, or -o - for stdout");
	if (protect_logs(recovery, recovery->settings.output))
		return STATUS_FAILED;
	capture_name_notice(recovery->settings.output);
	status = output_file_open(&recovery->first, recovery->settings.output,
				  output_flags(recovery));
	for (size_t i = 0; !status && i < logs->count; i++)
		status = read_log(recovery, logs->words[i]);
	if (!status)
		status = recover_dumps(recovery);
	output_file_close(&recovery->first);
	return status;
}

static enum status run_recover(int argc, char **argv)
{
	struct recovery *recovery = calloc(1, sizeof(*recovery));
	enum status status;

	if (!recovery)
		return fail("out of memory");
	status = recover(recovery, argc, argv);
	assembler_free(&recovery->assembler);
	free(recovery);
	return status;
}

const struct command recover_command = {
	.name = "recover",
	.summary = "turn saved console logs into a capture",
	.usage = "LOG... -o FILE [--force]",
	.examples = "auxtap recover minicom.cap -o trace.axt\n"
		    "auxtap recover sol.log conserver.log -o trace.axt\n"
		    "gzip -dc console.log.gz | auxtap recover - -o trace.axt",
	.run = run_recover,
};
