// SPDX-License-Identifier: MIT
#include "agent/cli/options/selection_options.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>

#include "agent/desk/decode/event_choice.h"
#include "agent/desk/decode/ptt_reader.h"
#include "agent/desk/decode/tlp_choice.h"
#include "platform/fs/file.h"

#define MOST_ITEMS	 1024
#define FS_PER_NS	 1000000
#define MOST_TICK_NS	 1000000
#define LAST_I2C_ADDRESS 0x7f
#define END_SIZE	 64

const struct option selection_options[] = {
	{ "requester", 0, "DEV[,DEV]",
	  "only its TLPs and their completions: 03:00.0, or a name such as nvme0", option_list,
	  OPTION_FIELD(selection_settings, requesters), .max = MOST_ITEMS },
	{ "type", 0, "TYPE[,TYPE]",
	  "only these TLPs: MWr, MRd64, CplD, or read, write, completion, message...", option_list,
	  OPTION_FIELD(selection_settings, types), .max = MOST_ITEMS },
	{ "tag", 0, "LO-HI", "only the TLPs with these tags: 0x2a, or 0-15", option_text,
	  OPTION_FIELD(selection_settings, tags) },
	{ "address", 0, "LO-HI", "only what touches these addresses, in hexadecimal", option_text,
	  OPTION_FIELD(selection_settings, address) },
	{ "entries", 0, "LO-HI",
	  "only these TLPs, counted from 0; or samples, if there is no PCIe trace", option_text,
	  OPTION_FIELD(selection_settings, entries) },
	{ "time", 0, "LO-HI", "only this time since the start: 1.5s-2s, or bare numbers for ticks",
	  option_text, OPTION_FIELD(selection_settings, time) },
	{ "event", 0, "GLOB", "only the samples of these events, and no TLPs", option_list,
	  OPTION_FIELD(selection_settings, events), .max = MOST_ITEMS },
	{ "task", 0, "NAME|PID", "only these threads or processes: nginx,812,'kworker/*'",
	  option_list, OPTION_FIELD(selection_settings, tasks), .max = MOST_CHOSEN_TASKS },
	{ "cpu", 0, "CPUS", "only the samples on these CPUs: 0-3,8", option_text,
	  OPTION_FIELD(selection_settings, cpus) },
	{ "symfs", 0, "DIR", "a copy of the traced machine's files, to name functions with",
	  option_text, OPTION_FIELD(selection_settings, selection.symfs) },
	{ "pmbus", 0, "BUS-ADDR",
	  "read these I2C devices as PMBus: 4-0010,7-0058:linear,7-0059:direct", option_list,
	  OPTION_FIELD(selection_settings, pmbus), .max = MOST_NAMED_PMBUS },
	{ "tick-ns", 0, "NS", "the length of the PCIe tracer's tick, such as 2.5", option_text,
	  OPTION_FIELD(selection_settings, tick_ns) },
	{ "clock", 0, "delta|count",
	  "what the tracer's time field holds (default: told from the data)", option_text,
	  OPTION_FIELD(selection_settings, clock) },
	{ 0 },
};

static int parse_address(const char *text, uint64_t *address)
{
	int error;

	text += starts_with(text, "0x") || starts_with(text, "0X") ? 2 : 0;
	error = take_number(&text, 16, address);
	return error ? error : *text;
}

static int parse_time(const char *text, uint64_t *ns)
{
	return strcmp(text, "0") && isdigit((unsigned char)text[strlen(text) - 1])
		       ? -1
		       : parse_duration(text, ns);
}

/* "LO-HI", "LO-", "-HI", or one value for both. */
static bool parse_range(struct range *range, const char *text,
			int (*parse)(const char *text, uint64_t *value))
{
	const char *dash = strchrnul(text, '-'), *last = *dash ? dash + 1 : text;
	char first[END_SIZE];

	snprintf(first, sizeof(first), "%.*s", (int)(dash - text), text);
	*range = (struct range){ true, 0, UINT64_MAX };
	return dash - text < END_SIZE && (*first || *last) &&
	       !(*first && parse(first, &range->first)) && !(*last && parse(last, &range->last)) &&
	       range->first <= range->last;
}

static enum status settle_clock(struct selection_settings *settings)
{
	struct selection *selection = &settings->selection;
	uint64_t fs = 0;

