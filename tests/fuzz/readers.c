// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "agent/desk/export/export.h"
#include "agent/desk/export/perfetto/capture_trace.h"
#include "agent/desk/export/perfetto/start_time.h"
#include "agent/desk/export/slice/slicer.h"
#include "agent/desk/report/info/listing.h"
#include "agent/desk/report/report.h"
#include "tests/fuzz/harness.h"

#define PATH_SIZE 32

static enum status show_info(struct reader *reader, const struct export_target *target)
{
	struct json json = { .out = standard_output() };
	struct summary summary;

	(void)target;
	if (summary_gather(&summary, reader) != STATUS_FAILED) {
		struct listing listing = { 0 };

		if (!listing_add(&listing, &summary, "node"))
			listing_write(&listing, json.out);
		listing_free(&listing);
		summary_write_text(&summary, json.out);
		summary_write_json(&summary, &json);
		writer_flush(json.out);
	}
	summary_free(&summary);
	return STATUS_OK;
}

extern const struct export_row axt_export, pcap_export, perf_export, raw_export;
static const struct export_row info = { .write = show_info };

static const struct selection everything;
static struct selection_matches matches = { .tasks = { true } }; /* A slice may be empty. */
static const struct selection cuts[] = {
	{ .time_ns = { true, 1, UINT64_MAX },
	  .ticks = { true, 1, UINT64_MAX },
	  .text = "--time 1ns-" },
	{ .rows = { true, 1, 2 }, .text = "--entries 1-2" },
	{ .tasks = { { "*", UNKNOWN_ID } },
	  .task_count = 1,
	  .matches = &matches,
	  .text = "--task *" },
	{ .tags = { true, 1, 1 }, .text = "--tag 1" },
};

static const struct way {
	const struct export_row *format;
	int stdout_flags; /* An output that appends cannot seek, and so counts as a pipe. */
	const struct selection *selection;
} ways[] = {
	{ &info, 0, &everything },
	{ &perf_export, 0, &everything },
	{ &perf_export, O_APPEND, &everything },
	{ &raw_export, 0, &everything },
	{ &pcap_export, 0, &everything },
};

static void read_one_way(char *path, const struct way *way)
{
	const struct export_target target = { .path = "-", .selection = way->selection };
	struct slicer *slicer = NULL;
	int output = memfd_create("output", 0);
	struct reader *reader;

	fcntl(output, F_SETFL, way->stdout_flags);
	dup2(output, STDOUT_FILENO);
	close(output);
	if (reader_open(&reader, &path, 1))
		return;
	if (way->format->write)
		way->format->write(reader, &target);
	else if (!slicer_open(&slicer, reader, way->selection))
		way->format->write_slice(slicer, &target);
	slicer_close(slicer);
	reader_close(reader);
}

/* Returns the descriptor that keeps it. */
static int make_file(struct span content, char path[PATH_SIZE])
{
	int fd = memfd_create("input", 0);
	ssize_t written = write(fd, content.data, content.bytes);

	assert(written == (ssize_t)content.bytes);
	snprintf(path, PATH_SIZE, "/proc/self/fd/%d", fd);
	return fd;
}

void read_every_way(struct span file)
{
	char path[PATH_SIZE];
	int fd = make_file(file, path);

	/* An export would add each mutant of a vDSO to the user's real cache. */
	unsetenv("HOME");
	for (size_t i = 0; i < ARRAY_SIZE(ways); i++)
		read_one_way(path, &ways[i]);
	close(fd);
	read_slice(file);
}

void write_report(struct reader *reader, struct writer *out)
{
	static const struct selection everything = { .tick_ns = 2.5 };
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

static void use_file(char *path, capture_use *use)
{
	uint8_t buffer[4096];
	struct writer out = writer_over(-1, buffer, sizeof(buffer));
	struct reader *reader;

	if (!reader_open(&reader, &path, 1))
		use(reader, &out);
	reader_close(reader);
}

void read_with(struct span file, capture_use *const *uses)
{
	char path[PATH_SIZE];
	int fd = make_file(file, path);

	for (; *uses; uses++)
		use_file(path, *uses);
	close(fd);
}

void read_slice(struct span file)
{
	char path[PATH_SIZE], output[] = "/proc/self/fd/1";
	int fd = make_file(file, path);
	size_t sum = 0;

	for (size_t i = 0; i < file.bytes; i++)
		sum += file.data[i];
	/* Each cut is slow to set up, so an input gets only one. */
	read_one_way(path, &(struct way){ &axt_export, 0, &cuts[sum % ARRAY_SIZE(cuts)] });
	use_file(output, write_report);
	close(fd);
}
