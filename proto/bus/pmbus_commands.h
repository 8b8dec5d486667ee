/* SPDX-License-Identifier: MIT */
/* What the PMBus specification says of each command, and of the bits of the status registers. */
#ifndef AUXTAP_PROTO_BUS_PMBUS_COMMANDS_H
#define AUXTAP_PROTO_BUS_PMBUS_COMMANDS_H

#include "proto/base/bytes.h"

enum pmbus_code {
	PMBUS_PAGE = 0x00,
	PMBUS_PAGE_PLUS_WRITE = 0x05,
	PMBUS_RESTORE_DEFAULT_ALL = 0x12,
	PMBUS_RESTORE_USER_ALL = 0x16,
	PMBUS_VOUT_MODE = 0x20,
	PMBUS_STATUS_BYTE = 0x78,
	PMBUS_STATUS_WORD = 0x79,
	PMBUS_STATUS_FANS_3_4 = 0x82,
};

#define PMBUS_STATUS_REGISTERS (PMBUS_STATUS_FANS_3_4 - PMBUS_STATUS_BYTE + 1)
#define PMBUS_STATUS_BITS      16

enum pmbus_data {
	PMBUS_UNKNOWN_DATA,
	PMBUS_NO_DATA,
	PMBUS_BYTE,
	PMBUS_WORD,
	PMBUS_BLOCK, /* A count, and that many bytes. */
	PMBUS_TEXT,  /* A block that usually holds ASCII. */
	/* The rest are words that hold a quantity. */
	PMBUS_NUMBER,	   /* LINEAR11, on a device that uses the linear formats. */
	PMBUS_VOUT,	   /* In the format that VOUT_MODE gives. */
	PMBUS_VOUT_LIMIT,  /* The same, but VOUT_MODE may make it relative to VOUT_COMMAND. */
	PMBUS_VOUT_OFFSET, /* The same as PMBUS_VOUT, but signed. */
};

struct pmbus_command {
	const char *name; /* NULL for a code that is reserved, or the manufacturer's own. */
	enum pmbus_data data;
	const char *unit;
};

struct pmbus_status_register {
	/* From bit 0. One that is reserved, or the manufacturer's own, is NULL. */
	const char *bits[PMBUS_STATUS_BITS];
	/* These bits tell of a state that a healthy device has too, such as being off. */
	uint16_t harmless;
};

const struct pmbus_command *pmbus_command(uint8_t code);
/* Returns NULL if the command is no status register. */
const struct pmbus_status_register *pmbus_status_register(uint8_t code);

#endif