	if (settings->tick_ns && (parse_decimal(settings->tick_ns, FS_PER_NS, &fs) || !fs ||
				  fs > (uint64_t)MOST_TICK_NS * FS_PER_NS))
		return misuse("--tick-ns: got \"%s\", expected nanoseconds from 0.000001 to %d",
			      settings->tick_ns, MOST_TICK_NS);
	selection->tick_ns = (double)fs / FS_PER_NS;
	if (!settings->clock)
		return STATUS_OK;
	for (selection->clock = PTT_CLOCK_DELTA; selection->clock <= PTT_CLOCK_COUNT;
	     selection->clock++)
		if (!strcmp(settings->clock, ptt_clock_name(selection->clock)))
			return STATUS_OK;
	return misuse("--clock: got \"%s\", expected delta or count", settings->clock);
}

static uint64_t ticks_within(double ns, double tick_ns)
{
	return ns / tick_ns < (double)INT64_MAX ? (uint64_t)(ns / tick_ns) : UINT64_MAX;
}

static enum status settle_time(struct selection *selection, const char *text, bool has_trace)
{
	struct range *ns = &selection->time_ns;

	if (has_trace && parse_range(&selection->ticks, text, parse_number))
		return STATUS_OK;
	selection->ticks.given = false;
	if (!parse_range(ns, text, parse_time))
		return misuse(
			"--time: got \"%s\", expected a rising range such as 1.5s-2s or 20us-%s",
			text, has_trace ? ", or 1000-2000 for ticks" : "");
	if (!has_trace)
		return STATUS_OK;
	if (!selection_knows_tick(selection))
		return misuse(
			"--time %s: the length of the tracer's tick is not known; give --tick-ns, bare numbers for ticks, or --event",
			text);
	selection->ticks =
		(struct range){ true, 0, ticks_within((double)ns->last, selection->tick_ns) };
	selection->ticks.first = ticks_within((double)ns->first, selection->tick_ns);
	if ((double)selection->ticks.first * selection->tick_ns < (double)ns->first &&
	    selection->ticks.first != UINT64_MAX)
		selection->ticks.first++;
	return STATUS_OK;
}

static enum status settle_ranges(struct selection_settings *settings, bool has_trace)
{
	struct selection *selection = &settings->selection;
	struct range *entries = has_trace ? &selection->entries : &selection->rows;

	if (settings->address &&
	    !parse_range(&selection->address, settings->address, parse_address))
		return misuse(
			"--address: got \"%s\", expected a rising range in hexadecimal, such as 0x1000-0x1fff",
			settings->address);
	if (settings->tags && (!parse_range(&selection->tags, settings->tags, parse_number) ||
			       selection->tags.first >= TLP_TAGS))
		return misuse(
			"--tag: got \"%s\", expected a tag below %d, such as 0x2a, or a range such as 0-15",
			settings->tags, TLP_TAGS);
	if (settings->entries && !parse_range(entries, settings->entries, parse_number))
		return misuse(
			"--entries: got \"%s\", expected a rising range such as 0-999 or 5000-",
			settings->entries);
	return settings->time ? settle_time(selection, settings->time, has_trace) : STATUS_OK;
}

static void recall(struct selection *selection, const char *name, const char *value)
{
	size_t used = strlen(selection->text);

	if (value)
		snprintf(selection->text + used, sizeof(selection->text) - used, "%s--%s %s",
			 used ? " " : "", name, value);
}

static enum status settle_lists(struct selection_settings *settings, const struct capture *capture)
{
	const struct capture *const alone[] = { capture, NULL };
	struct selection *selection = &settings->selection;
	struct name_list globs = { settings->events.items, settings->events.count };
	enum status status = STATUS_OK;

	for (size_t i = 0; i < settings->requesters.count && !status; i++) {
		recall(selection, "requester", settings->requesters.items[i]);
		status = choose_requesters(selection, settings->requesters.items[i], capture);
	}
	for (size_t i = 0; i < settings->types.count && !status; i++) {
		recall(selection, "type", settings->types.items[i]);
		status = choose_types(selection, settings->types.items[i]);
	}
	for (size_t i = 0; i < settings->events.count; i++)
		recall(selection, "event", settings->events.items[i]);
	return status ? status
		      : choose_events(selection, globs,
				      settings->together ? settings->together : alone);
}

static enum status choose_tasks(struct selection *selection, const char *list)
{
	for (const char *end; *list; list = end + (*end != '\0')) {
		struct chosen_task *task = &selection->tasks[selection->task_count];
		uint64_t id;

		end = strchrnul(list, ',');
		if (selection->task_count++ == MOST_CHOSEN_TASKS)
			return misuse("--task takes at most %d names and numbers",
				      MOST_CHOSEN_TASKS);
		snprintf(task->word, sizeof(task->word), "%.*s", (int)(end - list), list);
		task->id =
			parse_number(task->word, &id) ? UNKNOWN_ID : (uint32_t)MIN(id, UNKNOWN_ID);
	}
	return STATUS_OK;
}

