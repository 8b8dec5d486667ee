// SPDX-License-Identifier: MIT
#include "agent/base/json.h"
#include "agent/cli/options/event_options.h"
#include "agent/node/device/listing.h"
#include "agent/node/plan/event_names.h"
#include "agent/node/source/perf/pmu_check.h"
#include "platform/fs/sysfs.h"

#define NAME_COLUMNS  18
#define EVENT_COLUMNS 47

extern const struct command list_command;

struct list_settings {
	bool json;
	struct device *devices;
};

static const struct option options[] = {
	{ "device", 0, "DEV",
	  "show the tracepoints of an interface, drive, mount point or PCI address", option_device,
	  OPTION_FIELD(list_settings, devices) },
	{ "json", 0, NULL, "print JSON", option_flag, OPTION_FIELD(list_settings, json) },
	{ 0 },
};

static const char *const verdicts[] = {
	[VERDICT_USABLE] = "usable",
	[VERDICT_BLOCKED] = "blocked",
	[VERDICT_NOT_BUILT_IN] = "not built in",
	[VERDICT_ABSENT] = "absent",
	[VERDICT_COUNTS] = "for --counter",
};

static void put_text_check(const struct pmu_check *check, void *out)
{
	write_printable(out, check->name, NAME_COLUMNS);
	write_format(out, " %s\n", verdicts[check->verdict]);
	for_each_transcript_line(line, &check->said) {
		write_string(out, "    ");
		write_printable(out, line, 0);
		write_string(out, "\n");
	}
}

static void put_json_check(const struct pmu_check *check, void *json)
{
	const struct transcript *said = &check->said;
	const char *cause = check->verdict && said->bytes ? said->text + said->last_message : NULL;

	json_begin_object(json, NULL);
	json_string(json, "name", check->name);
	json_string(json, "row", check->row);
	json_string(json, "status", verdicts[check->verdict]);
	json_string(json, "cause", cause);
	json_begin_array(json, "advice");
	for_each_transcript_line(line, said)
		if (line != cause)
			json_string(json, NULL, line);
	json_end_array(json);
	json_end_object(json);
}

static void list_pmus(bool as_json)
{
	struct json json = { .out = standard_output() };

	if (!as_json) {
		pmu_check_all(put_text_check, json.out);
		if (sysfs_moved())
			say("nothing was tried, since SYSFS_PATH is set");
		return;
	}
	json_begin_object(&json, NULL);
	json_begin_array(&json, "pmus");
	pmu_check_all(put_json_check, &json);
	json_end_array(&json);
	json_bool(&json, "tried", !sysfs_moved());
	json_end_object(&json);
}

static void put_json_names(const struct event_names *names)
{
	struct json json = { .out = standard_output() };

	json_begin_object(&json, NULL);
	json_begin_array(&json, "events");
	for (size_t i = 0; i < names->count; i++) {
		json_begin_object(&json, NULL);
		json_string(&json, "name", names->found[i]->name);
		json_string(&json, "row", names->found[i]->row);
		json_end_object(&json);
	}
	json_end_array(&json);
	json_end_object(&json);
}

static enum status list_events(char *const *patterns, bool as_json)
{
	struct event_names names;
	enum status status = event_names_find(&names, patterns);

	if (as_json)
		put_json_names(&names);
	for (size_t i = 0; i < names.count && !as_json; i++) {
		write_printable(standard_output(), names.found[i]->name, EVENT_COLUMNS);
		write_format(standard_output(), " %s\n", names.found[i]->row);
	}
	if (!status && !names.count) {
		status = fail("no event of this machine matches \"%s\"%s", patterns[0],
			      patterns[1] ? " or the other words" : "");
		hint("a driver's tracepoints appear when its module is loaded");
	}
	event_names_free(&names);
	return status;
}

static enum status run_list(int argc, char **argv)
{
	struct list_settings settings = { 0 };
	const struct option_table tables[] = { { options, &settings }, { 0 } };
	struct operands words;
	enum status status = options_parse(&list_command, tables, argc, argv, &words);

	if (!status && settings.devices && words.count)
		return misuse("list takes --device or words such as \"%s\", but not both",
			      words.words[0]);
	if (!status && settings.devices)
		return devices_list(settings.devices, settings.json);
	if (!status && words.count)
		return list_events(words.words, settings.json);
	if (!status)
		list_pmus(settings.json);
	return status;
}

const struct command list_command = {
	.name = "list",
	.summary = "show what this machine can trace, and what stands in the way",
	.usage = "[--json]\n"
		 "--device DEV [--json]\n"
		 "WORD|GLOB... [--json]",
	.examples = "auxtap list\n"
		    "auxtap list --device eth0\n"
		    "auxtap list nvme 'sched:*wak*'",
	.run = run_list,
};
