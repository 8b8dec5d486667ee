// SPDX-License-Identifier: MIT
/* Writes to stdout a capture of synthetic hisi_ptt traffic, with the devices' names. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "agent/node/plan/pmu.h"
#include "agent/store/description.h"
#include "proto/codec/trace_kind.h"
#include "proto/format/frame_meta.h"
#include "tests/demo/traffic.h"

#define EVENT_NAME "hisi_ptt0_2/filter=0x80001,direction=2,type=7,format=0/"
#define PMU_CONFIG 0x7280001
#define PMU_TYPE   42
#define RUN	   0x5eed
#define SOURCE	   1 /* As in a replay, where source 0 has the records. */

#define DURATION_NS	(20 * NS_PER_MS)
#define MAX_TRACE_BYTES (16 * MIB)

static void *scratch;

static bool write_description(void)
{
	const struct identity identity = {
		.id = { "synthetic trace" },
		.start_wall_ns = (uint64_t)time(NULL) * NS_PER_S,
		.origin = ORIGIN_REPLAY,
		.host = "synthetic",
		.tool = "synthetic_trace",
	};
	const struct perf_attr attr = {
		.type = PMU_TYPE,
		.size = sizeof(attr),
		.config = PMU_CONFIG,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
	};
	const uint64_t id = 1, pmu_type = PMU_TYPE;
	const struct event_entry event = { EVENT_NAME, TRACE_HISI_PTT,
					   .attr = { (const uint8_t *)&attr, attr.size },
					   .ids = { (const uint8_t *)&id, sizeof(id) } };
	struct description description = { 0 };
	size_t bytes;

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

static bool write_trace(void)
{
	static uint8_t trace[MAX_TRACE_BYTES];
	struct packer out = packer_over(trace, sizeof(trace));

	traffic_put_entries(&out);
	if (out.bytes > sizeof(trace))
		abort();
	for (size_t at = 0; at < out.bytes; at += FRAME_MAX_RAW_BYTES) {
		struct aux_place place = { at, .tid = UINT32_MAX, .kind = TRACE_HISI_PTT };
		uint8_t meta[AUX_PLACE_BYTES];

		aux_place_encode(&place, meta);
		if (!write_frame((struct frame){
			    { FRAME_AUX, .flags = FRAME_ENDS_COMMIT, .source = SOURCE },
			    .meta = { meta, sizeof(meta) },
			    .data = { trace + at, MIN(out.bytes - at, FRAME_MAX_RAW_BYTES) } }))
			return false;
	}
	return write_frame((struct frame){ .header = { FRAME_END, .time_ns = DURATION_NS } });
}

int main(void)
{
	scratch = malloc(codec_scratch_bytes(FRAME_MAX_RAW_BYTES));
	if (scratch && write_description() && write_trace() && fflush(stdout) == 0)
		return 0;
	perror("synthetic_trace: cannot write the trace");
	return 1;
}
