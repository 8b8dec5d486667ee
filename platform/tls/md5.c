// SPDX-License-Identifier: MIT
#include "platform/tls/md5.h"

#include <mbedtls/md5.h>

void md5(struct span data, uint8_t digest[MD5_BYTES])
{
	mbedtls_md5(data.data, data.bytes, digest);
}
