// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/i2c/device_faults.h"

#include <inttypes.h>
#include <stdio.h>

#include "agent/desk/analyses/requests/request_pairing.h"
#include "agent/desk/base/wording.h"

#define MOST_DEVICES 16384
/* A device has stopped answering if it leaves this many in a row unanswered, up to the end. */
#define SILENT_AFTER 3

/* An EEPROM ignores its address while it stores a page. The at24 driver retries for this long. */
#define EEPROM_WRITE_NS	     (25 * NS_PER_MS)
#define EEPROM_FIRST_ADDRESS 0x50
#define EEPROM_LAST_ADDRESS  0x57

#define NO_COMMAND 256

struct device {
	uint64_t key;
	uint64_t answer_ns, busy_until_ns;
	/* Refusing a command that it never took is no sign that a device is gone. */
	bool has_answered[NO_COMMAND + 1];
	uint64_t unanswered; /* Since answer_ns, of those commands. */
	const struct finding_kind *last_kind;
	char last_key[sizeof(struct short_text) + I2C_FAILURE_SIZE];
};

void device_faults_init(struct device_faults *faults, struct findings *findings,
			const struct i2c_tree *tree)
{
	*faults = (struct device_faults){ findings, tree, KEYED_ROWS(struct device, MOST_DEVICES) };
}

void device_faults_free(struct device_faults *faults)
{
	keyed_rows_free(&faults->devices);
}

static uint64_t key_of(const struct i2c_transaction *transaction)
{
	return i2c_device_key(transaction->bus, i2c_client_number(transaction));
}

static const struct i2c_tree_client *client_of(const struct device_faults *faults,
					       const struct i2c_transaction *transaction)
{
	if (!transaction->has_address)
		return NULL;
	return i2c_tree_client(faults->tree, transaction->bus, i2c_client_number(transaction));
}

/* For an EEPROM the first byte is a part of an offset, but it serves as well. */
static size_t command_of(const struct i2c_transaction *transaction)
{
	const struct i2c_message *first = transaction->messages;

	if (!transaction->message_count || first->flags & I2C_FLAG_READ || !first->data.bytes)
		return NO_COMMAND;
	return first->data.data[0];
}

/* at24 claims the further addresses of a large EEPROM with the driver "dummy". */
static bool may_be_eeprom_write(const struct device_faults *faults,
				const struct i2c_transaction *transaction)
{
	const struct i2c_tree_client *client = client_of(faults, transaction);
	const struct i2c_message *message = transaction->messages;

	if (transaction->message_count != 1 || message->flags & I2C_FLAG_READ ||
	    message->length < 2)
		return false;
	if (client && client->driver[0] && strcmp(client->driver, "dummy"))
		return !strcmp(client->driver, "at24");
	return transaction->address >= EEPROM_FIRST_ADDRESS &&
	       transaction->address <= EEPROM_LAST_ADDRESS;
}

static void take_answer(struct device_faults *faults, const struct i2c_transaction *transaction)
{
	struct device *device = keyed_rows_get(&faults->devices, key_of(transaction));

	if (!device)
		return;
	device->answer_ns = transaction->end_ns;
	device->has_answered[command_of(transaction)] = true;
	device->unanswered = 0;
	device->busy_until_ns = may_be_eeprom_write(faults, transaction)
					? transaction->end_ns + EEPROM_WRITE_NS
					: 0;
}

static void describe(struct finding *finding, const struct i2c_transaction *transaction,
		     const struct i2c_tree_client *client, const char *failure)
{
	char name[I2C_NAME_SIZE + sizeof(" ()")] = "", after[REQUEST_TEXT_SIZE] = "";
	char who[REQUEST_TEXT_SIZE] = "";

	if (client && client->name[0])
		snprintf(name, sizeof(name), " (%s)", client->name);
	if (transaction->has_start)
		snprintf(after, sizeof(after), " after %s",
			 duration_text(transaction->end_ns - transaction->start.time_ns).text);
	if (finding->task[0])
		snprintf(who, sizeof(who), "; issued by %s (%" PRIu32 ")", finding->task,
			 finding->tid);
	text_copy(finding->device, sizeof(finding->device), i2c_device_text(transaction).text);
	snprintf(finding->text, sizeof(finding->text), "%s %s on %s%s %s%s: %s%s",
		 i2c_is_smbus_alone(transaction) ? "smbus" : "i2c",
		 transaction->is_mux_switch ? "mux switch" : "transfer", finding->device, name,
		 transaction->outcome == I2C_TIMEOUT ? "timed out" : "failed", after, failure, who);
}

static void take_fault(struct device_faults *faults, struct device *device,
		       const struct i2c_transaction *transaction)
{
	bool timed_out = transaction->outcome == I2C_TIMEOUT;
	const struct finding_kind *kind = timed_out ? &timeout_finding : &failed_request_finding;
	char failure[I2C_FAILURE_SIZE], key[sizeof(device->last_key)];
	struct finding *finding;

	i2c_failure_text(transaction, failure);
	snprintf(key, sizeof(key), "%s %s", i2c_device_text(transaction).text,
		 transaction->outcome == I2C_OTHER_ERROR ? failure
							 : i2c_outcome_words[transaction->outcome]);
	finding = findings_note(
		faults->findings, kind,
		(struct occurrence){ .key = key,
				     .time_ns = transaction->end_ns,
				     .lost_ns = transaction->end_ns - transaction->start.time_ns,
				     .task = transaction->start.task,
				     .tid = transaction->start.sample.tid });
	if (finding)
		describe(finding, transaction, client_of(faults, transaction), failure);
	if (device && (timed_out || transaction->outcome == I2C_NAK) &&
	    transaction->end_ns > device->answer_ns &&
	    device->has_answered[command_of(transaction)]) {
		device->unanswered++;
		device->last_kind = kind;
		text_copy(device->last_key, sizeof(device->last_key), key);
	}
}

bool device_faults_take(struct device_faults *faults, const struct i2c_transaction *transaction)
{
	struct device *device = NULL;

	if (transaction->outcome == I2C_OK && transaction->has_address)
		take_answer(faults, transaction);
	if (transaction->outcome == I2C_OK || transaction->outcome == I2C_NO_RESULT ||
	    transaction->is_stopped_by_mux || !transaction->selected)
		return false;
	if (transaction->has_address)
		device = keyed_rows_find(&faults->devices, key_of(transaction));
	if (device && transaction->outcome == I2C_NAK &&
	    transaction->start.time_ns >= device->answer_ns &&
	    transaction->start.time_ns < device->busy_until_ns)
		return false;
	take_fault(faults, device, transaction);
	return true;
}

void device_faults_finish(struct device_faults *faults)
{
	const struct device *device = faults->devices.rows;

	for (size_t i = 0; i < faults->devices.count; i++, device++) {
		struct finding_list *list = findings_of(faults->findings, device->last_kind);

		if (!list || device->unanswered < SILENT_AFTER)
			continue;
		for (size_t kept = 0; kept < list->kept_count; kept++)
			if (!strcmp(list->kept[kept].key, device->last_key))
				text_append(list->kept[kept].text, FINDING_TEXT_SIZE,
					    "; the device stopped answering after +%s s",
					    seconds_text(device->answer_ns).text);
	}
}
