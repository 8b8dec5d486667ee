/* SPDX-License-Identifier: MIT */
/* CRC32C (Castagnoli), with the CPU's instructions where it has them. */
#ifndef AUXTAP_PROTO_BASE_CRC32C_H
#define AUXTAP_PROTO_BASE_CRC32C_H

#include <stddef.h>
#include <stdint.h>

/* Start with crc 0, and pass the result back in to go on. */
uint32_t crc32c(uint32_t crc, const void *data, size_t bytes);
/* The same sum from a table: what crc32c() uses on a CPU without the instructions. */
uint32_t crc32c_portable(uint32_t crc, const void *data, size_t bytes);

#endif
