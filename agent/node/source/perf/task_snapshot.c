// SPDX-License-Identifier: MIT
#include "agent/node/source/perf/task_snapshot.h"

#include <stdio.h>

#include "platform/fs/procfs.h"
#include "platform/perf/bpf.h"
#include "proto/base/text.h"
#include "proto/perf/elf_file.h"

#define LARGEST_RECORD_BYTES (sizeof(struct line_reader) + 256)
#define ELF_PAGE_BYTES	     4096
#define KERNEL_PID	     UINT32_MAX

/* The PROT_ and MAP_ values that an MMAP2 record holds. */
enum {
	MAY_READ = 1,
	MAY_WRITE = 2,
	MAY_EXECUTE = 4
};
enum {
	IS_SHARED = 1,
	IS_PRIVATE = 2
};

/* A process, by its id in our namespace and by the number of its folder in /proc. */
struct process {
	uint32_t pid;
	int number;
};

struct task {
	uint32_t pid, tid, parent;
	char name[TASK_NAME_SIZE];
};

struct mapping {
	uint64_t start, end, offset, major, minor, inode;
	const char *permissions, *path;
};

static void flush(struct task_snapshot *snapshot)
{
	struct piece piece = { .type = FRAME_RECORDS, .data = packer_span(&snapshot->records) };

	snapshot->counted_bytes += piece.data.bytes;
	if (piece.data.bytes && snapshot->recorder)
		recorder_add(snapshot->recorder, &piece);
	snapshot->records.bytes = 0;
}

/* Time 0 makes perf take a record at once, ahead of the samples that it holds back to sort. */
static void end_record(struct task_snapshot *snapshot, size_t mark, uint32_t pid, uint32_t tid)
{
	struct packer *out = &snapshot->records;

	perf_put_sample_id(out, COMMON_SAMPLE_TYPE, &(struct sample_id){ .pid = pid, .tid = tid });
	perf_record_end(out, mark);
	if (out->capacity - out->bytes < LARGEST_RECORD_BYTES)
		flush(snapshot);
}

static void put_kernel_map(struct task_snapshot *snapshot, const struct kernel_map *map,
			   uint64_t offset)
{
	struct packer *out = &snapshot->records;
	size_t mark = perf_record_begin(out, PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL);

	put_u32(out, KERNEL_PID);
	put_u32(out, 0);
	put_u64(out, map->start);
	put_u64(out, map->bytes);
	put_u64(out, offset);
	perf_put_string(out, map->name);
	end_record(snapshot, mark, KERNEL_PID, 0);
}

/* As the kernel names a function, but with the program's name where it has the function's own. */
static void put_bpf_function(struct task_snapshot *snapshot, const struct bpf_program *program,
			     size_t index)
{
	char tag[2 * BPF_TAG_BYTES + 1], name[sizeof("bpf_prog__") + sizeof(tag) + BPF_NAME_SIZE];
	const struct made_code code = { program->addresses[index], program->lengths[index], 0 };
	struct packer *out = &snapshot->records;
	size_t mark = perf_record_begin(out, PERF_RECORD_KSYMBOL, 0);

	hex_text(tag, (struct span){ program->tags[index], BPF_TAG_BYTES });
	snprintf(name, sizeof(name), "bpf_prog_%s%s%s", tag, program->name[0] ? "_" : "",
		 program->name);
	perf_put_made_code(out, &code, name);
	end_record(snapshot, mark, KERNEL_PID, 0);
}

static void put_bpf_programs(struct task_snapshot *snapshot)
{
	struct bpf_program program = { 0 };

	while (bpf_program_next(&program))
		for (size_t i = 0; i < program.function_count; i++)
			put_bpf_function(snapshot, &program, i);
}

