// SPDX-License-Identifier: MIT
#include "agent/cli/options/scope_options.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "agent/base/confine.h"
#include "agent/cli/options/event_options.h"
#include "platform/fs/procfs.h"
#include "platform/process/child.h"
#include "platform/process/memory.h"

#define MAX_DELAY_NS NS_PER_DAY

static enum status parse_tids(const struct option *option, const char *text, void *field)
{
	struct plan_settings *settings = field;

	return task_ids_parse(option, text, &settings->tids, &settings->tid_count);
}

/* A container's user has a number, but often no line in /etc/passwd. */
static enum status parse_uid(const struct option *option, const char *text, void *field)
{
	struct plan_settings *settings = field;
	struct user user = { 0 };
	uint64_t uid;

	if (!parse_number(text, &uid) && uid < UINT32_MAX)
		user.uid = (uint32_t)uid;
	else if (option_user(option, text, &user))
		return STATUS_USAGE;
	settings->user_name = text;
	settings->uid = user.uid;
	return STATUS_OK;
}

/* The list lasts as long as the process. */
static struct cgroup_list *split_cgroups(const char *text)
{
	size_t count = 1;
	struct cgroup_list *list;
	char *names;

	for (const char *at = text; *at; at++)
		count += *at == ',';
	list = malloc(sizeof(*list) + count * sizeof(*list->names) + strlen(text) + 1);
	if (!list)
		return NULL;
	names = memcpy(&list->names[count], text, strlen(text) + 1);
	for (list->count = 0; names; list->count++)
		list->names[list->count] = strsep(&names, ",");
	return list;
}

static enum status parse_cgroups(const struct option *option, const char *text, void *field)
{
	struct plan_settings *settings = field;
	size_t i = settings->request_count;
	struct cgroup_list *list;

	if (!text[strspn(text, ",")])
		return misuse("--%s: got \"%s\", expected a cgroup such as system.slice",
			      option->name, text);
	if (i ? settings->requests[i - 1].cgroups : settings->cgroups)
		return misuse("-G %s follows another -G; give each cgroup an -e of its own", text);
	list = split_cgroups(text);
	if (!list)
		return fail("out of memory");
	settings->has_cgroups = true;
	if (!i)
		settings->cgroups = list;
	while (i && !settings->requests[i - 1].cgroups)
		settings->requests[--i].cgroups = list;
	return STATUS_OK;
}

static enum status parse_exclusion(const struct option *option, const char *text, void *field)
{
	struct plan_settings *settings = field;

	if (!settings->request_count)
		return misuse("--%s must follow the -e that it applies to", option->name);
	return option_flag(option, text,
			   &settings->requests[settings->request_count - 1].excludes_auxtap);
}

/* As in perf, a bare number is in milliseconds. */
static enum status parse_delay(const struct option *option, const char *text, void *field)
{
	uint64_t *delay_ns = field;

	if (!strcmp(text, "-1"))
		return misuse(
			"-D -1: to keep the events off until you ask, use --flight --on-demand and auxtap trigger");
	if ((parse_decimal(text, NS_PER_MS, delay_ns) && parse_duration(text, delay_ns)) ||
	    *delay_ns > MAX_DELAY_NS)
		return misuse(
			"--%s: got \"%s\", expected milliseconds or a time such as 2s, up to a day; --duration sets the end",
			option->name, text);
	return STATUS_OK;
}

/* Takes pages or a size, and rounds up to a power of two as perf does. Empty changes nothing. */
static bool take_buffer_size(const char *text, size_t length, uint64_t *bytes)
{
	uint64_t wanted;
	char word[32];

	if (!length)
		return true;
	snprintf(word, sizeof(word), "%.*s", (int)length, text);
	if (length >= sizeof(word) ||
	    (parse_decimal(word, memory_page_bytes(), &wanted) && parse_size(word, &wanted)) ||
	    !wanted || wanted > KERNEL_RING_MAX_BYTES)
		return false;
	for (*bytes = memory_page_bytes(); *bytes < wanted;)
		*bytes *= 2;
	return true;
}

static enum status parse_pages(const struct option *option, const char *text, void *field)
{
	struct plan_settings *settings = field;
	size_t length = strcspn(text, ",");
	const char *aux = text + length + (text[length] == ',');

	if ((length || *aux) && take_buffer_size(text, length, &settings->buffer_bytes) &&
	    take_buffer_size(aux, strlen(aux), &settings->aux_bytes))
		return STATUS_OK;
	return misuse("--%s: got \"%s\", expected pages or sizes up to %s, such as 128 or 512K,4M",
		      option->name, text, size_text(KERNEL_RING_MAX_BYTES).text);
}

