// SPDX-License-Identifier: MIT
#include "agent/analyze/export.h"
#include "agent/cli/options.h"
#include "agent/output_file.h"
#include "proto/text.h"

#define FORMAT_NAMES "perf|raw"

extern const struct command export_command;

static const struct export_format {
	const char *name;
	exporter *write;
	unsigned int flags; /* enum output_flag */
} formats[] = {
	{ "perf", export_perf, OUTPUT_BINARY },
	{ "raw", export_raw, OUTPUT_BINARY },
};

struct export_settings {
	const char *format, *output;
	bool force;
};

static const struct option options[] = {
	{ .name = "to",
	  .value = FORMAT_NAMES,
	  .help = "perf.data, or the AUX bytes of one source after another",
	  .parse = option_text,
	  .offset = offsetof(struct export_settings, format) },
	{ .name = "output",
	  .letter = 'o',
	  .value = "FILE",
	  .help = "where to write, or - for stdout",
	  .parse = option_text,
	  .offset = offsetof(struct export_settings, output) },
	{ .name = "force",
	  .help = "replace FILE if it exists",
	  .parse = option_flag,
	  .offset = offsetof(struct export_settings, force) },
	{ 0 },
};

static const struct export_format *find_format(const char *name)
{
	struct nearest nearest = { .word = name };

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		if (!strcmp(name, formats[i].name))
			return &formats[i];
		nearest_offer(&nearest, formats[i].name);
	}
	say("--to: got \"%s\", expected " FORMAT_NAMES, name);
	hint_nearest(nearest.best);
	return NULL;
}

static enum status run_export(int argc, char **argv)
{
	struct export_settings settings = { 0 };
	const struct option_table tables[] = { { options, &settings }, { 0 } };
	const struct export_format *format;
	struct export_target target;
	struct operands operands;
	struct reader *reader;
	enum status status = options_parse(&export_command, tables, argc, argv, &operands);

	if (status)
		return status;
	if (!settings.format)
		return misuse("export needs a format: --to " FORMAT_NAMES);
	format = find_format(settings.format);
	if (!format)
		return STATUS_USAGE;
	if (!settings.output)
		return misuse("export needs somewhere to write: -o FILE, or -o - for stdout");
	status = reader_open(&reader, operands.words, operands.count);
	if (status)
		return status;
	target.path = settings.output;
	target.flags = format->flags | (settings.force ? OUTPUT_FORCE : 0);
	/* Even --force must not cost a capture, which cannot be taken twice. */
	if (reader_reads(reader, target.path))
		status = fail("%s is the capture being read: name another file with -o",
			      target.path);
	else
		status = format->write(reader, &target);
	if (!status)
		status = reader_report(reader);
	reader_close(reader);
	return status;
}

const struct command export_command = {
	.name = "export",
	.summary = "write a capture as perf.data or as raw trace bytes",
	.usage = "CAPTURE... --to " FORMAT_NAMES " -o FILE [--force]",
	.examples = "auxtap export auxtap.axt --to perf -o perf.data\n"
		    "auxtap export store/bmc7/ID --to perf -o - | perf script -i -\n"
		    "auxtap export auxtap.axt --to raw -o trace.bin",
	.run = run_export,
};
