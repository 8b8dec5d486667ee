// SPDX-License-Identifier: MIT
#include "agent/desk/export/export.h"

#include <stdio.h>

#include "agent/base/output_file.h"
#include "agent/cli/export_several.h"
#include "agent/cli/options/selection_options.h"
#include "agent/desk/export/slice/slicer.h"
#include "agent/store/id_prefix.h"
#include "board.h"
#include "proto/base/text.h"

#define NAMES_SIZE  128
#define TABLE_NAMES "tlps|events|gaps|counters"

extern const struct command export_command;

/* A board with no export command need not list any. */
#ifndef BOARD_EXPORTS
#define BOARD_EXPORTS(X)
#endif

#define DECLARE(name) extern const struct export_row name##_export;
#define ADDRESS(name) &name##_export,

BOARD_EXPORTS(DECLARE)
static const struct export_row *const formats[] = { BOARD_EXPORTS(ADDRESS) NULL };

/* These texts name the board's formats. name_formats() fills them in. */
static char format_names[NAMES_SIZE], table_format_names[NAMES_SIZE], usage[2 * NAMES_SIZE];

struct export_settings {
	const char *format, *table, *output;
	bool force;
};

static const struct option options[] = {
	{ "to", 0, format_names,
	  "a capture, perf.data, the AUX bytes of each source, a timeline, I2C packets, a profile or a table",
	  option_text, OPTION_FIELD(export_settings, format) },
	{ "table", 0, TABLE_NAMES, "which table (default: tlps with a PCIe trace, or else events)",
	  option_text, OPTION_FIELD(export_settings, table) },
	{ "output", 'o', "FILE", "where to write, or - for stdout", option_text,
	  OPTION_FIELD(export_settings, output) },
	{ "force", 0, NULL, "replace FILE if it exists", option_flag,
	  OPTION_FIELD(export_settings, force) },
	{ 0 },
};

static void append_name(char names[NAMES_SIZE], const char *separator, const char *name)
{
	size_t used = strlen(names);

	snprintf(names + used, NAMES_SIZE - used, "%s%s", used ? separator : "", name);
}

static void name_formats(void)
{
	for (size_t i = 0; formats[i]; i++) {
		append_name(format_names, "|", formats[i]->name);
		if (formats[i]->is_table)
			append_name(table_format_names, " or ", formats[i]->name);
	}
	snprintf(usage, sizeof(usage), "CAPTURE... --to %s -o FILE [OPTION]...", format_names);
}

static const struct export_row *find_format(const char *name)
{
	struct nearest nearest = { .word = name };

	for (size_t i = 0; formats[i]; i++) {
		if (!strcmp(name, formats[i]->name))
			return formats[i];
		nearest_offer(&nearest, formats[i]->name);
	}
	say("--to: got \"%s\", expected %s", name, format_names);
	hint_nearest(nearest.best);
	return NULL;
}

static enum status find_table(const char *name, enum export_table *table)
{
	static const char *const names[] = {
		[EXPORT_TLPS] = "tlps",
		[EXPORT_EVENTS] = "events",
		[EXPORT_GAPS] = "gaps",
		[EXPORT_COUNTERS] = "counters",
	};

	for (*table = EXPORT_TLPS; *table < ARRAY_SIZE(names); ++*table)
		if (!strcmp(name, names[*table]))
			return STATUS_OK;
	return misuse("--table: got \"%s\", expected " TABLE_NAMES, name);
}

static enum status export_slice(struct reader *reader, slice_exporter *write,
				const struct export_target *target)
{
	struct slicer *slicer;
	enum status status = slicer_open(&slicer, reader, target->selection);

	if (!status)
		status = write(slicer, target);
	if (!status)
		status = slicer_report(slicer);
	slicer_close(slicer);
	return status;
}

static enum status export_capture(const struct operands *operands,
				  struct selection_settings *selecting,
				  const struct export_row *format,
				  const struct export_target *target)
{
	struct reader *reader;
	/* A slice takes two passes. */
	enum status status =
		format->write_slice && operands->given[1]
			? reader_open_for_passes(&reader, operands->words, operands->count)
			: reader_open(&reader, operands->words, operands->count);

	if (!status)
		status = selection_settle(selecting, reader_capture(reader));
	if (!status)
		status = reader_protect(reader, target->path);
	if (!status) {
		reader_show_progress(reader, target->path);
		status = format->write_slice ? export_slice(reader, format->write_slice, target)
					     : format->write(reader, target);
	}
	if (!status && !format->write_slice)
		status = reader_report(reader);
	reader_close(reader);
	return status;
}

static enum status run_export(int argc, char **argv)
{
	struct export_settings settings = { 0 };
	struct selection_settings selecting = { 0 };
	const struct option_table tables[] = { { options, &settings },
					       { selection_options, &selecting },
					       { 0 } };
	struct export_target target = { .selection = &selecting.selection };
	const struct export_row *format;
	struct operands operands;
	enum status status;

	name_formats();
	status = options_parse(&export_command, tables, argc, argv, &operands);
	if (status)
		return status;
	if (!settings.format)
		return misuse("export needs a format: --to %s", format_names);
	format = find_format(settings.format);
	if (!format || (settings.table && find_table(settings.table, &target.table)))
		return STATUS_USAGE;
	if (!format->is_table && settings.table)
		return misuse("--table goes with --to %s", table_format_names);
	if (format->is_whole && operands.given[1])
		return misuse(
			"--to %s writes the whole capture and takes no --%s; cut it with --to axt first",
			format->name, operands.given[1]->name);
	if (!settings.output)
		return misuse("export needs somewhere to write: -o FILE, or -o - for stdout");
	status = id_prefixes_resolve(&operands.words, &operands.count);
	if (status)
		return status;
	target.path = settings.output;
	target.flags = format->flags | (settings.force ? OUTPUT_FORCE : 0);
	if (format->write_several)
		return export_several(&operands, &selecting, format->write_several, &target);
	return export_capture(&operands, &selecting, format, &target);
}

const struct command export_command = {
	.name = "export",
	.summary = "cut a capture down, or write it for perf, Perfetto, pprof, Wireshark or CSV",
	.usage = usage,
	.examples =
		"auxtap export auxtap.axt --to perf -o perf.data\n"
		"auxtap export store/bmc7/ID --to axt --time 1.5s-2s --event 'i2c:*' -o slice.axt\n"
		"auxtap export store/bmc7/ID --to perf -o - | perf script -i -\n"
		"auxtap export store/host3/ID store/bmc3/ID --to perfetto -o both.pftrace\n"
		"auxtap export auxtap.axt --to pprof --symfs rootfs -o cpu.pprof\n"
		"auxtap export auxtap.axt --to folded -o - | flamegraph.pl >cpu.svg\n"
		"auxtap export auxtap.axt --to pcap -o i2c.pcap\n"
		"auxtap export auxtap.axt --to raw -o trace.bin\n"
		"auxtap export auxtap.axt --to csv --requester 03:00.0 -o tlps.csv",
	.run = run_export,
};
