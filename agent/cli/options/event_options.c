// SPDX-License-Identifier: MIT
#include "agent/cli/options/event_options.h"

#include <inttypes.h>
#include <stdlib.h>

#include "agent/base/board_rows.h"
#include "agent/node/device/device.h"
#include "agent/node/device/match.h"
#include "agent/node/plan/preset.h"
#include "board.h"
#include "platform/process/machine.h"
#include "proto/base/text.h"

#define MAX_PIDS 4096
#define MAX_PID	 (1 << 22)

/* For the help, as in "stalls|cpu[,...]". */
#define AFTER_BAR(name) "|" #name
#define PRESET_NAMES	(&BOARD_PRESETS(AFTER_BAR) "[,...]"[1])

static enum status parse_preset(const struct option *option, const char *text, void *field)
{
	(void)option;
	return presets_choose(field, text);
}

static enum status parse_event(const struct option *option, const char *text, void *field)
{
	struct plan_settings *settings = field;
	struct event_request *requests;

	if (!text[strspn(text, " \t")])
		return misuse("--%s: got an empty value, expected an event", option->name);
	requests = realloc(settings->requests, (settings->request_count + 1) * sizeof(*requests));
	if (!requests)
		return fail("out of memory");
	requests[settings->request_count++] = (struct event_request){ .text = text };
	settings->requests = requests;
	return STATUS_OK;
}

static enum status parse_filter(const struct option *option, const char *text, void *field)
{
	struct plan_settings *settings = field;
	struct event_request *last;

	if (!settings->request_count)
		return misuse("--filter \"%s\" must follow the -e that it applies to", text);
	last = &settings->requests[settings->request_count - 1];
	if (last->filter)
		return misuse("-e %s has two filters; join them with && or ||", last->text);
	if (strlen(text) >= FILTER_SIZE)
		return misuse("--filter: the kernel takes at most %d characters", FILTER_SIZE - 1);
	return option_text(option, text, &last->filter);
}

static enum status parse_optional(const struct option *option, const char *text, void *field)
{
	struct plan_settings *settings = field;

	if (!settings->request_count)
		return misuse("--optional must follow the -e that it applies to");
	return option_flag(option, text, &settings->requests[settings->request_count - 1].optional);
}

enum status option_device(const struct option *option, const char *text, void *field)
{
	const char *name;
	enum status status = option_text(option, text, &name);

	return status ? status : device_add(field, name);
}

static enum status parse_cpus(const struct option *option, const char *text, void *field)
{
	struct plan_settings *settings = field;

	settings->cpus_given = true;
	if (!*text || cpu_set_parse(&settings->cpus, text))
		return misuse("--%s: got \"%s\", expected CPUs from 0 to %d, such as 0-3,8",
			      option->name, text, MAX_CPUS - 1);
	return STATUS_OK;
}

enum status task_ids_add(int **ids, size_t *count, int id)
{
	int *grown = realloc(*ids, (*count + 1) * sizeof(*grown));

	if (!grown)
		return fail("out of memory");
	grown[(*count)++] = id;
	*ids = grown;
	return STATUS_OK;
}

enum status task_ids_parse(const struct option *option, const char *text, int **ids, size_t *count)
{
	const char *at = text;

	do {
		uint64_t id, last;

		if (take_range(&at, &id, &last) || id != last || !id || id > MAX_PID ||
		    *count == MAX_PIDS)
			return misuse("--%s: got \"%s\", expected up to %d %s ids, such as 412,977",
				      option->name, text, MAX_PIDS,
				      option->letter == 'p' ? "process" : "thread");
		if (task_ids_add(ids, count, (int)id))
			return STATUS_FAILED;
	} while (*at);
	return STATUS_OK;
}

static enum status parse_pids(const struct option *option, const char *text, void *field)
{
	struct plan_settings *settings = field;

	return task_ids_parse(option, text, &settings->pids, &settings->pid_count);
}

static enum status parse_buffer_size(const struct option *option, const char *text, void *field)
{
	enum status status = option_size(option, text, field);
	uint64_t bytes = *(uint64_t *)field, below = option->min;

	if (status || !(bytes & (bytes - 1)))
		return status;
	while (below * 2 < bytes)
		below *= 2;
	return misuse("--%s: got \"%s\", but the kernel needs a power of two, such as %s or %s",
		      option->name, text, size_text(below).text, size_text(below * 2).text);
}

static enum status parse_frequency(const struct option *option, const char *text, void *field)
{
	int64_t allowed;

	if (strcmp(text, "max") != 0)
		return option_number(option, text, field);
	allowed = kernel_setting("perf_event_max_sample_rate", 0);
	*(uint64_t *)field = (uint64_t)allowed;
	return allowed > 0
		       ? STATUS_OK
		       : fail("-F max: cannot read kernel.perf_event_max_sample_rate; give a number");
}

