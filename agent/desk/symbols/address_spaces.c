// SPDX-License-Identifier: MIT
#include "agent/desk/symbols/address_spaces.h"

#include <stdlib.h>

void address_spaces_init(struct address_spaces *spaces)
{
	*spaces =
		(struct address_spaces){ .processes = KEYED_ROWS(struct process, MOST_PROCESSES) };
}

static struct process *process_of(struct address_spaces *spaces, uint32_t pid)
{
	struct process *process = keyed_rows_get(&spaces->processes, pid);

	spaces->overflowed |= spaces->processes.overflowed;
	spaces->out_of_memory |= spaces->processes.out_of_memory;
	return process;
}

static void drop_maps(struct address_spaces *spaces, struct process *process)
{
	if (process->list && !--process->list->users) {
		spaces->maps -= process->list->count;
		free(process->list);
	}
	process->list = NULL;
}

void address_spaces_free(struct address_spaces *spaces)
{
	struct process *processes = spaces->processes.rows;

	for (size_t i = 0; i < spaces->processes.count; i++)
		drop_maps(spaces, &processes[i]);
	keyed_rows_free(&spaces->processes);
}

/* The index of the first map that ends after the address. */
static size_t first_ending_after(const struct map_list *list, uint64_t address)
{
	size_t low = 0, high = list->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (list->maps[middle].end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Gives the process a list of its own, with room for a map that splits another. */
static struct map_list *list_to_change(struct address_spaces *spaces, struct process *process)
{
	struct map_list *old = process->list, *list;
	bool is_shared = old && old->users > 1;
	size_t count = old ? old->count : 0;

	if (count >= MOST_OWN_MAPS || spaces->maps >= MOST_MAPS) {
		spaces->overflowed = true;
		return NULL;
	}
	list = realloc(is_shared ? NULL : old, sizeof(*list) + (count + 2) * sizeof(*list->maps));
	spaces->out_of_memory |= !list;
	if (!list)
		return NULL;
	if (is_shared) {
		memcpy(list->maps, old->maps, count * sizeof(*list->maps));
		old->users--;
		spaces->maps += count;
	}
	list->version = ++spaces->versions;
	list->users = 1;
	list->count = count;
	return process->list = list;
}

void address_spaces_map(struct address_spaces *spaces, uint32_t pid, struct code_map map)
{
	struct process *process = map.start < map.end ? process_of(spaces, pid) : NULL;
	struct map_list *list = process ? list_to_change(spaces, process) : NULL;
	struct code_map parts[3];
	size_t first, after, count = 0;

	if (!list) {
		/* The old maps would now give wrong names. */
		if (process)
			drop_maps(spaces, process);
		return;
	}
	after = first = first_ending_after(list, map.start);
	while (after < list->count && list->maps[after].start < map.end)
		after++;
	if (first < after && list->maps[first].start < map.start) {
		parts[count] = list->maps[first];
		parts[count++].end = map.start;
	}
	if (map.image)
		parts[count++] = map;
	if (first < after && list->maps[after - 1].end > map.end) {
		parts[count] = list->maps[after - 1];
		parts[count].offset += map.end - parts[count].start;
		parts[count++].start = map.end;
	}
	memmove(list->maps + first + count, list->maps + after,
		(list->count - after) * sizeof(map));
	memcpy(list->maps + first, parts, count * sizeof(map));
	list->count += count - (after - first);
	spaces->maps += count - (after - first);
}

void address_spaces_fork(struct address_spaces *spaces, uint32_t pid, uint32_t parent_pid,
			 uint64_t time_ns)
{
	struct process *child = process_of(spaces, pid);
	const struct process *parent = address_spaces_find(spaces, parent_pid);

	if (!child)
		return;
	drop_maps(spaces, child);
	*child = (struct process){ pid, parent ? parent->list : NULL, time_ns, 0 };
	if (child->list)
		child->list->users++;
}

void address_spaces_exec(struct address_spaces *spaces, uint32_t pid)
{
	struct process *process = keyed_rows_find(&spaces->processes, pid);

	if (!process)
		return;
	drop_maps(spaces, process);
	process->other_threads = 0;
}

void address_spaces_start_thread(struct address_spaces *spaces, uint32_t pid)
{
	struct process *process = process_of(spaces, pid);

	if (process)
		process->other_threads++;
}

void address_spaces_end_thread(struct address_spaces *spaces, uint32_t pid)
{
	struct process *process = keyed_rows_find(&spaces->processes, pid);
	uint32_t *oldest = &spaces->ended[spaces->ends % ENDED_PROCESSES];

	if (!process || process->other_threads--)
		return;
	process = keyed_rows_find(&spaces->processes, *oldest);
	if (process && process->other_threads < 0)
		drop_maps(spaces, process);
	*oldest = pid;
	spaces->ends++;
}

const struct process *address_spaces_find(const struct address_spaces *spaces, uint32_t pid)
{
	return keyed_rows_find(&spaces->processes, pid);
}

const struct code_map *process_map_at(const struct process *process, uint64_t address)
{
	const struct map_list *list = process ? process->list : NULL;
	size_t index = list ? first_ending_after(list, address) : 0;

	return list && index < list->count && list->maps[index].start <= address
		       ? &list->maps[index]
		       : NULL;
}
