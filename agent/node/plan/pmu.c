// SPDX-License-Identifier: MIT
#include "agent/node/plan/pmu.h"

#include "board.h"
#include "platform/fs/sysfs.h"
#include "proto/perf/perf_record.h"

#define DECLARE(name) extern const struct pmu_row name##_row;
#define ADDRESS(name) &name##_row,

BOARD_PMUS(DECLARE)
const struct pmu_row *const pmu_rows[] = { BOARD_PMUS(ADDRESS) NULL };

const struct pmu_row *pmu_row_of(const char *pmu)
{
	for_each_row(row)
		if (row->owns && row->owns(pmu))
			return row;
	return NULL;
}

int pmu_cpus(const char *pmu, struct cpu_set *cpus)
{
	int error = sysfs_cpus(cpus, SYSFS_PMUS "/%s/cpus", pmu);

	return error ? sysfs_cpus(cpus, SYSFS_PMUS "/%s/cpumask", pmu) : 0;
}

bool pmu_meets_cpus(const char *pmu, const struct cpu_set *cpus)
{
	struct cpu_set covered;

	if (pmu_cpus(pmu, &covered))
		return true;
	cpu_set_intersect(&covered, cpus);
	return cpu_set_count(&covered);
}

bool pmu_next(char pmu[PMU_NAME_SIZE])
{
	char least[PMU_NAME_SIZE] = "";
	struct folder folder;
	const char *name;

	sysfs_folder(&folder, SYSFS_PMUS);
	while ((name = folder_next(&folder)))
		if (strlen(name) < PMU_NAME_SIZE && strverscmp(name, pmu) > 0 &&
		    (!least[0] || strverscmp(name, least) < 0))
			text_copy(least, sizeof(least), name);
	folder_close(&folder);
	text_copy(pmu, PMU_NAME_SIZE, least);
	return pmu[0];
}

struct auxtrace_info {
	uint32_t trace_kind;
	struct span words;
};

static void put_auxtrace_info(struct packer *packer, const void *context)
{
	const struct auxtrace_info *info = context;
	size_t mark = perf_record_begin(packer, PERF_RECORD_AUXTRACE_INFO, 0);

	put_u64(packer, info->trace_kind);
	put_bytes(packer, info->words.data, info->words.bytes);
	perf_record_end(packer, mark);
}

void describe_auxtrace_info(struct description *description, uint32_t trace_kind, struct span words)
{
	description_pack(description, SECTION_PERF_PRELUDE, trace_kind, put_auxtrace_info,
			 &(struct auxtrace_info){ trace_kind, words });
}
