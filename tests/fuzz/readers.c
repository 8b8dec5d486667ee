// SPDX-License-Identifier: MIT
#include "tests/fuzz/readers.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "agent/desk/export/perfetto/capture_trace.h"
#include "agent/desk/export/perfetto/start_time.h"
#include "agent/desk/export/slice/slicer.h"
#include "agent/desk/report/report.h"

const struct selection everything = { .tick_ns = 2.5 };
const struct export_target all_to_stdout = { .path = "-", .selection = &everything };

void memory_file_open(struct memory_file *file, struct span content)
{
	uint8_t *mended = with_mended_sums(content);

	file->fd = memfd_create("capture", 0);
	assert(write(file->fd, mended, content.bytes) == (ssize_t)content.bytes);
	assert(asprintf(&file->path, "/proc/self/fd/%d", file->fd) > 0);
	free(mended);
}

void memory_file_open_as_stdout(struct memory_file *file)
{
	memory_file_open(file, (struct span){ (const uint8_t *)"", 0 });
	dup2(file->fd, STDOUT_FILENO);
}

struct reader *memory_file_read(struct memory_file *file)
{
	struct reader *reader;

	reader_open(&reader, &file->path, 1);
	return reader;
}

void memory_file_close(struct memory_file *file)
{
	close(file->fd);
	free(file->path);
}

enum status write_slice(struct reader *reader, const struct export_row *format,
			const struct selection *selection)
{
	struct slicer *slicer;
	enum status status = slicer_open(&slicer, reader, selection);

	/* An export to perf would add each mutant of a vDSO to the user's real cache. */
	unsetenv("HOME");
	if (!status)
		status = format->write_slice(
			slicer, &(struct export_target){ .path = "-", .selection = selection });
	if (!status)
		slicer_report(slicer);
	slicer_close(slicer);
	return status;
}

void write_report(struct reader *reader, struct writer *out)
{
	struct report *report;

	if (!report_gather(&report, reader, &everything, true)) {
		report_write_text(report, out);
		report_write_page(report, out);
	}
	report_close(report);
}

void write_perfetto(struct reader *reader, struct writer *out)
{
	struct timeline timeline = { .out = out, .is_shared = true, .sequence = 1 };
	uint64_t wall_ns;

	if (!find_start_time(reader, &wall_ns))
		capture_trace_write(&timeline, reader, &everything);
	timeline_close(&timeline);
}

void read_once(struct memory_file *file, capture_use *use)
{
	uint8_t buffer[4096];
	struct writer out = writer_over(-1, buffer, sizeof(buffer));
	struct reader *reader = memory_file_read(file);
	struct memory_file output;

	memory_file_open_as_stdout(&output);
	if (reader)
		use(reader, &out);
	reader_close(reader);
	memory_file_close(&output);
}

void read_with(struct span input, capture_use *const *uses)
{
	struct memory_file file;

	memory_file_open(&file, input);
	for (; *uses; uses++)
		read_once(&file, *uses);
	memory_file_close(&file);
}
