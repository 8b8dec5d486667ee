// SPDX-License-Identifier: MIT
#include "platform/perf/perf_event.h"

#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "platform/base/result.h"
#include "platform/fs/file.h"
#include "platform/process/memory.h"

#define FLAG_PID_CGROUP 4ul
#define FLAG_FD_CLOEXEC 8ul

#define IOC_ENABLE     _IO('$', 0)
#define IOC_DISABLE    _IO('$', 1)
#define IOC_SET_OUTPUT _IO('$', 5)
#define IOC_SET_FILTER _IOW('$', 6, char *)
#define IOC_ID	       _IOR('$', 7, uint64_t *)

#define CAP_USER_TIME_ZERO  PERF_BIT(4)
#define CAP_USER_TIME_SHORT PERF_BIT(5)

/* struct perf_event_mmap_page, with the high halves of the heads left unread. */
struct perf_control_page {
	uint32_t version, compat_version;
	_Atomic uint32_t lock;
	uint32_t index;
	uint64_t offset, time_enabled, time_running, capabilities;
	uint16_t pmc_width, time_shift;
	uint32_t time_mult;
	uint64_t time_offset, time_zero;
	uint32_t size, reserved_1;
	uint64_t time_cycles, time_mask;
	uint8_t reserved_2[928];
	_Atomic uint32_t data_head, data_head_high;
	_Atomic uint64_t data_tail;
	uint64_t data_offset, data_size;
	_Atomic uint32_t aux_head, aux_head_high;
	_Atomic uint64_t aux_tail;
	uint64_t aux_offset, aux_size;
};

_Static_assert(offsetof(struct perf_control_page, data_head) == 1024, "the kernel's layout");

int perf_event_open(const struct perf_attr *attr, int tid, int cpu, int group_fd)
{
	struct perf_attr copy = *attr; /* A copy: the kernel may write its own size into it. */

	return result_of(syscall(SYS_perf_event_open, &copy, tid, cpu, group_fd, FLAG_FD_CLOEXEC));
}

int perf_event_open_in_cgroup(const struct perf_attr *attr, int cgroup_fd, int cpu, int group_fd)
{
	struct perf_attr copy = *attr;

	return result_of(syscall(SYS_perf_event_open, &copy, cgroup_fd, cpu, group_fd,
				 FLAG_FD_CLOEXEC | FLAG_PID_CGROUP));
}

int perf_event_try(const struct perf_attr *attr, int tid, int cpu)
{
	int fd = perf_event_open(attr, tid, cpu, NO_GROUP), error = MIN(fd, 0);

	file_close(&fd);
	return error;
}

static int control(int fd, unsigned long request, uintptr_t argument)
{
	return result_of(syscall(SYS_ioctl, fd, request, argument));
}

int perf_event_enable(int fd)
{
	return control(fd, IOC_ENABLE, 0);
}

int perf_event_disable(int fd)
{
	return control(fd, IOC_DISABLE, 0);
}

int perf_event_id(int fd, uint64_t *id)
{
	return control(fd, IOC_ID, (uintptr_t)id);
}

int perf_event_set_filter(int fd, const char *filter)
{
	return control(fd, IOC_SET_FILTER, (uintptr_t)filter);
}

int perf_event_set_output(int fd, int buffer_fd)
{
	return control(fd, IOC_SET_OUTPUT, (uintptr_t)buffer_fd);
}

int perf_event_lost(int fd, uint64_t read_format, uint64_t *lost)
{
	/* A group gives its size, and then a count, an id and a loss for each, the leader first. */
	uint64_t values[1 + 3 * PERF_MAX_READ_GROUP];
	int got = result_of(read(fd, values, sizeof(values)));

	*lost = 0;
	if (got < (int)sizeof(values[0]))
		return got < 0 ? got : -EBUSY;
	if (read_format & PERF_FORMAT_LOST)
		*lost = values[read_format & PERF_FORMAT_GROUP
				       ? 3
				       : (size_t)got / sizeof(values[0]) - 1];
	return 0;
}

int perf_event_counts(int fd, uint64_t read_format, struct perf_count *counts, size_t count)
{
	/* A group's size or a lone counter's value, the two times, and then a group's values. */
	uint64_t words[3 + PERF_MAX_GROUP_COUNTS];
	size_t values_at = read_format & PERF_FORMAT_GROUP ? 3 : 0;
	int got = result_of(read(fd, words, sizeof(words)));

	if (got < 0)
		return got;
	if ((size_t)got != MAX(values_at + count, 3) * sizeof(words[0]))
		return -ENODEV;
	for (size_t i = 0; i < count; i++)
		counts[i] = (struct perf_count){ words[values_at + i], words[1], words[2] };
	return 0;
}

static void *map_shared(int fd, size_t bytes, size_t offset)
{
	return mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)offset);
}

int perf_map_data(struct perf_map *map, int fd, size_t data_bytes)
{
	void *mapping = map_shared(fd, memory_page_bytes() + data_bytes, 0);

	if (mapping == MAP_FAILED)
		return -errno;
	map->control = mapping;
	map->data = (struct kernel_ring){ (uint8_t *)mapping + memory_page_bytes(), data_bytes, 0 };
	return 0;
}

int perf_map_aux(struct perf_map *map, int fd, size_t aux_bytes)
{
	size_t offset = memory_page_bytes() + map->data.bytes;
	void *mapping;

	map->control->aux_offset = offset;
	map->control->aux_size = aux_bytes;
	mapping = map_shared(fd, aux_bytes, offset);
	if (mapping == MAP_FAILED)
		return -errno;
	map->aux = (struct kernel_ring){ mapping, aux_bytes, 0 };
	return 0;
}

void perf_unmap(struct perf_map *map)
{
	if (map->aux.storage)
		munmap((void *)map->aux.storage, map->aux.bytes);
	if (map->control)
		munmap(map->control, memory_page_bytes() + map->data.bytes);
	*map = (struct perf_map){ 0 };
}

uint64_t perf_map_data_head(const struct perf_map *map)
{
	return kernel_ring_widen(&map->data, atomic_load(&map->control->data_head));
}

uint64_t perf_map_aux_head(const struct perf_map *map)
{
	return kernel_ring_widen(&map->aux, atomic_load(&map->control->aux_head));
}

/* The tails are stored whole and at once: a 64-bit kernel compares all of aux_tail. */
void perf_map_release_data(struct perf_map *map, uint64_t tail)
{
	map->data.tail = tail;
	atomic_store(&map->control->data_tail, tail);
}

void perf_map_release_aux(struct perf_map *map, uint64_t tail)
{
	map->aux.tail = tail;
	perf_map_show_aux_tail(map, tail);
}

void perf_map_show_aux_tail(struct perf_map *map, uint64_t tail)
{
	atomic_store(&map->control->aux_tail, tail);
}

void perf_map_time_conversion(const struct perf_map *map, struct time_conversion *conversion)
{
	struct perf_control_page *page = map->control;
	uint32_t lock;

	do {
		lock = atomic_load(&page->lock);
		*conversion = (struct time_conversion){
			.shift = page->time_shift,
			.mult = page->time_mult,
			.zero = page->time_zero,
			.cycles = page->time_cycles,
			.mask = page->time_mask,
			.has_zero = page->capabilities & CAP_USER_TIME_ZERO,
			.is_short = page->capabilities & CAP_USER_TIME_SHORT,
		};
		atomic_signal_fence(memory_order_seq_cst);
	} while (lock & 1 || lock != atomic_load(&page->lock));
}