void snapshot_of_kernel(struct task_snapshot *snapshot, const struct kernel_map *text)
{
	struct line_reader modules;
	struct kernel_map module;

	/* The offset is the symbol's address, from which perf undoes KASLR. */
	put_kernel_map(snapshot, text, text->start);
	line_reader_open(&modules, "/proc/modules");
	while (kernel_module_next(&modules, &module))
		if (module.start)
			put_kernel_map(snapshot, &module, 0);
	line_reader_close(&modules);
	put_bpf_programs(snapshot);
	flush(snapshot);
}

/* Reads "tid (name) state parent", where the name may hold anything. */
static bool read_task(struct task *task, const struct process *process, int number)
{
	uint32_t pid = process->pid, tid = (uint32_t)procfs_id_of(number);
	char path[64], text[1024], *open, *close;
	uint64_t parent = 0;

	snprintf(path, sizeof(path), "/proc/%d/task/%d/stat", process->number, number);
	if (!tid || path_read_text(path, text, sizeof(text)) < 0 || !(open = strchr(text, '(')) ||
	    !(close = strrchr(open, ')')))
		return false;
	*close++ = '\0';
	next_word(&close);
	parse_number(next_word(&close), &parent);
	*task = (struct task){ .pid = pid,
			       .tid = tid,
			       .parent = pid == tid ? (uint32_t)procfs_id_of((int)parent) : pid };
	text_copy(task->name, sizeof(task->name), open + 1);
	return true;
}

static void put_task(struct task_snapshot *snapshot, const struct process *process, int number)
{
	struct packer *out = &snapshot->records;
	struct task task;
	size_t mark;

	if (!read_task(&task, process, number))
		return;
	/* The flag keeps perf from copying the parent's maps. */
	mark = perf_record_begin(out, PERF_RECORD_FORK, PERF_RECORD_MISC_FORK_EXEC);
	put_u32(out, task.pid);
	put_u32(out, task.parent);
	put_u32(out, task.tid);
	put_u32(out, task.parent);
	put_u64(out, 0);
	end_record(snapshot, mark, task.pid, task.tid);

	mark = perf_record_begin(out, PERF_RECORD_COMM, 0);
	put_u32(out, task.pid);
	put_u32(out, task.tid);
	perf_put_string(out, task.name);
	end_record(snapshot, mark, task.pid, task.tid);
}

static bool parse_mapping(char *line, struct mapping *mapping)
{
	const char *range = next_word(&line), *offset, *device;

	mapping->permissions = next_word(&line);
	offset = next_word(&line);
	device = next_word(&line);
	if (parse_number(next_word(&line), &mapping->inode))
		return false;
	mapping->path = *line ? line : "//anon";
	return strlen(mapping->permissions) == strlen("rwxp") &&
	       !take_number(&range, 16, &mapping->start) && *range++ == '-' &&
	       !take_number(&range, 16, &mapping->end) &&
	       !take_number(&offset, 16, &mapping->offset) &&
	       !take_number(&device, 16, &mapping->major) && *device++ == ':' &&
	       !take_number(&device, 16, &mapping->minor);
}

/* Through the process's own root, which differs from ours in a container. */
static void read_build_id(int number, const struct mapping *mapping, struct build_id *id)
{
	uint8_t page[ELF_PAGE_BYTES];
	char path[PATH_MAX];
	ssize_t got;
	int fd;

	*id = (struct build_id){ 0 };
	if (path_format(path, "/proc/%d/root%s", number, mapping->path) ||
	    (fd = file_open_regular(path)) < 0)
		return;
	got = file_read(fd, page, sizeof(page));
	file_close(&fd);
	build_id_from_elf((struct span){ page, (size_t)MAX(got, 0) }, id);
}

static const struct build_id *build_id_of(struct task_snapshot *snapshot, int number,
					  const struct mapping *mapping)
{
	uint64_t device = mapping->major << 32 | mapping->minor;
	size_t slot = mapping->inode % SNAPSHOT_KNOWN_FILES;

	if (!mapping->inode)
		return NULL;
	if (snapshot->known_files[slot].inode != mapping->inode ||
	    snapshot->known_files[slot].device != device) {
		snapshot->known_files[slot].inode = mapping->inode;
		snapshot->known_files[slot].device = device;
		read_build_id(number, mapping, &snapshot->known_files[slot].id);
	}
	return snapshot->known_files[slot].id.size ? &snapshot->known_files[slot].id : NULL;
}

