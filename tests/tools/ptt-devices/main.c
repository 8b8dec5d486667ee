// SPDX-License-Identifier: MIT
/* Writes to stdout a capture of synthetic hisi_ptt traffic with the devices' names. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "agent/node/plan/pmu.h"
#include "agent/store/description.h"
#include "proto/codec/trace_kind.h"
#include "proto/format/frame_meta.h"
#include "tests/tools/ptt-devices/traffic.h"

#define USAGE "usage: ptt-devices [--format 4dw|8dw] [--mib 1..1024] [--seed N] [--faults] >FILE\n"

#define NARROW_EVENT  "hisi_ptt0_2/filter=0x80001,direction=2,type=7,format=0/"
#define NARROW_CONFIG 0x7280001
#define WIDE_EVENT    "hisi_ptt0_2/filter=0x80001,direction=2,type=3,format=1/"
#define WIDE_CONFIG   0x103280001
#define PMU_TYPE      42
#define RUN	      0x5eed
#define SOURCE	      1 /* As in a replay, where source 0 has the records. */

#define DURATION_NS (20 * NS_PER_MS)
#define MAX_MIB	    1024

static struct traffic_settings settings = { PTT_NARROW, .seed = 1 };
static size_t trace_mib = 16;
static void *scratch;

static bool write_description(void)
{
	const struct identity identity = {
		.id = { "synthetic trace" },
		.start_wall_ns = (uint64_t)time(NULL) * NS_PER_S,
		.origin = ORIGIN_REPLAY,
		.host = "synthetic",
		.tool = "ptt-devices",
	};
	const struct perf_attr attr = {
		.type = PMU_TYPE,
		.size = sizeof(attr),
		.config = settings.width == PTT_WIDE ? WIDE_CONFIG : NARROW_CONFIG,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
	};
	const uint64_t id = 1, pmu_type = PMU_TYPE;
	struct event_entry event = { "", TRACE_HISI_PTT,
				     .attr = { (const uint8_t *)&attr, attr.size },
				     .ids = { (const uint8_t *)&id, sizeof(id) } };
	struct description description = { 0 };
	size_t bytes;

	strcpy(event.name, settings.width == PTT_WIDE ? WIDE_EVENT : NARROW_EVENT);
	description_add_event(&description, &event);
	describe_auxtrace_info(&description, TRACE_HISI_PTT,
			       (struct span){ (const uint8_t *)&pmu_type, sizeof(pmu_type) });
	description_pack(&description, SECTION_PCI, 0, traffic_put_devices, NULL);

	uint8_t *frames = description_encode(&description, &identity, RUN, scratch,
					     FRAME_MAX_RAW_BYTES, &bytes);
	bool written = frames && !description.error && fwrite(frames, bytes, 1, stdout) == 1;

	free(frames);
	description_free(&description);
	return written;
}

static bool write_frame(struct frame frame)
{
	static uint8_t encoded[FRAME_MAX_BYTES];
	static uint64_t seq;

	frame.header.run = RUN;
	frame.header.seq = seq++;
	return fwrite(encoded, frame_encode(&frame, CODEC_HINT_HISI_PTT, scratch, encoded), 1,
		      stdout) == 1;
}

static bool write_trace(const uint8_t *trace, size_t bytes)
{
	for (size_t at = 0; at < bytes; at += FRAME_MAX_RAW_BYTES) {
		struct aux_place place = { at, .tid = UINT32_MAX, .kind = TRACE_HISI_PTT };
		uint8_t meta[AUX_PLACE_BYTES];

		aux_place_encode(&place, meta);
		if (!write_frame((struct frame){
			    { FRAME_AUX, .flags = FRAME_ENDS_COMMIT, .source = SOURCE },
			    .meta = { meta, sizeof(meta) },
			    .data = { trace + at, MIN(bytes - at, FRAME_MAX_RAW_BYTES) } }))
			return false;
	}
	return write_frame((struct frame){ .header = { FRAME_END, .time_ns = DURATION_NS } });
}

static bool parse_options(int argc, char **argv)
{
	static const struct option options[] = {
		{ "format", required_argument, NULL, 'f' },
		{ "mib", required_argument, NULL, 'm' },
		{ "seed", required_argument, NULL, 's' },
		{ "faults", no_argument, NULL, 'F' },
		{ 0 },
	};
	int option;

	while ((option = getopt_long(argc, argv, "", options, NULL)) != -1) {
		char *rest = NULL;

		if (option == 'f' && !strcmp(optarg, "4dw"))
			settings.width = PTT_NARROW;
		else if (option == 'f' && !strcmp(optarg, "8dw"))
			settings.width = PTT_WIDE;
		else if (option == 'm')
			trace_mib = strtoul(optarg, &rest, 10);
		else if (option == 's')
			settings.seed = (uint32_t)strtoul(optarg, &rest, 10);
		else if (option == 'F')
			settings.faults = true;
		else
			return false;
		if (rest && *rest)
			return false;
	}
	return optind == argc && settings.seed && trace_mib && trace_mib <= MAX_MIB;
}

int main(int argc, char **argv)
{
	if (!parse_options(argc, argv)) {
		fputs(USAGE, stderr);
		return 2;
	}

	size_t bytes = trace_mib * MIB;
	uint8_t *trace = malloc(bytes);
	bool written = false;

	scratch = malloc(codec_scratch_bytes(FRAME_MAX_RAW_BYTES));
	if (trace && scratch) {
		traffic_generate(&settings, trace, bytes);
		written = write_description() && write_trace(trace, bytes);
	}
	free(trace);
	if (written && fflush(stdout) == 0)
		return 0;
	perror("ptt-devices: cannot write the trace");
	return 1;
}
