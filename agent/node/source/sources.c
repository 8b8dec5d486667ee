// SPDX-License-Identifier: MIT
#include "agent/node/source/sources.h"

#include "agent/base/board_rows.h"
#include "board.h"
#include "platform/fs/file.h"
#include "platform/process/machine.h"
#include "platform/process/memory.h"
#include "platform/sandbox/syscall_filter.h"
#include "proto/format/os_release.h"

#define MEASURE_EVERY_NS (60 * NS_PER_S)

#define for_each_source(source, sources)              \
	for (struct source *source = (sources)->each; \
	     (source) < (sources)->each + (sources)->count; (source)++)

static bool is_wanted(const struct source_row *row, const struct source_setup *setup)
{
	return row->name ? setup->plan && source_is_chosen(&setup->plan->sources, row)
			 : row->is_needed(setup);
}

enum status sources_estimate(const struct source_setup *setup, struct source_cost *cost)
{
	enum status status = STATUS_OK;

	*cost = (struct source_cost){ .kernel_bytes =
					      (uint64_t)PERF_CLOCK_PAGES * memory_page_bytes() };
	for_each_source_row(row)
		if (!status && row->estimate && is_wanted(row, setup))
			status = row->estimate(setup, cost);
	return status;
}

/* Keeps the file's text in a section, or the whole lines that fit. Returns whether it opened. */
static bool keep_file(struct description *description, uint32_t kind, const char *path)
{
	uint8_t text[OS_RELEASE_MAX_BYTES];
	int fd = file_open(path);
	ssize_t bytes;

	if (fd < 0)
		return false;
	bytes = file_read(fd, text, sizeof(text));
	file_close(&fd);
	if (bytes == sizeof(text))
		while (bytes && text[bytes - 1] != '\n')
			bytes--;
	if (bytes > 0)
		description_append(description, kind, 0, (struct span){ text, (size_t)bytes });
	return true;
}

static void describe_system(struct description *description)
{
	if (!keep_file(description, SECTION_OS_RELEASE, "/etc/os-release"))
		keep_file(description, SECTION_OS_RELEASE, "/usr/lib/os-release");
	keep_file(description, SECTION_BOOT_ID, BOOT_ID_PATH);
}

enum status sources_open(struct sources *sources, struct source_setup setup)
{
	sources->is_live = setup.plan;
	if (sources->is_live) {
		/* If this is refused, so are any events, which say why. */
		setup.has_kernel_clock = !perf_clock_open(&sources->clock);
		sources->clock_id = setup.plan->settings->samples.clock_id;
		sources->needs = setup.has_kernel_clock ? NEED_EVENTS : 0;
		setup.identity->origin = ORIGIN_LIVE;
		machine_names(setup.identity);
		describe_system(setup.description);
	}
	for_each_source_row(row) {
		struct source *source = &sources->each[sources->count];
		enum status status;

		if (!is_wanted(row, &setup))
			continue;
		status = row->open(source, &setup);
		sources->count += source->ops != NULL;
		if (status)
			return status;
		sources->poll_count += source->poll_count;
		sources->trace_count += source->trace_count;
		sources->wanted_workers += source->wanted_workers;
		sources->names_bytes += source->names_bytes;
		sources->needs |= source->needs;
	}
	if (!sources->count)
		return fail("this %s build cannot %s", BOARD_NAME,
			    setup.plan ? "record perf events" : "read perf.data files");
	return STATUS_OK;
}

void sources_close(struct sources *sources)
{
	for_each_source(source, sources)
		if (source->ops->close)
			source->ops->close(source);
	if (sources->is_live)
		perf_clock_close(&sources->clock);
}

void sources_set_clock(const struct sources *sources, struct recorder *recorder)
{
	uint64_t kernel_ns = sources->clock.offset_ns;
	bool has_other = BOARD_HAS_CONTENT_OPTIONS && sources->clock_id;

	recorder->clock_offset_ns = has_other ? clock_offset_ns(sources->clock_id) : kernel_ns;
	recorder->log_offset_ns = recorder->clock_offset_ns - kernel_ns;
}

enum status sources_start(struct sources *sources, struct recorder *recorder)
{
	enum status status = STATUS_OK;

	sources->recorder = recorder;
	sources->measure_at_ns = clock_steady_ns() + MEASURE_EVERY_NS;
	for_each_source(source, sources)
		source->recorder = recorder;
	for_each_source(source, sources)
		if (source->ops->start && source->ops->start(source))
			status = STATUS_FAILED;
	return status;
}

uint64_t sources_arm(struct sources *sources, struct pollfd *polls)
{
	uint64_t deadline_ns = CLOCK_NEVER;

	for_each_source(source, sources) {
		uint64_t own_ns = source->ops->arm(source, polls);

		deadline_ns = MIN(deadline_ns, own_ns);
		polls += source->poll_count;
	}
	return deadline_ns;
}

/* A trigger fires when its data reaches the recorder, so all that is older must get there first. */
static void drain_to_first_trigger(struct sources *sources)
{
	uint64_t first_ns = CLOCK_NEVER;
	struct source *first = NULL;

	for_each_source(source, sources) {
		uint64_t time_ns = source->ops->next_trigger_ns
					   ? source->ops->next_trigger_ns(source)
					   : CLOCK_NEVER;

		if (time_ns < first_ns) {
			first_ns = time_ns;
			first = source;
		}
	}
	if (!first)
		return;
	for_each_source(source, sources)
		if (source != first && source->ops->drain_until)
			source->ops->drain_until(source, first_ns);
	first->ops->drain_until(first, first_ns);
}

/* The kernel's clock and the steady one drift apart. A clock that -k chose may be slewed fast. */
static void follow_clock(struct sources *sources)
{
	if (sources->clock.fd >= 0 && clock_steady_ns() >= sources->measure_at_ns) {
		perf_clock_measure(&sources->clock);
		sources->measure_at_ns = clock_steady_ns() + MEASURE_EVERY_NS;
	}
	sources_set_clock(sources, sources->recorder);
}

enum status sources_drain(struct sources *sources, const struct pollfd *polls)
{
	enum status status = STATUS_OK;

	if (sources->is_live)
		follow_clock(sources);
	drain_to_first_trigger(sources);
	for_each_source(source, sources) {
		status = status ? status : source->ops->drain(source, polls);
		polls += source->poll_count;
	}
	if (sources->is_live)
		recorder_end_round(sources->recorder);
	return status;
}

enum status sources_demand(struct sources *sources)
{
	for_each_source(source, sources)
		if (source->ops->demand && source->ops->demand(source))
			return STATUS_FAILED;
	return STATUS_OK;
}

enum status sources_flush(struct sources *sources, uint64_t until_ns)
{
	enum status status = STATUS_OK;

	drain_to_first_trigger(sources);
	for_each_source(source, sources)
		if (!status && source->ops->flush)
			status = source->ops->flush(source, until_ns);
	return status;
}

enum status sources_stop(struct sources *sources)
{
	enum status status = STATUS_OK;

	drain_to_first_trigger(sources);
	for_each_source(source, sources)
		if (source->ops->stop && source->ops->stop(source))
			status = STATUS_FAILED;
	return status;
}

bool sources_finished(const struct sources *sources)
{
	for (size_t i = 0; i < sources->count; i++)
		if (sources->each[i].finished)
			return true;
	return false;
}

bool sources_want_room(const struct sources *sources)
{
	for (size_t i = 0; i < sources->count; i++)
		if (sources->each[i].wants_room)
			return true;
	return false;
}
