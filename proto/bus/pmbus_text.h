/* SPDX-License-Identifier: MIT */
/* A PMBus access in words, such as "READ_VOUT(0x8b) page 1 -> 0x03e6 (0.9746 V) PEC ok". */
#ifndef AUXTAP_PROTO_BUS_PMBUS_TEXT_H
#define AUXTAP_PROTO_BUS_PMBUS_TEXT_H

#include "proto/bus/pmbus.h"

/* A block has at most 256 bytes, of three characters each. Longer data ends in "...". */
#define PMBUS_TEXT_SIZE 1024

/* The text is printable ASCII, whatever the device sent. */
void pmbus_access_text(const struct pmbus_access *access, char text[PMBUS_TEXT_SIZE]);
/* Names these bits of a status register, as in "VIN_UV_FAULT|OFF". */
void pmbus_status_text(uint8_t code, uint16_t bits, char text[PMBUS_TEXT_SIZE]);

#endif
