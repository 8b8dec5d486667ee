// SPDX-License-Identifier: MIT
#include "agent/desk/decode/task_names.h"

#include "proto/base/text.h"

#define KTHREADD 2 /* The parent of all other kernel threads. */
/* What lies between a map's start and its path in each kind of record. */
#define MMAP_TO_PATH_BYTES  16
#define MMAP2_TO_PATH_BYTES 48

static size_t way_of(const struct task_name *set, uint32_t tid)
{
	size_t way = 0;

	while (way < TASK_NAME_WAYS - 1 && set[way].tid != tid)
		way++;
	return way;
}

static void put_first(struct task_names *names, struct task_name name)
{
	struct task_name *set = names->sets[name.tid % TASK_NAME_SETS];

	memmove(set + 1, set, way_of(set, name.tid) * sizeof(*set));
	set[0] = name;
}

const char *task_name(struct task_names *names, uint32_t tid)
{
	struct task_name *set = names->sets[tid % TASK_NAME_SETS];
	size_t way = way_of(set, tid);

	if (!tid)
		return names->in_pid_namespace ? NULL : "swapper";
	if (set[way].tid != tid || !set[way].text[0])
		return NULL;
	if (way)
		put_first(names, set[way]);
	return set->text;
}

struct task_name *task_entry(struct task_names *names, uint32_t tid)
{
	struct task_name *set = names->sets[tid % TASK_NAME_SETS];
	size_t way = way_of(set, tid);

	if (way)
		put_first(names, set[way].tid == tid ? set[way] : (struct task_name){ .tid = tid });
	return set;
}

bool task_is_kernel_thread(const struct task_names *names, uint32_t tid)
{
	const struct task_name *set = names->sets[tid % TASK_NAME_SETS];
	const struct task_name *task = &set[way_of(set, tid)];

	return task->tid == tid && task->in_kernel;
}

static void learn_name(struct task_names *names, const struct perf_record *record)
{
	struct cursor body = cursor_over(record->body);
	uint32_t tid = (uint32_t)(take_u64(&body) >> 32); /* It follows the pid. */
	struct task_name *task;

	if (body.overrun)
		return;
	task = task_entry(names, tid);
	if (record->misc & PERF_RECORD_MISC_COMM_EXEC)
		*task = (struct task_name){ .tid = tid, .in_exec = true };
	memset(task->text, 0, sizeof(task->text));
	memcpy(task->text, body.at, MIN(body.left, sizeof(task->text) - 1));
}

static void learn_fork(struct task_names *names, const struct perf_record *record)
{
	struct task_name child = { 0 };
	struct task_change fork;
	const char *inherited;

	if (!perf_task_change_read(record->body, &fork))
		return;
	child.tid = fork.tid;
	inherited = task_name(names, fork.parent_tid);
	text_copy(child.text, sizeof(child.text), inherited ? inherited : "");
	/* With this flag, the record was made up for a task that may have run any program since. */
	if (!(record->misc & PERF_RECORD_MISC_FORK_EXEC))
		child.abi = task_entry(names, fork.parent_tid)->abi;
	child.in_kernel = fork.parent_tid == KTHREADD && !names->in_pid_namespace;
	put_first(names, child);
}

/* Only a 64-bit program has a map above 4 GiB, and only an ARM program has a [sigpage]. */
static void learn_map(struct task_names *names, const struct perf_record *record)
{
	static const char sigpage[] = "[sigpage]";
	struct cursor body = cursor_over(record->body);
	uint32_t pid = (uint32_t)take_u64(&body);
	uint64_t start = take_u64(&body);

	if ((record->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER)
		return;
	take_span(&body,
		  record->type == PERF_RECORD_MMAP ? MMAP_TO_PATH_BYTES : MMAP2_TO_PATH_BYTES);
	if (start > UINT32_MAX)
		task_entry(names, pid)->abi = ABI_64_BITS;
	else if (body.left >= sizeof(sigpage) && !memcmp(body.at, sigpage, sizeof(sigpage)))
		task_entry(names, pid)->abi = ABI_ARM_ON_ARM64;
}

void task_names_learn(struct task_names *names, const struct perf_record *record)
{
	if (record->type == PERF_RECORD_COMM)
		learn_name(names, record);
	else if (record->type == PERF_RECORD_FORK)
		learn_fork(names, record);
	else if (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2)
		learn_map(names, record);
}
