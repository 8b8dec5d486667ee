/* SPDX-License-Identifier: MIT */
/* Which of the kernel's I2C drivers and clients speak PMBus, and in which format. */
#ifndef AUXTAP_AGENT_DESK_BUS_PMBUS_CHIPS_H
#define AUXTAP_AGENT_DESK_BUS_PMBUS_CHIPS_H

#include "proto/bus/pmbus.h"

/* Takes a driver's name or a client's. Returns false if it is not known to speak PMBus. */
bool pmbus_chip_format(const char *name, enum pmbus_format *format);

#endif
