// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "agent/analyze/export.h"
#include "agent/analyze/summary.h"
#include "tests/fuzz/harness.h"

static enum status show_info(struct reader *reader, const struct export_target *target)
{
	struct json json = { .out = standard_output() };
	struct summary summary;

	(void)target;
	if (summary_gather(&summary, reader) != STATUS_FAILED) {
		summary_write_text(&summary, json.out);
		summary_write_row(&summary, json.out);
		summary_write_json(&summary, &json);
		writer_flush(json.out);
	}
	summary_free(&summary);
	return STATUS_OK;
}

static const struct way {
	exporter *write;
	int stdout_flags; /* An output that appends cannot seek, and so counts as a pipe. */
} ways[] = {
	{ show_info, 0 },
	{ export_perf, 0 },
	{ export_perf, O_APPEND },
	{ export_raw, 0 },
};

static void read_one_way(char *path, const struct way *way)
{
	int output = memfd_create("output", 0);
	struct reader *reader;

	fcntl(output, F_SETFL, way->stdout_flags);
	dup2(output, STDOUT_FILENO);
	close(output);
	if (!reader_open(&reader, &path, 1))
		way->write(reader, &(struct export_target){ .path = "-" });
	reader_close(reader);
}

void read_every_way(struct span file)
{
	int fd = memfd_create("input", 0);
	ssize_t written = write(fd, file.data, file.bytes);
	char path[32];

	assert(written == (ssize_t)file.bytes);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	for (size_t i = 0; i < ARRAY_SIZE(ways); i++)
		read_one_way(path, &ways[i]);
	close(fd);
}