const struct option aux_options[] = {
	{ "aux-size", 0, "SIZE", "each kernel buffer for a hardware trace (default: by the tracer)",
	  parse_buffer_size, OPTION_FIELD(plan_settings, aux_bytes), .topic = TOPIC_BUFFERS,
	  .min = 4 * KIB, .max = KERNEL_RING_MAX_BYTES },
	{ 0 },
};

const struct option event_options[] = {
	{ "preset", 0, PRESET_NAMES, "record the events that explain that kind of problem",
	  parse_preset, OPTION_FIELD(plan_settings, presets), .topic = TOPIC_WHAT },
	{ "event", 'e', "EVENT",
	  "a name from auxtap list, PMU/TERMS/, kprobe:FUNC or kmsg; may repeat", parse_event,
	  OPTION_ALL_FIELDS, .topic = TOPIC_WHAT },
	{ "filter", 0, "TEXT", "the kernel's filter for the -e before it, such as 'ret < 0'",
	  parse_filter, OPTION_ALL_FIELDS, .topic = TOPIC_WHAT },
	{ "optional", 0, NULL, "go on without the -e before it, if this machine lacks that",
	  parse_optional, OPTION_ALL_FIELDS, .topic = TOPIC_WHAT },
	{ "device", 0, "DEV", "trace an interface, drive, mount point or PCI address; may repeat",
	  option_device, OPTION_FIELD(plan_settings, devices), .topic = TOPIC_WHAT },
	{ "all-cpus", 'a', NULL, "trace every CPU (the default without a command or -p)",
	  option_flag, OPTION_FIELD(plan_settings, all_cpus), .topic = TOPIC_TASKS },
	{ "cpu", 'C', "CPUS", "trace these CPUs, such as 0-3,8", parse_cpus, OPTION_ALL_FIELDS,
	  .topic = TOPIC_TASKS },
	{ "pid", 'p', "PID,...", "trace these processes and their later children", parse_pids,
	  OPTION_ALL_FIELDS, .topic = TOPIC_TASKS },
	{ "per-thread", 0, NULL, "give each thread its own buffers, and trace no later ones",
	  option_flag, OPTION_FIELD(plan_settings, per_thread), .topic = TOPIC_TASKS },
	{ "count", 'c', "N", "take a sample every N events", option_number,
	  OPTION_FIELD(plan_settings, period), .topic = TOPIC_SAMPLES, .min = 1, .max = INT64_MAX },
	{ "freq", 'F', "HZ",
	  "take this many samples a second (default 4000), or max for the kernel's limit",
	  parse_frequency, OPTION_FIELD(plan_settings, frequency), .topic = TOPIC_SAMPLES, .min = 1,
	  .max = INT32_MAX },
	{ "buffer-size", 0, "SIZE", "each CPU's kernel buffer for samples", parse_buffer_size,
	  OPTION_FIELD(plan_settings, buffer_bytes), .topic = TOPIC_BUFFERS, .min = 4 * KIB,
	  .max = KERNEL_RING_MAX_BYTES },
	{ "flush", 0, "TIME", "let no data sit in the hardware for longer; a tracer stops for it",
	  option_duration, OPTION_FIELD(plan_settings, flush_ns), .topic = TOPIC_BUFFERS,
	  .min = 10 * NS_PER_MS, .max = NS_PER_DAY },
	{ 0 },
};

enum status event_options_finish(struct plan_settings *settings, bool has_command)
{
	bool whole_cpus = settings->all_cpus || settings->cpus_given || settings->devices;

	if (settings->devices && (settings->pid_count || settings->per_thread))
		return misuse(
			"--device traces whole CPUs, since a device's work runs in any task; leave out %s",
			settings->pid_count ? "-p" : "--per-thread");
	if (whole_cpus && settings->pid_count)
		return misuse("-p follows processes and %s whole CPUs; give one of them",
			      settings->all_cpus ? "-a" : "-C");
	if (settings->period && settings->frequency)
		return misuse("-c and -F both set how often to sample; give one of them");
	if (BOARD_HAS_PMU_OPTIONS && settings->min_latency && !settings->memory)
		return misuse("--ldlat applies only to --mem; in an event, write the term ldlat=N");
	settings->with_data |= settings->memory;
	settings->with_weight |= settings->memory;
	/* The cause of a command's trouble is usually another task. */
	whole_cpus |= settings->presets && !settings->per_thread;
	if (settings->pid_count)
		settings->scope = SCOPE_TASKS;
	else
		settings->scope = has_command && !whole_cpus ? SCOPE_COMMAND : SCOPE_CPUS;
	if (settings->per_thread && settings->scope == SCOPE_CPUS)
		return misuse(
			"--per-thread needs threads to follow: give a command or -p, without -a or -C");
	return STATUS_OK;
}
