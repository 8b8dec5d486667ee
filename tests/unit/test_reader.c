// SPDX-License-Identifier: MIT
/* Cuts and flips a small capture and a small perf.data at every byte. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#undef fail /* cmocka has one, and so do the messages. */

#include "agent/desk/export/export.h"
#include "agent/desk/export/slice/slicer.h"
#include "proto/codec/trace_kind.h"
#include "proto/perf/perf_file.h"

extern const struct export_row perf_export, raw_export;

#define CHUNKS	    4
#define CHUNK_BYTES 64
#define RUN	    77

static enum status write_perf(struct reader *reader, const struct export_target *target)
{
	static const struct selection everything;
	struct slicer *slicer;
	enum status status = slicer_open(&slicer, reader, &everything);

	if (!status)
		status = perf_export.write_slice(slicer, target);
	slicer_close(slicer);
	return status;
}

struct memory_file {
	int fd;
	char path[32];
};

struct specimen {
	uint8_t bytes[4096];
	size_t size;
	size_t chunk_start[CHUNKS +
			   1]; /* Where each chunk's frame starts, and the last one ends. */
};

struct outcome {
	enum status status;
	unsigned int chunks; /* A bit for each one that was yielded whole. */
	size_t stub_bytes;   /* Of one that a perf.data file cuts. */
};

static struct memory_file file_of(const uint8_t *bytes, size_t size)
{
	struct memory_file file = { .fd = memfd_create("specimen", 0) };

	assert_int_equal(write(file.fd, bytes, size), size);
	snprintf(file.path, sizeof(file.path), "/proc/self/fd/%d", file.fd);
	return file;
}

static void add_frame(struct specimen *specimen, struct frame frame, void *scratch)
{
	frame.header.run = RUN;
	specimen->size +=
		frame_encode(&frame, CODEC_HINT_BYTES, scratch, specimen->bytes + specimen->size);
}

static struct specimen make_capture(void)
{
	struct perf_attr attr = { .type = 42, .size = sizeof(attr) };
	struct event_entry event = { .name = "e", .attr = { (uint8_t *)&attr, sizeof(attr) } };
	void *scratch = malloc(codec_scratch_bytes(FRAME_MAX_RAW_BYTES));
	struct description description = { 0 };
	struct identity identity = { .host = "node" };
	struct specimen specimen = { 0 };
	uint8_t *frames, meta[AUX_PLACE_BYTES], data[CHUNK_BYTES];

	description_add_event(&description, &event);
	frames = description_encode(&description, &identity, RUN, scratch, FRAME_MAX_RAW_BYTES,
				    &specimen.size);
	memcpy(specimen.bytes, frames, specimen.size);
	for (uint8_t i = 0; i < CHUNKS; i++) {
		struct aux_place place = { .offset = i * CHUNK_BYTES, .kind = TRACE_HISI_PTT };
		struct frame_header header = { .type = FRAME_AUX,
					       .flags = FRAME_ENDS_COMMIT,
					       .seq = i };

		aux_place_encode(&place, meta);
		memset(data, i, sizeof(data));
		specimen.chunk_start[i] = specimen.size;
		add_frame(&specimen,
			  (struct frame){ header, { meta, sizeof(meta) }, { data, sizeof(data) } },
			  i % 2 ? scratch : NULL);
	}
	specimen.chunk_start[CHUNKS] = specimen.size;
	add_frame(&specimen, (struct frame){ .header = { .type = FRAME_END, .seq = CHUNKS } },
		  NULL);
	free(frames);
	free(scratch);
	description_free(&description);
	return specimen;
}

/* Exports into a file, or as into a pipe. Returns the export's size, or 0 if it failed. */
static size_t export_as(exporter *format, const uint8_t *bytes, size_t size, bool pipe,
			struct specimen *out)
{
	struct memory_file from = file_of(bytes, size), to = file_of(NULL, 0);
	int saved_stdout = dup(STDOUT_FILENO);
	char *path = from.path;
	struct reader *reader;

	out->size = 0;
	fcntl(to.fd, F_SETFL, pipe ? O_APPEND : 0);
	dup2(to.fd, STDOUT_FILENO);
	if (!reader_open(&reader, &path, 1) &&
	    !format(reader, &(struct export_target){ .path = "-" }))
		out->size = (size_t)pread(to.fd, out->bytes, sizeof(out->bytes), 0);
	reader_close(reader);
	dup2(saved_stdout, STDOUT_FILENO);
	close(saved_stdout);
	close(from.fd);
	close(to.fd);
	return out->size;
}

/* Fails the test if a chunk comes with other bytes than it had, twice, or out of order. */
static struct outcome read_chunks(const uint8_t *bytes, size_t size)
{
	struct memory_file file = file_of(bytes, size);
	char *path = file.path;
	struct reader *reader;
	struct outcome outcome = { .status = reader_open(&reader, &path, 1) };
	struct piece piece;

