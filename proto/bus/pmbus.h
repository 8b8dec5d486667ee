/* SPDX-License-Identifier: MIT */
/*
 * Follows one PMBus device through its transactions. What a word means depends on earlier ones:
 * PAGE selects a rail, and each rail's VOUT_MODE gives the format of its output voltages.
 */
#ifndef AUXTAP_PROTO_BUS_PMBUS_H
#define AUXTAP_PROTO_BUS_PMBUS_H

#include "proto/bus/pmbus_commands.h"

#define PMBUS_PAGES 32

/* How a device writes the quantities that VOUT_MODE does not govern. No command tells. */
enum pmbus_format {
	PMBUS_FORMAT_UNKNOWN,
	PMBUS_FORMAT_LINEAR,
	PMBUS_FORMAT_DIRECT, /* It needs the chip's coefficients, so the numbers stay raw. */
};

/* VOUT_MODE has this in bit 7, the format in bits 6:5, and a linear format's exponent in 4:0. */
#define VOUT_MODE_RELATIVE 0x80

enum vout_format {
	VOUT_LINEAR,
	VOUT_VID,
	VOUT_DIRECT,
	VOUT_HALF_PRECISION,
};

static inline enum vout_format vout_format_of(uint8_t vout_mode)
{
	return vout_mode >> 5 & 3;
}

struct pmbus_page {
	bool has_vout_mode;
	uint8_t vout_mode;
	/* For each status register from STATUS_WORD on: which bits are known, and which are on. */
	struct pmbus_status {
		uint16_t known, on;
	} status[PMBUS_STATUS_REGISTERS - 1];
};

/* Start with zeros, and the format if it is known. */
struct pmbus_device {
	enum pmbus_format format;
	bool has_page;
	uint8_t page;
	bool uses_pec; /* One of its transactions had the right PEC. */
	struct pmbus_page pages[PMBUS_PAGES];
	/* The current page, if its number is unknown or too high. It lasts until PAGE changes. */
	struct pmbus_page other_page;
};

/* Whether the last byte of a transaction is a PEC. */
enum pmbus_pec_use {
	PMBUS_WITHOUT_PEC,
	PMBUS_WITH_PEC,
	PMBUS_MAYBE_PEC, /* It is one if it lies just past the command's data. */
};

/* A command with the data that was written after it, or read in answer. */
struct pmbus_transfer {
	uint16_t address;
	uint8_t code;
	bool is_read, failed;
	enum pmbus_pec_use pec_use;
	struct span data;
};

enum pmbus_pec {
	PMBUS_PEC_ABSENT,
	PMBUS_PEC_RIGHT,
	PMBUS_PEC_WRONG,
	/* The last byte is not the PEC, but nothing shows that the device has PEC at all. */
	PMBUS_PEC_DOUBTFUL,
};

/* What a transfer meant. */
struct pmbus_access {
	uint8_t code;
	bool is_read, has_page;
	uint8_t page;
	struct span data; /* Without the PEC. */
	bool is_sound;	  /* It succeeded, with the command's size and no wrong PEC. */

	enum pmbus_pec pec;
	uint8_t seen_pec, right_pec;

	bool has_value;
	bool value_is_assumed; /* It holds only if the device uses the linear formats. */
	double value;	       /* In the command's unit. */

	/* A read of a status register: faults and warnings that were off, or were never read. */
	uint16_t came_on, found_on;
};

int pmbus_exponent(uint8_t field); /* From its low five bits. */
double pmbus_linear11(uint16_t word);
double pmbus_linear16(int32_t mantissa, uint8_t vout_mode);

/* The result borrows the transfer's data. */
struct pmbus_access pmbus_device_take(struct pmbus_device *device,
				      const struct pmbus_transfer *transfer);
/* Call it where writes to the device may have been missed. */
void pmbus_device_forget(struct pmbus_device *device);

/* Whether the access gives a status register's bits. All ones is what an absent register gives. */
bool pmbus_access_status(const struct pmbus_access *access, uint16_t *bits);

#endif
