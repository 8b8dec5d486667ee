// SPDX-License-Identifier: MIT
/* The kernel's log as a source. */
#include "agent/node/source/kmsg.h"

#include <errno.h>

#include "agent/node/plan/trigger.h"
#include "agent/node/source/pseudo_event.h"
#include "agent/node/source/source.h"
#include "platform/fs/file.h"
#include "platform/perf/kernel_log.h"
#include "platform/process/memory.h"
#include "proto/format/log_line.h"

#define PIECE_BYTES	((size_t)32 << 10)
#define LINES_PER_DRAIN 4096
/* More than a log of 32 MiB holds, and yet an end, should the kernel log as fast as we read. */
#define ALL_LINES (1 << 20)

/* To perf the lines are hits of a tracepoint, whose format export supplies. */
static const struct pseudo_event log_event = {
	.name = LOG_EVENT_NAME,
	.source = LOG_SOURCE,
	.id = LOG_EVENT_ID,
	.type = PERF_TYPE_TRACEPOINT,
	.config = LOG_TRACEPOINT_ID,
	.sample_type = PERF_SAMPLE_RAW,
};

struct kmsg {
	const struct trigger *triggers;
	int fd;
	int error; /* The first that a read gave. */
	bool has_kernel_clock;
	uint64_t next_number; /* 0 until a line has been read. */
	uint64_t trigger_ns;  /* If the last of the lines would fire a trigger; else CLOCK_NEVER. */
	struct packer lines;  /* Read, and not yet given to the recorder. */
	uint8_t storage[PIECE_BYTES];
	char record[LOG_TEXT_SIZE];
};

static enum status explain(int error)
{
	say(LOG_EVENT_NAME ": cannot read " KERNEL_LOG_PATH ": %s", error_text(error));
	if (error == -EPERM || error == -EACCES)
		hint("run as root, or: sudo sysctl kernel.dmesg_restrict=0");
	else
		hint("it needs a kernel with CONFIG_PRINTK and, in a container, the host's device");
	return STATUS_FAILED;
}

static void record_lines(struct source *source)
{
	struct kmsg *log = source->state;

	if (log->lines.bytes)
		recorder_add(source->recorder, &(struct piece){ .type = FRAME_LOG,
								.source = LOG_SOURCE,
								.data = packer_span(&log->lines) });
	log->lines = packer_over(log->storage, sizeof(log->storage));
	log->trigger_ns = CLOCK_NEVER;
}

static void note_overrun(struct source *source, uint64_t lines)
{
	record_lines(source);
	recorder_gap(source->recorder, LOG_SOURCE,
		     (struct gap){ .cause = GAP_LOG_OVERRUN,
				   .aux_offset = GAP_UNKNOWN,
				   .records = lines });
}

/* Adds the next line to those that wait. Returns false if there is none. */
static bool read_line(struct source *source, struct log_line *line)
{
	struct kmsg *log = source->state;
	int error;

	/* EPIPE tells of lines that are gone. The next line's number says how many. */
	while ((error = kernel_log_read(log->fd, log->record, sizeof(log->record))) == -EPIPE)
		if (!log->next_number)
			note_overrun(source, GAP_UNKNOWN);
	error = error ? error : log_line_parse(line, log->record);
	if (error) {
		log->error = log->error || error == -EAGAIN ? log->error : error;
		return false;
	}
	if (log->next_number && line->number > log->next_number)
		note_overrun(source, line->number - log->next_number);
	log->next_number = line->number + 1;
	if (log->has_kernel_clock)
		line->time_ns += source->recorder->log_offset_ns;
	else
		line->time_ns = recorder_now(source->recorder);
	if (log->lines.capacity - log->lines.bytes < LOG_LINE_MAX_BYTES)
		record_lines(source);
	log_line_put(&log->lines, line);
	return true;
}

static enum status drain_lines(struct source *source, size_t most)
{
	struct kmsg *log = source->state;
	struct log_line line;

	while (most && read_line(source, &line))
		most--;
	record_lines(source);
	return log->error ? explain(log->error) : STATUS_OK;
}

static enum status start(struct source *source)
{
	struct kmsg *log = source->state;
	int error = kernel_log_skip(log->fd);

	return error ? explain(error) : STATUS_OK;
}

static uint64_t arm(struct source *source, struct pollfd *polls)
{
	const struct kmsg *log = source->state;

	polls[0] = (struct pollfd){ .fd = log->fd, .events = POLLIN };
	return CLOCK_NEVER;
}

static enum status drain(struct source *source, const struct pollfd *polls)
{
	(void)polls;
	return drain_lines(source, LINES_PER_DRAIN);
}

static uint64_t next_trigger_ns(struct source *source)
{
	struct kmsg *log = source->state;
	struct log_line line;

	for (size_t left = LINES_PER_DRAIN;
	     left && log->triggers && log->trigger_ns == CLOCK_NEVER && read_line(source, &line);
	     left--)
		if (trigger_for_line(log->triggers, line.text))
			log->trigger_ns = line.time_ns;
	return log->trigger_ns;
}

static void drain_until(struct source *source, uint64_t until_ns)
{
	const struct kmsg *log = source->state;

	if (log->trigger_ns == CLOCK_NEVER || log->trigger_ns <= until_ns)
		record_lines(source);
}

static enum status drain_all(struct source *source)
{
	return drain_lines(source, ALL_LINES);
}

/* A line cannot be put back once it is read, so this may go past the time. */
static enum status flush(struct source *source, uint64_t until_ns)
{
	(void)until_ns;
	return drain_all(source);
}

static void close_log(struct source *source)
{
	struct kmsg *log = source->state;

	file_close(&log->fd);
	memory_release(log, sizeof(*log));
}

void kmsg_describe(struct description *description, const struct plan *plan)
{
	const struct source_row *row = source_row_named(LOG_EVENT_NAME);

	if (!row || !source_is_chosen(&plan->sources, row))
		describe_pseudo_event(description, plan, &log_event);
}

static enum status open_log(struct source *source, const struct source_setup *setup)
{
	static const struct source_ops ops = {
		.start = start,
		.arm = arm,
		.drain = drain,
		.next_trigger_ns = next_trigger_ns,
		.drain_until = drain_until,
		.flush = flush,
		.stop = drain_all,
		.close = close_log,
	};
	struct kmsg *log = memory_reserve(sizeof(*log));

	if (!log)
		return fail("out of memory");
	*source = (struct source){ .ops = &ops, .state = log, .poll_count = 1 };
	log->triggers = setup->plan->settings->triggers;
	log->has_kernel_clock = setup->has_kernel_clock;
	log->fd = kernel_log_open();
	record_lines(source);
	describe_pseudo_event(setup->description, setup->plan, &log_event);
	return log->fd < 0 ? explain(log->fd) : STATUS_OK;
}

static enum status check(void)
{
	int fd = kernel_log_open(), error = MIN(fd, 0);

	file_close(&fd);
	return error ? explain(error) : STATUS_OK;
}

static enum status estimate(const struct source_setup *setup, struct source_cost *cost)
{
	(void)setup;
	cost->working_bytes += memory_taken(sizeof(struct kmsg));
	return STATUS_OK;
}

const struct source_row kmsg_source = {
	.name = LOG_EVENT_NAME,
	.about = "the kernel's log",
	.check = check,
	.estimate = estimate,
	.open = open_log,
};
