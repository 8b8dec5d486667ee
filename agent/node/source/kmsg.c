// SPDX-License-Identifier: MIT
#include "agent/node/source/kmsg.h"

#include <errno.h>

#include "agent/node/plan/event.h"
#include "agent/node/pmu/kmsg.h"
#include "platform/fs/file.h"
#include "platform/perf/kernel_log.h"
#include "platform/perf/perf_clock.h"
#include "platform/process/machine.h"
#include "platform/process/memory.h"
#include "platform/sandbox/syscall_filter.h"
#include "proto/base/text.h"
#include "proto/format/log_line.h"

#define PIECE_BYTES	((size_t)32 << 10)
#define LINES_PER_DRAIN 4096
/* More than a log of 32 MiB holds, and yet an end, should the kernel log as fast as we read. */
#define LINES_AT_STOP	 (1 << 20)
#define MEASURE_EVERY_NS (60 * NS_PER_S)

struct log_source {
	struct source events; /* Its ops are NULL if the log is alone. */
	struct recorder *recorder;
	const struct trigger *triggers;
	int fd;
	/* printk and perf stamp with one clock. Where perf is closed to us, we cannot read it. */
	struct perf_clock clock;
	uint64_t measure_at_ns;
	uint64_t next_number; /* 0 until a line has been read. */
	struct packer lines;
	uint8_t storage[PIECE_BYTES];
	char record[LOG_TEXT_SIZE];
};

_Static_assert(sizeof(struct log_source) <= LOG_SOURCE_BYTES, "the state fits its reservation");

static void flush_lines(struct log_source *log)
{
	if (log->lines.bytes)
		recorder_add(log->recorder, &(struct piece){ .type = FRAME_LOG,
							     .source = LOG_SOURCE,
							     .data = packer_span(&log->lines) });
	log->lines = packer_over(log->storage, sizeof(log->storage));
}

static void note_overrun(struct log_source *log, uint64_t lines)
{
	flush_lines(log);
	recorder_gap(log->recorder, LOG_SOURCE,
		     (struct gap){ .cause = GAP_LOG_OVERRUN,
				   .aux_offset = GAP_UNKNOWN,
				   .records = lines });
}

/* Returns whether the line is a trigger's. The events before that one go to the recorder first. */
static bool take_line(struct log_source *log, struct log_line *line, bool may_trigger)
{
	bool triggers =
		may_trigger && log->events.ops && trigger_for_line(log->triggers, line->text);

	if (log->next_number && line->number > log->next_number)
		note_overrun(log, line->number - log->next_number);
	log->next_number = line->number + 1;
	if (log->clock.fd < 0)
		line->time_ns = recorder_now(log->recorder);
	if (triggers || log->lines.capacity - log->lines.bytes < LOG_LINE_MAX_BYTES)
		flush_lines(log);
	if (triggers)
		log->events.ops->drain_until(&log->events, line->time_ns);
	log_line_put(&log->lines, line);
	return triggers;
}

static enum status read_lines(struct log_source *log, size_t most)
{
	struct log_line line;
	bool triggered = false;
	int error = 0;

	while (most-- && (!error || error == -EPIPE)) {
		error = kernel_log_read(log->fd, log->record, sizeof(log->record));
		if (!error)
			error = log_line_parse(&line, log->record);
		if (!error)
			triggered |= take_line(log, &line, !triggered);
		/* Later, the next line's number tells how many are gone. */
		else if (error == -EPIPE && !log->next_number)
			note_overrun(log, GAP_UNKNOWN);
	}
	flush_lines(log);
	return !error || error == -EPIPE || error == -EAGAIN ? STATUS_OK : kmsg_explain(error);
}

static enum status log_start(struct source *source, struct recorder *recorder)
{
	struct log_source *log = source->state;
	int error = kernel_log_skip(log->fd);

	log->recorder = recorder;
	flush_lines(log);
	if (log->events.ops && log->events.ops->start(&log->events, recorder))
		return STATUS_FAILED;
	return error ? kmsg_explain(error) : STATUS_OK;
}

