// SPDX-License-Identifier: MIT
/* A certificate signing request, as DER and as text. */
#include "agent/desk/keys/csr.h"
#include "tests/fuzz/harness.h"

#define BASE64_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/="

void fuzz(struct span input)
{
	char *text = text_of(input);
	struct signed_bytes parts;

	if (csr_split(input, &parts)) {
		assert_within(parts.content, input);
		assert_within(parts.algorithm, input);
		assert_within(parts.signature, input);
		/* The signature must cover the key. */
		assert(parts.public_key.bytes);
		assert_within(parts.public_key, parts.content);
	}
	if (!csr_keep_base64(text))
		assert(!text[strspn(text, BASE64_CHARACTERS)]);
	free(text);
}
