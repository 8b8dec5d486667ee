// SPDX-License-Identifier: MIT
/*
 * usage: codec_speed FILE KIND RUNS FRAME_BYTES
 * KIND is perf's number for the kind of trace.
 * Times the codec and plain lz4 on a file's frames, in turn. Each line has the seconds of CPU to
 * encode, to decode and for lz4, and then the bytes that the codec made.
 */
#include <lz4.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "platform/fs/file.h"
#include "proto/base/text.h"
#include "proto/codec/codec.h"
#include "proto/codec/trace_kind.h"

#define FRAME_BYTES CODEC_MAX_RAW_BYTES

struct totals {
	double encode, decode, lz4;
	size_t bytes;
};

/* The seconds of CPU since the last call. */
static double lap(void)
{
	static double last;
	struct timespec now;
	double before = last;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	last = (double)now.tv_sec + (double)now.tv_nsec / NS_PER_S;
	return last - before;
}

/* The frame is copied first, so that it is in the cache for both alike. */
static bool time_frame(struct totals *totals, void *scratch, enum codec_hint hint,
		       struct span frame)
{
	static uint8_t raw[FRAME_BYTES], stored[LZ4_COMPRESSBOUND(FRAME_BYTES)], again[FRAME_BYTES];
	uint8_t codec;
	size_t bytes;
	int error;

	memcpy(raw, frame.data, frame.bytes);
	lap();
	LZ4_compress_default((const char *)raw, (char *)stored, (int)frame.bytes, sizeof(stored));
	totals->lz4 += lap();
	bytes = codec_encode(scratch, hint, (struct span){ raw, frame.bytes }, stored, &codec);
	totals->encode += lap();
	error = codec_decode(scratch, codec, (struct span){ stored, bytes }, again, frame.bytes);
	totals->decode += lap();
	totals->bytes += bytes;
	return !error && !memcmp(raw, again, frame.bytes);
}

int main(int argc, char **argv)
{
	struct span file;
	uint64_t kind, runs, frame_bytes;
	void *scratch;
	bool same = true;

	if (argc != 5 || path_map(argv[1], &file) || parse_number(argv[2], &kind) ||
	    parse_number(argv[3], &runs) || parse_number(argv[4], &frame_bytes) || !frame_bytes ||
	    frame_bytes > FRAME_BYTES)
		return 2;
	scratch = malloc(codec_scratch_bytes(FRAME_BYTES));
	while (scratch && same && runs--) {
		enum codec_hint hint = trace_kind((uint32_t)kind)->hint;
		struct totals totals = { 0 };

		for (struct cursor rest = cursor_over(file); same && rest.left;)
			same = time_frame(&totals, scratch, hint,
					  take_span(&rest, MIN(rest.left, frame_bytes)));
		printf("%.9f %.9f %.9f %zu\n", totals.encode, totals.decode, totals.lz4,
		       totals.bytes);
	}
	free(scratch);
	return !same;
}
