// SPDX-License-Identifier: MIT
#include "agent/desk/export/slice/needed_tasks.h"

#include "agent/desk/symbols/address_spaces.h"
#include "agent/desk/symbols/map_records.h"
#include "agent/desk/symbols/symbols.h"

#define MOST_TASKS	   (((uint32_t)1 << 22) + 1) /* Every id that Linux has, and KERNEL_PID. */
#define LINKS_MEMORY_BYTES ((size_t)4 << 20)
/* Where the path starts in the body of each kind of map record. */
#define MMAP_PATH_AT  32
#define MMAP2_PATH_AT 64

/* Each record is linked to the one that it builds on. Links are numbered from 1, and 0 is none. */
struct link {
	uint64_t position;
	uint64_t before;
	uint64_t path_key; /* 0 unless it is a map. */
};

/* These are the newest links of three chains. A chain that has been marked starts anew. */
struct task {
	uint64_t id;
	uint64_t name, maps;
	uint64_t birth; /* The fork alone, which tells a kernel thread from others. */
	bool is_needed;
};

void needed_tasks_init(struct needed_tasks *needed, struct marks *marks)
{
	*needed = (struct needed_tasks){ .marks = marks,
					 .tasks = KEYED_ROWS(struct task, MOST_TASKS),
					 .links.memory_bytes = LINKS_MEMORY_BYTES,
					 .paths = KEYED_ROWS(uint64_t, MOST_BINARIES) };
}

void needed_tasks_free(struct needed_tasks *needed)
{
	keyed_rows_free(&needed->tasks);
	keyed_rows_free(&needed->paths);
	spill_free(&needed->links);
}

static uint64_t add_link(struct needed_tasks *needed, struct link link)
{
	spill_append(&needed->links, &link, sizeof(link));
	return needed->links.bytes / sizeof(link);
}

static struct task task_of(const struct needed_tasks *needed, uint32_t id)
{
	const struct task *task = keyed_rows_find(&needed->tasks, id);

	return task ? *task : (struct task){ .id = id };
}

static void store_task(struct needed_tasks *needed, struct task task)
{
	struct task *row = keyed_rows_get(&needed->tasks, task.id);

	if (row)
		*row = task;
}

static void learn_name(struct needed_tasks *needed, const struct perf_record *record,
		       uint64_t position)
{
	struct cursor body = cursor_over(record->body);
	uint32_t pid = take_u32(&body);
	struct task task = task_of(needed, take_u32(&body));

	task.name = add_link(needed, (struct link){ .position = position });
	store_task(needed, task);
	if (!(record->misc & PERF_RECORD_MISC_COMM_EXEC))
		return;
	/* A new program does away with the maps. */
	task = task_of(needed, pid);
	task.maps = add_link(needed, (struct link){ .position = position });
	store_task(needed, task);
}

static void learn_fork(struct needed_tasks *needed, const struct perf_record *record,
		       uint64_t position)
{
	struct task_change fork;
	struct task child;

	perf_task_change_read(record->body, &fork);
	child = task_of(needed, fork.tid);
	child.is_needed = false;
	child.birth = add_link(needed, (struct link){ .position = position });
	child.name = add_link(needed,
			      (struct link){ position, task_of(needed, fork.parent_tid).name, 0 });
	/* That flag marks a process that ran before the capture. Its own maps follow. */
	if (fork.tid == fork.pid && !(record->misc & PERF_RECORD_MISC_FORK_EXEC))
		child.maps =
			add_link(needed, (struct link){ position,
							task_of(needed, fork.parent_pid).maps, 0 });
	store_task(needed, child);
}

/* Only a process's end matters, because it lets a reader free the maps. */
static void learn_exit(struct needed_tasks *needed, const struct perf_record *record,
		       uint64_t position)
{
	struct task_change exit;

	perf_task_change_read(record->body, &exit);
	if (exit.tid == exit.pid && task_of(needed, exit.pid).is_needed)
		marks_set(needed->marks, position);
}

static uint64_t path_key_of(const struct perf_record *record)
{
	struct cursor body = cursor_over(record->body);
	const char *path;

	take_span(&body, record->type == PERF_RECORD_MMAP ? MMAP_PATH_AT : MMAP2_PATH_AT);
	path = take_last_text(&body);
	return path && record->type != PERF_RECORD_KSYMBOL ? key_of_text(path) : 0;
}

static void learn_map(struct needed_tasks *needed, const struct perf_record *record,
		      uint64_t position)
{
	struct cursor body = cursor_over(record->body);
	struct task task =
		task_of(needed, record->type == PERF_RECORD_KSYMBOL ? KERNEL_PID : take_u32(&body));

	task.maps = add_link(needed, (struct link){ position, task.maps, path_key_of(record) });
	store_task(needed, task);
}

void needed_tasks_learn(struct needed_tasks *needed, const struct perf_record *record,
			uint64_t position)
{
	if (record->type == PERF_RECORD_COMM)
		learn_name(needed, record, position);
	else if (record->type == PERF_RECORD_FORK)
		learn_fork(needed, record, position);
	else if (record->type == PERF_RECORD_EXIT)
		learn_exit(needed, record, position);
	else
		learn_map(needed, record, position);
}

/* It cuts the chain as it goes, so that the children of one parent do not each walk all of it. */
static void mark_chain(struct needed_tasks *needed, uint64_t *newest)
{
	while (*newest) {
		uint64_t at = (*newest - 1) * sizeof(struct link);
		struct link link;

		spill_read_at(&needed->links, at, &link, sizeof(link));
		marks_set(needed->marks, link.position);
		if (link.path_key)
			keyed_rows_get(&needed->paths, link.path_key);
		*newest = link.before;
		link.before = 0;
		spill_write_at(&needed->links, at, &link, sizeof(link));
	}
}

static void mark_task(struct needed_tasks *needed, uint32_t id)
{
	struct task *task = keyed_rows_find(&needed->tasks, id);

	if (!task)
		return;
	task->is_needed = true;
	mark_chain(needed, &task->birth);
	mark_chain(needed, &task->name);
	mark_chain(needed, &task->maps);
}

void needed_tasks_mark(struct needed_tasks *needed, uint32_t pid, uint32_t tid)
{
	mark_task(needed, tid);
	mark_task(needed, pid);
	mark_task(needed, KERNEL_PID);
}

bool needed_tasks_has_path(const struct needed_tasks *needed, const char *path)
{
	return keyed_rows_find(&needed->paths, key_of_text(path));
}

enum status needed_tasks_status(const struct needed_tasks *needed)
{
	if (needed->tasks.out_of_memory || needed->paths.out_of_memory)
		return fail("out of memory for the tasks of the slice");
	if (needed->tasks.overflowed || needed->paths.overflowed)
		return fail("a slice can follow at most %u tasks and %u files", MOST_TASKS - 1,
			    MOST_BINARIES);
	return needed->links.failed ? STATUS_FAILED : STATUS_OK;
}
