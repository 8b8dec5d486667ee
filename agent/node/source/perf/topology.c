// SPDX-License-Identifier: MIT
#include "agent/node/source/perf/topology.h"

#include <errno.h>
#include <stdlib.h>

#include "agent/base/line_reader.h"
#include "platform/fs/sysfs.h"
#include "platform/process/machine.h"
#include "proto/base/text.h"
#include "proto/perf/perf_abi.h"

#define CPU_FILE   "devices/system/cpu/cpu%d/topology/%s"
#define NODES	   "devices/system/node"
#define UNKNOWN_ID UINT32_MAX
#define LIST_SIZE  4096 /* The most that a file of sysfs usually holds. */
/* perf works out which fields a topology has from its length, and assumes this padding. */
#define STRING_ALIGN 64

#define MEMORY_TOPOLOGY_VERSION 1
#define MAX_MEMORY_BLOCKS	(1u << 20)

/*
 * A feature grows as sysfs is read. It cannot be measured first, since sysfs may change between two
 * readings.
 */
struct feature {
	struct description *description;
	uint32_t bit;
};

static void add_bytes(struct feature feature, const void *data, size_t bytes)
{
	description_append(feature.description, SECTION_PERF_FEATURE, feature.bit,
			   (struct span){ data, bytes });
}

static void add_u32(struct feature feature, uint32_t value)
{
	add_bytes(feature, &value, sizeof(value));
}

static void add_u64(struct feature feature, uint64_t value)
{
	add_bytes(feature, &value, sizeof(value));
}

static void add_string(struct feature feature, const char *text)
{
	static const uint8_t zeros[STRING_ALIGN];
	size_t length = strlen(text), padded = ROUND_UP(length + 1, STRING_ALIGN);

	add_u32(feature, (uint32_t)padded);
	add_bytes(feature, text, length);
	add_bytes(feature, zeros, padded - length);
}

static void add_cpu_list(struct feature feature, const struct cpu_set *cpus)
{
	char list[LIST_SIZE] = "";

	add_string(feature, cpu_set_text(cpus, list, sizeof(list)));
}

/* The value in the first line such as "label  : value", or "". It lies in the reader. */
static const char *find_value(struct line_reader *reader, const char *path, const char *label)
{
	const char *line, *at = NULL;

	line_reader_open(reader, path);
	while (!at && (line = line_reader_next(reader)))
		at = text_after(line, label);
	line_reader_close(reader);
	return at ? at + strspn(at, " \t:") : "";
}

static uint64_t read_kib(const char *meminfo, const char *label)
{
	struct line_reader reader;
	const char *value = find_value(&reader, meminfo, label);
	uint64_t kib = 0;

	take_number(&value, 10, &kib);
	return kib;
}

static void add_cpu_model(struct feature feature)
{
	struct line_reader reader;

	add_string(feature, find_value(&reader, "/proc/cpuinfo", "model name"));
}

/* A count, and then the list of each package, core or die, which all of its CPUs show alike. */
static void add_groups(struct feature feature, const struct cpu_set *online, const char *file)
{
	struct cpu_set seen = { 0 }, firsts = { 0 }, group;

	for_each_cpu(cpu, online) {
		if (cpu_set_has(&seen, cpu) || sysfs_cpus(&group, CPU_FILE, cpu, file))
			continue;
		cpu_set_add(&firsts, cpu);
		for_each_cpu(member, &group)
			cpu_set_add(&seen, member);
	}
	add_u32(feature, (uint32_t)cpu_set_count(&firsts));
	for_each_cpu(cpu, &firsts) {
		if (sysfs_cpus(&group, CPU_FILE, cpu, file))
			group = (struct cpu_set){ 0 };
		add_cpu_list(feature, &group);
	}
}

static uint32_t read_id(int cpu, const char *file)
{
	uint64_t id;

	return sysfs_number(&id, CPU_FILE, cpu, file) ? UNKNOWN_ID : (uint32_t)id;
}

static void add_cpus(struct feature feature, const struct cpu_set *online, int count,
		     const char *arch)
{
	/*
	 * Except on arm64, perf takes a package number above the count of CPUs for damage. The
	 * AST2600's two CPUs are in package 15.
	 */
	uint32_t highest_package = strcmp(arch, "aarch64") ? (uint32_t)count : UINT32_MAX;

	add_groups(feature, online, "core_siblings_list");
	add_groups(feature, online, "thread_siblings_list");
	for (int cpu = 0; cpu < count; cpu++) {
		uint32_t package = read_id(cpu, "physical_package_id");

		add_u32(feature, read_id(cpu, "core_id"));
		add_u32(feature, package <= highest_package ? package : UNKNOWN_ID);
	}
	/*
	 * The dies are written even if there are none, or in a pipe perf would take the record's
	 * padding for them.
	 */
	add_groups(feature, online, "die_cpus_list");
	for (int cpu = 0; cpu < count; cpu++)
		add_u32(feature, read_id(cpu, "die_id"));
}

