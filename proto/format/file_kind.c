// SPDX-License-Identifier: MIT
#include "proto/format/file_kind.h"

#include "proto/format/ring_image.h"
#include "proto/perf/perf_file.h"

#define MAGIC(text) text, sizeof(text) - 1
#define PACKED(tool) \
	CONTENT_FOREIGN, "compressed with " tool, "unpack it: " tool " -dc FILE | auxtap ... -"
#define CONVERT	     "convert it: auxtap export FILE --to perf -o perf.data"
#define WHAT_IS_READ "auxtap reads what auxtap record and perf record write"

static const struct {
	const char *magic;
	size_t magic_bytes;
	struct file_kind kind;
} kinds[] = {
	{ MAGIC(PERF_FILE_MAGIC), { CONTENT_PERF_DATA, "a perf.data file", WHAT_IS_READ } },
	{ MAGIC("\211AXT"), { CONTENT_CAPTURE, "an auxtap capture (.axt)", CONVERT } },
	{ MAGIC(RING_IMAGE_MAGIC), { CONTENT_RING, "a ring file", CONVERT } },
	{ MAGIC("2ELIFREP"),
	  { CONTENT_FOREIGN, "a big-endian perf.data file",
	    "auxtap reads only little-endian ones; use perf report or perf script" } },
	{ MAGIC("PERFFILE"),
	  { CONTENT_FOREIGN, "a version 1 perf.data file",
	    "record it again with perf 3.4 or later, or use perf report" } },
	{ MAGIC("\x1f\x8b"), { PACKED("gzip") } },
	{ MAGIC("\3757zXZ"), { PACKED("xz") } },
	{ MAGIC("\x28\xb5\x2f\xfd"), { PACKED("zstd") } },
	{ MAGIC("\x04\x22\x4d\x18"), { PACKED("lz4") } },
	{ MAGIC("BZh"), { PACKED("bzip2") } },
	{ MAGIC("PK\3\4"), { CONTENT_FOREIGN, "a zip archive", "unpack it: unzip FILE" } },
	{ MAGIC("\177ELF"), { CONTENT_FOREIGN, "an ELF program or core dump", WHAT_IS_READ } },
	{ MAGIC("\x17\x08\x44tracing"),
	  { CONTENT_FOREIGN, "a trace-cmd recording", "read it with trace-cmd report" } },
	{ MAGIC("-----BEGIN"), { CONTENT_FOREIGN, "a PEM certificate or key", WHAT_IS_READ } },
};

const struct file_kind *file_kind(struct span head)
{
	static const struct file_kind empty = { CONTENT_FOREIGN, "empty", WHAT_IS_READ };
	static const struct file_kind unknown = { CONTENT_UNKNOWN,
						  "neither a capture nor a perf.data file",
						  WHAT_IS_READ };

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (head.bytes >= kinds[i].magic_bytes &&
		    !memcmp(head.data, kinds[i].magic, kinds[i].magic_bytes))
			return &kinds[i].kind;
	return head.bytes ? &unknown : &empty;
}
