// SPDX-License-Identifier: MIT
#include "agent/desk/bus/i2c_transaction.h"

#include <inttypes.h>
#include <stdio.h>

#include "agent/desk/base/i2c_tree.h"

const char *const i2c_outcome_words[I2C_OUTCOMES] = {
	[I2C_OK] = "ok",
	[I2C_NAK] = "NAK",
	[I2C_TIMEOUT] = "timeout",
	[I2C_LOST_ARBITRATION] = "lost arbitration",
	[I2C_BAD_PEC] = "bad PEC",
	[I2C_OTHER_ERROR] = "other error",
	[I2C_NO_RESULT] = "no result",
};

uint16_t i2c_client_number(const struct i2c_transaction *transaction)
{
	bool is_ten_bit =
		transaction->message_count && transaction->messages[0].flags & I2C_FLAG_TEN_BIT;

	return transaction->address | (is_ten_bit ? I2C_TREE_TEN_BIT : 0);
}

struct short_text i2c_device_text(const struct i2c_transaction *transaction)
{
	struct short_text name;

	if (transaction->has_address)
		snprintf(name.text, sizeof(name.text), "%" PRIu32 "-%04x", transaction->bus,
			 i2c_client_number(transaction));
	else
		snprintf(name.text, sizeof(name.text), "i2c-%" PRIu32, transaction->bus);
	return name;
}

void i2c_failure_text(const struct i2c_transaction *transaction, char text[I2C_FAILURE_SIZE])
{
	const char *words = i2c_outcome_words[transaction->outcome];
	int error = transaction->error;

	if (transaction->outcome == I2C_OK || transaction->outcome == I2C_NO_RESULT)
		text[0] = '\0';
	else if (transaction->outcome == I2C_OTHER_ERROR && !error)
		snprintf(text, I2C_FAILURE_SIZE, "only %u of %u messages sent",
			 transaction->messages_done, transaction->messages_asked);
	else if (transaction->outcome == I2C_OTHER_ERROR || transaction->outcome == I2C_TIMEOUT)
		snprintf(text, I2C_FAILURE_SIZE, "error %d (%s)", error, error_text(error));
	else if (error)
		snprintf(text, I2C_FAILURE_SIZE, "%s, error %d (%s)", words, error,
			 error_text(error));
	else
		text_copy(text, I2C_FAILURE_SIZE, words);
}