static uint64_t log_arm(struct source *source, struct pollfd *polls)
{
	struct log_source *log = source->state;

	polls[log->events.poll_count] = (struct pollfd){ .fd = log->fd, .events = POLLIN };
	return log->events.ops ? log->events.ops->arm(&log->events, polls) : CLOCK_NEVER;
}

static enum status log_drain(struct source *source, const struct pollfd *polls)
{
	struct log_source *log = source->state;
	enum status status;

	if (!log->events.ops && log->clock.fd >= 0 && clock_steady_ns() >= log->measure_at_ns) {
		perf_clock_measure(&log->clock);
		log->recorder->clock_offset_ns = log->clock.offset_ns;
		log->measure_at_ns = clock_steady_ns() + MEASURE_EVERY_NS;
	}
	/* The lines first, since one that triggers must come before the events that followed it. */
	status = read_lines(log, LINES_PER_DRAIN);
	if (!status && log->events.ops)
		status = log->events.ops->drain(&log->events, polls);
	if (!log->events.ops)
		recorder_end_round(log->recorder);
	source->finished = log->events.finished;
	return status;
}

static enum status log_flush(struct source *source)
{
	struct log_source *log = source->state;
	enum status status = read_lines(log, LINES_AT_STOP);

	return !status && log->events.ops ? log->events.ops->flush(&log->events) : status;
}

static enum status log_stop(struct source *source)
{
	struct log_source *log = source->state;
	enum status status = read_lines(log, LINES_AT_STOP);

	if (log->events.ops && log->events.ops->stop(&log->events))
		return STATUS_FAILED;
	return status ? status : read_lines(log, LINES_AT_STOP);
}

static void log_close(struct source *source)
{
	struct log_source *log = source->state;

	if (log->events.ops)
		log->events.ops->close(&log->events);
	perf_clock_close(&log->clock);
	file_close(&log->fd);
	memory_release(log, LOG_SOURCE_BYTES);
}

static void put_source(struct packer *packer, const void *entry)
{
	source_entry_put(packer, entry);
}

/* To perf the lines are hits of a tracepoint, whose format export supplies. */
static void describe_log(struct description *description)
{
	const uint64_t id = LOG_EVENT_ID;
	const struct perf_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.size = sizeof(attr),
		.config = LOG_TRACEPOINT_ID,
		.sample_period = 1,
		.sample_type = COMMON_SAMPLE_TYPE | PERF_SAMPLE_RAW,
		.read_format = PERF_FORMAT_ID,
		.flags = ATTR_SAMPLE_ID_ALL,
	};
	struct event_entry event = { .attr = { (const uint8_t *)&attr, sizeof(attr) },
				     .ids = { (const uint8_t *)&id, sizeof(id) } };
	struct source_entry source = { .number = LOG_SOURCE, .cpu = UINT32_MAX, .id = id };

	text_copy(event.name, sizeof(event.name), LOG_EVENT_NAME);
	text_copy(source.name, sizeof(source.name), LOG_EVENT_NAME);
	description_add_event(description, &event);
	description_pack(description, SECTION_SOURCES, 0, put_source, &source);
}

enum status log_source_open(struct source *source, const struct trigger *triggers,
			    struct description *description, struct identity *identity)
{
	static const struct source_ops ops = {
		.start = log_start,
		.arm = log_arm,
		.drain = log_drain,
		.flush = log_flush,
		.stop = log_stop,
		.close = log_close,
	};
	struct log_source *log = memory_reserve(LOG_SOURCE_BYTES);

	if (!log)
		return fail("out of memory");
	log->events = *source;
	log->triggers = triggers;
	log->fd = kernel_log_open();
	perf_clock_open(&log->clock);
	source->ops = &ops;
	source->state = log;
	source->poll_count++;
	if (!log->events.ops) {
		source->needs = log->clock.fd < 0 ? 0 : NEED_EVENTS;
		source->clock_offset_ns = log->clock.offset_ns;
		identity->origin = ORIGIN_LIVE;
		machine_names(identity);
	}
	describe_log(description);
	return log->fd < 0 ? kmsg_explain(log->fd) : STATUS_OK;
}