static void add_node(struct feature feature, int node, const char *meminfo,
		     const struct cpu_set *cpus)
{
	add_u32(feature, (uint32_t)node);
	add_u64(feature, read_kib(meminfo, "MemTotal:"));
	add_u64(feature, read_kib(meminfo, "MemFree:"));
	add_cpu_list(feature, cpus);
}

static void add_nodes(struct feature feature, const struct cpu_set *online)
{
	struct cpu_set nodes, cpus;
	char meminfo[PATH_MAX];

	/* A kernel without NUMA has one node in effect, and perf c2c needs to be told so. */
	if (sysfs_cpus(&nodes, NODES "/online")) {
		add_u32(feature, 1);
		add_node(feature, 0, "/proc/meminfo", online);
		return;
	}
	add_u32(feature, (uint32_t)cpu_set_count(&nodes));
	for_each_cpu(node, &nodes) {
		if (sysfs_cpus(&cpus, NODES "/node%d/cpulist", node))
			cpus = (struct cpu_set){ 0 };
		cpu_set_intersect(&cpus, online);
		path_format(meminfo, "%s/" NODES "/node%d/meminfo", sysfs_root(), node);
		add_node(feature, node, meminfo, &cpus);
	}
}

void describe_topology(struct description *description, const char *arch)
{
	struct feature counts = { description, PERF_FEATURE_NRCPUS };
	struct cpu_set online, present;
	int count = 0;

	machine_online_cpus(&online);
	if (sysfs_cpus(&present, "devices/system/cpu/present"))
		present = online;
	for_each_cpu(cpu, &present)
		count = cpu + 1;
	add_u32(counts, (uint32_t)count);
	add_u32(counts, (uint32_t)cpu_set_count(&online));
	add_cpu_model((struct feature){ description, PERF_FEATURE_CPUDESC });
	add_u64((struct feature){ description, PERF_FEATURE_TOTAL_MEM },
		read_kib("/proc/meminfo", "MemTotal:"));
	add_cpus((struct feature){ description, PERF_FEATURE_CPU_TOPOLOGY }, &online, count, arch);
	add_nodes((struct feature){ description, PERF_FEATURE_NUMA_TOPOLOGY }, &online);
}

/* A node's folder has a link "memoryN" for each of its blocks, and perf wants a bit for each. */
static void add_blocks(struct feature feature, int node, uint8_t *bitmap)
{
	uint64_t block, bits = 0;
	struct folder folder;
	const char *name;
	size_t bytes;

	sysfs_folder(&folder, NODES "/node%d", node);
	while ((name = folder_next(&folder))) {
		if (!starts_with(name, "memory") || parse_number(name + strlen("memory"), &block) ||
		    block >= MAX_MEMORY_BLOCKS)
			continue;
		bitmap[block / CHAR_BIT] |= (uint8_t)(1 << block % CHAR_BIT);
		bits = MAX(bits, block + 1);
	}
	folder_close(&folder);
	bytes = (size_t)ROUND_UP(bits, CHAR_BIT * sizeof(uint64_t)) / CHAR_BIT;
	add_u64(feature, (uint64_t)node);
	add_u64(feature, bits);
	add_u64(feature, bits); /* The bitmap has a length of its own. */
	add_bytes(feature, bitmap, bytes);
	memset(bitmap, 0, bytes);
}

void describe_memory_blocks(struct description *description)
{
	struct feature feature = { description, PERF_FEATURE_MEM_TOPOLOGY };
	char text[32];
	const char *digits = text;
	struct cpu_set nodes;
	uint64_t block_bytes;
	uint8_t *bitmap;

	if (sysfs_text(text, sizeof(text), "devices/system/memory/block_size_bytes") ||
	    take_number(&digits, 16, &block_bytes) || sysfs_cpus(&nodes, NODES "/online"))
		return;
	bitmap = calloc(MAX_MEMORY_BLOCKS / CHAR_BIT, 1);
	if (!bitmap) {
		description->error = -ENOMEM;
		return;
	}
	add_u64(feature, MEMORY_TOPOLOGY_VERSION);
	add_u64(feature, block_bytes);
	add_u64(feature, cpu_set_count(&nodes));
	for_each_cpu(node, &nodes)
		add_blocks(feature, node, bitmap);
	free(bitmap);
}
