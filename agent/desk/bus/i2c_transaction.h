/* SPDX-License-Identifier: MIT */
/*
 * A transaction is what one call did on the wire, from its start condition to its stop. The kernel
 * traces it once for each layer (smbus, i2c) and again for each mux on the way: see i2c_joiner.h.
 */
#ifndef AUXTAP_AGENT_DESK_BUS_I2C_TRANSACTION_H
#define AUXTAP_AGENT_DESK_BUS_I2C_TRANSACTION_H

#include "agent/desk/decode/event_item.h"
#include "proto/base/text.h"

#define I2C_MAX_MESSAGES 42    /* As many as i2c-dev allows. Later ones are left out. */
#define I2C_MAX_BYTES	 16384 /* Of all its messages together. Later ones are left out. */

#define I2C_FAILURE_SIZE 96

/* A message's flags, as in the kernel's struct i2c_msg. */
#define I2C_FLAG_READ	 0x0001
#define I2C_FLAG_TEN_BIT 0x0010

/* The kernel's I2C_SMBUS_ numbers. */
enum smbus_protocol {
	SMBUS_QUICK,
	SMBUS_BYTE,
	SMBUS_BYTE_DATA,
	SMBUS_WORD_DATA,
	SMBUS_PROC_CALL,
	SMBUS_BLOCK_DATA,
	SMBUS_I2C_BLOCK_BROKEN,
	SMBUS_BLOCK_PROC_CALL,
	SMBUS_I2C_BLOCK_DATA,
};

enum i2c_outcome {
	I2C_OK,
	I2C_NAK,
	I2C_TIMEOUT,
	I2C_LOST_ARBITRATION,
	I2C_BAD_PEC,
	I2C_OTHER_ERROR,
	I2C_NO_RESULT, /* The capture ended, or lost events, before its result. */
	I2C_OUTCOMES,
};

/* Why a transaction was given up without a result. */
enum i2c_cutoff {
	I2C_CUT_BY_NEXT, /* Its task went on to something else. */
	I2C_CUT_BY_LOSS,
	I2C_CUT_BY_END,
	I2C_CUT_BY_LIMIT, /* Too many others were open. */
};

struct i2c_message {
	uint16_t address, flags;
	uint16_t length; /* How many bytes were to be moved. */
	/* Those that the capture shows, without the address. A read that failed has none. */
	struct span data;
};

struct i2c_transaction {
	uint32_t bus;	   /* The one that the caller used, which may be a channel of a mux. */
	uint32_t root_bus; /* The last that it was passed on to, as far as the events show. */
	uint16_t address;
	bool has_address; /* It has none if only an i2c_result was recorded. */

	/* Its first event. Only the times, the task, the ids, the row and the origin are kept. */
	struct event_item start;
	bool has_start; /* If not, start is its result and the duration is unknown. */
	bool selected;	/* One of its events is. */
	uint64_t end_ns;
	uint64_t wire_ns; /* How long root_bus took, which leaves out the switching of muxes. */

	enum i2c_outcome outcome;
	int error; /* A negative errno, or 0. */
	enum i2c_cutoff cutoff;
	uint16_t messages_asked, messages_done; /* As i2c_result counts them. */

	/* A mux's driver made it in the course of another transaction, to switch channels. */
	bool is_mux_switch;
	/* It failed because such a switch did, so the device itself was never addressed. */
	bool is_stopped_by_mux;

	bool is_smbus; /* The caller used that layer, so the next four members hold. */
	bool is_read, has_pec;
	uint8_t protocol; /* enum smbus_protocol */
	uint8_t command;

	/*
	 * The messages are those of the i2c events, with any PEC byte, if shows_wire is set.
	 * Otherwise they are what the smbus events stand for, which show no PEC byte.
	 */
	bool shows_wire;
	size_t message_count;
	struct i2c_message messages[I2C_MAX_MESSAGES];
};

/* What it points to is valid only during the call. */
typedef void transaction_handler(void *context, const struct i2c_transaction *transaction);

extern const char *const i2c_outcome_words[I2C_OUTCOMES];

/* Whether only the smbus events show it, as on a controller that cannot do plain I2C. */
static inline bool i2c_is_smbus_alone(const struct i2c_transaction *transaction)
{
	return transaction->is_smbus && !transaction->shows_wire;
}

/* The address as sysfs has it, where one of ten bits starts at 0xa000. */
uint16_t i2c_client_number(const struct i2c_transaction *transaction);
/* "4-0010" as in sysfs, or "i2c-4" if it has no address. */
struct short_text i2c_device_text(const struct i2c_transaction *transaction);
/* Such as "NAK, error -6 (No such device or address)". It is empty if there was no error. */
void i2c_failure_text(const struct i2c_transaction *transaction, char text[I2C_FAILURE_SIZE]);

#endif
