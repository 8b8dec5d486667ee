/* SPDX-License-Identifier: MIT */
/* SMBus's packet error code: a CRC-8 of every byte on the wire, the addresses included. */
#ifndef AUXTAP_PROTO_BUS_PEC_H
#define AUXTAP_PROTO_BUS_PEC_H

#include "proto/base/bytes.h"

uint8_t pec_add_bytes(uint8_t pec, struct span data);
/* Adds one message of a transaction to its PEC, which starts as 0. The address has 7 bits. */
uint8_t pec_add_message(uint8_t pec, uint16_t address, bool is_read, struct span data);

#endif
