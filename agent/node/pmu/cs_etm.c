// SPDX-License-Identifier: MIT
/* Arm CoreSight instruction trace: ETMv3 and PTM, ETMv4, and ETE. */
#include <errno.h>
#include <stdlib.h>

#include "agent/node/plan/pmu.h"
#include "agent/node/plan/terms.h"
#include "agent/node/pmu/address_filter.h"
#include "platform/fs/sysfs.h"
#include "proto/codec/trace_kind.h"
#include "proto/perf/etm_info.h"

#define PMU	 "cs_etm"
#define FOLDER	 SYSFS_PMUS "/" PMU
#define FLUSH_NS (100 * NS_PER_MS)

#define DEVARCH_VERSION_AND_PART 0xffff
#define DEVARCH_ETE		 0x5a13
#define MOST_WORDS_PER_CPU	 12

static bool owns(const char *pmu)
{
	return !strcmp(pmu, PMU);
}

static void explain_absence(void)
{
	hint("it needs CoreSight units that the firmware describes, and their drivers: sudo modprobe -a coresight-etm4x coresight-funnel coresight-replicator coresight-tmc");
}

static bool is_v3(int cpu)
{
	return !sysfs_has(FOLDER "/cpu%d/trcidr/trcidr0", cpu);
}

static void set_defaults(const struct plan *plan, struct event *event)
{
	struct cpu_set traced = { 0 };

	for_each_cpu(cpu, &event->cpus)
		if (sysfs_has(FOLDER "/cpu%d", cpu))
			cpu_set_add(&traced, cpu);
	if (cpu_set_count(&traced))
		event->cpus = traced;
	/* perf needs these to order the CPUs and name the threads. The ETMv3 driver refuses one. */
	event_set_term(event, "timestamp", !plan->per_thread);
	event_set_term(event, "contextid", !plan->per_thread && !is_v3(cpu_set_next(&traced, -1)));
	/*
	 * Unless told otherwise, the kernel prefers a CPU's own TRBE, which delivers as it fills.
	 */
	for_each_cpu(cpu, &event->cpus)
		if (!sysfs_has(FOLDER "/sinks/trbe%d", cpu))
			event->flush_ns = FLUSH_NS;
}

static void list_sinks(char *list, size_t list_size)
{
	struct folder sinks;
	const char *name;

	sysfs_folder(&sinks, FOLDER "/sinks");
	while ((name = folder_next(&sinks)))
		list_append(list, list_size, name);
	folder_close(&sinks);
}

static void hint_sinks(void)
{
	char sinks[256] = "";

	list_sinks(sinks, sizeof(sinks));
	if (sinks[0])
		hint("name one that the CPUs reach, as in cs_etm/@NAME/; this machine has %s",
		     sinks);
	else
		hint("this machine shows none; try: sudo modprobe -a coresight-tmc coresight-trbe");
}

static bool apply_term(struct event *event, const struct event_term *term, enum status *status)
{
	const char *sink = term->name + 1;
	uint64_t id;

	if (term->name[0] != '@')
		return false;
	if (sysfs_number(&id, FOLDER "/sinks/%s", sink)) {
		*status = misuse("%s: there is no sink \"%s\"", event->name, sink);
		hint_sinks();
		return true;
	}
	if (event_set_term(event, "sinkid", id))
		event->attr.config2 = id;
	event->flush_ns = starts_with(sink, "trbe") ? 0 : FLUSH_NS;
	return true;
}

static bool explain(const struct event *event, enum open_step step, int error)
{
	if (step == STEP_MAP_AUX && error == -ENOMEM) {
		say("%s: no CoreSight sink could take %s of trace", event->name,
		    size_text(event->aux_bytes).text);
		hint_sinks();
	} else if (step == STEP_FILTER && error == -EOPNOTSUPP) {
		say("%s: the driver cannot apply the filter \"%s\"", event->name, event->filter);
		hint("CoreSight takes either filter ranges, or start and stop points with no size");
	} else if (step == STEP_START && error == -EIO) {
		say("%s: the driver cannot start the trace, and does not say why", event->name);
		hint("another trace may hold the sink; for one made through sysfs: grep . /sys/bus/coresight/devices/*/enable_sink");
		hint("or the trace unit may lack what a term needs: try timestamp=0, and no branch_broadcast or contextid2");
	} else {
		return false;
	}
	return true;
}