	while (reader && reader_next(reader, &piece)) {
		uint64_t chunk = piece.place.offset / CHUNK_BYTES;

		if (piece.type != FRAME_AUX)
			continue;
		assert_int_equal(outcome.stub_bytes, 0);
		assert_true(reader_capture(reader)->is_perf_data ||
			    piece.data.bytes == CHUNK_BYTES);
		/* The perf export pads a chunk with zeros. */
		for (size_t i = 0; i < piece.data.bytes; i++)
			assert_int_equal(piece.data.data[i], i < CHUNK_BYTES ? chunk : 0);
		assert_int_equal(outcome.chunks >> chunk, 0);
		if (piece.data.bytes < CHUNK_BYTES)
			outcome.stub_bytes = piece.data.bytes;
		else
			outcome.chunks |= 1u << chunk;
	}
	if (reader)
		outcome.status = reader_status(reader);
	reader_close(reader);
	close(file.fd);
	return outcome;
}

/* Each export holds just the chunks that were read. perf's may be refused for lack of events. */
static void check_exports(const struct specimen *capture, size_t size, unsigned int chunks,
			  bool described)
{
	struct specimen out;
	size_t at = 0;

	export_as(raw_export.write, capture->bytes, size, false, &out);
	assert_int_equal(out.size, (size_t)__builtin_popcount(chunks) * CHUNK_BYTES);
	for (unsigned int chunk = 0; chunk < CHUNKS; chunk++)
		for (size_t i = 0; chunks >> chunk & 1 && i < CHUNK_BYTES; i++)
			assert_int_equal(out.bytes[at++], chunk);
	for (int pipe = 0; pipe <= 1; pipe++) {
		if (export_as(write_perf, capture->bytes, size, pipe, &out))
			assert_int_equal(read_chunks(out.bytes, out.size).chunks, chunks);
		else
			assert_false(described);
	}
}

static void every_prefix_of_a_capture_yields_its_whole_frames(void **state)
{
	struct specimen capture = make_capture();

	(void)state;
	for (size_t size = sizeof(uint32_t); size <= capture.size; size++) {
		struct outcome outcome = read_chunks(capture.bytes, size);

		assert_int_equal(outcome.status, size == capture.size ? STATUS_OK : STATUS_LOSS);
		check_exports(&capture, size, outcome.chunks, size >= capture.chunk_start[0]);
		for (size_t i = 0; i < CHUNKS; i++)
			assert_int_equal(outcome.chunks >> i & 1,
					 capture.chunk_start[i + 1] <= size);
	}
}

static void every_flipped_byte_is_noticed_and_costs_only_its_frame(void **state)
{
	struct specimen capture = make_capture();

	(void)state;
	for (size_t at = 0; at < capture.size; at++) {
		struct outcome outcome;

		capture.bytes[at] ^= UINT8_MAX;
		outcome = read_chunks(capture.bytes, capture.size);
		check_exports(&capture, capture.size, outcome.chunks, at >= capture.chunk_start[0]);
		capture.bytes[at] ^= UINT8_MAX;
		assert_int_equal(outcome.status, STATUS_LOSS);
		for (size_t i = 0; i < CHUNKS; i++)
			assert_int_equal(outcome.chunks >> i & 1,
					 at < capture.chunk_start[i] ||
						 at >= capture.chunk_start[i + 1]);
	}
}

static void no_prefix_of_a_perf_data_file_passes_for_whole(void **state)
{
	struct specimen capture = make_capture(), perf;
	unsigned int chunks = 0, stubs = 0;

	(void)state;
	assert_true(export_as(write_perf, capture.bytes, capture.size, false, &perf));
	for (size_t size = 0; size <= perf.size; size++) {
		struct outcome outcome = read_chunks(perf.bytes, size);

		assert_int_equal(outcome.status == STATUS_OK, size == perf.size);
		assert_true(outcome.chunks >= chunks);
		chunks = outcome.chunks;
		assert_int_equal(outcome.stub_bytes % PERF_FILE_ALIGN, 0);
		stubs += outcome.stub_bytes > 0;
	}
	assert_true(stubs >= CHUNKS);
	assert_int_equal(chunks, (1 << CHUNKS) - 1);
}

/* perf.data has no checksum, so a flip may pass. What is exported must still be well formed. */
static void flipped_perf_data_is_refused_or_exported_well_formed(void **state)
{
	struct specimen capture = make_capture(), perf, again;
	struct perf_file_header header;

	(void)state;
	for (int pipe = 0; pipe <= 1; pipe++) {
		assert_true(export_as(write_perf, capture.bytes, capture.size, pipe, &perf));
		for (size_t at = 0; at < perf.size; at++) {
			perf.bytes[at] ^= UINT8_MAX;
			if (export_as(write_perf, perf.bytes, perf.size, false, &again)) {
				assert_int_equal(
					perf_file_header_decode(
						&header, (struct span){ again.bytes, again.size }),
					0);
				assert_true(perf_extent_within(header.data, again.size));
			}
			perf.bytes[at] ^= UINT8_MAX;
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_prefix_of_a_capture_yields_its_whole_frames),
		cmocka_unit_test(every_flipped_byte_is_noticed_and_costs_only_its_frame),
		cmocka_unit_test(no_prefix_of_a_perf_data_file_passes_for_whole),
		cmocka_unit_test(flipped_perf_data_is_refused_or_exported_well_formed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
