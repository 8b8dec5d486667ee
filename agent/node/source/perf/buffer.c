// SPDX-License-Identifier: MIT
#include "agent/node/source/perf/buffer.h"

#include <errno.h>

#include "agent/node/plan/refusal.h"
#include "agent/node/plan/scope.h"
#include "platform/fs/file.h"
#include "proto/codec/trace_kind.h"

static int group_fd(const struct buffer *buffer, const struct handle *member)
{
	const struct handle *handle = member;

	if (member->event->leader == member->event)
		return NO_GROUP;
	while (handle > buffer->handles && handle->event != member->event->leader)
		handle--;
	return handle->fd;
}

static int attach(struct buffer *buffer, const struct handle *handle, enum open_step *step)
{
	int error;

	if (buffer->map.control) {
		*step = STEP_JOIN;
		return perf_event_set_output(handle->fd, buffer->handles[buffer->watched].fd);
	}
	buffer->watched = (size_t)(handle - buffer->handles);
	*step = STEP_MAP_DATA;
	error = perf_map_data(&buffer->map, handle->fd, buffer->data_bytes);
	if (error || !buffer_has_tracer(buffer))
		return error;
	*step = STEP_MAP_AUX;
	return perf_map_aux(&buffer->map, handle->fd, buffer->tracer->aux_bytes);
}

static int open_handle(struct buffer *buffer, struct handle *handle, enum open_step *step)
{
	const struct event *event = handle->event;
	struct perf_attr attr = event->attr;
	int group = group_fd(buffer, handle), fd = -ESRCH, error;

	if (event->probe_target)
		attr.config1 = (uintptr_t)event->probe_target;
	if (BOARD_HAS_SCOPE_OPTIONS && event->cgroup)
		fd = perf_event_open_in_cgroup(&attr, event->cgroup_fd, buffer->cpu, group);
	else if (group != NO_GROUP || event->leader == event)
		fd = perf_event_open(&attr, handle->tid, buffer->cpu, group);
	*step = STEP_OPEN;
	if (fd < 0)
		return fd == -ESRCH ? 0 : fd;
	handle->fd = fd;
	error = perf_event_id(fd, &handle->epoch_id);
	if (!buffer->epoch)
		handle->id = handle->epoch_id;
	if (!error)
		error = attach(buffer, handle, step);
	if (error || !event->filter)
		return error;
	*step = STEP_FILTER;
	return perf_event_set_filter(fd, event->filter);
}

static void close_handles(struct buffer *buffer)
{
	buffer->watched = buffer->handle_count;
	perf_unmap(&buffer->map);
	for_each_handle(handle, buffer)
		file_close(&handle->fd);
}

enum status buffer_open(struct buffer *buffer, const struct plan *plan)
{
	unsigned int tries = 0;

	buffer->watched = buffer->handle_count;
	for (size_t i = 0; i < buffer->handle_count;) {
		struct handle *handle = &buffer->handles[i++];
		enum open_step step;
		int error = open_handle(buffer, handle, &step);

		if (!error)
			continue;
		if (!refusal_may_pass(plan, handle->event, error, ++tries))
			return explain_refusal(plan, handle->event, step, error);
		close_handles(buffer);
		i = 0;
	}
	return STATUS_OK;
}

/* Only leaders are switched, and their groups go with them. */
static bool is_chosen(const struct handle *handle, unsigned int choice)
{
	const struct event *event = handle->event;

	return handle->fd >= 0 && event->leader == event &&
	       !(choice & (event->on_demand ? EVENTS_BUT_ON_DEMAND : EVENTS_ONLY_ON_DEMAND)) &&
	       !(choice & EVENTS_BUT_ON_EXEC && event->attr.flags & ATTR_ENABLE_ON_EXEC);
}

enum status buffer_enable(struct buffer *buffer, const struct plan *plan, unsigned int choice)
{
	buffer->enabled = !(choice & EVENTS_BUT_ON_DEMAND && buffer->tracer);
	/* This goes backwards, since the sideband is the last event and must miss nothing. */
	for (size_t i = buffer->handle_count; i--;) {
		const struct handle *handle = &buffer->handles[i];
		const struct perf_attr *attr = &handle->event->attr;
		uint64_t lost;
		int error;

		if (!is_chosen(handle, choice))
			continue;
		error = perf_event_enable(handle->fd);
		if (!error && attr->flags & ATTR_PINNED)
			error = perf_event_lost(handle->fd, attr->read_format, &lost);
		if (error)
			return explain_refusal(plan, handle->event, STEP_START, error);
	}
	return STATUS_OK;
}

void buffer_disable(struct buffer *buffer, unsigned int choice)
{
	buffer->enabled = false;
	for_each_handle(handle, buffer)
		if (is_chosen(handle, choice))
			perf_event_disable(handle->fd);
}

uint64_t buffer_aux_offset(const struct buffer *buffer, uint64_t position)
{
	size_t area_bytes = buffer->map.aux.bytes, used_bytes;

	if (!buffer_has_tracer(buffer) || !area_bytes)
		return buffer->aux_base;
	used_bytes = area_bytes -
		     area_bytes % trace_kind(buffer->tracer->row->aux->trace_kind)->cut_bytes;
	return buffer->aux_base + position / area_bytes * used_bytes +
	       MIN(position % area_bytes, used_bytes);
}

void buffer_close(struct buffer *buffer)
{
	buffer->aux_base = buffer_aux_offset(buffer, buffer->map.aux.tail);
	buffer->lost = (struct lost_records){ 0 };
	buffer->seen_tail = buffer->seen_aux_tail = 0;
	buffer->epoch++;
	close_handles(buffer);
}
