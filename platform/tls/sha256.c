// SPDX-License-Identifier: MIT
#include "platform/tls/sha256.h"

#include <mbedtls/sha256.h>

void sha256(struct span data, uint8_t digest[SHA256_BYTES])
{
	mbedtls_sha256(data.data, data.bytes, digest, 0);
}