static enum status settle_tasks_and_cpus(struct selection_settings *settings)
{
	struct selection *selection = &settings->selection;

	selection->matches = &settings->matches;
	selection->task_count = 0;
	for (size_t i = 0; i < settings->tasks.count; i++) {
		recall(selection, "task", settings->tasks.items[i]);
		if (choose_tasks(selection, settings->tasks.items[i]))
			return STATUS_USAGE;
	}
	recall(selection, "cpu", settings->cpus);
	selection->by_cpu = settings->cpus;
	if (settings->cpus && cpu_set_parse(&selection->cpus, settings->cpus))
		return misuse("--cpu: got \"%s\", expected a list such as 0-3,8 of CPUs below %d",
			      settings->cpus, MAX_CPUS);
	return STATUS_OK;
}

/* "4-0010" as in sysfs, or "4-0x10", and then perhaps a format. It takes a comma that follows. */
static bool take_pmbus(const char **text, struct named_pmbus *named)
{
	uint64_t bus, address;

	if (take_number(text, 10, &bus) || bus > INT32_MAX || !take_prefix(text, "-"))
		return false;
	take_prefix(text, "0x");
	if (take_number(text, 16, &address) || address > LAST_I2C_ADDRESS)
		return false;
	*named = (struct named_pmbus){ (uint32_t)bus, (uint16_t)address, PMBUS_FORMAT_UNKNOWN };
	if (take_prefix(text, ":linear"))
		named->format = PMBUS_FORMAT_LINEAR;
	else if (take_prefix(text, ":direct"))
		named->format = PMBUS_FORMAT_DIRECT;
	return !**text || take_prefix(text, ",");
}

static enum status settle_pmbus(struct selection_settings *settings)
{
	struct selection *selection = &settings->selection;

	selection->pmbus_count = 0;
	for (size_t i = 0; i < settings->pmbus.count; i++) {
		const char *rest = settings->pmbus.items[i];

		do {
			if (selection->pmbus_count == MOST_NAMED_PMBUS)
				return misuse("--pmbus takes at most %d devices", MOST_NAMED_PMBUS);
			if (!take_pmbus(&rest, &selection->pmbus[selection->pmbus_count++]))
				return misuse(
					"--pmbus: got \"%s\", expected a bus and a 7-bit address in hexadecimal, such as 4-0010, 4-0010:linear or 4-0010:direct",
					settings->pmbus.items[i]);
		} while (*rest);
	}
	return STATUS_OK;
}

/* Returns the capture itself, unless it has no PCIe trace and one that it is shown with has. */
static const struct capture *find_traced(const struct selection_settings *settings,
					 const struct capture *capture)
{
	for (const struct capture *const *each = settings->together; each && *each; each++)
		if (!capture_has_pcie_trace(capture) && capture_has_pcie_trace(*each))
			return *each;
	return capture;
}

static enum status check_symfs(const char *path)
{
	struct file_status status;
	int error = path_status(path, &status);

	if (!error && status.type == FILE_FOLDER)
		return STATUS_OK;
	return misuse("--symfs %s: %s; expected the folder that stands for the traced machine's /",
		      path, error_text(error ? error : -ENOTDIR));
}

enum status selection_settle(struct selection_settings *settings, const struct capture *capture)
{
	struct selection *selection = &settings->selection;
	const struct capture *traced = find_traced(settings, capture);
	bool has_trace = capture_has_pcie_trace(traced);
	bool wants_tlps = settings->requesters.count || settings->types.count || settings->tags;
	enum status status = settle_clock(settings);

	if (wants_tlps && (settings->events.count || settings->tasks.count || settings->cpus))
		return misuse(
			"--%s leaves out the TLPs, which --requester, --type and --tag select: give one or the other",
			settings->events.count ? "event"
			: settings->cpus       ? "cpu"
					       : "task");
	if (wants_tlps && !has_trace)
		return misuse(
			"--requester, --type and --tag select TLPs, and %s has no PCIe trace; --event selects samples",
			capture->name);
	if (!status && selection->symfs)
		status = check_symfs(selection->symfs);
	if (!status)
		status = settle_pmbus(settings);
	if (!status)
		status = settle_lists(settings, traced);
	if (!status)
		status = settle_tasks_and_cpus(settings);
	if (!status)
		status = settle_ranges(settings, has_trace && selection_has_tlps(selection));
	recall(selection, "tag", settings->tags);
	recall(selection, "address", settings->address);
	recall(selection, "entries", settings->entries);
	recall(selection, "time", settings->time);
	return status;
}