const struct option scope_options[] = {
	{ "tid", 't', "TID,...", "trace only these threads", parse_tids, OPTION_ALL_FIELDS,
	  .topic = TOPIC_TASKS },
	{ "uid", 'u', "USER", "trace this user's processes and their later children", parse_uid,
	  OPTION_ALL_FIELDS, .topic = TOPIC_TASKS },
	{ "cgroup", 'G', "NAME,...", "keep the -e before it to this cgroup, or each to its own",
	  parse_cgroups, OPTION_ALL_FIELDS, .topic = TOPIC_TASKS },
	{ "no-inherit", 'i', NULL, "trace no threads or children that start later", option_flag,
	  OPTION_FIELD(plan_settings, no_inherit), .topic = TOPIC_TASKS },
	{ "delay", 'D', "MS", "turn the events on only after this many milliseconds", parse_delay,
	  OPTION_FIELD(plan_settings, delay_ns), .topic = TOPIC_TIME },
	{ "exclude-perf", 0, NULL, "leave auxtap's own hits out of the tracepoints before it",
	  parse_exclusion, OPTION_ALL_FIELDS, .topic = TOPIC_TASKS },
	{ "all-user", 0, NULL, "keep the events to user space", option_flag,
	  OPTION_FIELD(plan_settings, all_user), .topic = TOPIC_TASKS },
	{ "all-kernel", 0, NULL, "keep the events to the kernel", option_flag,
	  OPTION_FIELD(plan_settings, all_kernel), .topic = TOPIC_TASKS },
	{ "mmap-pages", 'm', "N[,N]", "set --buffer-size and --aux-size, in pages or as sizes",
	  parse_pages, OPTION_ALL_FIELDS, .topic = TOPIC_BUFFERS },
	{ 0 },
};

static enum status add_process(struct plan_settings *settings, int pid)
{
	for (size_t i = 0; i < settings->pid_count; i++)
		if (settings->pids[i] == pid)
			return STATUS_OK;
	return task_ids_add(&settings->pids, &settings->pid_count, pid);
}

/* Names and maps belong to a thread's process. */
static enum status find_processes_of_threads(struct plan_settings *settings)
{
	for (size_t i = 0; i < settings->tid_count; i++) {
		int pid = procfs_process_of(settings->tids[i]);

		if (!pid)
			return fail("--tid: /proc shows no thread %d", settings->tids[i]);
		if (add_process(settings, pid))
			return STATUS_FAILED;
	}
	return STATUS_OK;
}

static enum status find_processes_of_user(struct plan_settings *settings)
{
	bool privileged =
		has_capability(CAPABILITY_PERFMON) || has_capability(CAPABILITY_SYS_ADMIN);
	enum status status = STATUS_OK;
	struct folder processes;
	size_t forbidden = 0;
	int number;

	folder_open(&processes, "/proc");
	while (!status && (number = procfs_next_number(&processes))) {
		int pid = procfs_id_of(number);

		if (!pid || pid == process_own_id() || procfs_number_of(pid) != number ||
		    !procfs_runs_as(number, settings->uid))
			continue;
		if (privileged || may_inspect_process(pid))
			status = task_ids_add(&settings->pids, &settings->pid_count, pid);
		else
			forbidden++;
	}
	folder_close(&processes);
	if (forbidden)
		say("--uid: only root may trace %zu of the processes of %s", forbidden,
		    settings->user_name);
	if (!status && !settings->pid_count)
		return fail("--uid: the user %s has no process to trace", settings->user_name);
	return status;
}

static enum status check_targets(const struct plan_settings *settings)
{
	const char *given[] = {
		settings->tid_count ? "-t" : NULL,
		settings->user_name ? "-u" : NULL,
		settings->pid_count ? "-p" : NULL,
		settings->has_cgroups  ? "-G"
		: settings->all_cpus   ? "-a"
		: settings->cpus_given ? "-C"
		: settings->devices    ? "--device"
				       : NULL,
	};
	const char *first = NULL;

	/* event_options_finish() explains the conflicts of the other options. */
	if (!settings->tid_count && !settings->user_name && !settings->has_cgroups)
		return STATUS_OK;
	for (size_t i = 0; i < ARRAY_SIZE(given); i++) {
		if (first && given[i])
			return misuse("%s and %s both choose what to trace; give one of them",
				      first, given[i]);
		first = first ? first : given[i];
	}
	return STATUS_OK;
}

enum status scope_options_finish(struct plan_settings *settings, uint64_t duration_ns)
{
	if (settings->all_user && settings->all_kernel)
		return misuse("--all-user and --all-kernel exclude each other; give one of them");
	if (settings->delay_ns && settings->flight)
		return misuse("-D does not apply to --flight, where a trigger chooses the time");
	if (duration_ns && duration_ns <= settings->delay_ns)
		return misuse("--duration %s would end within the delay of %s, which it includes",
			      duration_text(duration_ns).text,
			      duration_text(settings->delay_ns).text);
	if (check_targets(settings))
		return STATUS_USAGE;
	settings->all_cpus |= settings->has_cgroups;
	settings->no_inherit |= settings->tid_count != 0;
	return settings->user_name ? find_processes_of_user(settings)
				   : find_processes_of_threads(settings);
}
