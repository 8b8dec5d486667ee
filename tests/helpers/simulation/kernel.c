// SPDX-License-Identifier: MIT
/* The kernel's perf events, on a machine whose CPUs stay online. An attr's config is its number. */
#include <assert.h>
#include <poll.h>

#include "agent/node/source/perf/hotplug.h"
#include "platform/fs/sysfs.h"
#include "platform/perf/perf_clock.h"
#include "platform/process/machine.h"
#include "tests/helpers/simulation/world.h"

#define DESCRIPTORS	  (EVENTS * CPUS)
#define MAX_BUFFER_BYTES  ((size_t)256 << 10)
#define MAX_RECORD_BYTES  4096
#define LOST_RECORD_BYTES 56
#define SAMPLE_TAKES_NS	  100

/* The part of the kernel's control page that holds the positions. */
struct control_page {
	uint8_t before[1024];
	uint64_t data_head, data_tail;
};

struct kernel_buffer {
	struct control_page control;
	uint8_t *data;
	size_t bytes;
	uint64_t head;
	uint64_t unannounced; /* Losses that no LOST record has told of yet. */
	uint64_t wakes_at;    /* The position that the head must reach to wake the agent. */
};

static struct descriptor {
	struct kernel_buffer own, *buffer;
	uint64_t lost;
	bool enabled, wakes_on_each;
} descriptors[DESCRIPTORS];

static uint8_t storage[DESCRIPTORS][MAX_BUFFER_BYTES];

static struct descriptor *descriptor_of(int fd)
{
	return &descriptors[fd - FD_FIRST_EVENT];
}

/* An event's id is its descriptor. */
static int fd_for(uint64_t event, unsigned int cpu)
{
	return FD_FIRST_EVENT + (int)(event * CPUS + cpu);
}

void kernel_close_all(void)
{
	memset(descriptors, 0, sizeof(descriptors));
}

bool kernel_is_recording(void)
{
	for (size_t i = 0; i < DESCRIPTORS; i++)
		if (!descriptors[i].enabled)
			return false;
	return true;
}

static void put_record(struct kernel_buffer *buffer, uint32_t type, const uint64_t *fields,
		       size_t field_bytes, size_t bytes)
{
	size_t at = buffer->head % buffer->bytes, first = MIN(bytes, buffer->bytes - at);
	uint8_t record[MAX_RECORD_BYTES];

	memset(record, (int)fields[1], bytes);
	store_le64(record, type | (uint64_t)bytes << 48);
	memcpy(record + sizeof(uint64_t), fields, field_bytes);
	memcpy(buffer->data + at, record, first);
	memcpy(buffer->data, record + first, bytes - first);
	buffer->head += bytes;
	buffer->control.data_head = buffer->head;
}

/* A record that does not fit is counted, and a LOST record goes ahead of the next that does. */
void kernel_sample(enum event_number event, unsigned int cpu)
{
	uint64_t id = (uint64_t)fd_for(event, cpu), number = world.outcome.sample_count++;
	uint64_t time_ns = world.now_ns += SAMPLE_TAKES_NS;
	struct descriptor *descriptor = descriptor_of((int)id);
	struct kernel_buffer *buffer = descriptor->buffer;
	const uint64_t lost[] = { id, buffer->unannounced, 0, time_ns, cpu, id };
	const uint64_t fields[] = { id, number, 0, time_ns, cpu };
	size_t bytes = world.session->sample_bytes;
	struct sample *sample = &world.outcome.samples[number];

	assert(number < MAX_SAMPLES && descriptor->enabled);
	*sample = (struct sample){ .time_ns = time_ns,
				   .session = (size_t)(world.session - world.schedule.sessions),
				   .cpu = cpu,
				   .follows_signal = process_has_trigger_signal(),
				   .follows_request = collector_awaits_answer(),
				   .is_hit = event == EVENT_HIT };
	if (buffer->head - buffer->control.data_tail + bytes +
		    (buffer->unannounced ? LOST_RECORD_BYTES : 0) >=
	    buffer->bytes) {
		sample->is_lost = true;
		buffer->unannounced++;
		descriptor->lost++;
		return;
	}
	if (buffer->unannounced)
		put_record(buffer, PERF_RECORD_LOST, lost, sizeof(lost), LOST_RECORD_BYTES);
	buffer->unannounced = 0;
	put_record(buffer, PERF_RECORD_SAMPLE, fields, sizeof(fields), bytes);
	sample->buffer_end = buffer->head;
	if (descriptor->wakes_on_each)
		buffer->wakes_at = buffer->head;
}

