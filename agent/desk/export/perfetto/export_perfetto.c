// SPDX-License-Identifier: MIT
/* Puts captures on one timeline for Perfetto, one after another. */
#include <stdio.h>

#include "agent/base/output_file.h"
#include "agent/desk/export/export.h"
#include "agent/desk/export/perfetto/capture_trace.h"
#include "agent/desk/export/perfetto/start_time.h"
#include "agent/desk/export/perfetto/threads.h"

#define UNSET_HOST_NAME "(none)"
#define PERFETTO_CPUS	1024 /* It refuses a file with a higher number. */
#define CPU_STEP	10   /* Each capture's CPUs start at a multiple of this. */

struct trace_file {
	struct output_file file;
	const struct export_input *inputs;
	size_t count;
	uint64_t start_wall_ns[MOST_EXPORT_INPUTS], first_wall_ns; /* 0 where it is not known. */
	uint32_t next_cpu;
};

static const char *machine_of(const struct export_input *input)
{
	const struct capture *capture = reader_capture(input->reader);
	const char *slash = strrchr(capture->name, '/');

	if (capture->agent[0])
		return capture->agent;
	if (capture->identity.host[0] && strcmp(capture->identity.host, UNSET_HOST_NAME))
		return capture->identity.host;
	return slash ? slash + 1 : capture->name;
}

static void name_machine(const struct trace_file *trace, size_t index, char name[MACHINE_NAME_SIZE])
{
	const char *machine = machine_of(&trace->inputs[index]);
	struct short_text number = { "" };
	size_t namesakes = 0;

	for (size_t i = 0; i < index; i++)
		namesakes += !strcmp(machine, machine_of(&trace->inputs[i]));
	if (namesakes)
		snprintf(number.text, sizeof(number.text), " #%zu", namesakes + 1);
	snprintf(name, MACHINE_NAME_SIZE, "%.64s%.8s%s", machine, number.text,
		 trace->count > 1 && !trace->start_wall_ns[index] ? ", time not known" : "");
}

static enum status find_start_times(struct trace_file *trace)
{
	for (size_t i = 0; i < trace->count; i++) {
		const struct capture *capture = reader_capture(trace->inputs[i].reader);
		uint64_t *wall_ns = &trace->start_wall_ns[i];

		if (find_start_time(trace->inputs[i].reader, wall_ns))
			return STATUS_FAILED;
		if (*wall_ns > INT64_MAX)
			*wall_ns = 0;
		if (*wall_ns && (!trace->first_wall_ns || *wall_ns < trace->first_wall_ns))
			trace->first_wall_ns = *wall_ns;
		if (trace->count == 1)
			break;
		if (!*wall_ns)
			say("%s has no time of day, so it is drawn from the timeline's start",
			    capture->name);
		else if (!capture->has_receipt)
			say("%s came through no collector, so it is placed by its own clock",
			    capture->name);
	}
	return STATUS_OK;
}

/* Perfetto keeps one date and one kernel for the whole trace. */
static enum status write_head(struct trace_file *trace)
{
	const struct identity *identity = &reader_capture(trace->inputs->reader)->identity;
	struct timeline timeline = { .out = &trace->file.writer, .sequence = 1 };

	if (trace->first_wall_ns)
		timeline_set_date(&timeline, trace->first_wall_ns);
	if (identity->kernel[0])
		timeline_set_kernel(&timeline, identity->kernel, identity->arch);
	return timeline_close(&timeline);
}

static void bring_forward(struct range *range, uint64_t by)
{
	range->first -= MIN(range->first, by);
	range->last -= MIN(range->last, by);
}

/* --time counts from the timeline's start. Returns false if it ends before the capture starts. */
static bool count_from_capture(struct selection *selection, uint64_t start_ns)
{
	if (!selection->time_ns.given)
		return true;
	if (selection->time_ns.last < start_ns)
		return false;
	bring_forward(&selection->time_ns, start_ns);
	if (selection->ticks.given)
		bring_forward(
			&selection->ticks,
			(uint64_t)MIN((double)start_ns / selection->tick_ns, (double)INT64_MAX));
	return true;
}

static enum status write_capture(struct trace_file *trace, size_t index)
{
	const struct export_input *input = &trace->inputs[index];
	const struct capture *capture = reader_capture(input->reader);
	uint64_t wall_ns = trace->start_wall_ns[index];
	struct selection selection = *input->selection;
	struct timeline timeline = { .out = &trace->file.writer,
				     .is_shared = trace->count > 1,
				     .sequence = (uint32_t)index + 1,
				     .start_ns = wall_ns ? wall_ns - trace->first_wall_ns : 0,
				     .first_cpu = trace->next_cpu,
				     .first_id = (uint32_t)index * IDS_PER_CAPTURE };
	enum status status = STATUS_OK;

	name_machine(trace, index, timeline.machine);
	if (count_from_capture(&selection, timeline.start_ns))
		status = capture_trace_write(&timeline, input->reader, &selection);
	if (timeline_close(&timeline))
		status = STATUS_FAILED;
	if (!status && timeline.cpus && timeline.first_cpu + timeline.cpus > PERFETTO_CPUS)
		status = fail(
			"with %s the CPUs need more than the %d numbers that Perfetto has; give fewer captures, or --cpu",
			capture->name, PERFETTO_CPUS);
	trace->next_cpu += (timeline.cpus + CPU_STEP - 1) / CPU_STEP * CPU_STEP;
	return status;
}

static enum status export_perfetto(const struct export_input *inputs, size_t count,
				   const struct export_target *target)
{
	struct trace_file trace = { .inputs = inputs, .count = count };
	enum status status = output_file_open(&trace.file, target->path, target->flags);

	if (!status)
		status = find_start_times(&trace);
	if (!status)
		status = write_head(&trace);
	for (size_t i = 0; i < count && !status; i++) {
		reader_show_progress(inputs[i].reader, target->path);
		status = write_capture(&trace, i);
	}
	if (!status && !trace.file.writer.error)
		status = selection_check_matches(inputs->selection);
	if (!status)
		status = output_file_commit(&trace.file);
	output_file_close(&trace.file);
	return status;
}

const struct export_row perfetto_export = {
	.name = "perfetto",
	.flags = OUTPUT_BINARY,
	.write_several = export_perfetto,
};
