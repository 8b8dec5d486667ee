// SPDX-License-Identifier: MIT
/* Did a PMBus device report a fault, or send a wrong PEC that the kernel did not check? */
#include <stdio.h>

#include "agent/desk/analyses/analysis.h"
#include "agent/desk/analyses/requests/request_pairing.h"
#include "agent/desk/bus/pmbus_devices.h"
#include "proto/base/digits.h"
#include "proto/bus/pmbus_text.h"

#define BAD_PEC "bad PEC in "

struct pmbus_faults {
	struct i2c_tree tree;
	struct pmbus_devices devices;
	bool saw_status;
};

static const struct finding_kind fault_bit = { "pmbus_fault", "PMBus fault", RANK_FAULT };

static void open_faults(struct analysis *analysis)
{
	struct analysis_context *context = analysis->context;
	struct pmbus_faults *state = analysis->state;

	context->out_of_memory |=
		i2c_tree_load(&state->tree, context->capture) ||
		pmbus_devices_init(&state->devices, &state->tree, context->selection);
}

static void take_event(struct analysis *analysis, const struct event_item *item)
{
	struct pmbus_faults *state = analysis->state;

	pmbus_devices_take_item(&state->devices, item);
}

/* Its text starts with the device, as in "4-0010 adm1272". */
static void note(struct analysis *analysis, const struct finding_kind *kind,
		 const struct i2c_transaction *transaction, const char *cause, const char *words)
{
	const struct pmbus_faults *state = analysis->state;
	const struct i2c_tree_client *client =
		i2c_tree_client(&state->tree, transaction->bus, i2c_client_number(transaction));
	struct short_text device = i2c_device_text(transaction);
	char key[FINDING_KEY_SIZE];
	struct finding *finding;

	snprintf(key, sizeof(key), "%s %s", device.text, cause);
	finding = findings_note(
		&analysis->context->findings, kind,
		(struct occurrence){ .key = key, .time_ns = transaction->start.time_ns });
	if (!finding)
		return;
	text_copy(finding->device, sizeof(finding->device), device.text);
	snprintf(finding->text, sizeof(finding->text), "%s%s%s: %.500s", device.text,
		 client ? " " : "", client ? client->name : "", words);
}

static void note_bits(struct analysis *analysis, const struct i2c_transaction *transaction,
		      const struct pmbus_access *access, uint16_t bits, const char *verb)
{
	char names[PMBUS_TEXT_SIZE], words[2 * PMBUS_TEXT_SIZE];
	struct short_text page = { "" }, cause;

	if (!bits)
		return;
	pmbus_status_text(access->code, bits, names);
	if (access->has_page)
		snprintf(page.text, sizeof(page.text), " of page %u", access->page);
	snprintf(cause.text, sizeof(cause.text), "%x %x%.16s", MAX(access->code, PMBUS_STATUS_WORD),
		 bits, page.text);
	snprintf(words, sizeof(words), "%s %s in %s%s", names, verb,
		 pmbus_command(access->code)->name, page.text);
	note(analysis, &fault_bit, transaction, cause.text, words);
}

static void take_transaction(struct analysis *analysis, const struct i2c_transaction *transaction)
{
	struct pmbus_faults *state = analysis->state;
	struct pmbus_access access;
	char words[sizeof(BAD_PEC) + PMBUS_TEXT_SIZE];
	uint16_t bits;

	if (!pmbus_devices_take(&state->devices, transaction, &access) || !transaction->selected)
		return;
	state->saw_status |= access.is_read && pmbus_access_status(&access, &bits);
	note_bits(analysis, transaction, &access, access.came_on, "came on");
	note_bits(analysis, transaction, &access, access.found_on, "was already on");
	/* One that made the transaction fail is reported with the other failures. */
	if (access.pec == PMBUS_PEC_WRONG && transaction->outcome == I2C_OK) {
		pmbus_access_text(&access, spell_text(words, BAD_PEC));
		note(analysis, &failed_request_finding, transaction, BAD_PEC, words);
	}
}

static void finish(struct analysis *analysis)
{
	const struct pmbus_faults *state = analysis->state;

	pmbus_devices_warn(&state->devices);
	if (state->devices.rows.count && analysis_has_event(analysis, "*:*_result"))
		analysis_add_check(analysis, (struct check){ "PMBus fault bits",
							     "a read of a status register", NULL,
							     state->saw_status });
}

static void close_faults(struct analysis *analysis)
{
	struct pmbus_faults *state = analysis->state;

	pmbus_devices_free(&state->devices);
	i2c_tree_free(&state->tree);
}

const struct analysis_row pmbus_faults_analysis = {
	.finding_kinds = (const struct finding_kind *const[]){ &fault_bit, NULL },
	.state_bytes = sizeof(struct pmbus_faults),
	.open = open_faults,
	.take_event = take_event,
	.take_transaction = take_transaction,
	.finish = finish,
	.close = close_faults,
};
