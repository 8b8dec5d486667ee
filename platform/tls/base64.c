// SPDX-License-Identifier: MIT
#include "platform/tls/base64.h"

#include <mbedtls/base64.h>

#define GROUP_BYTES 3
#define GROUP_CHARS 4

size_t base64_encode(char *text, size_t chars, struct span data)
{
	size_t bytes = MIN(data.bytes, chars / GROUP_CHARS * GROUP_BYTES), length;

	/* Given no bytes, Mbed TLS does not write the NUL. */
	*text = '\0';
	mbedtls_base64_encode((unsigned char *)text, chars + 1, &length, data.data, bytes);
	return bytes;
}

size_t base64_decode(uint8_t *data, size_t capacity, const char *text)
{
	size_t bytes;

	if (mbedtls_base64_decode(data, capacity, &bytes, (const unsigned char *)text,
				  strlen(text)))
		return 0;
	return bytes;
}
