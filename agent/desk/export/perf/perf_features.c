// SPDX-License-Identifier: MIT
#include "agent/desk/export/perf/perf_features.h"

#include <stdio.h>
#include <stdlib.h>

#include "agent/desk/base/slice_info.h"
#include "agent/desk/export/perf/perf_attrs.h"
#include "agent/desk/export/perf/perf_log.h"
#include "agent/desk/export/perf/perf_vdso.h"
#include "platform/fs/file.h"
#include "proto/base/crc32c.h"
#include "proto/perf/live_record.h"
#include "proto/perf/perf_file.h"

#define BUILD_ID_SLOTS (2 * BUILD_IDS_MAX_FILES)
/* perf reads an entry's padded path into PATH_MAX bytes. */
#define BUILD_ID_PATH_SIZE  (PATH_MAX - PERF_FILE_ALIGN)
#define BUILD_ID_ENTRY_SIZE (PATH_MAX + 64)

#define COMPRESSION_ZSTD 1
/*
 * perf decompresses each record into a buffer of this size. It stands in for the real size, which
 * was lost with the recording's features.
 */
#define COMPRESSION_BUFFER_BYTES ((uint32_t)16 << 20)

struct span perf_feature(const struct perf_features *features, uint32_t bit)
{
	struct span derived = description_find(&features->derived, SECTION_PERF_FEATURE, bit);

	if (derived.data)
		return derived;
	return description_find(&features->capture->description, SECTION_PERF_FEATURE, bit);
}

static void supply(struct perf_features *features, uint32_t bit,
		   void (*put)(struct packer *packer, const void *context), const void *context)
{
	if (!perf_feature(features, bit).data)
		description_pack(&features->derived, SECTION_PERF_FEATURE, bit, put, context);
}

static void put_string(struct packer *packer, const void *text)
{
	put_text(packer, text);
}

static void put_event_names(struct packer *packer, const void *context)
{
	const struct perf_features *features = context;
	const struct event_table *table = &features->capture->events;

	put_u32(packer, (uint32_t)table->event_count);
	put_u32(packer, PERF_ATTR_SIZE_PORTABLE);
	for (size_t i = 0; i < table->event_count; i++) {
		const struct event_entry *event = &table->events[i];

		perf_put_event_attr(packer, features->capture, event, features->shared_fields);
		put_u32(packer, (uint32_t)(event->ids.bytes / sizeof(uint64_t)));
		put_text(packer, event->name);
		put_bytes(packer, event->ids.data, event->ids.bytes);
	}
}

static void put_compression(struct packer *packer, const void *unused)
{
	(void)unused;
	put_u32(packer, 0); /* Version. */
	put_u32(packer, COMPRESSION_ZSTD);
	put_u32(packer, 1); /* Level. */
	put_u32(packer, 1); /* Ratio. */
	put_u32(packer, COMPRESSION_BUFFER_BYTES);
}

static void add_build_id_entry(struct perf_features *features, struct span entry)
{
	struct span table = perf_feature(features, PERF_FEATURE_BUILD_ID);
	uint32_t slot = crc32c(0, entry.data, entry.bytes) % BUILD_ID_SLOTS;

	for (; features->build_id_slots[slot]; slot = (slot + 1) % BUILD_ID_SLOTS) {
		size_t at = features->build_id_slots[slot] - 1;

		if (at + entry.bytes <= table.bytes &&
		    !memcmp(table.data + at, entry.data, entry.bytes))
			return;
	}
	if (features->build_ids == BUILD_IDS_MAX_FILES || table.bytes > BUILD_IDS_MAX_BYTES) {
		say("the table of build ids is full; later files have theirs in their map records alone");
		features->build_ids_full = true;
		return;
	}
	/* The capture's own entries, the kernel's among them, stay first. */
	if (!features->build_ids++)
		description_append(&features->derived, SECTION_PERF_FEATURE, PERF_FEATURE_BUILD_ID,
				   table);
	description_append(&features->derived, SECTION_PERF_FEATURE, PERF_FEATURE_BUILD_ID, entry);
	features->build_id_slots[slot] = (uint32_t)table.bytes + 1;
}

static void add_build_id(struct perf_features *features, uint16_t cpu_mode,
			 const struct build_id *id, const char *path)
{
	uint8_t storage[BUILD_ID_ENTRY_SIZE];
	struct packer entry = packer_over(storage, sizeof(storage));

	perf_put_build_id(&entry, cpu_mode, id, path);
	add_build_id_entry(features, packer_span(&entry));
}

static void put_command_line(struct packer *packer, const void *context)
{
	const struct capture *capture = context;
	const struct description *description = &capture->description;
	struct slice_info info = slice_info_of(capture);
	uint8_t storage[2 * sizeof(info)];
	struct packer slice = packer_over(storage, sizeof(storage));

	/* perf.data has no place for a FRAME_TLP_PLACES. */
	if (info.flags & SLICE_SOME_TLPS)
		info.flags |= SLICE_UNPAIRED | SLICE_UNTIMED;
	if (info.is_slice)
		slice_info_put(&slice, &info);
	perf_command_line_put(packer, description_find(description, SECTION_COMMAND_LINE, 0),
			      description_find(description, SECTION_FILTERS, 0),
			      packer_span(&slice));
}

static void put_one_node(struct packer *packer, const void *cpu_count)
{
	char cpus[sizeof("0-4294967295")];

	snprintf(cpus, sizeof(cpus), "0-%u", *(const uint32_t *)cpu_count - 1);
	put_u32(packer, 1);
	put_u32(packer, 0);			 /* Its number. */
	put_zeros(packer, 2 * sizeof(uint64_t)); /* Its memory, and how much of that is free. */
	put_text(packer, cpus);
}

