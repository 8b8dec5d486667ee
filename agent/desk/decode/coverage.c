// SPDX-License-Identifier: MIT
#include "agent/desk/decode/coverage.h"

#include "proto/base/text.h"
#include "proto/codec/trace_kind.h"
#include "proto/format/counter.h"
#include "proto/format/log_line.h"
#include "proto/perf/perf_file.h"
#include "proto/perf/perf_record.h"

#define EVERY_TASK UINT32_MAX

static struct cursor feature_of(const struct capture *capture, uint32_t bit)
{
	return cursor_over(description_find(&capture->description, SECTION_PERF_FEATURE, bit));
}

/*
 * Looks for filters in perf's command line. No attr shows them, and the file does not say which
 * events they applied to.
 */
static bool has_filter(struct cursor command_line)
{
	static const char *const options[] = { "--filter", "--exclude-perf", "--cgroup", "-G" };
	char word[sizeof("--exclude-perf")] = "";

	take_u32(&command_line);
	while (command_line.left && !command_line.overrun && strcmp(word, "--") != 0) {
		take_text(&command_line, word, sizeof(word));
		for (size_t i = 0; i < ARRAY_SIZE(options); i++)
			if (starts_with(word, options[i]))
				return true;
	}
	return false;
}

struct coverage coverage_of(const struct capture *capture)
{
	bool filters_listed = description_find(&capture->description, SECTION_FILTERS, 0).data;
	struct coverage coverage = {
		.filtered =
			!filters_listed && has_filter(feature_of(capture, PERF_FEATURE_CMDLINE)),
	};
	struct cursor cpus = feature_of(capture, PERF_FEATURE_NRCPUS);
	struct cursor prelude = cursor_over(
		description_find(&capture->description, SECTION_PERF_PRELUDE, TRACE_NONE));
	struct perf_record record;

	/* auxtap puts a thread map here for -t, -i and -G, which no attr shows. */
	while (perf_record_take(&prelude, &record))
		if (record.type == PERF_RECORD_THREAD_MAP)
			coverage_take_thread_map(&coverage, record.body);
	take_u32(&cpus); /* This skips the number of CPUs that are present. */
	coverage.online_cpus = take_u32(&cpus);
	for (size_t i = 0; i < capture->events.source_count; i++) {
		const struct source_entry *source = &capture->events.sources[i];

		if (source->cpu == UINT32_MAX && source->number != COUNTER_SOURCE &&
		    strcmp(source->name, LOG_EVENT_NAME) != 0)
			coverage.tasks = TASKS_SOME;
	}
	return coverage;
}

void coverage_take_thread_map(struct coverage *coverage, struct span body)
{
	struct cursor cursor = cursor_over(body);
	uint64_t threads = take_u64(&cursor);

	coverage->tasks = threads == 1 && take_u32(&cursor) == EVERY_TASK ? TASKS_ALL : TASKS_SOME;
}

bool coverage_is_whole_for_tasks(const struct coverage *coverage, const struct event_type *type)
{
	if (!type->id_count || coverage->filtered || event_skips_hits(type) ||
	    type->attr.flags & ATTR_EXCLUDE_KERNEL || type->is_trigger ||
	    (type->filter->text && !type->filter->by_device))
		return false;
	return coverage->online_cpus && type->id_count % coverage->online_cpus == 0;
}

/* An event that follows tasks misses the hits of other tasks, and of interrupts within them. */
bool coverage_is_whole(const struct coverage *coverage, const struct event_type *type)
{
	/* auxtap sets inherit only to follow tasks, but perf sets it whatever it records. */
	uint64_t following =
		ATTR_ENABLE_ON_EXEC | (coverage->tasks == TASKS_ALL ? 0 : ATTR_INHERIT);

	return coverage_is_whole_for_tasks(coverage, type) && coverage->tasks != TASKS_SOME &&
	       !coverage->is_cut_to_tasks && !(type->attr.flags & following) &&
	       type->id_count == coverage->online_cpus;
}