short kernel_poll(int fd)
{
	const struct kernel_buffer *buffer = descriptor_of(fd)->buffer;
	uint64_t tail = buffer->control.data_tail;

	return buffer->wakes_at > tail || buffer->head - tail >= buffer->bytes / 2 ? POLLIN : 0;
}

void kernel_mark_unread(void)
{
	for (size_t i = 0; i < world.outcome.sample_count; i++) {
		struct sample *sample = &world.outcome.samples[i];
		int fd = fd_for(sample->is_hit ? EVENT_HIT : EVENT_SAMPLE, sample->cpu);

		if (world.session == &world.schedule.sessions[sample->session])
			sample->is_unread =
				sample->buffer_end > descriptor_of(fd)->buffer->control.data_tail;
	}
}

FAKE(int, perf_event_open)(const struct perf_attr *attr, int tid, int cpu, int group_fd)
{
	int fd = fd_for(attr->config, (unsigned int)cpu);

	assert(tid == ANY_TASK && group_fd == NO_GROUP);
	descriptor_of(fd)->wakes_on_each = attr->wakeup_watermark == 1;
	return fd;
}

FAKE(int, perf_event_id)(int fd, uint64_t *id)
{
	*id = (uint64_t)fd;
	return 0;
}

FAKE(int, perf_map_data)(struct perf_map *map, int fd, size_t data_bytes)
{
	struct kernel_buffer *buffer = descriptor_of(fd)->buffer = &descriptor_of(fd)->own;

	assert(data_bytes <= MAX_BUFFER_BYTES);
	buffer->data = storage[fd - FD_FIRST_EVENT];
	buffer->bytes = data_bytes;
	map->control = (void *)&buffer->control;
	map->data = (struct kernel_ring){ buffer->data, data_bytes, 0 };
	return 0;
}

FAKE(int, perf_event_set_output)(int fd, int buffer_fd)
{
	descriptor_of(fd)->buffer = descriptor_of(buffer_fd)->buffer;
	return 0;
}

/* Samples go on coming in the middle of a drain. */
FAKE(void, perf_map_release_data)(struct perf_map *map, uint64_t tail)
{
	process_preempt();
	__real_perf_map_release_data(map, tail);
}

FAKE(void, perf_unmap)(struct perf_map *map)
{
	*map = (struct perf_map){ 0 };
}

FAKE(int, perf_event_enable)(int fd)
{
	descriptor_of(fd)->enabled = true;
	return 0;
}

FAKE(int, perf_event_disable)(int fd)
{
	descriptor_of(fd)->enabled = false;
	return 0;
}

FAKE(int, perf_event_lost)(int fd, uint64_t read_format, uint64_t *lost)
{
	*lost = read_format & PERF_FORMAT_LOST ? descriptor_of(fd)->lost : 0;
	process_preempt();
	return 0;
}

/* Samples bear the steady clock's time, so there is no offset to measure. */
FAKE(int, perf_clock_open)(struct perf_clock *clock)
{
	*clock = (struct perf_clock){ .fd = -1 };
	return 0;
}

FAKE(void, machine_online_cpus)(struct cpu_set *cpus)
{
	*cpus = (struct cpu_set){ 0 };
	for (int cpu = 0; cpu < CPUS; cpu++)
		cpu_set_add(cpus, cpu);
}

FAKE(bool, hotplug_cpu_returned)(struct buffer *buffer)
{
	(void)buffer;
	return false;
}

FAKE(bool, sysfs_has)(const char *format, ...)
{
	(void)format;
	return false;
}