/* The first release recorded no topology, and without a node perf c2c does not open a file. */
static void supply_node(struct perf_features *features)
{
	const struct event_table *table = &features->capture->events;
	struct cursor counts = cursor_over(perf_feature(features, PERF_FEATURE_NRCPUS));
	uint32_t cpu_count = take_u32(&counts);
	uint64_t fields = 0;

	for (size_t i = 0; i < table->event_count; i++)
		fields |= perf_attr_from(table->events[i].attr).sample_type;
	if (!(fields & PERF_SAMPLE_DATA_SRC) || !cpu_count ||
	    perf_feature(features, PERF_FEATURE_NUMA_TOPOLOGY).data)
		return;
	say("%s does not list its NUMA nodes, so perf c2c will show every CPU in node 0",
	    features->capture->name);
	supply(features, PERF_FEATURE_NUMA_TOPOLOGY, put_one_node, &cpu_count);
}

/*
 * Adds the features that perf record always writes. A replay does not get them, as it keeps just
 * those of its recording.
 */
static void supply_live_features(struct perf_features *features)
{
	const struct capture *capture = features->capture;
	struct build_id vdso;

	supply(features, PERF_FEATURE_VERSION, put_string, capture->identity.tool);
	supply(features, PERF_FEATURE_CMDLINE, put_command_line, capture);
	/* perf data convert crashes if one of these is absent, though not if it is empty. */
	supply(features, PERF_FEATURE_CPUDESC, put_string, "");
	supply(features, PERF_FEATURE_CPUID, put_string, "");
	supply_node(features);
	if (perf_vdso_build_id(capture, &vdso))
		add_build_id(features, PERF_RECORD_MISC_USER, &vdso, VDSO_NAME);
}

enum status perf_features_init(struct perf_features *features, const struct capture *capture)
{
	const struct identity *identity = &capture->identity;
	struct span formats = description_find(&capture->description, SECTION_PERF_FEATURE,
					       PERF_FEATURE_TRACING_DATA);

	*features = (struct perf_features){ .capture = capture,
					    .shared_fields = perf_shared_fields(capture) };
	if (event_with_id(&capture->events, LOG_EVENT_ID) && identity->origin == ORIGIN_LIVE)
		description_pack(&features->derived, SECTION_PERF_FEATURE,
				 PERF_FEATURE_TRACING_DATA, perf_log_put_tracing_data, &formats);
	/*
	 * perf uses this feature to find the byte order of the feature bitmap, so it is written
	 * even if it is empty.
	 */
	supply(features, PERF_FEATURE_HOSTNAME, put_string, identity->host);
	if (identity->kernel[0])
		supply(features, PERF_FEATURE_OSRELEASE, put_string, identity->kernel);
	if (identity->arch[0])
		supply(features, PERF_FEATURE_ARCH, put_string, identity->arch);
	if (capture->events.events->name[0])
		supply(features, PERF_FEATURE_EVENT_DESC, put_event_names, features);
	if (slice_info_of(capture).is_slice)
		supply(features, PERF_FEATURE_CMDLINE, put_command_line, capture);
	features->build_id_slots = calloc(BUILD_ID_SLOTS, sizeof(uint32_t));
	if (features->build_id_slots && identity->origin == ORIGIN_LIVE)
		supply_live_features(features);
	if (!features->build_id_slots || features->derived.error)
		return fail("out of memory");
	return STATUS_OK;
}

void perf_features_free(struct perf_features *features)
{
	description_free(&features->derived);
	free(features->build_id_slots);
}

static void notice_map(struct perf_features *features, const struct perf_record *record)
{
	struct build_id id;
	const char *path = perf_map_build_id(record, &id);

	if (path && strlen(path) < BUILD_ID_PATH_SIZE && !features->build_ids_full)
		add_build_id(features, record->misc & PERF_RECORD_MISC_CPUMODE_MASK, &id, path);
}

static void notice_sample(struct perf_features *features, uint64_t time_ns)
{
	if (time_ns && (!features->first_sample_ns || time_ns < features->first_sample_ns))
		features->first_sample_ns = time_ns;
	features->last_sample_ns = MAX(features->last_sample_ns, time_ns);
}

void perf_features_notice(struct perf_features *features, struct span records)
{
	bool live = features->capture->identity.origin == ORIGIN_LIVE;
	struct cursor cursor = cursor_over(records);
	struct perf_record record;

	while (perf_record_take(&cursor, &record)) {
		if (record.type == PERF_RECORD_MMAP2 && live)
			notice_map(features, &record);
		if (record.type == PERF_RECORD_SAMPLE && live)
			notice_sample(features, live_record_time_ns(&record));
		/*
		 * An unfinished recording has no features, but perf needs this one to decompress
		 * its records.
		 */
		if (record.type == PERF_RECORD_COMPRESSED || record.type == PERF_RECORD_COMPRESSED2)
			supply(features, PERF_FEATURE_COMPRESSED, put_compression, NULL);
	}
}

static void put_sample_times(struct packer *packer, const void *context)
{
	const struct perf_features *features = context;

	put_u64(packer, features->first_sample_ns);
	put_u64(packer, features->last_sample_ns);
}

void perf_features_finish(struct perf_features *features)
{
	if (features->last_sample_ns)
		supply(features, PERF_FEATURE_SAMPLE_TIME, put_sample_times, features);
}