/* The TRCCONFIGR that the driver makes of the attr, which perf's decoder must be given. */
static uint64_t configuration_register(const struct event *event)
{
	static const struct {
		uint8_t config_bit, register_bit;
	} bits[] = {
		{ 8, 3 },		/* Branch broadcast. */
		{ 12, 4 },		/* Cycle counts. */
		{ 14, 6 },		/* The process id in CONTEXTIDR_EL1, */
		{ 15, 7 },		/* or in CONTEXTIDR_EL2, which takes two bits. */
		{ 15, 15 }, { 29, 12 }, /* The return stack. */
	};
	const unsigned int timestamp_bit = 11;
	uint64_t value = event_get_term(event, "timestamp") ? PERF_BIT(timestamp_bit) : 0;

	for (size_t i = 0; i < ARRAY_SIZE(bits); i++)
		if (event->attr.config & PERF_BIT(bits[i].config_bit))
			value |= PERF_BIT(bits[i].register_bit);
	return value;
}

static uint64_t read_register(int cpu, const char *file, uint64_t fallback)
{
	uint64_t value;

	return sysfs_number(&value, FOLDER "/cpu%d/%s", cpu, file) ? fallback : value;
}

static void put_cpu(struct packer *info, const struct event *event, int cpu)
{
	static const char *const v3_files[] = { "mgmt/etmccer", "mgmt/etmidr" };
	/* Only ETE has the last. */
	static const char *const v4_files[] = {
		"trcidr/trcidr0", "trcidr/trcidr1",	"trcidr/trcidr2",
		"trcidr/trcidr8", "mgmt/trcauthstatus", "mgmt/trcdevarch",
	};
	bool v3 = is_v3(cpu);
	bool ete = (read_register(cpu, "mgmt/trcdevarch", 0) & DEVARCH_VERSION_AND_PART) ==
		   DEVARCH_ETE;
	size_t files = v3 ? ARRAY_SIZE(v3_files) : ARRAY_SIZE(v4_files) - !ete;

	put_u64(info, v3 ? ETM_MAGIC_V3 : ete ? ETM_MAGIC_ETE : ETM_MAGIC_V4);
	put_u64(info, (uint64_t)cpu);
	put_u64(info, 2 + files + !v3);
	put_u64(info, v3 ? event->attr.config : configuration_register(event));
	/* The kernel announces the real one only once it traces, and the export puts that in. */
	put_u64(info, ETM_USUAL_TRACE_ID(cpu));
	for (size_t i = 0; i < files; i++)
		put_u64(info, read_register(cpu, v3 ? v3_files[i] : v4_files[i], 0));
	if (!v3)
		put_u64(info, read_register(cpu, "ts_source", UINT64_MAX));
}

static enum status describe(const struct plan *plan, const struct event *first,
			    struct description *description)
{
	size_t cpus = cpu_set_count(&first->cpus);
	size_t capacity = (1 + cpus) * MOST_WORDS_PER_CPU * sizeof(uint64_t);
	struct packer info;

	(void)plan;
	if (capacity > PERF_RECORD_MAX_BYTES)
		return misuse(
			"%s: perf cannot describe the trace of %zu CPUs; choose fewer with -C",
			first->name, cpus);
	info = packer_over(malloc(capacity), capacity);
	if (!info.storage)
		return fail("out of memory");
	put_u64(&info, ETM_INFO_VERSION);
	put_u64(&info, (uint64_t)first->attr.type << 32 | cpus);
	put_u64(&info, false); /* A snapshot. */
	for_each_cpu(cpu, &first->cpus)
		put_cpu(&info, first, cpu);
	describe_auxtrace_info(description, TRACE_CS_ETM, packer_span(&info));
	free(info.storage);
	return STATUS_OK;
}

static const struct aux_rules aux = {
	.trace_kind = TRACE_CS_ETM,
	.default_bytes = 4 * MIB,
	.needs_switches = true,
	.truncates_failed_start = true,
	.omission =
		"a TRBE misses some trace each time that it fills its part of the AUX area; a larger --aux-size makes that rarer",
	.resolve_filter = address_filter_resolve,
};

const struct pmu_row cs_etm_row = {
	.name = PMU,
	.aux = &aux,
	.owns = owns,
	.explain_absence = explain_absence,
	.set_defaults = set_defaults,
	.apply_term = apply_term,
	.explain = explain,
	.describe = describe,
};