static void put_mapping(struct task_snapshot *snapshot, const struct process *process,
			const struct mapping *mapping)
{
	bool is_code = mapping->permissions[2] == 'x';
	const struct build_id *id =
		is_code ? build_id_of(snapshot, process->number, mapping) : NULL;
	struct packer *out = &snapshot->records;
	size_t mark = perf_record_begin(out, PERF_RECORD_MMAP2,
					PERF_RECORD_MISC_USER |
						(is_code ? 0 : PERF_RECORD_MISC_MMAP_DATA) |
						(id ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0));

	put_u32(out, process->pid);
	put_u32(out, process->pid);
	put_u64(out, mapping->start);
	put_u64(out, mapping->end - mapping->start);
	put_u64(out, mapping->offset);
	if (id) {
		put_u32(out, id->size);
		put_bytes(out, id->bytes, sizeof(id->bytes));
	} else {
		put_u32(out, (uint32_t)mapping->major);
		put_u32(out, (uint32_t)mapping->minor);
		put_u64(out, mapping->inode);
		put_u64(out, 0);
	}
	put_u32(out, (is_code ? MAY_EXECUTE : 0) | (mapping->permissions[0] == 'r' ? MAY_READ : 0) |
			     (mapping->permissions[1] == 'w' ? MAY_WRITE : 0));
	put_u32(out, mapping->permissions[3] == 's' ? IS_SHARED : IS_PRIVATE);
	perf_put_string(out, mapping->path);
	end_record(snapshot, mark, process->pid, process->pid);
}

static void put_mappings(struct task_snapshot *snapshot, const struct process *process,
			 bool with_data)
{
	struct line_reader maps;
	struct mapping mapping;
	char path[64], *line;

	snprintf(path, sizeof(path), "/proc/%d/maps", process->number);
	line_reader_open(&maps, path);
	while ((line = line_reader_next(&maps)))
		if (parse_mapping(line, &mapping) && (with_data || mapping.permissions[2] == 'x'))
			put_mapping(snapshot, process, &mapping);
	line_reader_close(&maps);
}

static void put_process(struct task_snapshot *snapshot, int pid, const struct perf_attr *sideband)
{
	const struct process process = { (uint32_t)pid, procfs_number_of(pid) };
	struct folder threads;
	int number;

	put_task(snapshot, &process, process.number);
	if (sideband->flags & ATTR_MMAP)
		put_mappings(snapshot, &process, sideband->flags & ATTR_MMAP_DATA);
	procfs_open_threads(&threads, pid);
	while ((number = procfs_next_number(&threads)))
		if (number != process.number)
			put_task(snapshot, &process, number);
	folder_close(&threads);
}

static void put_every_process(struct task_snapshot *snapshot, const struct perf_attr *sideband)
{
	struct folder processes;
	int number;

	folder_open(&processes, "/proc");
	while ((number = procfs_next_number(&processes))) {
		int pid = procfs_id_of(number);

		/* A process of a namespace beside ours has an id too, which here is another's. */
		if (pid && procfs_number_of(pid) == number)
			put_process(snapshot, pid, sideband);
		snapshot->between_tasks(snapshot->context);
	}
	folder_close(&processes);
}

void snapshot_of_tasks(struct task_snapshot *snapshot, const struct plan *plan)
{
	const struct plan_settings *settings = plan->settings;

	memset(snapshot->known_files, 0, sizeof(snapshot->known_files));
	if (settings->scope == SCOPE_CPUS) {
		put_every_process(snapshot, &plan->sideband->attr);
	} else {
		for (size_t i = 0; i < settings->pid_count; i++) {
			put_process(snapshot, settings->pids[i], &plan->sideband->attr);
			snapshot->between_tasks(snapshot->context);
		}
	}
	flush(snapshot);
}
