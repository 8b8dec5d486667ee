// SPDX-License-Identifier: MIT
#include <inttypes.h>

#include "agent/base/json.h"
#include "agent/cli/options/options.h"
#include "agent/node/pmu/knob.h"

extern const struct command tune_command;

static const struct option options[] = {
	{ "json", 0, NULL, "print JSON: each PMU's knobs by name", option_flag, OPTION_ALL_FIELDS },
	{ 0 },
};

/* Walks the PMUs with knobs that a name means: one, a family, or all for NULL. */
static bool next_tunable(char pmu[PMU_NAME_SIZE], const char *name)
{
	while (pmu_next(pmu)) {
		const struct pmu_row *row = pmu_row_of(pmu);

		if (row && row->knobs && (!name || !strcmp(name, pmu) || !strcmp(name, row->name)))
			return true;
	}
	return false;
}

static enum status refuse_absent(const char *name)
{
	char pmu[PMU_NAME_SIZE] = "", present[256] = "";

	while (next_tunable(pmu, NULL))
		list_append(present, sizeof(present), pmu);
	if (present[0])
		return misuse("\"%s\" is no PMU with knobs; start with one of %s", name, present);
	say("this machine has no PMU with knobs; only the PCIe tracer hisi_ptt has them");
	for_each_row(row)
		if (row->knobs && row->explain_absence)
			row->explain_absence();
	return STATUS_FAILED;
}

/* Only checks the settings, unless apply is set. */
static enum status set_all(const char *name, char *const *words, bool apply)
{
	char pmu[PMU_NAME_SIZE] = "";
	enum status status = STATUS_OK;

	while (!status && next_tunable(pmu, name)) {
		for (char *const *word = words; *word && !status; word++) {
			struct knob_setting setting;
			uint32_t before;

			status = knob_parse(pmu, *word, &setting);
			if (status || !apply)
				continue;
			status = knob_change(pmu, &setting, &before);
			if (!status)
				say("%s: %s was %" PRIu32 ", and is now %" PRIu32, pmu,
				    setting.knob->name, before, setting.value);
		}
	}
	return status;
}

/* All or nothing. */
static enum status set(const char *name, char *const *words)
{
	enum status status = set_all(name, words, false);

	if (status)
		return status;
	status = set_all(name, words, true);
	if (!status)
		knobs_keep();
	else if (!knobs_restore())
		say("every knob is as it was");
	return status;
}

/* json is NULL for text. */
static enum status show_knobs(const char *pmu, struct json *json)
{
	for (const struct knob *knob = pmu_row_of(pmu)->knobs; knob->name; knob++) {
		uint32_t value;
		int error = knob_read(pmu, knob, &value);

		if (error)
			return knob_refused(pmu, knob, error);
		if (json)
			json_number(json, knob->name, value);
		else
			write_format(standard_output(),
				     "%-13s %-19s %" PRIu32 "  (0-%" PRIu32 ")  %s\n", pmu,
				     knob->name, value, knob->max, knob->help);
	}
	return STATUS_OK;
}

static enum status show(const char *name, bool as_json)
{
	struct json json = { .out = standard_output() };
	char pmu[PMU_NAME_SIZE] = "";
	enum status status = STATUS_OK;

	if (as_json)
		json_begin_object(&json, NULL);
	while (!status && next_tunable(pmu, name)) {
		if (as_json)
			json_begin_object(&json, pmu);
		status = show_knobs(pmu, as_json ? &json : NULL);
		if (as_json)
			json_end_object(&json);
	}
	if (as_json)
		json_end_object(&json);
	return status;
}

static enum status run_tune(int argc, char **argv)
{
	bool as_json = false;
	const struct option_table tables[] = { { options, &as_json }, { 0 } };
	char pmu[PMU_NAME_SIZE] = "";
	struct operands operands;
	enum status status = options_parse(&tune_command, tables, argc, argv, &operands);

	if (status)
		return status;
	if (!next_tunable(pmu, operands.words[0]))
		return refuse_absent(operands.words[0]);
	if (operands.count > 1)
		status = set(operands.words[0], operands.words + 1);
	return status ? status : show(operands.words[0], as_json);
}

const struct command tune_command = {
	.name = "tune",
	.summary = "show or set the link knobs of a PCIe tracer",
	.usage = "[PMU [KNOB=VALUE]...] [--json]",
	.examples = "auxtap tune\n"
		    "auxtap tune hisi_ptt0_2 qos_tx_cpl=2 rx_alloc_buf_level=0",
	.run = run_tune,
};
